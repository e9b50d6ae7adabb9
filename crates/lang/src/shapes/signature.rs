//! What an agent, a tool or a workflow takes and gives.

use baton_fx::shape::{FieldShape, ValueShape};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::provided::input;
use super::schema::shape_of;
use crate::{Facts, OutputSchema, Program, namespace};

/// By default both are unknown.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Signature {
    /// A record of its arguments. One that may be blank can be left out.
    pub takes: ValueShape,
    pub gives: ValueShape,
}

/// Whether a text speaks of JSON, or shows some.
pub(super) fn asks_for_data(text: &str) -> bool {
    text.contains("{\"") || text.to_ascii_lowercase().contains("json")
}

impl Signature {
    /// From the JSON Schemas of a function or an MCP tool.
    pub fn of_tool(parameters: &Json, output: Option<&Json>) -> Self {
        // MCP wants an object, so servers put any other result under `result`, but not in its text.
        let is_record = |shape: &ValueShape| {
            shape
                .as_record()
                .is_some_and(|record| !record.names().eq(["result"]))
        };
        Self {
            takes: shape_of(parameters),
            gives: output.map(shape_of).filter(is_record).unwrap_or_default(),
        }
    }

    pub(crate) fn of_agent(instructions: &str, output: Option<&OutputSchema>) -> Self {
        let gives = match output {
            Some(output) => shape_of(&output.schema),
            None if asks_for_data(instructions) => ValueShape::UNKNOWN,
            None => ValueShape::PROSE,
        };
        Self {
            gives,
            ..Self::default()
        }
    }

    /// What it gives depends on other files, and so is left for [`Shapes`](super::Shapes) to find.
    pub(crate) fn of_workflow(program: &Program, facts: &Facts) -> Self {
        let mut is_open = program.inputs.is_empty();
        let mut fields = vec![("input".into(), FieldShape::from(ValueShape::UNKNOWN))];
        for read in &facts.reads {
            if let Some((namespace::INPUTS | namespace::WORKFLOW, used)) =
                namespace::of(&read.names)
            {
                let name = read.names.get(used);
                is_open |= name.is_none();
                fields.extend(name.map(|name| (name.clone(), ValueShape::UNKNOWN.into())));
            }
        }
        fields.sort_by(|a, b| a.0.cmp(&b.0));
        fields.dedup_by(|a, b| a.0 == b.0);
        fields.extend(program.inputs.iter().map(|field| {
            let (name, mut input) = input(field);
            if !field.required || field.default.is_some() {
                input.shape = input.shape.or_blank();
            }
            (name, input)
        }));
        Self {
            takes: ValueShape::record(fields, is_open),
            ..Self::default()
        }
    }
}
