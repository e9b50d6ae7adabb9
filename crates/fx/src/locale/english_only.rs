//! What takes the place of CLDR in a build without the `world` feature.

use jiff::civil::DateTime;

use super::Locale;
use crate::format::NamedFormat;

pub(super) fn load(_: &str) -> Option<Locale> {
    None
}

pub(crate) fn write_named(_: NamedFormat, _: DateTime, _: &Locale) -> Option<String> {
    None
}

pub(crate) fn sort_key(text: &str) -> Vec<u8> {
    text.to_lowercase().into_bytes()
}
