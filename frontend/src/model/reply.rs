//! What a reply shows of a run that may be very long.

use baton_api::{Choice, PartContent, Question, RunView};

use super::states::{NodeState, NodeStatus, RunStates};

/// The texts sent to the user, parted by blank lines.
pub fn text(view: &RunView) -> String {
    let texts = view.parts.iter().filter_map(|part| match &part.content {
        PartContent::Text { text } => Some(text.as_str()),
        _ => None,
    });
    texts.collect::<Vec<_>>().join("\n\n")
}

/// Whether no text has been sent to the user.
pub fn is_silent(view: &RunView) -> bool {
    let mut contents = view.parts.iter().map(|part| &part.content);
    !contents.any(|content| matches!(content, PartContent::Text { .. }))
}

/// Downloads, or passages of documents.
pub fn has_files(view: &RunView) -> bool {
    let mut contents = view.parts.iter().map(|part| &part.content);
    contents.any(|content| {
        matches!(
            content,
            PartContent::File { .. } | PartContent::Sources { .. }
        )
    })
}

pub fn has_timed_out(view: &RunView, question: &str) -> bool {
    let mut contents = view.parts.iter().rev().map(|part| &part.content);
    contents.any(|content| matches!(content, PartContent::TimedOut { key, .. } if key == question))
}

/// The text of the run's last question, if nobody answered that in time.
pub fn last_if_timed_out(view: &RunView) -> Option<&str> {
    let mut parts = view.parts.iter().rev();
    parts.find_map(|part| match &part.content {
        PartContent::TimedOut { question, .. } => Some(Some(question.as_str())),
        PartContent::Answered { .. } => Some(None),
        _ => None,
    })?
}

/// The steps that the run has reached or passed: at most `limit`, around the active one.
pub fn listed_steps(states: &RunStates, limit: usize) -> Vec<&NodeStatus> {
    let listed: Vec<_> = states
        .nodes
        .iter()
        .filter(|node| node.state != NodeState::Pending)
        .collect();
    let active = listed
        .iter()
        .position(|node| Some(&node.id) == states.active.as_ref());
    let first = active
        .unwrap_or_default()
        .saturating_sub(limit / 2)
        .min(listed.len().saturating_sub(limit));
    listed.into_iter().skip(first).take(limit).collect()
}

/// Without choices there would be no other way to answer.
pub fn takes_text(question: &Question) -> bool {
    !question.wants_file && (question.allow_free_text || question.choices.is_empty())
}

/// The value of the choice that the default names, as an answer would, or else the default itself.
pub fn suggested(question: &Question) -> Option<&str> {
    let default = question.default.as_deref()?;
    let is_alike = |text: &str| text.trim().to_lowercase() == default.trim().to_lowercase();
    let choices = || question.choices.iter();
    let named = (choices().find(|choice| choice.value == default))
        .or_else(|| choices().find(|choice| is_alike(&choice.value) || is_alike(&choice.label)));
    Some(named.map_or(default, |choice| &choice.value))
}

/// A default is always accepted, so without a text box it needs a button even if it is no choice.
pub fn choices(question: &Question) -> Vec<Choice> {
    let mut choices = question.choices.clone();
    if let Some(default) = suggested(question).filter(|default| !default.is_empty())
        && !takes_text(question)
        && choices.iter().all(|choice| choice.value != default)
    {
        choices.push(Choice {
            value: default.to_owned(),
            label: default.to_owned(),
        });
    }
    choices
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::fixtures::{Run, leaf};

    #[test]
    fn a_long_list_keeps_the_active_step() {
        let ids: Vec<_> = (0..50).map(|number| number.to_string()).collect();
        let mut run = Run::new(ids.iter().map(|id| leaf(id)).collect());
        for id in &ids[..30] {
            run.complete(id, None, &[]);
        }
        let states = RunStates::new(&run.0, None);
        let listed: Vec<_> = listed_steps(&states, 3)
            .iter()
            .map(|node| node.id.as_str())
            .collect();
        assert_eq!(listed, ["27", "28", "29"]);
    }

    #[test]
    fn a_default_outside_the_choices_can_still_be_given() {
        let mut question = Question {
            id: "ask".to_owned(),
            key: "1".to_owned(),
            step: 0,
            text: String::new(),
            choices: vec![Choice {
                value: "a".to_owned(),
                label: "A".to_owned(),
            }],
            allow_free_text: true,
            default: Some("later".to_owned()),
            details: None,
            secret: false,
            assignees: Vec::new(),
            wants_file: false,
        };
        assert_eq!(choices(&question).len(), 1);
        question.allow_free_text = false;
        assert_eq!(choices(&question)[1].value, "later");
        question.default = Some("A".to_owned());
        assert_eq!(
            (choices(&question).len(), suggested(&question)),
            (1, Some("a"))
        );
    }
}
