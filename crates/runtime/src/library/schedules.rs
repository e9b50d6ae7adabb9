//! What would keep a schedule from starting its runs, and takes a calendar or the engine to see.

use baton_api::Span;
use baton_engine::{InputError, resolve_inputs};
use baton_fx::Value;
use baton_lang::Program;
use jiff::tz::TimeZone;

use crate::{DueTimes, ScheduleError, now};

pub(super) fn faults(program: &Program) -> Vec<(Span, String)> {
    let mut faults = Vec::new();
    for schedule in &program.schedules {
        match DueTimes::new(&schedule.cron, schedule.zone()).and_then(|due| due.after(now())) {
            // The reader has reported a line that is not valid.
            Ok(_) | Err(ScheduleError::Cron(_)) => {}
            Err(ScheduleError::Zone(zone)) => faults.push((schedule.zone_span, zone.to_string())),
            Err(never) => faults.push((schedule.cron_span, never.to_string())),
        }
        let named = (schedule.inputs.iter())
            .map(|(name, json)| (name.as_str().into(), Value::from_json(json)))
            .collect();
        let inputs = resolve_inputs(&program.inputs, &schedule.message, named, &TimeZone::UTC);
        let refusals = inputs.err().into_iter().flatten();
        let is_news = |refusal: &InputError| match refusal {
            _ if schedule.disabled => false,
            InputError::Missing(_) => !schedule.message.is_empty(),
            _ => true,
        };
        faults.extend(refusals.filter(is_news).map(|refusal| {
            let message = format!(
                "the schedule `{}` cannot start a run: {refusal}",
                schedule.id
            );
            (schedule.inputs_span, message)
        }));
    }
    faults
}
