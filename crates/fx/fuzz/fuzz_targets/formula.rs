//! Any text either fails to compile or runs, in both dialects, and any result survives storage.

#![no_main]

use baton_fx::{Dialect, Formula, Host, Name, Value, eval_plain};

struct Variables;

impl Host for Variables {
    fn read(&self, path: &[Name]) -> Option<(Value, usize)> {
        let json = match &*path[0] {
            "n" => serde_json::json!(2.5),
            "s" => serde_json::json!("é😀 text"),
            "t" => serde_json::json!([{"a": 1, "b": "x"}, {"a": 2}, {"c": [1, null]}]),
            "r" => serde_json::json!({"a": {"b": true}, "role": "user", "text": "hi"}),
            "u" => serde_json::Value::Null,
            _ => return None,
        };
        Some((Value::from_json(&json), 1))
    }

    fn now(&self) -> jiff::Timestamp {
        jiff::Timestamp::UNIX_EPOCH
    }

    fn random(&self) -> u64 {
        0x9e37_79b9_7f4a_7c15
    }
}

libfuzzer_sys::fuzz_target!(|source: &str| {
    for problem in eval_plain(source, &Variables).err().unwrap_or_default() {
        assert!(source.get(problem.span).is_some());
    }
    if let Ok(formula) = Formula::compile(source, Dialect::Workflow)
        && let Ok(value) = formula.evaluate(&Variables)
        && value.size() < 10_000
    {
        let stored = serde_json::to_string(&value).unwrap();
        assert_eq!(serde_json::from_str::<Value>(&stored).unwrap(), value);
        baton_fx::Message::list_from(&value);
    }
});
