//! The top level of a workflow.

use std::sync::Arc;

use baton_api::{Cost, InputField, InputType, LaneRole, Span};

use super::{Fields, Reader};
use crate::yaml::{Entry, Node};
use crate::{Linked, OwnAgent, catalogue};

const INPUT_TYPES: [(&str, InputType); 13] = [
    ("string", InputType::String),
    ("str", InputType::String),
    ("integer", InputType::Integer),
    ("int", InputType::Integer),
    ("number", InputType::Number),
    ("float", InputType::Number),
    ("boolean", InputType::Boolean),
    ("bool", InputType::Boolean),
    ("array", InputType::Array),
    ("list", InputType::Array),
    ("object", InputType::Object),
    ("dict", InputType::Object),
    ("file", InputType::File),
];

impl Reader<'_> {
    pub(super) fn workflow(&mut self, root: &Node) {
        let start = Span {
            start: root.span.start,
            end: root.span.start,
        };
        let fields = self.fields(root, catalogue::WORKFLOW, "a workflow", start);
        for label in ["name", "displayName", "description"] {
            self.text(&fields, label);
        }
        self.program.max_turns = self.count(&fields, "maxTurns", 1);
        if let (Some(turns), Some(node)) = (self.program.max_turns, fields.get("maxTurns")) {
            self.link(node.span, Linked::MaxTurns(turns));
        }
        if let Some(node) = fields.get("maxSteps") {
            self.program.max_steps = node.text().and_then(|text| text.trim().parse().ok());
            self.link(node.span, Linked::MaxSteps(self.program.max_steps));
            self.link(node.span, Linked::Extension("maxSteps"));
        }
        if let Some(node) = fields.get("maxCost") {
            let limit = node.text().and_then(Cost::parse);
            self.program.max_cost = limit.filter(|limit| *limit > Cost::ZERO);
            self.link(node.span, Linked::MaxCost);
            self.link(node.span, Linked::Extension("maxCost"));
        }
        if let Some((zone, node)) = self.text(&fields, "timeZone").zip(fields.get("timeZone")) {
            self.link(node.span, Linked::TimeZone(zone.to_owned()));
            self.link(node.span, Linked::Extension("timeZone"));
            self.program.time_zone = Some(zone.to_owned());
        }
        self.program.audience = fields.get("audience").map(|node| self.audience(node));
        for entry in self.entries(fields.get("inputs"), "inputs") {
            let input = self.input(entry);
            self.program.inputs.push(input);
        }
        for entry in self.entries(fields.get("outputs"), "outputs") {
            self.program.outputs.push(entry.key.to_string());
        }
        for entry in self.entries(fields.get("agents"), "agents") {
            let agent = self.own_agent(entry);
            self.program
                .agents
                .extend(agent.map(|agent| (entry.key.to_string(), agent)));
        }
        self.triggers(&fields);
        self.top_level_actions(&fields);
    }

    /// What names no group lets no member in.
    fn audience(&mut self, node: &Node) -> Vec<String> {
        self.link(node.span, Linked::Extension("audience"));
        let names: Vec<Option<&str>> = match (node.list(), node.text()) {
            (Some(items), _) => items.iter().map(Node::text).collect(),
            (None, Some(text)) => text.split(',').map(Some).collect(),
            (None, None) => vec![None],
        };
        if names
            .iter()
            .any(|name| name.is_none_or(|name| name.starts_with('=')))
        {
            let message = "`audience` takes only the names of groups, such as `[finance, support]`; anything else lets nobody in";
            self.problems.note(node.span, message);
        }
        let names = names.into_iter().flatten();
        names.map(|name| name.trim().to_owned()).collect()
    }

    fn top_level_actions(&mut self, fields: &Fields) {
        let in_trigger = fields
            .node
            .get("trigger")
            .and_then(|trigger| trigger.entry("actions"));
        if let (Some(unused), Some(_)) = (in_trigger, fields.node.get("actions")) {
            self.problems.note(
                unused.key_span,
                "`trigger.actions` does nothing, as the top-level `actions` is used",
            );
        }
        if let Some(node) = fields
            .get("actions")
            .filter(|node| node.list().is_some_and(<[Node]>::is_empty))
        {
            self.problems.error(
                node.span,
                "`actions` is empty; a workflow needs at least one step",
            );
        }
        self.lane(fields, "actions", LaneRole::Body, "");
        self.name_actions();
    }

    fn input(
        &mut self,
        Entry {
            key,
            key_span,
            value,
        }: &Entry,
    ) -> InputField {
        let fields = self.fields(value, catalogue::INPUT, "an input", *key_span);
        let written_type = if value.map().is_some() || value.is_null() {
            fields.get("type")
        } else {
            Some(value)
        };
        let word = written_type
            .and_then(|node| self.word_among(node, "type", &INPUT_TYPES.map(|(word, _)| word)));
        let value_type = INPUT_TYPES.iter().find(|(known, _)| Some(*known) == word);
        let value_type = value_type.map_or(InputType::String, |(_, value_type)| *value_type);
        if let Some(node) = written_type.filter(|_| value_type == InputType::File) {
            self.link(node.span, crate::Linked::Extension("type: file"));
        }
        let typed = |node: &Node| match node.text() {
            Some(text) if value_type == InputType::String => text.into(),
            _ => node.json(),
        };
        InputField {
            secret: crate::is_secret_name(key),
            name: key.to_string(),
            value_type,
            description: self.text(&fields, "description").unwrap_or("").to_owned(),
            default: fields.get("default").map(typed),
            required: self.switch(&fields, "required"),
            choices: self
                .items(fields.get("enum"), "enum")
                .iter()
                .map(typed)
                .collect(),
        }
    }

    fn own_agent(&mut self, Entry { key, value, .. }: &Entry) -> Option<OwnAgent> {
        let model = value.get("model");
        for name in ["connection", "provider", "options"] {
            if let Some(entry) = value.entry(name).or_else(|| model?.entry(name)) {
                let message =
                    format!("the agent `{key}` carries `{name}`, which a workflow may not hold");
                self.problems
                    .error(entry.key_span, message)
                    .hint("Models and their keys belong to the server's settings.");
            }
        }
        if let Some(file) = value.get("file") {
            let id = file.text().and_then(|path| id_beside(self.id, path));
            if id.is_none() {
                self.wrong_shape(
                    file,
                    "file",
                    "a relative path that stays inside the agents folder",
                );
            }
            return id.map(OwnAgent::File);
        }
        if value.map().is_none() {
            self.wrong_shape(
                value,
                key,
                "`{file: path}`, or an agent with `kind: Prompt`",
            );
            return None;
        }
        Some(OwnAgent::Inline(Arc::new(self.agent(key, value))))
    }
}

/// The id of the file at `path`, which is relative to the file with the id `own`.
fn id_beside(own: &str, path: &str) -> Option<String> {
    if path.starts_with(['/', '\\']) || path.contains(':') {
        return None;
    }
    let mut names: Vec<&str> = own.split('/').collect();
    names.pop();
    for name in path
        .trim_end_matches(".yaml")
        .trim_end_matches(".yml")
        .split(['/', '\\'])
    {
        match name {
            "" | "." => {}
            ".." => drop(names.pop()?),
            name => names.push(name),
        }
    }
    Some(names.join("/"))
}
