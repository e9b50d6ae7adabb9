//! What a mail says. A server stores it until it is sent, so its names never change.

use serde::{Deserialize, Serialize};

/// In bytes, of its text and its attachments.
pub const LARGEST_MAIL: usize = 10 << 20;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Letter {
    pub subject: String,
    pub text: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<Attachment>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Attachment {
    pub name: String,
    pub content: String,
    /// With one, the content is in base64. Otherwise it is text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub media_type: Option<String>,
}
