//! What a model is sent. It is worked out from the run's state, so a log need not hold it.

use std::sync::Arc;

use baton_fx::{ContentKind, File, Message, Record, Role};
use baton_lang::Agent;

use crate::memory::Memory;
use crate::request::media_type_of;
use crate::{AgentInput, Key, ModelCall, Run};

#[derive(Debug, Clone)]
pub struct Prompt {
    pub agent: Arc<Agent>,
    /// The instructions come first, as a system message.
    pub messages: Vec<PromptMessage>,
    /// Whether the reply will be sent to the user, as far as can be told before it comes.
    pub shown: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct PromptMessage {
    pub role: Role,
    pub text: String,
    pub image_urls: Vec<String>,
    /// A driver puts these into the text and the images before a model sees it.
    pub files: Vec<File>,
    /// What led an assistant to its calls.
    pub reasoning: String,
    /// The tools that an assistant message calls.
    pub calls: Vec<ModelCall>,
    /// The id of the call that a tool message answers.
    pub answers: Option<String>,
    /// It is from a chat's earlier turn, and may be left out for a model that cannot read all.
    pub is_recalled: bool,
}

impl PromptMessage {
    pub fn new(role: Role, text: impl Into<String>) -> Self {
        Self {
            role,
            text: text.into(),
            image_urls: Vec::new(),
            files: Vec::new(),
            reasoning: String::new(),
            calls: Vec::new(),
            answers: None,
            is_recalled: false,
        }
    }

    /// A tool step stores an image as its address, so text that is only that is an image too.
    fn of(role: Role, message: &Message) -> Self {
        let mut said = Self::new(role, "");
        for part in &message.content {
            let is_image =
                media_type_of(&part.value).is_some_and(|kind| kind.starts_with("image/"));
            match part.kind {
                ContentKind::Text if !is_image => said.text.push_str(&part.value),
                _ => said.image_urls.push(part.value.to_string()),
            }
        }
        for file in &message.files {
            let gap = if said.text.is_empty() { "" } else { "\n" };
            said.text += &format!("{gap}[Attached: {}]", file.name);
        }
        said.files.clone_from(&message.files);
        said
    }
}

impl Run {
    /// The prompt of an open model request.
    pub fn prompt(&self, key: Key) -> Option<Prompt> {
        let (id, thread, _) = self.find(key)?;
        let exchange = thread.exchange()?;
        let agent = self
            .plan
            .agent(&thread.program, &exchange.brief.agent)
            .ok()?
            .clone();
        let mut messages = opening(&agent, &exchange.brief, &thread.memory);
        for round in &exchange.rounds {
            let calls = round.calls.iter().map(|(call, _)| call.clone()).collect();
            messages.push(PromptMessage {
                calls,
                reasoning: round.reasoning.clone(),
                ..PromptMessage::new(Role::Assistant, &round.text)
            });
            messages.extend(round.calls.iter().map(|(call, result)| {
                PromptMessage {
                    answers: Some(call.id.clone()),
                    ..result
                        .as_ref()
                        .map_or(PromptMessage::new(Role::Tool, ""), |result| {
                            PromptMessage::of(Role::Tool, result)
                        })
                }
            }));
        }
        let shown = crate::builder::EventBuilder::new(self, id, thread, 0).will_show_reply();
        Some(Prompt {
            agent,
            messages,
            shown,
        })
    }
}

/// The messages of a first turn, before any tool is called.
pub(crate) fn opening(agent: &Agent, brief: &AgentInput, memory: &Memory) -> Vec<PromptMessage> {
    let instructions = fill(&agent.instructions, &brief.arguments);
    let mut messages = vec![PromptMessage::new(Role::System, instructions)];
    let held = memory.conversation(&brief.conversation);
    let is_main = brief.conversation == memory.main;
    for (place, message) in held.iter().chain(&brief.input).enumerate() {
        // A provider refuses a tool message that answers no call.
        let role = if message.role == Role::Tool {
            Role::Assistant
        } else {
            message.role
        };
        messages.push(PromptMessage {
            is_recalled: is_main && place < memory.recalled,
            ..PromptMessage::of(role, message)
        });
    }
    if let Some(last) = messages
        .last_mut()
        .filter(|last| last.role == Role::Assistant)
    {
        last.role = Role::User;
    }
    messages
}

/// The text, cut into what lies before each `{{name}}`, the placeholder as written, and its name.
pub(crate) fn placeholders(text: &str) -> impl Iterator<Item = (&str, &str, &str)> {
    text.split_inclusive("}}").map(
        |part| match part.rfind("{{").filter(|_| part.ends_with("}}")) {
            Some(open) if open + 4 <= part.len() => (
                &part[..open],
                &part[open..],
                part[open + 2..part.len() - 2].trim(),
            ),
            _ => (part, "", ""),
        },
    )
}

fn fill(instructions: &str, arguments: &Record) -> String {
    let part = |(before, written, name): (&str, &str, &str)| match arguments
        .get(name)
        .filter(|_| !written.is_empty())
    {
        Some(value) => format!("{before}{}", value.render()),
        None => format!("{before}{written}"),
    };
    placeholders(instructions).map(part).collect()
}
