//! From an agent's `outputSchema` to JSON Schema.

use serde_json::{Map, Value, json};

use crate::read::Reader;
use crate::yaml::Node;
use crate::{OutputSchema, truth_of};

const TYPES: [&str; 10] = [
    "string", "number", "integer", "boolean", "array", "object", "float", "int", "bool", "record",
];

fn is_true(node: Option<&Node>) -> bool {
    node.is_some_and(|node| truth_of(&node.value(), true) == Some(true))
}

impl Reader<'_> {
    pub(super) fn output_schema(&mut self, node: &Node) -> OutputSchema {
        self.entries(Some(node), "outputSchema");
        let mut schema = Map::from_iter([("type".to_owned(), json!("object"))]);
        self.add_properties(node, &mut schema);
        OutputSchema {
            schema: schema.into(),
            strict: is_true(node.get("strict")),
        }
    }

    fn property(&mut self, node: &Node) -> Value {
        let written = node
            .get("type")
            .or(node.get("kind"))
            .or(node.text().map(|_| node));
        let kind = match written.and_then(|kind| self.word_among(kind, "type", &TYPES)) {
            Some("float") => "number",
            Some("int") => "integer",
            Some("bool") => "boolean",
            Some("record") => "object",
            Some(kind) => kind,
            None if node.get("properties").is_some() => "object",
            None if node.get("items").is_some() => "array",
            None => "string",
        };
        let mut schema = Map::from_iter([("type".to_owned(), json!(kind))]);
        for key in ["description", "enum", "default"] {
            schema.extend(
                node.get(key)
                    .map(|value| (key.to_owned(), value.value().to_json())),
            );
        }
        schema.extend(
            node.get("example")
                .map(|value| ("examples".to_owned(), json!([value.value().to_json()]))),
        );
        match kind {
            "array" => drop(
                schema.insert(
                    "items".to_owned(),
                    node.get("items")
                        .map_or(json!({}), |items| self.property(items)),
                ),
            ),
            "object" => self.add_properties(node, &mut schema),
            _ => {}
        }
        schema.into()
    }

    fn add_properties(&mut self, owner: &Node, schema: &mut Map<String, Value>) {
        let Some(written) = owner.get("properties") else {
            return;
        };
        let mut named: Vec<(&str, &Node)> = Vec::new();
        match written.list() {
            None => named.extend(
                self.entries(Some(written), "properties")
                    .iter()
                    .map(|entry| (&*entry.key, &entry.value)),
            ),
            Some(list) => {
                for item in list {
                    match item.get("name").and_then(Node::text) {
                        Some(name) => named.push((name, item)),
                        None => drop(
                            self.problems
                                .error(item.span, "a property in a list needs `name`"),
                        ),
                    }
                }
            }
        }
        if named.is_empty() {
            return;
        }
        let listed = owner
            .get("required")
            .and_then(Node::list)
            .unwrap_or_default();
        let listed: std::collections::HashSet<&str> =
            listed.iter().filter_map(Node::text).collect();
        let required = named
            .iter()
            .filter(|(name, node)| is_true(node.get("required")) || listed.contains(name));
        let required: Vec<&str> = required.map(|(name, _)| *name).collect();
        let properties: Map<_, _> = named
            .iter()
            .map(|(name, node)| ((*name).to_owned(), self.property(node)))
            .collect();
        schema.insert("properties".to_owned(), properties.into());
        schema.insert("required".to_owned(), json!(required));
        schema.insert("additionalProperties".to_owned(), json!(false));
    }
}
