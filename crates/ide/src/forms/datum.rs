//! One piece of data, perhaps converted, moved by some days and formatted: what a chip stands for.

use baton_edit::{Need, guarded, is_guard_message};
use baton_fx::syntax::{self, Expr, ExprKind, Unary};
use baton_fx::{Name, Value, spelled};
use baton_lang::{familiar_name, namespace};

#[derive(Debug, Clone, PartialEq)]
pub struct Datum {
    pub source: Source,
    /// Whether the formula fails if the variable is empty.
    pub is_needed: bool,
    pub reading: Reading,
    pub shift: Option<Shift>,
    pub style: Style,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Source {
    /// The names as they are written, from the namespace on.
    Variable(Vec<Name>),
    Today,
    Now,
}

/// What the value is taken for.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Reading {
    AsItIs,
    Number,
    Date,
    DateTime,
    /// The number of its rows.
    Count,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Shift {
    Days(i16),
    /// Monday to Friday, and at least one.
    WorkingDays(u16),
}

#[derive(Debug, Clone, PartialEq)]
pub enum Style {
    Plain,
    /// A format of `Text`.
    Pattern(String),
    YesOrNo,
    /// The items of a list, with commas between them.
    Joined,
}

const READINGS: [(Reading, &str); 4] = [
    (Reading::Number, "Value"),
    (Reading::Date, "DateValue"),
    (Reading::DateTime, "DateTimeValue"),
    (Reading::Count, "CountRows"),
];

/// The arguments, if the expression is a call of that function.
pub(super) fn call<'e>(expr: &'e Expr, function: &str) -> Option<&'e [Expr]> {
    match &expr.kind {
        ExprKind::Call(name, arguments) if &*name.name == function => Some(arguments),
        _ => None,
    }
}

pub(super) fn text(expr: &Expr) -> Option<&str> {
    match &expr.kind {
        ExprKind::Literal(value) => value.as_text(),
        _ => None,
    }
}

/// A constant number, with its sign.
pub(super) fn number(expr: &Expr) -> Option<String> {
    let digits = |expr: &Expr| match &expr.kind {
        ExprKind::Literal(value @ Value::Decimal(_)) => Some(value.render()),
        _ => None,
    };
    match &expr.kind {
        ExprKind::Unary(Unary::Negate, inner) => Some(format!("-{}", digits(inner)?)),
        _ => digits(expr),
    }
}

pub(super) fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('"', "\"\""))
}

/// A formula's tree, unless it has a comment, which writing it anew would lose.
pub(super) fn tree(formula: &str) -> Option<Expr> {
    let (mut quote, mut last) = (None, ' ');
    for letter in formula.chars() {
        match (quote, letter) {
            (None, '"' | '\'') => quote = Some(letter),
            (None, '/' | '*') if last == '/' => return None,
            (Some(open), _) if open == letter => quote = None,
            _ => {}
        }
        last = letter;
    }
    syntax::parse(formula).ok()
}

impl Shift {
    fn applied_to(self, date: &str) -> String {
        match self {
            Self::Days(count) => format!("DateAdd({date}, {count})"),
            // Each weekend that is crossed adds two days, and one that is started in counts from Friday.
            Self::WorkingDays(count) => {
                let day = format!("Weekday({date}, StartOfWeek.Monday)");
                let weekends = format!("RoundDown((Min({day}, 5) - 1 + {count}) / 5, 0)");
                format!("DateAdd({date}, {count} + 2 * {weekends} - Max({day} - 5, 0))")
            }
        }
    }

    fn label(self) -> String {
        let (count, unit) = match self {
            Self::Days(count) => (i32::from(count), "day"),
            Self::WorkingDays(count) => (i32::from(count), "working day"),
        };
        let sign = if count < 0 { '−' } else { '+' };
        let plural = if count.abs() == 1 { "" } else { "s" };
        format!("{sign} {} {unit}{plural}", count.abs())
    }
}

impl From<Source> for Datum {
    fn from(source: Source) -> Self {
        Self {
            source,
            is_needed: false,
            reading: Reading::AsItIs,
            shift: None,
            style: Style::Plain,
        }
    }
}

impl Datum {
    /// `formula` has no leading `=`.
    pub fn read(formula: &str) -> Option<Self> {
        Self::of(formula, &tree(formula)?)
    }

    /// `expr` is a part of `formula`.
    pub(super) fn of(formula: &str, expr: &Expr) -> Option<Self> {
        if let Some([_, nothing, shown]) = call(expr, "If")
            && text(nothing) == Some("")
        {
            let is_whole = |datum: &Self| datum.formula() == formula[expr.span.clone()];
            return Self::of(formula, shown).filter(is_whole);
        }
        let (style, inner) = styled(expr).unwrap_or((Style::Plain, expr));
        let (shift, inner) = match call(inner, "DateAdd") {
            Some([date, days]) => (Some(shift(formula, inner, date, days)?), date),
            _ => (None, inner),
        };
        let converted =
            READINGS
                .iter()
                .find_map(|(reading, function)| match call(inner, function)? {
                    [value] => Some((*reading, value)),
                    _ => None,
                });
        let (reading, inner) = converted.unwrap_or((Reading::AsItIs, inner));
        let (is_needed, inner) = needed(inner).map_or((false, inner), |inner| (true, inner));
        let source = match &inner.kind {
            ExprKind::Path(path) if namespace::of(path)?.1 < path.len() => {
                Source::Variable(path.iter().map(|part| part.name.clone()).collect())
            }
            _ if matches!(call(inner, "Today"), Some([])) => Source::Today,
            _ if matches!(call(inner, "Now"), Some([])) => Source::Now,
            _ => return None,
        };
        Some(Self {
            source,
            is_needed,
            reading,
            shift,
            style,
        })
    }

    pub fn formula(&self) -> String {
        self.formula_for(self.shift.map_or(Need::Check, |_| Need::Calculation))
    }

    /// As a part of a sum, which fails if this is empty. An empty list has a true count.
    pub(super) fn formula_in_sum(&self) -> String {
        let needed = Self {
            is_needed: self.variable().is_some() && self.reading != Reading::Count,
            ..self.clone()
        };
        needed.formula_for(Need::Calculation)
    }

    fn formula_for(&self, need: Need) -> String {
        let mut formula = match &self.source {
            Source::Variable(names) => dotted(names),
            Source::Today => "Today()".to_owned(),
            Source::Now => "Now()".to_owned(),
        };
        let source = formula.clone();
        if self.is_needed {
            formula = guarded(&source, &Self::from(self.source.clone()).label(), need);
        }
        let is_stored_date = matches!(self.source, Source::Variable(_))
            && matches!(self.reading, Reading::Date | Reading::DateTime);
        if let Some((_, function)) = READINGS.iter().find(|(own, _)| *own == self.reading) {
            formula = format!("{function}({formula})");
        }
        if let Some(shift) = self.shift {
            formula = shift.applied_to(&formula);
        }
        match &self.style {
            Style::Plain => formula,
            // A blank would read as 30 December 1899.
            Style::Pattern(pattern) if is_stored_date => {
                let shown = format!("Text({formula}, {})", quoted(pattern));
                format!("If(IsBlank({source}), \"\", {shown})")
            }
            Style::Pattern(pattern) => format!("Text({formula}, {})", quoted(pattern)),
            Style::YesOrNo => format!("If({formula}, \"yes\", \"no\")"),
            // Microsoft's Python runtime takes an outermost `Concat` for its own function of texts.
            Style::Joined => format!("Text(Concat({formula}, Value, \", \"))"),
        }
    }

    /// Such as `refund › amount`, or `today + 3 working days`.
    pub fn label(&self) -> String {
        let name = match (&self.source, self.variable()) {
            (Source::Today, _) => "today".to_owned(),
            (Source::Variable(path), _) if let Some(name) = familiar_name(path) => name.to_owned(),
            (_, Some((_, names))) => names.join(" › ").replace('_', " "),
            (_, None) => "now".to_owned(),
        };
        match self.shift {
            Some(shift) => format!("{name} {}", shift.label()),
            None => name,
        }
    }

    /// Its namespace's canonical name, and the names inside that.
    pub fn variable(&self) -> Option<(&'static str, &[Name])> {
        let Source::Variable(names) = &self.source else {
            return None;
        };
        let (space, used) = namespace::of(names)?;
        Some((space, &names[used..]))
    }

    /// The variable itself as a formula spells it, without the fields after it.
    pub fn variable_spelling(&self) -> Option<String> {
        let Source::Variable(names) = &self.source else {
            return None;
        };
        Some(dotted(names.get(..=namespace::of(names)?.1)?))
    }
}

fn dotted(names: &[Name]) -> String {
    let names: Vec<_> = names.iter().map(|name| spelled(name)).collect();
    names.join(".")
}

/// The variable, if the expression is that with a guard around it.
fn needed(expr: &Expr) -> Option<&Expr> {
    let [variable, failure] = call(expr, "Coalesce")? else {
        return None;
    };
    let [message] = call(failure, "Error")? else {
        return None;
    };
    let is_variable = matches!(variable.kind, ExprKind::Path(_));
    (is_variable && is_guard_message(text(message)?)).then_some(variable)
}

fn styled(expr: &Expr) -> Option<(Style, &Expr)> {
    if let Some([value, yes, no]) = call(expr, "If") {
        return ((text(yes)?, text(no)?) == ("yes", "no")).then_some((Style::YesOrNo, value));
    }
    match call(expr, "Text")? {
        [value, pattern] => Some((Style::Pattern(text(pattern)?.to_owned()), value)),
        [joined] => match call(joined, "Concat")? {
            [list, column, comma] if &*column.as_identifier()?.name == "Value" => {
                (text(comma)? == ", ").then_some((Style::Joined, list))
            }
            _ => None,
        },
        _ => None,
    }
}

/// Working days are known by writing their formula again.
fn shift(formula: &str, whole: &Expr, date: &Expr, days: &Expr) -> Option<Shift> {
    let ExprKind::Chain(count, _) = &days.kind else {
        return number(days)?.parse().ok().map(Shift::Days);
    };
    let count = number(count)?.parse().ok().filter(|count| *count > 0)?;
    let again = Shift::WorkingDays(count).applied_to(&formula[date.span.clone()]);
    (again == formula[whole.span.clone()]).then_some(Shift::WorkingDays(count))
}
