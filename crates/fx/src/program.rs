//! A compiled formula: the tree that the evaluator walks.

use crate::library::FunctionId;
use crate::pattern::Pattern;
use crate::syntax::{Binary, Unary};
use crate::types::Type;
use crate::value::{Name, Value};

#[derive(Debug)]
pub(crate) enum Node {
    Constant(Value),
    /// The whole row of a scope, by its position from the outermost.
    Row(usize),
    Read(Box<Read>),
    Fields(Box<Node>, Box<[Name]>),
    Unary(Unary, Box<Node>),
    Chain(Box<Node>, Box<[Step]>),
    Interpolation(Box<[Node]>),
    Record(Box<[(Name, Node)]>),
    Table(Box<[Node]>, Items),
    Convert(Box<Node>, Box<Type>),
    Call(Box<Call>),
}

/// A path whose first name is a column or a variable.
#[derive(Debug)]
pub(crate) struct Read {
    pub path: Box<[Name]>,
    /// Scopes whose columns are known only when running, innermost first. They are tried first.
    pub open_scopes: Box<[usize]>,
    /// The scope that is known to have the column. Without one, the host is asked.
    pub scope: Option<usize>,
}

#[derive(Debug)]
pub(crate) struct Step {
    pub operator: Binary,
    pub right: Node,
    /// What Blank stands for on each side, where its static type makes that more than plain 0.
    pub zeros: Option<Box<[Value; 2]>>,
}

/// How the items of a list become rows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Items {
    Records,
    Scalars,
    Unknown,
}

impl Items {
    pub fn of(item: &Type) -> Self {
        match item {
            Type::Record(_) => Self::Records,
            Type::Any => Self::Unknown,
            _ => Self::Scalars,
        }
    }
}

#[derive(Debug)]
pub(crate) struct Call {
    pub function: FunctionId,
    pub args: Box<[Node]>,
    pub detail: Detail,
}

/// What the binder found out about a call, beyond its arguments.
#[derive(Debug, Default)]
pub(crate) enum Detail {
    #[default]
    None,
    /// Which arguments are typed as tables, and so matter even when Blank.
    Tables(Box<[bool]>),
    /// The first argument is a table, and the second a formula for each row.
    OverRows,
    /// As `OverRows` if the first argument turns out to be a table.
    MaybeOverRows,
    Items(Items),
    Type(Type),
    Pattern(Pattern),
}
