//! Problems for somebody who sees the forms and the diagram, and not the YAML.

use baton_api::{Diagnostic, Topic};

use crate::catalogue::{self, Field, Shape};
use crate::{Action, Program, namespace, titles};

/// A problem and its hint, with kinds, keys, ids and variables called what the editor calls them.
pub fn in_plain_words(problem: &Diagnostic, program: &Program) -> String {
    let step = |id: &str| program.actions.iter().find(|action| &*action.id == id);
    let own = problem.action.as_deref().and_then(step);
    let mut text = String::new();
    for (place, piece) in problem.explanation().split('`').enumerate() {
        if place % 2 == 0 {
            text += piece;
            continue;
        }
        let is_written_here = ["mean ", "key ", "kind "]
            .iter()
            .any(|lead| text.ends_with(lead));
        let word = match problem.topic {
            _ if text.ends_with("step ") => step(piece).map(|step| program.title(step)),
            Topic::Form | Topic::Reference if !is_written_here => label(piece, own),
            Topic::Name | Topic::Data | Topic::Flow | Topic::Parallel | Topic::Prompt => {
                variable(piece)
            }
            _ => None,
        };
        text += &word.map_or(format!("`{piece}`"), |word| format!("“{word}”"));
    }
    let text = text.replacen("“Steps” is empty; a", "a", 1);
    let mut letters = text.chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(letters).collect()
}

/// The title of a step's own kind, or the label of one of its fields.
fn label(written: &str, step: Option<&Action>) -> Option<String> {
    let fields = match step {
        Some(step) if step.kind?.names().any(|name| name == written) => {
            return Some(titles::kind_title(step).to_owned());
        }
        Some(step) => step.kind?.all_fields(),
        None => catalogue::WORKFLOW.iter().collect(),
    };
    let inner = |field: &&'static Field| match field.shape {
        Shape::Rows(columns) => columns,
        _ => &[],
    };
    let mut all = fields.iter().copied().chain(fields.iter().flat_map(inner));
    let found = all.find(|field| field.key == written && !field.label.is_empty())?;
    Some(found.label.to_owned())
}

fn variable(written: &str) -> Option<String> {
    let path: Vec<&str> = written.split('.').collect();
    let is_name = |name: &&str| name.chars().all(|c| c.is_alphanumeric() || c == '_');
    let is_own = matches!(
        namespace::of(&path),
        Some((namespace::LOCAL | namespace::INPUTS, used)) if used < path.len()
    );
    (is_own && path.iter().all(is_name)).then(|| titles::variable(&path))
}

/// Why such a problem matters, and the usual way out.
pub fn help_on(topic: Topic) -> &'static str {
    match topic {
        Topic::Form => {
            "A step lacks something that it needs, or holds something that it cannot use. Select it, and fill in the field that is marked."
        }
        Topic::Yaml => {
            "The file's text cannot be read as it stands. Undo your last change, or look at that line in the YAML: a wrong indent or a missing quote is the usual cause."
        }
        Topic::Formula => {
            "A formula cannot be understood. Text in one needs double quotes, and every bracket needs its partner. Clear the field to start again, and use Insert data."
        }
        Topic::Name => {
            "The step asks for data that no step stores under that name, so it would get nothing. Use Insert data to pick from what is there."
        }
        Topic::Data => {
            "The data is not what this step takes it for: a field is missing, or it holds another kind of value. A condition on it would quietly go the wrong way. Use Insert data to pick from what is there."
        }
        Topic::Text => {
            "This would be used letter for letter, though it looks meant to stand for data. Use Insert data to put the data in."
        }
        Topic::Reference => {
            "The step needs an agent, a workflow, a tool, a model or a person that this server lacks or has switched off. Pick another from the list, or ask whoever runs the server."
        }
        Topic::Flow => {
            "A run would not get to this step as you may expect. Follow the diagram from the top, and look for a step that ends the run or jumps away."
        }
        Topic::Prompt => {
            "An agent reads its step's input and arguments, or the chat if it has neither, and no other data. Select its step, and use Insert data to give it all that it needs."
        }
        Topic::Parallel => {
            "Branches that run at the same time each have their own copy of the data, so they cannot share a variable. Give each its own, or have each add a row to a table."
        }
    }
}
