//! A cursor over protobuf's wire format. It copies nothing and skips what nobody asks for.

use std::num::NonZero;

use crate::limits;

/// The bytes end inside a field, or are no protobuf.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Malformed;

pub type Decoded<T> = Result<T, Malformed>;

/// A field's value. A number has no bytes, bytes count as 0, and an absent field is both.
#[derive(Clone, Copy, Debug, Default)]
pub struct Value<'a> {
    pub int: u64,
    pub bytes: &'a [u8],
    pub present: bool,
}

impl<'a> Value<'a> {
    pub fn u32(self) -> u32 {
        self.int as u32
    }

    pub fn i64(self) -> i64 {
        self.int as i64
    }

    pub fn is_set(self) -> bool {
        self.int != 0
    }

    pub fn text(self) -> String {
        String::from_utf8_lossy(self.bytes).into_owned()
    }

    /// `None` for an absent field.
    pub fn get(self) -> Option<Self> {
        self.present.then_some(self)
    }

    /// The numbers in one occurrence of a repeated field, packed or not.
    pub fn numbers(self) -> impl Iterator<Item = u64> + 'a {
        self.bytes.is_empty().then_some(self.int).into_iter().chain(Packed(self.bytes))
    }
}

/// Takes a varint off the front. Padded ones, as Perfetto writes lengths, are fine.
#[inline(always)]
pub fn varint(data: &mut &[u8]) -> Decoded<u64> {
    if let [byte @ ..0x80, rest @ ..] = *data {
        *data = rest;
        return Ok(u64::from(*byte));
    }
    if let Some((groups, len)) = Groups::leading(data) {
        *data = &data[len..];
        return Ok(groups.number());
    }
    let mut value = 0;
    for (index, &byte) in data.iter().take(10).enumerate() {
        value |= u64::from(byte & 0x7f) << (7 * index);
        if byte < 0x80 {
            *data = &data[index + 1..];
            return Ok(value);
        }
    }
    Err(Malformed)
}

/// A varint's 7-bit groups, still a byte apart. They compare as their numbers do, for less work.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Groups(u64);

impl Groups {
    pub const LEAST: Self = Self(0);
    pub const BEYOND_ALL: Self = Self(u64::MAX);

    /// With its length, if `data` has eight bytes and the varint ends within them.
    #[inline(always)]
    pub fn leading(data: &[u8]) -> Option<(Self, usize)> {
        let word = u64::from_le_bytes(*data.first_chunk()?);
        let last_bytes = NonZero::new(!word & 0x8080_8080_8080_8080)?;
        let own = last_bytes.get() ^ (last_bytes.get() - 1);
        Some((
            Self(word & own & 0x7f7f_7f7f_7f7f_7f7f),
            last_bytes.trailing_zeros() as usize / 8 + 1,
        ))
    }

    #[inline(always)]
    pub fn number(self) -> u64 {
        let word = self.0 - ((self.0 & 0x7f00_7f00_7f00_7f00) >> 1);
        let word = word & 0x0000_3fff_0000_3fff | (word & 0x3fff_0000_3fff_0000) >> 2;
        word & 0x0fff_ffff | (word >> 32) << 28
    }
}

/// Takes one field off the front, as its number and value.
#[inline(always)]
pub fn field<'a>(data: &mut &'a [u8]) -> Decoded<(u32, Value<'a>)> {
    let tag = varint(data)?;
    let mut value = Value { int: 0, bytes: &[], present: true };
    match tag & 7 {
        0 => value.int = varint(data)?,
        2 => {
            let length = usize::try_from(varint(data)?).map_err(|_| Malformed)?;
            (value.bytes, *data) = data.split_at_checked(length).ok_or(Malformed)?;
        }
        1 => value.int = u64::from_le_bytes(fixed(data)?),
        5 => value.int = u32::from_le_bytes(fixed(data)?).into(),
        _ => return Err(Malformed),
    }
    match u32::try_from(tag >> 3) {
        Ok(number @ 1..) => Ok((number, value)),
        _ => Err(Malformed),
    }
}

/// Takes the number in field `wanted` (at most 15) off the front, if it is there. Where writers
/// keep to one order, this is faster than telling fields apart.
#[inline(always)]
pub fn leading_number(data: &mut &[u8], wanted: u8) -> Option<u64> {
    let mut rest = data.strip_prefix(&[wanted << 3])?;
    let number = varint(&mut rest).ok()?;
    *data = rest;
    Some(number)
}

/// Like [`leading_number`], and faster for the two or three bytes of a thread's id.
#[inline(always)]
pub fn leading_id(data: &mut &[u8], wanted: u8) -> Option<u32> {
    let low = |byte: u8| u32::from(byte & 0x7f);
    let id;
    (id, *data) = match *data.strip_prefix(&[wanted << 3])? {
        [a @ 0x80..=0xff, b @ ..0x80, ref rest @ ..] => (low(a) | low(b) << 7, rest),
        [a @ 0x80..=0xff, b @ 0x80..=0xff, c @ ..0x80, ref rest @ ..] => {
            (low(a) | low(b) << 7 | low(c) << 14, rest)
        }
        _ => return leading_number(data, wanted).map(|id| id as u32),
    };
    Some(id)
}

/// Like [`leading_number`], for bytes or a message.
#[inline(always)]
pub fn leading_bytes<'a>(data: &mut &'a [u8], wanted: u8) -> Option<&'a [u8]> {
    let mut rest = data.strip_prefix(&[wanted << 3 | 2])?;
    let length = match *rest {
        // Perfetto pads the length of a message to four bytes.
        [low @ 0x80..=0xff, 0x80, 0x80, 0, ref after @ ..] => {
            rest = after;
            usize::from(low & 0x7f)
        }
        _ => usize::try_from(varint(&mut rest).ok()?).ok()?,
    };
    let bytes;
    (bytes, *data) = rest.split_at_checked(length)?;
    Some(bytes)
}

fn fixed<const N: usize>(data: &mut &[u8]) -> Decoded<[u8; N]> {
    let (bytes, rest) = data.split_first_chunk().ok_or(Malformed)?;
    *data = rest;
    Ok(*bytes)
}

/// The last value of each of the fields `numbers`.
#[inline(always)]
pub fn pick<const N: usize>(mut message: &[u8], numbers: [u32; N]) -> Decoded<[Value<'_>; N]> {
    let mut values = [Value::default(); N];
    while !message.is_empty() {
        let (number, value) = field(&mut message)?;
        for index in 0..N {
            if numbers[index] == number {
                values[index] = value;
            }
        }
    }
    Ok(values)
}

/// Every field of a message; an error is the last item.
pub fn fields(mut message: &[u8]) -> impl Iterator<Item = Decoded<(u32, Value<'_>)>> {
    std::iter::from_fn(move || {
        (!message.is_empty()).then(|| field(&mut message).inspect_err(|_| message = &[]))
    })
}

/// Every occurrence of one field. An absurd number of them is an error.
pub fn repeated(message: &[u8], wanted: u32) -> impl Iterator<Item = Decoded<Value<'_>>> {
    let values = fields(message)
        .filter(move |field| field.is_err() || field.is_ok_and(|(number, _)| number == wanted));
    values.enumerate().map(|(index, field)| match field? {
        (_, value) if index < limits::LIST_ENTRIES => Ok(value),
        _ => Err(Malformed),
    })
}

/// Every number of a repeated field.
pub fn repeated_numbers(message: &[u8], wanted: u32) -> Decoded<Vec<u64>> {
    let mut numbers = Vec::new();
    for value in repeated(message, wanted) {
        numbers.extend(value?.numbers().take(limits::LIST_ENTRIES + 1));
        if numbers.len() > limits::LIST_ENTRIES {
            return Err(Malformed);
        }
    }
    Ok(numbers)
}

/// The varints of a packed field, as far as they are whole.
pub struct Packed<'a>(pub &'a [u8]);

impl Iterator for Packed<'_> {
    type Item = u64;

    #[inline(always)]
    fn next(&mut self) -> Option<u64> {
        varint(&mut self.0).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn varints_of_every_length_match_prost() {
        for value in (0..64).flat_map(|bit| [1u64 << bit, (1 << bit) - 1, u64::MAX >> bit]) {
            for trailing in [0, 9] {
                let mut bytes = Vec::new();
                prost::encoding::encode_varint(value, &mut bytes);
                bytes.extend(std::iter::repeat_n(0xff, trailing));
                let mut rest = &bytes[..];
                assert_eq!((varint(&mut rest), rest.len()), (Ok(value), trailing));
                let mut field = &[&[2 << 3], &bytes[..]].concat()[..];
                assert_eq!(
                    (leading_id(&mut field, 2), field.len()),
                    (Some(value as u32), trailing)
                );
            }
        }
    }

    #[test]
    fn padded_lengths_are_read() {
        let [text] = pick(b"\x12\x82\x80\x80\x00hi", [2]).unwrap();
        assert_eq!(text.bytes, b"hi");
    }

    #[test]
    fn the_short_cut_to_bytes_agrees_with_the_long_way() {
        for message in [
            &b"\x12\x02hi!"[..],
            b"\x12\x82\x80\x80\x00hi!",
            b"\x12\x82\x00hi",
            b"\x12\x83\x80\x80\x00hi",
            b"\x12\x82\x80",
            b"\x1a\x02hi",
            b"\x10\x02",
        ] {
            let (mut short, mut long) = (message, message);
            let expected = match field(&mut long) {
                Ok((2, value)) if !value.is_set() => (Some(value.bytes), long),
                _ => (None, message),
            };
            assert_eq!((leading_bytes(&mut short, 2), short), expected);
        }
    }

    #[test]
    fn absent_is_not_zero() {
        let [zero, absent] = pick(b"\x08\x00", [1, 2]).unwrap();
        assert!(zero.present && !absent.present);
    }

    #[test]
    fn a_length_beyond_the_message_is_malformed() {
        assert!(pick(b"\x12\xff\xff\xff\xff\x0fhi", [2]).is_err());
        assert!(pick(b"\x08\x80", [1]).is_err());
        assert!(pick(b"\0\0", [1]).is_err());
    }
}
