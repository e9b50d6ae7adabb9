//! The addresses that a workflow may write to.

const LONGEST_ADDRESS: usize = 254;

pub(super) fn is_domain(text: &str) -> bool {
    let is_label = |label: &str| {
        !label.is_empty()
            && (label.bytes()).all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
    };
    text.split('.').all(is_label)
}

/// The domain of one bare address. Quotes, `%` and `!` are refused, as some servers take them for
/// a route to another domain.
pub(super) fn domain_of(address: &str) -> Option<&str> {
    let (user, domain) = address.split_once('@')?;
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"._+-'=&".contains(&byte);
    let is_valid = address.len() <= LONGEST_ADDRESS
        && user.bytes().all(is_plain)
        && is_domain(domain)
        && address.parse::<lettre::Address>().is_ok();
    is_valid.then_some(domain)
}
