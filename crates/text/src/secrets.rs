//! Masks tokens, keys and passwords.

use std::borrow::Cow;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use regex::{Captures, Regex};

pub const MASK: &str = "[masked]";

/// The last word of a name whose value is a secret.
const SECRET_NAME: &str = "(?:password|passwd|passphrase|storepass|keypass|[_.-]pass|[_.-]pwd|secret|token|credentials?|(?:api|access|secret|private|signing)[_-]?key)";

/// Every shape below holds one of these, in either case. Most text has none, and then no pattern
/// is compiled, which would cost a quick command more than its own work.
const HINTS: [&str; 28] = [
    "pass",
    "pwd",
    "secret",
    "token",
    "credential",
    "key",
    "://",
    "bearer",
    "authorization",
    "ghp_",
    "gho_",
    "ghu_",
    "ghs_",
    "ghr_",
    "github_pat_",
    "glpat-",
    "sk-",
    "_live_",
    "xox",
    "akia",
    "asia",
    "aiza",
    "eyj",
    "npm_",
    "hf_",
    "ya29.",
    "cookie",
    "curl",
];

static HINTED: LazyLock<AhoCorasick> = LazyLock::new(|| {
    AhoCorasick::builder().ascii_case_insensitive(true).build(HINTS).expect("the hints are few")
});

/// In each shape the one group that takes part is the secret.
static SHAPES: LazyLock<Regex> = LazyLock::new(|| {
    let value = r#"(?:\\"([^"\\\n]+)|"([^"\n]+)"|'([^'\n]+)'|([^ \t\r\n"'&,;]+))"#;
    let shapes = [
        r"(-----BEGIN [A-Z ]*PRIVATE KEY-----(?s:.*?)(?:-----END [A-Z ]*PRIVATE KEY-----|\z))",
        r"://([^ \t\r\n/]+)@",
        // A digit after the colon would be a port.
        r"://([A-Za-z0-9._-]+:[^ \t\r\n@0-9][^ \t\r\n@]*)@",
        r"(?i-u:authorization: *(?:basic|token|bearer) +)([A-Za-z0-9._~+/=-]+)",
        r"(?i-u:\bbearer +)([A-Za-z0-9._~+/=-]{16,})",
        r"(?-u:\b)((?:gh[pousr]_|github_pat_|glpat-|sk-|[sr]k_live_|xox[a-z]-|AIza|ya29\.)[A-Za-z0-9_-]{16,})",
        r#"(?i-u:cookie: *)([^ \r\n"'=]+=[^\r\n"']+)"#,
        &format!(r"curl (?:[^\n|;&]* )?(?:-u|--user) +{value}"),
        r#"(?:store|key)Password[ (]+(?:"([^"\n]+)"|'([^'\n]+)')"#,
        r"(?-u:\b)((?:npm_|hf_)[A-Za-z0-9]{30,}|(?:AKIA|ASIA)[A-Z0-9]{16})",
        r"(?-u:\b)(eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]*)",
        &format!(r#"(?i-u:{SECRET_NAME})\\?["']? *[=:] *{value}"#),
        &format!(r"(?i-u:<[a-z_.-]*{SECRET_NAME}>)([^<\n]+)</"),
        &format!(r"[A-Z0-9]_KEY={value}"),
        &format!(r"(?:^| )--?[a-z-]*{SECRET_NAME} +{value}"),
    ];
    Regex::new(&shapes.join("|")).expect("the shapes are valid patterns")
});

/// `text` with every secret replaced by [`MASK`].
pub fn mask(text: &str) -> Cow<'_, str> {
    if !HINTED.is_match(text) {
        return Cow::Borrowed(text);
    }
    SHAPES.replace_all(text, |found: &Captures<'_>| {
        let whole = found.get_match();
        let secret = found.iter().skip(1).flatten().next().unwrap_or(whole);
        format!(
            "{}{MASK}{}",
            &text[whole.start()..secret.start()],
            &text[secret.end()..whole.end()]
        )
    })
}

/// Like [`mask`], and also masks the argument after a flag such as `--token`.
pub fn mask_arguments(arguments: &[String]) -> Vec<String> {
    let takes_secret =
        |flag: &str| flag.starts_with('-') && mask(&format!("{flag} x")).ends_with(MASK);
    let flags = std::iter::once("").chain(arguments.iter().map(String::as_str));
    let masked = |(argument, flag): (&String, &str)| match takes_secret(flag) {
        true => MASK.to_owned(),
        false => mask(argument).into_owned(),
    };
    arguments.iter().zip(flags).map(masked).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_go_and_their_surroundings_stay() {
        let filler = "A1b2".repeat(9);
        for (text, expected) in [
            (format!("use ghp_{filler} here"), "use [masked] here"),
            (format!("sk-ant-{filler}"), "[masked]"),
            (format!("Authorization: Bearer {filler}"), "Authorization: Bearer [masked]"),
            (format!("eyJ{filler}.{filler}.{filler}"), "[masked]"),
            (format!("-----BEGIN RSA PRIVATE KEY-----\n{filler}"), "[masked]"),
            ("https://me:pw@example.com/a".into(), "https://[masked]@example.com/a"),
            ("-PstorePassword=pw clean".into(), "-PstorePassword=[masked] clean"),
            (r#"{"api_key": "a b"}"#.into(), r#"{"api_key": "[masked]"}"#),
            ("login --token abc now".into(), "login --token [masked] now"),
            (format!("ya29.{filler}"), "[masked]"),
            ("curl -s -u me:pw localhost".into(), "curl -s -u [masked] localhost"),
            ("-H 'Cookie: id=1; b=2' -s".into(), "-H 'Cookie: [masked]' -s"),
            ("apksigner --ks-pass pass:pw a.apk".into(), "apksigner --ks-pass [masked] a.apk"),
            ("storePassword 'a b'".into(), "storePassword '[masked]'"),
            ("KEYSTORE_PWD=pw MAPS_KEY=k".into(), "KEYSTORE_PWD=[masked] MAPS_KEY=[masked]"),
            ("https://u:p@ss@a/ https://u:p/w@b".into(), "https://[masked]@a/ https://[masked]@b"),
            (r#"storePassword("pw")"#.into(), r#"storePassword("[masked]")"#),
            (r#""{\"password\": \"a b\"}""#.into(), r#""{\"password\": \"[masked]\"}""#),
            ("<password>pw</password>".into(), "<password>[masked]</password>"),
            ("password : pw".into(), "password : [masked]"),
            ("DB_PASS=pw make".into(), "DB_PASS=[masked] make"),
        ] {
            assert_eq!(mask(&text), expected);
        }
    }

    #[test]
    fn ordinary_text_is_left_alone() {
        for text in [
            "the token refresh is slow",
            "input_tokens: 120",
            "bypass: none, pass: 3",
            "sort -u names",
            "task-runner-for-the-benchmarks",
            "https://example.com/a@b",
            "https://example.com:8080/a@b",
            "PWD=/work val CACHE_KEY = 1",
        ] {
            assert_eq!(mask(text), text);
        }
    }

    #[test]
    fn the_argument_after_a_secret_flag_is_masked() {
        let arguments = ["--password", "two words", "--since", "tabs"].map(String::from);
        assert_eq!(mask_arguments(&arguments), ["--password", MASK, "--since", "tabs"]);
    }
}
