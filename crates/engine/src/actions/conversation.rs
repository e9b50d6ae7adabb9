//! Actions on conversations.

use baton_fx::{Content, Message, Name, Role};
use baton_lang::{ConversationOp, Expr};

use crate::memory::message_table;
use crate::turn::{Attempt, Turn};

const DEFAULT_MESSAGES: u64 = 20;
const MOST_MESSAGES: u64 = 100;

impl Turn<'_> {
    pub(super) fn use_conversation(&mut self, op: &ConversationOp) -> Attempt<()> {
        match op {
            ConversationOp::Create { id: path } => {
                let id = self.new_id("conv");
                self.set(path, id.clone().into())?;
                self.append(&id, Vec::new());
                Ok(())
            }
            ConversationOp::Add {
                conversation,
                role,
                content,
                metadata,
                stored,
            } => {
                let conversation = self.conversation_id(conversation)?;
                let mut message = self.identified(Message::new(*role, ""));
                message.metadata = self.record(metadata, "metadata")?.into();
                message.content.clear();
                for part in content {
                    let value = self.optional_text(&part.value)?;
                    message.content.extend(value.map(|value| Content {
                        kind: part.kind,
                        value,
                        media_type: part.media_type.clone(),
                    }));
                }
                self.store(stored, || message.to_value())?;
                self.add_messages(&conversation, vec![message]);
                Ok(())
            }
            ConversationOp::Copy {
                conversation,
                messages,
            } => {
                let (conversation, messages) = (
                    self.conversation_id(conversation)?,
                    self.messages(messages)?,
                );
                self.add_messages(&conversation, messages);
                Ok(())
            }
            ConversationOp::RetrieveOne {
                conversation,
                id,
                stored,
            } => {
                let messages = self
                    .thread
                    .memory
                    .conversation(&self.conversation_id(conversation)?);
                let place = position(messages, &self.text(id)?)?;
                self.set(stored, messages[place].to_value())
            }
            ConversationOp::RetrieveMany {
                conversation,
                stored,
                limit,
                after,
                before,
                newest_first,
            } => {
                let messages = self
                    .thread
                    .memory
                    .conversation(&self.conversation_id(conversation)?);
                let limit = self
                    .whole_number(limit, "limit")?
                    .unwrap_or(DEFAULT_MESSAGES)
                    .min(MOST_MESSAGES) as usize;
                let start = self
                    .optional_text(after)?
                    .map_or(Ok(0), |id| position(messages, &id).map(|place| place + 1))?;
                let end = self
                    .optional_text(before)?
                    .map_or(Ok(messages.len()), |id| position(messages, &id))?;
                let between = messages.get(start..end).unwrap_or_default().iter();
                self.set(
                    stored,
                    if *newest_first {
                        message_table(between.rev().take(limit))
                    } else {
                        message_table(between.take(limit))
                    },
                )
            }
        }
    }

    /// The value as messages, each with an id.
    pub(super) fn messages(&mut self, expr: &Expr) -> Attempt<Vec<Message>> {
        let messages = Message::list_from(&self.eval(expr)?).into_iter();
        let said =
            messages.filter(|message| message.content.iter().any(|part| !part.value.is_empty()));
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

    fn conversation_id(&mut self, expr: &Expr) -> Attempt<Name> {
        Ok(self
            .optional_text(expr)?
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

fn position(messages: &[Message], id: &str) -> Result<usize, String> {
    messages
        .iter()
        .position(|message| *message.id == *id)
        .ok_or_else(|| format!("the conversation has no message with the id `{id}`"))
}
