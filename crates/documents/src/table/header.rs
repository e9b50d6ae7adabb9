//! Finding the row of names, which may be under a title.

use std::collections::{BTreeMap, HashSet};

use baton_fx::{Name, Value};

use super::{Grid, Line, Source, TableOptions, is_alike};
use crate::Error;

pub(super) const ROWS_LOOKED_AT: usize = 200;

/// Of two that are as common, the larger.
pub(super) fn commonest(counts: impl Iterator<Item = usize>) -> usize {
    let mut times = BTreeMap::new();
    counts.for_each(|count| *times.entry(count).or_insert(0) += 1);
    let most = times.into_iter().max_by_key(|(_, times)| *times);
    most.map_or(0, |(count, _)| count)
}

/// A number or a date, which is seldom a column's name.
pub(super) fn is_figure(cell: &Value) -> bool {
    match cell.as_text() {
        Some(text) => !text.contains(char::is_alphabetic) && text.contains(char::is_numeric),
        None => !cell.is_blank(),
    }
}

fn name_of(cell: &Value) -> String {
    let text = cell.render();
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Takes the header, and all above it, out of the grid. Each row then has a cell for each name.
pub(super) fn take(grid: &mut Grid, options: &TableOptions) -> Result<Vec<Name>, Error> {
    if grid.lines.is_empty() {
        return Err(Error::Table("it is empty".to_owned()));
    }
    let top = &grid.lines[..grid.lines.len().min(ROWS_LOOKED_AT)];
    let place = named(top, options).map_or_else(|| likeliest(top, grid.source), Ok)?;
    let header = grid.lines.remove(place);
    if place > 0 {
        grid.lines.drain(..place);
        let place = grid.source.place(header.number);
        (grid.notes).push(format!(
            "The header is in {place}, and what is above it was passed over."
        ));
    }
    // A report that was made for printing has it on each page.
    (grid.lines).retain(|line| header.filled() < 2 || line.cells != header.cells);
    let width = header.cells.len();
    if let Some(long) = grid.lines.iter().find(|line| line.extent() > width) {
        let (place, count) = (grid.source.place(long.number), long.extent());
        return Err(Error::Table(format!(
            "{place} has {count} cells, but the header has {width}; a cell that holds the delimiter needs quotes around it"
        )));
    }
    let is_used = |column: usize| {
        let mut lines = [&header].into_iter().chain(&grid.lines);
        lines.any(|line| line.cells.get(column).is_some_and(|cell| !cell.is_blank()))
    };
    let used: Vec<bool> = (0..width).map(is_used).collect();
    for line in &mut grid.lines {
        line.cells.resize(width, Value::Blank);
        let mut used = used.iter();
        line.cells.retain(|_| used.next() == Some(&true));
    }
    let cells = header.cells.iter().zip(used).filter(|(_, used)| *used);
    Ok(distinct(cells.map(|(cell, _)| name_of(cell)), grid))
}

/// The first row with every name that `columns` gives, if those are enough to tell it by.
fn named(top: &[Line], options: &TableOptions) -> Option<usize> {
    let has_all = |line: &Line| {
        let has = |name: &str| line.cells.iter().any(|cell| is_alike(&name_of(cell), name));
        options.columns.iter().all(|(name, _)| has(name))
    };
    let place = top.iter().position(has_all)?;
    let fills_more = |line: &Line| line.filled() > top[place].filled();
    let is_a_title = top[place].filled() == 1 && top.iter().any(fills_more);
    (!options.columns.is_empty() && !is_a_title).then_some(place)
}

/// The first row that is about as full as most are.
fn likeliest(top: &[Line], source: Source) -> Result<usize, Error> {
    let usual = |measure: fn(&Line) -> usize| {
        commonest(top.iter().filter(|line| line.filled() > 1).map(measure))
    };
    let (filled, extent) = (usual(Line::filled), usual(Line::extent));
    let is_header = |line: &Line| {
        let is_label = |cell: &Value| cell.as_text().is_some_and(|text| text.ends_with(':'));
        let is_full =
            line.filled() >= filled || line.extent() >= extent && line.filled() * 2 > filled;
        is_full && !(line.filled() == 2 && is_label(&line.cells[0]) && !is_label(&line.cells[1]))
    };
    let place = top.iter().position(is_header).unwrap_or(0);
    let header = &top[place];
    let here = source.place(header.number);
    let has_figures = header.cells.iter().any(is_figure);
    if let Some(above) = place.checked_sub(1).map(|above| &top[above])
        && above.number + 1 == header.number
        && (has_figures || above.filled() > 1 && above.filled() * 2 > header.filled())
        && !above.cells[0].render().ends_with(':')
    {
        let above = source.place(above.number);
        return Err(Error::Table(format!(
            "it is not clear whether the header is {above} or {here}, which has more cells; name some of its columns under `columns`"
        )));
    }
    // A title at the left and a date at the right reach as far as a header does.
    if let Some(below) = top.get(place + 1)
        && header.filled() < below.filled()
        && !header.cells[0].is_blank()
        && !below.cells.iter().any(is_figure)
        && top[place + 2..]
            .iter()
            .any(|line| line.cells.iter().any(is_figure))
    {
        let below = source.place(below.number);
        return Err(Error::Table(format!(
            "it is not clear whether the header is {here} or {below}, which has more cells; name some of its columns under `columns`"
        )));
    }
    if (header.cells.iter()).all(|cell| cell.is_blank() || is_figure(cell)) {
        return Err(Error::Table(format!(
            "{here} has only figures, so it is no header; put a row of names above it"
        )));
    }
    Ok(place)
}

fn distinct(written: impl Iterator<Item = String>, grid: &mut Grid) -> Vec<Name> {
    let written: Vec<_> = written.collect();
    let mut taken: HashSet<String> = written.iter().cloned().collect();
    let (mut seen, mut names, mut changed) = (HashSet::new(), Vec::new(), Vec::new());
    for (name, number) in written.iter().zip(1..) {
        let mut own = name.clone();
        if name.is_empty() || !seen.insert(name) {
            own = format!("{} {number}", if name.is_empty() { "Column" } else { name });
            while !taken.insert(own.clone()) {
                own.push('_');
            }
            changed.push(own.clone());
        }
        names.push(own.into());
    }
    if !changed.is_empty() {
        let changed = super::listed(changed);
        (grid.notes).push(format!(
            "Columns with no name of their own were named by their place: {changed}."
        ));
    }
    names
}
