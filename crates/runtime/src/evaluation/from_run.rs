//! Making a case of a past run.

use baton_engine::{Event, Run};
use baton_lang::Op;
use serde_json::{Map, Value as Json};

use super::cases::{MESSAGE, is_alike};
use crate::testing::{TestError, WorkflowTest};

/// A line of a table of cases: what the run started with, what people and services told it, and what it
/// gave. Made-up values stand in for its secrets. `fresh` is the run before its first event.
pub fn case_of_run(fresh: &Run, events: &[Event]) -> Result<Json, TestError> {
    if !fresh.setup().own_files().is_empty() {
        return Err(TestError::HadFile);
    }
    let mut test = WorkflowTest::record(fresh, events)?;
    let is_outside = |step: &str| {
        matches!(
            fresh.latest_plan().op_of(step),
            Some(Op::Tool(_) | Op::Http(_))
        )
    };
    test.replies.retain(|step, _| is_outside(step));
    let mut case = Map::from_iter([(MESSAGE.to_owned(), test.message.into())]);
    case.extend(
        test.inputs
            .into_iter()
            .filter(|(name, _)| name != "input" || !fresh.plan().root().inputs.is_empty()),
    );
    let said = test.expect.messages.unwrap_or_default();
    let said: Vec<_> = said.iter().filter_map(Json::as_str).collect();
    let outputs = test
        .expect
        .outputs
        .and_then(|outputs| outputs.as_object().cloned());
    for (name, value) in outputs
        .into_iter()
        .flatten()
        .chain([("reply".to_owned(), said.join("\n\n").into())])
    {
        let is_input = name == MESSAGE
            || fresh
                .plan()
                .root()
                .inputs
                .iter()
                .any(|own| is_alike(&name, &own.name));
        case.entry(if is_input {
            format!("expected_{name}")
        } else {
            name
        })
        .or_insert(value);
    }
    for (key, lists) in [("answers", test.answers), ("replies", test.replies)] {
        case.extend((!lists.is_empty()).then(|| (key.to_owned(), serde_json::json!(lists))));
    }
    Ok(case.into())
}
