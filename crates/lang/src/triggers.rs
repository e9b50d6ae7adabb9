//! What starts a workflow with nobody there: its schedules and its webhook.

use baton_api::{Span, TriggerLabel};
use croner::Cron;
use croner::errors::CronError;
use croner::parser::{CronParser, FixedTimeRule, Year};

use crate::{Expr, Program, Recurrence};

/// More schedules than this are summed up in one label.
const MOST_LABELS: usize = 4;

#[derive(Debug, Clone)]
pub struct Schedule {
    pub id: String,
    pub cron: String,
    /// Without one, UTC.
    pub time_zone: Option<String>,
    pub message: String,
    pub inputs: Vec<(String, serde_json::Value)>,
    /// Whether a run starts while the one before is unfinished.
    pub may_overlap: bool,
    pub catches_up: bool,
    pub disabled: bool,
    pub cron_span: Span,
    pub zone_span: Span,
    /// Where its inputs are written, or else its cron line.
    pub inputs_span: Span,
}

#[derive(Debug, Clone)]
pub struct Webhook {
    /// Deliveries for which it gives the same text are one.
    pub key: Option<Expr>,
    pub disabled: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum BadCron {
    #[error(
        "`cron` needs five fields (minute, hour, day, month and weekday), or six with seconds first, and not {0}"
    )]
    FieldCount(usize),
    #[error("`cron` is not valid: {0}")]
    Field(String),
}

pub fn parse_cron(line: &str) -> Result<Cron, BadCron> {
    let count = line.split_whitespace().count();
    if !matches!(count, 5 | 6) && !line.trim_start().starts_with('@') {
        return Err(BadCron::FieldCount(count));
    }
    // Without this rule, `30 2,14 * * *` would run twice in the night when the clocks go back.
    let parser = CronParser::builder()
        .fixed_time_rule(FixedTimeRule::NoWildcard)
        .year(Year::Disallowed)
        .sloppy_ranges(true);
    parser.build().parse(line).map_err(|error| {
        let cause = match error {
            CronError::InvalidPattern(cause)
            | CronError::IllegalCharacters(cause)
            | CronError::ComponentError(cause) => cause,
            other => other.to_string(),
        };
        BadCron::Field(format!("{:.200}", cause.trim_end_matches('.')))
    })
}

/// Such as `Every Monday at 07:00`, if the line is valid.
pub fn cron_in_words(line: &str) -> Option<String> {
    Some(match Recurrence::read(line) {
        Some(recurrence) => recurrence.to_string(),
        None => (parse_cron(line).ok()?.describe().trim_end_matches('.')).to_owned(),
    })
}

impl Schedule {
    pub fn zone(&self) -> &str {
        self.time_zone.as_deref().unwrap_or("UTC")
    }

    fn label(&self) -> TriggerLabel {
        let place = self.zone().rsplit('/').next().unwrap_or_default();
        let text = cron_in_words(&self.cron).map_or_else(
            || "A schedule with a mistake".to_owned(),
            |words| format!("{words} ({})", place.replace('_', " ")),
        );
        TriggerLabel {
            is_webhook: false,
            text,
            disabled: self.disabled,
        }
    }
}

impl Program {
    pub fn has_live_triggers(&self) -> bool {
        self.schedules.iter().any(|schedule| !schedule.disabled)
            || self.webhook.as_ref().is_some_and(|hook| !hook.disabled)
    }

    pub fn trigger_labels(&self) -> Vec<TriggerLabel> {
        let (shown, rest) = match self.schedules.len() > MOST_LABELS {
            true => self.schedules.split_at(MOST_LABELS - 1),
            false => (&self.schedules[..], &[][..]),
        };
        let more = (!rest.is_empty()).then(|| TriggerLabel {
            is_webhook: false,
            text: format!("{} more schedules", rest.len()),
            disabled: rest.iter().all(|schedule| schedule.disabled),
        });
        let hook = self.webhook.as_ref().map(|hook| TriggerLabel {
            is_webhook: true,
            text: "Webhook".to_owned(),
            disabled: hook.disabled,
        });
        let shown = shown.iter().map(Schedule::label);
        shown.chain(more).chain(hook).collect()
    }
}
