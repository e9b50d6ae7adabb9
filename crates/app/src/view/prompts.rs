//! A prompt's messages, as a log shows them.

use std::collections::HashMap;

use baton_api::LoggedMessage;
use baton_engine::PromptMessage;
use baton_fx::Name;

use super::mask::Mask;

const LONGEST_IMAGE_NAME: usize = 200;
/// Of the messages that have followed one, only so many of the latest are looked at.
const MOST_CONTINUATIONS: usize = 256;

pub(super) fn logged(mask: &Mask, message: &PromptMessage) -> LoggedMessage {
    let calls = message
        .calls
        .iter()
        .map(|call| format!("\n{}({})", call.name, call.arguments));
    let mut text = mask.text((message.text.clone() + &calls.collect::<String>()).trim_start());
    for address in &message.image_urls {
        let separator = if text.is_empty() { "" } else { "\n" };
        text += &format!("{separator}[image: {}]", image_name(mask, address));
    }
    LoggedMessage {
        role: message.role.as_str().to_owned(),
        text,
    }
}

/// An address loses its query and its user, since those are what let anyone fetch it.
fn image_name(mask: &Mask, address: &str) -> String {
    let address = mask.0.text(address.trim());
    let name = match address.split_once(':') {
        Some((scheme, rest)) if scheme.eq_ignore_ascii_case("data") => {
            let (head, data) = rest.split_once(',').unwrap_or(("", rest));
            let kind = head.split(';').next().unwrap_or_default();
            format!("{kind}, {} KB", (data.len() * 3 / 4).div_ceil(1000))
        }
        Some((scheme, rest)) if rest.starts_with("//") => {
            let rest = rest[2..].split(['?', '#']).next().unwrap_or_default();
            let (host, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
            format!(
                "{scheme}://{}{path}",
                host.rsplit('@').next().unwrap_or_default()
            )
        }
        _ => format!("{} characters that are no address", address.len()),
    };
    mask.text(&name).chars().take(LONGEST_IMAGE_NAME).collect()
}

/// What a log has shown of each conversation. That is a tree, as parallel branches each go on with
/// their own copy of one.
#[derive(Default)]
pub(super) struct ShownPrompts {
    roots: HashMap<Name, usize>,
    /// Only a step's first request names its conversation.
    root_of_step: HashMap<u32, usize>,
    /// For each node, the messages that have come next, and the node of each.
    nodes: Vec<Vec<(PromptMessage, usize)>>,
}

impl ShownPrompts {
    /// The instructions, a count of the messages that have been shown before, and the others.
    pub fn abridge(
        &mut self,
        mask: &Mask,
        step: u32,
        conversation: Option<&Name>,
        messages: &[PromptMessage],
    ) -> Vec<LoggedMessage> {
        let Some((instructions, messages)) = messages.split_first() else {
            return Vec::new();
        };
        // After a round of tool calls, all before it was in the step's last prompt.
        let last_round = messages
            .iter()
            .rposition(|message| !message.calls.is_empty());
        let known = last_round.unwrap_or_else(|| {
            let known = self.note(step, conversation, messages);
            known.min(messages.len().saturating_sub(1))
        });
        let gap = (known > 0).then(|| LoggedMessage {
            role: "earlier".to_owned(),
            text: match known {
                1 => "[1 message, shown above]".to_owned(),
                _ => format!("[{known} messages, shown above]"),
            },
        });
        let new = messages[known..]
            .iter()
            .map(|message| logged(mask, message));
        [logged(mask, instructions)]
            .into_iter()
            .chain(gap)
            .chain(new)
            .collect()
    }

    /// Adds the messages to the tree, and tells how many at their start were in it.
    fn note(
        &mut self,
        step: u32,
        conversation: Option<&Name>,
        messages: &[PromptMessage],
    ) -> usize {
        if let Some(name) = conversation {
            let root = *self.roots.entry(name.clone()).or_insert_with(|| {
                self.nodes.push(Vec::new());
                self.nodes.len() - 1
            });
            self.root_of_step.insert(step, root);
        }
        let Some(mut node) = self.root_of_step.get(&step).copied() else {
            return 0;
        };
        let mut known = 0;
        for message in messages {
            let mut next = self.nodes[node].iter().rev().take(MOST_CONTINUATIONS);
            if let Some((_, found)) = next.find(|(other, _)| other == message) {
                (node, known) = (*found, known + 1);
            } else {
                let new = self.nodes.len();
                self.nodes.push(Vec::new());
                self.nodes[node].push((message.clone(), new));
                node = new;
            }
        }
        known
    }
}

#[cfg(test)]
mod tests {
    use baton_fx::Role;

    use super::*;

    #[test]
    fn an_image_is_named_without_its_data_or_its_key() {
        let data = format!("data:image/png;base64,{}", "A".repeat(4000));
        for (address, name) in [
            (data.as_str(), "image/png, 3 KB"),
            (
                "https://me:word@example.org/a@2x.png?sig=1#top",
                "https://example.org/a@2x.png",
            ),
            ("AAAA", "4 characters that are no address"),
        ] {
            let mut message = PromptMessage::new(Role::User, "Look.");
            message.image_urls.push(address.to_owned());
            assert_eq!(
                logged(&Mask::default(), &message).text,
                format!("Look.\n[image: {name}]")
            );
        }
    }

    #[test]
    fn branches_that_take_turns_each_show_only_what_is_new_to_them() {
        let mut shown = ShownPrompts::default();
        let mut show = |conversation: &str, texts: &str| {
            let messages: Vec<_> = texts
                .split(' ')
                .map(|text| PromptMessage::new(Role::User, text))
                .collect();
            let logged = shown.abridge(&Mask::default(), 0, Some(&conversation.into()), &messages);
            logged
                .into_iter()
                .map(|message| message.text)
                .collect::<Vec<_>>()
                .join(" ")
        };
        assert_eq!(show("one", "rules a b"), "rules a b");
        assert_eq!(show("one", "rules a c"), "rules [1 message, shown above] c");
        assert_eq!(
            show("one", "others a b d"),
            "others [2 messages, shown above] d"
        );
        assert_eq!(show("one", "rules a c"), "rules [1 message, shown above] c");
        assert_eq!(show("two", "rules a b"), "rules a b");
    }
}
