//! A play's clock stands at the start of 1970, so a deadline is also a length of time.

use baton_api::RunStatus;

use crate::*;

const HOUR: i64 = 3_600_000;

/// In a zone that is an hour ahead of UTC.
fn started(fields: &str, debug: Option<DebugOptions>) -> Play {
    let source = format!(
        "actions: [{{kind: Wait, id: nap, {fields}}}, {{kind: SendActivity, activity: up}}]"
    );
    let mut play = Play::new(plan(&source, &[]), true);
    let setup = Setup {
        time_zone: Some("Europe/Oslo".into()),
        debug,
        ..Setup::clone(play.run.setup())
    };
    (play.run, play.log) = (Run::new(play.run.plan().clone(), setup.into()), Vec::new());
    play.advance();
    play
}

fn waiting(fields: &str) -> Play {
    started(fields, None)
}

#[test]
fn a_run_stays_running_until_its_time() {
    for (fields, end) in [
        ("duration: PT2H", 2 * HOUR),
        ("duration: 2h 30m", 5 * HOUR / 2),
        ("duration: 1 month", 31 * 24 * HOUR),
        ("duration: '=1 + 2 & \" days\"'", 72 * HOUR),
        ("duration: '=ParseJSON(JSON(\"1h\"))'", HOUR),
        ("until: 1970-01-02", 23 * HOUR),
        ("until: 1970-01-01 09:00", 8 * HOUR),
        ("until: '1970-01-01T09:00Z'", 9 * HOUR),
        ("until: =Today() + 1", 23 * HOUR),
        ("until: '=DateAdd(Now(), 3, TimeUnit.Hours)'", 3 * HOUR),
        ("until: '=\"2 January 1970\"'", 23 * HOUR),
    ] {
        let mut play = waiting(fields);
        let report = play.report();
        assert_eq!(
            (report.status, report.waits_until),
            (RunStatus::Running, Some(end)),
            "{fields}: {:?}",
            report.error
        );
        assert_eq!(play.settle(Outcome::Elapsed).messages(), ["up"]);
    }
}

#[test]
fn a_day_ends_at_the_same_hour_when_the_clocks_change() {
    let zone = baton_fx::time_zone("Europe/Oslo").unwrap();
    let start = baton_lang::wait::moment("2027-03-27 09:00", &zone).unwrap();
    let hours = |length| {
        let end = baton_lang::wait::end_of(length, &start.to_zoned_datetime(zone.clone()));
        end.unwrap().duration_since(start).as_hours()
    };
    assert_eq!([hours("1 day"), hours("24h")], [23, 24]);
}

#[test]
fn a_time_that_has_come_is_no_wait() {
    for fields in ["duration: 0s", "until: 1969-12-31"] {
        assert_eq!(waiting(fields).messages(), ["up"]);
    }
}

#[test]
fn a_bad_time_fails_the_step_and_is_never_skipped() {
    for (fields, words) in [
        ("duration: =Blank()", "with its unit"),
        ("duration: =5", "with its unit"),
        ("duration: '=Time(48, 0, 0)'", "with its unit"),
        ("duration: '=\"-1h\"'", "must not be negative"),
        ("duration: '=\"19000 years\"'", "is too long"),
        ("until: =Blank()", "must be a date"),
        ("until: '=DateAdd(Blank(), 3)'", "must be a date"),
        ("until: '=Time(9, 0, 0)'", "must be a date"),
        ("until: '=\"03/04/2027\"'", "must be a date"),
    ] {
        let error = waiting(fields).error();
        assert!(
            error.starts_with("nap: ") && error.contains(words),
            "{error}"
        );
    }
}

#[test]
fn only_a_test_run_may_skip_it() {
    let play = waiting("duration: 1h");
    let skipped = play.run.settle(1, Outcome::Answer("skip".into()), 0);
    assert_eq!(skipped, Err(Refusal::NotOpen));
    let mut play = started("duration: 1h", Some(DebugOptions::default()));
    assert_eq!(play.answer("skip").messages(), ["up"]);
}

#[test]
fn a_question_beside_it_is_reported_and_can_end_it() {
    let mut play = play(
        "
- kind: Parallel
  branches:
  - actions: [{kind: Question, question: Well?, variable: a}, {kind: EndWorkflow, wholeRun: true}]
  - actions: [{kind: Wait, duration: 1h}, {kind: SendActivity, activity: reminder}]",
    );
    assert_eq!(play.report().question.unwrap().text, "Well?");
    let report = play.answer("yes").report();
    assert_eq!(
        (report.status, report.messages.len()),
        (RunStatus::Completed, 0)
    );
}

#[test]
fn an_answer_can_say_how_long() {
    for answer in ["2:30", "2h 30m"] {
        let mut play = play(
            "
- {kind: Question, question: How long?, variable: length, entity: DurationPrebuiltEntity}
- {kind: Wait, duration: =Local.length}",
        );
        assert_eq!(play.answer(answer).report().waits_until, Some(5 * HOUR / 2));
    }
}
