//! What people type. `?` stands for text that is in doubt, and `!` for nothing of the kind.

use baton_fx::Value;
use baton_fx::typed::{self, Points, Unread};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::check_lines;

fn check(read: impl Fn(&str) -> Result<Value, Unread>, lines: &str) {
    check_lines(lines, |text| match read(text) {
        Ok(value) => value.render(),
        Err(Unread::InDoubt(_)) => "?".into(),
        Err(Unread::Invalid) => "!".into(),
    });
}

#[test]
fn numbers() {
    check(
        |text| typed::number(text, Points::Questioned),
        "
        -$45 => -45
        $ -45 => -45
        (€45.10) => -45.10
        45- => -45
        \u{2212}7 => -7
        +7. => 7
        £.25 => 0.25
        49,- € => 49
        12.5% => 0.125
        2,75 => 2.75
        0,125 => 0.125
        1234,567 => 1234.567
        9,876 => 9876
        9.876 => 9.876
        9.876,54 => 9876.54
        9.876.543 => 9876543
        9\u{202f}876,5 => 9876.5
        9’876.50 => 9876.50
        12,34,567.8 => 1234567.8
        －１２．５ => -12.5
        ١٬٢٣٤٫٥ => 1234.5
        ४२ => 42
        2.5e3 => 2500
        123456789012345678901234 => 123456789012345678901234
        2.500 => ?
        9.876 € => ?
        1,2,3 => ?
        1.2.2025 => ?
        1,234.567,8 => ?
        1,23.4 => ?
        --5 => !
        (-5) => !
        5 6 => !
        3-4 => !
        12 kg => !
        1e999 => !
        twelve => !
    ",
    );
    check(
        |text| typed::number(text, Points::Trusted),
        "2.500 => 2.500",
    );
}

#[test]
fn quantities() {
    check(
        |text| typed::first_number(text, Points::Questioned),
        "
        about 72,5 kg, I think => 72.5
        late-40s => 40
        25-30 => 25
        it was -4°C => -4
        minus 4 degrees => -4
        4 below zero => -4
        -US$1,200.00 => -1200.00
        EUR -3 => -3
        Rs.500 => 500
        my share (40) => 40
        15% => 15
        80 km/h => 80
        5 m/s => 5
        7, or 8 => 7
        USD-20 => ?
        total - 20 => ?
        $5k => ?
        2 Million => ?
        3万 => ?
        1 1/2 lb => ?
        1½ => ?
        5'11 => ?
        none => !
    ",
    );
}

#[test]
fn dates() {
    check(
        typed::date,
        "
        2024-03-04 => 2024-03-04
        2024/3/4 => 2024-03-04
        03.04.2024 => 2024-04-03
        3. 4. 24 => 2024-04-03
        23/04/2024 => 2024-04-23
        04/23/24 => 2024-04-23
        4/4/2024 => 2024-04-04
        Wed 03/04/2024 => 2024-04-03
        3 April 2024 => 2024-04-03
        Sept. 3rd, 2024 => 2024-09-03
        the 1st of May 2024 => 2024-05-01
        3. März 2024 => 2024-03-03
        3 de julio de 2024 => 2024-07-03
        3 мая 2024 г. => 2024-05-03
        ２０２４年３月４日 => 2024-03-04
        2024-03-04T23:30:00-08:00 => 2024-03-04
        03/04/2024 => ?
        03-04-2024 => ?
        24-03-14 => ?
        April 2024 => ?
        3 April => ?
        9:00 => ?
        31/04/2024 => !
        Monday 3 April 2024 => !
        soon => !
    ",
    );
}

#[test]
fn times() {
    let zone = baton_fx::time_zone("Asia/Tokyo").unwrap();
    check(
        |text| typed::date_time(text, &zone),
        "
        2024-03-04 8:15 => 2024-03-04 08:15:00
        4 March 2024 at 8pm => 2024-03-04 20:00:00
        8:15 4-Mar-2024 => 2024-03-04 08:15:00
        2024年3月4日 午後8:15 => 2024-03-04 20:15:00
        2024-03-04T08:00-01:00 => 2024-03-04 18:00:00
        2024-03-04 08:00:00-01:00 => 2024-03-04 18:00:00
        2024-03-04 08:00 +01:00 => 2024-03-04 16:00:00
        4 Mar 2024 08:00 -0100 => 2024-03-04 18:00:00
        2024-03-04 8:00 UTC-1 => 2024-03-04 18:00:00
        2024-03-04 8:00-11:00 => !
        2024-03-04 8:00 – 11:00 => !
        2024-03-04 8:00-11 => !
        March 4 8:00-11 => !
        March 4 10-11am => !
        2024-03-04 8:00 PST => !
    ",
    );
    check(
        typed::time,
        "12 am => 00:00:00\n8:15+02:00 => 08:15:00\n8:00-9:00 => !\n2024-03-04 => !",
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), ..ProptestConfig::default() })]

    #[test]
    fn every_way_of_grouping_gives_the_same_number(
        cents in -99_999_999_999_i64..99_999_999_999,
        (group, point) in prop::sample::select(vec![(",", "."), (".", ","), (" ", ","), ("'", "."), ("", ",")]),
    ) {
        let number = Value::Decimal(rust_decimal::Decimal::new(cents, 2));
        let whole = (cents.abs() / 100).to_string().into_bytes();
        let groups: Vec<_> = whole.rchunks(3).rev().map(String::from_utf8_lossy).collect();
        let sign = if cents < 0 { "-" } else { "" };
        let text = format!("{sign}€{}{point}{:02}", groups.join(group), cents.abs() % 100);
        prop_assert_eq!(typed::number(&text, Points::Questioned), Ok(number.clone()));
        prop_assert_eq!(typed::first_number(&format!("say {text} each"), Points::Questioned), Ok(number));
    }

    #[test]
    fn no_text_panics_and_a_quantity_reads_back(text in "[-+0-9.,:' /()$%eTZé٣½]{0,14}") {
        let _ = (typed::number(&text, Points::Trusted), typed::date(&text), typed::time(&text));
        if let Ok(number) = typed::first_number(&text, Points::Trusted) {
            prop_assert_eq!(Value::parse_number(&number.render()), Some(number));
        }
    }
}
