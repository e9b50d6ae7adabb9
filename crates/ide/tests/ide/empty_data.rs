//! What checks and calculations make of data that is empty.

use baton_edit::{EditableDocument, Symbol};
use baton_fx::Value;
use baton_ide::forms::DataKind::{self, *};
use baton_ide::forms::{Clause, Condition, DataType, Datum, Operand, Shift, Wanted, Wording};

use crate::conditions::written;
use crate::{ask, attempt, run};

const EMPTY: &str = "“x” is empty, so it cannot be checked";
const NO_RESULT: &str = "“x” is empty, so this cannot be calculated";

fn about(formula: &str, data: &DataType) -> Clause {
    Clause::about(Datum::read(formula).unwrap(), data)
}

fn only(clause: Clause) -> String {
    let rows = vec![Some(clause)];
    Condition {
        is_any: false,
        rows,
    }
    .written()
}

#[test]
fn a_check_with_no_true_answer_fails_and_names_its_data() {
    for (kind, typed, labels) in [
        (
            Number,
            "100",
            "is more than|is at least|is less than|is at most|is|is not",
        ),
        (Text, "100", "is more than|is at most|is the number"),
        (Unknown, "100", "is less than|is yes"),
        (Date, "2025-02-01", "is before|is after|is on|is not on"),
        (Text, "2025-02-01", "is on or before"),
        (YesOrNo, "", "is yes|is no"),
    ] {
        for label in labels.split('|') {
            let formula = written(kind, label, typed);
            for empty in [Value::Blank, "".into()] {
                assert_eq!(attempt(&formula, empty), Err(EMPTY.to_owned()), "{formula}");
            }
        }
    }
    assert_eq!(run(&written(Number, "is at most", "1"), 0i64), true.into());

    let choice = DataType {
        is_closed: true,
        ..DataKind::Text.into()
    };
    let is_high = about("Local.x", &choice).against(Some(Operand::Text("high".into())), &choice);
    assert_eq!(attempt(&only(is_high), Value::Blank), Err(EMPTY.to_owned()));

    let due = Wanted::Date.data(Datum::read("Local.x").unwrap(), Date);
    let is_early = about("Today()", &Date.into()).against(Some(due), &Date.into());
    assert_eq!(
        attempt(&only(is_early), Value::Blank),
        Err(EMPTY.to_owned())
    );
}

#[test]
fn a_check_for_being_empty_decides_while_it_is_there() {
    let alone = Condition::read(&written(Number, "is more than", "100")).unwrap();
    let mut either = alone.clone();
    either.is_any = true;
    either
        .rows
        .extend(Condition::read("=IsBlank(Local.x)").unwrap().rows);
    either.follow_change(&alone);
    assert_eq!(either.written(), "=Local.x > 100 Or IsBlank(Local.x)");
    assert_eq!(either.fails_if_empty(0, &Number.into()), None);

    let mut again = Condition::read("=Local.x > 100").unwrap();
    again.follow_change(&either);
    assert_eq!(again, alone);
}

#[test]
fn a_formula_that_takes_empty_data_goes_on_doing_so() {
    let (data, counter) = (Number.into(), Condition::read("=Local.x < 3").unwrap());
    assert_eq!(counter.fails_if_empty(0, &data), Some(false));
    let clause = counter.rows[0].clone().unwrap();
    let clause = clause.compared(clause.comparisons(&data).0[3], &data);
    let clause = clause.against(Wanted::Number.read("4"), &data);
    assert_eq!(only(clause), "=Local.x <= 4");
}

#[test]
fn the_checker_still_sees_the_data() {
    let problems = |variable, data: DataType, typed| {
        let clause = about(variable, &data);
        let operand = clause.wanted(&data).read(typed);
        let formula = only(clause.against(operand, &data));
        assert!(formula.contains("Error("), "{formula}");
        ask(
            &format!("  - kind: If\n    condition: {formula}§"),
            |ide, _| ide.diagnostics(),
        )
    };
    assert_eq!(problems("Local.refund.amount", Number.into(), "1"), []);
    assert!(
        problems("Local.refund.total", Number.into(), "1")[0]
            .message
            .contains("no field")
    );
    let choice = DataType {
        is_closed: true,
        ..Text.into()
    };
    assert!(
        problems("Local.refund.team", choice, "sales")[0]
            .message
            .contains("can never be")
    );
}

#[test]
fn the_message_follows_a_rename() {
    let file = |name: &str| {
        let data = Number.into();
        let limit = Wanted::Number.data(Datum::read(&format!("Local.{name}")).unwrap(), Number);
        let formula = only(about(&format!("Local.{name}.net"), &data).against(Some(limit), &data));
        let sum = Wording::SUM.written(&format!("{{Local.{name}}} + 1"));
        format!(
            "actions:\n- kind: If\n  condition: {formula}\n- kind: SetVariable\n  variable: n\n  value: {sum}\n"
        )
    };
    let symbol = Symbol::Variable {
        space: "Local".into(),
        name: "old_sum".into(),
    };
    let renamed = EditableDocument::read("", &file("old_sum")).rename(&symbol, "new_total");
    assert_eq!(renamed.unwrap(), file("new_total"));
}

#[test]
fn a_calculation_fails_and_names_its_data() {
    for (shown, result) in [
        ("{Local.x} + 5", 12i64),
        ("-({Local.x}+2)*{Value(Local.x)}", -63),
    ] {
        let written = Wording::SUM.written(shown);
        assert_eq!(run(&written, 7i64), result.into());
        for empty in [Value::Blank, "".into()] {
            assert_eq!(attempt(&written, empty), Err(NO_RESULT.to_owned()));
        }
        assert_eq!(Wording::Value("Concat").keeping(&written), Wording::SUM);
        assert_eq!(Wording::SUM.shown(&written), shown);
    }
    assert_eq!(
        run(&Wording::SUM.written("{Local.x} + 5"), 0i64),
        5i64.into()
    );
    let count = Wording::SUM.written("{CountRows(Local.x)} + 1");
    assert_eq!(count, "=CountRows(Local.x) + 1");
}

#[test]
fn days_are_not_added_to_an_empty_date() {
    let date = Datum::read("Local.x").unwrap();
    let as_it_is = &date.formats(Date)[0];
    for shift in [Shift::Days(3), Shift::WorkingDays(3)] {
        let later = date.in_format(as_it_is, Some(shift));
        let formula = format!("={}", later.formula());
        assert_eq!(run(&formula, "2025-02-03").to_json(), "2025-02-06");
        assert_eq!(attempt(&formula, Value::Blank), Err(NO_RESULT.to_owned()));
        assert_eq!(Datum::read(&later.formula()), Some(later.clone()));
        assert_eq!(later.in_format(as_it_is, None), date);
    }
    let lenient = Datum::read("DateAdd(DateValue(Local.x), 3)").unwrap();
    assert!(!lenient.in_format(as_it_is, Some(Shift::Days(4))).is_needed);
}
