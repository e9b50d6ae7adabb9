//! The step that waits for a time.

use baton_api::Choice;
use baton_fx::{Value, typed};
use baton_lang::wait::{MOMENT_FORMS, end_of, moment};
use baton_lang::{Action, Expr, WaitTime};
use jiff::civil::Time;
use jiff::{Timestamp, ZonedDateTime};

use crate::builder::{Attempt, EventBuilder};
use crate::convert::brief;
use crate::{OpenQuestion, Request, Transition};

const EARLIEST_YEAR: i16 = 1950;

impl EventBuilder<'_> {
    pub(super) fn wait(&mut self, action: &Action, time: &WaitTime) -> Attempt<Transition> {
        let now = baton_fx::Host::now(self).to_zoned_datetime(self.run.setup.zone());
        let end = match time {
            WaitTime::For(length) => after(length, &self.eval(length)?, &now)?,
            WaitTime::Until(end) => at(&self.eval(end)?, &now)?,
        };
        let left = end.as_millisecond().saturating_sub(self.event.at);
        if left <= 0 {
            self.remark(|| "Its time has come already, so the run goes on at once.".to_owned());
            return Ok(Transition::DONE);
        }
        let request = Request::Wait {
            is_fixed: matches!(time, WaitTime::Until(_)),
            offer: self.run.setup.debug.as_ref().map(|_| OpenQuestion {
                action: action.id.clone(),
                text: format!(
                    "In a test run, you can skip “{}”.",
                    self.thread.program.title(action)
                ),
                choices: vec![Choice {
                    value: "skip".to_owned(),
                    label: "Skip the wait".to_owned(),
                }],
                ..OpenQuestion::default()
            }),
        };
        self.request(request, Some(left.unsigned_abs()));
        Ok(Transition::Stay)
    }
}

/// Blank is refused like any other bad value, as it would let a run past its cooling-off.
fn after(written: &Expr, length: &Value, now: &ZonedDateTime) -> Result<Timestamp, String> {
    // A question that asks for a length of time may store a time. One that is worked out here is
    // refused, as `Time(48, 0, 0)` comes round to no wait at all.
    let is_worked_out = matches!(written, Expr::Formula(formula) if formula.has_calls());
    let text = match length {
        Value::Time(time) if !is_worked_out => time.duration_since(Time::midnight()).to_string(),
        Value::Time(_) => String::new(),
        other => other.render(),
    };
    end_of(&text, now).map_err(|fault| format!("`duration` {fault}, but it is {}", brief(length)))
}

fn at(end: &Value, now: &ZonedDateTime) -> Result<Timestamp, String> {
    let zone = now.time_zone();
    let local = |value: &Value| match value {
        Value::Date(date) => zone.to_timestamp((*date).into()).ok(),
        Value::DateTime(time) | Value::TimedDate(time) => zone.to_timestamp(*time).ok(),
        _ => None,
    };
    let written = || {
        let text = end.render();
        moment(&text, zone).or_else(|| local(&typed::date_time(&text, zone).ok()?))
    };
    // Days that are added to an empty date give one around 1900, which must not pass for a time gone by.
    let is_real = |time: &Timestamp| zone.to_datetime(*time).year() >= EARLIEST_YEAR;
    local(end).or_else(written).filter(is_real).ok_or_else(|| {
        let given = brief(end);
        format!("`until` must be a date from {EARLIEST_YEAR} on, perhaps with a time, {MOMENT_FORMS}, but it is {given}")
    })
}
