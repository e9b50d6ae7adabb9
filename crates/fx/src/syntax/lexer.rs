//! Source text to tokens, one at a time.

use std::ops::Range;

use unicode_general_category::{GeneralCategory, get_general_category};

use crate::error::{Problem, ProblemKind};
use crate::value::Name;

/// Words that are never names unless quoted. Some have no meaning yet.
const KEYWORDS: &[&str] = &[
    "true",
    "false",
    "in",
    "exactin",
    "And",
    "Or",
    "Not",
    "As",
    "Self",
    "Parent",
    "blank",
    "null",
    "empty",
    "none",
    "nothing",
    "undefined",
    "Is",
    "This",
    "Child",
    "Children",
    "Siblings",
];

/// Longer marks come before those that they start with.
const MARKS: &[&str] = &[
    "$\"", "&&", "||", "<=", ">=", "<>", "(", ")", "[", "]", "{", "}", ",", ":", ".", "+", "-",
    "*", "/", "^", "&", "=", "<", ">", "!", "%",
];

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Token {
    /// The digits are the token's span of the source.
    Number,
    Text(String),
    Name(Name),
    Keyword(&'static str),
    Mark(&'static str),
    End,
}

pub(super) struct Lexer<'a> {
    pub source: &'a str,
    pub position: usize,
}

fn starts_name(character: char) -> bool {
    character.is_alphabetic() || character == '_'
}

fn continues_name(character: char) -> bool {
    use GeneralCategory::{ConnectorPunctuation, Format, NonspacingMark, SpacingMark};
    character.is_alphanumeric()
        || matches!(
            get_general_category(character),
            ConnectorPunctuation | Format | NonspacingMark | SpacingMark
        )
}

/// Whether a name can be written without quotes.
pub(crate) fn is_identifier(name: &str) -> bool {
    name.starts_with(starts_name) && name.chars().all(continues_name) && !KEYWORDS.contains(&name)
}

impl<'a> Lexer<'a> {
    pub fn rest(&self) -> &'a str {
        &self.source[self.position..]
    }

    fn skip(&mut self, wanted: impl Fn(char) -> bool) {
        let rest = self.rest();
        self.position += rest
            .find(|character| !wanted(character))
            .unwrap_or(rest.len());
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.rest().starts_with(text);
        self.position += if found { text.len() } else { 0 };
        found
    }

    fn problem(&self, start: usize, message: impl Into<String>) -> Box<Problem> {
        Box::new(Problem::new(
            ProblemKind::Syntax,
            start..self.position,
            message,
        ))
    }

    pub fn next(&mut self) -> Result<(Token, Range<usize>), Box<Problem>> {
        self.skip_space_and_comments()?;
        let start = self.position;
        let token = self.token(start)?;
        Ok((token, start..self.position))
    }

    fn skip_space_and_comments(&mut self) -> Result<(), Box<Problem>> {
        loop {
            self.skip(char::is_whitespace);
            let start = self.position;
            if self.eat("//") {
                self.skip(|character| !matches!(character, '\n' | '\r'));
            } else if self.eat("/*") {
                let length = self.rest().find("*/");
                self.position +=
                    length.ok_or_else(|| self.problem(start, "this comment has no `*/`"))? + 2;
            } else {
                return Ok(());
            }
        }
    }

    fn token(&mut self, start: usize) -> Result<Token, Box<Problem>> {
        let rest = self.rest();
        let Some(first) = rest.chars().next() else {
            return Ok(Token::End);
        };
        if rest
            .strip_prefix('.')
            .unwrap_or(rest)
            .starts_with(|c: char| c.is_ascii_digit())
        {
            self.number();
            Ok(Token::Number)
        } else if starts_name(first) {
            self.skip(continues_name);
            let word = &self.source[start..self.position];
            let keyword = KEYWORDS.iter().find(|keyword| **keyword == word);
            Ok(keyword.map_or_else(
                || Token::Name(word.into()),
                |keyword| Token::Keyword(keyword),
            ))
        } else if self.eat("\"") {
            self.quoted(start, "\"", "this text has no closing quote")
                .map(Token::Text)
        } else if self.eat("'") {
            let name = self.quoted(start, "'", "this name has no closing quote")?;
            if name.trim().is_empty() {
                return Err(self.problem(start, "a name cannot be empty"));
            }
            Ok(Token::Name(name.into()))
        } else if let Some(mark) =
            (MARKS.iter()).find(|mark| mark.as_bytes()[0] == rest.as_bytes()[0] && self.eat(mark))
        {
            Ok(Token::Mark(mark))
        } else {
            self.position += first.len_utf8();
            Err(self.problem(start, format!("unexpected character `{first}`")))
        }
    }

    fn number(&mut self) {
        let is_digit = |character: char| character.is_ascii_digit();
        self.skip(is_digit);
        if self.eat(".") {
            self.skip(is_digit);
        }
        if let Some(exponent) = self.rest().strip_prefix(['e', 'E']) {
            let digits = exponent.strip_prefix(['+', '-']).unwrap_or(exponent);
            if digits.starts_with(is_digit) {
                self.position = self.source.len() - digits.len();
                self.skip(is_digit);
            }
        }
    }

    /// Reads up to the closing quote; a doubled one stands for itself.
    fn quoted(
        &mut self,
        start: usize,
        quote: &str,
        unclosed: &str,
    ) -> Result<String, Box<Problem>> {
        let mut text = String::new();
        loop {
            let Some(length) = self.rest().find(quote) else {
                self.position = self.source.len();
                return Err(self.problem(start, unclosed));
            };
            text.push_str(&self.rest()[..length]);
            self.position += length + 1;
            if !self.eat(quote) {
                return Ok(text);
            }
            text.push_str(quote);
        }
    }

    /// Reads the literal part of a `$"..."` string, and says whether a `{` ended it.
    pub fn interpolated_text(&mut self, start: usize) -> Result<(String, bool), Box<Problem>> {
        let mut text = String::new();
        loop {
            let from = self.position;
            self.skip(|character| !matches!(character, '"' | '{' | '}'));
            text.push_str(&self.source[from..self.position]);
            if let Some(doubled) = ["\"\"", "{{", "}}"]
                .iter()
                .find(|doubled| self.eat(doubled))
            {
                text.push_str(&doubled[..1]);
            } else if self.eat("\"") {
                return Ok((text, false));
            } else if self.eat("{") {
                return Ok((text, true));
            } else if self.eat("}") {
                return Err(self.problem(self.position - 1, "write `}}` for a brace in this text"));
            } else {
                return Err(self.problem(start, "this text has no closing quote"));
            }
        }
    }
}
