//! The corners of each family. The main path of every function is its example.

use crate::support::check_plain;

#[test]
fn text() {
    check_plain(
        r#"
        [Len("a🎺"), Find("b", "🎺b")] => Table({Value:3},{Value:3})
        Mid("a🎺b", 2, 2) => "🎺"
        Find("z", "baton") => Blank()
        Left("baton", -2) => InvalidArgument
        Substitute("a.b.c", ".", "!", 2) => "a.b!c"
        Upper("straße") => "STRAßE"
        Left(["one", "two"], [1]) => Table({Value:"o"},{Value:Error({Kind:ErrorKind.NotApplicable})})
    "#,
    );
}

#[test]
fn numbers() {
    check_plain(
        r#"
        [Round(-0.5, 0), Round(1250, -2), RoundUp(0.01, -1)] => Table({Value:-1},{Value:1300},{Value:10})
        Round(Float(1.005), 2) => 1.01
        Mod(7, -4) => -1
        Value("($1,000.25)") => -1000.25
        Value("1.000,25", "de-DE") => 1000.25
        Value("1", "tlh") => BadLanguageCode
        Average(Filter([1], false), Value) => Div0
        Hex2Dec(Dec2Hex(-19)) => -19
    "#,
    );
}

#[test]
fn dates() {
    check_plain(
        r#"
        Now() => DateTime(2025,3,4,5,6,7,0)
        Date(2023, 14, 0) => Date(2024,1,31)
        Date(2024, 3, 1) - Date(2024, 2, 1) => 29
        Date(2024, 3, 1) + Time(26, 0, 0) => DateTime(2024,3,2,2,0,0,0)
        Date(9999, 12, 31) + 1 => InvalidArgument
        DateDiff(DateTime(2024, 1, 1, 8, 59, 0), DateTime(2024, 1, 1, 9, 1, 0), TimeUnit.Hours) => 1
        DateValue("July 4") => Date(2025,7,4)
        DateValue("4/7/24", "fr") => Date(2024,7,4)
        DateValue("2023-02-29") => InvalidArgument
        DateTimeValue("Tue, 4 Mar 2025 23:30:00 -0100") => DateTime(2025,3,5,0,30,0,0)
    "#,
    );
}

#[test]
fn formats() {
    check_plain(
        r##"
        Text(-9876.549, "#,##0.00;(#,##0.00)") => "(9,876.55)"
        Text(0.256, "0.0%") => "25.6%"
        Text(99999, "0.0E+00") => "1.0E+05"
        Text(2500000, "0.0,,\M") => "2.5M"
        Text(-0.001, "0.0") => "0.0"
        Text(Now(), "ddd d mmm yy, h:mm AM/PM") => "Tue 4 Mar 25, 5:06 AM"
        Text(Now(), DateTimeFormat.LongDate, "de") => "Dienstag, 4. März 2025"
        Text(Now(), DateTimeFormat.UTC) => "2025-03-04T05:06:07.000Z"
        Text(1, "0 yyyy") => !Arguments
    "##,
    );
}

#[test]
fn tables() {
    check_plain(
        r#"
        Concat(Sort(["b", Blank(), "C", "a"], Value, SortOrder.Descending), Value, "|") => "C|b|a|"
        Concat(SortByColumns([{k: 2, v: "x"}, {k: 1, v: "y"}, {k: 2, v: "a"}], k), v) => "yxa"
        Index([1], 2) => InvalidArgument
        First(Filter([{n: 1}], false)).n => Blank()
        AddColumns([{n: 1}], n, 2) => !Arguments
        Distinct([1.0, 1.00, 2], Value) => Table({Value:1},{Value:2})
    "#,
    );
}

#[test]
fn parsed_json_takes_the_type_that_is_wanted() {
    check_plain(
        r#"
        ParseJSON("""8""") + 1 => 9
        ParseJSON("0.1000000000000000000001") * 10 => 1.000000000000000000001
        ParseJSON("{}").missing.deeper => Blank()
        ParseJSON("8").field => InvalidArgument
        ParseJSON("{") => InvalidJSON
        Sum(ForAll(ParseJSON("[{""n"": 2}, {""n"": 5}]"), Value(ThisRecord.n)), Value) => 7
        ParseJSON("{""n"": ""2""}", Type({n: Number})) => InvalidArgument
    "#,
    );
}

#[test]
fn regular_expressions() {
    check_plain(
        r#"
        Match("<a><b>", "<.+?>").FullMatch => "<a>"
        Match("🎺 cost $42", "(?<=\$)\d{1,3}\b") => {FullMatch:"42",StartMatch:10}
        Match("it is is so", "\b(?<word>\w+) \k<word>\b").word => "is"
        Match("x", "(?<sign>\-)?x").sign => Blank()
        CountRows(MatchAll("ab", "c*")) => 3
        IsMatch("cart", "car|bus", MatchOptions.Complete) => false
        IsMatch("ÉTÉ", "(?ix) é t (?!x) [à-ÿ] # summer") => true
        Match("Write to (lin@example.org).", Match.Email).FullMatch => "lin@example.org"
        IsMatch("a", "(a*)*") => !Arguments
        IsMatch("a", Lower("A")) => !Arguments
    "#,
    );
}
