//! Tracing spans for steps and model calls, inside whatever span the run is driven in. They carry
//! ids and counts, and never a value or an error's text, which could hold a secret.

use std::collections::HashMap;

use baton_engine::{Event, Reply, StepResult, Transition};
use tracing::field::Empty;
use tracing::{Span, info_span};

#[derive(Default)]
pub(crate) struct Spans {
    /// Every span repeats it, as a line of the JSON log does not show its span's parents.
    pub run: Option<String>,
    /// The steps that have begun under this driver and have not ended.
    steps: HashMap<u32, Span>,
}

impl Spans {
    pub fn follow(&mut self, event: &Event) {
        if !tracing::span_enabled!(tracing::Level::INFO) {
            return;
        }
        if let Some(start) = &event.start {
            let parent = start.parent.or(start.call.as_ref().map(|(step, _)| *step));
            let span = info_span!(
                parent: &self.of(parent), "step",
                run = self.run, action = &*start.action, step = event.step, otel.status_code = Empty,
            );
            self.steps.insert(event.step, span);
        }
        for step in &event.abandoned {
            self.steps.remove(step);
        }
        if let Transition::Finish { mark, .. } = &event.then
            && let Some(span) = self.steps.remove(&event.step)
            && matches!(mark, StepResult::Failed(_))
        {
            span.record("otel.status_code", "error");
        }
    }

    pub fn model_call(&self, step: u32, agent: &str) -> Span {
        info_span!(
            parent: &self.of(Some(step)), "model_call",
            run = self.run, step, agent,
            model = Empty, input_tokens = Empty, output_tokens = Empty, otel.status_code = Empty,
        )
    }

    /// Called inside that span.
    pub fn end_model_call(reply: Option<&Reply>) {
        let span = Span::current();
        match reply {
            Some(reply) => span
                .record("model", &reply.model)
                .record("input_tokens", reply.input_tokens)
                .record("output_tokens", reply.output_tokens),
            None => span.record("otel.status_code", "error"),
        };
    }

    fn of(&self, step: Option<u32>) -> Span {
        let open = step.and_then(|step| self.steps.get(&step));
        open.cloned().unwrap_or_else(Span::current)
    }
}
