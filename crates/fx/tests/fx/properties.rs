//! Random formulas, from a fixed seed.

use baton_fx::{Dialect, Formula, Value, eval_plain, functions};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::support::{TestHost, run};

const ATOMS: &[&str] = &[
    "0",
    "-1",
    "2.5",
    "79228162514264337593543950335",
    "1e-28",
    "Float(\"-1e308\")",
    "\"\"",
    "\"é🎺\"",
    "\"0.0\"",
    "true",
    "Blank()",
    "1/0",
    "Now()",
    "Date(1,1,1)",
    "Time(-9,0,0)",
    "[]",
    "[2,1]",
    "{id:1}",
    "id",
    "Value",
    "ThisRecord",
    "Local.orders",
    "Local.count",
    "Local.unset",
    "ParseJSON(\"[1,{}]\")",
    "TimeUnit.Months",
    "Color.Red",
];
const OPERATORS: &[&str] = &["+", "-", "*", "/", "^", "&", "=", "<", "in", "And"];

fn formulas() -> impl Strategy<Value = String> {
    let names: Vec<_> = functions().map(|function| function.name).collect();
    select(ATOMS).prop_map(String::from).prop_recursive(2, 6, 3, move |inner| {
        let args = || prop::collection::vec(inner.clone(), 1..4).prop_map(|args| args.join(","));
        prop_oneof![
            6 => (select(names.clone()), args()).prop_map(|(name, args)| format!("{name}({args})")),
            2 => (inner.clone(), select(OPERATORS), inner.clone()).prop_map(|(a, op, b)| format!("({a} {op} {b})")),
            1 => args().prop_map(|items| format!("[{items}]")),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 4000,
        rng_seed: RngSeed::Fixed(1899),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_result_has_its_predicted_kind_and_survives_storage(source in formulas()) {
        if let Ok(formula) = Formula::compile(&source, Dialect::Workflow)
            && let Ok(value) = formula.evaluate(&TestHost::new())
        {
            if let Some(kind) = formula.result_kind().filter(|_| !value.is_blank()) {
                prop_assert_eq!(value.type_name(), kind);
            }
            let stored = serde_json::to_string(&value).unwrap();
            prop_assert_eq!(serde_json::from_str::<Value>(&stored).unwrap(), value);
        }
    }

    #[test]
    fn problems_lie_within_the_source(source in r#"[a1é"'$\{\}()\[\],.:=!/* ]{0,12}"#) {
        for problem in eval_plain(&source, &TestHost::new()).err().unwrap_or_default() {
            prop_assert!(source.get(problem.span).is_some());
        }
    }

    #[test]
    fn a_literal_reads_back(name in "[a-cA' é]{0,3}[a-z]", text in ".{0,8}", whole: i64) {
        let value = Value::from_json(&serde_json::json!({name: [{"text": text, "whole": whole}]}));
        prop_assert_eq!(run(&value.literal()), Ok(value));
    }
}
