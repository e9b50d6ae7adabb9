//! What a client sends.

use axum::http::StatusCode;
use baton_fx::{Content, ContentKind, Message, Role};
use serde::Deserialize;
use serde_json::Value;

use crate::error::{ApiError, ApiResult};

#[derive(Deserialize)]
pub(super) struct Completion {
    messages: Vec<Said>,
    pub stream: Option<bool>,
    #[serde(default)]
    pub stream_options: Value,
}

#[derive(Deserialize)]
struct Said {
    role: String,
    #[serde(default)]
    content: Value,
}

fn bad_request(reason: impl AsRef<str>) -> ApiError {
    ApiError::new(StatusCode::BAD_REQUEST, reason)
}

impl Completion {
    pub fn conversation(&self) -> ApiResult<Vec<Message>> {
        let messages: Vec<_> = self
            .messages
            .iter()
            .map(Said::message)
            .collect::<Result<_, _>>()?;
        match messages.last() {
            Some(last) if last.role == Role::User => Ok(messages),
            _ => Err(bad_request(
                "`messages` must end with one of the role `user`",
            )),
        }
    }
}

impl Said {
    fn message(&self) -> ApiResult<Message> {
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
                    baton_runtime::check_image(url).map_err(bad_request)?;
                    images.push(Content {
                        kind: ContentKind::ImageUrl,
                        ..Content::text(url)
                    });
                }
                (None, None) => {
                    let kind = part["type"].as_str().unwrap_or("unknown");
                    return Err(bad_request(format!(
                        "content of the type `{kind:.40}` is not supported; a message may hold `text` and `image_url`"
                    )));
                }
            }
        }
        let mut message = Message::new(role, &texts.join("\n"));
        message.content.extend(images);
        Ok(message)
    }
}
