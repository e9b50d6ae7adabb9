//! Conditions as rows.

use baton_edit::EditableDocument;
use baton_fx::Value;
use baton_ide::forms::{
    Clause, Condition, DataKind, DataType, Datum, Operand, Reading, Shift, Wanted, is_unfinished,
};
use fastrand::Rng;
use serde_json::json;

use crate::{ask, awkward_text, run};

fn datum(formula: &str) -> Datum {
    Datum::read(formula).unwrap()
}

/// A condition of the reader's reply, as its form reads.
fn in_words(written: &str) -> Option<String> {
    let condition = Condition::read(written)?;
    let row = |clause: &Clause| {
        let subject = std::slice::from_ref(&clause.subject);
        let data = ask("§", |ide, _| ide.data_types(None, subject)).remove(0);
        let (offered, own) = clause.comparisons(&data);
        let operand = clause.operand.as_ref().map(Operand::typed);
        let (label, operand) = (offered[own].label, operand.unwrap_or_default());
        format!("[{}] {label} [{operand}]", clause.subject.label())
    };
    let rows: Vec<_> = condition.rows.iter().flatten().map(row).collect();
    Some(rows.join(if condition.is_any { " or " } else { " and " }))
}

#[test]
fn now_is_compared_by_the_day() {
    let Operand::Data(now) = Wanted::Date.data(datum("Now()"), DataKind::DateTime) else {
        unreachable!()
    };
    let formula = format!("={} = Today()", now.formula());
    assert_eq!(run(&formula, Value::Blank), true.into());
}

#[test]
fn formulas_are_read_as_rows() {
    for (written, words) in [
        (
            "=Local.refund.amount > 100",
            "[refund › amount] is more than [100]",
        ),
        (
            "Local.refund.amount<=-1.50",
            "[refund › amount] is at most [-1.50]",
        ),
        (
            r#"=Local.refund.team = "tech""#,
            "[refund › team] is [tech]",
        ),
        (r#"=inputs.who = "A ""b""""#, r#"[who] is exactly [A "b"]"#),
        (
            "=!IsBlank(System.LastMessageText)",
            "[latest message] is not empty []",
        ),
        (
            "=CountRows(Local.refund.lines) > 2",
            "[refund › lines] has more items than [2]",
        ),
        (
            r#"="a" in inputs.who || (Local.x) Or Not Local.y"#,
            "[who] contains [a] or [x] is yes [] or [y] is no []",
        ),
        (
            "=And(Local.x = true, DateValue(Local.y) < DateAdd(Today(), 3))",
            "[x] is exactly [yes] and [y] is before [today + 3 days]",
        ),
    ] {
        assert_eq!(in_words(written).as_deref(), Some(words), "{written}");
    }
}

#[test]
fn a_formula_that_rows_cannot_show_is_not_read() {
    for written in [
        "=Local.a And Local.b Or Local.c",
        "=Local.a Or Local.b And Local.c",
        "=Local.a > 1 And (Local.b Or Local.c)",
        "=Not(Local.a And Local.b)",
        "=Not(Local.a > 1)",
        "=Not Local.a = 1",
        "=Local.a + 1 > 2",
        "=Local.a > 1 + 2",
        "=Local.a > 1 = true",
        "=Local.a > 50%",
        "=100 < Local.a",
        "=Local.a > 1 // Ask Ada before changing this.",
        "=Local.a /* net */ > 1",
        "=\"a\" exactin Local.a",
        "=Local.a = \"two\nlines\"",
        "=Local.a < Date(2025, 2, 30)",
        "=Lower(Local.a) = \"a\"",
        "=total > 1",
        "=Local.a >",
        "=false",
        "=Coalesce(Local.a, Error(\"Ask Ada.\")) > 1",
    ] {
        assert_eq!(Condition::read(written), None, "{written}");
    }
}

pub fn written(kind: DataKind, label: &str, typed: &str) -> String {
    let data = DataType::from(kind);
    let clause = Clause::about(datum("Local.x"), &data);
    let (offered, _) = clause.comparisons(&data);
    let comparison = offered.into_iter().find(|own| own.label == label).unwrap();
    let mut clause = clause.compared(comparison, &data);
    clause.operand = clause.wanted(&data).read(typed);
    let rows = vec![Some(clause)];
    Condition {
        is_any: false,
        rows,
    }
    .written()
}

#[test]
fn each_row_means_what_it_says() {
    use DataKind::*;
    for (kind, label, typed, holds, fails) in [
        (Number, "is more than", "5,000", json!(5000.5), json!(5000)),
        (Number, "is at least", "$100", json!(100), json!(99)),
        (Number, "is less than", "-1", json!(-2), json!(-1)),
        (Number, "is not", "0", json!(1), json!(0)),
        (Text, "is", "Yes", json!("YES"), json!("yes!")),
        (Text, "is not", "Yes", json!(null), json!("yes")),
        (Text, "is exactly", "=1+1", json!("=1+1"), json!("2")),
        (Text, "contains", "{a}\"", json!("x{A}\"y"), json!("a")),
        (Text, "does not contain", "a", json!("b"), json!("cab")),
        (Text, "starts with", "re:", json!("RE: a"), json!("a re:")),
        (Text, "ends with", ".pdf", json!("a.PDF"), json!(".pdf.txt")),
        (Text, "is more than", "100", json!("101"), json!("99")),
        (
            Text,
            "is before",
            "2025-02-01",
            json!("2025-01-31"),
            json!("2025-02-01"),
        ),
        (Text, "is empty", "", json!(""), json!("a")),
        (YesOrNo, "is no", "", json!(false), json!(true)),
        (Texts, "includes", "a", json!(["b", "a"]), json!(["ab"])),
        (Numbers, "does not include", "2", json!([1]), json!([1, 2])),
        (Table, "has no items", "", json!(null), json!([{"a": 1}])),
        (Table, "has more items than", "1", json!([1, 2]), json!([1])),
    ] {
        let written = written(kind, label, typed);
        let results = [holds, fails].map(|x| run(&written, Value::from_json(&x)));
        assert_eq!(results, [true.into(), false.into()], "{written}");
    }
    let afternoon = Value::DateTime("2025-02-01T15:00".parse().unwrap());
    assert_eq!(
        run(&written(DateTime, "is on", "2025-02-01"), afternoon),
        true.into()
    );
}

#[test]
fn a_choice_is_picked_from_a_list() {
    let team = datum("Local.refund.team");
    let data = ask("§", |ide, _| {
        ide.data_types(None, std::slice::from_ref(&team))
    })
    .remove(0);
    let clause = Clause::about(team, &data);
    let labels: Vec<_> = clause
        .comparisons(&data)
        .0
        .iter()
        .map(|own| own.label)
        .collect();
    assert_eq!(labels, ["is", "is not", "is not empty", "is empty"]);
    assert_eq!(clause.choices(&data), ["billing", "tech"]);
}

#[test]
fn an_unfinished_row_is_kept_and_stops_the_file_from_running() {
    let written = written(DataKind::Number, "is more than", "a lot");
    assert_eq!(in_words(&written).unwrap(), "[x] is more than []");
    let written = written.replace("Local.x", "Local.refund.amount");
    let step = format!("  - kind: If\n    condition: {written}§\n    then: []\n");
    let problems = ask(&step, |ide, _| ide.diagnostics_for_forms());
    let blocking: Vec<_> = problems.iter().filter(|own| own.is_blocking()).collect();
    assert!(
        matches!(blocking[..], [only] if is_unfinished(only)),
        "{problems:?}"
    );
}

fn any_clause(random: &mut Rng) -> Clause {
    use DataKind::*;
    let kinds = [
        Text, Number, YesOrNo, Date, DateTime, Texts, Numbers, Table, Record, Unknown,
    ];
    let paths = [
        "Local.a",
        "Local.a.'unit price'",
        "inputs.'it''s'",
        "Global.'And'",
        "Today()",
    ];
    let data = DataType::from(random.choice(kinds).unwrap());
    let clause = Clause::about(datum(random.choice(paths).unwrap()), &data);
    let clause = clause.compared(random.choice(clause.comparisons(&data).0).unwrap(), &data);
    let wanted = clause.wanted(&data);
    let typed = match wanted {
        Wanted::Number => format!("{}.{}", random.i32(..), random.u8(..)),
        Wanted::Date => format!("{}-02-{}", random.u16(1900..9999), random.u8(10..29)),
        _ => awkward_text(random),
    };
    let operand = match random.u8(..6) {
        _ if wanted == Wanted::Nothing => None,
        0 => None,
        1 => Some(wanted.data(datum(random.choice(paths).unwrap()), Unknown)),
        2 if wanted == Wanted::Date => Some(Operand::Data(Datum {
            shift: random.choice([Shift::Days(-3), Shift::WorkingDays(7)]),
            reading: Reading::Date,
            ..datum("Local.due")
        })),
        _ => Some(wanted.read(&typed).unwrap()),
    };
    clause.against(operand, &data)
}

#[test]
fn any_rows_come_back_from_the_file_as_they_were() {
    let file = "actions:\n  # Kept.\n  - kind: If\n    condition: =true # This too.\n";
    let draft = EditableDocument::read("", file);
    let target = draft
        .step_field(baton_lang::ActionIx(0), "condition")
        .unwrap();
    for seed in 0..3000 {
        let random = &mut Rng::with_seed(seed);
        let count = random.usize(1..5);
        let condition = Condition {
            is_any: count > 1 && random.bool(),
            rows: (0..count)
                .map(|_| (random.u8(..8) > 0).then(|| any_clause(random)))
                .collect(),
        };
        let text = draft.set_field(&target, &condition.written()).unwrap();
        let written = EditableDocument::read("", &text).field_text(&target);
        assert_eq!(
            Condition::read(&written),
            Some(condition),
            "seed {seed}: {text}"
        );
        assert!(
            text.contains("# Kept.") && text.contains("# This too."),
            "{text}"
        );
    }
}

#[test]
fn a_card_says_what_its_form_says() {
    use DataKind::*;
    for (kind, labels, typed, said) in [
        (
            Number,
            "is more than|is at least|is less than|is at most|is|is not",
            "5",
            " 5",
        ),
        (
            Text,
            "is|is not|contains|does not contain|starts with|ends with",
            "a",
            " “a”",
        ),
        (Text, "is empty|is not empty", "", ""),
        (Table, "has items|has no items", "", ""),
        (
            Date,
            "is before|is after|is on or before|is on|is not on",
            "2025-02-01",
            " 2025-02-01",
        ),
    ] {
        for label in labels.split('|') {
            let step = format!(
                "actions:\n- kind: If\n  condition: {}",
                written(kind, label, typed)
            );
            let program = EditableDocument::read("", &step).program;
            assert_eq!(
                program.title(&program.actions[0]),
                format!("If x {label}{said}")
            );
        }
    }
}
