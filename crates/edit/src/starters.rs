//! What a new step holds at first: nothing that its author would have to take out again.

use std::collections::HashSet;

use baton_api::{InputField, InputType};
use baton_lang::catalogue::Kind;
use baton_lang::{ActionIx, Path, Place, UNFINISHED, namespace};

use crate::emit::Style;
use crate::fields::remove_upward;
use crate::lines::indented;
use crate::steps::{GONE, fresh_name};
use crate::{Edit, EditableDocument, Refusal, Target, Tree, child};

/// A title as a name: `Ask an agent` gives `ask_agent`.
fn name_from(title: &str) -> String {
    let title = title.to_lowercase();
    let words = title.split(|letter: char| !letter.is_alphanumeric());
    let words: Vec<_> = words
        .filter(|word| !["", "a", "an", "the"].contains(word))
        .collect();
    words.join("_")
}

impl EditableDocument {
    /// A variable that the file neither writes nor reads.
    pub(crate) fn fresh_variable(&self, stem: &str) -> String {
        let read = self.document.facts.reads.iter();
        let read = read.filter_map(|read| read.names.get(1));
        let names = self.program.names.locals.iter().chain(read);
        let mut taken: HashSet<_> = names.map(ToString::to_string).collect();
        format!("Local.{}", fresh_name(stem, &mut taken))
    }

    /// Adds a step of a kind, with an id made from its title.
    pub fn add_step(&self, kind: &Kind, place: Place) -> Result<Edit, Refusal> {
        let variable = |stem| format!("variable: {}", self.fresh_variable(stem));
        let is_file = |input: &&InputField| input.value_type == InputType::File;
        let fields = match (kind.name, self.program.actions.first()) {
            ("GotoAction", Some(first)) => {
                Style { blocks: false }.entry("actionId", &Tree::text(&first.id))
            }
            ("SendActivity" | "InvokeMcpTool" | "InvokeWorkflow", _) => String::new(),
            ("Question", _) => format!("question:\n{}\nallowFreeText: true", variable("answer")),
            ("If", _) => format!("condition: ={UNFINISHED}\nthen: []"),
            ("ConditionGroup", _) => {
                format!("conditions:\n  - condition: ={UNFINISHED}\n    actions: []")
            }
            ("Foreach", _) => format!(
                "source:\nitemName: {}\nactions: []",
                self.fresh_variable("item")
            ),
            ("SetVariable", _) => variable("value"),
            ("SetTextVariable", _) => variable("text"),
            ("HttpRequestAction", _) => {
                format!("url:\nresponse: {}", self.fresh_variable("response"))
            }
            ("ReadFile", _) if let Some(input) = self.program.inputs.iter().find(is_file) => {
                let file = format!("=Workflow.Inputs.{}", baton_fx::spelled(&input.name));
                let file = Style { blocks: false }.entry("file", &Tree::text(&file));
                format!("{file}\n{}", variable("content"))
            }
            ("ReadFile", _) => format!("file:\n{}", variable("content")),
            ("WriteFile", _) => "name:\ncontent:".to_owned(),
            ("ParseValue", _) => format!("{}\nvalue:\nvalueType: number", variable("value")),
            ("EditTableV2", _) => "table: Local.rows\noperation: add\nitem:".to_owned(),
            ("SearchKnowledge", _) => format!(
                "knowledge:\nquery: =System.LastMessage.Text\n{}",
                variable("passages")
            ),
            _ => kind.example.to_owned(),
        };
        let (name, id, fields) = (kind.name, name_from(kind.title), indented(&fields, 2));
        self.paste(&format!("- kind: {name}\n  id: {id}\n{fields}"), place)
    }

    /// The field of a step that has this canonical key.
    pub fn step_field(&self, step: ActionIx, key: &str) -> Result<Target, Refusal> {
        let found = || {
            let siblings = self.program.actions.get(step.0)?.kind?.fields;
            Some(Target::Field {
                base: self.address(step)?.clone(),
                field: siblings.iter().find(|field| field.key == key)?,
                siblings,
            })
        };
        found().ok_or_else(|| GONE.to_owned())
    }

    /// Has an agent's step store its reply's data under the agent's name. The reply is no longer
    /// shown, unless the step says that it should be.
    pub fn keep_reply(&self, step: ActionIx, agent: &str) -> Result<String, Refusal> {
        let name = Some(name_from(agent)).filter(|name| name.starts_with(char::is_alphabetic));
        let variable = self.fresh_variable(name.as_deref().unwrap_or("reply"));
        let base = self.address(step).ok_or(GONE)?;
        self.change(|tree| {
            let step = tree.at(base)?;
            step.set("output.responseObject", Tree::text(&variable))?;
            match step.get("output.autoSend") {
                Some(_) => Some(()),
                None => step.set("output.autoSend", Tree::flag(false)),
            }
        })
    }

    /// Takes back [`Self::keep_reply`], if nothing reads what the step stores.
    pub fn show_reply(&self, step: ActionIx) -> Result<String, Refusal> {
        let base = self.address(step).ok_or(GONE)?;
        let fields = ["output.responseObject", "output.autoSend"].map(|key| child(base, key));
        let stored = self.node(&fields[0]).and_then(|node| node.text());
        let is_unread = |path: Path| {
            let mut reads = self.document.facts.reads.iter();
            path.namespace() == namespace::LOCAL
                && !reads.any(|read| read.names.contains(&path.segments()[1]))
        };
        let is_idle = stored.is_some_and(|path| Path::parse(path).is_ok_and(is_unread));
        self.change(|tree| {
            for field in fields.iter().filter(|_| is_idle) {
                remove_upward(tree, field, base.len());
            }
            Some(())
        })
    }
}
