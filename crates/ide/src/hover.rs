//! What to say of the name under the pointer. It is all plain text.

use std::fmt;

use baton_api::Span;
use baton_fx::shape::{Kind, Strictness, ValueShape};
use baton_fx::spelled;
use baton_lang::{ActionIx, Path, Program, Shapes, namespace};

use crate::Ide;
use crate::mentions::{Mention, touches};

const MOST_FIELDS: usize = 12;
const MOST_WRITERS: usize = 3;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Hover {
    pub span: Span,
    /// A path, a function's signature or a kind.
    pub name: String,
    /// A few words to show beside it, such as its type.
    pub detail: String,
    /// Sentences.
    pub notes: Vec<String>,
    /// Of a record, or of a table's rows.
    pub fields: Vec<FieldSummary>,
    /// How many fields are left out.
    pub more_fields: usize,
}

#[derive(Debug, Clone, PartialEq)]
pub struct FieldSummary {
    pub name: String,
    pub detail: String,
}

impl fmt::Display for Hover {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.name)?;
        if !self.detail.is_empty() {
            write!(formatter, ": {}", self.detail)?;
        }
        for FieldSummary { name, detail } in &self.fields {
            write!(formatter, "\n  {name}: {detail}")?;
        }
        if self.more_fields > 0 {
            write!(formatter, "\n  and {} more", self.more_fields)?;
        }
        self.notes
            .iter()
            .try_for_each(|note| write!(formatter, "\n{note}"))
    }
}

pub(crate) fn spelled_path(path: &Path) -> String {
    let names = path.segments().iter().skip(1);
    names.fold(path.namespace().to_owned(), |path, name| {
        path + "." + &spelled(name)
    })
}

/// A sentence that names these steps.
pub(crate) fn written_by(program: &Program, writers: &[ActionIx]) -> Option<String> {
    let name = |step: &ActionIx| {
        let action = &program[*step];
        format!("“{}” ({})", program.title(action), action.id)
    };
    let mut names: Vec<String> = writers.iter().take(MOST_WRITERS).map(name).collect();
    names.extend((writers.len() > MOST_WRITERS).then(|| "others".to_owned()));
    Some(match names.split_last()? {
        (only, []) => format!("Written by the step {only}."),
        (last, most) => format!("Written by the steps {} and {last}.", most.join(", ")),
    })
}

fn of_value(span: Span, name: String, shape: &ValueShape) -> Hover {
    let item = shape.item();
    let record = shape.as_record().or(item.as_record());
    let fields = record.into_iter().flat_map(|record| &record.fields);
    let summary = |(name, field): (&baton_fx::Name, &baton_fx::shape::FieldShape)| FieldSummary {
        name: spelled(name),
        detail: field.shape.to_string(),
    };
    let offered = shape
        .choices()
        .filter(|choices| choices.strictness == Strictness::Offered);
    let offered = offered.map(|choices| {
        let values: Vec<_> = choices
            .values
            .iter()
            .take(MOST_FIELDS)
            .map(ToString::to_string)
            .collect();
        format!(
            "Its choices are {}, though it may be something else.",
            values.join(", ")
        )
    });
    let blank =
        (shape.may_be(Kind::Blank) && !shape.is_vacant()).then(|| "It may be blank.".to_owned());
    Hover {
        span,
        name,
        detail: shape.to_string(),
        notes: offered.into_iter().chain(blank).collect(),
        more_fields: fields.clone().count().saturating_sub(MOST_FIELDS),
        fields: fields.take(MOST_FIELDS).map(summary).collect(),
    }
}

impl Ide<'_> {
    pub fn hover(self, offset: usize) -> Option<Hover> {
        let shapes = self.draft.document.shapes(self.check_context);
        (self.in_formula_text(&shapes, offset))
            .or_else(|| self.on_write(&shapes, offset))
            .or_else(|| self.on_kind(offset))
    }

    fn in_formula_text(self, shapes: &Shapes, offset: usize) -> Option<Hover> {
        Some(match self.mention_at(shapes, offset)? {
            (span, Mention::Function(function)) => Hover {
                span,
                name: function.signature.to_owned(),
                notes: vec![
                    function.summary.to_owned(),
                    format!("`{}` gives `{}`.", function.example, function.result),
                ],
                ..Hover::default()
            },
            (
                span,
                Mention::Value {
                    name,
                    shape,
                    description,
                    variable,
                },
            ) => {
                let mut hover = of_value(span, name, &shape);
                hover
                    .notes
                    .splice(..0, description.map(|text| text.trim().to_owned()));
                hover.notes.extend(
                    variable.and_then(|variable| match variable.path.namespace() {
                        namespace::INPUTS => Some("An input of the workflow.".to_owned()),
                        _ => written_by(&self.draft.program, &variable.writers),
                    }),
                );
                hover
            }
        })
    }

    fn on_write(self, shapes: &Shapes, offset: usize) -> Option<Hover> {
        let mut writes = self.draft.document.facts.writes.iter();
        let write =
            writes.find(|write| touches(write.span, offset) && write.path.segments().len() > 1)?;
        let (path, scope) = (write.path.segments(), shapes.after(write.action));
        let variable = scope.variable(&path[0], &path[1])?;
        let shape = path[2..]
            .iter()
            .fold(variable.shape, |shape, name| shape.field(name));
        let mut hover = of_value(write.span, spelled_path(&write.path), &shape);
        hover
            .notes
            .extend(written_by(&self.draft.program, &variable.writers));
        Some(hover)
    }

    fn on_kind(self, offset: usize) -> Option<Hover> {
        let action =
            (self.draft.program.actions.iter()).find(|action| touches(action.kind_span, offset))?;
        let kind = action.kind?;
        Some(Hover {
            span: action.kind_span,
            name: kind.name.to_owned(),
            detail: kind.title.to_owned(),
            notes: vec![kind.help.to_owned()],
            ..Hover::default()
        })
    }
}
