//! Times the evaluation of compiled formulas: `cargo run --release -p baton-fx --example timing`.

use std::hint::black_box;
use std::time::Instant;

use baton_fx::{Dialect, Formula, Host, Name, Record, Value};

struct Locals(Record);

impl Host for Locals {
    fn read(&self, path: &[Name]) -> Option<(Value, usize)> {
        Some((self.0.get(path.get(1)?)?.clone(), 2))
    }

    fn now(&self) -> jiff::Timestamp {
        jiff::Timestamp::UNIX_EPOCH
    }

    fn random(&self) -> u64 {
        0
    }
}

fn main() {
    let rows = (0..1000_i64).map(|n| Value::from_json(&serde_json::json!({"n": n})));
    let host = Locals(Record::from_iter([
        ("i".into(), 41_i64.into()),
        ("rows".into(), Value::Table(rows.collect())),
    ]));
    for (source, rounds) in [
        ("Local.i + 1", 1_000_000),
        (
            r#"If(Mod(Local.i, 2) = 1, "odd " & Local.i, "even")"#,
            200_000,
        ),
        ("Sum(Filter(Local.rows, n > Local.i), n)", 500),
    ] {
        let formula = Formula::compile(source, Dialect::Workflow).expect("a valid formula");
        let batch = |_| {
            let start = Instant::now();
            for _ in 0..rounds {
                black_box(formula.evaluate(black_box(&host)).expect("a value"));
            }
            start.elapsed() / rounds
        };
        println!(
            "{:>10?}  {source}",
            (0..7).map(batch).min().unwrap_or_default()
        );
    }
}
