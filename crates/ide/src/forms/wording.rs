//! Text with data in it. A form shows `Pay {Local.total}` with a chip for the braces, and the file
//! gets whichever spelling of that Microsoft's runtimes also understand.
//!
//! Python fills in braces only in a `SendActivity`, and only those around a variable. It does know
//! `Concat`, which here renders its arguments just as a template does.

use std::ops::Range;

use baton_edit::{EditableDocument, Target, child};
use baton_lang::catalogue::Shape;

use super::Datum;
use super::datum::{call, quoted, text, tree};

/// No chip's formula is longer, and a text full of open braces takes no long search.
const LONGEST_HOLE: usize = 1000;

/// How the text in a field's box stands to that in the file.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Wording {
    /// They are the same, and braces are no data.
    Verbatim,
    /// They are the same, and braces hold data.
    Template,
    /// A template in which Python fills in variables.
    Activity,
    /// A template in which Python fills in nothing.
    Prompt,
    /// A value, whose text and data are joined by this function.
    Value(&'static str),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Chip {
    /// Bytes of the box's text, with the braces.
    pub range: Range<usize>,
    pub datum: Datum,
}

impl Chip {
    pub fn formula<'t>(&self, shown: &'t str) -> &'t str {
        shown[self.range.start + 1..self.range.end - 1].trim()
    }
}

impl Wording {
    /// For a field that is written anew.
    pub fn usual(draft: &EditableDocument, target: &Target) -> Self {
        // A file with a trigger may be meant for .NET, which knows every template and not `Concat`.
        let has_trigger = draft.node(&child(&[], "actions")).is_none();
        let is_activity = matches!(target, Target::Field { field, .. } if field.key == "activity");
        match target.shape() {
            _ if draft.is_plain_text(target) => Self::Verbatim,
            Shape::Value | Shape::Line if has_trigger => Self::Value("Concatenate"),
            Shape::Value | Shape::Line => Self::Value("Concat"),
            Shape::Template | Shape::Message if has_trigger => Self::Template,
            Shape::Template | Shape::Message if is_activity => Self::Activity,
            Shape::Template | Shape::Message => Self::Prompt,
            _ => Self::Verbatim,
        }
    }

    /// The usual one, unless an edit would then respell, or change the meaning of, what is `written`.
    pub fn keeping(self, written: &str) -> Self {
        match self {
            _ if self.written(written) == written => self,
            Self::Value(_) => Self::Verbatim,
            _ => Self::Template,
        }
    }

    /// The box's text for the file's. A formula that is not just text and data stays a formula.
    pub fn shown(self, written: &str) -> String {
        let words = || {
            let formula = written.strip_prefix('=')?;
            let tree = tree(formula)?;
            let joined = call(&tree, self.joiner()).unwrap_or(std::slice::from_ref(&tree));
            let piece = |expr| match text(expr) {
                Some(text) => text.to_owned(),
                None => format!("{{{}}}", &formula[expr.span.clone()]),
            };
            Some(joined.iter().map(piece).collect::<String>())
        };
        let exact = words().filter(|words| self.written(words) == written);
        exact.unwrap_or_else(|| written.to_owned())
    }

    /// The file's text for the box's.
    pub fn written(self, shown: &str) -> String {
        let chips = self.chips(shown);
        let is_variable = |chip: &Chip| {
            let inside = &shown[chip.range.start + 1..chip.range.end - 1];
            (inside.chars()).all(|letter| letter.is_alphanumeric() || "._".contains(letter))
        };
        // Other braces may hold a formula, which only a template would work out.
        let has_other_braces = texts(shown, &chips).any(|text| text.contains('{'));
        let stays = match self {
            Self::Verbatim | Self::Template => true,
            Self::Activity => has_other_braces || chips.iter().all(is_variable),
            Self::Prompt => has_other_braces,
            Self::Value(_) => false,
        };
        match &chips[..] {
            _ if stays || chips.is_empty() => shown.to_owned(),
            // A stray space must not turn a number or a list into text.
            [only] if only.range.len() == shown.trim().len() => format!("={}", only.formula(shown)),
            _ => {
                let mut arguments = Vec::new();
                for (index, text) in texts(shown, &chips).enumerate() {
                    // With a table first, `Concat` would be Power Fx's own.
                    arguments.extend((index == 0 || !text.is_empty()).then(|| quoted(text)));
                    arguments.extend(chips.get(index).map(|chip| chip.formula(shown).to_owned()));
                }
                format!("={}({})", self.joiner(), arguments.join(", "))
            }
        }
    }

    pub fn chips(self, shown: &str) -> Vec<Chip> {
        let mut chips: Vec<Chip> = Vec::new();
        if self == Self::Verbatim || shown.starts_with('=') {
            return chips;
        }
        for (start, _) in shown.match_indices('{') {
            if chips.last().is_none_or(|last| last.range.end <= start) {
                chips.extend(chip_at(shown, start));
            }
        }
        chips
    }

    /// A value of only data, numbers and signs as the sum that it looks like, as in `{Local.n} + 1`.
    pub fn as_sum(self, shown: &str) -> Option<String> {
        let chips = self.chips(shown);
        let around: String = texts(shown, &chips).collect();
        let is_sum = matches!(self, Self::Value(_))
            && !chips.is_empty()
            && around.contains(['+', '-', '*', '/'])
            && (around.chars())
                .all(|letter| letter.is_ascii_digit() || "+-*/(). ".contains(letter));
        let formulas = chips.iter().map(|chip| chip.formula(shown)).chain([""]);
        let pieces = texts(shown, &chips).zip(formulas);
        let sum: String = pieces.flat_map(|(text, formula)| [text, formula]).collect();
        (is_sum && tree(&sum).is_some()).then(|| format!("={sum}"))
    }

    fn joiner(self) -> &'static str {
        match self {
            Self::Value(function) => function,
            _ => "Concat",
        }
    }
}

/// What stands before, between and after the chips.
fn texts<'t>(shown: &'t str, chips: &[Chip]) -> impl Iterator<Item = &'t str> {
    let starts = [0]
        .into_iter()
        .chain(chips.iter().map(|chip| chip.range.end));
    let ends = chips
        .iter()
        .map(|chip| chip.range.start)
        .chain([shown.len()]);
    starts.zip(ends).map(|(start, end)| &shown[start..end])
}

fn chip_at(shown: &str, start: usize) -> Option<Chip> {
    let mut is_in_text = false;
    let mut bytes = shown.bytes().skip(start + 1).take(LONGEST_HOLE);
    let length = bytes.position(|byte| {
        is_in_text ^= byte == b'"';
        !is_in_text && matches!(byte, b'{' | b'}')
    })?;
    let end = start + length + 2;
    Some(Chip {
        datum: Datum::read(shown[start + 1..end].strip_suffix('}')?)?,
        range: start..end,
    })
}
