//! A prompt's messages, in an order and with roles that the provider takes.

use baton_engine::PromptMessage;
use baton_fx::Role;

use super::habits::Turns;

pub(super) fn arranged(messages: Vec<PromptMessage>, turns: Turns) -> Vec<PromptMessage> {
    let messages = with_images_from_the_user(messages);
    if turns == Turns::AsTheyAre {
        return messages;
    }
    let (mut system, others): (Vec<_>, Vec<_>) = messages
        .into_iter()
        .partition(|message| message.role == Role::System);
    if turns == Turns::WithoutSystem {
        system
            .iter_mut()
            .for_each(|message| message.role = Role::User);
    }
    alternating(system.into_iter().chain(others))
}

/// Providers take images only in the user's messages, so any others follow in one of those.
fn with_images_from_the_user(messages: Vec<PromptMessage>) -> Vec<PromptMessage> {
    let (mut arranged, mut images) = (Vec::new(), Vec::new());
    let mut messages = messages.into_iter().peekable();
    while let Some(mut message) = messages.next() {
        if message.role != Role::User {
            images.append(&mut message.image_urls);
        }
        arranged.push(message);
        // Nothing may come between a call and its results.
        if !images.is_empty() && messages.peek().is_none_or(|next| next.role != Role::Tool) {
            arranged.push(PromptMessage {
                image_urls: std::mem::take(&mut images),
                ..PromptMessage::new(Role::User, "These images belong to the message above.")
            });
        }
    }
    arranged
}

/// Joins neighbours of one role, and fills in a turn that is missing.
fn alternating(messages: impl Iterator<Item = PromptMessage>) -> Vec<PromptMessage> {
    let mut turns: Vec<PromptMessage> = Vec::new();
    for mut message in messages {
        match (turns.last_mut(), message.role) {
            (Some(last), role) if last.role == role && role != Role::Tool => {
                let texts = [last.text.as_str(), &message.text];
                let texts: Vec<_> = texts.into_iter().filter(|text| !text.is_empty()).collect();
                message.text = texts.join("\n\n");
                message.image_urls.splice(..0, last.image_urls.drain(..));
                turns.pop();
            }
            (
                None
                | Some(PromptMessage {
                    role: Role::System, ..
                }),
                Role::Assistant,
            ) => {
                turns.push(PromptMessage::new(Role::User, "Begin."));
            }
            (
                Some(PromptMessage {
                    role: Role::Tool, ..
                }),
                Role::User,
            ) => {
                turns.push(PromptMessage::new(Role::Assistant, "I have the results."));
            }
            _ => {}
        }
        turns.push(message);
    }
    turns
}
