//! The functions. Each family's file declares its functions with [`declare!`].
//!
//! A declaration goes into two tables: one that checking reads, and one of implementations that
//! only the evaluator reads. A program that never evaluates therefore links no implementation.

mod declaration;

pub use declaration::FunctionInfo;
pub(crate) use declaration::{
    Checked, Declaration, Eager, Gives, Implementation, Param, Rule, Signature,
};

use crate::formula::Dialect;

/// Declares a family: for each function its name, parameters, summary, an example with its
/// result, how calls are checked, and how they run.
macro_rules! declare {
    ($family:literal, $dialect:ident: $(
        $name:ident $parameters:literal, $summary:literal,
        $example:literal => $result:literal,
        $rule:expr, $kind:ident($run:expr);
    )*) => {
        pub(super) static DECLARATIONS: &[super::Declaration] = &[$(super::Declaration {
            info: super::FunctionInfo {
                name: stringify!($name),
                signature: concat!(stringify!($name), $parameters),
                summary: $summary,
                example: $example,
                result: $result,
                family: $family,
                dialect: crate::formula::Dialect::$dialect,
            },
            rule: $rule,
        }),*];

        pub(super) static IMPLEMENTATIONS: &[super::Implementation] =
            &[$(super::Implementation::$kind($run)),*];
    };
}

macro_rules! families {
    ($($family:ident),*) => {
        static DECLARATIONS: &[&[Declaration]] = &[$($family::DECLARATIONS),*];
        static IMPLEMENTATIONS: &[&[Implementation]] = &[$($family::IMPLEMENTATIONS),*];
    };
}

mod aggregates;
mod colors;
mod columns;
mod conversion;
mod dates;
mod encoding;
mod errors;
mod json;
mod logic;
mod matching;
mod math;
mod messages;
mod random;
mod sorting;
mod tables;
mod text;

families!(
    logic, errors, text, matching, encoding, conversion, math, aggregates, random, dates, tables,
    sorting, columns, json, colors, messages
);

/// Power Fx functions that need something a workflow does not have: state to change, a screen, or
/// a data source.
pub(crate) const UNSUPPORTED: &[&str] = &[
    "Clear",
    "ClearCollect",
    "Collect",
    "Concurrent",
    "GroupBy",
    "Join",
    "Launch",
    "Navigate",
    "Notify",
    "Refresh",
    "Remove",
    "RemoveIf",
    "Set",
    "Trace",
    "Ungroup",
    "Update",
    "UpdateContext",
    "UpdateIf",
];

/// Every function, family by family.
pub fn functions() -> impl Iterator<Item = FunctionInfo> {
    DECLARATIONS
        .iter()
        .copied()
        .flatten()
        .map(|declaration| declaration.info)
}

/// Whether a call with `count` arguments turns the one at `place` into text, whatever it is given.
pub fn takes_as_text(function: &str, place: usize, count: usize) -> bool {
    match find(function, Dialect::Workflow).map(|(_, declaration)| &declaration.rule) {
        Some(Rule::Scalar(signature)) => matches!(signature.param(place), Param::Text),
        // These check their own arguments. With a format, `Text` needs the number or the date.
        _ => matches!(
            (function, place, count),
            ("IsMatch" | "Match" | "MatchAll", 0, _) | ("Text", 0, 1) | ("Concat", _, _)
        ),
    }
}

/// A function's position in both tables.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FunctionId(usize, usize);

impl FunctionId {
    pub fn declaration(self) -> &'static Declaration {
        &DECLARATIONS[self.0][self.1]
    }

    pub fn implementation(self) -> &'static Implementation {
        &IMPLEMENTATIONS[self.0][self.1]
    }
}

pub(crate) fn find(name: &str, dialect: Dialect) -> Option<(FunctionId, &'static Declaration)> {
    let is_wanted = |found: &Declaration| found.info.name == name && found.info.exists_in(dialect);
    let mut families = DECLARATIONS.iter().enumerate();
    let id = families
        .find_map(|(at, family)| Some(FunctionId(at, family.iter().position(is_wanted)?)))?;
    Some((id, id.declaration()))
}
