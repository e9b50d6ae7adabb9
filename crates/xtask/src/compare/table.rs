//! The figures as Markdown, rounded to what their noise allows.

use super::runner::Usage;

const HEAD: &str = "\
| Workload | Python | Baton | Faster | Python's memory | Baton's | Growth |
|---|--:|--:|--:|--:|--:|--:|
";

pub struct Row {
    pub title: &'static str,
    pub python: Usage,
    pub baton: Usage,
    pub growth: Option<f64>,
}

pub fn markdown(rows: &[Row]) -> String {
    HEAD.to_owned() + &rows.iter().map(line).collect::<String>()
}

fn line(row: &Row) -> String {
    format!(
        "| {} | {} | {} | {}× | {:.0} MB | {:.0} MB | {}|\n",
        row.title,
        time(row.python.seconds),
        time(row.baton.seconds),
        two_digits(row.python.seconds / row.baton.seconds),
        row.python.megabytes,
        row.baton.megabytes,
        (row.growth).map_or(String::new(), |growth| format!("{growth:.2} ")),
    )
}

fn time(seconds: f64) -> String {
    match seconds {
        1.0.. => format!("{} s", two_digits(seconds)),
        1e-4.. => format!("{} ms", two_digits(seconds * 1e3)),
        _ => format!("{} µs", two_digits(seconds * 1e6)),
    }
}

fn two_digits(number: f64) -> String {
    let rounded: f64 = format!("{number:.1e}").parse().unwrap_or(number);
    match rounded {
        1000.0.. => format!("{},{:03}", (rounded / 1000.0).floor(), rounded % 1000.0),
        10.0.. => format!("{rounded}"),
        1.0.. => format!("{rounded:.1}"),
        _ => format!("{rounded:.2}"),
    }
}

#[test]
fn numbers_keep_two_digits() {
    let numbers = [0.584, 7.96, 9.97, 304.0, 5140.0, 17_700.0];
    let shown = ["0.58", "8.0", "10", "300", "5,100", "18,000"];
    assert_eq!(numbers.map(two_digits), shown);
}
