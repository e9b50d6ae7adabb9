//! New ids and secrets.

pub(crate) fn new_id<T: From<String>>() -> T {
    uuid::Uuid::new_v4().simple().to_string().into()
}

/// 256 bits from the system.
pub(crate) fn new_secret() -> Result<String, getrandom::Error> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes)?;
    Ok(bytes.iter().map(|byte| format!("{byte:02x}")).collect())
}
