//! Between bytes, and the lines and UTF-16 columns that the Language Server Protocol counts.

/// Both count from 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

/// A line ends in LF, CR LF or CR.
pub struct LineIndex<'a> {
    text: &'a str,
    starts: Vec<usize>,
}

impl<'a> LineIndex<'a> {
    pub fn new(text: &'a str) -> Self {
        let ends =
            (text.match_indices(['\n', '\r'])).filter(|(at, _)| !text[*at..].starts_with("\r\n"));
        let starts = [0].into_iter().chain(ends.map(|(at, _)| at + 1)).collect();
        Self { text, starts }
    }

    /// Without its ending. Past the last line, it is empty.
    pub fn line(&self, line: usize) -> &'a str {
        let start = |line| self.starts.get(line).copied().unwrap_or(self.text.len());
        self.text[start(line)..start(line.saturating_add(1))].trim_end_matches(['\n', '\r'])
    }

    pub fn position(&self, offset: usize) -> Position {
        let line = self.starts.partition_point(|start| *start <= offset) - 1;
        let text = self.line(line);
        let before = &text[..text.floor_char_boundary(offset - self.starts[line])];
        Position {
            line,
            column: before.encode_utf16().count(),
        }
    }

    /// A column past the end of its line means that end.
    pub fn offset(&self, Position { line, column }: Position) -> usize {
        let Some(start) = self.starts.get(line) else {
            return self.text.len();
        };
        let (text, mut units) = (self.line(line), 0);
        let found = text.char_indices().find(|(_, letter)| {
            units += letter.len_utf16();
            units > column
        });
        start + found.map_or(text.len(), |(at, _)| at)
    }
}
