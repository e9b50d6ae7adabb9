//! Actions on conversations.

use baton_fx::{Content, ContentKind, Message, Name, Role};
use baton_lang::{Arguments, Expr};

use super::Behaviour;
use crate::builder::{Attempt, EventBuilder};
use crate::memory::message_table;

const DEFAULT_MESSAGES: u64 = 20;
const MOST_MESSAGES: u64 = 100;

pub(super) const KINDS: &[(&str, Behaviour)] = &[
    ("CreateConversation", create),
    ("AddConversationMessage", add),
    ("CopyConversationMessages", copy),
    ("RetrieveConversationMessage", retrieve_one),
    ("RetrieveConversationMessages", retrieve_many),
];

fn create(builder: &mut EventBuilder, arguments: &Arguments) -> Attempt<()> {
    let id = builder.new_id("conv");
    builder.store(arguments.path("conversationId"), || id.clone().into())?;
    builder.append(&id, Vec::new());
    Ok(())
}

fn add(builder: &mut EventBuilder, arguments: &Arguments) -> Attempt<()> {
    let conversation = builder.conversation_id(arguments)?;
    let role = match arguments.text("role") {
        Some("Agent") => Role::Assistant,
        _ => Role::User,
    };
    let mut message = builder.identified(Message::new(role, ""));
    message.metadata = builder
        .record(arguments.expr("metadata"), "metadata")?
        .into();
    message.content.clear();
    for part in arguments.rows("content") {
        let kind = match part.text("type") {
            Some("ImageUrl") => ContentKind::ImageUrl,
            Some("ImageFile") => ContentKind::ImageFile,
            _ => ContentKind::Text,
        };
        let value = builder.optional_text(part.expr("value"))?;
        message.content.extend(value.map(|value| Content {
            kind,
            value,
            media_type: part.text("mediaType").map(Name::from),
        }));
    }
    builder.store(arguments.path("message"), || message.to_value())?;
    builder.add_messages(&conversation, vec![message]);
    Ok(())
}

fn copy(builder: &mut EventBuilder, arguments: &Arguments) -> Attempt<()> {
    let conversation = builder.conversation_id(arguments)?;
    let messages = builder.messages(arguments.expr("messages"))?;
    builder.add_messages(&conversation, messages);
    Ok(())
}

fn retrieve_one(builder: &mut EventBuilder, arguments: &Arguments) -> Attempt<()> {
    let messages = builder
        .thread
        .memory
        .conversation(&builder.conversation_id(arguments)?);
    let place = position(messages, &builder.text(arguments.expr("messageId"))?)?;
    builder.store(arguments.path("message"), || messages[place].to_value())
}

fn retrieve_many(builder: &mut EventBuilder, arguments: &Arguments) -> Attempt<()> {
    let messages = builder
        .thread
        .memory
        .conversation(&builder.conversation_id(arguments)?);
    let limit = builder
        .whole_number(arguments.expr("limit"), "limit")?
        .unwrap_or(DEFAULT_MESSAGES)
        .min(MOST_MESSAGES) as usize;
    let start = builder
        .optional_text(arguments.expr("messageAfter"))?
        .map_or(Ok(0), |id| position(messages, &id).map(|place| place + 1))?;
    let end = builder
        .optional_text(arguments.expr("messageBefore"))?
        .map_or(Ok(messages.len()), |id| position(messages, &id))?;
    let between = messages.get(start..end).unwrap_or_default().iter();
    builder.store(arguments.path("messages"), || {
        match arguments.text("sortOrder") {
            Some("NewestFirst") => message_table(between.rev().take(limit)),
            _ => message_table(between.take(limit)),
        }
    })
}

impl EventBuilder<'_> {
    /// The value as messages, each with an id.
    pub(super) fn messages(&mut self, expr: &Expr) -> Attempt<Vec<Message>> {
        let messages = Message::list_from(&self.eval(expr)?).into_iter();
        let said = messages.filter(|message| {
            !message.files.is_empty() || message.content.iter().any(|part| !part.value.is_empty())
        });
        Ok(said
            .map(|message| {
                if message.id.is_empty() {
                    self.identified(message)
                } else {
                    message
                }
            })
            .collect())
    }

    fn conversation_id(&mut self, arguments: &Arguments) -> Attempt<Name> {
        Ok(self
            .optional_text(arguments.expr("conversationId"))?
            .ok_or_else(|| "`conversationId` is blank".to_owned())?)
    }

    fn add_messages(&mut self, conversation: &Name, messages: Vec<Message>) {
        if *conversation == self.thread.memory.main {
            messages
                .iter()
                .filter(|message| message.role == Role::Assistant)
                .for_each(|message| self.say(&message.text()));
        }
        self.append(conversation, messages);
    }

    /// Adds a tool's or a service's result to the conversation that the step names, if it names one.
    pub(super) fn append_result(&mut self, conversation: Option<Name>, text: &str) {
        if let Some(conversation) = conversation.filter(|_| !text.is_empty()) {
            self.append(
                &conversation,
                vec![self.identified(Message::new(Role::Assistant, text))],
            );
        }
    }
}

fn position(messages: &[Message], id: &str) -> Attempt<usize> {
    messages
        .iter()
        .position(|message| *message.id == *id)
        .ok_or_else(|| format!("the conversation has no message with the id `{id}`").into())
}
