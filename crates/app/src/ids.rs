//! New ids and secrets, and ids in addresses.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

/// A file's id, whose slashes stay.
pub(crate) fn in_a_path(id: &str) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
        .remove(b'/')
        .remove(b'-')
        .remove(b'_')
        .remove(b'.');
    utf8_percent_encode(id, ESCAPED).to_string()
}

pub(crate) fn new_id<T: From<String>>() -> T {
    uuid::Uuid::new_v4().simple().to_string().into()
}

/// 256 bits from the system.
pub(crate) fn new_secret() -> Result<String, getrandom::Error> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes)?;
    Ok(bytes.iter().map(|byte| format!("{byte:02x}")).collect())
}
