//! The shape of the values that a JSON Schema allows.

use baton_fx::Value;
use baton_fx::shape::{FieldShape, Kind, MAX_DEPTH, MAX_FIELDS, Strictness, ValueShape};
use serde_json::Value as Json;

/// A schema that takes more looks than this is unknown. References can make a short one huge.
const MOST_LOOKS: usize = 4 * MAX_FIELDS;

/// These may bring fields that `properties` does not list.
const OPENING: [&str; 5] = [
    "patternProperties",
    "dependentSchemas",
    "if",
    "allOf",
    "$dynamicRef",
];

pub(super) fn shape_of(schema: &Json) -> ValueShape {
    let mut reader = Reader {
        root: schema,
        path: Vec::new(),
        looks: 0,
    };
    let shape = reader.shape(schema);
    match reader.looks > MOST_LOOKS {
        true => ValueShape::UNKNOWN,
        false => shape,
    }
}

struct Reader<'a> {
    root: &'a Json,
    /// The schemas being read. One that is met again inside itself is unknown there.
    path: Vec<&'a Json>,
    looks: usize,
}

impl<'a> Reader<'a> {
    fn shape(&mut self, schema: &'a Json) -> ValueShape {
        self.looks += 1;
        let is_inside_itself = self.path.iter().any(|outer| std::ptr::eq(*outer, schema));
        if is_inside_itself || self.looks > MOST_LOOKS || self.path.len() > 4 * MAX_DEPTH {
            return ValueShape::UNKNOWN;
        }
        self.path.push(schema);
        let shape = self.combined(schema);
        self.path.pop();
        match schema["nullable"] == true {
            true => shape.or_blank(),
            false => shape,
        }
    }

    fn combined(&mut self, schema: &'a Json) -> ValueShape {
        let list = |key| schema.get(key).and_then(Json::as_array).map(Vec::as_slice);
        let (alternatives, reference) = (list("anyOf").or(list("oneOf")), schema["$ref"].as_str());
        if schema.get("properties").is_some() {
            return self.typed(schema, alternatives.is_some() || reference.is_some());
        }
        match (reference, alternatives, list("allOf")) {
            (Some(reference), None, None) => {
                let target = reference
                    .strip_prefix('#')
                    .and_then(|path| self.root.pointer(path));
                target.map_or(ValueShape::UNKNOWN, |target| self.shape(target))
            }
            (None, Some(alternatives), None) => {
                let mut all = ValueShape::NOTHING;
                for alternative in alternatives {
                    all = all.join(&self.shape(alternative));
                    self.looks += all.weight() / 8;
                }
                all
            }
            (None, None, Some([only])) => self.shape(only),
            _ => self.typed(schema, true),
        }
    }

    fn typed(&mut self, schema: &'a Json, is_partial: bool) -> ValueShape {
        let allowed = (schema["enum"].as_array().map(Vec::as_slice))
            .or(schema.get("const").map(std::slice::from_ref));
        if let Some(allowed) = allowed {
            self.looks += allowed.len() / 8;
            let values: Vec<Value> = allowed.iter().map(Value::from_json).collect();
            return ValueShape::among(&values, Strictness::Only);
        }
        let types = match &schema["type"] {
            Json::Array(types) => &types[..],
            Json::Null if schema.get("properties").is_some() => {
                return self.object(schema, is_partial);
            }
            one => std::slice::from_ref(one),
        };
        ValueShape::any_of(types.iter().take(8).map(|name| match name.as_str() {
            Some("string") => Kind::Text.into(),
            Some("number" | "integer") => Kind::Number.into(),
            Some("boolean") => Kind::Boolean.into(),
            Some("null") => ValueShape::BLANK,
            Some("object") => self.object(schema, is_partial),
            Some("array") if schema.get("prefixItems").is_some() => {
                ValueShape::table(ValueShape::UNKNOWN)
            }
            Some("array") => ValueShape::list(self.shape(&schema["items"])),
            _ => ValueShape::UNKNOWN,
        }))
    }

    /// JSON Schema allows other fields unless it says not. Nobody can count on one, though, so only a
    /// schema that speaks of them is open.
    fn object(&mut self, schema: &'a Json, is_partial: bool) -> ValueShape {
        let others = schema.get("additionalProperties");
        let Some(properties) = schema["properties"].as_object() else {
            return ValueShape::record([], is_partial || others != Some(&Json::Bool(false)));
        };
        let required = schema["required"].as_array().into_iter().flatten();
        let required: std::collections::BTreeSet<&str> =
            required.filter_map(Json::as_str).collect();
        self.looks += required.len();
        let is_open = is_partial
            || others.map_or(properties.is_empty(), |others| *others != false)
            || OPENING.iter().any(|key| schema.get(key).is_some())
            || required.iter().any(|name| !properties.contains_key(*name));
        let field = |(name, property): (&String, &'a Json)| {
            let shape = match required.contains(name.as_str()) {
                true => self.shape(property),
                false => self.shape(property).or_blank(),
            };
            let description = property["description"].as_str().map(Into::into);
            (name.as_str().into(), FieldShape { shape, description })
        };
        ValueShape::record(properties.iter().map(field), is_open)
    }
}
