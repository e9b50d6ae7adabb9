//! Collects problems while a file is read, and gives them their lines and columns at the end.

use baton_api::{Diagnostic, Fix, Severity, Span, Topic};
use baton_fx::shape::Constant;

use crate::ActionIx;
use crate::yaml::Node;

/// Suggestions compare a name with every other, so a file that is all mistakes gets only so many.
const MOST_SUGGESTIONS: usize = 200;

#[derive(Debug, Clone)]
pub(crate) struct Problem {
    severity: Severity,
    topic: Topic,
    message: String,
    span: Span,
    action: Option<ActionIx>,
    hint: Option<String>,
    fix: Option<Fix>,
}

impl Problem {
    pub fn about(&mut self, topic: Topic) -> &mut Self {
        self.topic = topic;
        self
    }

    pub fn hint(&mut self, hint: impl Into<String>) -> &mut Self {
        self.hint = Some(hint.into());
        self
    }

    /// Offers `name` in place of the text at the problem's span.
    pub fn instead(&mut self, name: Option<impl AsRef<str>>) -> &mut Self {
        if let Some(name) = name {
            let text = name.as_ref().to_owned();
            self.message = format!("{}; did you mean `{text}`?", self.message);
            self.fix = Some(Fix {
                span: self.span,
                text,
            });
        }
        self
    }

    /// As [`instead`](Self::instead), where the span is inside a scalar that may be in quotes.
    pub fn instead_in(&mut self, node: &Node, source: &str, text: Option<String>) -> &mut Self {
        self.instead(text);
        if let Some(fix) = &mut self.fix {
            fix.text = node.escaped(source, &fix.text);
        }
        self
    }

    /// As [`instead`](Self::instead), where the span is a whole scalar.
    pub fn instead_of_scalar(&mut self, constant: Option<&Constant>) -> &mut Self {
        self.instead(constant.map(|constant| {
            constant
                .as_text()
                .map_or(constant.to_string(), str::to_owned)
        }));
        if let (Some(fix), Some(Constant::Text(text))) = (&mut self.fix, constant) {
            fix.text = serde_json::Value::from(&**text).to_string();
        }
        self
    }

    pub fn fix(&mut self, span: Span, text: impl Into<String>) -> &mut Self {
        let text = text.into();
        self.fix = Some(Fix { span, text });
        self
    }
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Problems {
    list: Vec<Problem>,
    /// The action that new problems belong to.
    pub action: Option<ActionIx>,
    /// What new problems are about.
    pub topic: Topic,
}

impl Problems {
    pub fn error(&mut self, span: Span, message: impl Into<String>) -> &mut Problem {
        self.add(Severity::Error, span, message.into())
    }

    pub fn note(&mut self, span: Span, message: impl Into<String>) -> &mut Problem {
        self.add(Severity::Note, span, message.into())
    }

    pub fn add(&mut self, severity: Severity, span: Span, message: String) -> &mut Problem {
        let (action, place) = (self.action, self.list.len());
        self.list.push(Problem {
            severity,
            topic: self.topic,
            message,
            span,
            action,
            hint: None,
            fix: None,
        });
        &mut self.list[place]
    }

    pub fn steps_with_errors(&self) -> std::collections::HashSet<ActionIx> {
        let errors = self
            .list
            .iter()
            .filter(|problem| problem.severity == Severity::Error);
        errors.filter_map(|problem| problem.action).collect()
    }

    /// The known name that `written` is most likely a slip for.
    pub fn nearest<'a>(
        &self,
        written: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Option<&'a str> {
        if self.list.len() > MOST_SUGGESTIONS || written.len() > 100 {
            return None;
        }
        let lower = written.to_lowercase();
        let allowed = (written.chars().count() / 3).min(3);
        known
            .into_iter()
            .filter(|name| *name != written && name.len().abs_diff(written.len()) <= 3 * allowed)
            .map(|name| (strsim::osa_distance(&lower, &name.to_lowercase()), name))
            .filter(|(distance, _)| *distance <= allowed)
            .min()
            .map(|(_, name)| name)
    }

    pub fn into_diagnostics(
        mut self,
        source: &str,
        id_of: impl Fn(ActionIx) -> Option<String>,
    ) -> Vec<Diagnostic> {
        self.list.sort_by_key(|problem| problem.span.start);
        self.list
            .dedup_by(|a, b| a.span == b.span && a.message == b.message);
        let (mut line, mut column) = (1, 1);
        let mut rest = source
            .char_indices()
            .filter(|(_, c)| *c != '\u{feff}')
            .peekable();
        let locate = |problem: Problem| {
            while let Some((at, _)) = rest.next_if(|(at, _)| *at < problem.span.start) {
                (line, column) = if crate::yaml::ends_line(source, at) {
                    (line + 1, 1)
                } else {
                    (line, column + 1)
                };
            }
            let Problem {
                severity,
                topic,
                message,
                span,
                action,
                hint,
                fix,
            } = problem;
            Diagnostic {
                severity,
                topic,
                message,
                line,
                column,
                span,
                action: action.and_then(&id_of),
                hint,
                fix,
            }
        };
        self.list.into_iter().map(locate).collect()
    }
}

/// Names for a message, such as `` `a`, `b` ``. A long list is cut.
pub(crate) fn quoted<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let mut names = names.into_iter();
    let mut shown: Vec<String> = names
        .by_ref()
        .take(30)
        .map(|name| format!("`{name}`"))
        .collect();
    shown.extend(names.next().map(|_| "…".to_owned()));
    if shown.is_empty() {
        "none".to_owned()
    } else {
        shown.join(", ")
    }
}
