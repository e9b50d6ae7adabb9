use super::*;

fn run(passes: usize, step: &str, restarts: bool) -> Play {
    let source = format!(
        "actions:
- {{kind: SetVariable, variable: v, value: {{rows: [], text: ''}}}}
- {{kind: Foreach, source: '=Sequence({passes})', actions: [{{kind: SetVariable, {step}}}]}}"
    );
    Play::new(plan(&source, &[]), restarts)
}

#[test]
fn a_log_grows_with_a_value_that_a_formula_builds_up() {
    for step in [
        r#"variable: t, value: '=Table(Local.t, {id: item, s: Concat(Sequence(99), "ab")})'"#,
        r#"variable: t, value: '=Table({id: item, s: Concat(Sequence(99), "ab")}, Local.t)'"#,
        r#"variable: t, value: '=Local.t & Concat(Sequence(99), "é")'"#,
        r#"variable: v, value: '={rows: Table(v.rows, {n: item}), text: Concat(Sequence(99), "ab") & v.text}'"#,
    ] {
        let size = |passes| {
            serde_json::to_string(&run(passes, step, false).log)
                .unwrap()
                .len()
        };
        assert!(size(90) < 11 * size(9), "{step}");
        assert_eq!(run(9, step, true).local(), run(9, step, false).local());
    }
}

#[test]
fn parallel_passes_that_change_a_large_value_leave_the_last_ones() {
    let play = play(
        r#"- {kind: SetVariable, variable: base, value: '=Concat(Sequence(300), "-")'}
- {kind: SetVariable, variable: text, value: =base}
- kind: Foreach
  mode: Parallel
  source: [aaa, b]
  actions:
  - {kind: SetVariable, variable: text, value: =item & base}
  - {kind: SetVariable, variable: text, value: =text & item}"#,
    );
    assert_eq!(play.local()["text"], format!("b{}b", "-".repeat(300)));
}
