//! The minimal dialect: `set`, `send`, `if` and `agent`, whose text has only `${name}` holes.

use super::{Fields, Reader};
use crate::{AgentCall, Expr, Op, Path, Test, WriteKind, namespace};

impl Reader<'_> {
    pub(super) fn minimal_text(&mut self, fields: &Fields, key: &str) -> Expr {
        let mut parts = self.text(fields, key).unwrap_or("").split("${");
        let mut pieces: Vec<Expr> = parts.next().map(Expr::literal).into_iter().collect();
        for part in parts {
            match part.split_once('}') {
                Some((name, rest)) => {
                    pieces.extend([Expr::Placeholder(name.into()), Expr::literal(rest)])
                }
                None => pieces.push(Expr::literal(format!("${{{part}"))),
            }
        }
        Expr::Template(pieces)
    }

    fn minimal_variable(&mut self, fields: &Fields) -> Option<Path> {
        let (name, node) = self.text(fields, "var").zip(fields.get("var"))?;
        Some(self.write(
            Path::new(namespace::LOCAL, &[name]),
            node.span,
            WriteKind::Set,
        ))
    }

    pub(super) fn minimal_set(&mut self, fields: &Fields) -> Op {
        let value = self.minimal_text(fields, "value");
        Op::Set(
            self.minimal_variable(fields)
                .map(|variable| (variable, value))
                .into_iter()
                .collect(),
        )
    }

    pub(super) fn minimal_if(&mut self, fields: &Fields) -> Op {
        self.record_case(0, fields.get("cond.equals"));
        let test = match self.text(fields, "cond.var") {
            Some(name) => Test::TextEquals {
                name: name.into(),
                text: self.text(fields, "cond.equals").unwrap_or("").into(),
            },
            None => Test::Condition(Expr::literal(false)),
        };
        self.then_and_else(fields, test)
    }

    pub(super) fn minimal_agent(&mut self, fields: &Fields) -> Op {
        Op::Agent(Box::new(AgentCall {
            agent: self.agent_name(fields, "agent"),
            conversation: Expr::default(),
            messages: Some(self.minimal_text(fields, "input")),
            arguments: None,
            external_loop: None,
            auto_send: Expr::literal(false),
            store_messages: None,
            store_object: None,
            store_text: self.minimal_variable(fields),
        }))
    }
}
