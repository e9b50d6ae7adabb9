//! One thread's variables and conversations.

use std::collections::BTreeMap;
use std::sync::Arc;

use baton_fx::{Message, Name, Record, Table, Value};
use baton_lang::{Names, Path, namespace};

use crate::builder::Attempt;
use crate::convert::record;
use crate::{Change, Setup, TriggerKind, User};

/// Cheap to clone: a branch copies only what it changes.
#[derive(Debug, Clone)]
pub(crate) struct Memory {
    /// Each namespace, by its canonical name.
    pub variables: Record,
    conversations: Arc<BTreeMap<Name, Arc<Vec<Message>>>>,
    pub main: Name,
    /// How many of the main conversation's first messages are from a chat's earlier turns.
    pub recalled: usize,
}

fn text_or_blank(text: &Option<String>) -> Value {
    text.as_deref().map_or(Value::Blank, Value::from)
}

fn user(user: &User) -> Value {
    record([
        ("Id", text_or_blank(&user.id)),
        ("Email", text_or_blank(&user.email)),
        ("Name", text_or_blank(&user.name)),
        ("Groups", Value::from_json(&user.groups.clone().into())),
        ("Language", "en".into()),
    ])
}

impl Memory {
    /// Of `setup` it takes only what is the same in every workflow of the run.
    pub fn new(
        setup: &Setup,
        seed: u64,
        message: Message,
        inputs: Record,
        history: &[Message],
        global: Record,
    ) -> Self {
        let main: Name = format!("conv_{seed:016x}").into();
        let identified = |(place, message): (usize, Message)| Message {
            id: format!("msg_{seed:016x}_{place}").into(),
            ..message
        };
        let is_said = !message.text().is_empty() || !message.files.is_empty();
        let said = history.iter().cloned().chain([message]);
        let mut messages: Vec<Message> = said.enumerate().map(identified).collect();
        let last_message = messages
            .last()
            .map(last_message_changes)
            .into_iter()
            .flatten()
            .collect::<Vec<_>>();
        messages.truncate(history.len() + usize::from(is_said));
        let nothing = || Value::from(Record::new());
        let conversation = [("Id", main.clone().into()), ("InTestMode", false.into())];
        let made_up_id = || format!("run_{:016x}", setup.seed);
        let run_id = setup.run_id.clone().unwrap_or_else(made_up_id);
        let system = record([
            ("ConversationId", main.clone().into()),
            ("Conversation", record(conversation)),
            ("Trigger", setup.trigger_value()),
            ("RunId", run_id.as_str().into()),
            ("RunUrl", text_or_blank(&setup.run_url)),
            (
                "User",
                user(setup.user.as_ref().unwrap_or(&User::default())),
            ),
            ("UserLanguage", "en".into()),
            ("Activity", nothing()),
            ("Bot", nothing()),
            (
                "Recognizer",
                record([("Id", Value::Blank), ("Text", Value::Blank)]),
            ),
        ]);
        let spaces = [
            (namespace::LOCAL, nothing()),
            (namespace::INPUTS, inputs.into()),
            (namespace::OUTPUTS, nothing()),
            (namespace::SYSTEM, system),
            (namespace::AGENT, nothing()),
            (namespace::GLOBAL, global.into()),
        ];
        let mut memory = Self {
            variables: spaces
                .into_iter()
                .map(|(name, value)| (name.into(), value))
                .collect(),
            conversations: Arc::new([(main.clone(), Arc::new(messages))].into()),
            main,
            recalled: match setup.trigger.kind {
                TriggerKind::Chat => history.len(),
                // A program that sends its own history has to hear that it is too long.
                _ => 0,
            },
        };
        last_message.iter().for_each(|change| memory.apply(change));
        memory
    }

    /// Never fails: whether a change makes sense was settled when it was decided.
    pub fn apply(&mut self, change: &Change) {
        match change {
            Change::Set(path, value) => self.edit(path, |slot| *slot = value.clone()),
            Change::Patch(path, delta) => self.edit(path, |slot| delta.apply(slot)),
            Change::Insert(path, place, row) => self.edit_table(path, |table| match place {
                Some(place) if *place < table.len() => table.insert(*place, row.clone()),
                _ => table.push(row.clone()),
            }),
            Change::Replace(path, place, row) => self.edit_table(path, |table| {
                if *place < table.len() {
                    table.replace(*place, row.clone());
                }
            }),
            Change::Remove(path, places) => self.edit_table(path, |table| match places[..] {
                [place] if place < table.len() => drop(table.remove(place)),
                _ => {
                    let kept = table
                        .rows()
                        .iter()
                        .enumerate()
                        .filter(|(place, _)| places.binary_search(place).is_err());
                    *table = kept.map(|(_, row)| row.clone()).collect();
                }
            }),
            Change::Append(conversation, messages) => {
                let known = Arc::make_mut(&mut self.conversations)
                    .entry(conversation.clone())
                    .or_default();
                Arc::make_mut(known).extend_from_slice(messages);
            }
            Change::Say(_) | Change::File { .. } | Change::Sources(_) => {}
        }
    }

    fn edit(&mut self, path: &Path, change: impl FnOnce(&mut Value)) {
        fn descend(record: &mut Record, names: &[Name], change: impl FnOnce(&mut Value)) {
            let Some((name, rest)) = names.split_first() else {
                return;
            };
            record.update(name, |slot| {
                if rest.is_empty() {
                    return change(slot);
                }
                let mut inner = if let Value::Record(inner) = std::mem::take(slot) {
                    inner
                } else {
                    Record::new()
                };
                descend(&mut inner, rest, change);
                *slot = inner.into();
            });
        }
        descend(&mut self.variables, path.segments(), change);
    }

    fn edit_table(&mut self, path: &Path, change: impl FnOnce(&mut Table)) {
        self.edit(path, |slot| {
            let mut table = if let Value::Table(table) = std::mem::take(slot) {
                table
            } else {
                Table::new()
            };
            change(&mut table);
            *slot = table.into();
        });
    }

    /// The value at a path, if any. It is an error for the path to lead through a non-record.
    pub fn at(&self, path: &Path) -> Attempt<Option<&Value>> {
        let (names, mut record) = (path.segments(), &self.variables);
        for (depth, name) in names.iter().enumerate() {
            match record.get(name) {
                found if depth + 1 == names.len() => return Ok(found),
                None | Some(Value::Blank) => break,
                Some(Value::Record(inner)) => record = inner,
                Some(other) => {
                    let holder = names[..=depth].join(".");
                    return Err(format!(
                        "`{path}` cannot be written, as `{holder}` is {}, not a record",
                        other.type_name()
                    )
                    .into());
                }
            }
        }
        Ok(None)
    }

    pub fn space(&self, name: &str) -> Value {
        self.variables.get(name).cloned().unwrap_or_default()
    }

    pub fn variable(&self, space: &str, name: &str) -> Option<&Value> {
        let Value::Record(record) = self.variables.get(space)? else {
            return None;
        };
        record.get(name).filter(|value| !value.is_blank())
    }

    pub fn conversation(&self, id: &str) -> &[Message] {
        self.conversations.get(id).map_or(&[], |messages| messages)
    }

    /// The value of the start of a path in a formula, and how many of its names that took.
    pub fn read(&self, path: &[Name], names: &Names, env: &Record) -> Option<(Value, usize)> {
        let root = path.first()?;
        let Some((space, used)) = namespace::of(path) else {
            return match names.custom_namespaces.contains(root) {
                true => Some((self.space(root), 1)),
                false => names.locals.contains(root).then(|| {
                    (
                        self.variable(namespace::LOCAL, root)
                            .cloned()
                            .unwrap_or_default(),
                        1,
                    )
                }),
            };
        };
        let value = match space {
            namespace::ENV => env.clone().into(),
            namespace::WORKFLOW => record([
                ("Inputs", self.space(namespace::INPUTS)),
                ("Outputs", self.space(namespace::OUTPUTS)),
            ]),
            namespace::CONVERSATION => {
                let messages = message_table(self.conversation(&self.main));
                record([("messages", messages.clone()), ("history", messages)])
            }
            namespace::SYSTEM if path.get(1).is_some_and(|name| &**name == "conversations") => {
                let entry = |id: &Name| {
                    (
                        id.clone(),
                        record([
                            ("id", id.clone().into()),
                            ("messages", message_table(self.conversation(id))),
                        ]),
                    )
                };
                return Some((
                    self.conversations
                        .keys()
                        .map(entry)
                        .collect::<Record>()
                        .into(),
                    2,
                ));
            }
            _ => self.space(space),
        };
        Some((value, used))
    }
}

pub(crate) fn message_table<'a>(messages: impl IntoIterator<Item = &'a Message>) -> Value {
    messages
        .into_iter()
        .map(Message::to_value)
        .collect::<Table>()
        .into()
}

/// Makes a message the latest thing that the user said.
pub(crate) fn last_message_changes(message: &Message) -> [Change; 3] {
    let values = [
        ("LastMessage", message.to_value()),
        ("LastMessageText", message.text().into()),
        ("LastMessageId", message.id.clone().into()),
    ];
    values.map(|(name, value)| Change::Set(Path::new(namespace::SYSTEM, &[name]), value))
}
