//! A row under the header that gives the columns' units, and would turn their numbers into text.

use super::Grid;
use super::header::is_figure;

const UNITS: [&str; 26] = [
    "%", "$", "€", "£", "¥", "₹", "°C", "°F", "EUR", "USD", "GBP", "CHF", "kg", "g", "t", "km",
    "m", "cm", "mm", "l", "ml", "h", "min", "s", "kWh", "pcs",
];
const LONGEST_UNIT: usize = 12;

fn is_unit(text: &str) -> bool {
    let is_bracketed = text.starts_with(['(', '[']) && text.ends_with([')', ']']);
    UNITS.contains(&text)
        || is_bracketed
            && text.len() <= LONGEST_UNIT
            && !text.contains(|letter: char| letter.is_ascii_digit())
}

/// It goes only if all that it holds are units, each above a column of figures.
pub(super) fn pass_over(grid: &mut Grid) {
    let [first, rows @ ..] = &grid.lines[..] else {
        return;
    };
    let has_figures = |place: usize| {
        let mut cells = (rows.iter().map(|row| &row.cells[place])).filter(|cell| !cell.is_blank());
        cells.clone().next().is_some() && cells.all(is_figure)
    };
    let mut filled = (first.cells.iter().enumerate()).filter(|(_, cell)| !cell.is_blank());
    if filled.all(|(place, cell)| cell.as_text().is_some_and(is_unit) && has_figures(place)) {
        let place = grid.source.place(first.number);
        (grid.notes).push(format!("The units in {place} were passed over."));
        grid.lines.remove(0);
    }
}
