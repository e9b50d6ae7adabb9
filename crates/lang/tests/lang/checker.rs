//! Each `# error: words` or `# note: words` line expects a problem on the next line of YAML, and
//! nothing else may be reported.

use crate::{check, check_context, read};

#[track_caller]
pub fn expect(source: &str) {
    expect_in(source, &check_context());
}

#[track_caller]
pub fn expect_in(source: &str, check_context: &baton_lang::CheckContext) {
    let (mut expected, mut announced) = (Vec::new(), Vec::new());
    for (line, number) in source.lines().zip(1..) {
        match line
            .trim()
            .strip_prefix("# ")
            .and_then(|remark| remark.split_once(": "))
        {
            Some((severity, words)) => announced.push((severity == "error", words)),
            None => expected.extend(
                announced
                    .drain(..)
                    .map(|(blocks, words)| (number, blocks, words)),
            ),
        }
    }
    let found = read(source).check(check_context);
    let shown: Vec<_> = found
        .iter()
        .map(|d| format!("{}: {:?}: {}", d.line, d.severity, d.message))
        .collect();
    for (line, blocks, words) in &expected {
        let is_it = |d: &baton_api::Diagnostic| {
            d.line == *line && d.is_blocking() == *blocks && d.message.contains(words)
        };
        assert!(
            found.iter().any(is_it),
            "line {line} lacks `{words}` in {shown:#?}"
        );
    }
    assert_eq!(found.len(), expected.len(), "{shown:#?}");
}

#[test]
fn every_mistake_is_found_at_once() {
    expect(
        r#"
actions:
  # error: did you mean `SetVariable`?
  - {kind: SetVarible, variable: Local.count, value: 1}
  # note: did you mean `displayName`?
  # error: nothing writes `Local.cuont`, so it is always blank; did you mean `count`?
  - {kind: SendActivity, displayname: x, activity: "{Local.cuont}"}
  # error: did you mean `Upper`?
  - {kind: SendActivity, activity: =Uper("a")}
  # error: Left
  - {kind: SendActivity, activity: =Left("a")}
  # error: did you mean `Local`?
  - {kind: SendActivity, activity: =Locl.count}
  # error: `System.LastMesage` does not exist
  - {kind: SendActivity, activity: =System.LastMesage}
  # error: WORKFLOW_ENV_ALLOWED
  - {kind: SendActivity, activity: =Env.HOME}
  # error: gives a table
  - {kind: If, condition: "=[1]"}
  # error: is outside any loop
  - {kind: BreakLoop}
  # error: WORKFLOW_HTTP_ACTIONS_ENABLED
  - {kind: HttpRequestAction, url: "https://example.com"}
  # error: use an `If` with a `GotoAction`
  - {kind: RepeatUntil}
  # error: did you mean `jump`?
  - {kind: GotoAction, id: jump, actionId: jmup}
"#,
    );
}

#[test]
fn a_misspelt_message_key_names_its_line_step_and_key() {
    let found =
        check("actions:\n  - kind: SendActivity\n    id: hello\n    activity: {txet: hi}\n");
    assert_eq!(
        (
            found.len(),
            found[0].line,
            found[0].column,
            found[0].action.as_deref()
        ),
        (1, 4, 16, Some("hello"))
    );
    assert!(found[0].is_blocking() && found[0].message.contains("txet"));
}

#[test]
fn paths_that_cannot_be_written() {
    expect(
        r#"
actions:
  # error: read-only
  - {kind: SetVariable, variable: inputs.x}
  # error: read-only
  - {kind: ResetVariable, variable: System.LastMessage}
  # error: is a namespace
  - {kind: SetVariable, variable: Workflow.Outputs}
  # error: empty name
  - {kind: SetVariable, variable: Local..x}
  # error: write `Local.x`
  - {kind: SetVariable, variable: =Local.x}
  - {kind: SetVariable, variable: {path: "init:Topic.fine"}}
  - {kind: SetVariable, variable: turn.fine, value: =turn.fine & fine}
"#,
    );
}

#[test]
fn other_files() {
    expect(
        r#"
actions:
  - {kind: InvokeAzureAgent, agent: Clerk}
  - {kind: InvokeAzureAgent, agentName: agents/clerk}
  # error: (known: `CORE`, `Clerk`, `Twin`, `Twin`, `Broken`); did you mean `Clerk`?
  - {kind: InvokeAzureAgent, agent: {name: Clerc}}
  # error: not a Prompt agent
  - {kind: InvokeAzureAgent, agent: Greeting}
  # error: `twin-a`, `twin-b`
  - {kind: InvokeAzureAgent, agent: Twin}
  # error: its tool is unknown
  - {kind: InvokeAzureAgent, agent: Broken}
  # note: only when the step runs
  - {kind: InvokeAzureAgent, agent: =System.LastMessageText}
  # error: test → caller → test
  - {kind: InvokeWorkflow, workflow: Caller}
"#,
    );
}

#[test]
fn a_workflow_holds_no_connection_and_reaches_no_file_outside() {
    expect(
        r#"
agents:
  # error: may not hold
  A: {kind: Prompt, instructions: x, model: {provider: OpenAI}}
  # error: inside the agents folder
  B: {file: ../b.yaml}
  C: {file: ./agents/clerk.yaml}
actions:
  - {kind: InvokeAzureAgent, agent: C}
"#,
    );
}

#[test]
fn only_the_first_unreachable_step_gets_a_note() {
    expect(
        r#"
actions:
  - {kind: If, condition: true, then: [{kind: GotoAction, actionId: last}], else: [{kind: EndWorkflow}]}
  # note: never runs
  - {kind: SendActivity, activity: a}
  - {kind: SendActivity, activity: b}
  - {kind: SendActivity, id: last, activity: c}
"#,
    );
}

#[test]
fn parallel_work_may_not_depend_on_order() {
    expect(
        r#"
actions:
  - kind: Parallel
    branches:
      - actions:
          - {kind: SetVariable, variable: Local.a.b, value: 1}
          - {kind: EditTableV2, table: Local.rows, item: 1}
          - {kind: Foreach, source: [1], actions: [{kind: BreakLoop}]}
      - actions:
          # error: two parallel branches
          - {kind: SetVariable, variable: Local.a, value: 1}
          - {kind: EditTableV2, table: Local.rows, item: 2}
          - {kind: Foreach, source: [1], actions: []}
          # error: cannot leave
          - {kind: EndWorkflow}
  - kind: Foreach
    mode: Parallel
    source: [1]
    actions:
      - {kind: SetVariable, variable: Local.own, value: =Local.item}
      - {kind: SetVariable, variable: Local.own, value: =Local.own + 1}
      # error: earlier pass
      - {kind: SetVariable, variable: Local.sum, value: =Local.sum + 1}
      - {kind: If, condition: true, then: [{kind: ContinueLoop}]}
      # error: cannot leave
      - {kind: BreakLoop}
"#,
    );
}

#[test]
fn an_agents_file() {
    expect(
        r#"
kind: Prompt
instructions: Help.
model:
  # note: default model
  id: gpt-none
  # note: `model.connection` is ignored
  connection: {kind: key, key: =Env.KEY}
  # note: did you mean `temperature`?
  options: {temprature: 1, Top_P: 0.5}
tools:
  # error: `web_search` are not supported
  - {kind: web_search}
  # error: no function `rm`
  - {name: rm}
"#,
    );
}

#[test]
fn a_problem_is_marked_inside_its_formula_however_that_is_quoted() {
    for value in [
        r#"="é" & Uper("x")"#,
        r#"'="it''s" & Uper("x")'"#,
        r#""=\"\u00e9\n\" & Uper(\"x\")""#,
        "|\n      =1 +\n        Uper(\"x\")",
        ">-\n      =1 +\n      Uper(\"x\")",
        "=[{a: Uper(\"x\")}]",
    ] {
        let source =
            format!("actions:\n  - kind: SetVariable\n    variable: x\n    value: {value}\n");
        let fix = check(&source).remove(0).fix.unwrap();
        assert_eq!(
            (&source[fix.span.start..fix.span.end], fix.text.as_str()),
            ("Uper", "Upper"),
            "{value}"
        );
    }
}

#[test]
fn portable_reports_each_extension() {
    let document = read(
        "actions:\n- {kind: Parallel, branches: []}\n- {kind: InvokeAzureAgent, agent: Clerk, retry: {attempts: 2, backoff: 1}, onError: []}",
    );
    assert_eq!(document.check(&check_context()), []);
    let found = document.check(&baton_lang::CheckContext {
        portable: true,
        ..check_context()
    });
    assert_eq!(
        found
            .iter()
            .map(|d| d.message.split('`').nth(1).unwrap())
            .collect::<Vec<_>>(),
        ["Parallel", "retry", "onError"]
    );
}

#[test]
fn portable_reports_what_python_would_skip_or_not_read() {
    let portable = baton_lang::CheckContext {
        portable: true,
        ..check_context()
    };
    let source = "actions:
- {kind: Join}
# error: skips the older kind `send`
- {kind: send, text: Hello}
# error: skips the older kind `AppendValue`
- {kind: AppendValue, path: Workflow.Outputs.all, value: 1}";
    expect_in(source, &portable);
    let export = read("definition: {kind: prompt, instructions: Help.}");
    assert_eq!(export.check(&check_context()), []);
    assert!(
        export.check(&portable)[0]
            .message
            .contains("Foundry's exports")
    );
}

#[test]
fn a_half_written_workflow_still_draws_and_hides_secrets() {
    let graph = read("actions:\n- {kind: Teleport}\n- {kind: If, then: [{kind: SetVariable, variable: api_key, value: sk-1}]}").graph();
    let nodes: Vec<_> = graph
        .walk()
        .map(|node| (node.id.as_str(), node.label.as_str()))
        .collect();
    assert_eq!(
        nodes,
        [
            ("step_1", "Teleport"),
            ("if_1", "If / else"),
            ("set_variable_1", "Set api_key to ***")
        ]
    );
}

#[test]
fn text_that_was_meant_as_a_formula_is_pointed_out() {
    expect(
        r#"
actions:
  - {kind: SetVariable, variable: count, value: 1}
  - kind: SendActivity
    # note: start of a comment
    activity: Parcel #{Local.count} has left
  - kind: SendActivity
    activity: Done # says {nothing} of note
  # note: sent as it is written
  - {kind: SendActivity, activity: "{If(Local.count == 1, 2, 3)}"}
  # note: did you mean `Upper`?
  - {kind: SendActivity, activity: "{Uper(1)}"}
  # error: did you mean `Upper`?
  - {kind: SendActivity, activity: "{Uper(Local.count)}"}
  - {kind: SendActivity, activity: 'while (on) { tick(2) } and {"n": {Local.count}, "s": "Local.x"}'}
  # note: nothing writes `Local.optional`
  - {kind: SendActivity, activity: =Local.optional}
"#,
    );
}

#[test]
fn a_question_that_cannot_be_asked_is_pointed_out() {
    expect(
        r#"
actions:
  - {kind: Question, id: one, question: A?, variable: sure, entity: Boolean}
  # note: the step `one` has given `Local.sure` a value
  - {kind: Question, question: B?, variable: sure, entity: Boolean}
  - {kind: Question, question: C?, variable: sure, entity: Boolean, alwaysPrompt: true}
  - {kind: ResetVariable, variable: sure}
  - {kind: Question, question: D?, variable: sure, entity: Boolean}
  - {kind: ClearAllVariables}
  - {kind: If, condition: =Local.sure, then: [{kind: SetVariable, variable: sure, value: true}]}
  - {kind: Question, question: E?, variable: sure, entity: Boolean}
"#,
    );
}

#[test]
fn a_branch_may_not_clear_what_another_writes() {
    expect(
        r#"
actions:
  - kind: Parallel
    branches:
      - actions: [{kind: ClearAllVariables}]
      # error: written or cleared by two
      - actions: [{kind: SetVariable, variable: n, value: 1}]
      - actions: [{kind: SetVariable, variable: Global.n, value: 1}]
"#,
    );
}

#[test]
fn a_wait_has_one_time_that_can_be_read() {
    expect(
        r#"
actions:
  - {kind: Wait, duration: PT2H}
  - {kind: Wait, duration: 2h 30m}
  - {kind: Wait, duration: =System.LastMessageText}
  - {kind: Wait, until: 2027-03-01 09:00}
  - {kind: Wait, until: "2027-03-01T09:00:00+02:00"}
  # error: with its unit
  - {kind: Wait, duration: 30}
  # error: with its unit
  - {kind: Wait, duration: a while}
  # error: must not be negative
  - {kind: Wait, duration: 2 hours ago}
  # error: is too long
  - {kind: Wait, duration: 9000 years}
  # error: must be a date
  - {kind: Wait, until: 2027-02-30}
  # error: not both
  - {kind: Wait, duration: 1h, until: 2027-03-01}
  # error: needs `duration` or `until`
  - {kind: Wait}
"#,
    );
    let portable = baton_lang::CheckContext {
        portable: true,
        ..check_context()
    };
    let source = "actions:\n# error: `Wait` is an extension\n- {kind: Wait, duration: 1h}";
    expect_in(source, &portable);
}

#[test]
fn the_step_cap_is_the_workflows_own_up_to_the_operators() {
    for (head, ceiling, steps, remedy) in [
        ("", None, 100, "set `maxSteps`"),
        ("", Some(500), 500, "raise WORKFLOW_MAX_ITERATIONS"),
        ("maxSteps: 5000", None, 5000, "raise `maxSteps`"),
        (
            "maxSteps: 5000",
            Some(100),
            100,
            "raise WORKFLOW_MAX_ITERATIONS",
        ),
        ("maxSteps: 200", Some(500), 200, "raise `maxSteps`"),
        ("maxSteps: 2000000", None, 1_000_000, "split the work"),
        ("maxTurns: 5000", None, 100, "set `maxSteps`"),
        (
            "maxSteps: 5000\nmaxTurns: 300",
            None,
            300,
            "raise `maxTurns`",
        ),
    ] {
        let document = read(&format!("{head}\nactions: [{{kind: EndWorkflow}}]"));
        let cap = document.program().unwrap().step_cap(ceiling);
        assert!(
            cap.steps == steps && cap.remedy.contains(remedy),
            "{head}: {cap:?}"
        );
    }
    const STEPS: &str = "actions: [{kind: EndWorkflow}]";
    for bad in ["0", "-1", "1.5", "many", "1000001", "[1]"] {
        expect(&format!(
            "# error: from 1 to 1000000\nmaxSteps: {bad}\n{STEPS}"
        ));
    }
    let mut strict = check_context();
    (strict.policy.max_steps, strict.portable) = (Some(100), true);
    let remarks = "# note: is above WORKFLOW_MAX_ITERATIONS\n# error: `maxSteps` is an extension";
    expect_in(&format!("{remarks}\nmaxSteps: 101\n{STEPS}"), &strict);
}

#[test]
fn a_loop_that_is_bound_to_pass_the_cap_is_noted() {
    const SAY: &str = "{kind: SendActivity, activity: hi}";
    let each = |source: &str, steps: &str| {
        format!("{{kind: Foreach, source: '{source}', actions: [{steps}]}}")
    };
    let maybe = |step: &str| {
        format!("{{kind: If, condition: =IsBlank(System.LastMessageText), then: [{step}]}}")
    };
    let (hundred, inner) = (each("=Sequence(100)", SAY), each("=[1, 2]", SAY));
    for (steps, needed) in [
        (each("=Sequence(99)", SAY), None),
        (hundred.clone(), Some(101)),
        (format!("{}, {SAY}", each("=Sequence(99)", SAY)), Some(101)),
        (
            each(
                "=Sequence(40)",
                &inner.replace("source", "itemName: n, source"),
            ),
            Some(121),
        ),
        (maybe(&hundred), Some(102)),
        (
            format!("{}, {hundred}", maybe("{kind: EndWorkflow}")),
            Some(103),
        ),
        (each("=Sequence(99)", &maybe(SAY)), None),
        (each("=Sequence(500)", &maybe("{kind: BreakLoop}")), None),
        (
            each(
                "=Sequence(99)",
                &format!("{}, {SAY}", maybe("{kind: ContinueLoop}")),
            ),
            None,
        ),
        (each("=Sequence(Len(System.LastMessageText))", SAY), None),
        (
            format!(
                "{{kind: SetVariable, variable: all, value: =Sequence(200)}}, {}",
                each("=Local.all", SAY)
            ),
            Some(202),
        ),
    ] {
        let note = needed.map(|needed| format!("# note: takes at least {needed} steps\n"));
        expect(&format!("{}actions: [{steps}]", note.unwrap_or_default()));
        expect(&format!("maxSteps: 202\nactions: [{steps}]"));
    }
}

#[test]
fn a_connection_is_known_by_name_and_is_for_one_origin() {
    let mut check_context = check_context();
    let policy = &mut check_context.policy;
    policy.enabled = baton_lang::CallClass::ALL.into();
    policy.allowed_hosts = vec!["api.test:443".into()];
    policy.connections = [
        ("billing", "https://api.test"),
        ("stock", "http://stock.test"),
    ]
    .map(|(name, origin)| (name.into(), Some(origin.into())))
    .into();
    expect_in(
        r#"
actions:
  - {kind: HttpRequestAction, connection: {name: billing}, url: "/orders?next=https://a.test"}
  - {kind: HttpRequestAction, connection: billing, url: "https://API.test:443/orders"}
  # note: did you mean `billing`?
  # error: a path needs its connection's address
  - {kind: HttpRequestAction, connection: {name: biling}, url: /orders}
  # note: there is no connection `my.api`
  - {kind: HttpRequestAction, connection: {name: my.api}, url: "https://api.test/orders"}
  # error: is only for https://api.test
  - {kind: HttpRequestAction, connection: billing, url: "http://api.test/orders"}
  # error: is only for https://api.test
  - {kind: HttpRequestAction, connection: billing, url: "https://api.test@other.test/"}
  # note: WORKFLOW_HTTP_ALLOWED_HOSTS
  - {kind: HttpRequestAction, connection: stock, url: /items}
  # error: is not an absolute
  - {kind: HttpRequestAction, url: /orders}
"#,
        &check_context,
    );
    check_context.portable = true;
    expect_in(
        "
actions:
  # note: must provide its own
  # error: is an extension
  - {kind: HttpRequestAction, connection: {name: billing}, url: /orders}
",
        &check_context,
    );
}

#[test]
fn an_assignee_that_cannot_be_anybody_is_refused() {
    expect(
        r#"
actions:
  - {kind: RequestExternalInput, assignee: "finance, a@example.com"}
  - {kind: RequestExternalInput, assignee: [finance, =System.User.Email]}
  # error: names nobody
  - {kind: RequestExternalInput, assignee: }
  # error: names nobody
  - {kind: RequestExternalInput, assignee: []}
  # error: not one plain address
  - {kind: RequestExternalInput, assignee: a@example.com; b@example.com}
  # error: not one plain address
  - {kind: RequestExternalInput, assignee: ["@finance", =System.User.Email]}
  # error: not a record
  - {kind: RequestExternalInput, assignee: {group: finance}}
  # error: not a Boolean
  - {kind: RequestExternalInput, assignee: true}
  # error: did you mean `Upper`?
  - {kind: RequestExternalInput, assignee: =Uper("a")}
"#,
    );
    let mut check_context = check_context();
    check_context.portable = true;
    check_context.policy.functions.push("lookup".to_owned());
    check_context.policy.enabled = baton_lang::CallClass::ALL.into();
    expect_in(
        "
actions:
  # error: `assignee` is an extension
  # note: nobody is asked before this call
  - {kind: InvokeFunctionTool, functionName: lookup, assignee: finance}
",
        &check_context,
    );
}

#[test]
fn an_assignee_that_no_account_has_is_noted() {
    let mut check_context = check_context();
    check_context.policy.assignees = Some(["finance".into(), "a@example.com".into()].into());
    expect_in(
        r#"
actions:
  - {kind: RequestExternalInput, assignee: "Finance, A@example.com"}
  - {kind: RequestExternalInput, assignee: =System.User.Email}
  # note: nobody is in the group `finanse`; did you mean `finance`?
  - {kind: RequestExternalInput, assignee: finanse}
  # note: no account has the email `approver@example.org`
  - {kind: RequestExternalInput, assignee: [finance, approver@example.org, =System.User.Email]}
"#,
        &check_context,
    );
}

#[test]
fn an_agent_that_lacks_the_fetched_text_or_the_question_is_noted() {
    expect(
        r#"
actions:
  # note: nothing reads `Local.found`, so the agent of the step `answer` does not see it
  - {kind: SearchKnowledge, knowledge: policies, query: leave, variable: Local.found}
  # note: nothing reads `Local.text`
  - {kind: ReadFile, file: =System.LastMessage.Files, variable: Local.text}
  - {kind: SearchKnowledge, knowledge: policies, query: pay, variable: Local.given}
  # note: gets the passages and no question
  - {kind: InvokeAzureAgent, id: answer, agent: {name: Clerk}, input: {arguments: {passages: =Local.given}}}
  - {kind: InvokeAzureAgent, agent: {name: Clerk}, input: {arguments: {passages: =Local.given, question: =System.LastMessageText}}}
  - {kind: InvokeAzureAgent, agent: {name: Clerk}, input: {arguments: {passages: =Local.given}, messages: What of pay?}}
  - {kind: ReadFile, file: =System.LastMessage.Files, variable: Local.last}
"#,
    );
}

#[test]
fn a_loop_that_is_given_no_list_is_found() {
    expect(
        r#"
actions:
  - {kind: ParseValue, variable: Local.any, value: =System.LastMessageText, valueType: Any}
  # note: the loop is given text and not a list
  - {kind: Foreach, source: '=Concat("", Local.any, ".items")', actions: [{kind: SendActivity, activity: a}]}
  # note: the loop is given no list
  - {kind: Foreach, source: "", actions: [{kind: SendActivity, activity: a}]}
  # note: and not a list
  - {kind: Foreach, source: "={items: [1]}", actions: [{kind: SendActivity, activity: a}]}
  - {kind: Foreach, source: =Local.any.items, actions: [{kind: SendActivity, activity: a}]}
  - {kind: Foreach, source: '=If(IsBlank(Local.any), Blank(), [1])', actions: [{kind: SendActivity, activity: a}]}
"#,
    );
}

#[test]
fn a_file_or_a_row_that_is_left_empty_or_cannot_be_made_is_found() {
    expect(
        r#"
actions:
  # note: `file` is empty
  - {kind: ReadFile, file: "", variable: Local.text}
  # note: `file` is text and not a file
  - {kind: ReadFile, file: =System.LastMessageText, variable: Local.text}
  # note: `name` is empty
  - {kind: WriteFile, name: "", content: ""}
  # note: `content` is text and a workbook needs a table
  - {kind: WriteFile, name: "List of {Local.text}.XLSX", content: =Local.text}
  - {kind: WriteFile, name: list.csv, content: =Local.text}
  - {kind: WriteFile, name: list.xlsx, content: "=[{a: 1}]"}
  # note: an empty row is added
  - {kind: EditTableV2, table: Local.rows, operation: add, item: }
"#,
    );
}
