//! Addresses that may hold a key, as user information or in their query.

use sha2::{Digest, Sha256};

use crate::MASK;

/// The one parameter that is known to be no secret, and that a person has to see.
const PUBLIC_PARAMETER: &str = "api-version=";

/// The address as it may be shown.
pub fn shown_address(address: &str) -> String {
    let (place, query) = address.split_once('?').unwrap_or((address, ""));
    let start = place.find("://").map_or(0, |scheme| scheme + 3);
    let mut shown = match place[start..].rsplit_once('@') {
        // After a slash it is part of the path, unless it ends a password that holds the slash.
        Some((user, rest)) if !user.split(':').next().unwrap_or("").contains('/') => {
            format!("{}{MASK}@{rest}", &place[..start])
        }
        _ => place.to_owned(),
    };
    for (place, pair) in query.split('&').filter(|pair| !pair.is_empty()).enumerate() {
        shown.push(if place == 0 { '?' } else { '&' });
        match pair.split_once('=') {
            _ if pair.starts_with(PUBLIC_PARAMETER) => shown.push_str(pair),
            Some((name, value)) if !value.is_empty() && value != "=" => {
                shown.extend([name, "=", MASK]);
            }
            _ => shown.push_str(MASK),
        }
    }
    shown
}

/// Its scheme, its host and any unusual port. A path alone has none.
pub(crate) fn origin_of(address: &str) -> Option<String> {
    let address = address.trim().to_lowercase();
    let (scheme, rest) =
        (address.split_once("://")).filter(|(scheme, _)| !scheme.contains(['/', '?']))?;
    let host = rest
        .split(['/', '\\', '?', '#'])
        .next()?
        .rsplit('@')
        .next()?;
    let usual_port = if scheme == "https" { ":443" } else { ":80" };
    Some(format!(
        "{scheme}://{}",
        host.strip_suffix(usual_port).unwrap_or(host)
    ))
}

/// Tells whether two addresses are the same, and nothing more about either.
pub(crate) fn fingerprint(address: &str) -> String {
    format!("{:x}", Sha256::digest(address))
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_the_place_and_the_api_version_are_shown() {
        for (address, shown) in [
            ("http://localhost:11434/v1", "http://localhost:11434/v1"),
            ("https://a.test/@me/v1", "https://a.test/@me/v1"),
            ("https://me:p@s/s@a.test/v1", "https://***@a.test/v1"),
            ("https://key@a.test", "https://***@a.test"),
            (
                "https://a.test/v1?api-version=2024-10-21&code=abc&a2V5==",
                "https://a.test/v1?api-version=2024-10-21&code=***&***",
            ),
        ] {
            assert_eq!(super::shown_address(address), shown);
        }
    }
}
