//! The calls that running a run again would repeat.

use std::collections::{BTreeMap, HashMap};

use baton_engine::{Key, Request, Secrets};

use super::mask::Mask;
use crate::error::{Error, Result};
use crate::run_log::RunLog;

const MOST_NAMED: usize = 20;

/// Refuses, and names them, if calls were made that may have had an effect, and whose outcomes a
/// new run does not inherit. `is_kept` says that of each event.
pub(crate) fn refuse_to_repeat(log: &RunLog, is_kept: &[bool]) -> Result<()> {
    let (mut actions, mut calls) = (HashMap::new(), BTreeMap::<Key, String>::new());
    for (position, event) in log.events.iter().enumerate() {
        actions.extend(event.start.iter().map(|start| (event.step, start.id())));
        if let Some((key, outcome)) = event.settled.as_deref()
            && (outcome.had_no_effect() || is_kept.get(position) == Some(&true))
        {
            calls.remove(key);
        }
        for pending in event.opened.iter().filter(|pending| pending.is_call()) {
            let call = match &pending.request {
                request if !request.has_side_effects() => continue,
                Request::Http(request) => {
                    let address = request.url.split(['?', '#']).next().unwrap_or("");
                    format!("`{} {address}`", request.method)
                }
                Request::Tool(call) => format!("the tool `{}`", call.target),
                _ => continue,
            };
            let place = actions.get(&event.step).map(|id| format!(" in `{id}`"));
            calls.insert(pending.key, call + &place.unwrap_or_default());
        }
    }
    if calls.is_empty() {
        return Ok(());
    }
    let (mut named, mut others) = (Vec::<(String, usize)>::new(), 0);
    for call in calls.into_values() {
        match named.iter().position(|(known, _)| *known == call) {
            Some(place) => named[place].1 += 1,
            None if named.len() < MOST_NAMED => named.push((call, 1)),
            None => others += 1,
        }
    }
    let mut run = log.fresh.clone();
    log.events.iter().try_for_each(|event| run.apply(event))?;
    let mask = Mask(Secrets::of(&run, &log.events).redactor());
    let line = |(call, times): (String, usize)| match times {
        1 => mask.text(&call),
        _ => format!("{}, {times} times", mask.text(&call)),
    };
    let more = (others > 0).then(|| format!("{others} more"));
    Err(Error::WouldRepeat(
        named.into_iter().map(line).chain(more).collect(),
    ))
}
