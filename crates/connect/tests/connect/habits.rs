//! Asking: each stand-in refuses what its provider is documented, or reported, to refuse.

use std::sync::Arc;

use baton_engine::PromptMessage;
use baton_fx::Role;
use baton_lang::Agent;
use baton_runtime::{Function, ToolInfo};
use serde_json::{Value, json};

use crate::provider::*;

const WITH_TOOL: &str = "tools: [{name: current_time}]";
const SCHEMA: &str = "outputSchema:
  properties:
    score: {type: integer, minimum: 1, required: true}
    due: {type: [string, 'null'], pattern: '^2'}
    who: {$ref: '#/$defs/person', description: The owner.}
  $defs:
    person: {type: object, properties: {name: {type: string}}}
";

fn roles(request: &Value) -> Vec<&str> {
    let messages = request["messages"].as_array().unwrap().iter();
    messages
        .map(|said| said["role"].as_str().unwrap())
        .collect()
}

fn calls_for_the_time(more: Value) -> axum::response::Response {
    let call =
        json!({"index": 0, "id": "a", "function": {"name": "current_time", "arguments": "{}"}});
    events(&[
        delta(more),
        delta(json!({"tool_calls": [call]})),
        finish("tool_calls"),
    ])
}

/// The messages that follow a turn that called a tool.
fn after_call(done: Exchange, images: &[&str]) -> Vec<PromptMessage> {
    let reply = done.result.unwrap();
    let result = PromptMessage {
        answers: Some(reply.calls[0].id.clone()),
        image_urls: images.iter().map(|url| (*url).to_owned()).collect(),
        ..PromptMessage::new(Role::Tool, "noon")
    };
    let call = PromptMessage {
        calls: reply.calls,
        reasoning: reply.reasoning,
        ..PromptMessage::new(Role::Assistant, "")
    };
    vec![call, result]
}

#[tokio::test]
async fn a_model_without_tools_chats_but_fails_an_agent_that_names_one() {
    for (status, refusal) in [
        (
            400,
            "registry.ollama.ai/library/gemma3:4b does not support tools",
        ),
        (
            400,
            "\"auto\" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set",
        ),
        (500, "tools param requires --jinja flag"),
        (404, "No endpoints found that support tool use."),
    ] {
        let provider = Provider::new(move |request| match request.get("tools") {
            Some(_) => complains(status, refusal),
            None => says("Hello"),
        })
        .await;
        for requests in [2, 1] {
            let done = provider.talk(Arc::new(Agent::core()), Vec::new()).await;
            assert_eq!(
                (done.streamed.as_str(), done.requests.len()),
                ("Hello", requests)
            );
            assert!(done.result.unwrap().remarks[0].contains("no tools"));
        }
        let error = provider.ask(WITH_TOOL).await.result.unwrap_err();
        assert!(
            error.contains("the agent `a` names") && error.ends_with(refusal),
            "{error}"
        );
    }
}

#[tokio::test]
async fn anthropic_is_sent_the_shape_strictly_and_the_constraints_are_checked_here() {
    let provider = Provider::new(|request| match &request["response_format"] {
        format if format["type"] == "json_object" => {
            complains(400, "response_format.type: Input should be 'json_schema'")
        }
        format if format["json_schema"]["strict"] == false => {
            complains(400, "response_format.json_schema.strict: Input should be True")
        }
        format if format.to_string().contains("minimum") => complains(
            400,
            "response_format.json_schema.schema: For 'integer' type, property 'minimum' is not supported",
        ),
        _ => says(r#"{"score": 0}"#),
    })
    .await;
    let nullable = |schema| json!({"anyOf": [schema, {"type": "null"}]});
    let shape = json!({
        "type": "object",
        "properties": {"score": {"type": "integer"}, "due": {"type": ["string", "null"]}, "who": nullable(json!({"$ref": "#/$defs/person"}))},
        "required": ["score", "due", "who"],
        "additionalProperties": false,
        "$defs": {"person": {"type": "object", "properties": {"name": nullable(json!({"type": "string"}))}, "required": ["name"], "additionalProperties": false}},
    });
    for agent in [SCHEMA.to_owned(), format!("{SCHEMA}  strict: true")] {
        let mut done = provider.ask(&agent).await;
        let sent = done.requests.pop().unwrap();
        assert_eq!(sent["response_format"]["json_schema"]["schema"], shape);
        assert!(
            sent["messages"][0]["content"]
                .as_str()
                .unwrap()
                .contains(r#""minimum":1"#)
        );
        assert!(done.result.unwrap_err().contains("`score` is less than"));
    }
    // Strict mode would leave these no way to hold anything.
    for agent in [
        "outputSchema: {}",
        "outputSchema: {properties: {more: object}}",
    ] {
        let mut done = provider.ask(agent).await;
        assert_eq!(done.requests.pop().unwrap().get("response_format"), None);
        assert_eq!(done.result.unwrap().text, r#"{"score": 0}"#);
    }
}

#[tokio::test]
async fn ollama_is_not_sent_a_schema_with_tools_until_an_answer_does_not_fit() {
    let provider = Provider::new(|request| match request.get("response_format") {
        Some(_) => says(r#"{"score": 2}"#),
        None if roles(request).contains(&"tool") => says("It is noon."),
        None => calls_for_the_time(json!({})),
    })
    .await;
    let agent = agent(&format!("{SCHEMA}{WITH_TOOL}"));
    let later = after_call(provider.talk(agent.clone(), Vec::new()).await, &[]);
    let done = provider.talk(agent, later).await;
    assert_eq!(
        [done.result.unwrap().text, done.streamed],
        [r#"{"score": 2}"#; 2]
    );
}

#[tokio::test]
async fn a_template_that_needs_alternating_roles_gets_them() {
    let provider = Provider::new(|request| {
        let by_turns = ["user", "assistant"].into_iter().cycle();
        match &roles(request)[..] {
            ["system", rest @ ..] if by_turns.zip(rest).all(|(wanted, role)| wanted == *role) => {
                says("ok")
            }
            _ => complains(
                500,
                "Conversation roles must alternate user/assistant/user/assistant/...",
            ),
        }
    })
    .await;
    let later = [
        (Role::User, "a"),
        (Role::Assistant, "b"),
        (Role::System, "Be kind."),
        (Role::Assistant, "c"),
        (Role::User, "d"),
    ];
    let later = later.map(|(role, text)| PromptMessage::new(role, text));
    let done = provider.talk(agent(""), later.into()).await;
    let sent = done.requests[1]["messages"].as_array().unwrap().iter();
    assert_eq!(
        sent.map(|said| &said["content"]).collect::<Vec<_>>(),
        ["Help.\n\nBe kind.", "Hi\n\na", "b\n\nc", "d"]
    );
    assert_eq!(done.streamed, "ok");
}

#[tokio::test]
async fn a_template_without_a_system_role_gets_the_instructions_from_the_user() {
    let provider = Provider::new(|request| match roles(request)[0] {
        "system" => events(&[json!({"error": {"message": "System role not supported"}})]),
        _ => says(request["messages"][0]["content"].as_str().unwrap()),
    });
    assert_eq!(provider.await.ask("").await.streamed, "Help.\n\nHi");
}

#[tokio::test]
async fn reasoning_goes_back_after_a_call_to_deepseek_and_not_to_groq() {
    for wants_it in [true, false] {
        let provider = Provider::new(move |request| {
            let Some(call) = request["messages"].get(2) else {
                return calls_for_the_time(json!({"reasoning_content": "A clock would know."}));
            };
            match (call["reasoning_content"] == "A clock would know.", wants_it) {
                (false, true) => complains(
                    400,
                    "Missing `reasoning_content` field in the assistant message",
                ),
                (true, false) => complains(
                    400,
                    "'messages.2': property 'reasoning_content' is unsupported",
                ),
                _ => says("Noon."),
            }
        })
        .await;
        let later = after_call(provider.ask(WITH_TOOL).await, &[]);
        let done = provider.talk(agent(WITH_TOOL), later).await;
        assert_eq!(
            (done.streamed.as_str(), done.requests.len() == 1),
            ("Noon.", wants_it)
        );
    }
}

#[tokio::test]
async fn reasoning_without_an_opening_tag_is_held_back_once_a_model_is_known_for_it() {
    let slowly = || {
        let chunks = [
            delta(json!({"content": "Well"})),
            delta(json!({"content": "</think>\n\nYes."})),
            finish("stop"),
        ];
        let chunks =
            futures_util::StreamExt::then(futures_util::stream::iter(chunks), async |chunk| {
                tokio::time::sleep(std::time::Duration::from_millis(10)).await;
                std::io::Result::Ok(format!("data: {chunk}\n\n"))
            });
        Some(axum::response::Response::new(
            axum::body::Body::from_stream(chunks),
        ))
    };
    let by_name = Provider::with(
        |config, _| config.model = "DeepSeek-R1".into(),
        move |_| slowly(),
    );
    assert_eq!(by_name.await.ask("").await.streamed, "Yes.");
    let by_habit = Provider::with(|_, _| (), move |_| slowly()).await;
    let reply = by_habit.ask("").await.result.unwrap();
    assert_eq!([reply.reasoning, reply.text], ["Well", "Yes."]);
    assert_eq!(by_habit.ask("").await.streamed, "Yes.");
}

#[tokio::test]
async fn azure_with_an_api_version() {
    let address = "/openai/deployments/mini?api-version=2024-02-01";
    let provider = Provider::with(
        |config, _| config.base_url = config.base_url.replace("/v1/", address),
        |request| {
            let too_new = ["stream_options", "max_completion_tokens"];
            Some(
                match too_new.iter().find(|name| request.get(name).is_some()) {
                    Some(name) => complains(
                        400,
                        &format!("Unrecognized request argument supplied: {name}"),
                    ),
                    None => says("ok"),
                },
            )
        },
    );
    let mut done = provider
        .await
        .ask("model: {options: {maxOutputTokens: 9}}")
        .await;
    let sent = done.requests.pop().unwrap();
    assert_eq!(
        sent["path"],
        "/openai/deployments/mini/chat/completions?api-version=2024-02-01"
    );
    assert_eq!(
        (&sent["api-key"], &sent["max_tokens"]),
        (&json!(KEY), &json!(9))
    );
    assert_eq!(done.streamed, "ok");
}

#[tokio::test]
async fn a_refused_verbosity_is_put_in_words_and_a_refused_temperature_is_an_error() {
    let provider = Provider::new(|request| {
        match ["verbosity", "temperature"]
            .iter()
            .find(|name| request.get(name).is_some())
        {
            Some(name) => complains(
                400,
                &format!("Unsupported value: '{name}' does not support that with this model."),
            ),
            None => says(request["messages"][0]["content"].as_str().unwrap()),
        }
    })
    .await;
    let reply = provider
        .ask("model: {options: {verbosity: low}}")
        .await
        .result
        .unwrap();
    assert!(reply.text.ends_with("brief.") && reply.remarks[0].contains("verbosity"));
    let done = provider.ask("model: {options: {temperature: 0}}").await;
    assert!(done.result.unwrap_err().contains("'temperature'"));
}

#[tokio::test]
async fn a_tools_image_follows_as_the_users_and_one_that_is_no_address_is_refused() {
    let provider = Provider::new(|_| calls_for_the_time(json!({}))).await;
    let image = "data:image/png;base64,AAAA";
    let later = after_call(provider.ask(WITH_TOOL).await, &[image]);
    let sent = provider
        .talk(agent(WITH_TOOL), later)
        .await
        .requests
        .remove(0);
    assert_eq!(roles(&sent)[2..], ["assistant", "tool", "user"]);
    assert_eq!(sent["messages"][3]["content"], "noon");
    assert_eq!(sent["messages"][4]["content"][1]["image_url"]["url"], image);
    let later = after_call(provider.ask(WITH_TOOL).await, &["file-123"]);
    let done = provider.talk(agent(WITH_TOOL), later).await;
    assert!(done.result.unwrap_err().contains("`file-123`") && done.requests.is_empty());
}

#[tokio::test]
async fn a_tools_schema_is_completed_as_openai_wants_it() {
    struct Tool(Value);
    #[baton_runtime::async_trait]
    impl Function for Tool {
        fn describe(&self) -> ToolInfo {
            ToolInfo {
                name: "tool".into(),
                parameters: self.0.clone(),
                ..ToolInfo::default()
            }
        }
        async fn call(&self, _: &baton_runtime::Arguments) -> Result<String, String> {
            Ok(String::new())
        }
    }
    let mut provider = Provider::new(|_| says("ok")).await;
    for (own, properties) in [
        (json!({"type": "object"}), json!({})),
        (json!({}), json!({})),
        (
            json!({"anyOf": [{"properties": {"ids": {"type": "array"}}}, {"properties": {"name": {}}}]}),
            json!({"ids": {"type": "array", "items": {}}, "name": {}}),
        ),
    ] {
        provider.services.functions = vec![Arc::new(Tool(own))];
        assert_eq!(
            provider.ask("tools: [tool]").await.requests[0]["tools"][0]["function"]["parameters"],
            json!({"type": "object", "properties": properties})
        );
    }
}
