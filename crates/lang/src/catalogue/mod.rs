//! Every action kind and every field, described once. The reader, the editor's forms, the JSON
//! Schema and the reference page all come from here.

mod calls;
mod control;
mod documents;
mod files;
mod knowledge;
mod people;
mod retired;
mod triggers;
mod variables;

use baton_api::Category;

use crate::CallClass;
use crate::yaml::Node;

pub use documents::{AGENT, INPUT, OUTPUT, WORKFLOW};
pub(crate) use people::ENTITIES;
pub use triggers::{SCHEDULE, WEBHOOK};

#[derive(Debug)]
pub struct Kind {
    pub name: &'static str,
    /// Other names that mean exactly the same.
    pub aliases: &'static [&'static str],
    /// A few plain words, for a palette.
    pub title: &'static str,
    pub category: Category,
    pub help: &'static str,
    pub fields: &'static [Field],
    /// The fields of a typical use, as YAML.
    pub example: &'static str,
    pub status: KindStatus,
    /// The switch that it needs.
    pub class: Option<CallClass>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum KindStatus {
    Current,
    /// Only Baton runs it.
    Extension,
    /// It is read as the kind named here.
    Retired(&'static str),
    /// The minimal dialect's form of the kind named here.
    Minimal(&'static str),
}

#[derive(Debug)]
pub struct Field {
    /// The canonical spelling. Dots lead into nested maps, as in `output.autoSend`.
    pub key: &'static str,
    /// Other spellings, the stronger first.
    pub also: &'static [&'static str],
    /// Spellings that a save rewrites.
    pub old: &'static [&'static str],
    pub label: &'static str,
    pub shape: Shape,
    pub help: &'static str,
    pub presence: Presence,
    /// Whether only Baton reads it.
    pub extension: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Presence {
    Required,
    Usual,
    /// A form may fold it away.
    Rare,
    /// Read, but never offered.
    Legacy,
    /// Accepted with a note that it does nothing.
    Ignored,
}

#[derive(Debug, Clone, Copy)]
pub enum Shape {
    /// Data, or a formula after `=`.
    Value,
    /// One line of text, or a formula that gives it.
    Line,
    /// Names with a value each.
    ValueMap,
    /// Text with `{formula}` holes, or a formula.
    Template,
    /// A template, perhaps under `text`.
    Message,
    Condition,
    /// A variable to write.
    Path,
    /// True or false, or a formula that gives it; and the default.
    Flag(bool),
    /// Text in which `=` and braces mean nothing.
    Text,
    Number,
    /// One of these words, in any case.
    Word(&'static [&'static str]),
    AgentName,
    ActionId,
    WorkflowName,
    Actions,
    /// A list of maps with these fields.
    Rows(&'static [Field]),
    /// A structure of its own, which the help describes.
    Other,
}

impl Kind {
    const fn new(
        name: &'static str,
        title: &'static str,
        category: Category,
        help: &'static str,
    ) -> Self {
        Self {
            name,
            aliases: &[],
            title,
            category,
            help,
            fields: &[],
            example: "",
            status: KindStatus::Current,
            class: None,
        }
    }

    const fn aliases(self, aliases: &'static [&'static str]) -> Self {
        Self { aliases, ..self }
    }

    const fn fields(self, fields: &'static [Field]) -> Self {
        Self { fields, ..self }
    }

    const fn example(self, example: &'static str) -> Self {
        Self { example, ..self }
    }

    const fn status(self, status: KindStatus) -> Self {
        Self { status, ..self }
    }

    const fn needs(self, class: CallClass) -> Self {
        Self {
            class: Some(class),
            ..self
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        [self.name].into_iter().chain(self.aliases.iter().copied())
    }

    /// Whether new files should use it.
    pub fn is_offered(&self) -> bool {
        matches!(self.status, KindStatus::Current | KindStatus::Extension)
    }

    /// The name of the current kind that it is, or is read as.
    pub fn canonical(&self) -> &'static str {
        match self.status {
            KindStatus::Retired(name) | KindStatus::Minimal(name) => name,
            KindStatus::Current | KindStatus::Extension => self.name,
        }
    }

    /// Its own fields, and then those that every action has.
    pub fn all_fields(&self) -> Vec<&'static Field> {
        self.fields.iter().chain(COMMON).collect()
    }
}

const fn field(key: &'static str, label: &'static str, shape: Shape, help: &'static str) -> Field {
    Field {
        key,
        also: &[],
        old: &[],
        label,
        shape,
        help,
        presence: Presence::Usual,
        extension: false,
    }
}

const fn legacy(key: &'static str, shape: Shape) -> Field {
    Field {
        presence: Presence::Legacy,
        ..field(key, "", shape, "")
    }
}

const fn ignored(key: &'static str, why: &'static str) -> Field {
    Field {
        presence: Presence::Ignored,
        ..field(key, "", Shape::Other, why)
    }
}

impl Field {
    const fn also(self, also: &'static [&'static str]) -> Self {
        Self { also, ..self }
    }

    const fn old(self, old: &'static [&'static str]) -> Self {
        Self { old, ..self }
    }

    const fn required(self) -> Self {
        Self {
            presence: Presence::Required,
            ..self
        }
    }

    const fn rare(self) -> Self {
        Self {
            presence: Presence::Rare,
            ..self
        }
    }

    const fn extension(self) -> Self {
        Self {
            extension: true,
            ..self
        }
    }

    pub fn spellings(&self) -> impl Iterator<Item = &'static str> + use<> {
        [self.key]
            .into_iter()
            .chain(self.also.iter().chain(self.old).copied())
    }

    pub fn is_offered(&self) -> bool {
        !matches!(self.presence, Presence::Legacy | Presence::Ignored)
    }

    /// The strongest spelling that `map` has a value under, and that value. `siblings` are all the
    /// fields of the map: where `input.messages` is one, a map under `input` is not itself a value.
    pub fn find<'n>(&self, map: &'n Node, siblings: &[&Field]) -> Option<(&'static str, &'n Node)> {
        let may_be_empty = matches!(self.shape, Shape::Value | Shape::Template | Shape::Message);
        self.spellings().find_map(|spelling| {
            let node = spelling.split('.').try_fold(map, Node::get)?;
            let is_absent =
                node.text() == Some("") && !may_be_empty && self.presence != Presence::Required;
            let is_group = node.map().is_some() && is_group(spelling, siblings);
            (!is_absent && !is_group).then_some((spelling, node))
        })
    }
}

/// Whether some field's spelling leads through this key.
pub fn is_group(key: &str, fields: &[&Field]) -> bool {
    let leads_through = |spelling: &str| {
        spelling
            .strip_prefix(key)
            .is_some_and(|rest| rest.starts_with('.'))
    };
    fields
        .iter()
        .flat_map(|field| field.spellings())
        .any(leads_through)
}

/// The fields of every action.
pub const COMMON: &[Field] = &[
    legacy("kind", Shape::Text),
    legacy("description", Shape::Text),
    field(
        "displayName",
        "Display name",
        Shape::Text,
        "What the step is called in the diagram and the chat.",
    ),
    field(
        "id",
        "Id",
        Shape::Text,
        "A name unique in the file, which jumps and logs use. One is generated if it is missing.",
    ),
    field(
        "disabled",
        "Disabled",
        Shape::Flag(false),
        "Shows the step as skipped and moves on.",
    )
    .rare(),
    field(
        "onError",
        "On error",
        Shape::Actions,
        "Steps to run if this one fails, with the cause in `System.Error`. The run then goes on.",
    )
    .extension(),
];

pub fn kinds() -> impl Iterator<Item = &'static Kind> {
    [
        variables::KINDS,
        files::KINDS,
        knowledge::KINDS,
        control::KINDS,
        people::KINDS,
        calls::KINDS,
        retired::KINDS,
    ]
    .into_iter()
    .flatten()
}

/// The kind with this name, in any case.
pub fn kind(name: &str) -> Option<&'static Kind> {
    kinds().find(|kind| kind.names().any(|known| known.eq_ignore_ascii_case(name)))
}

/// The kind of an action as written. The minimal `if` is told from `If` by its fields.
pub fn kind_of(action: &Node) -> Option<&'static Kind> {
    let name = action.get("kind")?.text()?.trim();
    let minimal = action.get("cond").is_some() || name == "if" && action.get("condition").is_none();
    match name.eq_ignore_ascii_case("if") && minimal {
        true => kinds().find(|kind| kind.name == "if"),
        false => kind(name),
    }
}

/// Why a kind that exists elsewhere does not run here.
pub(crate) fn why_unsupported(name: &str) -> Option<&'static str> {
    let is_one_of = |names: &[&str]| names.iter().any(|known| known.eq_ignore_ascii_case(name));
    if is_one_of(&["RepeatUntil"]) {
        Some("use an `If` with a `GotoAction` back to the first step")
    } else if is_one_of(&["InvokeAzureResponse"]) {
        Some("use `InvokeAzureAgent`")
    } else if is_one_of(&["EmitEvent"]) {
        Some("use `SendActivity`, or write to `Workflow.Outputs`")
    } else {
        is_one_of(retired::COPILOT_STUDIO).then_some("it needs Copilot Studio")
    }
}
