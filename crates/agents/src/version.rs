//! The order of release versions: the subset of PEP 440 that layer manifests have carried.

use std::sync::LazyLock;

use regex::Regex;

static SYNTAX: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?x) ^v? (?<release>[0-9]+(?:\.[0-9]+)*)
        (?: [-_.]? (?<pre>alpha|a|beta|b|preview|pre|rc|c) [-_.]? (?<pre_number>[0-9]*) )?
        (?: [-_.]? post [-_.]? (?<post>[0-9]*) )?
        (?: [-_.]? dev [-_.]? (?<dev>[0-9]*) )?
        (?: \+ [a-z0-9]+ (?:[-_.][a-z0-9]+)* )? $";
    Regex::new(pattern).expect("the pattern is valid")
});

/// The fields are in the order in which they compare.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    /// Without trailing zeros.
    release: Vec<u64>,
    stage: Stage,
    post: Option<u64>,
    build: Build,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    /// `1.dev1`, which comes before every pre-release of 1.
    Early,
    Alpha(u64),
    Beta(u64),
    Candidate(u64),
    Final,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Build {
    Dev(u64),
    Released,
}

impl Version {
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim().to_ascii_lowercase();
        let parts = SYNTAX.captures(&text)?;
        let part = |name| parts.name(name).map(|found| found.as_str());
        let mut release: Vec<u64> = parts["release"].split('.').map(number).collect();
        while release.pop_if(|last| *last == 0).is_some() {}
        let (post, dev) = (part("post").map(number), part("dev").map(number));
        let pre_number = part("pre_number").map_or(0, number);
        let stage = match part("pre") {
            Some("a" | "alpha") => Stage::Alpha(pre_number),
            Some("b" | "beta") => Stage::Beta(pre_number),
            Some(_) => Stage::Candidate(pre_number),
            None if post.is_none() && dev.is_some() => Stage::Early,
            None => Stage::Final,
        };
        Some(Self { release, stage, post, build: dev.map_or(Build::Released, Build::Dev) })
    }
}

fn number(digits: &str) -> u64 {
    if digits.is_empty() { 0 } else { digits.parse().unwrap_or(u64::MAX) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_are_ordered() {
        let order =
            "0.9 0.16.0 1.dev1 1a1.dev1 1a1 1a1.post1 1b1 1rc1 1 1.post1.dev1 1.post1 1.0.1";
        let versions: Vec<_> = order.split(' ').map(|text| Version::parse(text).unwrap()).collect();
        assert!(versions.is_sorted_by(|earlier, later| earlier < later));
    }

    #[test]
    fn spelling_does_not_matter() {
        assert_eq!(Version::parse(" V1.0.0-PREVIEW.0+mine"), Some(Version::parse("1rc").unwrap()));
        for text in ["0.8.0-1", "1.0-SNAPSHOT", "", "1..0"] {
            assert_eq!(Version::parse(text), None, "{text}");
        }
    }
}
