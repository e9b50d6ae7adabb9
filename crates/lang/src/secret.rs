//! Which names look as if they held a secret.

use crate::{Ask, Entity, Path};

/// What is shown in place of a secret.
pub const MASK: &str = "***";

/// A word, or a run of words, that ends in one of these names a secret: `dbpassword`, `api_key`.
const SECRETS: [&str; 11] = [
    "password",
    "passwd",
    "passphrase",
    "passcode",
    "secret",
    "secretkey",
    "apikey",
    "privatekey",
    "accesskey",
    "subscriptionkey",
    "connectionstring",
];
/// These count only at the end, so that `max_tokens` and `token_count` stay visible.
const AT_THE_END: [&str; 7] = [
    "token",
    "authorization",
    "credential",
    "credentials",
    "cookie",
    "pwd",
    "bearer",
];
/// Too short to be looked for inside other words or names.
const WHOLE_NAMES: [&str; 5] = ["pin", "cardpin", "otp", "cvv", "cvc"];
/// A name that starts so says something about a secret: `needsPassword`.
const PREDICATES: [&str; 12] = [
    "is", "has", "needs", "need", "should", "can", "must", "requires", "wants", "forgot", "show",
    "use",
];
/// So does one that ends so: `passwordHint`, `secret_name`.
const ATTRIBUTES: [&str; 24] = [
    "reset", "hint", "policy", "rules", "length", "strength", "name", "id", "url", "count", "type",
    "expiry", "expires", "expired", "required", "changed", "valid", "ok", "status", "attempts",
    "question", "date", "at", "santa",
];
/// A token of one of these is a place in a list.
const CURSORS: [&str; 8] = [
    "page",
    "paging",
    "pagination",
    "next",
    "continuation",
    "skip",
    "sync",
    "delta",
];

pub fn is_secret_name(name: &str) -> bool {
    let (letters, ends) = words(name);
    let first = &letters[..ends.first().copied().unwrap_or(0)];
    let last = &letters[ends.iter().copied().nth_back(1).unwrap_or(0)..];
    if PREDICATES.contains(&first) || ATTRIBUTES.contains(&last) {
        return false;
    }
    let is_cursor = letters
        .strip_suffix("token")
        .is_some_and(|rest| CURSORS.iter().any(|word| rest.ends_with(word)));
    ends.iter().any(|end| {
        let so_far = &letters[..*end];
        let singular = so_far.strip_suffix('s').unwrap_or(so_far);
        SECRETS.iter().any(|secret| singular.ends_with(secret))
    }) || !is_cursor && AT_THE_END.iter().any(|word| letters.ends_with(word))
        || WHOLE_NAMES.contains(&letters.as_str())
}

/// The letters of a name in any style, in lower case, and where each word ends among them.
/// `X-APIKey2` has `x`, `api` and `key`.
fn words(name: &str) -> (String, Vec<usize>) {
    let (bytes, mut letters, mut ends) = (
        name.as_bytes(),
        String::with_capacity(name.len()),
        Vec::new(),
    );
    for (place, letter) in bytes.iter().enumerate() {
        let before = place.checked_sub(1).map_or(b' ', |place| bytes[place]);
        let is_hump = letter.is_ascii_uppercase()
            && (before.is_ascii_lowercase()
                || bytes.get(place + 1).is_some_and(u8::is_ascii_lowercase));
        if letter.is_ascii_alphabetic() {
            if before.is_ascii_alphabetic() && !is_hump {
                ends.pop();
            }
            letters.push(letter.to_ascii_lowercase().into());
            ends.push(letters.len());
        }
    }
    (letters, ends)
}

impl Path {
    pub fn is_secret(&self) -> bool {
        self.segments().iter().any(|name| is_secret_name(name))
    }
}

impl Ask {
    /// Whether what a person types here is a secret. A choice among a few is none.
    pub fn is_secret(&self) -> bool {
        self.variable.is_secret()
            && self.entity != Some(Entity::Boolean)
            && (self.allow_free_text || self.choices.is_empty())
    }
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
        let length = value_length(name, before.ends_with('='), value);
        if length > 0 {
            masked.push_str(&after[..after.len() - value.len()]);
            masked.push_str(MASK);
            rest = &value[length..];
        }
    }
    masked + rest
}

fn value_length(name: &str, ends_at_space: bool, value: &str) -> usize {
    if !is_secret_name(name) {
        return 0;
    }
    let mut json = serde_json::Deserializer::from_str(value).into_iter::<serde::de::IgnoredAny>();
    if value.starts_with(['"', '{', '[']) && json.next().is_some_and(|parsed| parsed.is_ok()) {
        return json.byte_offset();
    }
    let ends = |c: char| c == '\n' || c == '}' || ends_at_space && (c == ' ' || c == '&');
    let is_plain_word = !ends_at_space && words(name).1.len() == 1;
    let after_word = value.trim_start_matches(char::is_alphabetic);
    // "Your password: reset it" is a sentence. A header's scheme is no part of one.
    let is_prose = is_plain_word
        && !["Bearer ", "Basic "]
            .iter()
            .any(|scheme| value.starts_with(scheme))
        && after_word
            .strip_prefix(' ')
            .is_some_and(|rest| rest.starts_with(char::is_alphabetic));
    match is_prose {
        true => 0,
        false => value.find(ends).unwrap_or(value.len()),
    }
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
            "dbpassword",
            "password_again",
            "AWS_SECRET_ACCESS_KEY",
            "APIKeyProd",
            "set-cookie",
            "refreshToken",
            "PIN",
        ] {
            assert!(is_secret_name(name), "{name}");
        }
        for name in [
            "max_tokens",
            "token_count",
            "author",
            "key",
            "name",
            "nextPageToken",
            "continuation_token",
            "secretary",
            "needsPasswordReset",
            "passwordHint",
            "mapPin",
            "",
            "пароль-",
        ] {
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
        assert_eq!(
            mask_text("Authorization: Bearer abc\npassword: hunter\nbye"),
            "Authorization: ***\npassword: ***\nbye"
        );
        let prose = "If you forget your password: reset it.";
        assert_eq!(mask_text(prose), prose);
    }
}
