//! What a client sends, in either protocol.

use axum::http::StatusCode;
use baton_app::completions::{Role, Said, check_image};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::error::{ApiError, ApiResult};

#[derive(Deserialize)]
pub(super) struct Request {
    pub model: Option<String>,
    #[serde(default)]
    messages: Vec<Message>,
    /// These three are of the Responses protocol. The input is a text, or messages.
    #[serde(default)]
    input: Value,
    pub instructions: Option<String>,
    pub previous_response_id: Option<String>,
    /// A workflow's. It is Baton's own field.
    pub inputs: Option<Map<String, Value>>,
    pub user: Option<String>,
    pub stream: Option<bool>,
    #[serde(default)]
    pub stream_options: Value,
}

#[derive(Deserialize)]
struct Message {
    role: String,
    #[serde(default)]
    content: Value,
}

pub(super) fn bad_request(reason: impl AsRef<str>) -> ApiError {
    ApiError::new(StatusCode::BAD_REQUEST, reason)
}

impl Request {
    pub fn conversation(&self) -> ApiResult<Vec<Said>> {
        let of = |role: &str, content: Value| Message {
            role: role.to_owned(),
            content,
        };
        let mut input = match &self.input {
            Value::Null => Vec::new(),
            Value::String(_) => vec![of("user", self.input.clone())],
            items => Vec::deserialize(items).map_err(|_| {
                bad_request("`input` is a text, or a list of messages that each have a `role`")
            })?,
        };
        input.splice(
            ..0,
            self.instructions
                .as_deref()
                .map(|text| of("system", text.into())),
        );
        let messages: Vec<_> = (input.iter().chain(&self.messages))
            .map(Message::said)
            .collect::<Result<_, _>>()?;
        match messages.last() {
            Some(last) if last.role == Role::User => Ok(messages),
            _ => Err(bad_request(
                "the messages must end with one of the role `user`",
            )),
        }
    }
}

impl Message {
    fn said(&self) -> ApiResult<Said> {
        let role = match self.role.as_str() {
            "system" | "developer" => Role::System,
            "user" => Role::User,
            _ => Role::Assistant,
        };
        let parts = match &self.content {
            Value::Null => &[],
            Value::Array(parts) => parts.as_slice(),
            one => std::slice::from_ref(one),
        };
        let (mut texts, mut images) = (Vec::new(), Vec::new());
        for part in parts {
            let text = [part, &part["text"], &part["refusal"]]
                .into_iter()
                .find_map(Value::as_str);
            let image = &part["image_url"];
            match (text, image["url"].as_str().or(image.as_str())) {
                (Some(text), _) => texts.push(text),
                (None, Some(url)) => {
                    check_image(url).map_err(|why| bad_request(why.to_string()))?;
                    images.push(url.to_owned());
                }
                (None, None) => {
                    let kind = part["type"].as_str().unwrap_or("unknown");
                    return Err(bad_request(format!(
                        "content of the type `{kind:.40}` is not supported; a message may hold `text` and `image_url`"
                    )));
                }
            }
        }
        let text = texts.join("\n");
        Ok(Said { role, text, images })
    }
}
