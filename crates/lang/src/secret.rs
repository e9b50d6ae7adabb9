//! Which names look as if they held a secret.

/// What is shown in place of a secret.
pub const MASK: &str = "***";

const ANYWHERE: [&str; 8] = [
    "password",
    "passwd",
    "passphrase",
    "secret",
    "apikey",
    "privatekey",
    "accesskey",
    "connectionstring",
];
/// These count only at the end, so that `max_tokens` and `token_count` stay visible.
const AT_THE_END: [&str; 8] = [
    "token",
    "authorization",
    "credential",
    "credentials",
    "cookie",
    "pwd",
    "bearer",
    "subscriptionkey",
];

pub fn is_secret_name(name: &str) -> bool {
    let letters: String = name.chars().filter(char::is_ascii_alphabetic).collect();
    let letters = letters.to_ascii_lowercase();
    ANYWHERE.iter().any(|word| letters.contains(word))
        || AT_THE_END.iter().any(|word| letters.ends_with(word))
}

/// Masks what follows a secret-looking name inside text: `"token": "x"`, `token: x`, `token=x`.
pub fn mask_text(text: &str) -> String {
    let in_name = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    let mut masked = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(separator) = rest.find([':', '=']) {
        let (before, after) = rest.split_at(separator + 1);
        let name = before[..separator]
            .trim_end()
            .trim_end_matches(['"', '\'', '\\']);
        let name = &name[name.trim_end_matches(in_name).len()..];
        let value = after.trim_start_matches(' ');
        masked.push_str(before);
        rest = after;
        let length = value_length(value, before.ends_with('='), is_secret_name(name));
        if length > 0 {
            masked.push_str(&after[..after.len() - value.len()]);
            masked.push_str(MASK);
            rest = &value[length..];
        }
    }
    masked + rest
}

fn value_length(value: &str, ends_at_space: bool, is_secret: bool) -> usize {
    if !is_secret {
        return 0;
    }
    let mut json = serde_json::Deserializer::from_str(value).into_iter::<serde::de::IgnoredAny>();
    if value.starts_with(['"', '{', '[']) && json.next().is_some_and(|parsed| parsed.is_ok()) {
        return json.byte_offset();
    }
    let ends = |c: char| c == '\n' || c == '}' || ends_at_space && (c == ' ' || c == '&');
    value.find(ends).unwrap_or(value.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names() {
        for name in [
            "api_key",
            "X-Api-Key",
            "clientSecret",
            "token",
            "Authorization",
            "PASSWORD2",
        ] {
            assert!(is_secret_name(name), "{name}");
        }
        for name in ["max_tokens", "token_count", "author", "key", "name"] {
            assert!(!is_secret_name(name), "{name}");
        }
    }

    #[test]
    fn secrets_inside_text() {
        assert_eq!(
            mask_text(r#"{"token": "a\"b", "n": 1}"#),
            r#"{"token": ***, "n": 1}"#
        );
        assert_eq!(
            mask_text("city: Oslo\napi_key: k 1\nhi"),
            "city: Oslo\napi_key: ***\nhi"
        );
        assert_eq!(
            mask_text("https://x.test/?token=abc&q=é"),
            "https://x.test/?token=***&q=é"
        );
    }
}
