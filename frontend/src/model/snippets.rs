//! Lines with which another program calls a workflow.

use baton_api::{InputField, InputType};
use serde_json::{Map, Value, json};

use super::curl::{quoted, sample};

pub enum Key<'a> {
    /// Nobody signs in to the server.
    Needless,
    /// The program takes it from `BATON_KEY`.
    InEnvironment,
    Given(&'a str),
}

pub struct Snippets<'a> {
    pub origin: &'a str,
    pub workflow: &'a str,
    pub inputs: &'a [InputField],
    pub key: Key<'a>,
}

/// JSON's texts and numbers are Python's too.
fn python_literal(value: &Value) -> String {
    let joined = |parts: Vec<String>| parts.join(", ");
    match value {
        Value::Null => "None".to_owned(),
        Value::Bool(flag) => if *flag { "True" } else { "False" }.to_owned(),
        Value::Array(items) => format!("[{}]", joined(items.iter().map(python_literal).collect())),
        Value::Object(fields) => {
            let field = |(name, value)| format!("{}: {}", json!(name), python_literal(value));
            format!("{{{}}}", joined(fields.iter().map(field).collect()))
        }
        other => other.to_string(),
    }
}

impl Snippets<'_> {
    fn model(&self) -> Value {
        format!("workflow/{}", self.workflow).into()
    }

    fn samples(&self) -> Option<Value> {
        let wanted = self
            .inputs
            .iter()
            .filter(|own| own.required || own.value_type != InputType::File);
        let samples: Map<_, _> = wanted.map(|own| (own.name.clone(), sample(own))).collect();
        (!samples.is_empty() && !self.takes_the_message()).then(|| samples.into())
    }

    /// Whether the message is all that the workflow needs, and is not ignored.
    fn takes_the_message(&self) -> bool {
        InputField::filled_by_message(self.inputs).is_some_and(|filled| {
            let mut others = self.inputs.iter().filter(|own| own.name != filled.name);
            filled.value_type == InputType::String
                && filled.choices.is_empty()
                && others.all(|own| own.default.is_some())
        })
    }

    /// As an expression. The clients insist on one, even for a server that needs none.
    fn key_or(&self, from_environment: &str) -> String {
        match self.key {
            Key::Needless => json!("none").to_string(),
            Key::InEnvironment => from_environment.to_owned(),
            Key::Given(key) => json!(key).to_string(),
        }
    }

    fn bearer(&self, from_environment: &str) -> Option<String> {
        match self.key {
            Key::Needless => None,
            Key::InEnvironment => Some(format!("Bearer {from_environment}")),
            Key::Given(key) => Some(format!("Bearer {key}")),
        }
    }

    pub fn curl(&self) -> String {
        let mut body =
            json!({"model": self.model(), "messages": [{"role": "user", "content": "Hello"}]});
        if let Some(samples) = self.samples() {
            body["inputs"] = samples;
        }
        let key = self
            .bearer("$BATON_KEY")
            .map(|bearer| format!("  -H \"Authorization: {bearer}\" \\\n"));
        format!(
            "curl {} \\\n{}  -H 'Content-Type: application/json' \\\n  -d {}",
            quoted(&format!("{}/v1/chat/completions", self.origin)),
            key.unwrap_or_default(),
            quoted(&body.to_string())
        )
    }

    pub fn python(&self) -> String {
        let inputs = self
            .samples()
            .map(|own| format!("    extra_body={{\"inputs\": {}}},\n", python_literal(&own)));
        format!(
            "{}from openai import OpenAI\n\nclient = OpenAI(base_url=\"{}/v1\", api_key={})\nreply = client.chat.completions.create(\n    model={},\n    messages=[{{\"role\": \"user\", \"content\": \"Hello\"}}],\n{})\nprint(reply.choices[0].message.content)",
            if matches!(self.key, Key::InEnvironment) {
                "import os\n"
            } else {
                ""
            },
            self.origin,
            self.key_or("os.environ[\"BATON_KEY\"]"),
            self.model(),
            inputs.unwrap_or_default()
        )
    }

    pub fn javascript(&self) -> String {
        format!(
            "import OpenAI from \"openai\";\n\nconst client = new OpenAI({{ baseURL: \"{}/v1\", apiKey: {} }});\nconst reply = await client.chat.completions.create({{\n  model: {},\n  messages: [{{ role: \"user\", content: \"Hello\" }}],\n{}}});\nconsole.log(reply.choices[0].message.content);",
            self.origin,
            self.key_or("process.env.BATON_KEY"),
            self.model(),
            self.samples()
                .map(|own| format!("  inputs: {own},\n"))
                .unwrap_or_default()
        )
    }

    pub fn mcp(&self) -> String {
        let mut server = json!({"type": "http", "url": format!("{}/mcp", self.origin)});
        if let Some(bearer) = self.bearer("${BATON_KEY}") {
            server["headers"] = json!({"Authorization": bearer});
        }
        format!("{:#}", json!({"mcpServers": {"baton": server}}))
    }
}

#[test]
fn what_a_file_says_stays_text_in_each_language() {
    let input = json!({"name": "a\"b", "type": "object", "description": "", "default": {"it's": [true, null]}, "required": false, "choices": []});
    let snippets = Snippets {
        origin: "http://host",
        workflow: "team/\"x\"",
        inputs: &[serde_json::from_value(input).unwrap()],
        key: Key::InEnvironment,
    };
    assert!(
        snippets
            .curl()
            .ends_with(r#""inputs":{"a\"b":{"it'\''s":[true,null]}}}'"#)
    );
    assert!(
        snippets
            .python()
            .contains(r#"{"inputs": {"a\"b": {"it's": [True, None]}}}"#)
    );
    assert!(
        snippets
            .javascript()
            .contains(r#"model: "workflow/team/\"x\"","#)
    );
}

#[test]
fn an_input_that_the_message_fills_is_not_named() {
    let input = |name| {
        let input = json!({"name": name, "type": "string", "description": "", "required": true, "choices": []});
        serde_json::from_value(input).unwrap()
    };
    let names_inputs = |inputs: &[InputField]| {
        let (origin, workflow, key) = ("http://host", "a", Key::Needless);
        Snippets {
            origin,
            workflow,
            inputs,
            key,
        }
        .curl()
        .contains("inputs")
    };
    assert!(!names_inputs(&[input("name")]));
    assert!(names_inputs(&[input("name"), input("town")]));
}
