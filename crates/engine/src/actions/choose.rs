//! Choosing a lane, and noting why.

use baton_fx::Value;
use baton_lang::{Expr, Test};

use crate::builder::{Attempt, EventBuilder, is_short};
use crate::convert::matches;
use crate::{Note, Operand, Transition};

impl EventBuilder<'_> {
    pub(super) fn choose(&mut self, subject: &Option<Expr>, tests: &[Test]) -> Attempt<Transition> {
        let nothing = Expr::default();
        let subject = subject.as_ref().unwrap_or(&nothing);
        let value = self.eval(subject)?;
        for (lane, test) in tests.iter().enumerate() {
            let holds = match test {
                Test::Condition(condition) => self.condition(condition)?,
                Test::Matches(candidate) => {
                    let wanted = self.eval(candidate)?;
                    let holds = matches(&value, &wanted, &self.run.setup.zone());
                    self.note_match([(subject, &value), (candidate, &wanted)], holds);
                    holds
                }
                Test::TextEquals { name, text } => {
                    let actual = Value::from(self.named(name).unwrap_or_default().render());
                    let holds = actual.as_text() == Some(text);
                    if self.run.setup.detail {
                        let operands = vec![Operand {
                            span: (0, name.len()),
                            literal: actual.literal(),
                        }];
                        let source = format!("{name} = {}", Value::Text(text.clone()).literal());
                        self.event.notes.push(Note::Condition {
                            source,
                            operands,
                            holds,
                        });
                    }
                    holds
                }
            };
            if holds {
                return Ok(Transition::Enter(lane as u32));
            }
        }
        Ok(Transition::Enter(tests.len() as u32))
    }

    /// Notes a `Switch`'s case as the comparison that it stands for.
    fn note_match(&mut self, sides: [(&Expr, &Value); 2], holds: bool) {
        if !self.run.setup.detail {
            return;
        }
        let (mut source, mut operands) = (String::new(), Vec::new());
        for ((expr, value), before) in sides.into_iter().zip(["", " = "]) {
            source += before;
            match expr {
                Expr::Formula(formula) => {
                    let shifted = |Operand { span, literal }| Operand {
                        span: (span.0 + source.len(), span.1 + source.len()),
                        literal,
                    };
                    operands.extend(self.operands(formula).into_iter().map(shifted));
                    source += formula.source();
                }
                _ if is_short(value) => source += &value.literal(),
                _ => source += "…",
            }
        }
        self.event.notes.push(Note::Condition {
            source,
            operands,
            holds,
        });
    }
}
