//! From a file's bytes to the lines of the one ANR in it.

use std::io::{self, Cursor, Read};

use super::Refusal;

/// Real bugreports unpack to a few hundred megabytes.
const LARGEST_UNPACKED: u64 = 1 << 30;
const LAST_ANR: &str = "VM TRACES AT LAST ANR";

pub fn decode(bytes: Vec<u8>) -> Result<String, Refusal> {
    let bytes = match bytes.as_slice() {
        [b'P', b'K', 3, 4, ..] => unzip(&bytes).map_err(Refusal::Archive)?,
        [0x1f, 0x8b, ..] => {
            unpack(flate2::read::MultiGzDecoder::new(bytes.as_slice()), LARGEST_UNPACKED)
                .map_err(Refusal::Archive)?
        }
        _ => bytes,
    };
    let wide = |unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(
            &bytes.as_chunks().0.iter().map(|pair| unit(*pair)).collect::<Vec<_>>(),
        )
    };
    Ok(match bytes.as_slice() {
        [0xff, 0xfe, ..] | [1..=255, 0, 1..=255, 0, ..] => wide(u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, 1..=255, 0, 1..=255, ..] => wide(u16::from_be_bytes),
        _ => String::from_utf8(bytes)
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()),
    })
}

fn unpack(packed: impl Read, most: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    packed.take(most + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > most {
        return Err(io::Error::other(format!("it holds over {} MiB", most >> 20)));
    }
    Ok(bytes)
}

/// A bugreport's main text; else the largest file.
fn unzip(bytes: &[u8]) -> io::Result<Vec<u8>> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes))?;
    let named = archive
        .by_name("main_entry.txt")
        .ok()
        .and_then(|entry| io::read_to_string(entry.take(1024)).ok());
    let main = named.and_then(|name| archive.index_for_name(name.trim()));
    let index = main.or_else(|| {
        (0..archive.len()).max_by_key(|&index| {
            archive.by_index_raw(index).ok().map(|entry| {
                let is_report = entry
                    .name()
                    .is_ok_and(|name| name.starts_with("bugreport") && name.ends_with(".txt"));
                (is_report, entry.size())
            })
        })
    });
    unpack(archive.by_index(index.unwrap_or(0))?, LARGEST_UNPACKED)
}

/// The part of a bugreport that holds the last ANR; any other text whole.
pub fn anr_section(text: &str) -> Result<&str, Refusal> {
    let line_start = |at: usize| text[..at].rfind('\n').map_or(0, |newline| newline + 1);
    // The log that comes first may mention the section's title too.
    let title = text.match_indices(LAST_ANR).map(|(at, _)| at).find(|&at| {
        text[line_start(at)..at].trim_matches([' ', '\t', '*', '>', '\u{feff}']) == "------"
    });
    match title {
        Some(at) => {
            let section = text[at..].split_once('\n').map_or("", |(_, rest)| rest);
            Ok(section.find("\n------ ").map_or(section, |end| &section[..end]))
        }
        None if is_bugreport(text) => Err(Refusal::NoAnrInBugreport),
        None => Ok(text),
    }
}

pub fn is_bugreport(text: &str) -> bool {
    text.lines().take(10).any(|line| line.starts_with("== dumpstate:"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_archive_past_the_limit_is_refused_and_not_cut() {
        assert_eq!(unpack(io::repeat(0).take(1 << 20), 1 << 20).unwrap().len(), 1 << 20);
        assert_eq!(unpack(io::repeat(0), 1 << 20).unwrap_err().to_string(), "it holds over 1 MiB");
    }
}
