//! The function reference is made from the declarations, and its examples are true.

use std::path::Path;

use baton_fx::{Dialect, functions};

use crate::support::run;

#[test]
fn every_example_gives_its_result() {
    for function in functions() {
        assert!(
            function.example.contains(&format!("{}(", function.name)),
            "{}",
            function.name
        );
        let result = run(function.example).map(|value| value.literal());
        assert_eq!(
            result.as_deref(),
            Ok(function.result),
            "{}",
            function.example
        );
    }
}

fn reference() -> String {
    let mut page = String::from(
        "# Functions\n\n\
         <!-- Made from crates/fx/src/library by `UPDATE_DOCS=1 cargo test -p baton-fx`. -->\n\n\
         Every function that a formula can call. An argument in square brackets is optional.\n\
         [Formulas](formulas.md) describes the language.\n",
    );
    let mut family = "";
    for function in functions() {
        if std::mem::replace(&mut family, function.family) != family {
            page += &format!("\n## {family}\n\n");
            if function.dialect == Dialect::Workflow {
                page += "These exist in workflows, and not in `baton eval`.\n\n";
            }
            page += "| Function | Gives | Example | Result |\n|---|---|---|---|\n";
        }
        page += &format!(
            "| `{}` | {} | `{}` | `{}` |\n",
            function.signature, function.summary, function.example, function.result
        );
    }
    page
}

#[test]
fn the_reference_is_up_to_date() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/functions.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&path, reference()).unwrap();
    }
    let written = std::fs::read_to_string(&path).unwrap_or_default();
    assert!(
        written == reference(),
        "docs/functions.md is stale: run with UPDATE_DOCS=1"
    );
}
