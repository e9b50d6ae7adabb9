use serde_json::{Value, json};

use crate::harness::baton;
use crate::runs::{ASKING, CALLING};

/// Runs the binary in a folder that holds `flow.yaml`, and gives its exit code and its output.
fn run(source: &str, arguments: &[&str]) -> (i32, String) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("flow.yaml"), source).unwrap();
    let output = baton(folder.path())
        .current_dir(folder.path())
        .env("LANG", "de_DE.UTF-8")
        .args(arguments)
        .output()
        .unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8(output.stdout).unwrap(),
    )
}

fn report(source: &str, arguments: &[&str]) -> (i32, Value) {
    let (code, output) = run(
        source,
        &[&["run", "flow.yaml", "--json"], arguments].concat(),
    );
    (code, serde_json::from_str(&output).unwrap())
}

#[test]
fn each_status_has_its_exit_code() {
    for (source, arguments, code, status) in [
        (
            ASKING,
            &["--answer", "huge", "--answer", "small"][..],
            0,
            "completed",
        ),
        (
            "actions: [{kind: SendActivity, activity: =1/0}]",
            &[],
            1,
            "failed",
        ),
        (ASKING, &["--inputs", "[1]"], 2, "rejected"),
        (CALLING, &[], 2, "rejected"),
        (CALLING, &["--offline"], 0, "completed"),
        (ASKING, &[], 3, "waiting"),
    ] {
        let (actual, report) = report(source, arguments);
        assert_eq!(
            (actual, report["status"].as_str().unwrap()),
            (code, status),
            "{report}"
        );
    }
}

#[test]
fn inputs_and_formulas_are_the_same_in_any_locale() {
    let source = "inputs: {a: number, b: number}\nactions: [{kind: SendActivity, activity: '{inputs.a + inputs.b} {IsBlank(Local.neverSet)}'}]";
    assert_eq!(
        report(
            source,
            &["--inputs", r#"{"a": 1, "b": 0}"#, "--input", "b=0.5"]
        )
        .1["messages"],
        json!(["1.5 True"])
    );
    assert_eq!(
        run(source, &["run", "flow.yaml", "--input", "a=2"]),
        (0, "2 True\n\n".into())
    );
    assert_eq!(run("", &["eval", "-1.5 * 2"]).1.trim().parse(), Ok(-3.0));
}

#[test]
fn check_points_at_the_fault() {
    let (code, output) = run(
        "\u{feff}actions:\r\n  - kind: SendActivity\r\n    id: greet\r\n    activity: =Uper(\"é\")\r\n",
        &["check", "."],
    );
    assert_eq!(code, 2);
    for words in [
        "did you mean `Upper`?",
        "flow.yaml:4:16",
        "^^^^ in the step `greet`",
        "Checked 1 file: 1 error, 0 notes.",
    ] {
        assert!(output.contains(words), "{output}");
    }
    assert_eq!(run(ASKING, &["check", "flow.yaml", "missing.yaml"]).0, 2);
}

#[test]
fn the_examples_have_no_problems() {
    let (code, output) = run(
        "",
        &[
            "check",
            "--json",
            concat!(env!("CARGO_MANIFEST_DIR"), "/../../assets/examples"),
        ],
    );
    assert_eq!(
        (code, serde_json::from_str::<Value>(&output).unwrap()),
        (0, json!({"diagnostics": []}))
    );
}

#[test]
fn the_clock_function_is_in_the_runs_zone() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("clock.yaml");
    std::fs::write(
        &file,
        "actions: [{kind: InvokeFunctionTool, functionName: current_time}]",
    )
    .unwrap();
    let mut command = baton(folder.path());
    command
        .env("WORKFLOW_FUNCTION_ACTIONS_ENABLED", "true")
        .arg("run")
        .arg(file);
    let output = command
        .args(["--time-zone", "Asia/Kolkata"])
        .output()
        .unwrap();
    assert!(
        String::from_utf8_lossy(&output.stdout).contains("+05:30"),
        "{output:?}"
    );
}
