//! The data that a step can use, with the type of each piece.

use std::cmp::Reverse;

use baton_api::{LaneRole, Span};
use baton_fx::shape::{Constant, FieldShape, Kind, Strictness, ValueShape};
use baton_fx::{Name, Value};
use baton_lang::{ActionIx, Op, Scope, Variable, namespace};

use super::{Datum, Source};
use crate::{Completions, Ide, Suggestion, SuggestionKind};

/// A record's fields are listed down to this many names.
const DEEPEST: usize = 5;
/// Of one value that a run has shown.
const MOST_SEEN_FIELDS: usize = 100;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum DataKind {
    Text,
    Number,
    YesOrNo,
    Date,
    DateTime,
    Texts,
    Numbers,
    Table,
    File,
    Record,
    #[default]
    Unknown,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct DataType {
    pub kind: DataKind,
    /// Those of an enum or a question. For a list, they are its items'.
    pub choices: Vec<Constant>,
    /// Whether it can only be one of them.
    pub is_closed: bool,
}

/// Where data comes from. Lists go in this order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    /// The latest step comes first.
    Step(Reverse<ActionIx>),
    Inputs,
    Chat,
    Clock,
    Settings,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Available {
    pub datum: Datum,
    pub data: DataType,
    pub origin: Origin,
    pub description: String,
}

impl From<DataKind> for DataType {
    fn from(kind: DataKind) -> Self {
        Self {
            kind,
            ..Self::default()
        }
    }
}

impl DataType {
    fn of(shape: &ValueShape) -> Self {
        let (item, is_table) = match shape.as_table() {
            Some(_) => (shape.item(), true),
            None => (shape.clone(), false),
        };
        let kind = match () {
            () if shape.is_unknown() || shape.has_scalars() && is_table => DataKind::Unknown,
            () if is_table && item.is_only(Kind::Text) => DataKind::Texts,
            () if is_table && item.is_only(Kind::Number) => DataKind::Numbers,
            () if is_table => DataKind::Table,
            () if shape.is_only(Kind::Text) => DataKind::Text,
            () if shape.is_only(Kind::Number) => DataKind::Number,
            () if shape.is_only(Kind::Boolean) => DataKind::YesOrNo,
            () if shape.is_only(Kind::Date) => DataKind::Date,
            () if shape.is_only(Kind::DateTime) => DataKind::DateTime,
            () if shape.is_file() && !shape.has_scalars() => DataKind::File,
            () if shape.as_record().is_some() && !shape.has_scalars() => DataKind::Record,
            () => DataKind::Unknown,
        };
        let choices = item.declared_choices();
        Self {
            kind,
            choices: (choices.iter())
                .flat_map(|choices| choices.values.iter().cloned())
                .collect(),
            is_closed: choices.is_some_and(|choices| choices.strictness == Strictness::Only),
        }
    }

    /// A word or two, for a list.
    pub fn name(&self) -> &'static str {
        match self.kind {
            DataKind::Text | DataKind::Number if self.is_closed => "Choice",
            DataKind::Text => "Text",
            DataKind::Number => "Number",
            DataKind::YesOrNo => "Yes or no",
            DataKind::Date => "Date",
            DataKind::DateTime => "Date and time",
            DataKind::Texts | DataKind::Numbers | DataKind::Table => "List",
            DataKind::File => "File",
            DataKind::Record => "Group of fields",
            DataKind::Unknown => "Any value",
        }
    }
}

fn type_in(scope: Scope, datum: &Datum) -> DataType {
    match &datum.source {
        Source::Today => DataKind::Date.into(),
        Source::Now => DataKind::DateTime.into(),
        Source::Variable(names) => {
            let (shape, used) = scope.read(names, false).unwrap_or_default();
            let shape = (names[used..].iter()).fold(shape, |shape, name| shape.field(name));
            match datum.variable() {
                // A caller may name it and give anything, but in a chat it is text.
                Some((namespace::INPUTS, [name])) if &**name == "input" && shape.is_unknown() => {
                    DataKind::Text.into()
                }
                _ => DataType::of(&shape),
            }
        }
    }
}

impl Ide<'_> {
    /// The type of each one's variable at that step.
    pub fn data_types(self, step: Option<ActionIx>, data: &[Datum]) -> Vec<DataType> {
        let shapes = self.draft.document.shapes(self.check_context);
        let scope = shapes.at(step);
        data.iter().map(|datum| type_in(scope, datum)).collect()
    }

    /// What the steps before it may have stored, with the fields of each, and what every run has.
    pub fn available(self, step: Option<ActionIx>) -> Vec<Available> {
        let shapes = self.draft.document.shapes(self.check_context);
        let scope = shapes.at(step);
        let mut found = Vec::new();
        let mut add = |source: Source, origin, description: Option<Name>| {
            let datum = Datum::from(source);
            found.push(Available {
                data: type_in(scope, &datum),
                datum,
                origin,
                description: description.as_deref().unwrap_or("").trim().to_owned(),
            });
        };
        for variable in scope.variables() {
            let Some(origin) = self.origin(&variable, step) else {
                continue;
            };
            let space = variable.path.namespace().split('.').map(Name::from);
            let names = space.chain(variable.path.segments()[1..].iter().cloned());
            let field = FieldShape {
                shape: variable.shape,
                description: variable.description,
            };
            each_field(names.collect(), &field, &mut |names, description| {
                // Of what the server provides, only a formula would want what has no plain name.
                let is_built_in = origin == Origin::Settings && *names[0] == *namespace::SYSTEM;
                if !is_built_in || baton_lang::familiar_name(&names).is_some() {
                    add(Source::Variable(names), origin, description)
                }
            });
        }
        let action = step.and_then(|step| self.draft.program.actions.get(step.0));
        if action.is_some_and(|action| matches!(action.op, Op::ReadFile(_))) {
            let names = [namespace::SYSTEM, "LastMessage", "Files"].map(Name::from);
            add(Source::Variable(names.into()), Origin::Chat, None);
        }
        add(Source::Today, Origin::Clock, None);
        add(Source::Now, Origin::Clock, None);
        found.sort_by_key(|available| available.origin);
        found
    }

    /// For a value with no `=`: the data that has a word which starts with all that is typed.
    pub fn complete_value(self, step: Option<ActionIx>, typed: &str) -> Completions {
        let is_word = typed.starts_with(char::is_alphabetic) && !typed.contains([' ', '\n', '{']);
        if !is_word && !typed.is_empty() {
            return Completions::default();
        }
        let start = typed.to_lowercase();
        let suggestion = |found: Available| {
            let formula = found.datum.formula();
            let label = match typed.contains('.') {
                true => formula.clone(),
                false => found.datum.label(),
            };
            let fits = label
                .to_lowercase()
                .split(' ')
                .any(|word| word.starts_with(&start));
            fits.then(|| Suggestion {
                kind: SuggestionKind::Variable,
                label,
                text: format!("{{{formula}}}"),
                detail: found.data.name().to_owned(),
                help: found.description,
            })
        };
        Completions {
            span: Span {
                start: 0,
                end: typed.len(),
            },
            suggestions: self
                .available(step)
                .into_iter()
                .filter_map(suggestion)
                .collect(),
        }
    }

    /// Nothing for a variable that only a formula would want.
    fn origin(self, variable: &Variable, step: Option<ActionIx>) -> Option<Origin> {
        let (program, path) = (&self.draft.program, variable.path.segments());
        namespace::of(&[path[0].split('.').next()?])?;
        if let Some(last) = variable.writers.last() {
            // In a loop, a later step may have written it too.
            let earlier = variable
                .writers
                .iter()
                .rfind(|writer| Some(**writer) < step);
            return Some(Origin::Step(Reverse(*earlier.unwrap_or(last))));
        }
        let action = program.actions.get(step?.0)?;
        let mut lanes = program
            .enclosing(action.place.lane)
            .map(|lane| &program[lane]);
        let mut earlier = program.actions[..step?.0].iter();
        match (&*path[0], &**path.get(1)?) {
            (namespace::INPUTS, "input") | (namespace::SYSTEM, "LastMessageText") => {
                Some(Origin::Chat)
            }
            (namespace::AGENT, "text") => {
                (earlier.any(|action| matches!(action.op, Op::Agent(_)))).then_some(Origin::Chat)
            }
            (namespace::SYSTEM, "Error") => {
                let failed = lanes.find(|lane| lane.role == LaneRole::OnError)?.owner?;
                Some(Origin::Step(Reverse(failed)))
            }
            (namespace::SYSTEM, "ConversationId" | "User" | "RunUrl") | (namespace::ENV, _) => {
                Some(Origin::Settings)
            }
            (namespace::SYSTEM, "Trigger") => {
                let is_offered = match path.get(2).map(|name| &**name) {
                    Some("ScheduledAt") => !program.schedules.is_empty(),
                    Some("Body") => program.webhook.is_some(),
                    Some("Kind") => program.webhook.is_some() || !program.schedules.is_empty(),
                    _ => false,
                };
                is_offered.then_some(Origin::Inputs)
            }
            (namespace::INPUTS, _) => Some(Origin::Inputs),
            _ => None,
        }
    }
}

/// Adds the fields that a run has shown in data whose own are not known, such as a service's response.
pub fn with_seen_fields(
    available: &[Available],
    seen: impl Fn(&Datum) -> Option<Value>,
) -> Vec<Available> {
    let mut all = Vec::new();
    for (place, found) in available.iter().enumerate() {
        if let Source::Variable(names) = &found.datum.source
            && matches!(found.data.kind, DataKind::Unknown | DataKind::Record)
            && !available[..place]
                .last()
                .is_some_and(|before| before.is_inside(names))
            && let Some(value) = seen(&found.datum)
        {
            let mut fields = Vec::new();
            fields_in(names, &value, &mut fields);
            // The next run may hold other values, so these get no type.
            all.extend(fields.into_iter().map(|names| Available {
                datum: Source::Variable(names).into(),
                data: DataType::default(),
                origin: found.origin,
                description: String::new(),
            }));
        }
        all.push(found.clone());
    }
    all
}

impl Available {
    fn is_inside(&self, outer: &[Name]) -> bool {
        matches!(&self.datum.source, Source::Variable(names) if names.starts_with(outer))
    }
}

fn fields_in(names: &[Name], value: &Value, found: &mut Vec<Vec<Name>>) {
    let Value::Record(record) = value else {
        return;
    };
    // A large value is shown in part, with `…` for the rest.
    let fields = record.iter().filter(|(name, _)| &***name != "…");
    for (name, inner) in fields.filter(|_| names.len() < DEEPEST) {
        let names = [names, std::slice::from_ref(name)].concat();
        fields_in(&names, inner, found);
        if found.len() >= MOST_SEEN_FIELDS {
            return;
        }
        found.push(names);
    }
}

/// A record's fields come before the record, as they are wanted more often.
fn each_field(
    names: Vec<Name>,
    field: &FieldShape,
    visit: &mut impl FnMut(Vec<Name>, Option<Name>),
) {
    let record = field.shape.as_record().filter(|_| names.len() < DEEPEST);
    for (name, inner) in record.into_iter().flat_map(|record| &record.fields) {
        each_field(
            [&names[..], std::slice::from_ref(name)].concat(),
            inner,
            visit,
        );
    }
    visit(names, field.description.clone());
}

#[test]
fn fields_are_added_only_to_data_that_has_none() {
    let listed = |path: &str, kind: DataKind| Available {
        datum: Source::Variable(path.split('.').map(Name::from).collect()).into(),
        data: kind.into(),
        origin: Origin::Inputs,
        description: String::new(),
    };
    let known = [
        listed("Local.order.id", DataKind::Text),
        listed("Local.order", DataKind::Record),
        listed("Local.reply", DataKind::Unknown),
    ];
    let labels = |seen: serde_json::Value| {
        let all = with_seen_fields(&known, |_| Some(Value::from_json(&seen)));
        Vec::from_iter(all.iter().map(|found| found.datum.label()))
    };
    assert_eq!(
        labels(serde_json::json!({"a": {"b": 1}, "…": "cut"})),
        ["order › id", "order", "reply › a › b", "reply › a", "reply"]
    );
    let many = (0..500).map(|number| (format!("f{number}"), serde_json::json!({"a": 1})));
    assert_eq!(labels(many.collect()).len(), known.len() + MOST_SEEN_FIELDS);
}
