use baton_lang::{Approval, ToolGrant};
use serde_json::json;

use crate::checker::expect;
use crate::read;

const BOOKKEEPING: &str = "object: agent.version\nid: desk:2\nname: desk\nversion: '2'\ndescription: ''\ncreated_at: 1\nmetadata: {logo: a.svg}\nstatus: active\nagent_guid: g\nblueprint_reference: {}\n";

#[test]
fn an_exported_agent_loads_as_it_is() {
    let source = format!(
        "{BOOKKEEPING}definition:
  kind: prompt
  # note: `gpt-5` is not configured
  model: gpt-5
  instructions: Help {{{{name}}}}.
  temperature: 0.5
  reasoning: {{effort: low}}
  rai_config: {{rai_policy_name: default}}
  text:
    format:
      type: json_schema
      name: reply
      strict: true
      schema: {{type: object, properties: {{n: {{type: integer, minimum: 1}}}}, required: [n]}}
  tools:
    # error: no MCP server `docs`
    - {{type: mcp, server_label: docs, allowed_tools: {{tool_names: [find]}}}}
    # error: in its place use an MCP server that searches the web
    - {{type: web_search}}"
    );
    expect(&source);
    let document = read(&source);
    let agent = document.agent().unwrap();
    assert_eq!(
        (
            &*agent.name,
            &*agent.instructions,
            agent.options.temperature,
            agent.options.reasoning_effort.as_deref()
        ),
        ("desk", "Help {{name}}.", Some(0.5), Some("low"))
    );
    let output = agent.output.as_ref().unwrap();
    assert_eq!(
        (
            output.strict,
            &output.schema["properties"],
            &output.schema["required"]
        ),
        (
            true,
            &json!({"n": {"type": "integer", "minimum": 1}}),
            &json!(["n"])
        )
    );
    assert!(
        matches!(&agent.tools[..], [ToolGrant::Mcp { only: Some(only), approval: Approval::All, .. }] if only == &["find"])
    );
}

#[test]
fn an_exported_workflow_has_its_problems_at_their_lines() {
    let source = format!(
        "{BOOKKEEPING}definition:
  kind: workflow
  workflow: |
    kind: workflow
    id: ''
    trigger:
      kind: OnConversationStart
      actions:
        - kind: SendActivity
          description: Greets.
          # error: did you mean `Upper`?
          activity: =Uper(1)"
    );
    expect(&source);
    let document = read(&source);
    assert_eq!((&*document.name, document.graph().nodes.len()), ("desk", 1));
    expect("definition:\n  kind: workflow\n  # error: duplicate key\n  workflow: \"a: 1\\na: 2\"");
    expect("definition:\n  # error: kind `hosted` cannot run here\n  kind: hosted");
}
