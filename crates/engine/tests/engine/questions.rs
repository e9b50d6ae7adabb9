use serde_json::json;

use crate::*;

#[test]
fn a_question_in_a_loop_survives_restarts_with_nothing_run_twice() {
    let mut play = play(
        "
- kind: Foreach
  id: each
  source: [a, b, c]
  actions:
    - {kind: SendActivity, id: say, activity: =item}
    - {kind: Question, id: ask, question: '{item}?', variable: answer}",
    );
    for expected in ["a?", "b?", "c?"] {
        assert_eq!(play.report().question.unwrap().text, expected);
        play.answer("yes");
    }
    assert_eq!(
        play.report().steps,
        ["each", "say", "ask", "say", "ask", "say", "ask"]
    );
}

#[test]
fn closed_choices() {
    let asked = play(
        "- {kind: Question, question: Size?, variable: size, choices: [{value: s, label: Small}, 007], default: m, allowFreeText: false}",
    );
    for (answer, stored) in [("Small", "s"), ("007", "007"), ("  ", "m"), ("m", "m")] {
        assert_eq!(
            asked.clone().answer(answer).local(),
            json!({"size": stored})
        );
    }
    let refusal = asked
        .run
        .settle(1, Outcome::Answer("huge".into()), 0)
        .unwrap_err();
    assert_eq!(
        refusal,
        Refusal::Unacceptable("the answer must be one of: Small, 007".into())
    );
    assert_eq!(
        asked
            .clone()
            .answer("s")
            .run
            .settle(1, Outcome::Answer("s".into()), 0),
        Err(Refusal::NotOpen)
    );
}

#[test]
fn an_entity_asks_again_and_then_gives_up() {
    let asked = play(
        "- {kind: Question, question: Age?, variable: age, entity: NumberPrebuiltEntity, default: 1, defaultValueResponse: Never mind}",
    );
    assert_eq!(
        asked.clone().answer("old").answer("42").local(),
        json!({"age": 42})
    );
    let mut spent = asked.clone();
    assert_eq!(
        spent.answer("old").answer("older").messages(),
        ["Invalid response", "Invalid response", "Never mind"]
    );
    assert_eq!(spent.local(), json!({"age": 1}));
}

#[test]
fn a_confirmation_stores_a_boolean() {
    let asked = play("- {kind: Confirmation, text: Sure?, noLabel: Stop}");
    for (answer, stored) in [("Yes", true), ("true", true), ("Stop", false)] {
        assert_eq!(
            asked.clone().answer(answer).local(),
            json!({"confirmed": stored})
        );
    }
}

#[test]
fn a_question_that_runs_out_of_time_takes_its_default_or_fails() {
    let ask = |more| {
        play(&format!(
            "- {{kind: Question, id: ask, question: Well?, variable: a, timeoutInMilliseconds: 50{more}}}"
        ))
    };
    assert_eq!(ask("").run.next_deadline(), Some((50, 1)));
    assert_eq!(
        ask(", default: fine").settle(Outcome::Elapsed).local(),
        json!({"a": "fine"})
    );
    assert!(
        ask("")
            .settle(Outcome::Elapsed)
            .error()
            .contains("no default")
    );
}

#[test]
fn a_choice_matches_in_any_case_unless_that_tells_two_apart() {
    let asked = play(
        "- {kind: Question, question: Where?, variable: v, allowFreeText: false, choices: [Straße, {value: e, label: Évora}, İzmir, MB, Mb]}",
    );
    for (answer, stored) in [
        (" STRASSE ", "Straße"),
        ("e\u{301}vora", "e"),
        ("izmir", "İzmir"),
        ("Mb ", "Mb"),
    ] {
        assert_eq!(asked.clone().answer(answer).local(), json!({"v": stored}));
    }
    for answer in ["mb", "Evora"] {
        assert!(
            asked
                .run
                .settle(1, Outcome::Answer(answer.into()), 0)
                .is_err(),
            "{answer}"
        );
    }
}

fn ask_for(entity: &str) -> Play {
    play(&format!(
        "- {{kind: Question, question: Well?, variable: v, entity: {entity}PrebuiltEntity}}"
    ))
}

#[test]
fn an_answer_in_doubt_is_asked_for_again_with_the_cause() {
    let mut asked = ask_for("Date");
    let said = asked.answer("03/04/2024").messages();
    assert!(said[1].contains("which number is the day"), "{said:?}");
    assert_eq!(
        asked.answer("3 April 2024").local(),
        json!({"v": "2024-04-03"})
    );
}

#[test]
fn a_quantity_is_text_that_value_reads() {
    assert_eq!(
        ask_for("Money").answer("-1.234,50 €").local(),
        json!({"v": "-1234.50"})
    );
}

#[test]
fn addresses_are_checked() {
    for (entity, good, bad) in [
        (
            "Email",
            "ada@example.com o'neil+x@mail.example.org åse@blåbær.example",
            "ada@example,com ada@example ada@example..com ada@example.com. a..b@example.com a,b@example.com <ada@example.com> mailto:ada@example.com ada@-x.com a@b@example.com",
        ),
        (
            "URL",
            "https://example.com/a?b=c,d http://localhost:8080 http://[::1]/ https://blåbær.example",
            "example.com https://example,com https:// https://example..com http://example.com:port https:example.com mailto:ada@example.com",
        ),
    ] {
        let asked = ask_for(entity);
        for answer in good.split(' ') {
            assert_eq!(asked.clone().answer(answer).local(), json!({"v": answer}));
        }
        for answer in bad.split(' ') {
            assert_eq!(
                asked.clone().answer(answer).messages(),
                ["Invalid response"],
                "{answer}"
            );
        }
    }
}

#[test]
fn a_time_with_no_zone_keeps_its_hour() {
    let stored = |entity| ask_for(entity).answer("2025-06-05T09:00+02:00").local()["v"].take();
    assert_eq!(
        ["DateTime", "DateTimeNoTimeZone"].map(stored),
        ["2025-06-05T07:00:00", "2025-06-05T09:00:00"]
    );
}
