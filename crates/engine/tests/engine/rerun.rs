use baton_lang::Path;

use crate::*;

fn source(before: &str, divisor: &str) -> String {
    format!(
        "
actions:{before}
- kind: Foreach
  id: each
  source: [1, 2, 3, 4]
  actions:
    - {{kind: InvokeAzureAgent, id: call, agent: Echo, input: =item}}
    - {{kind: SendActivity, id: divide, activity: '={divisor}'}}"
    )
}

/// Goes on under `edited` from the step that failed in the third pass.
fn rerun(edited: &str, edits: Vec<(Path, baton_fx::Value)>) -> Result<Play, String> {
    let original = source("", "6 / (3 - item)");
    let mut old = Play::new(plan(&original, &[]), false);
    old.settle(reply("a"))
        .settle(reply("b"))
        .settle(reply("c"))
        .error();
    let cut = old
        .log
        .iter()
        .rposition(|event| event.start.is_some())
        .unwrap();
    let run = Run::new(
        Arc::new(plan(edited, &[]).after(plan(&original, &[]))),
        old.run.setup().clone(),
    );
    let mut new = Play {
        run,
        log: Vec::new(),
        restarts: true,
    };
    old.log.drain(..cut).for_each(|event| new.record(event));
    new.record(
        new.run
            .rerun(0, edits, 0)
            .map_err(|error| error.to_string())?,
    );
    new.advance();
    Ok(new)
}

#[test]
fn nothing_before_the_step_runs_again() {
    let mut new = rerun(
        &source("\n- {kind: SendActivity, activity: added}", "item * 10"),
        Vec::new(),
    )
    .unwrap();
    assert_eq!(new.prompt()[1], "user: 4");
    assert_eq!(
        new.settle(reply("d")).messages(),
        ["a", "3", "b", "6", "c", "30", "d", "40"]
    );
}

#[test]
fn variables_can_be_edited() {
    let new = rerun(
        &source("", "6 / (3 - item)"),
        vec![(Path::local("item"), 0i64.into())],
    )
    .unwrap();
    assert_eq!(new.messages().last().unwrap(), "2");
}

#[test]
fn a_position_that_is_gone_is_named() {
    let moved = source("", "1").replace("    - {kind: SendActivity", "- {kind: SendActivity");
    assert_eq!(
        rerun(&moved, Vec::new()).err().unwrap(),
        "the edited workflow no longer has the step `divide` in that position"
    );
}
