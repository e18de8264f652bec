//! Undoes what shells and terminals do to the output of `adb shell`.

use std::io::{self, BufReader, Read};

/// UTF-8 from little-endian UTF-16.
pub fn from_utf16(source: impl Read) -> impl Read {
    let mut bytes = BufReader::new(source).bytes().map_while(Result::ok);
    let units =
        std::iter::from_fn(move || Some(u16::from_le_bytes([bytes.next()?, bytes.next()?])));
    let text = char::decode_utf16(units).filter_map(Result::ok).filter(|&c| c != '\u{feff}');
    Bytes(text.flat_map(|c| {
        let mut encoded = [0; 4];
        let len = c.encode_utf8(&mut encoded).len();
        encoded.into_iter().take(len)
    }))
}

/// Drops one CR before each LF.
pub fn from_crlf(source: impl Read) -> impl Read {
    let mut bytes = BufReader::new(source).bytes().map_while(Result::ok).peekable();
    Bytes(std::iter::from_fn(move || match bytes.next()? {
        b'\r' => bytes.next_if_eq(&b'\n').or(Some(b'\r')),
        byte => Some(byte),
    }))
}

struct Bytes<I>(I);

impl<I: Iterator<Item = u8>> Read for Bytes<I> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        Ok(into.iter_mut().zip(&mut self.0).map(|(slot, byte)| *slot = byte).count())
    }
}
