//! The syntax tree, and the parser that builds it.

mod habits;
mod lexer;
mod parser;
mod prose;

use std::ops::Range;

pub(crate) use lexer::is_identifier;
pub use parser::{MAX_NESTING, parse};
pub use prose::in_words;

use crate::value::{Name, Value};

#[derive(Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Range<usize>,
}

#[derive(Clone, Debug)]
pub struct Identifier {
    pub name: Name,
    pub span: Range<usize>,
}

impl AsRef<str> for Identifier {
    fn as_ref(&self) -> &str {
        &self.name
    }
}

/// Runs of operators and of fields are lists, so that only real nesting makes the tree deep.
#[derive(Debug)]
pub enum ExprKind {
    Literal(Value),
    /// A name and the fields after it: `a.b.c`.
    Path(Vec<Identifier>),
    /// Fields of anything but a name: `First(t).a.b`.
    Fields(Box<Expr>, Vec<Identifier>),
    Unary(Unary, Box<Expr>),
    /// Operators applied from left to right, each to the result so far.
    Chain(Box<Expr>, Vec<(Binary, Expr)>),
    Interpolation(Vec<Expr>),
    Record(Vec<(Identifier, Expr)>),
    Table(Vec<Expr>),
    Call(Box<Identifier>, Vec<Expr>),
    As(Box<Expr>, Box<Identifier>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unary {
    Not,
    Negate,
    Percent,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Binary {
    Or,
    And,
    In,
    ExactIn,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Join,
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
}

impl Expr {
    /// The name, if the expression is nothing more.
    pub fn as_identifier(&self) -> Option<&Identifier> {
        match &self.kind {
            ExprKind::Path(path) if path.len() == 1 => path.first(),
            _ => None,
        }
    }

    /// Splits `x As name`.
    pub fn without_alias(&self) -> (&Expr, Option<&Identifier>) {
        match &self.kind {
            ExprKind::As(inner, alias) => (inner, Some(alias)),
            _ => (self, None),
        }
    }
}
