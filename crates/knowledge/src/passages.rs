//! Cutting a page into passages, where a reader would.

use baton_api::LONGEST_PASSAGE;

/// In bytes. A heading starts no passage until the one before has this much.
const SHORTEST_SECTION: usize = 150;
const LONGEST_HEADING: usize = 200;
const LONGEST_HEADER: usize = 500;
/// A table's header is among so many of its first lines.
const HEADER_LINES: usize = 6;

/// Where to cut, the best first.
const IN_PROSE: &[&[&str]] = &[
    &["\n\n"],
    &[".\n", "?\n", "!\n", "。\n"],
    &[". ", "? ", "! ", "。", "？", "！", "। ", "؟ "],
    &["\n"],
    &[" ", "\t", "，", "、"],
];
const IN_A_TABLE: &[&[&str]] = &[&["\n"], &[" ", "\t"]];

pub(crate) struct Passage<'a> {
    /// The last one before it, or its own first line.
    pub heading: &'a str,
    /// The line that names a table's columns, if that is in an earlier passage.
    pub header: &'a str,
    pub text: &'a str,
}

fn heading(line: &str) -> Option<&str> {
    let words = line.strip_prefix('#')?.trim_start_matches('#');
    Some(words.strip_prefix(' ')?.trim()).filter(|words| words.len() <= LONGEST_HEADING)
}

/// The first line that is about as full as the rows, as a title may stand above it. It has its line end.
fn header(table: &str) -> &str {
    let mut top = table.split_inclusive('\n').take(HEADER_LINES);
    let unquoted = |line: &str| line.split('"').step_by(2).collect::<Vec<_>>().join("x");
    let row = unquoted(top.clone().last().unwrap_or(""));
    let delimiter = ['\t', ';', '|'].into_iter().find(|own| row.contains(*own));
    let filled = |line: &str| {
        let cells = line.split(delimiter.unwrap_or(','));
        cells.filter(|cell| !cell.trim().is_empty()).count()
    };
    let is_full =
        |line: &&str| heading(line).is_none() && filled(&unquoted(line)) * 2 > filled(&row);
    (top.find(is_full)
        .filter(|line| line.len() <= LONGEST_HEADER && line.ends_with('\n')))
    .unwrap_or("")
}

/// Together they hold all of the page but its blank space.
pub(crate) fn passages(page: &str, is_table: bool) -> Vec<Passage<'_>> {
    let cuts = if is_table { IN_A_TABLE } else { IN_PROSE };
    let (mut rest, mut last_heading, mut passages) = (page.trim(), "", Vec::new());
    let mut columns = "";
    while !rest.is_empty() {
        let start = &rest[..rest.floor_char_boundary(2 * LONGEST_HEADING)];
        let own = start.lines().next().and_then(heading);
        let carried = if own.is_some() { "" } else { columns };
        let (text, after) =
            rest.split_at(end_of_passage(rest, LONGEST_PASSAGE - carried.len(), cuts));
        // Each sheet of a workbook starts with a heading.
        let sheet = text
            .rmatch_indices("\n# ")
            .next()
            .map(|(place, _)| &text[place + 1..]);
        if is_table && (sheet.is_some() || own.is_some() || passages.is_empty()) {
            columns = header(sheet.unwrap_or(text));
        }
        passages.push(Passage {
            header: carried,
            heading: own.unwrap_or(last_heading),
            text: text.trim_end(),
        });
        last_heading = text.lines().rev().find_map(heading).unwrap_or(last_heading);
        rest = after.trim_start();
    }
    passages
}

fn end_of_passage(text: &str, longest: usize, cuts: &[&[&str]]) -> usize {
    let limit = text.char_indices().nth(longest);
    let window = &text[..limit.map_or(text.len(), |(place, _)| place)];
    let mut lines = window.match_indices("\n#").map(|(place, _)| place + 1);
    let starts_a_section = |place: &usize| {
        *place >= SHORTEST_SECTION && window[*place..].lines().next().and_then(heading).is_some()
    };
    let last_cut = |marks: &&[&str]| {
        let ends = marks
            .iter()
            .filter_map(|mark| Some(window.rfind(mark)? + mark.len()));
        ends.max().filter(|end| *end >= window.len() / 3)
    };
    (lines.find(starts_a_section))
        .or_else(|| limit.and_then(|_| cuts.iter().find_map(last_cut)))
        .unwrap_or(window.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_section_is_a_passage_and_a_long_one_keeps_its_heading() {
        let (short, long) = ("Short. ".repeat(30), "Long enough. ".repeat(200));
        let page = format!("# Book\n\n## Leave\n{short}\n## Pay\n{long}");
        let found = passages(&page, false);
        let headings: Vec<_> = found.iter().map(|passage| passage.heading).collect();
        assert_eq!(headings, ["Book", "Pay", "Pay"]);
        assert!(found.iter().all(|passage| passage.text.ends_with('.')));
    }

    #[test]
    fn every_passage_of_a_table_names_its_columns() {
        let rows = "bolt,3\n".repeat(300);
        let page = format!("Prices,\nitem,cost\n{rows}\n# Staff\nname,desk\n{rows}");
        let found = passages(&page, true);
        let headers: Vec<_> = found.iter().map(|passage| passage.header).collect();
        assert_eq!(headers, ["", "item,cost\n", "", "name,desk\n"]);
        for (names, row) in [("a;b\n", "bolt;2,50\n"), ("a,b\n", "\"Lee, Jo, Dr\",3\n")] {
            let page = names.to_owned() + &row.repeat(200);
            assert_eq!(passages(&page, true)[1].header, names);
        }
    }

    #[test]
    fn nothing_is_lost_and_nothing_is_too_long() {
        let pieces = [
            "word", " ", "\n", "\n\n", ". ", "\n# ", "語", "。", "é", "😀",
        ];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let some = &pieces[random.usize(..pieces.len())..];
            let page: String = (0..random.usize(..4_000))
                .map(|_| some[random.usize(..some.len())])
                .collect();
            let found = passages(&page, random.bool());
            let lengths = found
                .iter()
                .map(|passage| passage.header.len() + passage.text.chars().count());
            assert!(
                lengths
                    .clone()
                    .all(|length| (1..=LONGEST_PASSAGE).contains(&length))
            );
            let kept = found
                .iter()
                .flat_map(|passage| passage.text.split_whitespace());
            assert_eq!(
                kept.collect::<String>(),
                page.split_whitespace().collect::<String>()
            );
        }
    }
}
