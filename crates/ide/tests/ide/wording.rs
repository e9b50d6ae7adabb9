//! Text with data in it, and the formats of that data.

use baton_edit::EditableDocument;
use baton_fx::Value;
use baton_ide::forms::{DataKind, Datum, Shift, Wording};
use baton_lang::ActionIx;
use serde_json::json;

use crate::{NOW, awkward_text, run};

const VALUE: Wording = Wording::Value("Concat");

#[test]
fn data_is_written_as_microsofts_runtimes_read_it() {
    let money = r#"Pay {Text(Local.x, "$0")}"#;
    for (wording, shown, written) in [
        (Wording::Activity, "Pay {Local.x}", "Pay {Local.x}"),
        (
            Wording::Activity,
            money,
            r#"=Concat("Pay ", Text(Local.x, "$0"))"#,
        ),
        (Wording::Template, money, money),
        (
            Wording::Prompt,
            "{Local.x} \"ok\"?",
            r#"=Concat("", Local.x, " ""ok""?")"#,
        ),
        (
            Wording::Prompt,
            "{Local.x} {1 + Local.x}",
            "{Local.x} {1 + Local.x}",
        ),
        (VALUE, "{Local.x}", "=Local.x"),
        (VALUE, "{a} {Today()}", r#"=Concat("{a} ", Today())"#),
        (VALUE, "{a: 1}", "{a: 1}"),
        (VALUE, "=Local.x + 1", "=Local.x + 1"),
        (
            VALUE,
            r#"=Concat(Local.x, "a")"#,
            r#"=Concat(Local.x, "a")"#,
        ),
        (
            VALUE,
            r#"=Concat("{Local.x}", Local.x)"#,
            r#"=Concat("{Local.x}", Local.x)"#,
        ),
        (
            VALUE,
            r#"=Concat("=", Local.x)"#,
            r#"=Concat("=", Local.x)"#,
        ),
        (VALUE, "=Local.x // Net.", "=Local.x // Net."),
    ] {
        assert_eq!(wording.written(shown), written);
        assert_eq!(wording.shown(written), shown);
    }
}

#[test]
fn a_field_keeps_the_spelling_and_the_meaning_that_it_has() {
    let wording = |step: &str, key| {
        let draft = EditableDocument::read("", step);
        let target = draft.step_field(ActionIx(0), key).unwrap();
        Wording::usual(&draft, &target).keeping(&draft.field_text(&target))
    };
    let question = "actions: [{kind: Question, question: 'Pay {Local.x}?'}]";
    assert_eq!(wording(question, "question"), Wording::Template);
    let literal = "actions: [{kind: SetVariable, value: 'Pay {Local.x}'}]";
    assert_eq!(wording(literal, "value"), Wording::Verbatim);
    assert_eq!(
        wording("actions: [{kind: send, text: a}]", "text"),
        Wording::Verbatim
    );
    let for_net = "trigger: {actions: [{kind: Question, question: a}]}";
    assert_eq!(wording(for_net, "question"), Wording::Template);
}

#[test]
fn text_around_data_stays_text() {
    for seed in 0..2000 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let (before, after) = (awkward_text(random), awkward_text(random));
        let shown = format!("x{before} {{Local.x}} {after}");
        // Braces that happen to surround a variable are data too.
        if VALUE.chips(&shown).len() == 1 {
            let written = VALUE.written(&shown);
            assert_eq!(
                run(&written, 7i64),
                format!("x{before} 7 {after}").as_str().into()
            );
            assert_eq!(VALUE.shown(&written), shown, "seed {seed}");
        }
    }
}

#[test]
fn a_preview_is_what_a_run_gives() {
    use DataKind::*;
    let x = Datum::read("Local.x").unwrap();
    let mut count = 0;
    for (datum, kind, value) in [
        (&x, Number, Value::from_json(&json!(1234.567))),
        (&x, Text, "5000".into()),
        (&x, Text, "2025-03-08".into()),
        (&x, Date, Value::Date("2025-03-08".parse().unwrap())),
        (&x, DateTime, Value::DateTime(NOW.parse().unwrap())),
        (&x, YesOrNo, true.into()),
        (&x, Texts, Value::from_json(&json!(["a", "b"]))),
        (&Datum::read("Today()").unwrap(), Date, Value::Blank),
        (&Datum::read("Now()").unwrap(), DateTime, Value::Blank),
    ] {
        for format in datum.formats(kind) {
            for shift in [None, Some(Shift::Days(-40)), Some(Shift::WorkingDays(3))] {
                let datum = datum.in_format(&format, shift);
                let formula = datum.formula();
                assert_eq!(Datum::read(&formula).as_ref(), Some(&datum));
                if let Some(shown) = datum.shown(Some(&value), NOW) {
                    assert_eq!(run(&format!("={formula}"), value.clone()).render(), shown);
                    count += 1;
                }
            }
        }
    }
    assert!(count > 130, "{count}");
}

#[test]
fn a_date_that_is_missing_reads_as_nothing() {
    let date = Datum::read("Local.x").unwrap().for_reading(DataKind::Date);
    let formula = format!("={}", date.formula());
    assert_eq!(run(&formula, Value::Blank).render(), "");
    assert_eq!(run(&formula, "2025-03-08").render(), "8 March 2025");
}

#[test]
fn working_days_pass_over_weekends() {
    let after = |start: &str, count| {
        let datum = Datum {
            shift: Some(Shift::WorkingDays(count)),
            ..Datum::read("DateValue(Local.x)").unwrap()
        };
        let result = run(&format!("={}", datum.formula()), start).render();
        assert_eq!(datum.shown(Some(&start.into()), NOW), Some(result.clone()));
        result
    };
    assert_eq!(after("2025-01-17", 1), "2025-01-20");
    assert_eq!(after("2025-01-18", 5), "2025-01-24");
    for day in 13..=19 {
        (1..=22).for_each(|count| drop(after(&format!("2025-01-{day}"), count)));
    }
}

#[test]
fn a_space_beside_data_leaves_its_type_alone() {
    assert_eq!(VALUE.written(" {Local.x} "), "=Local.x");
}

#[test]
fn data_and_signs_can_become_a_sum() {
    assert!(VALUE.looks_like_sum("{Local.x} + 1"));
    assert!(!VALUE.looks_like_sum("{Local.x} +"));
    assert!(!VALUE.looks_like_sum("{Local.x} - done"));
    let lenient = Wording::Sum {
        fails_if_empty: false,
    };
    for (shown, written) in [
        ("{Local.x} + 1", "=Local.x + 1"),
        (
            "-({Local.x}+2)*{Value(Local.y.z)}",
            "=-(Local.x+2)*Value(Local.y.z)",
        ),
    ] {
        assert_eq!(lenient.written(shown), written);
        assert_eq!(VALUE.keeping(written), lenient);
        assert_eq!(lenient.shown(written), shown);
    }
    // Half a sum is a mistake in the file, and never text.
    assert_eq!(lenient.written("{Local.x} +"), "=Local.x +");
    for formula in [
        "=1 + 2",
        "=Local.x & 1",
        "=Local.x + Len(Local.y)",
        "=Local.x + 1 // Why.",
    ] {
        assert_eq!(VALUE.keeping(formula).shown(formula), formula);
    }
}

#[test]
fn text_can_start_with_an_equals_sign() {
    for usual in [VALUE, Wording::Activity, Wording::Prompt, Wording::Template] {
        for (shown, sent) in [
            ("=== \"A\"\n===", "=== \"A\"\n==="),
            ("=> {Local.x}!", "=> 7!"),
        ] {
            let written = usual.quoted().written(shown);
            assert_eq!(run(&written, 7i64), sent.into());
            assert_eq!(usual.keeping(&written).shown(&written), shown);
        }
        assert_eq!(usual.keeping("=\"a\""), usual);
    }
}

#[test]
fn a_variable_is_shown_by_its_name_where_that_means_the_same() {
    assert_eq!(Wording::Name.shown("Local.total"), "total");
    for path in ["Local.order.total", "Global.n", "Local.System", "Local."] {
        assert_eq!(Wording::Name.shown(path), path);
    }
}
