//! A value that fits a JSON Schema, for the offline stand-in.

use serde_json::{Map, Value, json};

use crate::offline::shorten;

/// Below this depth only what is required is filled in, so that a schema that refers to itself ends.
const FULL_DEPTH: usize = 6;
const GREATEST_DEPTH: usize = 32;
const MOST_VALUES: usize = 10_000;
const LONGEST_TEXT: u64 = 10_000;

/// Among allowed values, one that the input mentions is preferred. A `pattern` is met only by the
/// schema's own `default` or example.
pub(crate) fn sample(schema: &Value, input: &str) -> Value {
    let mut sampler = Sampler {
        root: schema,
        input,
        left: MOST_VALUES,
    };
    sampler.value(schema, 0, 0)
}

struct Sampler<'a> {
    root: &'a Value,
    input: &'a str,
    left: usize,
}

impl Sampler<'_> {
    /// Values with different `variant`s differ where they can, for lists of unique items.
    fn value(&mut self, schema: &Value, depth: usize, variant: usize) -> Value {
        if depth > GREATEST_DEPTH || self.left == 0 {
            return Value::Null;
        }
        self.left -= 1;
        let given = ["const", "default"].iter().find_map(|key| schema.get(key));
        if let Some(allowed) = schema["enum"].as_array() {
            let lower = self.input.to_lowercase();
            let is_mentioned = |word: &str| lower.contains(&word.to_lowercase());
            let mentioned = allowed
                .iter()
                .position(|value| value.as_str().is_some_and(is_mentioned));
            let mut from_there = allowed.iter().cycle().skip(mentioned.unwrap_or(0));
            return from_there.nth(variant).cloned().unwrap_or_default();
        }
        if let Some(given) = given.or(schema["examples"].get(0)) {
            return given.clone();
        }
        if let Some(whole) = self.unfolded(schema, depth) {
            return self.value(&whole, depth + 1, variant);
        }
        match kind_of(schema, depth) {
            "object" => self.object(schema, depth, variant),
            "array" => {
                let fewest = schema["minItems"].as_u64().unwrap_or(0);
                let most = schema["maxItems"].as_u64().unwrap_or(u64::MAX);
                let count = fewest.max(u64::from(depth < FULL_DEPTH)).min(most);
                let items = 0..count.min(self.left as u64) as usize;
                items
                    .map(|place| self.value(&schema["items"], depth + 1, place))
                    .collect()
            }
            "null" => Value::Null,
            "boolean" => json!(variant.is_multiple_of(2)),
            kind @ ("number" | "integer") => number(schema, kind == "integer", variant),
            _ => self.text(schema, variant).into(),
        }
    }

    /// The schema with what it refers to, or the alternative that is taken, written into it.
    fn unfolded(&self, schema: &Value, depth: usize) -> Option<Value> {
        let mut own = schema.as_object()?.clone();
        let (keyword, listed) = ["$ref", "allOf", "anyOf", "oneOf"]
            .into_iter()
            .find_map(|keyword| Some((keyword, own.remove(keyword)?)))?;
        let forms = listed.as_array().into_iter().flatten();
        let parts: Vec<&Value> = match keyword {
            "$ref" => vec![self.root.pointer(listed.as_str()?.strip_prefix('#')?)?],
            "allOf" => forms.collect(),
            _ => {
                let is_second_best =
                    |form: &&Value| (form["type"] == "null") == (depth < FULL_DEPTH);
                forms.min_by_key(is_second_best).into_iter().collect()
            }
        };
        for (keyword, more) in parts.into_iter().filter_map(Value::as_object).flatten() {
            match (own.entry(keyword).or_insert_with(|| more.clone()), more) {
                (Value::Object(known), Value::Object(more)) => known.extend(more.clone()),
                (Value::Array(known), Value::Array(more)) if known != more => {
                    known.extend(more.clone())
                }
                _ => {}
            }
        }
        Some(own.into())
    }

    fn object(&mut self, schema: &Value, depth: usize, variant: usize) -> Value {
        let required = || schema["required"].as_array().into_iter().flatten();
        let mut fields = Map::new();
        for (name, property) in schema["properties"].as_object().into_iter().flatten() {
            if depth < FULL_DEPTH || required().any(|other| other == name) {
                fields.insert(name.clone(), self.value(property, depth + 1, variant));
            }
        }
        fields.into()
    }

    fn text(&self, schema: &Value, variant: usize) -> String {
        let formatted = match schema["format"].as_str().unwrap_or("") {
            "date" => "2025-01-01",
            "time" => "12:00:00Z",
            "date-time" => "2025-01-01T12:00:00Z",
            "duration" => "PT1H",
            "email" => "someone@example.com",
            "hostname" => "example.com",
            "uri" | "url" => "https://example.com/",
            "ipv4" => "192.0.2.1",
            "ipv6" => "2001:db8::1",
            "uuid" => "00000000-0000-4000-8000-000000000000",
            _ => "",
        };
        if !formatted.is_empty() {
            return formatted.to_owned();
        }
        let mut text = shorten(self.input.lines().next().unwrap_or(""), 80);
        if variant > 0 {
            text = format!("{variant} {text}");
        }
        let bound = |keyword: &str, or: u64| {
            schema[keyword].as_u64().unwrap_or(or).min(LONGEST_TEXT) as usize
        };
        let (shortest, longest) = (bound("minLength", 0), bound("maxLength", LONGEST_TEXT));
        format!("{text:.<shortest$.longest$}")
    }
}

fn kind_of(schema: &Value, depth: usize) -> &str {
    match &schema["type"] {
        Value::String(kind) => kind,
        Value::Array(kinds) => {
            let kinds = kinds.iter().filter_map(Value::as_str);
            kinds
                .min_by_key(|kind| (*kind == "null") == (depth < FULL_DEPTH))
                .unwrap_or("")
        }
        _ if schema.get("properties").is_some() => "object",
        _ if schema.get("items").is_some() => "array",
        _ => "string",
    }
}

/// The allowed number that is nearest to 1, by whole steps if there is one.
fn number(schema: &Value, is_whole: bool, variant: usize) -> Value {
    let bound = |keyword: &str| schema[keyword].as_f64();
    let step = bound("multipleOf")
        .filter(|step| *step > 0.0)
        .unwrap_or(1.0);
    let lowest = bound("exclusiveMinimum").map(|low| (low / step).floor() + 1.0);
    let lowest = lowest.or(bound("minimum").map(|low| (low / step).ceil()));
    let highest = bound("exclusiveMaximum").map(|high| (high / step).ceil() - 1.0);
    let highest = highest.or(bound("maximum").map(|high| (high / step).floor()));
    let (lowest, highest) = (lowest.unwrap_or(f64::MIN), highest.unwrap_or(f64::MAX));
    let number = if lowest > highest && !is_whole {
        let ends = ["exclusiveMinimum", "minimum", "exclusiveMaximum", "maximum"].map(bound);
        ends[0]
            .or(ends[1])
            .unwrap_or(0.0)
            .midpoint(ends[2].or(ends[3]).unwrap_or(0.0))
    } else {
        (lowest.max(1.0) + variant as f64).min(highest) * step
    };
    if number.fract() == 0.0 {
        json!(number as i64)
    } else {
        json!(number)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn constraints_alternatives_and_references_are_met() {
        let schema = json!({"type": "object", "$defs": {"code": {"type": "string", "minLength": 6}}, "properties": {
            "age": {"type": ["null", "integer"], "minimum": 18, "multipleOf": 5},
            "share": {"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 1},
            "debt": {"type": "integer", "maximum": -3},
            "day": {"anyOf": [{"type": "null"}, {"type": "string", "format": "date"}]},
            "code": {"$ref": "#/$defs/code"},
            "short": {"type": "string", "maxLength": 2},
            "teams": {"type": "array", "minItems": 2, "uniqueItems": true, "items": {"enum": ["tax", "tech"]}},
        }});
        assert_eq!(
            super::sample(&schema, "tech"),
            json!({"age": 20, "share": 0.5, "debt": -3, "day": "2025-01-01", "code": "tech..", "short": "te", "teams": ["tech", "tax"]})
        );
    }

    #[test]
    fn a_schema_that_refers_to_itself_ends() {
        let tree = json!({"type": "object", "required": ["kids"], "properties": {"kids": {"type": "array", "items": {"$ref": "#"}}}});
        assert_eq!(
            super::sample(&tree, ""),
            json!({"kids": [{"kids": [{"kids": []}]}]})
        );
    }
}
