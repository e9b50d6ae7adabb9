//! A workflow's `schedules` and `webhook`.

use baton_api::InputType;
use serde_json::Value;

use super::{Fields, Reader};
use crate::limits::{SCHEDULE_ID_BYTES, SCHEDULES};
use crate::namespace::{self, INPUTS, SYSTEM};
use crate::{Linked, Schedule, Webhook, catalogue, parse_cron};

impl Reader<'_> {
    /// The inputs and the time zone must have been read.
    pub(super) fn triggers(&mut self, fields: &Fields) {
        for key in ["schedules", "webhook"] {
            if let Some(entry) = fields.node.entry(key) {
                self.link(entry.key_span, Linked::Extension(key));
            }
        }
        for (row, number) in self.rows(fields, "schedules").iter().zip(1..) {
            if number > SCHEDULES {
                let message = format!("a workflow can have at most {SCHEDULES} schedules");
                self.problems.error(row.node.span, message);
                break;
            }
            let schedule = self.schedule(row, number);
            self.program.schedules.push(schedule);
        }
        self.program.schedules.shrink_to_fit();
        self.program.webhook = self.webhook(fields);
    }

    fn schedule(&mut self, row: &Fields, number: usize) -> Schedule {
        let span_of = |key| row.get(key).map(|node| node.span);
        let cron_span = span_of("cron").unwrap_or(row.node.span);
        let id = self.text(row, "id").map(|id| id.trim().to_owned());
        let id = id.unwrap_or_else(|| format!("schedule{number}"));
        if self.program.schedules.iter().any(|other| other.id == id) {
            let message = format!("another schedule has the id `{id}`");
            self.problems
                .error(span_of("id").unwrap_or(cron_span), message);
        }
        if let Some(span) = span_of("id").filter(|_| id.len() > SCHEDULE_ID_BYTES) {
            let message = format!("a schedule's id can have at most {SCHEDULE_ID_BYTES} bytes");
            self.problems.error(span, message);
        }
        let cron = self.text(row, "cron");
        if let Some(Err(fault)) = cron.map(parse_cron) {
            (self.problems.error(cron_span, fault.to_string()))
                .hint("For example, `0 7 * * MON` is every Monday at 07:00.");
        }
        let time_zone = self.text(row, "timeZone").map(str::to_owned);
        if let (None, Some(own)) = (&time_zone, &self.program.time_zone)
            && own != "UTC"
        {
            let message = format!(
                "this schedule has no `timeZone`, so its times are in UTC and not in {own}"
            );
            self.problems.note(cron_span, message);
        }
        let schedule = Schedule {
            id,
            cron: cron.unwrap_or_default().trim().to_owned(),
            time_zone,
            message: self.text(row, "message").unwrap_or_default().to_owned(),
            inputs: self.scheduled_inputs(row),
            may_overlap: self.word(row, "overlap") == Some("allow"),
            catches_up: self.switch(row, "catchUp"),
            disabled: self.switch(row, "disabled"),
            cron_span,
            zone_span: span_of("timeZone").unwrap_or(cron_span),
            inputs_span: span_of("inputs").unwrap_or(cron_span),
        };
        // A message may fill an input, as in a chat. Only the server can tell.
        let is_judged = !schedule.disabled && schedule.message.is_empty();
        for input in self.program.inputs.iter().filter(|_| is_judged) {
            let is_given = (schedule.inputs.iter())
                .any(|(name, value)| *name == input.name && !value.is_null());
            if input.required && input.default.is_none() && !is_given {
                let message = format!("this schedule needs a value for the input `{}`", input.name);
                self.problems.error(schedule.inputs_span, message);
            }
        }
        schedule
    }

    fn scheduled_inputs(&mut self, row: &Fields) -> Vec<(String, Value)> {
        let mut inputs = Vec::new();
        for entry in self.entries(row.get("inputs"), "inputs") {
            let (name, declared) = (&*entry.key, &self.program.inputs);
            let field = declared.iter().find(|field| field.name == name);
            if field.is_none() && !declared.is_empty() {
                let names = declared.iter().map(|field| field.name.as_str());
                let nearest = self.problems.nearest(name, names);
                let message = format!("`{name}` is not among the declared inputs");
                self.problems.note(entry.key_span, message).instead(nearest);
            }
            let is_text = field.is_some_and(|field| field.value_type == InputType::String);
            let value = match entry.value.text() {
                Some(text) if text.starts_with('=') => {
                    let message = "a schedule's inputs are fixed values, and cannot be formulas";
                    (self.problems.error(entry.value.span, message))
                        .hint("A step can read the due time as `System.Trigger.ScheduledAt`.");
                    text.into()
                }
                Some(text) if is_text || entry.value.is_respelt() => text.into(),
                _ => entry.value.json(),
            };
            inputs.push((name.to_owned(), value));
        }
        inputs
    }

    fn webhook(&mut self, workflow: &Fields) -> Option<Webhook> {
        let entry = workflow.node.entry("webhook")?;
        let node = &entry.value;
        if node.map().is_none() && !node.is_null() {
            let message = "`webhook` must be a map, which may be empty: `webhook: {}`";
            self.problems.error(node.span, message);
            return None;
        }
        let fields = self.fields(node, catalogue::WEBHOOK, "`webhook`", entry.key_span);
        let known_reads = self.facts.reads.len();
        let key = self.text(&fields, "key").zip(fields.get("key"));
        let key = key.map(|(text, node)| {
            let formula = self.formula(node, usize::from(text.starts_with('=')));
            let reads = &self.facts.reads[known_reads..];
            let is_at_hand = |read: &&crate::Read| {
                read.in_row_scope
                    || matches!(namespace::of(&read.names), Some((INPUTS | SYSTEM, _)))
            };
            if reads.is_empty() || !reads.iter().all(|read| is_at_hand(&read)) {
                let message =
                    "`key` must be made of the delivery: of `Workflow.Inputs` or `System.Trigger`";
                self.problems.error(node.span, message);
            }
            formula
        });
        Some(Webhook {
            key,
            disabled: self.switch(&fields, "disabled"),
        })
    }
}
