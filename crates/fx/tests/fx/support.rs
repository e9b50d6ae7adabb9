use std::cell::Cell;

use baton_fx::{Dialect, Formula, Host, Name, Problem, Value, eval_plain};
use serde_json::json;

/// Variables under `Local`, a stopped clock, and a fixed series of random numbers.
pub struct TestHost {
    pub local: Value,
    pub zone: &'static str,
    drawn: Cell<u64>,
}

impl TestHost {
    pub fn new() -> Self {
        let local = json!({
            "count": 3,
            "name": "Ada",
            "digits": "5",
            "tags": ["red", "green"],
            "orders": [{"id": 1, "total": 9.5, "note": "gift"}, {"id": 2, "total": 20}],
            "reply": {"content-type": "text/plain"},
        });
        Self {
            local: Value::from_json(&local),
            zone: "UTC",
            drawn: Cell::new(0),
        }
    }
}

impl Host for TestHost {
    fn read(&self, path: &[Name]) -> Option<(Value, usize)> {
        (&*path[0] == "Local").then(|| (self.local.clone(), 1))
    }

    fn now(&self) -> jiff::Timestamp {
        "2025-03-04T05:06:07Z".parse().unwrap()
    }

    fn time_zone(&self) -> jiff::tz::TimeZone {
        baton_fx::time_zone(self.zone).unwrap()
    }

    fn random(&self) -> u64 {
        self.drawn.set(self.drawn.get() + 1);
        self.drawn.get().wrapping_mul(0x9e37_79b9_7f4a_7c15)
    }
}

/// The value of a workflow's formula, or the message that it fails with.
pub fn run(source: &str) -> Result<Value, String> {
    let formula = Formula::compile(source, Dialect::Workflow).map_err(|all| all[0].to_string())?;
    formula
        .evaluate(&TestHost::new())
        .map_err(|error| error.to_string())
}

pub fn problems(source: &str, dialect: Dialect) -> Vec<Problem> {
    Formula::compile(source, dialect).expect_err(source)
}

/// Checks lines of `formula => result`.
pub fn check_lines(lines: &str, result: impl Fn(&str) -> String) {
    let mut wrong = Vec::new();
    for line in lines.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let (source, expected) = line.rsplit_once(" => ").expect(line);
        let found = result(source);
        wrong.extend((found != expected).then(|| format!("{line}, but it is {found}")));
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// In plain Power Fx. An error is written as its kind, and so is a problem, after `!`.
pub fn check_plain(lines: &str) {
    check_in_zone("UTC", lines);
}

pub fn check_in_zone(zone: &'static str, lines: &str) {
    let host = TestHost {
        zone,
        ..TestHost::new()
    };
    check_lines(lines, |source| match eval_plain(source, &host) {
        Ok(value) => {
            let kind = value.strip_prefix("Error({Kind:ErrorKind.");
            kind.map_or(&*value, |kind| kind.trim_end_matches("})"))
                .to_owned()
        }
        Err(problems) => format!("!{:?}", problems[0].kind),
    });
}

/// In a workflow. A failure is written as its message, after `!`.
pub fn check_workflow(lines: &str) {
    check_lines(lines, |source| {
        run(source).map_or_else(|message| format!("!{message}"), |value| value.literal())
    });
}
