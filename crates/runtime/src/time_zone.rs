//! Time zones by name.

#[derive(Debug, thiserror::Error)]
#[error("`{0}` is not a time zone; give a name such as `Europe/Oslo`")]
pub struct UnknownZone(String);

pub(crate) fn zone(name: &str) -> Result<jiff::tz::TimeZone, UnknownZone> {
    baton_fx::time_zone(name).ok_or_else(|| UnknownZone(name.to_owned()))
}
