//! When a failed step is tried again. A call that may have taken effect is repeated only if that
//! does no harm, or if the author says so.

use baton_fx::Value;
use baton_lang::Action;

use crate::builder::EventBuilder;
use crate::thread::{Frame, Phase};
use crate::{Event, Failure, HttpRequest, Outcome, Request, Run, Transition};

/// However the backoff grows, a wait is at most a day.
const LONGEST_DELAY_MS: f64 = 86_400_000.0;
pub(crate) const IDEMPOTENCY_KEY: &str = "Idempotency-Key";
const NOT_REPEATED: &str = "it was not tried again, as a call may already have taken effect \
    (`idempotent: true` under `retry` says that repeating it is safe)";

impl Request {
    /// Whether it may change something outside the run. Nobody knows what a tool does.
    pub fn has_side_effects(&self) -> bool {
        match self {
            Self::Tool(call) => !matches!(call.target, crate::ToolTarget::Knowledge { .. }),
            Self::Http(request) => !["GET", "HEAD", "OPTIONS"].contains(&request.method.as_str()),
            _ => false,
        }
    }

    /// Whether doing it twice is the same as doing it once.
    fn is_idempotent(&self) -> bool {
        !self.has_side_effects()
            || matches!(self, Self::Http(request) if ["PUT", "DELETE"].contains(&request.method.as_str()))
    }
}

impl Outcome {
    /// Whether the call is known not to have been carried out.
    pub fn had_no_effect(&self) -> bool {
        match self {
            Self::NeedsApproval | Self::Unsent(_) => true,
            Self::Tool(output) => output.failed,
            // Any other 5xx may come from a gateway that gave up, or from work left half done.
            Self::Http(response) => matches!(response.status, 400..500 | 503),
            _ => false,
        }
    }
}

impl HttpRequest {
    pub(crate) fn idempotency_key(&self) -> Option<&str> {
        let is_key = |(name, _): &&(String, String)| name.eq_ignore_ascii_case(IDEMPOTENCY_KEY);
        self.headers.iter().find(is_key).map(|(_, key)| &**key)
    }
}

/// How an event changes the count of a step's calls that must not be repeated.
fn change_in_effects(frame: Option<&Frame>, event: &Event) -> i64 {
    let opened = event.opened.iter().map(|pending| &pending.request);
    let came_to_nothing = event.settled.as_deref().is_some_and(|(key, outcome)| {
        let mut open = frame.into_iter().flat_map(|frame| &frame.open);
        outcome.had_no_effect()
            && open.any(|pending| pending.key == *key && !pending.request.is_idempotent())
    });
    opened.filter(|request| !request.is_idempotent()).count() as i64 - i64::from(came_to_nothing)
}

impl Run {
    /// To be called before the event is applied; [`count_effects`](Self::count_effects) follows it.
    pub(crate) fn effects_of(&self, event: &Event) -> i64 {
        if event.opened.is_empty() && event.settled.is_none() {
            return 0;
        }
        let thread = self.threads.get(&event.thread);
        change_in_effects(thread.and_then(|thread| thread.frames.last()), event)
    }

    /// A call counts for its own step, and for each step that has invoked the workflow around it.
    pub(crate) fn count_effects(&mut self, event: &Event, change: i64) {
        let mut next = Some((event.thread, event.step)).filter(|_| change != 0);
        while let Some((id, step)) = next
            && let Some(thread) = self.threads.get_mut(&id)
        {
            if let Some(frame) = thread.frames.last_mut().filter(|frame| frame.step == step) {
                frame.effects += change;
            }
            next = thread.lineage.parent;
        }
    }
}

impl EventBuilder<'_> {
    /// Opens the wait before another attempt, if there is to be one. `frame` is absent while the
    /// step is only starting.
    pub(crate) fn retry(
        &mut self,
        action: &Action,
        frame: Option<&Frame>,
        failure: &mut Failure,
    ) -> Option<Transition> {
        let failures = frame.map_or(0, |frame| frame.failures);
        let retry = action.retry.filter(|retry| failures + 1 < retry.attempts)?;
        if !retry.idempotent && frame.is_some_and(|frame| self.would_repeat_an_effect(frame)) {
            let cause = failure.message.trim_end_matches('.');
            failure.message = format!("{cause}; {NOT_REPEATED}");
            return None;
        }
        let delay = retry.delay_ms as f64 * retry.backoff.powf(failures as f64);
        let delay = delay.min(LONGEST_DELAY_MS.max(retry.delay_ms as f64));
        self.request(Request::Delay, Some(delay as u64));
        Some(Transition::Retry(failure.message.clone()))
    }

    fn would_repeat_an_effect(&self, frame: &Frame) -> bool {
        let has_effects = frame.effects + change_in_effects(Some(frame), &self.event) > 0;
        match &frame.phase {
            // An agent goes on from its last whole round of calls, so only a broken one is repeated.
            Phase::Agent(exchange) if !exchange.replied => {
                let mut calls = exchange
                    .rounds
                    .last()
                    .into_iter()
                    .flat_map(|round| &round.calls);
                has_effects && calls.any(|(_, result)| result.is_none())
            }
            _ => has_effects,
        }
    }

    /// Gives a request the key that every attempt of this step carries: the author's, or a new one.
    pub(crate) fn add_idempotency_key(&self, request: &mut HttpRequest) {
        let frame = self.thread.frames.last();
        let earlier = frame
            .filter(|_| self.event.start.is_none())
            .and_then(|frame| frame.idempotency_key.clone());
        let key = earlier
            .or_else(|| request.idempotency_key().map(str::to_owned))
            .unwrap_or_else(|| self.new_uuid());
        let headers = &mut request.headers;
        headers.retain(|(name, _)| !name.eq_ignore_ascii_case(IDEMPOTENCY_KEY));
        headers.push((IDEMPOTENCY_KEY.to_owned(), key));
    }

    /// The time goes into it, as a rerun has the seed of its origin but is a call of its own.
    fn new_uuid(&self) -> String {
        let half = |draw: u64| u128::from(self.thread.random(self.event.at as u64 ^ (draw << 62)));
        let mut bytes = (half(1) << 64 | half(2)).to_be_bytes();
        bytes[6] = 0x40 | bytes[6] & 0x0f;
        bytes[8] = 0x80 | bytes[8] & 0x3f;
        Value::Guid(bytes).render()
    }
}
