//! The step that waits for a time.

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::{Fields, Reader};
use crate::wait::{MOMENT_FORMS, end_of, moment};
use crate::{Op, WaitTime};

impl Reader<'_> {
    pub(super) fn wait(&mut self, fields: &Fields) -> Op {
        let constant = |key| {
            let node = fields.get(key)?;
            Some((
                node.text().filter(|text| !text.starts_with('='))?,
                node.span,
            ))
        };
        if let Some((text, span)) = constant("duration")
            && let Err(fault) = end_of(
                text,
                &Timestamp::UNIX_EPOCH.to_zoned_datetime(TimeZone::UTC),
            )
        {
            self.problems.error(span, format!("`duration` {fault}"));
        }
        if let Some((text, span)) = constant("until")
            && moment(text, &TimeZone::UTC).is_none()
        {
            let message = format!("`until` must be a date, perhaps with a time, {MOMENT_FORMS}");
            self.problems.error(span, message);
        }
        let (duration, until) = (self.value(fields, "duration"), self.value(fields, "until"));
        match (fields.get("duration"), fields.get("until")) {
            (Some(_), None) => {}
            (None, Some(_)) => return Op::Wait(WaitTime::Until(until)),
            (Some(_), Some(node)) => {
                let message = "`Wait` takes `duration` or `until`, and not both";
                self.problems.error(node.span, message);
            }
            (None, None) => {
                let span = fields.node.get("kind").unwrap_or(fields.node).span;
                self.problems
                    .error(span, "`Wait` needs `duration` or `until`");
            }
        }
        Op::Wait(WaitTime::For(duration))
    }
}
