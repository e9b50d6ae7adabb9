use baton_fx::{Dialect, ProblemKind};

use crate::support::{check_plain, problems};

#[test]
fn syntax_and_precedence() {
    check_plain(
        r#"
        7 - 2 - 1 => 4
        -3^2 + 2^1^3 => -7
        4 & 1 + 1 = "42" And Not (1 > 2) => true
        25% * 8 /* a quarter */ // of eight => 2
        {'unit price': 4, 'it''s': 1}.'unit price' => 4
        $"{{{1 + 1}}} ""{$"in{"ner"}"}""" => "{2} ""inner"""
        (1 + => !Syntax
        "open => !Syntax
        {a: 1, a: 2} => !Syntax
        9e40 => !Syntax
    "#,
    );
}

#[test]
fn decimals_are_exact_and_floats_spread() {
    check_plain(
        r#"
        0.7 + 0.1 => 0.8
        2 / 3 => 0.6666666666666666666666666667
        Float(0.7) + 0.1 => 0.7999999999999999
        7e28 * 2 => Numeric
        Float(7e28) * 2 => 1.4E+29
        Decimal(Float(0.7) + 0.1) => 0.8
    "#,
    );
}

#[test]
fn arithmetic_converts_and_comparison_does_not() {
    check_plain(
        r#"
        "4" * true + Blank() => 4
        "four" * 2 => InvalidArgument
        4 = "4" => !Type
        "b" > "a" => !Type
        [Blank() = 0, Blank() < 1] => Table({Value:false},{Value:true})
        ["TEA" in "steam", "TEA" exactin "steam"] => Table({Value:true},{Value:false})
        {n: 2} in [{n: 1}, {n: 2}] => true
    "#,
    );
}

#[test]
fn the_first_branch_sets_the_type() {
    check_plain(
        r#"
        If(1 > 2, 0, "7") => 7
        Switch(2, 1, "one", 2, 22) => "22"
        If(1 > 2, {x: 1}, {y: true}) => {x:Blank(),y:true}
        If(1 > 2, 1, [1]) => !Type
    "#,
    );
}

#[test]
fn errors_are_values() {
    check_plain(
        r#"
        Ln(0) * (5 / 0) => Error(Table({Kind:ErrorKind.Numeric},{Kind:ErrorKind.Div0}))
        {good: 1, bad: 5 / 0}.good => 1
        true Or 5 / 0 > 1 => true
        IfError(5 / 0 + Ln(0), CountRows(AllErrors)) => 2
        Filter([0, 4], 8 / Value > 1) => Table(Error({Kind:ErrorKind.Div0}),{Value:4})
    "#,
    );
}

#[test]
fn inner_names_hide_outer_ones_except_under_as() {
    check_plain(
        "
        With({n: 100}, Sum([{n: 1}, {n: 2}], n)) => 3
        With({n: 100}, Sum([{n: 1}, {n: 2}] As row, n + row.n)) => 203
        Sum([1, 2], IfError(1 / 0, ThisRecord.Value)) => 3
        Sum([1], price) => !UnknownName
    ",
    );
}

#[test]
fn problems_point_at_the_mistake_and_offer_a_fix() {
    for (source, marked, replacement) in [
        (r#""é" & Uper("a")"#, "Uper", "Upper"),
        ("1 == 1", "==", "="),
        ("1 != 2", "!=", "<>"),
        ("true and false", "and", "And"),
        ("{total: 1}.totl", "totl", "total"),
        ("TimeUnit.Day", "Day", "Days"),
    ] {
        let problem = &problems(source, Dialect::Workflow)[0];
        assert_eq!(&source[problem.span.clone()], marked);
        assert_eq!(problem.replacement.as_deref(), Some(replacement));
    }
}

#[test]
fn each_mistake_is_reported_once() {
    let found = problems(
        "Left(1) & Collect(1) & Len({a: 1}) & UserMessage(1)",
        Dialect::Plain,
    );
    let kinds: Vec<_> = found.iter().map(|problem| problem.kind).collect();
    use ProblemKind::{Arguments, Type, UnknownFunction};
    assert_eq!(kinds, [Arguments, UnknownFunction, Type, UnknownFunction]);
    assert_eq!(
        found[0].message,
        "`Left(text, count)` takes 2 arguments, not 1"
    );
    assert_eq!(found[1].message, "the function `Collect` is not supported");
}
