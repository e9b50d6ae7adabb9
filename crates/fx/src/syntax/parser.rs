//! Tokens to a tree, by precedence climbing.

use std::ops::Range;

use super::lexer::{Lexer, Token};
use super::{Binary, Expr, ExprKind, Identifier, Unary, habits};
use crate::error::{Problem, ProblemKind};
use crate::number::Digits;
use crate::value::Value;

/// How deep brackets, calls and prefix operators may nest.
pub const MAX_NESTING: usize = 200;

/// How deep the tree may be, counting operands too. Every later phase recurses this far.
const MAX_TREE_DEPTH: usize = 2 * MAX_NESTING + 16;

type Parsed<T = Expr> = Result<T, Box<Problem>>;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Precedence {
    Any,
    Or,
    And,
    In,
    Compare,
    Join,
    Add,
    Multiply,
    Prefix,
    Power,
}

fn binary(token: &Token) -> Option<(Binary, Precedence)> {
    let (Token::Mark(text) | Token::Keyword(text)) = token else {
        return None;
    };
    Some(match *text {
        "||" | "Or" => (Binary::Or, Precedence::Or),
        "&&" | "And" => (Binary::And, Precedence::And),
        "in" => (Binary::In, Precedence::In),
        "exactin" => (Binary::ExactIn, Precedence::In),
        "=" => (Binary::Equal, Precedence::Compare),
        "<>" => (Binary::NotEqual, Precedence::Compare),
        "<" => (Binary::Less, Precedence::Compare),
        "<=" => (Binary::LessOrEqual, Precedence::Compare),
        ">" => (Binary::Greater, Precedence::Compare),
        ">=" => (Binary::GreaterOrEqual, Precedence::Compare),
        "&" => (Binary::Join, Precedence::Join),
        "+" => (Binary::Add, Precedence::Add),
        "-" => (Binary::Subtract, Precedence::Add),
        "*" => (Binary::Multiply, Precedence::Multiply),
        "/" => (Binary::Divide, Precedence::Multiply),
        "^" => (Binary::Power, Precedence::Power),
        _ => return None,
    })
}

/// Reads a formula that has no leading `=`. Its names and types are not checked.
pub fn parse(source: &str) -> Parsed {
    whole(source).map_err(|mut problem| {
        if problem.kind == ProblemKind::Syntax {
            habits::explain(source, &mut problem);
        }
        problem
    })
}

fn whole(source: &str) -> Parsed {
    let mut parser = Parser {
        lexer: Lexer {
            source,
            position: 0,
        },
        token: Token::End,
        span: 0..0,
        previous_end: 0,
        nesting: 0,
        depth: 0,
        deepest: 0,
    };
    parser.advance()?;
    let expr = parser.expression(Precedence::Any)?;
    match parser.token {
        Token::End => Ok(expr),
        _ => Err(parser.unexpected("an operator")),
    }
}

struct Parser<'a> {
    lexer: Lexer<'a>,
    token: Token,
    span: Range<usize>,
    previous_end: usize,
    nesting: usize,
    /// The depth of the operand being read, and the greatest reached inside it.
    depth: usize,
    deepest: usize,
}

impl Parser<'_> {
    fn advance(&mut self) -> Parsed<Token> {
        self.previous_end = self.span.end;
        let (token, span) = self.lexer.next()?;
        self.span = span;
        Ok(std::mem::replace(&mut self.token, token))
    }

    fn is(&self, mark: &'static str) -> bool {
        self.token == Token::Mark(mark)
    }

    fn eat(&mut self, mark: &'static str) -> Parsed<bool> {
        Ok(self.is(mark) && self.advance().map(|_| true)?)
    }

    fn expect(&mut self, mark: &'static str) -> Parsed<()> {
        match self.eat(mark)? {
            true => Ok(()),
            false => Err(self.unexpected(&format!("`{mark}`"))),
        }
    }

    fn unexpected(&self, expected: &str) -> Box<Problem> {
        let written = &self.lexer.source[self.span.clone()];
        let found = match self.token {
            Token::End => "the end of the formula".into(),
            Token::Text(_) => "text".into(),
            _ => format!("`{written}`"),
        };
        let message = format!("expected {expected}, found {found}");
        Box::new(Problem::new(
            ProblemKind::Syntax,
            self.span.clone(),
            message,
        ))
    }

    fn too_deep(&self) -> Box<Problem> {
        let message = format!("the formula is nested past the limit of {MAX_NESTING} levels");
        Box::new(Problem::new(ProblemKind::Limit, self.span.clone(), message))
    }

    fn finish(&self, start: usize, kind: ExprKind) -> Expr {
        Expr {
            kind,
            span: start..self.previous_end,
        }
    }

    /// Records that what has been read of this operand is now one level further down.
    fn sink(&mut self) -> Parsed<()> {
        self.deepest += 1;
        if self.deepest > MAX_TREE_DEPTH {
            Err(self.too_deep())
        } else {
            Ok(())
        }
    }

    /// Reads operators that bind tighter than `floor`.
    fn expression(&mut self, floor: Precedence) -> Parsed {
        let outer_deepest = std::mem::replace(&mut self.deepest, self.depth);
        self.depth += 1;
        self.sink()?;
        let start = self.span.start;
        let mut expr = self.operand()?;
        if binary(&self.token).is_some_and(|(_, precedence)| precedence > floor) {
            expr = self.chain(start, expr, floor)?;
        }
        if floor == Precedence::Any && self.token == Token::Keyword("As") {
            expr = self.alias(start, expr)?;
        }
        self.depth -= 1;
        self.deepest = self.deepest.max(outer_deepest);
        Ok(expr)
    }

    fn chain(&mut self, start: usize, first: Expr, floor: Precedence) -> Parsed {
        self.sink()?;
        let mut rest = Vec::new();
        while let Some((operator, precedence)) = binary(&self.token).filter(|(_, p)| *p > floor) {
            self.advance()?;
            // `^` groups to the right.
            let floor = if operator == Binary::Power {
                Precedence::Prefix
            } else {
                precedence
            };
            rest.push((operator, self.expression(floor)?));
        }
        Ok(self.finish(start, ExprKind::Chain(Box::new(first), rest)))
    }

    fn alias(&mut self, start: usize, expr: Expr) -> Parsed {
        self.advance()?;
        let alias = self.identifier()?;
        Ok(self.finish(start, ExprKind::As(Box::new(expr), Box::new(alias))))
    }

    fn nested(&mut self, floor: Precedence) -> Parsed {
        self.nesting += 1;
        if self.nesting > MAX_NESTING {
            return Err(self.too_deep());
        }
        let expr = self.expression(floor);
        self.nesting -= 1;
        expr
    }

    fn operand(&mut self) -> Parsed {
        let start = self.span.start;
        let is_called = self.lexer.rest().starts_with('(');
        let kind = match self.token {
            Token::Keyword("And" | "Or" | "Not") if is_called => self.path_or_call(),
            Token::Name(_) => self.path_or_call(),
            Token::Mark("-") => self.prefix(Unary::Negate),
            Token::Mark("!") | Token::Keyword("Not") => self.prefix(Unary::Not),
            Token::Mark("(") => self.parenthesized(),
            Token::Mark("[") => self.list("]").map(ExprKind::Table),
            Token::Mark("{") => self.record(),
            Token::Mark("$\"") => self.interpolation(),
            _ => self.literal(),
        }?;
        self.suffixes(start, kind)
    }

    fn suffixes(&mut self, start: usize, kind: ExprKind) -> Parsed {
        let mut expr = self.finish(start, kind);
        loop {
            let kind = if self.eat("%")? {
                ExprKind::Unary(Unary::Percent, Box::new(expr))
            } else if self.is(".") {
                ExprKind::Fields(Box::new(expr), self.fields(Vec::new())?)
            } else {
                return Ok(expr);
            };
            self.sink()?;
            expr = self.finish(start, kind);
        }
    }

    fn fields(&mut self, mut path: Vec<Identifier>) -> Parsed<Vec<Identifier>> {
        while self.eat(".")? {
            path.push(self.word()?);
        }
        Ok(path)
    }

    fn prefix(&mut self, operator: Unary) -> Parsed<ExprKind> {
        self.advance()?;
        Ok(ExprKind::Unary(
            operator,
            Box::new(self.nested(Precedence::Prefix)?),
        ))
    }

    fn parenthesized(&mut self) -> Parsed<ExprKind> {
        self.advance()?;
        let inner = self.nested(Precedence::Any)?;
        self.expect(")")?;
        Ok(inner.kind)
    }

    fn literal(&mut self) -> Parsed<ExprKind> {
        let value =
            match &self.token {
                Token::Keyword("true") => true.into(),
                Token::Keyword("false") => false.into(),
                Token::Text(text) => text.as_str().into(),
                Token::Number => {
                    let digits = Digits::literal(&self.lexer.source[self.span.clone()]);
                    Value::Decimal(digits.and_then(|digits| digits.to_decimal()).ok_or_else(
                        || {
                            let message =
                                "this number is too large; write it as text inside `Float`";
                            Problem::new(ProblemKind::Syntax, self.span.clone(), message)
                        },
                    )?)
                }
                Token::Keyword("null" | "blank" | "none") => {
                    let mut problem = self.unexpected("a value");
                    problem.replacement = Some("Blank()".into());
                    return Err(problem);
                }
                _ => return Err(self.unexpected("a value")),
            };
        self.advance()?;
        Ok(ExprKind::Literal(value))
    }

    fn identifier(&mut self) -> Parsed<Identifier> {
        if let Token::Keyword(keyword) = self.token {
            let mut problem = self.unexpected("a name");
            problem.replacement = Some(format!("'{keyword}'"));
            return Err(problem);
        }
        self.word()
    }

    /// A name, or a keyword where it can only be a name.
    fn word(&mut self) -> Parsed<Identifier> {
        let name = match &self.token {
            Token::Name(name) => name.clone(),
            Token::Keyword(keyword) => (*keyword).into(),
            _ => return Err(self.unexpected("a name")),
        };
        let span = self.span.clone();
        self.advance()?;
        Ok(Identifier { name, span })
    }

    fn path_or_call(&mut self) -> Parsed<ExprKind> {
        let name = self.word()?;
        if self.is("(") {
            Ok(ExprKind::Call(Box::new(name), self.list(")")?))
        } else {
            self.fields(vec![name]).map(ExprKind::Path)
        }
    }

    /// Reads from an opening bracket to `close`. Only a table may end with a comma.
    fn list(&mut self, close: &'static str) -> Parsed<Vec<Expr>> {
        self.advance()?;
        let mut items = Vec::new();
        while !(self.is(close) && (items.is_empty() || close == "]")) {
            items.push(self.nested(Precedence::Any)?);
            if !self.eat(",")? {
                break;
            }
        }
        self.expect(close)?;
        Ok(items)
    }

    fn record(&mut self) -> Parsed<ExprKind> {
        self.advance()?;
        let mut fields = Vec::new();
        while !self.is("}") {
            let name = self.identifier()?;
            self.expect(":")?;
            fields.push((name, self.nested(Precedence::Any)?));
            if !self.eat(",")? {
                break;
            }
        }
        self.expect("}")?;
        Ok(ExprKind::Record(fields))
    }

    /// The lexer is never more than one token ahead, so after `$"` or `}` it stands at raw text.
    fn interpolation(&mut self) -> Parsed<ExprKind> {
        let start = self.span.start;
        let mut parts = Vec::new();
        while self.interpolated_text(start, &mut parts)? {
            parts.push(self.nested(Precedence::Any)?);
            if !self.is("}") {
                return Err(self.unexpected("`}`"));
            }
        }
        Ok(ExprKind::Interpolation(parts))
    }

    /// Adds a literal part, and says whether a formula follows it.
    fn interpolated_text(&mut self, start: usize, parts: &mut Vec<Expr>) -> Parsed<bool> {
        let from = self.lexer.position;
        let (text, has_formula) = self.lexer.interpolated_text(start)?;
        self.span = from..self.lexer.position;
        if !text.is_empty() {
            parts.push(Expr {
                kind: ExprKind::Literal(text.into()),
                span: self.span.clone(),
            });
        }
        self.advance()?;
        Ok(has_formula)
    }
}
