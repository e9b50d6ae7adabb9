//! What is said to somebody who writes another language's syntax or formats.

use baton_fx::{Dialect, Formula, format_slip};

#[test]
fn a_habit_from_another_language_is_named() {
    for (source, words, replacement) in [
        ("a == 1", "no operator `==`", Some("=")),
        ("a === 1", "no operator `===`", Some("=")),
        ("a != 1", "no operator `!=`", Some("<>")),
        ("a => 1", "no operator `=>`", Some(">=")),
        ("a and b", "found `and`", Some("And")),
        ("not a", "spelt `Not`", None),
        ("a ? 1 : 2", "`If(", None),
        ("1 if a else 2", "`If(", None),
        ("a ?? 1", "`Coalesce(", None),
        ("a[0]", "`Index(", None),
        ("a.trim()", "`Upper(text)`", None),
        ("a % 2", "`Mod(", None),
        ("If(a; 1; 2)", "commas", None),
        ("“a”", "straight double quotes", None),
        (
            "DateAdd(Now(), 1, Days)",
            "unknown name",
            Some("TimeUnit.Days"),
        ),
        (
            "Sort([1], Value, descending)",
            "unknown name",
            Some("SortOrder.Descending"),
        ),
    ] {
        let problem = Formula::compile(source, Dialect::Plain)
            .unwrap_err()
            .remove(0);
        assert!(problem.message.contains(words), "{source}: {problem}");
        assert_eq!(problem.replacement.as_deref(), replacement, "{source}");
    }
}

#[test]
fn a_word_in_place_of_a_format_is_a_slip() {
    for format in [
        "currency",
        "Currency",
        "percent",
        "N2",
        "short",
        "long",
        "%d/%m/%Y",
        "d de mmmm",
    ] {
        assert!(format_slip(format).is_some(), "{format}");
    }
    for format in [
        "$#,##0.00",
        "0.0 kg",
        "0.00E+00",
        "Q0",
        "yyyy-mm-ddThh:mm:ssZ",
        "h:mm AM/PM",
        "h A/P",
        "dddd \"the\" d",
        r"d \d\e mmmm",
        "yyyy年m月d日",
        "up;\"down\";zero",
    ] {
        assert_eq!(format_slip(format), None, "{format}");
    }
}
