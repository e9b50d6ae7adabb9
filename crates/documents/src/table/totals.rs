//! A last row that adds up the others, and would be counted with them.

use baton_fx::Value;
use rust_decimal::Decimal;

use super::{Grid, numbers};

/// How its label begins, in many languages.
const LABELS: [&str; 7] = [
    "total",
    "grand total",
    "sum",
    "gesamt",
    "итого",
    "合計",
    "合计",
];

/// It goes only if it has such a label, and one of its cells is the sum of its column.
pub(super) fn pass_over(grid: &mut Grid) {
    let [rows @ .., last] = &grid.lines[..] else {
        return;
    };
    let label = last.cells.iter().find(|cell| !cell.is_blank());
    let label = label.and_then(Value::as_text).unwrap_or("").to_lowercase();
    let is_label = |word: &&str| {
        let rest = label.strip_prefix(word);
        rest.is_some_and(|rest| {
            ["", "s", "t", "e", "me", "ma"].contains(&rest.trim_end_matches(':'))
        })
    };
    let adds_up = |place: usize, mark: char| {
        let amount = |cell: &Value| match cell {
            Value::Blank => Some(Decimal::ZERO),
            Value::Decimal(number) => Some(*number),
            other => Some(numbers::read(other.as_text()?, mark)?.value),
        };
        let sum = (rows.iter()).try_fold(Decimal::ZERO, |sum, row| {
            sum.checked_add(amount(&row.cells[place])?)
        });
        let stated = amount(&last.cells[place]).filter(|stated| !stated.is_zero());
        sum.zip(stated)
            .is_some_and(|(sum, stated)| sum.round_dp(2) == stated.round_dp(2))
    };
    if LABELS.iter().any(is_label)
        && (0..last.cells.len()).any(|place| adds_up(place, '.') || adds_up(place, ','))
    {
        let place = grid.source.place(last.number);
        (grid.notes).push(format!("The total in {place} was passed over."));
        grid.lines.pop();
    }
}
