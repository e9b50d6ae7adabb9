//! Questions.

use super::{Fields, Reader};
use crate::catalogue::ENTITIES;
use crate::yaml::Node;
use crate::{Ask, Assignee, Entity, Expr, Op, Path, Skip, WriteKind};

const ENTITY_SUFFIX: &str = "PrebuiltEntity";

impl Reader<'_> {
    /// A question that takes any text.
    fn plain_question(
        &mut self,
        fields: &Fields,
        prompt: &str,
        variable: impl FnOnce(&mut Self) -> Path,
    ) -> Ask {
        Ask {
            prompt: self.message(fields, prompt).unwrap_or_default(),
            default: self.text_value(fields, "default"),
            joins_conversation: if fields.knows("autoSend") {
                self.flag(fields, "autoSend")
            } else {
                Expr::literal(true)
            },
            variable: self
                .path(fields, "variable")
                .unwrap_or_else(|| variable(self)),
            choices: Vec::new(),
            allow_free_text: true,
            entity: None,
            attempts: 1,
            on_invalid: None,
            on_absent: None,
            on_default: None,
            skip: Skip::Never,
            details: None,
        }
    }

    /// A key with no value counts too, so that it is refused and not taken for "anybody".
    pub(super) fn assignee(&mut self, fields: &Fields) -> Option<Assignee> {
        let entry = (fields.node.entry("assignee")).filter(|_| fields.knows("assignee"))?;
        Some(Assignee {
            value: self.text_value(fields, "assignee").unwrap_or_default(),
            span: (fields.get("assignee")).map_or(entry.key_span, |node| node.span),
        })
    }

    pub(super) fn question(&mut self, fields: &Fields) -> Op {
        let choices = self.items(fields.get("choices"), "choices");
        Op::Ask(Box::new(Ask {
            choices: choices
                .iter()
                .filter_map(|choice| self.choice(fields, choice))
                .collect(),
            allow_free_text: self.switch(fields, "allowFreeText"),
            entity: fields.get("entity").and_then(|node| self.entity(node)),
            attempts: self.count(fields, "repeatCount", 0).unwrap_or(2).max(1),
            on_invalid: self.message(fields, "invalidPrompt"),
            on_absent: self.message(fields, "unrecognizedPrompt"),
            on_default: self.message(fields, "defaultValueResponse"),
            skip: self.skip(fields),
            ..self.plain_question(fields, "question", |_| Path::local("answer"))
        }))
    }

    fn choice(&mut self, fields: &Fields, node: &Node) -> Option<(Expr, Expr)> {
        // A choice is text as written: `true` stays `true`, and `007` keeps its zeros.
        let text = |reader: &mut Self, node: &Node| match node.text() {
            Some(text) if !text.starts_with('=') => Expr::literal(text),
            _ => reader.expr(node),
        };
        let (value, label) = match node.text() {
            Some(_) => (node, None),
            None => self
                .row(fields, "choices", node)
                .and_then(|row| Some((row.get("value")?, row.get("label"))))?,
        };
        let value = text(self, value);
        Some((
            value.clone(),
            label.map_or(value, |label| text(self, label)),
        ))
    }

    fn entity(&mut self, node: &Node) -> Option<Entity> {
        let node = node.get("kind").unwrap_or(node);
        let written = node.text().unwrap_or("");
        let known = || {
            ENTITIES
                .iter()
                .flat_map(|(entity, names)| names.iter().map(move |name| (*entity, *name)))
        };
        let names: Vec<String> = known()
            .map(|(_, name)| format!("{name}{ENTITY_SUFFIX}"))
            .collect();
        let found = known().zip(&names).find(|((_, short), full)| {
            [short, full.as_str()]
                .iter()
                .any(|name| name.eq_ignore_ascii_case(written))
        });
        if found.is_none() {
            let nearest = self
                .problems
                .nearest(written, names.iter().map(String::as_str));
            self.problems
                .error(
                    node.span,
                    format!("the entity `{written}` is not supported"),
                )
                .instead(nearest);
        }
        found.map(|((entity, _), _)| entity)
    }

    fn skip(&mut self, fields: &Fields) -> Skip {
        let applies = ["entity", "alwaysPrompt", "skipQuestionMode"]
            .iter()
            .any(|key| fields.get(key).is_some());
        match (
            self.switch(fields, "alwaysPrompt"),
            self.word(fields, "skipQuestionMode"),
        ) {
            (true, _) | (_, Some("AlwaysAsk")) => Skip::Never,
            (_, Some("AlwaysSkipIfVariableHasValue")) => Skip::Always,
            _ if applies => Skip::FirstVisit,
            _ => Skip::Never,
        }
    }

    pub(super) fn external_input(&mut self, fields: &Fields, default_variable: &str) -> Op {
        let passed_on = ["requestType", "requiredFields", "metadata", "timeout"];
        let mut details: Vec<_> = passed_on
            .iter()
            .filter_map(|key| Some(((*key).into(), self.optional_value(fields, key)?)))
            .collect();
        if !details.is_empty() && fields.get("requestType").is_none() {
            details.insert(0, ("requestType".into(), Expr::literal("external")));
        }
        Op::Ask(Box::new(Ask {
            details: (!details.is_empty()).then_some(Expr::Record(details)),
            ..self.plain_question(fields, "prompt", |reader| {
                reader.implied_path(fields, default_variable, WriteKind::Set)
            })
        }))
    }

    pub(super) fn confirmation(&mut self, fields: &Fields) -> Op {
        let mut choice = |value, key, label| {
            (
                Expr::literal(value),
                self.optional_value(fields, key)
                    .unwrap_or(Expr::literal(label)),
            )
        };
        Op::Ask(Box::new(Ask {
            choices: vec![
                choice("yes", "yesLabel", "Yes"),
                choice("no", "noLabel", "No"),
            ],
            allow_free_text: false,
            entity: Some(Entity::Boolean),
            ..self.plain_question(fields, "text", |reader| {
                reader.implied_path(fields, "confirmed", WriteKind::Set)
            })
        }))
    }
}
