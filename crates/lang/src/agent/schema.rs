//! From an agent's `outputSchema`, in MAF's short form or as plain JSON Schema, to JSON Schema.

use std::collections::HashSet;

use serde_json::{Map, Value, json};

use crate::read::Reader;
use crate::yaml::{Data, Entry, Node};
use crate::{Linked, OutputSchema, truth_of};

const TYPES: [&str; 11] = [
    "string", "number", "integer", "boolean", "array", "object", "null", "float", "int", "bool",
    "record",
];
/// Keys that are rewritten, or that say nothing about a value.
const OWN_KEYS: [&str; 15] = [
    "type",
    "kind",
    "name",
    "required",
    "properties",
    "items",
    "enum",
    "const",
    "default",
    "example",
    "strict",
    "nullable",
    "$schema",
    "$id",
    "$comment",
];
const NUMBER_KEYWORDS: [&str; 5] = [
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
];
/// These say what a value is by means of other schemas.
const COMBINING_KEYWORDS: [&str; 6] = ["$ref", "anyOf", "oneOf", "allOf", "not", "if"];
const OTHER_KEYWORDS: [&str; 32] = [
    "title",
    "description",
    "examples",
    "deprecated",
    "readOnly",
    "writeOnly",
    "format",
    "pattern",
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
    "uniqueItems",
    "prefixItems",
    "contains",
    "minContains",
    "maxContains",
    "unevaluatedItems",
    "minProperties",
    "maxProperties",
    "additionalProperties",
    "unevaluatedProperties",
    "patternProperties",
    "propertyNames",
    "dependentRequired",
    "dependentSchemas",
    "then",
    "else",
    "$defs",
    "definitions",
    "$anchor",
    "contentMediaType",
];

fn is_true(node: Option<&Node>) -> bool {
    node.is_some_and(|node| truth_of(&node.value(), true) == Some(true))
}

fn has_any(node: &Node, keys: &[&str]) -> bool {
    keys.iter().any(|key| node.get(key).is_some())
}

fn mentions(node: &Node, key: &str) -> bool {
    let entries = node
        .map()
        .unwrap_or_default()
        .iter()
        .map(|entry| &entry.value);
    let mut inner = entries.chain(node.list().unwrap_or_default());
    node.get(key).is_some() || inner.any(|node| mentions(node, key))
}

/// The type of a property that names none, unless its other keywords settle that.
fn implied_type(node: &Node) -> Option<&'static str> {
    let allowed = node.get("enum").and_then(Node::list).into_iter().flatten();
    let mut allowed = allowed.chain(node.get("const"));
    match () {
        _ if has_any(node, &["properties"]) => Some("object"),
        _ if has_any(node, &["items", "minItems", "maxItems"]) => Some("array"),
        _ if has_any(node, &NUMBER_KEYWORDS) => Some("number"),
        _ if has_any(node, &COMBINING_KEYWORDS) => None,
        _ if allowed.any(|value| value.value().as_text().is_none()) => None,
        _ => Some("string"),
    }
}

/// Part of a plain JSON Schema. In YAML an unquoted `type: null` is easily meant as the word.
fn verbatim(node: &Node, is_type: bool) -> Value {
    match &node.data {
        _ if is_type && node.is_null() => json!("null"),
        Data::Scalar { .. } => node.json(),
        Data::List(items) => items.iter().map(|item| verbatim(item, is_type)).collect(),
        Data::Map(entries) => (entries.iter())
            .map(|entry| (&*entry.key, verbatim(&entry.value, &*entry.key == "type")))
            .collect(),
    }
}

impl Reader<'_> {
    pub(super) fn output_schema(&mut self, node: &Node) -> OutputSchema {
        self.entries(Some(node), "outputSchema");
        let mut schema = Map::from_iter([("type".to_owned(), json!("object"))]);
        self.add_properties(node, &mut schema);
        self.add_keywords(node, &mut schema);
        // In MAF's form these are examples of single properties, not of the reply.
        schema.shift_remove("examples");
        let schema = Value::from(schema);
        self.link(node.span, Linked::Schema(schema.clone()));
        OutputSchema {
            schema,
            strict: is_true(node.get("strict")),
            is_closed: mentions(node, "additionalProperties"),
        }
    }

    fn types(&mut self, node: &Node) -> Vec<&'static str> {
        let written = node
            .get("type")
            .or(node.get("kind"))
            .or(node.text().map(|_| node));
        let words = written.map(|types| types.list().unwrap_or(std::slice::from_ref(types)));
        let mut word = |node: &Node| match node.is_null() {
            true => Some("null"),
            false => self.word_among(node, "type", &TYPES),
        };
        let standard = |word| match word {
            "float" => "number",
            "int" => "integer",
            "bool" => "boolean",
            "record" => "object",
            word => word,
        };
        let mut types: Vec<_> = match words {
            Some(words) => words.iter().filter_map(&mut word).map(standard).collect(),
            None => implied_type(node).into_iter().collect(),
        };
        if is_true(node.get("nullable")) && !types.is_empty() && !types.contains(&"null") {
            types.push("null");
        }
        types
    }

    fn property(&mut self, node: &Node) -> Value {
        if node.map().is_some_and(<[Entry]>::is_empty) {
            return json!({});
        }
        let (types, mut schema) = (self.types(node), Map::new());
        match types[..] {
            [] => {}
            [only] => drop(schema.insert("type".to_owned(), json!(only))),
            _ => drop(schema.insert("type".to_owned(), json!(types))),
        }
        // A value that the file says is text keeps its spelling.
        let is_text =
            types.contains(&"string") && types.iter().all(|kind| ["string", "null"].contains(kind));
        let value = |node: &Node| {
            node.text()
                .filter(|_| is_text)
                .map_or_else(|| node.json(), Value::from)
        };
        if let Some(allowed) = node.get("enum") {
            let allowed = self.items(Some(allowed), "enum").iter().map(value);
            schema.insert("enum".to_owned(), allowed.collect());
        }
        for key in ["const", "default"] {
            schema.extend(node.get(key).map(|given| (key.to_owned(), value(given))));
        }
        schema.extend(
            node.get("example")
                .map(|example| ("examples".to_owned(), json!([value(example)]))),
        );
        if types.contains(&"array") {
            let items = node.get("items").map(|items| self.property(items));
            schema.insert("items".to_owned(), items.unwrap_or(json!({})));
        }
        if types.contains(&"object") {
            self.add_properties(node, &mut schema);
        }
        self.add_keywords(node, &mut schema);
        schema.into()
    }

    fn add_keywords(&mut self, node: &Node, schema: &mut Map<String, Value>) {
        let keywords = || {
            NUMBER_KEYWORDS
                .into_iter()
                .chain(COMBINING_KEYWORDS)
                .chain(OTHER_KEYWORDS)
        };
        for Entry {
            key,
            key_span,
            value,
        } in node.map().unwrap_or_default()
        {
            match &**key {
                _ if value.is_null() || OWN_KEYS.contains(&&**key) || key.starts_with("x-") => {}
                "title" | "description" | "pattern" if let Some(text) = value.text() => {
                    schema.insert(key.to_string(), text.into());
                }
                _ if keywords().any(|keyword| keyword == &**key) => {
                    schema.insert(key.to_string(), verbatim(value, false));
                }
                _ => {
                    let nearest = self.problems.nearest(key, keywords().chain(OWN_KEYS));
                    let message = format!("a schema has no key `{key}`, so it does nothing");
                    self.problems.note(*key_span, message).instead(nearest);
                }
            }
        }
    }

    fn add_properties(&mut self, owner: &Node, schema: &mut Map<String, Value>) {
        let mut named: Vec<(&str, &Node)> = Vec::new();
        match owner.get("properties").and_then(Node::list) {
            None => named.extend(
                self.entries(owner.get("properties"), "properties")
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
        let listed = owner
            .get("required")
            .and_then(Node::list)
            .into_iter()
            .flatten();
        let flagged = named
            .iter()
            .filter(|(_, node)| is_true(node.get("required")));
        let mut seen = HashSet::new();
        let required: Vec<&str> = (flagged.map(|(name, _)| *name))
            .chain(listed.filter_map(Node::text))
            .filter(|name| seen.insert(*name))
            .collect();
        if !named.is_empty() {
            let properties: Map<_, _> = named
                .iter()
                .map(|(name, node)| ((*name).to_owned(), self.property(node)))
                .collect();
            schema.insert("properties".to_owned(), properties.into());
        }
        if !named.is_empty() || !required.is_empty() {
            schema.insert("required".to_owned(), json!(required));
        }
        // It would forbid the properties that the other schemas bring.
        if !named.is_empty() && !has_any(owner, &COMBINING_KEYWORDS) {
            schema.insert("additionalProperties".to_owned(), json!(false));
        }
    }
}
