//! Asking a person, and judging the answer.

use baton_api::Choice;
use baton_fx::typed::{Points, Unread};
use baton_fx::{File, Value};
use baton_lang::{Action, ActionIx, Ask, Entity, Expr, Op, Skip, assignees};

use crate::builder::{Attempt, EventBuilder};
use crate::entity::{chosen, recognise};
use crate::memory::last_message_changes;
use crate::{OpenQuestion, Outcome, Refusal, Request, Transition};

impl OpenQuestion {
    /// The answer as it counts: a choice's value for its label, the default for nothing.
    pub(crate) fn accept(&self, op: &Op, answer: &str) -> Result<String, Refusal> {
        let (trimmed, default) = (answer.trim(), self.default.as_ref().map(Value::render));
        let refusal = |reason: &str| Err(Refusal::Unacceptable(reason.to_owned()));
        match (self.wants_file, File::in_answer(answer)) {
            (true, Some(_)) => return Ok(answer.to_owned()),
            (true, None) => return refusal("this question asks for a file"),
            (false, Some(_)) => return refusal("this question takes no file"),
            (false, None) => {}
        }
        let is_approval = self
            .choices
            .first()
            .is_some_and(|choice| choice.value == crate::APPROVE)
            && !matches!(op, Op::Ask(_));
        let is_confirmation = matches!(op, Op::Ask(ask) if ask.entity == Some(Entity::Boolean));
        // A value goes ahead of another choice's label.
        let values = self
            .choices
            .iter()
            .map(|choice| (&*choice.value, &*choice.value));
        let labels = self
            .choices
            .iter()
            .map(|choice| (&*choice.label, &*choice.value));
        let chosen = chosen(&values.chain(labels).collect::<Vec<_>>(), answer);
        // Approvals and confirmations have a choice for yes, and then one for no.
        let yes_or_no = || {
            let place = usize::from(!crate::convert::boolean(&trimmed.into())?);
            Some(&*self.choices.get(place)?.value)
        };
        let is_binary = is_approval
            || is_confirmation && self.choices.len() == 2 && self.choices[0].value == "yes";
        if let Some(value) = chosen.or_else(|| is_binary.then(yes_or_no).flatten()) {
            return Ok(value.to_owned());
        }
        let is_closed = !self.allow_free_text && !self.choices.is_empty();
        let has_entity = matches!(op, Op::Ask(ask) if ask.entity.is_some());
        match default {
            Some(default) if trimmed.is_empty() || trimmed == default => Ok(default),
            _ if is_closed => {
                let labels: Vec<&str> = self
                    .choices
                    .iter()
                    .map(|choice| choice.label.as_str())
                    .collect();
                let has_commas = labels.iter().any(|label| label.contains(','));
                Err(Refusal::Unacceptable(format!(
                    "the answer must be one of: {}",
                    labels.join(if has_commas { "; " } else { ", " })
                )))
            }
            _ if trimmed.is_empty() && !has_entity => Err(Refusal::Unacceptable(
                "the answer is empty, and this question has no default".to_owned(),
            )),
            _ => Ok(answer.to_owned()),
        }
    }
}

impl EventBuilder<'_> {
    /// A step that has an `assignee` fails before it would ask with none.
    pub(super) fn assignees(&mut self, action: &Action) -> Attempt<Vec<String>> {
        let Some(assignee) = &action.assignee else {
            return Ok(Vec::new());
        };
        let names = assignees(&self.eval(&assignee.value)?);
        Ok(names.map_err(|fault| format!("`assignee` {fault}"))?)
    }

    pub(super) fn begin_question(&mut self, index: ActionIx, ask: &Ask) -> Attempt<Transition> {
        let action = self.action(index);
        let has_value = self
            .thread
            .memory
            .at(&ask.variable)?
            .is_some_and(|value| !value.is_blank());
        let is_first_visit = !self.thread.output.visited.contains(&index);
        if has_value && (ask.skip == Skip::Always || ask.skip == Skip::FirstVisit && is_first_visit)
        {
            self.remark(|| format!("Not asked, as `{}` has a value.", ask.variable));
            return Ok(Transition::DONE);
        }
        let mut choice = |(value, label): &(Expr, Expr)| {
            Ok(Choice {
                value: self.text(value)?,
                label: self.text(label)?,
            })
        };
        let choices = ask
            .choices
            .iter()
            .map(&mut choice)
            .collect::<Attempt<_>>()?;
        let inquiry = OpenQuestion {
            action: action.id.clone(),
            text: self.text(&ask.prompt)?.trim().to_owned(),
            choices,
            allow_free_text: ask.allow_free_text,
            default: ask
                .default
                .as_ref()
                .map(|default| self.eval(default))
                .transpose()?
                .filter(|value| !value.is_blank()),
            details: ask
                .details
                .as_ref()
                .map(|details| self.eval(details))
                .transpose()?
                .map(|value| value.to_json()),
            misses: 0,
            secret: ask.is_secret(),
            assignees: self.assignees(action)?,
            wants_file: ask.entity == Some(Entity::File),
        };
        self.request(Request::Question(inquiry), action.timeout_ms);
        Ok(Transition::Stay)
    }

    pub(super) fn resume_question(
        &mut self,
        action: &Action,
        ask: &Ask,
        inquiry: &OpenQuestion,
        outcome: &Outcome,
    ) -> Attempt<Transition> {
        let zone = self.run.setup.zone();
        let stored = |text: &str, points| {
            ask.entity.map_or(Ok(text.into()), |entity| {
                recognise(entity, text, points, &zone)
            })
        };
        let default = inquiry.default.as_ref().map(|default| {
            (
                default.render(),
                stored(&default.render(), Points::Trusted).unwrap_or(default.clone()),
            )
        });
        let Outcome::Answer(answer) = outcome else {
            let late = || {
                format!(
                    "nobody answered within {} ms, and the question has no default",
                    action.timeout_ms.unwrap_or(0)
                )
            };
            self.set(&ask.variable, default.ok_or_else(late)?.1)?;
            self.remark(|| "Nobody answered in time, so the default was taken.".to_owned());
            return Ok(Transition::DONE);
        };
        let as_default = default
            .clone()
            .filter(|(text, _)| text == answer)
            .map(|(_, value)| value);
        let points = match inquiry.choices.iter().any(|choice| choice.value == *answer) {
            true => Points::Trusted,
            false => Points::Questioned,
        };
        let read = as_default.map_or_else(|| stored(answer, points), Ok);
        if let Ok(value) = read {
            let (joins, message) = (
                self.flag(&ask.joins_conversation)?,
                self.answer_message(answer),
            );
            self.set(&ask.variable, value)?;
            if inquiry.secret || ask.is_secret() {
                return Ok(Transition::DONE);
            }
            self.event.changes.extend(last_message_changes(&message));
            if joins {
                self.append(&self.thread.memory.main, vec![message]);
            }
            return Ok(Transition::DONE);
        }
        let complaint = if answer.trim().is_empty() {
            &ask.on_absent
        } else {
            &ask.on_invalid
        };
        self.say_or(complaint, "Invalid response")?;
        if let Err(Unread::InDoubt(advice)) = read {
            let advice = format!("The answer is in doubt: {advice}.");
            // An author's own words may be in another language, so they stand alone.
            match complaint {
                None => self.say(&advice),
                Some(_) => self.remark(|| advice),
            }
        }
        if inquiry.misses + 1 < ask.attempts {
            self.request(
                Request::Question(OpenQuestion {
                    misses: inquiry.misses + 1,
                    ..inquiry.clone()
                }),
                action.timeout_ms,
            );
            return Ok(Transition::Stay);
        }
        self.set(&ask.variable, inquiry.default.clone().unwrap_or_default())?;
        self.say_or(&ask.on_default, "")?;
        Ok(Transition::DONE)
    }

    fn say_or(&mut self, message: &Option<Expr>, otherwise: &str) -> Attempt<()> {
        let text = message
            .as_ref()
            .map(|message| self.text(message))
            .transpose()?;
        self.say(text.as_deref().unwrap_or(otherwise));
        Ok(())
    }
}
