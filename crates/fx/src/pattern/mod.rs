//! Regular expressions, in Power Fx's dialect.
//!
//! The dialect is the part of the syntax on which .NET, JavaScript and PCRE agree, and a pattern
//! outside it does not compile, so it needs a parser of its own. The matcher is also ours because
//! it charges every step to the formula's budget, which no library's can.

mod class;
mod matcher;
mod parser;

use class::Class;
pub(crate) use matcher::Matcher;

use crate::value::Name;

/// The members of the `Match` enumeration.
pub(crate) const PREDEFINED: &[(&str, &str)] = &[
    ("Any", "."),
    ("Comma", ","),
    ("Digit", r"\d"),
    ("Email", EMAIL),
    ("Hyphen", r"\-"),
    ("LeftParen", r"\("),
    ("Letter", r"\p{L}"),
    ("MultipleDigits", r"\d+"),
    ("MultipleLetters", r"\p{L}+"),
    ("MultipleNonSpaces", r"\S+"),
    ("MultipleSpaces", r"\s+"),
    ("NonSpace", r"\S"),
    ("OptionalDigits", r"\d*"),
    ("OptionalLetters", r"\p{L}*"),
    ("OptionalNonSpaces", r"\S*"),
    ("OptionalSpaces", r"\s*"),
    ("Period", r"\."),
    ("RightParen", r"\)"),
    ("Space", r"\s"),
    ("Tab", r"\t"),
];

/// Dotted words, `@`, and a domain with at least one dot. Words may be in any script, but hold no
/// quotes, and no brackets but braces.
const EMAIL: &str = concat!(
    r#"(?:(?:[^\s@.,:;"<>\\\p{Ps}\p{Pe}\p{Pi}\p{Pf}]|[\{\}])+"#,
    r#"(?:\.(?:[^\s@.,:;"<>\\\p{Ps}\p{Pe}\p{Pi}\p{Pf}]|[\{\}])+)*"#,
    r"@(?:[\w\-\p{M}\p{So}]+\.)+[\w\-\p{M}\p{So}]+)"
);

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Options {
    pub ignore_case: bool,
    pub multiline: bool,
    pub dot_all: bool,
    pub free_spacing: bool,
    /// Plain parentheses capture, and names are not allowed.
    pub numbered: bool,
    pub at_start: bool,
    pub at_end: bool,
}

#[derive(Debug)]
pub(crate) struct Pattern {
    code: Vec<Instruction>,
    /// How many slots the code uses.
    slots: usize,
    pub options: Options,
    pub groups: Vec<Group>,
}

#[derive(Debug)]
pub(crate) struct Group {
    pub name: Option<Name>,
    /// Holds the start of the capture; the next slot holds its end.
    slot: usize,
}

/// Distances are counted from the instruction itself.
#[derive(Debug)]
enum Instruction {
    Consume(Class),
    /// Goes on, and on failure tries again from this far ahead.
    Branch(usize),
    Skip(usize),
    /// Stores the position in a slot.
    Mark(usize),
    /// Starts a loop, whose slot counts rounds.
    Reset(usize),
    /// Decides between another round and the instruction `exit` ahead.
    Loop {
        slot: usize,
        least: usize,
        most: usize,
        lazy: bool,
        exit: usize,
    },
    /// Counts a round and returns to the `Loop`.
    Again {
        slot: usize,
        back: usize,
    },
    Start,
    End,
    WordBoundary(bool),
    /// Matches what the group with this slot captured.
    Repeat(usize),
    /// Runs the code that follows, up to its `Done`. `behind` is the range of its lengths.
    Look {
        behind: Option<(usize, usize)>,
        wanted: bool,
        exit: usize,
    },
    Done,
}
