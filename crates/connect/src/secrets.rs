//! The keys in the operator's settings, to be taken out of what other servers say: many quote back
//! a key that they refuse, or the address that they were asked at.

use baton_engine::Redactor;
use baton_lang::is_secret_name;
use url::Url;

/// Masking anything shorter would make a message unreadable.
const SHORTEST: usize = 4;
const SHORTEST_UNNAMED: usize = 8;

#[derive(Clone, Default)]
pub(crate) struct Secrets(Vec<String>);

impl Secrets {
    pub fn add(&mut self, secret: &str) {
        if secret.len() >= SHORTEST {
            self.0.push(secret.to_owned());
        }
    }

    pub fn add_address(&mut self, address: &str) {
        let Ok(url) = Url::parse(address.trim()) else {
            return;
        };
        let pairs = url.query().unwrap_or("").split('&');
        let values = pairs
            .filter(|pair| !pair.starts_with("api-version="))
            .map(|pair| pair.split_once('=').map_or(pair, |(_, value)| value));
        for written in values.chain([url.password().unwrap_or(url.username())]) {
            self.add(written);
            let escaped = written.replace('=', "%3D");
            url::form_urlencoded::parse(escaped.as_bytes()).for_each(|(plain, _)| self.add(&plain));
        }
    }

    /// A header, a variable or an option, which is a secret if its name or its shape says so.
    pub fn add_setting(&mut self, name: &str, value: &str) {
        if is_secret_name(name) || name.to_ascii_lowercase().ends_with("key") {
            self.add(value);
            // After a scheme such as `Bearer`.
            self.add(value.split(' ').next_back().unwrap_or(""));
        } else if let Some((name, value)) = value
            .split_once([':', '='])
            .filter(|(_, rest)| !rest.starts_with("//"))
        {
            self.add_setting(name, value.trim());
        } else {
            self.add_address(value);
            let is_token = |word: &&str| {
                word.len() >= SHORTEST_UNNAMED
                    && word.contains(|c: char| c.is_ascii_digit())
                    && word
                        .chars()
                        .all(|c| c.is_ascii_alphanumeric() || "-_=".contains(c))
            };
            let words = value.split([' ', '/', '?']);
            words.filter(is_token).for_each(|word| self.add(word));
        }
    }

    pub fn redactor(&self) -> Redactor {
        Redactor::new(self.0.iter().map(String::as_str))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn keys_are_found_by_their_place_their_name_or_their_shape() {
        let mut secrets = super::Secrets::default();
        for (name, value) in [
            ("", "postgres://app:p%40ssword@db/shop"),
            ("", "https://a.test/s/Zm9vYmFy12/mcp?code=opensesame"),
            ("--header", "Authorization: Bearer hush-hush"),
            ("", "--api-key=swordfish"),
            ("-y", "mcp-server-git"),
            ("", "/home/me/docs"),
        ] {
            secrets.add_setting(name, value);
        }
        assert_eq!(
            secrets.redactor().text(
                "p@ssword Zm9vYmFy12 opensesame hush-hush swordfish mcp-server-git /home/me/docs"
            ),
            "*** *** *** *** *** mcp-server-git /home/me/docs"
        );
    }
}
