//! Text with data in it. A form shows `Pay {Local.total}` with a chip for the braces, and the file
//! gets whichever spelling of that Microsoft's runtimes also understand.
//!
//! Python fills in braces only in a `SendActivity`, and only those around a variable. It does know
//! `Concat`, which here renders its arguments just as a template does.

use std::ops::Range;

use baton_edit::{EditableDocument, Target, child, qualified};
use baton_fx::syntax::{Expr, ExprKind};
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
    /// Text and data, joined likewise, in which a leading `=` starts no formula.
    Quoted(&'static str),
    /// Data, numbers and signs that are worked out. A formula by itself takes empty data for 0.
    Sum { fails_if_empty: bool },
    /// A variable to write, without the `Local.` that most have.
    Name,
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
    /// A calculation as a form first writes it.
    pub const SUM: Self = Self::Sum {
        fails_if_empty: true,
    };
    const LENIENT_SUM: Self = Self::Sum {
        fails_if_empty: false,
    };

    pub fn is_sum(self) -> bool {
        matches!(self, Self::Sum { .. })
    }

    /// For a field that is written anew.
    pub fn usual(draft: &EditableDocument, target: &Target) -> Self {
        // A file with a trigger may be meant for .NET, which knows every template and not `Concat`.
        let has_trigger = draft.node(&child(&[], "actions")).is_none();
        let is_activity = matches!(target, Target::Field { field, .. } if field.key == "activity");
        match target.shape() {
            _ if draft.is_plain_text(target) => Self::Verbatim,
            Shape::Path => Self::Name,
            Shape::Value | Shape::Line if has_trigger => Self::Value("Concatenate"),
            Shape::Value | Shape::Line => Self::Value("Concat"),
            Shape::Template | Shape::Message if has_trigger => Self::Template,
            Shape::Template | Shape::Message if is_activity => Self::Activity,
            Shape::Template | Shape::Message => Self::Prompt,
            _ => Self::Verbatim,
        }
    }

    /// Whether the box may hold chips.
    pub fn has_data(self) -> bool {
        !matches!(self, Self::Verbatim | Self::Name)
    }

    /// For the same box, with a leading `=` as text.
    pub fn quoted(self) -> Self {
        match self {
            Self::Template => Self::Quoted("Concatenate"),
            _ => Self::Quoted(self.joiner()),
        }
    }

    /// Whether that text of the box is a formula as it stands.
    pub fn is_formula(self, shown: &str) -> bool {
        shown.starts_with('=') && !matches!(self, Self::Quoted(_))
    }

    /// Whether the box has lost what this wording is for, and so goes back to its usual one.
    pub fn is_spent(self, shown: &str) -> bool {
        match self {
            Self::Quoted(_) => !shown.starts_with('='),
            Self::Sum { .. } => {
                let chips = self.chips(shown);
                chips.is_empty() || chips[0].range.len() == shown.trim().len()
            }
            _ => false,
        }
    }

    /// The usual one, unless another shows what is `written` in words, or an edit would respell
    /// that or change its meaning.
    pub fn keeping(self, written: &str) -> Self {
        let is_shown_by = |other: Self| {
            let shown = other.shown(written);
            shown != written && !other.is_spent(&shown)
        };
        match self {
            _ if self.has_data() && is_shown_by(self.quoted()) => self.quoted(),
            Self::Value(_) if is_shown_by(Self::SUM) => Self::SUM,
            Self::Value(_) if is_shown_by(Self::LENIENT_SUM) => Self::LENIENT_SUM,
            _ if self.written(written) == written => self,
            Self::Value(_) => Self::Verbatim,
            _ => Self::Template,
        }
    }

    /// The box's text for the file's. A formula that is not just text and data stays a formula.
    pub fn shown(self, written: &str) -> String {
        let exact = match self {
            Self::Name => (written.strip_prefix("Local.").map(str::to_owned))
                .filter(|name| qualified(name) == written),
            Self::Sum { fails_if_empty } => sum_in_chips(written, fails_if_empty)
                .filter(|sum| self.looks_like_sum(sum) && self.written(sum) == written),
            _ => (self.words(written)).filter(|words| self.written(words) == written),
        };
        exact.unwrap_or_else(|| written.to_owned())
    }

    fn words(self, written: &str) -> Option<String> {
        let formula = written.strip_prefix('=')?;
        let tree = tree(formula)?;
        let joined = call(&tree, self.joiner()).unwrap_or(std::slice::from_ref(&tree));
        let piece = |expr| match text(expr) {
            Some(text) => text.to_owned(),
            None => format!("{{{}}}", &formula[expr.span.clone()]),
        };
        Some(joined.iter().map(piece).collect())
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
            Self::Verbatim | Self::Template | Self::Name => true,
            Self::Activity => has_other_braces || chips.iter().all(is_variable),
            Self::Prompt => has_other_braces,
            Self::Value(_) | Self::Quoted(_) | Self::Sum { .. } => false,
        };
        match &chips[..] {
            [] if shown.starts_with('=') && !self.is_formula(shown) => {
                format!("={}", quoted(shown))
            }
            _ if stays || chips.is_empty() => shown.to_owned(),
            _ if let Self::Sum { fails_if_empty } = self => {
                let formulas = chips.iter().map(|chip| match fails_if_empty {
                    true => chip.datum.formula_in_sum(),
                    false => chip.formula(shown).to_owned(),
                });
                let pieces = texts(shown, &chips).zip(formulas.chain([String::new()]));
                pieces.fold("=".to_owned(), |sum, (text, formula)| sum + text + &formula)
            }
            // A stray space must not turn a number or a list into text.
            [only] if only.range.len() == shown.trim().len() => format!("={}", only.formula(shown)),
            _ if let (Self::Value(_), Some(record)) = (self, record_of(shown, &chips)) => {
                format!("={record}")
            }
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
        if !self.has_data() || self.is_formula(shown) {
            return chips;
        }
        for (start, _) in shown.match_indices('{') {
            if chips.last().is_none_or(|last| last.range.end <= start) {
                chips.extend(chip_at(shown, start));
            }
        }
        chips
    }

    /// Whether a value is only data, numbers and signs, as in `{Local.n} + 1`.
    pub fn looks_like_sum(self, shown: &str) -> bool {
        let chips = self.chips(shown);
        let around: String = texts(shown, &chips).collect();
        matches!(self, Self::Value(_) | Self::Sum { .. })
            && !chips.is_empty()
            && around.contains(['+', '-', '*', '/'])
            && (around.chars()).all(|letter| letter.is_ascii_digit() || "+-*/(). ".contains(letter))
            && tree(&Self::LENIENT_SUM.written(shown)[1..]).is_some()
    }

    fn joiner(self) -> &'static str {
        match self {
            Self::Value(function) | Self::Quoted(function) => function,
            _ => "Concat",
        }
    }
}

/// A formula without its `=`, and with braces around the data that its operators work on.
fn sum_in_chips(written: &str, hides_guards: bool) -> Option<String> {
    fn find(formula: &str, expr: &Expr, found: &mut Vec<(Range<usize>, Datum)>) {
        match &expr.kind {
            ExprKind::Chain(first, rest) => {
                find(formula, first, found);
                (rest.iter()).for_each(|(_, operand)| find(formula, operand, found));
            }
            ExprKind::Unary(_, inner) => find(formula, inner, found),
            _ => found.extend(Datum::of(formula, expr).map(|datum| (expr.span.clone(), datum))),
        }
    }
    let (formula, mut found) = (written.strip_prefix('=')?, Vec::new());
    find(formula, &tree(formula)?, &mut found);
    let (mut shown, mut at) = (String::new(), 0);
    for (data, datum) in found {
        let chip = match hides_guards {
            true => Datum {
                is_needed: false,
                ..datum
            }
            .formula(),
            false => formula.get(data.clone())?.to_owned(),
        };
        shown.extend([formula.get(at..data.start)?, "{", &chip, "}"]);
        at = data.end;
    }
    Some(shown + &formula[at..])
}

/// The formula for `{Order: "A", Amount: {Local.total}}`, which with no data in it is a record too.
fn record_of(shown: &str, chips: &[Chip]) -> Option<String> {
    let (mut formula, mut is_in_text) = (String::new(), false);
    for (index, text) in texts(shown, chips).enumerate() {
        formula += text;
        is_in_text ^= text.matches('"').count() % 2 == 1;
        match chips.get(index).map(|chip| chip.formula(shown)) {
            Some(data) if is_in_text => formula += &format!("\" & {data} & \""),
            Some(data) => formula += data,
            None => {}
        }
    }
    let formula = formula.trim();
    matches!(tree(formula)?.kind, ExprKind::Record(_)).then(|| formula.to_owned())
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
