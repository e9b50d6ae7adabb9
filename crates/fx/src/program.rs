//! A compiled formula: the tree that the evaluator walks.

use crate::library::FunctionId;
use crate::pattern::Pattern;
use crate::syntax::{Binary, MAX_NESTING, Unary};
use crate::types::Type;
use crate::value::{Choice, Name, Value};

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
    /// Scopes whose columns are known only when running. They are tried first.
    pub open_scopes: ScopeSet,
    /// The scope that is known to have the column. Without one, the host is asked.
    pub scope: Option<usize>,
}

/// Positions of scopes, of which there are no more than levels of nesting.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct ScopeSet([u64; MAX_NESTING / 64 + 1]);

impl ScopeSet {
    pub fn insert(&mut self, index: usize) {
        self.0[index / 64] |= 1 << (index % 64);
    }

    pub fn is_empty(self) -> bool {
        self == Self::default()
    }

    /// Those among the first `count` scopes, innermost first.
    pub fn among(self, count: usize) -> impl Iterator<Item = usize> {
        (0..count)
            .rev()
            .filter(move |index| self.0[index / 64] >> (index % 64) & 1 == 1)
    }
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
    Pattern(Box<Pattern>),
}

impl Node {
    /// The value of a literal, or of constant text or options joined together. Patterns need it
    /// while compiling, where no function runs.
    pub fn constant(&self) -> Option<Value> {
        match self {
            Self::Constant(value) => Some(value.clone()),
            Self::Chain(first, steps) if steps.iter().all(|step| step.operator == Binary::Join) => {
                joined(std::iter::once(&**first).chain(steps.iter().map(|step| &step.right)))
            }
            Self::Interpolation(parts) => joined(parts.iter()),
            Self::Call(call) => match (call.function.declaration().info.name, &call.args[..]) {
                ("Concatenate", parts) => joined(parts.iter()),
                (name @ ("Char" | "UniChar"), [code]) => {
                    let code = code.constant()?.as_f64()? as u32;
                    let is_valid = code > 0 && (code < 256 || name == "UniChar");
                    Some(
                        char::from_u32(code)
                            .filter(|_| is_valid)?
                            .to_string()
                            .into(),
                    )
                }
                ("Hex2Dec", [Self::Constant(Value::Text(hex))]) => {
                    Some(i64::from(u32::from_str_radix(hex, 16).ok()?).into())
                }
                _ => None,
            },
            _ => None,
        }
    }
}

fn joined<'a>(parts: impl Iterator<Item = &'a Node>) -> Option<Value> {
    let mut values = Vec::new();
    for part in parts {
        values.push(part.constant()?);
    }
    let text = || {
        values
            .iter()
            .map(Value::as_text)
            .collect::<Option<String>>()
    };
    Choice::join_all(&values).or_else(|| text().map(Value::from))
}
