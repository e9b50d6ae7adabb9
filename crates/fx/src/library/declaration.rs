//! What a function's declaration consists of.

use crate::bind::Binder;
use crate::error::Outcome;
use crate::eval::{Args, Context};
use crate::formula::Dialect;
use crate::program::{Call, Detail, Node};
use crate::syntax::Expr;
use crate::types::Type;
use crate::value::ChoiceSet;

/// What completion and the reference say about a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FunctionInfo {
    pub name: &'static str,
    /// Such as `Left(text, count)`.
    pub signature: &'static str,
    pub summary: &'static str,
    /// A formula that calls the function.
    pub example: &'static str,
    /// The example's value, as a literal.
    pub result: &'static str,
    /// The heading that the function is listed under.
    pub family: &'static str,
    /// `Workflow` for a function that plain Power Fx lacks.
    pub dialect: Dialect,
}

impl FunctionInfo {
    pub fn exists_in(&self, dialect: Dialect) -> bool {
        self.dialect == Dialect::Plain || dialect == Dialect::Workflow
    }
}

pub(crate) struct Declaration {
    pub info: FunctionInfo,
    pub rule: Rule,
}

/// How calls are checked.
pub(crate) enum Rule {
    /// Each argument is converted to its parameter's type before the function runs.
    Scalar(Signature),
    /// `check` is given between `least` and `most` arguments.
    Custom {
        least: usize,
        most: usize,
        check: Check,
    },
}

type Check = fn(&mut Binder, &[Expr]) -> Checked;

/// For the `most` of a function that takes any number of arguments.
pub(super) const MANY: usize = usize::MAX;

pub(crate) struct Signature {
    params: &'static [Param],
    least: usize,
    most: usize,
    pub gives: Gives,
    /// Whether a single-column table in place of an argument gives a table of results.
    pub on_columns: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Param {
    Any,
    Boolean,
    /// A Decimal, unless one of the call's `Number` arguments is a Float.
    Number,
    Float,
    Text,
    /// A date, a time or both, which keeps its type. Anything else becomes a date and time.
    Moment,
    Color,
    Choice(ChoiceSet),
}

pub(crate) enum Gives {
    Fixed(fn() -> Type),
    /// The type of the `Number` arguments.
    Number,
    /// The type of the first argument, a `Moment`.
    Moment,
}

pub(super) const BOOLEAN: Gives = Gives::Fixed(|| Type::Boolean);
pub(super) const DECIMAL: Gives = Gives::Fixed(|| Type::Decimal);
pub(super) const FLOAT: Gives = Gives::Fixed(|| Type::Float);
pub(super) const TEXT: Gives = Gives::Fixed(|| Type::Text);

pub(super) const fn takes(params: &'static [Param], gives: Gives) -> Rule {
    let count = params.len();
    Rule::Scalar(Signature {
        params,
        least: count,
        most: count,
        gives,
        on_columns: false,
    })
}

pub(super) const fn custom(least: usize, most: usize, check: Check) -> Rule {
    Rule::Custom { least, most, check }
}

impl Rule {
    /// The last `count` parameters may be left out.
    pub(super) const fn optional(mut self, count: usize) -> Self {
        if let Self::Scalar(signature) = &mut self {
            signature.least -= count;
        }
        self
    }

    /// The last parameter may be given any number of times.
    pub(super) const fn repeating(mut self) -> Self {
        if let Self::Scalar(signature) = &mut self {
            signature.most = MANY;
        }
        self
    }

    pub(super) const fn on_columns(mut self) -> Self {
        if let Self::Scalar(signature) = &mut self {
            signature.on_columns = true;
        }
        self
    }

    /// The least and the most arguments.
    pub fn counts(&self) -> (usize, usize) {
        match self {
            Self::Scalar(Signature { least, most, .. }) | Self::Custom { least, most, .. } => {
                (*least, *most)
            }
        }
    }
}

impl Signature {
    pub fn param(&self, index: usize) -> Param {
        self.params
            .get(index)
            .or(self.params.last())
            .copied()
            .unwrap_or(Param::Any)
    }
}

impl Param {
    pub fn static_type(self) -> Type {
        match self {
            Self::Any => Type::Any,
            Self::Boolean => Type::Boolean,
            Self::Number => Type::Decimal,
            Self::Float => Type::Float,
            Self::Text => Type::Text,
            Self::Moment => Type::DateTime,
            Self::Color => Type::Color,
            Self::Choice(set) => Type::Choice(set),
        }
    }
}

/// A call that has been checked.
pub(crate) struct Checked {
    pub args: Vec<Node>,
    pub ty: Type,
    pub detail: Detail,
}

impl Checked {
    pub fn new(args: impl Into<Vec<Node>>, ty: Type) -> Self {
        Self {
            args: args.into(),
            ty,
            detail: Detail::None,
        }
    }

    pub fn with(self, detail: Detail) -> Self {
        Self { detail, ..self }
    }
}

pub(crate) type Eager = fn(&mut Context, Args) -> Outcome;

/// How calls run.
pub(crate) enum Implementation {
    /// With every argument evaluated. If any is an error, that is the result.
    Eager(Eager),
    /// Evaluating arguments itself: some not at all, or once for each row.
    Lazy(fn(&mut Context, &Call) -> Outcome),
}
