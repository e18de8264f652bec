//! Folds per-occurrence numbers out of names, so that one piece of work is one row.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

/// `Choreographer#doFrame 1253132` becomes `Choreographer#doFrame #`. A number that is part of
/// an identifier, a source line or a message code stays.
pub fn slice_name<'a>(name: &'a str, temp_prefix: &str) -> Cow<'a, str> {
    let is_marker = !temp_prefix.is_empty() && name.starts_with(temp_prefix);
    if is_marker || name.starts_with("AIDL::") || is_class_descriptor(name) {
        return Cow::Borrowed(name);
    }
    replace_numbers(name, number_len, |folded, before| {
        let stays = before.ends_with(|c: char| c.is_alphabetic() || c == '$')
            || [".kt:", ".java:", ": #"].iter().any(|context| before.ends_with(context));
        if !stays && !before.ends_with('#') {
            folded.push('#');
        }
        !stays
    })
}

/// `Net-17` becomes `Net-#`.
pub fn thread_name(name: &str) -> Cow<'_, str> {
    replace_numbers(name, digits_len, |folded, _| {
        folded.push('#');
        true
    })
}

/// The coarser folding by which `compare` pairs leftover rows and `names` groups slices.
pub fn family<'a>(name: &'a str, temp_prefix: &str) -> Cow<'a, str> {
    if !temp_prefix.is_empty() && name.starts_with(temp_prefix) {
        return Cow::Borrowed(name);
    }
    let length = |text: &str| hex_len(text).unwrap_or_else(|| digits_len(text));
    replace_numbers(name, length, |folded, before| {
        *folded += if hex_len(&name[before.len()..]).is_some() { "0x#" } else { "#" };
        true
    })
}

/// Android gives each install a random directory, so two builds never share a path.
pub fn install_dirs(name: &str) -> Cow<'_, str> {
    static RANDOM: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(~~|-)[\w#-]{16,22}==").expect("a valid pattern"));
    RANDOM.replace_all(name, "${1}#")
}

/// `Lcom/example/Feed;`, which ART writes while it loads that class.
pub fn is_class_descriptor(name: &str) -> bool {
    name.starts_with('L') && name.ends_with(';') && !name.contains(' ')
}

/// `replace` gets the output so far and the text before a number, and says whether it wrote a
/// replacement.
fn replace_numbers(
    name: &str,
    length: impl Fn(&str) -> usize,
    replace: impl Fn(&mut String, &str) -> bool,
) -> Cow<'_, str> {
    let mut folded = String::new();
    let mut done = 0;
    while let Some(offset) = name.as_bytes()[done..].iter().position(u8::is_ascii_digit) {
        let start = done + offset;
        let end = start + length(&name[start..]);
        folded += &name[done..start];
        if !replace(&mut folded, &name[..start]) {
            folded += &name[start..end];
        }
        done = end;
    }
    if done == 0 { Cow::Borrowed(name) } else { Cow::Owned(folded + &name[done..]) }
}

fn digits_len(text: &str) -> usize {
    text.bytes().take_while(u8::is_ascii_digit).count()
}

fn hex_len(text: &str) -> Option<usize> {
    let digits = text.strip_prefix("0x")?.bytes().take_while(u8::is_ascii_hexdigit).count();
    (digits > 0).then_some(2 + digits)
}

/// Of `0x1f`, `1.5`, `48x48` or `12` at the start of `text`.
fn number_len(text: &str) -> usize {
    hex_len(text).unwrap_or_else(|| {
        let whole = digits_len(text);
        match text[whole..].strip_prefix(['.', 'x']).map(digits_len) {
            Some(second @ 1..) => whole + 1 + second,
            _ => whole,
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn occurrence_numbers_fold() {
        let cases = [
            ("Choreographer#doFrame 1253132", "Choreographer#doFrame #"),
            ("toggle#12", "toggle#"),
            ("Lock contention (owner tid: 8175)", "Lock contention (owner tid: #)"),
            ("Decoding 48x48 bitmap", "Decoding # bitmap"),
            ("resynced in 1.5ms at 0x7fAB", "resynced in #ms at #"),
        ];
        for (name, folded) in cases {
            assert_eq!(slice_name(name, "TMP_"), folded);
        }
    }

    #[test]
    fn numbers_that_identify_stay() {
        let names = [
            "Migration2to3",
            "H264Decoder",
            "Feed (Feed.kt:30)",
            "MainActivity$2",
            "ActivityThread$H: #110",
            "TMP_step_2",
            "AIDL::java::IFoo::#12::server",
            "La/b_1;",
        ];
        for name in names {
            assert_eq!(slice_name(name, "TMP_"), name);
        }
    }

    #[test]
    fn install_directories_fold() {
        let name =
            "Open(/data/app/~~Qrz4FyaP-#8KLvNApn2ULw==/com.app-b3WmU9NqdtbAad1lSCw7SA==/base.apk)";
        assert_eq!(install_dirs(name), "Open(/data/app/~~#/com.app-#/base.apk)");
    }

    #[test]
    fn threads_and_families_lose_every_number() {
        assert_eq!(thread_name("pool-4-thread12"), "pool-#-thread#");
        assert_eq!(family("H264 at 0x1f", "TMP_"), "H# at 0x#");
        assert_eq!(family("TMP_2", "TMP_"), "TMP_2");
    }
}
