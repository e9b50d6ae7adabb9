//! Finds the lines that belong to an entry or an item. Spans cannot: they leave out comments, and
//! an alias has the span of its anchor.

use baton_lang::yaml::{Data, Entry, Node};

use crate::Key;

/// The place of one value.
#[derive(Clone, Copy)]
pub(crate) struct Slot {
    /// Where its key or its dash is.
    pub start: usize,
    pub column: usize,
    /// Just past its colon or its dash.
    pub after: usize,
    /// The end of its last line, before the line break.
    pub end: usize,
    pub is_item: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Lines<'a>(pub &'a str);

pub(crate) fn indented(text: &str, by: usize) -> String {
    let line = |line: &str| {
        if line.is_empty() {
            String::new()
        } else {
            " ".repeat(by) + line
        }
    };
    text.split('\n').map(line).collect::<Vec<_>>().join("\n")
}

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

fn is_dash(text: &str) -> bool {
    text.strip_prefix('-')
        .is_some_and(|rest| rest.chars().next().is_none_or(char::is_whitespace))
}

impl Lines<'_> {
    pub fn line_start(self, at: usize) -> usize {
        let first = self.0.len() - self.0.trim_start_matches('\u{feff}').len();
        self.0[..at]
            .rfind('\n')
            .map_or(first.min(at), |end| end + 1)
    }

    pub fn line_end(self, at: usize) -> usize {
        at + self.0[at..].find(['\r', '\n']).unwrap_or(self.0.len() - at)
    }

    /// The end of the line above, if only indentation comes before `at` on its own.
    pub fn end_above(self, at: usize) -> Option<usize> {
        let above = self.0[..at].trim_end_matches(' ').strip_suffix('\n')?;
        Some(above.strip_suffix('\r').unwrap_or(above).len())
    }

    pub fn is_blank(self, from: usize, to: usize) -> bool {
        self.0
            .get(from..to)
            .is_some_and(|text| text.trim().is_empty())
    }

    pub fn root(self) -> Slot {
        let after = self.line_start(self.0.len().min(self.line_end(0)));
        Slot {
            start: after,
            column: 0,
            after,
            end: self.0.trim_end().len(),
            is_item: false,
        }
    }

    fn slot(self, start: usize, after: usize, is_item: bool) -> Slot {
        let column = start - self.line_start(start);
        let mut end = self.line_end(after);
        let mut at = end;
        for line in self.0[end..].split_inclusive('\n') {
            let (text, depth) = (line.trim(), indentation(line));
            let continues = depth > column
                || text.starts_with([']', '}'])
                || !is_item && depth == column && is_dash(text);
            if continues && !text.is_empty() {
                end = self.line_end(at);
            } else if !text.is_empty() && !text.starts_with('#') {
                break;
            }
            at += line.len();
        }
        Slot {
            start,
            column,
            after,
            end,
            is_item,
        }
    }

    /// Where the value starts, past comments, anchors and tags; the slot's end if there is none.
    pub fn body(self, slot: Slot) -> usize {
        let mut at = slot.after;
        while let Some(rest) = self.0.get(at..slot.end).filter(|rest| !rest.is_empty()) {
            at += match rest.as_bytes()[0] {
                b' ' | b'\t' | b'\r' | b'\n' => 1,
                b'#' => self.line_end(at) - at,
                _ if rest.starts_with(['&', '!'])
                    || at == self.line_start(at) && rest.starts_with("---") =>
                {
                    rest.find(char::is_whitespace).unwrap_or(rest.len())
                }
                _ => return at,
            };
        }
        slot.end
    }

    /// Absent for an entry that a merge key brings in.
    pub fn entry(self, parent: Slot, entry: &Entry) -> Option<Slot> {
        let key = entry.key_span;
        let rest = self
            .0
            .get(key.end..parent.end)
            .filter(|_| key.start >= parent.after)?;
        let value = rest.trim_start_matches(' ').strip_prefix(':')?;
        Some(self.slot(key.start, parent.end - value.len(), false))
    }

    /// The items of a block list.
    pub fn items(self, parent: Slot) -> Vec<Slot> {
        let mut items: Vec<Slot> = Vec::new();
        let mut at = self.body(parent);
        while at < parent.end && is_dash(&self.0[at..]) {
            let item = self.slot(at, at + 1, true);
            items.push(item);
            at = self.body(Slot {
                after: item.end,
                ..parent
            });
        }
        items
    }

    /// Where the comment lines directly above an item start, or else the item itself.
    pub fn top(self, item: Slot) -> usize {
        let mut top = item.start;
        while let Some(end) = self.end_above(top) {
            let start = self.line_start(end);
            let line = &self.0[start..end];
            if !line.trim_start().starts_with('#') || indentation(line) > item.column {
                break;
            }
            top = start + indentation(line);
        }
        top
    }

    /// The lines of the block item at this address, with its comments and no indentation.
    pub fn written(self, root: &Node, address: &[Key]) -> Option<String> {
        let (mut node, mut slot) = (root, self.root());
        for key in address {
            if self.0[self.body(slot)..].starts_with(['[', '{', '*']) {
                return None;
            }
            (node, slot) = match (&node.data, key) {
                (Data::List(items), Key::At(index)) => {
                    (items.get(*index)?, *self.items(slot).get(*index)?)
                }
                (_, Key::Name(name)) => {
                    let entry = node.entry(name)?;
                    (&entry.value, self.entry(slot, entry)?)
                }
                _ => return None,
            };
        }
        let lines = self
            .0
            .get(self.line_start(self.top(slot))..slot.end)?
            .lines();
        Some(
            lines
                .map(|line| &line[indentation(line).min(slot.column)..])
                .collect::<Vec<_>>()
                .join("\n"),
        )
    }
}
