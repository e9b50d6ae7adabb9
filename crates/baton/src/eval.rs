//! `baton eval`: plain Power Fx on the command line.

use std::cell::Cell;
use std::hash::{BuildHasher, RandomState};
use std::io::{BufRead, Write};
use std::process::ExitCode;
use std::time::SystemTime;

use anyhow::Context;
use baton_fx::{Host, Name, Problem, Value, eval_plain};
use serde_json::json;

/// A host with the real clock, real randomness and no variables.
#[derive(Default)]
struct Machine {
    /// Seeded by the operating system; hashing a counter with it gives the random numbers.
    keys: RandomState,
    drawn: Cell<u64>,
}

impl Host for Machine {
    fn read(&self, _: &[Name]) -> Option<(Value, usize)> {
        None
    }

    fn now(&self) -> jiff::Timestamp {
        SystemTime::now().try_into().unwrap_or_default()
    }

    fn random(&self) -> u64 {
        self.keys.hash_one(self.drawn.replace(self.drawn.get() + 1))
    }
}

/// Prints the value of one formula or, with `jsonl`, answers each `{"expr": ...}` line of standard
/// input. One formula exits with 1 if its value is an error, and with 2 if it is refused.
pub fn run(formula: Option<&str>, jsonl: bool) -> anyhow::Result<ExitCode> {
    let host = Machine::default();
    if jsonl {
        return answer_lines(&host).map(|()| ExitCode::SUCCESS);
    }
    let formula = formula.context("give a formula, or --jsonl")?;
    let formula = formula.strip_prefix('=').unwrap_or(formula);
    match eval_plain(formula, &host) {
        Ok(value) => {
            writeln!(std::io::stdout(), "{value}")?;
            Ok(ExitCode::from(u8::from(value.starts_with("Error("))))
        }
        Err(problems) => {
            for problem in &problems {
                eprintln!("error: {}", describe(problem, formula));
            }
            Ok(ExitCode::from(2))
        }
    }
}

fn answer_lines(host: &Machine) -> anyhow::Result<()> {
    let mut output = std::io::stdout().lock();
    for line in std::io::stdin().lock().split(b'\n') {
        let line = line?;
        if !line.trim_ascii().is_empty() {
            writeln!(output, "{}", answer(&line, host))?;
            output.flush()?;
        }
    }
    Ok(())
}

fn answer(line: &[u8], host: &Machine) -> serde_json::Value {
    let request: serde_json::Value = serde_json::from_slice(line).unwrap_or_default();
    let Some(formula) = request["expr"].as_str() else {
        return json!({"error": "request", "message": r#"expected {"expr": "<formula>"}"#});
    };
    match eval_plain(formula, host) {
        Ok(value) => json!({"value": value}),
        Err(problems) => {
            let messages = problems.iter().map(|problem| describe(problem, formula));
            json!({"error": "compile", "message": messages.collect::<Vec<_>>().join("; ")})
        }
    }
}

fn describe(problem: &Problem, formula: &str) -> String {
    let before = formula.get(..problem.span.start).unwrap_or_default();
    let described = format!("{problem} (at character {})", before.chars().count() + 1);
    match &problem.replacement {
        Some(replacement) => format!("{described}; did you mean `{replacement}`?"),
        None => described,
    }
}
