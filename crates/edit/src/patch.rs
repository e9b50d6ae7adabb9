//! Turns the difference between a text's tree and a changed tree into splices of that text.

use std::ops::Range;

use baton_lang::yaml::{self, Data, Entry, Node};

use crate::emit::{self, Style};
use crate::lines::{Lines, Slot, indented};
use crate::{Content, Refusal, Tree};

pub(crate) struct Patched {
    pub text: String,
    /// The text as it was read back, which is a good part of what a key costs.
    pub root: Node,
}

/// The text of `wanted`, which is `root` changed. `root` was read from `source`.
pub(crate) fn patch(source: &str, root: &Node, wanted: &Tree) -> Result<Patched, Refusal> {
    let attempt = |blocks| {
        let lines = Lines(source);
        let mut patcher = Patcher {
            lines,
            style: Style { blocks },
            splices: Vec::new(),
        };
        patcher.value(lines.root(), root, wanted)?;
        let text = patcher.apply()?;
        let root = yaml::parse(&text).ok()?;
        (Tree::of(&root) == *wanted).then_some(Patched { text, root })
    };
    attempt(true).or_else(|| attempt(false)).ok_or_else(|| {
        "This change would disturb other parts of the file, perhaps through a YAML anchor. Make it in the YAML pane.".to_owned()
    })
}

pub(crate) fn line_break(source: &str) -> &'static str {
    match source.split_once('\n') {
        Some((first, _)) if first.ends_with('\r') => "\r\n",
        _ => "\n",
    }
}

fn is_untouched(old: &Node, new: &Tree) -> bool {
    let stays = |index, old, new: &Tree| new.origin == Some(index) && is_untouched(old, new);
    match (&old.data, &new.content) {
        (Data::List(old), Content::List(new)) => {
            old.len() == new.len()
                && old
                    .iter()
                    .zip(new)
                    .enumerate()
                    .all(|(index, (old, new))| stays(index, old, new))
        }
        (Data::Map(old), Content::Map(new)) => {
            let mut pairs = old.iter().zip(new).enumerate();
            old.len() == new.len()
                && pairs.all(|(index, (old, (key, new)))| {
                    *old.key == **key && stays(index, &old.value, new)
                })
        }
        (Data::Scalar { .. }, _) => Tree::of(old) == *new,
        _ => false,
    }
}

/// For each of `count` old children, whether it is still there. Absent if they changed order.
fn survivors(count: usize, new: &Tree) -> Option<Vec<bool>> {
    let origins: Vec<usize> = new
        .children()
        .iter()
        .filter_map(|child| child.origin)
        .collect();
    let mut kept = vec![false; count];
    for origin in &origins {
        *kept.get_mut(*origin)? = true;
    }
    origins.is_sorted().then_some(kept)
}

struct Patcher<'a> {
    lines: Lines<'a>,
    style: Style,
    splices: Vec<(Range<usize>, String)>,
}

impl Patcher<'_> {
    fn apply(mut self) -> Option<String> {
        let (source, mut text, mut done) = (self.lines.0, String::new(), 0);
        self.splices
            .sort_by_key(|(range, _)| (range.start, range.end));
        for (range, new) in &self.splices {
            text += source.get(done..range.start)?;
            text += &new.replace('\n', line_break(source));
            done = range.end;
        }
        Some(text + source.get(done..)?)
    }

    fn splice(&mut self, range: Range<usize>, text: impl Into<String>) {
        self.splices.push((range, text.into()));
    }

    fn value(&mut self, slot: Slot, old: &Node, new: &Tree) -> Option<()> {
        if is_untouched(old, new) {
            return Some(());
        }
        let body = self.lines.body(slot);
        let first = self.lines.0.get(body..slot.end)?.chars().next();
        let is_filled_flow =
            matches!(first, Some('[' | '{')) && !Tree::of(old).children().is_empty();
        let before = self.splices.len();
        let in_place = match (&old.data, &new.content) {
            _ if matches!(first, None | Some('*' | '|' | '>')) => None,
            (_, Content::List(_) | Content::Map(_)) if is_filled_flow => {
                return self.flow(old, new);
            }
            _ if matches!(first, Some('[' | '{')) => None,
            (Data::Map(old), Content::Map(entries)) => self.map(slot, old, new, entries),
            (Data::List(old), Content::List(items)) => self.list(slot, old, new, items),
            (Data::Scalar { .. }, Content::Text(text)) if !self.style.is_block(text) => {
                self.scalar(old, text, false)
            }
            _ => None,
        };
        in_place.or_else(|| {
            self.splices.truncate(before);
            self.rewrite(slot, old, new)
        })
    }

    fn scalar(&mut self, old: &Node, text: &str, in_flow: bool) -> Option<()> {
        let range = old.span.start..old.span.end;
        let quote = self
            .lines
            .0
            .get(range.clone())?
            .chars()
            .next()
            .filter(|mark| "\"'".contains(*mark));
        // Empty text has quotes only because it must.
        let quote = quote.filter(|_| old.text() != Some(""));
        self.splice(range, emit::scalar(text, in_flow, quote));
        Some(())
    }

    /// Replaces a value whole, keeping the comment on its first line.
    fn rewrite(&mut self, slot: Slot, old: &Node, new: &Tree) -> Option<()> {
        let (source, body) = (self.lines.0, self.lines.body(slot));
        if slot.start == slot.after {
            let lines: Vec<_> = self
                .style
                .value(new)
                .lines()
                .skip(1)
                .map(|line| format!("{}\n", line.get(2..).unwrap_or("")))
                .collect();
            let gap = if body == slot.after || source[..body].ends_with('\n') {
                ""
            } else {
                "\n"
            };
            self.splice(body..source.len(), format!("{gap}{}", lines.concat()));
            return Some(());
        }
        let first_end = self.lines.line_end(slot.after);
        let is_block = source[body..slot.end].starts_with(['|', '>']);
        let is_one_line = !is_block && (body == slot.end || old.span.end <= first_end);
        let code_end = if is_block || body == slot.end {
            slot.after
        } else {
            old.span.end.clamp(slot.after, first_end)
        };
        let rest = &source[if body > first_end {
            slot.after
        } else {
            code_end
        }..first_end];
        let comment = rest
            .find(" #")
            .map_or("", |at| &rest[rest[..at].trim_end().len()..]);
        let text = match &new.content {
            Content::Text(line)
                if is_block && self.style.fits_a_block(line) && !line.contains('\n') =>
            {
                format!(" {}-\n  {line}", &source[body..=body])
            }
            _ if slot.is_item => self.style.after_dash(new),
            _ => self.style.value(new),
        };
        let text = match text.split_once('\n') {
            Some((head, tail)) => format!("{head}{comment}\n{}", indented(tail, slot.column)),
            None => text + comment,
        };
        self.splice(
            slot.after..if is_one_line { first_end } else { slot.end },
            text,
        );
        Some(())
    }

    fn key(&mut self, old: &Entry, key: &str, in_flow: bool) {
        if *old.key != *key {
            self.splice(
                old.key_span.start..old.key_span.end,
                emit::scalar(key, in_flow, None),
            );
        }
    }

    fn map(
        &mut self,
        slot: Slot,
        old: &[Entry],
        new: &Tree,
        entries: &[(String, Tree)],
    ) -> Option<()> {
        let kept = survivors(old.len(), new)?;
        let slots: Vec<_> = old
            .iter()
            .map(|entry| self.lines.entry(slot, entry))
            .collect();
        let first_kept = slots
            .iter()
            .zip(&kept)
            .find_map(|(slot, kept)| slot.filter(|_| *kept))?;
        let above_first = self.lines.end_above(first_kept.start).filter(|_| kept[0]);
        let (mut previous, mut waiting) = (None, Vec::new());
        for (key, value) in entries {
            match value.origin.map(|index| (&old[index], slots[index])) {
                Some((old, Some(own))) => {
                    self.key(old, key, false);
                    self.value(own, &old.value, value)?;
                    previous = Some(own.end);
                }
                Some((old, None)) if is_untouched(&old.value, value) => {}
                _ => waiting.push(indented(&self.style.entry(key, value), first_kept.column)),
            }
            if let Some(at) = previous.or(above_first) {
                waiting
                    .drain(..)
                    .for_each(|lines| self.splice(at..at, format!("\n{lines}")));
            }
        }
        for index in (0..old.len()).filter(|index| !kept[*index]) {
            let own = slots[index]?;
            let next = slots.get(index + 1).copied().flatten();
            let next =
                next.filter(|next| kept[index + 1] && self.lines.is_blank(own.end, next.start));
            match self.lines.end_above(own.start) {
                Some(above) => self.splice(above..own.end, ""),
                None => self.splice(own.start..next.map_or(own.end, |next| next.start), ""),
            }
        }
        Some(())
    }

    fn list(&mut self, slot: Slot, old: &[Node], new: &Tree, items: &[Tree]) -> Option<()> {
        let (lines, kept) = (self.lines, survivors(old.len(), new)?);
        let slots = Some(lines.items(slot)).filter(|slots| slots.len() == old.len())?;
        let above = |index: usize| lines.end_above(lines.top(*slots.get(index)?));
        let follows_blank = |index: usize| {
            let (end, above) = (slots.get(index.checked_sub(1)?)?.end, above(index)?);
            (end < above && lines.is_blank(end, above)).then_some(end)
        };
        let spacing = if follows_blank(1).is_some() { "\n" } else { "" };
        let mut previous = None;
        for item in items {
            if let Some(index) = item.origin {
                self.value(slots[index], &old[index], item)?;
                previous = Some(slots[index].end);
                continue;
            }
            let text = indented(&self.style.item(item), slots.first()?.column);
            match previous {
                Some(at) => self.splice(at..at, format!("\n{spacing}{text}")),
                None => self.splice(above(0)?..above(0)?, format!("\n{text}{spacing}")),
            }
        }
        for index in (0..old.len()).filter(|index| !kept[*index]) {
            let takes_gap_below = index == 0 && follows_blank(1).is_some() && kept[1];
            let end = if takes_gap_below {
                above(1)?
            } else {
                slots[index].end
            };
            self.splice(follows_blank(index).or(above(index))?..end, "");
        }
        if items.is_empty() {
            self.splice(slot.after..slot.after, " []");
        }
        Some(())
    }

    /// A value inside brackets or braces, which stays in that style.
    fn flow(&mut self, old: &Node, new: &Tree) -> Option<()> {
        let keeps = |count| {
            new.children().len() == count
                && survivors(count, new).is_some_and(|kept| !kept.contains(&false))
        };
        match (&old.data, &new.content) {
            _ if is_untouched(old, new) => Some(()),
            (Data::List(old), Content::List(items)) if keeps(old.len()) => old
                .iter()
                .zip(items)
                .try_for_each(|(old, new)| self.flow(old, new)),
            (Data::Map(old), Content::Map(entries)) if keeps(old.len()) => {
                old.iter().zip(entries).try_for_each(|(old, (key, new))| {
                    self.key(old, key, true);
                    self.flow(&old.value, new)
                })
            }
            (Data::Scalar { .. }, Content::Text(text)) => self.scalar(old, text, true),
            _ => {
                let range = old.span.start..old.span.end;
                let (before, after) = (self.lines.0.get(range.clone())?, emit::flow(new));
                // Writing it anew would drop any comments between its lines.
                let has_comments = before.contains('\n') && before.contains(" #");
                (!has_comments).then(|| self.splice(range, after))
            }
        }
    }
}
