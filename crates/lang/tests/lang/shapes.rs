//! Mistakes that a value's shape shows, and the uses that are none.

use baton_lang::{CallClass, CheckContext, Document, McpServerFacts, Signature};
use serde_json::json;

use crate::checker::expect_in;

const READER: &str = "
instructions: Read the invoice.
outputSchema:
  properties:
    amount: {type: number, required: true}
    team: {type: string, enum: [billing, tech], required: true}
    level: {type: integer, enum: [1, 2, 3]}
    extra: {type: object}
    lines: {type: array, items: {properties: {sku: string, count: integer}}}";
const SHIP: &str = "
inputs:
  city: {type: string, required: true}
  speed: {type: string, enum: [slow, fast], default: slow}
  kilos: number
actions:
  - {kind: SetVariable, variable: Workflow.Outputs.label, value: {code: =inputs.city}}";
const READ: &str =
    "  - {kind: InvokeAzureAgent, id: read, agent: reader, output: {responseObject: Local.inv}}";

fn document(id: &str, text: &str) -> Document {
    Document::read(id, text, &|_| Err(String::new()))
}

fn check_context() -> CheckContext {
    let files = [
        ("ship", SHIP),
        ("reader", READER),
        ("writer", "instructions: Write a summary."),
        ("sorter", "instructions: Answer in JSON."),
    ];
    let mut context = CheckContext {
        files: files
            .iter()
            .map(|(id, text)| document(id, text).file_facts(&[]))
            .collect(),
        ..CheckContext::default()
    };
    let outputs = document("ship", SHIP).shapes(&context).outputs().clone();
    context.files.set_outputs(0, outputs);
    let takes = json!({"type": "object", "required": ["query"], "properties": {
        "query": {"type": "string"}, "limit": {"type": "integer"}, "order": {"enum": ["new", "best"]}}});
    let gives = json!({"type": "object", "properties": {"title": {"type": "string"}}});
    let signatures = [(
        "search".to_owned(),
        Signature::of_tool(&takes, Some(&gives)),
    )];
    let policy = &mut context.policy;
    (policy.enabled, policy.allowed_hosts) = (CallClass::ALL.into(), vec!["a.test".into()]);
    (policy.functions, policy.function_signatures) =
        (vec!["search".into()], signatures.clone().into());
    policy.mcp_servers = vec![McpServerFacts {
        label: "docs".into(),
        url: None,
        tools: vec!["search".into()],
    }];
    policy.mcp_signatures = [("docs".to_owned(), signatures.into())].into();
    context
}

/// For these steps, after one that stores the reader's reply in `Local.inv`.
#[track_caller]
fn expect(steps: &str) {
    expect_in(&format!("actions:\n{READ}{steps}"), &check_context());
}

#[test]
fn a_field_that_the_shape_lacks() {
    expect(
        r#"
  # note: `Local.inv` has no field `amout`, so this is blank; did you mean `amount`?
  - {kind: If, condition: =Local.inv.amout > 100}
  # note: did you mean `amount`?
  - {kind: If, condition: =IsBlank(inv.Amount)}
  # note: `First(Local.inv.lines)` has no field `price`
  - {kind: SendActivity, activity: "{First(Local.inv.lines).price} {Local.inv.extra.any.thing}"}
  # note: `cuont` is not a column here, nor a variable; did you mean `count`?
  - {kind: SendActivity, activity: "=Sum(Local.inv.lines, cuont)"}
  # note: has no column `skew`
  - {kind: SendActivity, activity: '=SortByColumns(Local.inv.lines, "skew")'}
  # note: `Local.inv.lines` is a table, which has no field `sku`, so this fails
  - {kind: SendActivity, activity: =Local.inv.lines.sku}
  - kind: Foreach
    source: =AddColumns(Filter(Local.inv.lines As line, line.count > 1), twice, count * 2)
    actions:
      # note: did you mean `twice`?
      - {kind: EditTableV2, table: rows, item: {name: =Local.item.sku, n: =Local.item.twise}}
  # note: did you mean `name`?
  - {kind: SendActivity, activity: =Last(Local.rows).nmae}
  - {kind: ParseValue, variable: kept, value: =System.LastMessageText, valueType: {kind: Record, properties: {day: Date}}}
  # note: did you mean `day`?
  # note: did you mean `Text`?
  - {kind: SendActivity, activity: "{Local.kept.dya} {System.LastMessage.text} {System.LastMessage.Txet}"}
  - {kind: InvokeWorkflow, workflow: ship, inputs: {city: Oslo}, output: {result: sent}}
  # note: did you mean `code`?
  - {kind: SendActivity, activity: =Local.sent.label.cod}
  - {kind: InvokeFunctionTool, functionName: search, arguments: {query: a}, output: {result: one}}
  - {kind: InvokeMcpTool, serverLabel: docs, toolName: search, arguments: {query: a}, output: {result: many}}
  # note: `Local.one` has no field `titel`
  # note: `First(Local.many)` has no field `titel`
  - {kind: SendActivity, activity: "{Local.one.error} {Local.one.titel} {First(Local.many).titel}"}
"#,
    );
}

#[test]
fn branches_loops_jumps_and_handlers_join() {
    expect(
        r#"
  - {kind: SendActivity, id: again, activity: "{Local.late.x}"}
  - kind: If
    condition: =Local.inv.amount > 1
    then: [{kind: SetVariable, variable: r, value: {a: 1}}]
    else: [{kind: SetVariable, variable: r, value: {b: 1}}]
  - {kind: SetVariable, variable: Local.r.inner.c, value: 1}
  # note: `Local.r` has no field `other`
  - {kind: SendActivity, activity: "{Local.r.a} {Local.r.b} {Local.r.inner.c} {Local.r.other}"}
  - kind: Foreach
    source: [1, 2]
    actions:
      - {kind: SendActivity, activity: "{Local.previous.n}"}
      - {kind: SetVariable, variable: previous, value: {n: =Local.item}}
  - kind: If
    condition: true
    then:
      - {kind: SetVariable, variable: r, value: {during: 1}}
      - {kind: SetVariable, variable: r, value: {after: =1/0}}
    onError: [{kind: SendActivity, activity: "{Local.r.a} {Local.r.during} {System.Error.Message}"}]
  - {kind: SetVariable, variable: r, value: {last: 1}}
  # note: has no field `a`
  - {kind: SendActivity, activity: "{Local.r.a}"}
  - {kind: SetVariable, variable: late, value: {x: 1}}
  - {kind: If, condition: =Rand() < 0.5, then: [{kind: GotoAction, actionId: again}]}
"#,
    );
}

#[test]
fn what_cannot_be_known_or_is_expected_gets_no_complaint() {
    expect(
        r#"
  - {kind: HttpRequestAction, url: "https://a.test", method: post, response: body}
  - {kind: InvokeAzureAgent, agent: sorter, output: {responseObject: sorted}}
  - {kind: If, condition: =Global.seen.ever, then: [{kind: SetVariable, variable: inv, value: =Local.body}]}
  - {kind: SetVariable, variable: Global.seen, value: {now: true}}
  - {kind: SetMultipleVariables, assignments: [{variable: r, value: {a: 1}}, {variable: s, value: =Local.r.a}]}
  - kind: SendActivity
    activity: "{Local.body.a.b} {Local.sorted.team} {Local.inv.other} {Filter(Local.body, any > 1)} {inputs.free.x}"
  - kind: SendActivity
    activity: '{If(IsBlank(Local.r.later), 0, Local.r.later)} {IfError(Local.s.x, FirstError.Message)} {this and that}'
  - {kind: SendActivity, activity: "{Filter([{d: Today()}], DateAdd(d, 1, TimeUnit.Days) > Now())}"}
  - {kind: SendActivity, disabled: true, activity: =Local.r.nothing}
  - {kind: SetVariable, variable: names, value: [inputs.json, Agent.md, System.IO, Date(s), Day (1), "{unit}"]}
"#,
    );
}

#[test]
fn a_comparison_that_cannot_hold() {
    expect(
        r#"
  # note: `Local.inv.team` can never be `"Billing"`; did you mean `"billing"`?
  - {kind: If, condition: =Local.inv.team = "Billing"}
  # note: can never be `"sales"`
  # note: can never be `4`
  - {kind: If, condition: '=Local.inv.team in ["TECH", "sales"] Or 4 <> Local.inv.level Or Local.inv.level = 2.0'}
  # note: can never be `"tehc"`
  - {kind: SendActivity, activity: '=Switch(Local.inv.team, "billing", 1, "tehc", 2, "other")'}
  # note: did you mean `tech`?
  - {kind: Switch, value: =Local.inv.team, cases: [{match: billing}, {match: teck}]}
  - {kind: Question, question: Go?, variable: go, choices: [approve, {value: reject, label: No}], allowFreeText: false, default: later}
  # note: can never be `"No"`
  - {kind: If, condition: =Local.go = "No" Or Local.go = "later" Or Local.go = ""}
  # note: did you mean `approve`?
  - {kind: if, cond: {var: go, equals: approved}}
  - {kind: If, condition: true, then: [{kind: SetVariable, variable: go, value: skipped}]}
  - {kind: If, condition: =Local.go = "skipped"}
  - {kind: Question, question: Go?, variable: free, choices: [approve, reject]}
  # note: `"approved"` is not among the choices of `Local.free`
  - {kind: If, condition: =Local.free = "approved" Or Local.free = "never mind"}
  # note: `Local.free` is text, so comparing it with a number fails; did you mean `Value(Local.free)`?
  - {kind: If, condition: =Local.free > 100}
  - {kind: Question, question: How many?, variable: n, entity: Number}
  - {kind: SetVariable, variable: stage, value: step1}
  - {kind: If, condition: =Local.n > 100 Or Local.stage = "step2"}
"#,
    );
    expect_in(
        r#"
inputs: {size: {type: string, enum: [small, large]}}
actions:
  # note: did you mean `"large"`?
  - {kind: If, condition: =inputs.size = "larg"}
"#,
        &check_context(),
    );
}

#[test]
fn a_read_before_any_write() {
    expect(
        r#"
  # note: `Local.total` is read before anything can have written it
  - {kind: SendActivity, activity: "{Local.total} {Coalesce(Local.name, 1)}"}
  - {kind: SetVariable, variable: total, value: =Local.total + 1}
  - kind: If
    condition: =Local.total > 1
    then: [{kind: SetVariable, variable: only, value: 1}]
    # note: `Local.only` is read before
    else: [{kind: SetVariable, variable: name, value: =Local.only}]
  - {kind: ClearAllVariables}
  - {kind: SendActivity, activity: "{Local.only}"}
  - kind: Parallel
    branches:
      - actions: [{kind: SetVariable, variable: left, value: 1}]
      # note: `Local.left` is read before
      - actions: [{kind: SendActivity, activity: =Local.left}]
  - {kind: SendActivity, activity: =Local.left}
"#,
    );
}

#[test]
fn a_field_of_a_reply_that_is_no_data() {
    expect(
        r#"
  - {kind: InvokeAzureAgent, agent: writer, output: {responseObject: data, property: text, messages: said}}
  # note: `Local.data` is the reply of an agent with no output schema
  # note: `Local.text` is text, which has no field `summary`, so this fails
  # note: `Local.said` is a table
  # note: `Agent.text` is text
  - {kind: SendActivity, activity: "{Local.data.summary} {Local.text.summary} {Local.said.summary} {Agent.text.summary}"}
"#,
    );
}

#[test]
fn the_arguments_of_a_call() {
    expect(
        r#"
  # error: `ship` has no input `citty`; did you mean `city`?
  - {kind: InvokeWorkflow, workflow: ship, inputs: {citty: Oslo}}
  # error: `ship` needs the input `city`
  - {kind: InvokeWorkflow, workflow: ship}
  # note: `ship` needs the input `city`
  - {kind: InvokeWorkflow, workflow: ship, onError: []}
  # error: the input `speed` of `ship` can never be `"fats"`; did you mean `fast`?
  # note: the input `kilos` of `ship` must be a number, but this is text
  # note: has no input `colour`
  - {kind: InvokeWorkflow, workflow: ship, inputs: {city: 1, speed: fats, kilos: heavy, colour: red}}
  - {kind: InvokeWorkflow, workflow: ship, inputs: {city: =Local.inv.team, speed: FAST, kilos: "2", input: Hi}}
  - {kind: InvokeWorkflow, workflow: ship, inputs: =Local.inv.extra}
  # note: `search` has no argument `qeury`; did you mean `query`?
  - {kind: InvokeFunctionTool, functionName: search, arguments: {qeury: a, limit: "5"}}
  # note: `search` needs the argument `query`
  # note: the argument `limit` of `search` must be a number, but this is text
  # note: can never be `"old"`
  - {kind: InvokeMcpTool, serverLabel: docs, toolName: search, arguments: {limit: "5", order: old}}
  # note: `PSOT` is not an HTTP method; did you mean `POST`?
  - {kind: HttpRequestAction, url: "https://a.test", method: PSOT}
"#,
    );
}

#[test]
fn each_fix_mends_its_problem_however_the_value_is_quoted() {
    let set = "kind: SetVariable\n    variable: x\n    value:";
    let send = "kind: SendActivity\n    activity:";
    for (step, wrong, right) in [
        (set, "Local.inv.amount + 1", "=Local.inv.amount + 1"),
        (set, "'Today()'", "'=Today()'"),
        (
            set,
            "|\n      Local.inv.amount",
            "|\n      =Local.inv.amount",
        ),
        (send, "Local.inv.team", "=Local.inv.team"),
        (
            set,
            "It's {Local.inv.team}",
            r#"'=$"It''s {Local.inv.team}"'"#,
        ),
        (
            set,
            "|-\n      For {Local.inv.team}",
            "|-\n      =$\"For {Local.inv.team}\"",
        ),
        (set, "{Local.inv.team}", "'=Local.inv.team'"),
        (send, "Pay {amount} now", "Pay {Local.inv.amount} now"),
        (send, "'{{ Amount }}'", "'{Local.inv.amount}'"),
        (
            set,
            r#""=Local.inv.team = \"teck\"""#,
            r#""=Local.inv.team = \"tech\"""#,
        ),
        (set, r#"=Text(1, "currency")"#, r##"=Text(1, "#,##0.00")"##),
        (
            set,
            r#"=Text(Now(), "%Y-%m-%d")"#,
            r#"=Text(Now(), "yyyy-mm-dd")"#,
        ),
        (set, r#"=Local.inv.amount = "5""#, "=Local.inv.amount = 5"),
        (set, "=1 == 1", "=1 = 1"),
        (set, "=1 !== 1", "=1 <> 1"),
        (set, "=2 ** 3", "=2 ^ 3"),
        (set, "=If(True, 1)", "=If(true, 1)"),
        (
            set,
            "=DateAdd(Now(), 1, Days)",
            "=DateAdd(Now(), 1, TimeUnit.Days)",
        ),
        (
            set,
            r#"=DateAdd(Now(), 1, "hour")"#,
            "=DateAdd(Now(), 1, TimeUnit.Hours)",
        ),
    ] {
        let file = |value| format!("actions:\n{READ}\n  - {step} {value}\n");
        let mut source = file(wrong);
        let found = document("test", &source).check(&check_context());
        assert_eq!(found.len(), 1, "{wrong}: {found:?}");
        let fix = found[0]
            .fix
            .as_ref()
            .unwrap_or_else(|| panic!("{wrong}: {found:?}"));
        source.replace_range(fix.span.start..fix.span.end, &fix.text);
        assert_eq!(source, file(right));
        assert_eq!(
            document("test", &source).check(&check_context()),
            [],
            "{right}"
        );
    }
}

fn reply_shape(schema: &serde_json::Value) -> baton_fx::shape::ValueShape {
    let agent = json!({"instructions": "Go.", "outputSchema": schema}).to_string();
    document("agent", &agent).file_facts(&[]).signature.gives
}

#[test]
fn a_recursive_or_huge_schema_is_unknown() {
    let node =
        json!({"properties": {"name": {"type": "string"}, "next": {"$ref": "#/$defs/node"}}});
    let list = reply_shape(
        &json!({"properties": {"first": {"$ref": "#/$defs/node"}}, "$defs": {"node": node}}),
    );
    assert_eq!(list.field("first").field("name").to_string(), "text");
    assert!(list.field("first").field("next").is_unknown());

    let level = |n: usize| {
        let next = json!({"$ref": format!("#/$defs/{}", n + 1)});
        (
            n.to_string(),
            json!({"properties": {"a": next, "b": next, "c": {"anyOf": [next, next]}}}),
        )
    };
    let levels: serde_json::Map<_, _> = (0..100).map(level).collect();
    assert!(
        reply_shape(&json!({"properties": {"top": {"$ref": "#/$defs/0"}}, "$defs": levels}))
            .is_unknown()
    );

    let wide: serde_json::Map<_, _> = (0..10_000)
        .map(|n| (format!("f{n}"), json!("string")))
        .collect();
    assert!(reply_shape(&json!({"properties": wide})).is_unknown());
}

#[test]
fn a_shape_that_grows_for_ever_is_unknown() {
    for value in [
        "={inner: Local.x}",
        "={a: Local.x, b: Local.x, c: Local.x}",
        "=[{rows: Local.x}]",
        "=Local",
    ] {
        let grow = format!("{{kind: SetVariable, id: grow, variable: x, value: '{value}'}}");
        for repeated in [
            format!("{{kind: Foreach, source: [1], actions: [{grow}]}}"),
            format!(
                "{grow}, {{kind: If, condition: =Rand() < 0.5, then: [{{kind: GotoAction, actionId: grow}}]}}"
            ),
        ] {
            let source = format!(
                "actions: [{{kind: SetVariable, variable: r, value: {{a: 1}}}}, {repeated}, {{kind: SendActivity, activity: =Local.r.b}}]"
            );
            let (document, context) = (document("test", &source), check_context());
            let grow = document
                .program()
                .unwrap()
                .each_action()
                .find(|(_, action)| &*action.id == "grow");
            let x = document
                .shapes(&context)
                .at(grow.map(|(step, _)| step))
                .variable("Local", "x");
            assert!(x.unwrap().shape.is_unknown(), "{source}");
            // The rest of the file is still checked.
            assert_eq!(document.check(&context).len(), 1, "{source}");
        }
    }
}

#[test]
fn a_file_that_is_too_much_work_gets_no_notes() {
    let wide = |stem: &str| String::from_iter((0..900).map(|n| format!("{stem}{n}: 1, ")));
    let joins = "Rand() < 0.5, Local.a, Rand() < 0.5, Local.b, ".repeat(2000);
    let source = format!(
        "actions:
- {{kind: SetVariable, variable: a, value: {{{}}}}}
- {{kind: SetVariable, variable: b, value: {{{}}}}}
- {{kind: SetVariable, variable: c, value: '=If({joins} 1)'}}
- {{kind: SendActivity, activity: =Local.c.other}}",
        wide("a"),
        wide("b"),
    );
    let document = document("test", &source);
    assert_eq!(document.check(&check_context()), []);
    assert!(
        document
            .shapes(&check_context())
            .at(None)
            .variable("Local", "c")
            .unwrap()
            .shape
            .is_unknown()
    );
}

#[test]
fn a_step_can_be_asked_what_it_has() {
    let source = format!(
        "inputs: {{who: {{description: The customer}}}}\nactions:\n{READ}
  - {{kind: SendActivity, activity: Hi}}
  - {{kind: SetVariable, variable: later, value: 1}}"
    );
    let document = document("test", &source);
    let (program, shapes) = (
        document.program().unwrap(),
        document.shapes(&check_context()),
    );
    let variables = shapes.at(Some(baton_lang::ActionIx(1))).variables();
    let listed: Vec<String> = (variables.take(3))
        .map(|found| {
            let origin = found
                .writers
                .first()
                .map(|step| program[*step].id.clone())
                .or(found.description);
            format!("{} | {} | {:.12}", found.path, found.shape, origin.unwrap())
        })
        .collect();
    assert_eq!(
        listed,
        [
            "Local.inv | a record | read",
            "Workflow.Inputs.input | any value | The message ",
            "Workflow.Inputs.who | text | The customer"
        ]
    );
}

#[test]
fn the_deepest_formula_is_followed_to_its_end() {
    let depth = baton_fx::MAX_NESTING - 2;
    let formula = format!(
        "{}Local.inv.amout{}",
        "If(true, 1 + ".repeat(depth),
        ")".repeat(depth)
    );
    expect(&format!(
        "\n  # note: `amout`\n  - {{kind: SendActivity, activity: '={formula}'}}"
    ));
}
