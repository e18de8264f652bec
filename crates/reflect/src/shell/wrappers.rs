//! Programs that only start another.

use super::{Word, base_name};
use crate::pattern;

/// The words from the program on, past those that only start it.
pub fn unwrapped<'w, 'l>(mut words: &'w [Word<'l>]) -> &'w [Word<'l>] {
    while let Some(program) = wrapped_at(words) {
        words = &words[program..];
    }
    words
}

fn wrapped_at(words: &[Word<'_>]) -> Option<usize> {
    let word = |at: usize| words.get(at).map_or("", |(word, _)| word.as_str());
    let after = |mark: &str| Some((1..words.len()).find(|&at| word(at) == mark)? + 1);
    let python_flags = &["--from", "--with", "--project", "--directory", "--spec", "--python"];
    // How many words are its own, and which of its flags take a value.
    let (mut at, valued): (usize, &[&str]) = match (base_name(word(0)), word(1)) {
        ("command", "-v" | "-V") => return None,
        ("uv" | "pipx" | "poetry", "run") => (2, python_flags),
        ("uvx", _) => (1, python_flags),
        ("python" | "python3", "-m") => (2, &[]),
        ("sh" | "bash", script) if base_name(script) == "gradlew" => (1, &[]),
        ("timeout" | "gtimeout", _) => (1, &["-s", "--signal"]),
        ("sudo" | "env", _) => (1, &["-u", "-g", "-C"]),
        ("xargs", _) => (1, &["-I", "-J", "-d"]),
        ("command" | "exec" | "nice" | "nohup" | "time" | "setsid" | "stdbuf", _) => (1, &[]),
        ("arch" | "caffeinate" | "watch", _) => (1, &[]),
        ("mise", "exec" | "x") => (after("--")?, &[]),
        // With any other program, it is still a search.
        ("find", _) => (after("-exec").filter(|&at| base_name(word(at)) == "echolot")?, &[]),
        _ => return None,
    };
    while pattern!(r"^(?:-|[0-9{]|[A-Za-z_][A-Za-z0-9_]*=)").is_match(word(at)) {
        at += 1 + usize::from(valued.contains(&word(at)));
    }
    (at < words.len()).then_some(at)
}

/// The line that a shell was asked to run.
pub fn inner_line(program: &str, arguments: &[Word<'_>]) -> Option<String> {
    let mut words = arguments.iter().map(|(word, _)| word.as_str());
    match program {
        "eval" => Some(words.collect::<Vec<_>>().join(" ")),
        "sh" | "bash" | "zsh" | "dash" => {
            words.find(|word| pattern!("^-[a-z]*c[a-z]*$").is_match(word))?;
            words.next().map(str::to_owned)
        }
        _ => None,
    }
}
