use baton_fx::{Dialect, Formula};

use crate::support::{check_workflow, run};

#[test]
fn what_is_unset_is_blank() {
    check_workflow(
        "
        Local.unset + 1 => 1
        Local.unset.a.b => Blank()
        CountRows(Local.unset) => 0
        Table(Local.unset, {id: 1}) => Table({id: 1})
        Local.name.first => !cannot read the field `first` of text
        IfError(stranger, 1) => !unknown name `stranger`
    ",
    );
}

#[test]
fn types_are_decided_when_running() {
    check_workflow(
        r#"
        Local.digits + Local.count => 8
        Local.digits = 5 => !cannot compare text with a number
        Local.digits < 13 => !only numbers and dates have an order; found text and a number
        If(Local.count > 1, Local.name, 0) => "Ada"
        Local.reply.'content-type' => "text/plain"
        "RED" in Local.tags => true
        Upper(Local.tags) => Table({Value: "RED"}, {Value: "GREEN"})
        Filter(Local.name, true) => !expected a table, found text
    "#,
    );
}

#[test]
fn columns_are_found_when_running() {
    check_workflow(
        r#"
        Sum(Local.orders, total * Local.count) => 88.5
        LookUp(Local.orders, IsBlank(note)).id => 2
        With({id: 7, rate: 2}, Sum(Local.orders, id * rate)) => 6
        Search(Local.orders, "GIF", note) => Table({id: 1, total: 9.5, note: "gift"})
        Filter(Local.orders, totl > 1) => !unknown name `totl`
        Max(Local.count, 8) => 8
        Max(Local.unset, 8) => 8
        Max(Local.unset, total) => Blank()
    "#,
    );
}

#[test]
fn concat_has_two_forms() {
    check_workflow(
        r#"
        Concat(Local.tags, Value, "+") => "red+green"
        Concat("n=", 1.50 * 2, ", ", true, Local.unset) => "n=3.00, True"
        Concat(Local.name, "!", Local.count) => "Ada!3"
        Concat(Local.unset, "!", Local.count) => "!3"
        Concat(Local.unset, note, ", ") => ""
        Concat(Local.unset, ThisRecord.note, ", ") => ""
        Concat(Local.orders, Concat(Local.name, ThisRecord.id), " ") => "Ada1 Ada2"
    "#,
    );
}

#[test]
fn messages() {
    check_workflow(
        r#"
        UserMessage("") => Blank()
        AgentMessage(Local.name).text & AgentMessage(1).role => "Adaassistant"
        MessageText([UserMessage(" a "), UserMessage(""), "b"]) = "a" & Char(10) & "b" => true
        Concat("> ", UserMessage("hi")) => "> hi"
    "#,
    );
}

#[test]
fn results_hold_only_plain_values() {
    check_workflow(
        r#"
        ParseJSON("{""b"": [1], ""a"": null}") => {b: Table({Value: 1}), a: Blank()}
        Filter(ParseJSON("[{""n"": 1}, {""n"": 2}]"), n > 1) => Table({n: 2})
        {unit: TimeUnit.Hours, at: Time(25, 0, 0)} => {unit: "Hours", at: Time(1, 0, 0, 0)}
        DateAdd(Today(), 3, TimeUnit.Hours) => DateTime(2025, 3, 4, 3, 0, 0, 0)
        [{n: 1 / 0}] => !Invalid operation: division by zero.
    "#,
    );
}

#[test]
fn chance_comes_only_from_the_host() {
    let source = "{id: GUID(), other: GUID(), share: Rand(), order: Shuffle(Sequence(9))}";
    let value = run(source).unwrap();
    assert_eq!(run(source).unwrap(), value);
    assert_ne!(value.field("id"), value.field("other"));
}

#[test]
fn references_are_the_free_paths() {
    let source = "With({k: Local.a.b}, Filter(Local.rows, price > k.c And TimeUnit.Days = Env.U))";
    let formula = Formula::compile(source, Dialect::Workflow).unwrap();
    let found: Vec<_> = (formula.references().iter())
        .inspect(|reference| assert_eq!(source[reference.span.clone()], reference.path.join(".")))
        .map(|reference| (&source[reference.span.clone()], reference.in_row_scope))
        .collect();
    assert_eq!(
        found,
        [
            ("Local.a.b", false),
            ("Local.rows", false),
            ("price", true),
            ("Env.U", true)
        ]
    );
    assert!(formula.has_calls());
}

#[test]
fn the_result_kind_is_given_where_it_is_certain() {
    let kind = |source| {
        Formula::compile(source, Dialect::Workflow)
            .unwrap()
            .result_kind()
    };
    assert_eq!(kind("Local.a > 1"), Some("a Boolean"));
    assert_eq!(kind("Local.a & 1"), Some("text"));
    assert_eq!(kind("Local.a + 1"), None);
}
