use baton_lang::{CheckContext, Op, yaml};
use serde_json::json;

use crate::{check, read};

const CLEAN: &str = "name: 挨拶\nactions:\n  - kind: SetVariable\n    variable: Local.rows\n    value: =[{id: 3}]\n  - kind: SendActivity\n    activity: |\n      こんにちは\n      key: =stays: text\n  - kind: SendActivity\n    activity: {Local.rows}\n";

#[test]
fn each_way_of_saving_gives_the_same_workflow() {
    let clean = read(CLEAN).graph();
    assert_eq!(
        clean
            .nodes
            .iter()
            .map(|node| &node.label)
            .collect::<Vec<_>>(),
        [
            "Set rows to [{id: 3}]",
            "こんにちは key: =stays: text",
            "‹rows›"
        ]
    );
    let indented: String = CLEAN.lines().map(|line| format!("   {line}\n")).collect();
    let variants = [
        format!("\u{feff}{CLEAN}"),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace("3}]", "3}]  # it's a table"),
        format!("# top\n---\n{CLEAN}...\n"),
        format!("{CLEAN}---\n"),
        CLEAN.trim_end().to_owned(),
        indented,
    ];
    for source in variants {
        assert_eq!(
            (read(&source).graph(), check(&source)),
            (clean.clone(), vec![]),
            "{source:?}"
        );
    }
}

#[test]
fn anchors_and_merge_keys() {
    let source = "actions:\n- &hello {kind: SendActivity, activity: &text hi}\n- {<<: *hello, activity: bye}\n- {kind: SendActivity, activity: *text}";
    assert_eq!(
        read(source)
            .graph()
            .nodes
            .iter()
            .map(|node| &node.label)
            .collect::<Vec<_>>(),
        ["hi", "bye", "hi"]
    );
}

#[test]
fn a_broken_file_names_its_cause_and_line() {
    for (source, cause, line) in [
        ("actions:\n\t- kind: EndWorkflow\n", "tab", 2),
        ("\u{feff}name: a\r\nname: b\r\n", "duplicate key `name`", 2),
        ("name: a\r\rname: b\r", "duplicate key `name`", 3),
        ("name: a\n---\nname: b\n", "second YAML document", 3),
        ("```yaml\nname: a\n```\n", "code fence", 1),
        ("kind:\u{a0}Workflow\nname: a\n", "no-break space", 1),
        ("# nothing\n", "empty", 1),
        ("- a\n", "not a mapping", 1),
        (
            "kind: Workflw\nactions: [{kind: EndWorkflow}]",
            "did you mean `Workflow`?",
            1,
        ),
    ] {
        let found = check(source);
        assert!(
            found.len() == 1 && found[0].message.contains(cause) && found[0].line == line,
            "{source:?} gave {found:?}"
        );
    }
}

#[test]
fn an_unquoted_formula_runs_to_the_end_of_its_line() {
    let source = r#"
hash: ="No #" & n # a comment
items:
  - ="To: " & n
  - &own
    key: =[{a: 1}]
below:
  ={a: 1}
quoted: "one
  two: =a: b"
flow: {a: 1,
  b: =x #y
  }
block: |
  - =a: b #c
"#;
    assert_eq!(
        yaml::parse(source).unwrap().json(),
        json!({"hash": "=\"No #\" & n", "items": ["=\"To: \" & n", {"key": "=[{a: 1}]"}], "below": "={a: 1}",
            "quoted": "one two: =a: b", "flow": {"a": 1, "b": "=x"}, "block": "- =a: b #c\n"})
    );
}

#[test]
fn a_formula_that_standard_yaml_refuses_is_not_portable() {
    let source = "actions:\n- kind: SetVariable\n  variable: v\n  value: ={a: \"b\"}\n";
    let portable = CheckContext {
        portable: true,
        ..CheckContext::default()
    };
    let found = read(source).check(&portable);
    assert_eq!((found.len(), found[0].line, check(source).len()), (1, 4, 0));
    assert_eq!(found[0].fix.as_ref().unwrap().text, r#"'={a: "b"}'"#);
}

#[test]
fn a_scalar_that_is_text_keeps_its_spelling() {
    let document = read(
        "inputs: {zip: {default: 0047, enum: [0047, 2.50, 1e3]}, count: {type: int, default: 0047}}
actions:
- {kind: Question, question: Zip?, variable: zip, default: 0047}
- {kind: HttpRequestAction, url: 'https://a.test', queryParameters: {zip: 0047, on: true}}",
    );
    let program = document.program().unwrap();
    assert_eq!(
        json!([
            program.inputs[0].default,
            program.inputs[0].choices,
            program.inputs[1].default
        ]),
        json!(["0047", ["0047", "2.50", "1e3"], 47])
    );
    let (Op::Ask(ask), Op::Http(call)) = (&program.actions[0].op, &program.actions[1].op) else {
        panic!("other steps")
    };
    let literals = [ask.default.as_ref().unwrap(), &call.query]
        .map(|expr| expr.as_literal().unwrap().to_json());
    assert_eq!(
        literals,
        [json!("0047"), json!({"zip": "0047", "on": true})]
    );
}

#[test]
fn an_empty_lane_with_steps_after_it_is_not_portable() {
    let portable = CheckContext {
        portable: true,
        ..CheckContext::default()
    };
    for step in [
        "{kind: If, condition: true, then: [], else: []}",
        "{kind: ConditionGroup, conditions: [{condition: true, actions: []}]}",
    ] {
        let last = format!("actions:\n- {step}\n");
        assert_eq!(read(&last).check(&portable), []);
        let mut source = last + "- {kind: SendActivity, activity: a}";
        assert_eq!(read(&source).check(&CheckContext::default()), []);
        let fix = read(&source).check(&portable).remove(0).fix.unwrap();
        source.replace_range(fix.span.start..fix.span.end, &fix.text);
        assert_eq!(read(&source).check(&portable), []);
    }
}
