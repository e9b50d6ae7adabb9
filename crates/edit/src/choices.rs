//! A question's choices, and what hangs on them: its default, and the lanes of the step after it.

use baton_lang::{ActionIx, Ask, Entity, Op, Path};

use crate::emit::Style;
use crate::fields::{qualified, remove_upward};
use crate::steps::GONE;
use crate::tree::item;
use crate::{Address, Edit, EditableDocument, Key, Refusal, Target, Tree, child};

/// A choice that is written out, and is no formula.
#[derive(Debug, Clone, PartialEq)]
pub struct Choice {
    pub value: String,
    pub label: String,
}

/// What a new choice is called, before its number.
pub(crate) const UNNAMED: &str = "Choice ";

pub fn is_unnamed_choice(text: &str) -> bool {
    (text.strip_prefix(UNNAMED)).is_some_and(|number| number.parse::<usize>().is_ok())
}

fn is_chosen(variable: &str, value: &str) -> String {
    let names: Vec<_> = variable.split('.').map(baton_fx::spelled).collect();
    format!("={} = \"{}\"", names.join("."), value.replace('"', "\"\""))
}

impl EditableDocument {
    fn question(&self, step: ActionIx) -> Option<&Ask> {
        let action = self.program.actions.get(step.0)?;
        match &action.op {
            Op::Ask(ask) if action.kind?.name == "Question" => Some(ask),
            _ => None,
        }
    }

    pub fn choices(&self, step: ActionIx) -> Vec<Choice> {
        let choice = |(value, label): &(baton_lang::Expr, baton_lang::Expr)| {
            let value = value.as_literal()?.render();
            let label = label
                .as_literal()
                .map_or(value.clone(), |label| label.render());
            (!value.is_empty()).then_some(Choice { value, label })
        };
        let choices = self.question(step).into_iter().flat_map(|ask| &ask.choices);
        choices.filter_map(choice).collect()
    }

    /// Whether the question takes nothing but its choices, and none of those is a formula.
    pub fn is_closed(&self, step: ActionIx) -> bool {
        self.question(step).is_some_and(|ask| {
            let is_written_out = ask
                .choices
                .iter()
                .all(|(value, _)| value.as_literal().is_some());
            !ask.allow_free_text && !ask.choices.is_empty() && is_written_out
        })
    }

    /// The maps that hold the conditions of the step after a question.
    fn branches_after(&self, step: ActionIx) -> Vec<Address> {
        let next = self.place_after(step);
        let next = next.and_then(|place| self.address(self.program.action_at(place)?));
        let Some(next) = next else { return Vec::new() };
        let list = child(next, "conditions");
        match self.row_count(&list) {
            0 => vec![next.clone()],
            count => (0..count).map(|index| item(&list, index)).collect(),
        }
    }

    fn text_at(&self, base: &[Key], key: &str) -> Option<&str> {
        self.node(&child(base, key))?.text()
    }

    fn branch_for(&self, step: ActionIx, value: &str) -> Option<Address> {
        let wanted = is_chosen(&self.question(step)?.variable.to_string(), value);
        let mut branches = self.branches_after(step).into_iter();
        branches.find(|branch| self.text_at(branch, "condition") == Some(&wanted))
    }

    /// The choices that could have a lane after the question, and have none.
    pub fn choices_without_lanes(&self, step: ActionIx) -> Vec<Choice> {
        let is_text = |ask: &Ask| matches!(ask.entity, None | Some(Entity::Text));
        let mut choices = self.choices(step);
        let is_if = |choice: &Choice| {
            (self.branch_for(step, &choice.value))
                .is_some_and(|branch| self.step(&branch).is_some())
        };
        // An `If` has a lane for every other answer.
        if !self.question(step).is_some_and(is_text) || choices.iter().any(is_if) {
            return Vec::new();
        }
        choices.retain(|choice| self.branch_for(step, &choice.value).is_none());
        choices
    }

    /// Gives those choices a lane each: beside the others' lanes, or else in a new step.
    pub fn add_choice_lanes(&self, step: ActionIx) -> Result<Edit, Refusal> {
        let variable = self.question(step).ok_or(GONE)?.variable.to_string();
        let missing = self.choices_without_lanes(step);
        let lanes = missing.iter().map(|Choice { value, label }| {
            Tree::map([
                ("condition", Tree::text(&is_chosen(&variable, value))),
                ("displayName", Tree::text(label)),
                ("actions", Tree::list([])),
            ])
        });
        let place = self.place_after(step).ok_or(GONE)?;
        if missing.len() == self.choices(step).len() && !missing.is_empty() {
            let group = Tree::map([
                ("kind", Tree::text("ConditionGroup")),
                ("id", Tree::text("by_answer")),
                ("displayName", Tree::text("Which answer?")),
                ("conditions", Tree::list(lanes)),
            ]);
            return self.paste(&Style { blocks: false }.item(&group), place);
        }
        let group = self.program.action_at(place);
        let group = group.and_then(|group| self.address(group)).ok_or(GONE)?;
        let text = self.change(|tree| {
            tree.at(&child(group, "conditions"))?.items()?.extend(lanes);
            Some(())
        })?;
        Ok(Edit {
            text,
            step: Some(group.clone()),
        })
    }

    /// The question whose `choices` this is.
    fn chooser(&self, list: &[Key]) -> Option<(ActionIx, Address)> {
        let (key, base) = list.split_last()?;
        let step = self
            .step(base)
            .filter(|_| *key == Key::Name("choices".into()))?;
        self.question(step).map(|_| (step, base.to_vec()))
    }

    /// The value of a row of `choices`, unless another has it too.
    fn own_choice(&self, step: ActionIx, row: &[Key]) -> Option<Choice> {
        let value = self.text_at(row, "value").or(self.node(row)?.text())?;
        let mut same = self.choices(step);
        same.retain(|choice| choice.value == value);
        same.pop().filter(|_| same.is_empty())
    }

    fn default_of(&self, step: ActionIx, choice: &Choice) -> Option<Address> {
        let address = self.locate(&self.step_field(step, "default").ok()?);
        (self.node(&address)?.text()? == choice.value).then_some(address)
    }

    /// A question's first choice ends free text, which its author may then allow again.
    pub(crate) fn follow_new_choice(&self, tree: &mut Tree, list: &[Key]) -> Option<()> {
        let (_, base) = self.chooser(list).filter(|_| self.row_count(list) == 0)?;
        tree.at(&base)?.set("allowFreeText", Tree::flag(false))
    }

    /// A default outlives its choice only as an answer of its own, which nobody asked for.
    pub(crate) fn follow_removed_choice(
        &self,
        tree: &mut Tree,
        list: &[Key],
        index: usize,
    ) -> Option<()> {
        let (step, base) = self.chooser(list)?;
        if self.row_count(list) == 1 {
            tree.at(&base)?.set("allowFreeText", Tree::flag(true));
        }
        let default = self.default_of(step, &self.own_choice(step, &item(list, index))?)?;
        remove_upward(tree, &default, base.len());
        Some(())
    }

    /// The default and the lanes follow a choice, or the answer's variable, to its new name.
    pub(crate) fn follow_answer(
        &self,
        tree: &mut Tree,
        target: &Target,
        typed: &str,
    ) -> Option<()> {
        let Target::Field { base, field, .. } = target else {
            return None;
        };
        if field.key == "variable" {
            let step = self.step(base)?;
            let variable = Path::parse(&qualified(typed)).ok()?.to_string();
            for Choice { value, .. } in self.choices(step) {
                if let Some(branch) = self.branch_for(step, &value) {
                    let condition = Tree::text(&is_chosen(&variable, &value));
                    tree.at(&branch)?.set("condition", condition);
                }
            }
            return Some(());
        }
        let (step, _) = self.chooser(base.split_last()?.1)?;
        let old = self
            .own_choice(step, base)
            .filter(|_| !typed.starts_with('='))?;
        let (value, label) = match (field.key, self.text_at(base, "label")) {
            ("value", _) if typed.is_empty() => return None,
            // Its lane would become that of the other choice.
            ("value", _) if self.choices(step).iter().any(|own| own.value == typed) => return None,
            ("value", label) => (typed, label.unwrap_or(typed)),
            _ if typed.is_empty() => (&*old.value, &*old.value),
            _ => (&*old.value, typed),
        };
        if let Some(default) = self.default_of(step, &old).filter(|_| value != old.value) {
            tree.at(&default)?.replace(Tree::text(value));
        }
        let branch = self.branch_for(step, &old.value)?;
        let condition = is_chosen(&self.question(step)?.variable.to_string(), value);
        tree.at(&branch)?.set("condition", Tree::text(&condition));
        (self.text_at(&branch, "displayName")? == old.label)
            .then(|| tree.at(&branch)?.set("displayName", Tree::text(label)))?
    }
}
