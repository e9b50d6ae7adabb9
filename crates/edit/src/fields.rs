//! A form's view of the file: each field as text, and lists as rows.

use std::ops::Range;

use baton_api::Span;
use baton_lang::UNFINISHED;
use baton_lang::catalogue::{Field, KindStatus, Presence, Shape};
use baton_lang::yaml::{self, Node};

use crate::choices::UNNAMED;
use crate::emit::{self, plain_meaning};
use crate::patch::Patched;
use crate::steps::fresh_name;
use crate::tree::item;
use crate::{Address, Content, EditableDocument, Key, Refusal, Tree, child};

/// What one control of a form stands for.
#[derive(Debug, Clone)]
pub enum Target {
    /// A field of the map at `base`, which has the fields `siblings`.
    Field {
        base: Address,
        field: &'static Field,
        siblings: &'static [Field],
    },
    /// The key of a map's entry.
    Name { map: Address, index: usize },
    /// Any value, such as that of a map's entry.
    Value(Address),
}

impl PartialEq for Target {
    fn eq(&self, other: &Self) -> bool {
        use Target::*;
        match (self, other) {
            (
                Field { base, field, .. },
                Field {
                    base: other,
                    field: its,
                    ..
                },
            ) => base == other && field.key == its.key,
            (
                Name { map, index },
                Name {
                    map: other,
                    index: its,
                },
            ) => map == other && index == its,
            (Value(address), Value(other)) => address == other,
            _ => false,
        }
    }
}

impl Target {
    pub fn shape(&self) -> Shape {
        match self {
            Self::Field { field, .. } => field.shape,
            Self::Name { .. } => Shape::Text,
            Self::Value(_) => Shape::Value,
        }
    }
}

pub fn has_lanes(row: &[Field]) -> bool {
    row.iter()
        .any(|field| matches!(field.shape, Shape::Actions))
}

/// `Local.` goes before a name that has no namespace.
pub fn qualified(path: &str) -> String {
    let is_bare = !path.contains(['.', ':']) && baton_lang::Path::parse(path).is_ok();
    if is_bare {
        format!("Local.{}", path.trim())
    } else {
        path.to_owned()
    }
}

/// What was typed where any data may go. Quotes keep a number or a structure as text.
fn data(typed: &str) -> Tree {
    let parsed = typed
        .starts_with(['[', '{', '"'])
        .then(|| yaml::parse(typed).ok())
        .flatten();
    let is_closed = typed.trim_end().ends_with([']', '}', '"']);
    match parsed.filter(|_| is_closed).map(|node| Tree::of(&node)) {
        Some(tree) => match &tree.content {
            Content::Text(inner) if data(inner) == tree => Tree::text(typed),
            // In `{Local.name}` nobody means a map with an empty entry.
            Content::Map(entries) if !entries.is_empty() && !typed.contains(':') => {
                Tree::text(typed)
            }
            _ => tree,
        },
        None => match plain_meaning(typed) {
            Tree {
                content: Content::Null,
                ..
            } => Tree::text(typed),
            tree => tree,
        },
    }
}

/// What to type where any data may go, for it to be this text.
pub fn typed_as_text(text: &str) -> String {
    match data(text) == Tree::text(text) {
        true => text.to_owned(),
        false => emit::scalar(text, false, Some('"')),
    }
}

fn value(shape: Shape, typed: &str) -> Tree {
    match shape {
        Shape::Path => Tree::text(&qualified(typed)),
        Shape::Value | Shape::Other | Shape::ValueMap => data(typed),
        Shape::Number | Shape::Flag(_) | Shape::Condition | Shape::Line
            if !typed.starts_with(['[', '{', '"']) =>
        {
            data(typed)
        }
        _ => Tree::text(typed),
    }
}

fn shown(shape: Shape, node: &Node) -> String {
    let tree = Tree::of(node);
    match (&tree.content, shape) {
        (Content::Null, _) => String::new(),
        (Content::Text(text), Shape::Value | Shape::Other) => typed_as_text(text),
        (Content::Text(text) | Content::Literal(text), _) => text.clone(),
        (Content::List(parts), Shape::Message) => parts.iter().filter_map(Tree::scalar).collect(),
        (Content::Map(entries), Shape::Message | Shape::Template)
            if entries.len() == 1 && entries[0].1 == Tree::default() =>
        {
            format!("{{{}}}", entries[0].0)
        }
        _ => emit::flow(&tree),
    }
}

impl EditableDocument {
    /// Where the target's value is, or would go.
    pub fn locate(&self, target: &Target) -> Address {
        let (base, field, siblings) = match target {
            Target::Name { map, index } => return item(map, *index),
            Target::Value(address) => return address.clone(),
            Target::Field {
                base,
                field,
                siblings,
            } => (base, field, siblings),
        };
        let map = self.node(base);
        // A bare choice is its value, and a bare input its type.
        if map.and_then(Node::text).is_some()
            && siblings.first().is_some_and(|first| first.key == field.key)
        {
            return base.clone();
        }
        let found = map.and_then(|map| field.find(map, &siblings.iter().collect::<Vec<_>>()));
        let Some((spelling, node)) = found else {
            return child(base, field.key);
        };
        let address = child(base, spelling);
        match (field.shape, node.get("text"), node.get("path")) {
            (Shape::Message, Some(text), _)
                if text.list().is_some_and(|parts| parts.len() == 1) =>
            {
                item(&child(&address, "text"), 0)
            }
            (Shape::Message, Some(_), _) => child(&address, "text"),
            (Shape::Path, _, Some(_)) => child(&address, "path"),
            _ => address,
        }
    }

    /// Whether no formula counts there: outside any step, or in one of the minimal dialect.
    pub fn is_plain_text(&self, target: &Target) -> bool {
        let address = self.locate(target);
        let step = (1..address.len())
            .rev()
            .find_map(|end| self.step(&address[..end]));
        let kind = step.and_then(|step| self.program[step].kind);
        kind.is_none_or(|kind| matches!(kind.status, KindStatus::Minimal(_)))
    }

    pub fn field_text(&self, target: &Target) -> String {
        let text = match target {
            Target::Name { map, index } => self
                .node(map)
                .and_then(|map| Some(map.map()?.get(*index)?.key.to_string())),
            _ => self
                .node(&self.locate(target))
                .map(|node| shown(target.shape(), node)),
        };
        text.unwrap_or_default()
    }

    /// The bytes of the field's text that a span of the file covers, if it lies in that field.
    pub fn field_range(&self, target: &Target, span: Span) -> Option<Range<usize>> {
        let node = self
            .node(&self.locate(target))
            .filter(|_| !matches!(target, Target::Name { .. }))?;
        if span.start < node.span.start || span.end > node.span.end || node.is_null() {
            return None;
        }
        let text = self.field_text(target);
        let inside = node
            .text()
            .filter(|own| *own == text)
            .and_then(|_| self.range_in(node, span));
        Some(inside.unwrap_or(0..text.len()))
    }

    /// The bytes of a scalar's text that were written in this span.
    pub(crate) fn range_in(&self, node: &Node, span: Span) -> Option<Range<usize>> {
        let letters: Vec<_> = node
            .text()?
            .char_indices()
            .map(|(at, letter)| at..at + letter.len_utf8())
            .collect();
        let places = node.locate(self.text(), &letters);
        let mut inside = letters
            .iter()
            .zip(places)
            .filter(|(_, place)| span.start <= place.start && place.end <= span.end);
        let first = inside.next()?.0;
        Some(first.start..inside.next_back().map_or(first.end, |(last, _)| last.end))
    }

    /// Emptying an optional field removes it.
    pub fn set_field(&self, target: &Target, typed: &str) -> Result<String, Refusal> {
        Ok(self.with_field(target, typed)?.text)
    }

    pub(crate) fn with_field(&self, target: &Target, typed: &str) -> Result<Patched, Refusal> {
        let address = self.locate(target);
        match target {
            Target::Name { map, index } => {
                let entries = self.node(map).and_then(Node::map).unwrap_or_default();
                if entries
                    .iter()
                    .enumerate()
                    .any(|(own, entry)| own != *index && *entry.key == *typed)
                {
                    return Err(format!("`{typed}` is already in this list."));
                }
                self.patched(|tree| {
                    typed.clone_into(&mut tree.at(map)?.entries()?.get_mut(*index)?.0);
                    Some(())
                })
            }
            Target::Field { base, field, .. }
                if typed.is_empty()
                    && field.presence != Presence::Required
                    && field.key != "allowFreeText"
                    && address != *base =>
            {
                self.patched(|tree| {
                    remove_upward(tree, &address, base.len());
                    self.follow_answer(tree, target, typed);
                    Some(())
                })
            }
            _ => self.patched(|tree| {
                self.open(tree, target, &address)?
                    .replace(value(target.shape(), typed));
                self.follow_answer(tree, target, typed);
                Some(())
            }),
        }
    }

    /// Makes the way to an address, spelling out any shorthand that is in the way.
    fn open<'t>(
        &self,
        tree: &'t mut Tree,
        target: &Target,
        address: &[Key],
    ) -> Option<&'t mut Tree> {
        if let Target::Field {
            base,
            field,
            siblings,
        } = target
            && address.len() > base.len()
        {
            let group = field.key.split_once('.').map(|(group, _)| group);
            let short = siblings
                .iter()
                .find(|other| group.is_some_and(|group| other.also.contains(&group)));
            let short = short
                .and_then(|other| other.key.split_once('.'))
                .filter(|_| address.len() > base.len() + 1);
            let bare = (base.clone(), siblings.first().map_or("", |first| first.key));
            for (place, key) in [
                Some(bare),
                short.map(|(group, key)| (child(base, group), key)),
            ]
            .into_iter()
            .flatten()
            {
                if let Some(found) = tree
                    .at(&place)
                    .filter(|found| !matches!(found.content, Content::Map(_) | Content::Null))
                {
                    found.content =
                        Tree::map([(key, std::mem::take(&mut found.content).into())]).content;
                }
            }
        }
        tree.make(address)
    }

    pub fn row_count(&self, address: &[Key]) -> usize {
        self.node(address)
            .and_then(|node| node.list().map(<[_]>::len).or(node.map().map(<[_]>::len)))
            .unwrap_or(0)
    }

    /// Appends a row to a list, or an entry to a map, which is called `name` if that is free.
    pub fn add_row(&self, target: &Target, name: &str) -> Result<String, Refusal> {
        let address = self.locate(target);
        self.change(|tree| {
            self.follow_new_choice(tree, &address);
            let rows = self.open(tree, target, &address)?;
            if let Shape::Rows(fields) = target.shape() {
                let rows = rows.items()?;
                let number = rows.len() + 1;
                let start = |field: &'static Field| match field.shape {
                    Shape::Actions => Some(Tree::list([])),
                    Shape::Condition => Some(Tree::text(&format!("={UNFINISHED}"))),
                    Shape::Path => Some(Tree::text(&format!("Local.value{number}"))),
                    Shape::Line if field.key == "value" => {
                        Some(Tree::text(&format!("{UNNAMED}{number}")))
                    }
                    Shape::Template => Some(Tree::text("")),
                    _ => None,
                };
                rows.push(Tree::map(
                    fields
                        .iter()
                        .filter_map(|field| Some((field.key, start(field)?))),
                ));
            } else {
                let entries = rows.entries()?;
                let name = fresh_name(
                    name,
                    &mut entries.iter().map(|(key, _)| key.clone()).collect(),
                );
                let is_declaration = matches!(target.shape(), Shape::Other);
                entries.push((
                    name,
                    if is_declaration {
                        Tree::map([("type", Tree::text("string"))])
                    } else {
                        Tree::text("")
                    },
                ));
            }
            Some(())
        })
    }

    pub fn remove_row(&self, target: &Target, index: usize) -> Result<String, Refusal> {
        let address = self.locate(target);
        self.change(|tree| {
            tree.take(&item(&address, index))?;
            self.follow_removed_choice(tree, &address, index);
            if let Target::Field { base, field, .. } = target
                && field.presence != Presence::Required
                && self.row_count(&address) == 1
            {
                remove_upward(tree, &address, base.len());
            }
            Some(())
        })
    }

    /// Moves a list's row, with its comments, so that it ends up at `to`.
    pub fn move_row(&self, target: &Target, from: usize, to: usize) -> Result<String, Refusal> {
        let address = self.locate(target);
        self.change(|tree| {
            tree.take(&item(&address, from))?;
            let rows = tree.at(&address)?.items().filter(|rows| to <= rows.len())?;
            rows.insert(to, self.lifted(&item(&address, from))?);
            Some(())
        })
    }
}

/// Removes a value, and then each group around it that is left empty, down to `depth`.
pub(crate) fn remove_upward(tree: &mut Tree, mut address: &[Key], depth: usize) {
    while address.len() > depth && tree.take(address).is_some() {
        address = &address[..address.len() - 1];
        if tree
            .at(address)
            .is_some_and(|group| !group.children().is_empty())
        {
            break;
        }
    }
}
