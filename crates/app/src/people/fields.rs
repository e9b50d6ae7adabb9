//! What an account's fields may hold.

use crate::error::{Error, Result};

const LONGEST_EMAIL: usize = 254;
pub(super) const LONGEST_NAME: usize = 200;
const MOST_GROUPS: usize = 500;

/// As it is stored and looked up.
pub(super) fn plain_email(written: &str) -> String {
    written.trim().to_lowercase()
}

pub(super) fn email(written: &str) -> Result<String> {
    let email = plain_email(written);
    let is_odd =
        |letter: char| letter.is_whitespace() || letter.is_control() || "<>,;\"".contains(letter);
    match email.split('@').collect::<Vec<_>>()[..] {
        [user, host]
            if !user.is_empty()
                && !host.is_empty()
                && email.len() <= LONGEST_EMAIL
                && !email.contains(is_odd) =>
        {
            Ok(email)
        }
        _ => Err(Error::invalid(
            "the email must be one address, such as name@example.com",
        )),
    }
}

/// `what` says whose it is.
pub(super) fn name(written: &str, what: &str) -> Result<String> {
    let name = written.trim();
    if name.is_empty() || name.chars().count() > LONGEST_NAME || name.contains(char::is_control) {
        let reason =
            format!("{what} needs a name of one line, with {LONGEST_NAME} characters at most");
        return Err(Error::Invalid(reason));
    }
    Ok(name.to_owned())
}

/// An account that is given no name goes by its email.
pub(super) fn name_or_email(written: &str, email: &str) -> Result<String> {
    match written.trim() {
        "" => Ok(email.to_owned()),
        written => name(written, "an account"),
    }
}

pub(super) fn groups(written: &[String]) -> Result<Vec<String>> {
    if written.len() > MOST_GROUPS {
        return Err(Error::invalid(format!(
            "an account may be in {MOST_GROUPS} groups at most"
        )));
    }
    let groups = written.iter().map(|group| name(group, "a group"));
    let mut groups = groups.collect::<Result<Vec<_>>>()?;
    groups.sort();
    groups.dedup();
    Ok(groups)
}
