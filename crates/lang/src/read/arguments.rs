//! Reads a kind that has no reader of its own, from its entry in the catalogue.

use super::{Fields, Reader};
use crate::arguments::Argument;
use crate::catalogue::{Field, Shape};
use crate::{Arguments, Expr, Linked};

impl Reader<'_> {
    pub(super) fn arguments(&mut self, fields: &Fields, known: &'static [Field]) -> Arguments {
        let offered = known.iter().filter(|field| field.is_offered());
        let read = |field: &'static Field| Some((field.key, self.argument(fields, field)?));
        Arguments(offered.filter_map(read).collect())
    }

    fn argument(&mut self, fields: &Fields, Field { key, shape, .. }: &Field) -> Option<Argument> {
        if let Shape::Flag(_) = shape {
            return Some(Argument::Expr(self.flag(fields, key)));
        }
        let node = fields.get(key)?;
        Some(match shape {
            Shape::Value | Shape::Line | Shape::ValueMap | Shape::Flag(_) | Shape::Other => {
                Argument::Expr(self.optional_value(fields, key)?)
            }
            Shape::Template | Shape::Message => Argument::Expr(self.message(fields, key)?),
            Shape::Condition => Argument::Expr(self.condition(node, key)),
            Shape::AgentName => Argument::Expr(self.agent_name(fields, key)),
            Shape::Number if node.value().as_f64().is_none() => {
                self.wrong_shape(node, key, "a number");
                return None;
            }
            Shape::Number => Argument::Expr(Expr::Literal(node.value())),
            Shape::Path => Argument::Path(self.path(fields, key)?),
            Shape::Text => Argument::Text(self.text(fields, key)?.into()),
            Shape::Word(_) => Argument::Text(self.word(fields, key)?.into()),
            Shape::ActionId | Shape::WorkflowName => {
                let name = self.text(fields, key)?;
                let link = match shape {
                    Shape::ActionId => Linked::Action(name.into()),
                    _ => Linked::Workflow(name.to_owned()),
                };
                self.link(node.span, link);
                Argument::Text(name.into())
            }
            Shape::Rows(known) => {
                let rows = self.rows(fields, key);
                Argument::Rows(rows.iter().map(|row| self.arguments(row, known)).collect())
            }
            // A container needs its own reader, as the checker must know how control passes through it.
            Shape::Actions => return None,
        })
    }
}
