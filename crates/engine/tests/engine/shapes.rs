//! Generated workflows: what the checker says of a variable's shape holds when they run.

use baton_fx::shape::{Constant, Kind, Lookup, Strictness, ValueShape};
use baton_lang::Shapes;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value, json};

use crate::*;

const VARIABLES: [&str; 3] = ["a", "b", "c"];
const FIELDS: [&str; 5] = ["x", "y", "z", "rows", "Text"];
const READER: &str = "instructions: Read.
outputSchema:
  properties:
    x: {type: number, required: true}
    y: {type: string, enum: [up, down]}
    rows: {type: array, required: true, items: {properties: {z: {type: number, required: true}}}}";
const REPLIES: [&str; 2] = [
    r#"{"x": 1, "y": "up", "rows": [{"z": 2}, {"z": 3}]}"#,
    r#"{"x": 2, "rows": []}"#,
];
const INNER: &str = "actions:
- {kind: SetVariable, variable: Workflow.Outputs.x, value: 1}
- {kind: If, condition: =Rand() < 0.5, then: [{kind: EndWorkflow}]}
- {kind: SetVariable, variable: Workflow.Outputs.y, value: late}";
/// `@` stands for a variable.
const FORMULAS: [&str; 20] = [
    "={x: 1, y: \"one\"}",
    "={x: 2, z: {y: 3}}",
    "=[{x: 1}, {y: 2}]",
    "=[1, 2]",
    "=@",
    "=@.rows",
    "={z: @}",
    "=First(@)",
    "=LookUp(@, true)",
    "=Filter(@, true)",
    "=ForAll(@, {y: ThisRecord})",
    "=AddColumns(@, Text, 1)",
    "=ShowColumns(@, x)",
    "=RenameColumns(@, x, Text)",
    "=Patch(@, {z: 4})",
    "=Table(@, {x: 5})",
    "=If(Rand() < 0.5, @, {y: 6})",
    "=Coalesce(@, {rows: [7]})",
    "=With({w: @}, {x: w})",
    "=UserMessage(\"hi\")",
];

/// Shows a variable whole, and then reads one of its fields.
fn probe(variable: &str, field: &str) -> Value {
    let shown = format!("=\"PLACE {variable} {field} \" & JSON({{v: Local.{variable}}})");
    json!({"kind": "SendActivity", "activity": shown, "displayName": "probe",
        "description": format!("Local.{variable}.{field}")})
}

fn write(to: &str, from: &str, formula: &str, pick: usize) -> Value {
    let (value, inner) = (
        formula.replace('@', &format!("Local.{from}")),
        format!("Local.{to}.y"),
    );
    let steps = [
        json!({"kind": "SetVariable", "variable": to, "value": value}),
        json!({"kind": "SetVariable", "variable": to, "value": value}),
        json!({"kind": "SetVariable", "variable": to, "value": {"x": value, "y": null}}),
        json!({"kind": "SetVariable", "variable": inner, "value": value}),
        json!({"kind": "SetMultipleVariables", "assignments": [{"variable": from, "value": {"z": 1}}, {"variable": to, "value": value}]}),
        json!({"kind": "EditTableV2", "table": to, "item": value}),
        json!({"kind": "EditTableV2", "table": from, "operation": "takeFirst", "resultVariable": to}),
        json!({"kind": "ParseValue", "variable": to, "value": "{\"x\": \"1\"}", "valueType": {"kind": "Record", "properties": {"x": "number", "z": "string"}}}),
        json!({"kind": "InvokeAzureAgent", "agent": "Reader", "input": "Go", "output": {"responseObject": to, "autoSend": false}}),
        json!({"kind": "InvokeAzureAgent", "agent": "Reader", "input": "Go", "output": {"messages": to, "autoSend": false}}),
        json!({"kind": "InvokeWorkflow", "workflow": "inner", "output": {"result": to}}),
        json!({"kind": "Question", "question": "Well?", "variable": to, "choices": ["yes", "no"], "allowFreeText": false}),
        json!({"kind": "ResetVariable", "variable": to}),
    ];
    let mut step = steps[pick % steps.len()].clone();
    // It may meet a value of the wrong kind, and the run should go on.
    if value.contains("Local") && step.to_string().contains("Local")
        || step["kind"] == "EditTableV2"
        || step["variable"] == inner
    {
        step["onError"] = json!([]);
    }
    step
}

fn steps(depth: u32) -> BoxedStrategy<Value> {
    let variable = || select(&VARIABLES[..]);
    let leaf = prop_oneof![
        8 => (variable(), variable(), select(&FORMULAS[..]), any::<usize>()).prop_map(|(to, from, formula, pick)| {
            json!({"kind": "If", "condition": true, "then": [write(to, from, formula, pick), probe(to, "x"), probe(to, "y")]})
        }),
        4 => (variable(), select(&FIELDS[..])).prop_map(|(variable, field)| probe(variable, field)),
        1 => select(vec![
            json!({"kind": "GotoAction", "actionId": "top"}),
            json!({"kind": "GotoAction", "actionId": "last"}),
            json!({"kind": "ClearAllVariables"}),
        ]).prop_map(|step| json!({"kind": "If", "condition": "=Rand() < 0.3", "then": [step]})),
    ];
    let step = match depth {
        0 => leaf.boxed(),
        _ => {
            let inner = || steps(depth - 1);
            let exit = select(vec!["BreakLoop", "ContinueLoop"]);
            prop_oneof![
                8 => leaf,
                1 => (inner(), inner()).prop_map(|(then, otherwise)| json!({"kind": "If", "condition": "=Rand() < 0.5", "then": then, "else": otherwise})),
                1 => (inner(), inner()).prop_map(|(body, handler)| json!({"kind": "If", "condition": true, "onError": handler,
                    "then": [{"kind": "If", "condition": true, "then": body}, {"kind": "SendActivity", "activity": "=If(Rand() < 0.5, 1/0)"}, {"kind": "ResetVariable", "variable": "a"}]})),
                1 => (variable(), variable(), inner(), exit, inner()).prop_map(|(item, source, first, exit, rest)| json!({"kind": "Foreach", "itemName": item, "onError": [],
                    "source": format!("=If(Rand() < 0.5, Local.{source}, [{{x: 1}}, {{x: 2}}])"),
                    "actions": [{"kind": "If", "condition": "=Rand() < 0.3", "then": [{"kind": "If", "condition": true, "then": first}, {"kind": exit}], "else": rest}]})),
                1 => (select(&FORMULAS[..]), any::<usize>()).prop_map(|(formula, pick)| json!({"kind": "Parallel", "branches": [
                    {"actions": [write("a", "a", formula, pick), probe("b", "x")]}, {"actions": [write("b", "b", formula, pick / 16)]}]})),
            ]
            .boxed()
        }
    };
    proptest::collection::vec(step, 2..5)
        .prop_map(Value::from)
        .boxed()
}

/// Numbers the probes, and has each read its field unless it is among `left_out`.
fn complete(node: &mut Value, count: &mut usize, left_out: &[String]) {
    if node["displayName"] == "probe" {
        *count += 1;
        let id = format!("probe_{count}");
        let shown = node["activity"].as_str().unwrap().replace("PLACE", &id);
        *node = match left_out.contains(&id) {
            true => json!({"kind": "SendActivity", "activity": ""}),
            false => {
                json!({"kind": "SendActivity", "id": id, "activity": [shown, format!("\n{{{}}}", node["description"].as_str().unwrap())], "onError": []})
            }
        };
    } else if let Some(items) = node.as_array_mut() {
        items
            .iter_mut()
            .for_each(|item| complete(item, count, left_out));
    } else if let Some(fields) = node.as_object_mut() {
        fields
            .values_mut()
            .for_each(|field| complete(field, count, left_out));
    }
}

struct Checked {
    source: String,
    document: Document,
    shapes: Shapes,
    /// The probes that have a problem.
    faulty: Vec<String>,
}

fn checked(body: &Value, left_out: &[String]) -> Checked {
    let declare = VARIABLES.map(|name| json!({"kind": "ResetVariable", "variable": name}));
    let mut workflow = json!({"actions": [
        {"kind": "If", "id": "top", "condition": true, "then": body},
        {"kind": "If", "id": "last", "condition": true, "then": VARIABLES.map(|name| probe(name, "x"))},
        {"kind": "If", "condition": true, "then": declare},
    ]});
    complete(&mut workflow, &mut 0, left_out);
    let read = |id, text: &str| Document::read(id, text, &|_| Err(String::new()));
    let (source, inner) = (workflow.to_string(), read("inner", INNER));
    let mut check_context = CheckContext {
        files: vec![
            inner.file_facts(&[]),
            read("Reader", READER).file_facts(&[]),
        ]
        .into(),
        ..CheckContext::default()
    };
    let outputs = inner.shapes(&check_context).outputs().clone();
    check_context.files.set_outputs(0, outputs);
    let document = read("test", &source);
    let steps = document
        .check(&check_context)
        .into_iter()
        .filter_map(|found| found.action);
    Checked {
        source,
        shapes: document.shapes(&check_context),
        faulty: steps.filter(|id| id.starts_with("probe_")).collect(),
        document,
    }
}

/// Each probe that ran: what the checker took its variable for, what it held, and the field read.
fn sightings(checked: &Checked, seed: u64) -> Vec<(ValueShape, Value, String)> {
    let plan = plan(&checked.source, &[("inner", INNER), ("Reader", READER)]);
    let setup = Setup {
        max_steps: Some(200),
        seed,
        ..Setup::default()
    };
    let mut play = Play {
        run: Run::new(Arc::new(plan), Arc::new(setup)),
        log: Vec::new(),
        restarts: false,
    };
    play.advance();
    while let Some(pending) = play.pending().first() {
        let turn = (seed as usize + play.log.len()) % 2;
        match pending.request {
            Request::Question(_) => play.answer(["yes", "no"][turn]),
            _ => play.settle(reply(REPLIES[turn])),
        };
    }
    let program = checked.document.program().unwrap();
    let sighting = |message: &String| {
        let [id, variable, field, json] =
            message.lines().next()?.splitn(4, ' ').collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let step = program.action_at(program.targets[id]);
        let (shape, _) = checked.shapes.at(step).read(&["Local", variable], false)?;
        Some((
            shape,
            serde_json::from_str::<Value>(json).unwrap()["v"].take(),
            field.to_owned(),
        ))
    };
    play.messages().iter().filter_map(sighting).collect()
}

fn fits(value: &Value, shape: &ValueShape) -> bool {
    let is_among = |text: &str| {
        let strict = shape
            .choices()
            .filter(|choices| choices.strictness != Strictness::Offered);
        strict.is_none_or(|choices| choices.values.contains(&Constant::Text(text.into())))
    };
    match value {
        _ if shape.is_unknown() => true,
        Value::Null => shape.may_be(Kind::Blank),
        Value::Bool(_) => shape.may_be(Kind::Boolean),
        Value::Number(_) => shape.may_be(Kind::Number),
        Value::String(text) => shape.may_be(Kind::Text) && is_among(text),
        Value::Array(items) => shape.as_table().is_some_and(|row| {
            items
                .iter()
                .all(|item| fits(item, row) || fits(item, &shape.item()))
        }),
        Value::Object(fields) => shape.as_record().is_some_and(|record| {
            let is_listed = |(name, value): (&String, &Value)| {
                record.is_open || value.is_null() || record.get(name).is_some()
            };
            fields.iter().all(is_listed)
                && record
                    .fields
                    .iter()
                    .all(|(name, field)| fits(&value[&**name], &field.shape))
        }),
    }
}

fn workflows(count: u64) -> impl Iterator<Item = (Value, u64)> {
    let config = Config {
        rng_seed: RngSeed::Fixed(15),
        ..Config::default()
    };
    let (mut runner, strategy) = (TestRunner::new(config), steps(2));
    (0..count).map(move |seed| (strategy.new_tree(&mut runner).unwrap().current(), seed))
}

#[test]
fn a_workflow_that_checks_clean_never_reads_a_field_that_a_known_shape_lacks() {
    let (mut certain, mut removed) = (0, 0);
    for (body, seed) in workflows(80) {
        let faulty = checked(&body, &[]).faulty;
        let clean = checked(&body, &faulty);
        assert_eq!(clean.faulty, [""; 0], "{}", clean.source);
        removed += faulty.len();
        for (shape, value, field) in sightings(&clean, seed) {
            match shape.lookup(&field) {
                Lookup::Missing | Lookup::NoRecord => {
                    panic!("{field} of {value} in {}", clean.source)
                }
                // What only some paths write, or a schema leaves optional, is known to be so.
                Lookup::Found(found)
                    if !found.shape.is_unknown() && !shape.field(&field).may_be(Kind::Blank) =>
                {
                    assert!(
                        !value[&field].is_null(),
                        "{field} of {value} in {}",
                        clean.source
                    );
                    certain += 1;
                }
                Lookup::Found(_) | Lookup::Unknown => {}
            }
        }
    }
    assert!(
        certain > 30 && removed > 100,
        "too few to tell: {certain}, {removed}"
    );
}

/// So a note that a field is missing is never a false alarm.
#[test]
fn every_value_of_a_run_fits_its_shape() {
    let mut known = 0;
    for (body, seed) in workflows(80) {
        let checked = checked(&body, &[]);
        for (shape, value, _) in sightings(&checked, seed) {
            assert!(
                fits(&value, &shape),
                "{value} is not {shape:?} in {}",
                checked.source
            );
            known += usize::from(!shape.is_unknown() && !value.is_null());
        }
    }
    assert!(known > 200, "too few to tell: {known}");
}
