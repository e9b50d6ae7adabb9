//! A condition as rows, and back.

use baton_fx::Value;
use baton_fx::syntax::{Binary, Expr, ExprKind, Unary};
use baton_lang::UNFINISHED;

use super::datum::{call, number, quoted, text, tree};
use super::{Datum, Style};

#[derive(Debug, Clone, PartialEq)]
pub struct Condition {
    /// Whether one true row is enough.
    pub is_any: bool,
    /// Never empty.
    pub rows: Vec<Row>,
}

/// Nothing, until what to check has been chosen.
pub type Row = Option<Clause>;

#[derive(Debug, Clone, PartialEq)]
pub struct Clause {
    pub subject: Datum,
    pub operator: Operator,
    /// Nothing if the operator takes none, or if it is not filled in yet.
    pub operand: Option<Operand>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Operand {
    Text(String),
    /// As a formula spells it.
    Number(String),
    Boolean(bool),
    /// Year, month and day.
    Date([u16; 3]),
    Data(Datum),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Equal,
    NotEqual,
    EqualInAnyCase,
    NotEqualInAnyCase,
    Greater,
    GreaterOrEqual,
    Less,
    LessOrEqual,
    Contains,
    Lacks,
    StartsWith,
    EndsWith,
    Blank,
    NotBlank,
    NoRows,
    SomeRows,
    True,
    False,
}

use Operator::*;

const SIGNS: [(Binary, Operator); 6] = [
    (Binary::Equal, Equal),
    (Binary::NotEqual, NotEqual),
    (Binary::Greater, Greater),
    (Binary::GreaterOrEqual, GreaterOrEqual),
    (Binary::Less, Less),
    (Binary::LessOrEqual, LessOrEqual),
];

impl Operator {
    pub fn takes_operand(self) -> bool {
        !matches!(self, Blank | NotBlank | NoRows | SomeRows | True | False)
    }
}

impl Condition {
    /// Nothing for a formula that rows cannot show. The leading `=` is optional.
    pub fn read(written: &str) -> Option<Self> {
        let formula = written.strip_prefix('=').unwrap_or(written);
        if formula.trim().is_empty() {
            return Some(Self {
                is_any: false,
                rows: vec![None],
            });
        }
        let tree = tree(formula)?;
        let (is_any, parts) = parts(&tree)?;
        let row = |part: Part| match part {
            Part::Whole(expr) if is_placeholder(expr) => Some(None),
            part => clause(formula, part).map(Some),
        };
        let rows = parts.into_iter().map(row).collect::<Option<_>>()?;
        Some(Self { is_any, rows })
    }

    /// With its leading `=`. What is not filled in yet is a name that keeps the file from running.
    pub fn written(&self) -> String {
        let row = |row: &Row| row.as_ref().map_or(UNFINISHED.to_owned(), Clause::formula);
        let rows: Vec<_> = self.rows.iter().map(row).collect();
        format!("={}", rows.join(if self.is_any { " Or " } else { " And " }))
    }
}

impl Clause {
    fn formula(&self) -> String {
        let left = self.subject.formula();
        let right = (self.operand.as_ref()).map_or(UNFINISHED.to_owned(), Operand::formula);
        match self.operator {
            Equal => format!("{left} = {right}"),
            NotEqual => format!("{left} <> {right}"),
            EqualInAnyCase => format!("Lower({left}) = Lower({right})"),
            NotEqualInAnyCase => format!("Lower({left}) <> Lower({right})"),
            Greater => format!("{left} > {right}"),
            GreaterOrEqual => format!("{left} >= {right}"),
            Less => format!("{left} < {right}"),
            LessOrEqual => format!("{left} <= {right}"),
            Contains => format!("{right} in {left}"),
            Lacks => format!("Not({right} in {left})"),
            StartsWith => format!("StartsWith({left}, {right})"),
            EndsWith => format!("EndsWith({left}, {right})"),
            Blank => format!("IsBlank({left})"),
            NotBlank => format!("Not(IsBlank({left}))"),
            NoRows => format!("IsEmpty({left})"),
            SomeRows => format!("Not(IsEmpty({left}))"),
            True => left,
            False => format!("Not({left})"),
        }
    }
}

impl Operand {
    fn formula(&self) -> String {
        match self {
            Self::Text(text) => quoted(text),
            Self::Number(digits) => digits.clone(),
            Self::Boolean(truth) => truth.to_string(),
            Self::Date([year, month, day]) => format!("Date({year}, {month}, {day})"),
            Self::Data(datum) => datum.formula(),
        }
    }
}

/// The parser keeps `a > 1 And b` as one chain, so its first row is not an expression of its own.
#[derive(Clone, Copy)]
enum Part<'e> {
    Whole(&'e Expr),
    Compared(&'e Expr, Binary, &'e Expr),
}

/// Whether the rows are joined by `Or`, and the rows.
fn parts(expr: &Expr) -> Option<(bool, Vec<Part<'_>>)> {
    for (function, is_any) in [("And", false), ("Or", true)] {
        if let Some(rows @ [_, ..]) = call(expr, function) {
            return Some((is_any, rows.iter().map(Part::Whole).collect()));
        }
    }
    let ExprKind::Chain(first, rest) = &expr.kind else {
        return Some((false, vec![Part::Whole(expr)]));
    };
    let (first, rest) = match &rest[..] {
        [(Binary::And | Binary::Or, _), ..] | [] => (Part::Whole(first), &rest[..]),
        [(sign, right), rest @ ..] => (Part::Compared(first, *sign, right), rest),
    };
    let all_are = |join| rest.iter().all(|(own, _)| *own == join);
    let is_any = !all_are(Binary::And);
    let others = rest.iter().map(|(_, row)| Part::Whole(row));
    (!is_any || all_are(Binary::Or)).then(|| (is_any, [first].into_iter().chain(others).collect()))
}

fn is_placeholder(expr: &Expr) -> bool {
    (expr.as_identifier()).is_some_and(|name| *name.name == *UNFINISHED.trim_matches('\''))
}

fn only<'e>(expr: &'e Expr, function: &str) -> Option<&'e Expr> {
    match call(expr, function)? {
        [only] => Some(only),
        _ => None,
    }
}

fn clause(formula: &str, part: Part) -> Option<Clause> {
    let (subject, operator, right) = comparison(part)?;
    let datum = |expr| Datum::of(formula, expr).filter(|datum| datum.style == Style::Plain);
    let operand = match right.filter(|right| !is_placeholder(right)) {
        Some(right) => Some(constant(right).or_else(|| datum(right).map(Operand::Data))?),
        None => None,
    };
    Some(Clause {
        subject: datum(subject)?,
        operator,
        operand,
    })
}

fn comparison(part: Part<'_>) -> Option<(&Expr, Operator, Option<&Expr>)> {
    let expr = match part {
        Part::Whole(expr) => expr,
        Part::Compared(item, Binary::In, list) => return Some((list, Contains, Some(item))),
        Part::Compared(left, sign, right) => {
            let (_, operator) = SIGNS.iter().find(|(own, _)| *own == sign)?;
            return Some(
                match (operator, only(left, "Lower").zip(only(right, "Lower"))) {
                    (Equal, Some((left, right))) => (left, EqualInAnyCase, Some(right)),
                    (NotEqual, Some((left, right))) => (left, NotEqualInAnyCase, Some(right)),
                    _ => (left, *operator, Some(right)),
                },
            );
        }
    };
    let negated = |inner| {
        let (subject, operator, right) = comparison(Part::Whole(inner))?;
        let opposite = match operator {
            Contains => Lacks,
            Blank => NotBlank,
            NoRows => SomeRows,
            True => False,
            _ => return None,
        };
        Some((subject, opposite, right))
    };
    match &expr.kind {
        ExprKind::Chain(left, rest) => match &rest[..] {
            [(sign, right)] => comparison(Part::Compared(left, *sign, right)),
            _ => None,
        },
        ExprKind::Unary(Unary::Not, inner) => negated(inner),
        ExprKind::Call(function, arguments) => match (&*function.name, &arguments[..]) {
            ("Not", [inner]) => negated(inner),
            ("IsBlank", [subject]) => Some((subject, Blank, None)),
            ("IsEmpty", [subject]) => Some((subject, NoRows, None)),
            ("StartsWith", [subject, start]) => Some((subject, StartsWith, Some(start))),
            ("EndsWith", [subject, end]) => Some((subject, EndsWith, Some(end))),
            _ => Some((expr, True, None)),
        },
        _ => Some((expr, True, None)),
    }
}

fn constant(expr: &Expr) -> Option<Operand> {
    if let Some([year, month, day]) = call(expr, "Date") {
        let part = |expr| number(expr)?.parse::<u16>().ok();
        let date = Operand::Date([part(year)?, part(month)?, part(day)?]);
        // A date's box cannot show one that rolls over, such as 30 February.
        return baton_fx::typed::date(&date.typed()).ok().map(|_| date);
    }
    match &expr.kind {
        ExprKind::Literal(Value::Boolean(truth)) => Some(Operand::Boolean(*truth)),
        // A box of one line would drop the line ends.
        _ if let Some(text) = text(expr) => {
            (!text.contains(['\r', '\n'])).then(|| Operand::Text(text.to_owned()))
        }
        _ => number(expr).map(Operand::Number),
    }
}
