//! YAML as plain data to change.

use baton_fx::Value;
use baton_lang::yaml::{Data, Node};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Key {
    Name(String),
    /// A position in a list, or among the entries of a map.
    At(usize),
}

pub type Address = Vec<Key>;

/// The address of something inside `base`. Dots in `spelling` lead into nested maps.
pub fn child(base: &[Key], spelling: &str) -> Address {
    let names = spelling.split('.').map(|name| Key::Name(name.to_owned()));
    base.iter().cloned().chain(names).collect()
}

pub(crate) fn item(base: &[Key], index: usize) -> Address {
    [base, &[Key::At(index)]].concat()
}

#[derive(Debug, Clone, Default)]
pub struct Tree {
    pub content: Content,
    /// Its position in its parent when the text was read, unless it is new there.
    pub(crate) origin: Option<usize>,
    /// The lines of a list item that comes from elsewhere, with its comments and no indentation.
    pub(crate) written: Option<String>,
}

#[derive(Debug, Clone, Default)]
pub enum Content {
    #[default]
    Null,
    Text(String),
    /// A number or a Boolean, as written.
    Literal(String),
    List(Vec<Tree>),
    Map(Vec<(String, Tree)>),
}

impl From<Content> for Tree {
    fn from(content: Content) -> Self {
        Self {
            content,
            origin: None,
            written: None,
        }
    }
}

/// Only the data counts: not the order of keys, nor where anything came from.
impl PartialEq for Tree {
    fn eq(&self, other: &Self) -> bool {
        use Content::*;
        match (&self.content, &other.content) {
            (Null, Null) => true,
            (Text(a), Text(b)) | (Literal(a), Literal(b)) => a == b,
            (List(a), List(b)) => a == b,
            (Map(a), Map(b)) => {
                a == b || a.len() == b.len() && a.iter().all(|entry| b.contains(entry))
            }
            _ => false,
        }
    }
}

impl Tree {
    pub fn of(node: &Node) -> Self {
        let placed = |index, node| Self {
            origin: Some(index),
            ..Self::of(node)
        };
        Self::from(match &node.data {
            Data::List(items) => Content::List(
                items
                    .iter()
                    .enumerate()
                    .map(|(index, node)| placed(index, node))
                    .collect(),
            ),
            Data::Map(entries) => Content::Map(
                entries
                    .iter()
                    .enumerate()
                    .map(|(index, entry)| (entry.key.to_string(), placed(index, &entry.value)))
                    .collect(),
            ),
            Data::Scalar { text, .. } => match node.value() {
                Value::Blank => Content::Null,
                Value::Text(_) => Content::Text(text.to_string()),
                _ => Content::Literal(text.to_string()),
            },
        })
    }

    pub fn text(text: &str) -> Self {
        Content::Text(text.to_owned()).into()
    }

    pub(crate) fn flag(flag: bool) -> Self {
        Content::Literal(flag.to_string()).into()
    }

    pub(crate) fn list(items: impl IntoIterator<Item = Self>) -> Self {
        Content::List(items.into_iter().collect()).into()
    }

    pub(crate) fn map<'a>(entries: impl IntoIterator<Item = (&'a str, Self)>) -> Self {
        Content::Map(
            entries
                .into_iter()
                .map(|(key, value)| (key.to_owned(), value))
                .collect(),
        )
        .into()
    }

    pub fn scalar(&self) -> Option<&str> {
        match &self.content {
            Content::Text(text) | Content::Literal(text) => Some(text),
            _ => None,
        }
    }

    pub(crate) fn children(&self) -> Vec<&Self> {
        match &self.content {
            Content::List(items) => items.iter().collect(),
            Content::Map(entries) => entries.iter().map(|(_, value)| value).collect(),
            _ => Vec::new(),
        }
    }

    fn position(&self, key: &Key) -> Option<usize> {
        match (&self.content, key) {
            (Content::Map(entries), Key::Name(name)) => {
                entries.iter().position(|(own, _)| own == name)
            }
            (Content::Map(entries), Key::At(index)) => (*index < entries.len()).then_some(*index),
            (Content::List(items), Key::At(index)) => (*index < items.len()).then_some(*index),
            _ => None,
        }
    }

    pub fn at(&mut self, address: &[Key]) -> Option<&mut Self> {
        address.iter().try_fold(self, |tree, key| {
            let index = tree.position(key)?;
            match &mut tree.content {
                Content::List(items) => items.get_mut(index),
                Content::Map(entries) => Some(&mut entries[index].1),
                _ => None,
            }
        })
    }

    pub(crate) fn get(&mut self, spelling: &str) -> Option<&mut Self> {
        self.at(&child(&[], spelling))
    }

    /// Like [`Tree::at`], but makes the keys that are missing.
    pub(crate) fn make(&mut self, address: &[Key]) -> Option<&mut Self> {
        address.iter().try_fold(self, |tree, key| {
            if let (Key::Name(name), None) = (key, tree.position(key)) {
                let entries = tree.entries()?;
                // A step's own fields read best above the steps that it holds.
                let lanes = entries
                    .iter()
                    .position(|(key, _)| LANE_KEYS.contains(&key.as_str()));
                let index = match name.as_str() {
                    "id" | "displayName" | "description" => {
                        let is_heading = |key: &str| ["kind", "id", "name", "type"].contains(&key);
                        entries
                            .iter()
                            .take_while(|(key, _)| is_heading(key))
                            .count()
                    }
                    name if LANE_KEYS.contains(&name) => entries.len(),
                    _ => lanes.unwrap_or(entries.len()),
                };
                entries.insert(index, (name.clone(), Self::default()));
            }
            tree.at(std::slice::from_ref(key))
        })
    }

    pub(crate) fn set(&mut self, spelling: &str, value: Self) -> Option<()> {
        self.make(&child(&[], spelling))?.replace(value);
        Some(())
    }

    /// Parts that the new value shares with the old keep their place in the text.
    pub(crate) fn replace(&mut self, mut value: Self) {
        let inherit = |new: &mut Self, old: Option<&mut Self>| match old {
            Some(old) => {
                old.replace(std::mem::take(new));
                *new = std::mem::take(old);
            }
            None => new.origin = None,
        };
        match &mut value.content {
            Content::Map(entries) => {
                for (key, new) in entries {
                    inherit(new, self.at(&[Key::Name(key.clone())]));
                }
            }
            Content::List(items) => {
                for (index, new) in items.iter_mut().enumerate() {
                    inherit(new, self.at(&[Key::At(index)]));
                }
            }
            _ => {}
        }
        self.content = value.content;
    }

    pub(crate) fn take(&mut self, address: &[Key]) -> Option<Self> {
        let (last, parent) = address.split_last()?;
        let parent = self.at(parent)?;
        let index = parent.position(last)?;
        let taken = match &mut parent.content {
            Content::List(items) => items.remove(index),
            Content::Map(entries) => entries.remove(index).1,
            _ => return None,
        };
        Some(taken.content.into())
    }

    /// Gives the first of the `old` keys the name `new`, unless that is taken.
    pub(crate) fn respell(&mut self, old: &[&str], new: &str) -> Option<()> {
        let entries = self
            .entries()
            .filter(|entries| entries.iter().all(|(key, _)| key != new))?;
        let index = old
            .iter()
            .find_map(|old| entries.iter().position(|(key, _)| key == old))?;
        entries[index].0 = new.to_owned();
        Some(())
    }

    /// Null becomes an empty map.
    pub(crate) fn entries(&mut self) -> Option<&mut Vec<(String, Self)>> {
        if matches!(self.content, Content::Null) {
            self.content = Content::Map(Vec::new());
        }
        match &mut self.content {
            Content::Map(entries) => Some(entries),
            _ => None,
        }
    }

    /// Null becomes an empty list.
    pub(crate) fn items(&mut self) -> Option<&mut Vec<Self>> {
        if matches!(self.content, Content::Null) {
            self.content = Content::List(Vec::new());
        }
        match &mut self.content {
            Content::List(items) => Some(items),
            _ => None,
        }
    }

    /// Calls `visit` with each scalar's text, and the node that it was read from.
    pub(crate) fn each_scalar(&mut self, node: &Node, visit: &mut impl FnMut(&mut Self, &Node)) {
        match (&mut self.content, &node.data) {
            (Content::List(items), Data::List(nodes)) => {
                items
                    .iter_mut()
                    .zip(nodes)
                    .for_each(|(item, node)| item.each_scalar(node, visit));
            }
            (Content::Map(entries), Data::Map(nodes)) => {
                for ((key, value), entry) in entries.iter_mut().zip(nodes) {
                    let mut name = Self::text(key);
                    let data = Data::Scalar {
                        text: entry.key.clone(),
                        plain: true,
                    };
                    visit(
                        &mut name,
                        &Node {
                            span: entry.key_span,
                            data,
                        },
                    );
                    name.scalar().unwrap_or_default().clone_into(key);
                    value.each_scalar(&entry.value, visit);
                }
            }
            _ => visit(self, node),
        }
    }
}

const LANE_KEYS: [&str; 8] = [
    "actions",
    "then",
    "else",
    "conditions",
    "elseActions",
    "branches",
    "onError",
    "trigger",
];

pub(crate) fn node_at<'n>(root: &'n Node, address: &[Key]) -> Option<&'n Node> {
    address
        .iter()
        .try_fold(root, |node, key| match (&node.data, key) {
            (_, Key::Name(name)) => Some(&node.entry(name)?.value),
            (Data::List(items), Key::At(index)) => items.get(*index),
            (Data::Map(entries), Key::At(index)) => Some(&entries.get(*index)?.value),
            _ => None,
        })
}
