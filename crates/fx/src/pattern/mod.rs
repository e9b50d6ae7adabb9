//! Regular expressions.

/// The members of the `Match` enumeration.
pub(crate) const PREDEFINED: &[(&str, &str)] = &[("Any", ".")];

#[derive(Debug)]
pub(crate) struct Pattern;
