use baton_fx::MAX_NESTING;

use crate::support::run;

fn assert_refused(source: &str, limit: &str) {
    let message = run(source).expect_err("a refusal");
    assert!(message.contains(limit), "{message}");
}

fn nested(open: &str, core: &str, close: &str, depth: usize) -> String {
    [&open.repeat(depth), core, &close.repeat(depth)].concat()
}

fn on_a_small_stack(test: fn()) {
    std::thread::Builder::new()
        .stack_size(2 << 20)
        .spawn(test)
        .unwrap()
        .join()
        .unwrap();
}

#[test]
fn nesting_works_up_to_the_limit_and_is_refused_past_it() {
    on_a_small_stack(|| {
        for (open, close) in [
            ("(", ")"),
            ("-", ""),
            ("Abs(", ")"),
            ("1 * (", ")"),
            ("If(true, 0 + ", ")"),
            ("{a: ", "}.a"),
            ("$\"{", "}\""),
            ("IfError(1 / 0, ", ")"),
            ("Concat(Local.unset, ", ")"),
            ("Sum(Local.one, 0 + ", ")"),
            ("With(Local.reply, 0 + ", ")"),
            ("LookUp(Local.tags, true, 0 + ", ")"),
        ] {
            let value = run(&nested(open, "1", close, MAX_NESTING));
            assert_eq!(value.map(|value| value.render()), Ok("1".into()), "{open}");
            assert_refused(&nested(open, "1", close, 50_000), "nested");
        }
        for (open, close) in [
            ("1^1^1^", ""),
            ("", "%%%"),
            ("(", ")%%%"),
            ("1||1&&1=1&1+1*(", ")"),
        ] {
            assert_refused(&nested(open, "1", close, MAX_NESTING), "nested");
        }
    });
}

#[test]
fn row_functions_nest_to_the_limit() {
    on_a_small_stack(|| {
        for (open, close) in [
            ("Sum(one, 0 + ", ")"),
            ("Concat(one, \"\" & ", ")"),
            ("CountIf(one, 0 + ", ")"),
        ] {
            let inner = nested(open, "1", close, MAX_NESTING - 1);
            assert_eq!(
                run(&format!("With({{one: [1]}}, {inner})"))
                    .unwrap()
                    .render(),
                "1"
            );
        }
        // The innermost call runs, and the next one out fails on being given a table.
        for open in ["AddColumns(t, x, ", "Sort(t, ", "Distinct(t, "] {
            let inner = nested(&format!("{open}1 & "), "1", ")", MAX_NESTING - 1);
            let source = format!("With({{t: FirstN(Local.tags, 1)}}, {inner})");
            assert_refused(&source, "expected text, found a table");
        }
    });
}

#[test]
fn long_flat_formulas_are_not_nested() {
    on_a_small_stack(|| {
        assert_eq!(
            run(&nested("1+", "1", "", 50_000)).unwrap().render(),
            "50001"
        );
        assert_eq!(
            run(&nested("\"ab\"&", "1", "", 50_000))
                .unwrap()
                .render()
                .len(),
            100_001
        );
        assert!(run(&nested("", "Local", ".a", 50_000)).unwrap().is_blank());
    });
}

#[test]
fn runaway_work_is_refused_and_cannot_be_caught() {
    for source in [
        "ForAll(Sequence(50000), ForAll(Sequence(50000), Sequence(50000)))",
        "With({t: Sequence(9000)}, Sum(t, Sum(t, 1)))",
        "Sequence(1e20)",
        r#"IsMatch("aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!", "^(a+)+$")"#,
    ] {
        assert_refused(&format!("IfError(IsError({source}), false)"), "work budget");
    }
}

#[test]
fn values_cannot_double_without_end() {
    let doubling = |step: &str| {
        format!(
            "With({{x: \"text\"}}, {})",
            nested(&format!("With({{x: {step}}}, "), "1", ")", 90)
        )
    };
    assert_refused(&doubling("x & x"), "64 MiB");
    assert_refused(&doubling("{a: x, b: x}"), "64 MiB");
    assert_refused(&doubling("{a: x}"), "64 levels");
    assert_refused(
        &format!("ParseJSON(\"{}\")", nested("[", "", "]", 10_000)),
        "64 levels",
    );
}

#[test]
fn large_tables_fit_in_the_budget() {
    let source = "Sum(Sort(Filter(ForAll(Sequence(50000), {n: Value}), Mod(n, 2) = 0), -n), n)";
    assert_eq!(run(source).unwrap().render(), "625025000");
}

#[test]
fn checking_wide_records_is_bounded() {
    let fields: Vec<String> = (0..1000).map(|n| format!("f{n}: 0")).collect();
    let source = format!(
        "With({{r: {{{}}}}}, [{}])",
        fields.join(","),
        "r,".repeat(100_000)
    );
    assert_refused(&source, "too many fields");
}

#[test]
fn storing_shared_json_draws_on_the_budget() {
    let array = r#"ParseJSON("[" & Concat(Sequence(20000), "1", ",") & "]")"#;
    assert_refused(
        &format!("With({{array: {array}}}, ForAll(Sequence(100), array))"),
        "work budget",
    );
}
