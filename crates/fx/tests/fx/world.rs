//! Languages, sorting and time zones.

use crate::support::{check_in_zone, check_plain};

#[test]
fn a_tag_means_its_own_region() {
    check_plain(
        r##"
        DateValue("03/04/2024", "en-AU") => Date(2024,4,3)
        DateValue("03/04/2024", "en-PH") => Date(2024,3,4)
        DateValue("03/04/2024", "en-UK") => Date(2024,4,3)
        DateValue("03/04/2024", "de-LU") => Date(2024,4,3)
        DateValue("03/04/2024", "es-PR") => Date(2024,3,4)
        DateValue("03/04/2024", "nb-NO") => Date(2024,4,3)
        DateValue("24/03/04", "ja-JP") => Date(2024,3,4)
        Value("1,234.5", "es-MX") => 1234.5
        Value("1.234,5 €", "es-ES") => 1234.5
        Value("R$ 1.234,5", "pt-br") => 1234.5
        Value("1'234.5", "de-CH") + Value("1’000", "de-CH") => 2234.5
        Value("−1 234,5", "sv") => -1234.5
        Text(1234567.5, "#,##0.00", "en-IN") => "12,34,567.50"
        Text(1234567.5, "#,##0.00", "vi-VN") => "1.234.567,50"
        Text(1234.5, "#,##0.00", "ar-EG") => "1,234.50"
        Text(Now(), DateTimeFormat.ShortDate, "en-GB") => "04/03/2025"
        Text(Now(), DateTimeFormat.ShortDateTime24, "de-CH") => "04.03.2025 05:06"
        Text(Now(), DateTimeFormat.LongDate, "ja") => "2025年3月4日火曜日"
        Text(Now(), "mmmm, ", "pl") & Text(Now(), "d mmmm", "pl") => "marzec, 4 marca"
    "##,
    );
}

#[test]
fn an_unknown_tag_is_never_a_neighbour() {
    for tag in [
        "xx",
        "und",
        "en-XY",
        "en-BR",
        "es-ZZ",
        "english",
        "de-u-nu-arab",
        "é",
    ] {
        check_plain(&format!(r#"Value("1", "{tag}") => BadLanguageCode"#));
    }
}

#[test]
fn a_language_reads_the_dates_that_it_writes() {
    let tags = "ar bg cs da de-AT el en-CA en-NZ es-AR fi fr-CA he hi hu id it ja ko nb nl pl pt-PT ro ru sv tr uk vi zh-TW";
    let formats = ["ShortDate", "LongDate"];
    let lines = tags.split(' ').flat_map(|tag| formats.map(|format| {
        let written = format!(r#"Text(Date(2024, Value, 3), DateTimeFormat.{format}, "{tag}")"#);
        format!(r#"CountIf(Sequence(12), DateValue({written}, "{tag}") = Date(2024, Value, 3)) => 12"#)
    }));
    check_plain(&lines.collect::<Vec<_>>().join("\n"));
}

#[test]
fn text_sorts_by_collation() {
    check_plain(
        r#"
        Concat(Sort(["zebra", "Öl", "ob", "Ob", "_x", "oz"], Value), Value, " ") => "_x ob Ob Öl oz zebra"
        Concat(SortByColumns(["f", "é", "d"], Value, SortOrder.Descending), Value) => "féd"
    "#,
    );
}

#[test]
fn dates_and_times_are_local() {
    check_in_zone(
        "America/Los_Angeles",
        r#"
        Now() => DateTime(2025,3,3,21,6,7,0)
        Today() => Date(2025,3,3)
        IsToday(Date(2025, 3, 3)) => true
        UTCNow() => DateTime(2025,3,4,5,6,7,0)
        UTCToday() => Date(2025,3,4)
        TimeZoneOffset() => 480
        TimeZoneOffset(Date(2025, 7, 1)) => 420
        Text(Now(), DateTimeFormat.UTC) => "2025-03-04T05:06:07.000Z"
        JSON(Now()) => """2025-03-04T05:06:07.000Z"""
        DateTimeValue(ParseJSON(JSON(Now()))) = Now() => true
        DateTimeValue("2025-07-01T12:00:00Z") => DateTime(2025,7,1,5,0,0,0)
        DateTimeValue("Tue Jul 01 2025 12:00:00 GMT+0200") => DateTime(2025,7,1,3,0,0,0)
        DateTimeValue("2025-07-01 12:00") => DateTime(2025,7,1,12,0,0,0)
        DateTimeValue("2025-07-01 11:00-12:00") => InvalidArgument
        DateValue("2025-07-01T01:00:00+09:00") => Date(2025,7,1)
        DateValue(ParseJSON("""2025-07-01T00:00:00Z""")) => Date(2025,7,1)
        TimeValue("12:00Z") => Time(4,0,0,0)
        DateTimeValue("9999-12-31T23:00:00Z") => DateTime(9999,12,31,15,0,0,0)
    "#,
    );
}

#[test]
fn hours_count_real_time_when_the_clocks_change() {
    check_in_zone(
        "Australia/Adelaide",
        r#"
        DateAdd(DateTime(2025, 10, 5, 1, 0, 0), 2, TimeUnit.Hours) => DateTime(2025,10,5,4,0,0,0)
        DateAdd(DateTime(2025, 10, 5, 1, 0, 0), 1) => DateTime(2025,10,6,1,0,0,0)
        DateDiff(Date(2025, 10, 5), Date(2025, 10, 6), TimeUnit.Hours) => 23
        DateDiff(Date(2025, 10, 5), Date(2025, 10, 6)) => 1
        DateDiff(DateTime(2025, 1, 1, 8, 10, 0), DateTime(2025, 1, 1, 8, 50, 0), TimeUnit.Hours) => 0
    "#,
    );
}

#[test]
fn only_real_zones_are_known() {
    assert!(baton_fx::time_zone("europe/oslo").is_some());
    for name in ["", "Mars/Olympus", "Etc/Unknown", "../UTC", "+02:00"] {
        assert!(baton_fx::time_zone(name).is_none(), "{name}");
    }
}
