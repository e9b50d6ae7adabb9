//! A formula as somebody who knows no Power Fx would say it. It is for reading only.

use super::{Binary, Expr, ExprKind, Identifier, Unary, parse};
use crate::value::Value;

/// Functions that only change how their first argument is written.
const CONVERSIONS: [&str; 8] = [
    "Text",
    "Value",
    "Lower",
    "Upper",
    "Trim",
    "TrimEnds",
    "MessageText",
    "DateValue",
];

/// `name` says what a variable is called. What has no plainer form stays as it is written.
pub fn in_words(source: &str, name: &dyn Fn(&[Identifier]) -> String) -> String {
    match parse(source) {
        Ok(tree) => Speaker { source, name }.say(&tree),
        Err(_) => source.to_owned(),
    }
}

struct Speaker<'a> {
    source: &'a str,
    name: &'a dyn Fn(&[Identifier]) -> String,
}

impl Speaker<'_> {
    fn say(&self, expr: &Expr) -> String {
        match &expr.kind {
            ExprKind::Literal(Value::Text(text)) => format!("“{text}”"),
            ExprKind::Path(path) => (self.name)(path),
            ExprKind::Fields(owner, fields) => {
                let names: Vec<&str> = fields.iter().map(AsRef::as_ref).collect();
                format!("{} of {}", names.join(" "), self.operand(owner, u8::MAX))
            }
            ExprKind::Unary(Unary::Not, inner) => self.denial(inner),
            _ if let Some((item, whole)) = self.membership(expr) => {
                format!("{whole} contains {item}")
            }
            ExprKind::Chain(first, rest) => {
                let mut level = rest.first().map_or(0, |(operator, _)| binding(*operator));
                let mut words = self.operand(first, level);
                for (operator, operand) in rest {
                    let own = binding(*operator);
                    if own > level {
                        words = format!("({words})");
                    }
                    level = own;
                    let word = date_word(first, *operator).unwrap_or(word(*operator));
                    words += &format!(" {word} {}", self.operand(operand, own + 1));
                }
                words
            }
            ExprKind::Interpolation(pieces) => self.text(pieces),
            ExprKind::Table(items) => format!("[{}]", self.list(items, ", ", 0)),
            ExprKind::Call(function, arguments) => self.call(&function.name, arguments),
            _ => self.source[expr.span.clone()].to_owned(),
        }
    }

    /// In brackets, if it holds together less tightly than `level`.
    fn operand(&self, expr: &Expr, level: u8) -> String {
        let own = match &expr.kind {
            ExprKind::Chain(_, rest) => rest.last().map(|(operator, _)| binding(*operator)),
            ExprKind::Call(function, _) if &*function.name == "Or" => Some(binding(Binary::Or)),
            ExprKind::Call(function, _) if &*function.name == "And" => Some(binding(Binary::And)),
            _ => None,
        };
        match own.is_some_and(|own| own < level) {
            true => format!("({})", self.say(expr)),
            false => self.say(expr),
        }
    }

    fn text(&self, pieces: &[Expr]) -> String {
        let piece = |piece: &Expr| match &piece.kind {
            ExprKind::Literal(Value::Text(text)) => text.to_string(),
            _ => format!("‹{}›", self.say(piece)),
        };
        format!("“{}”", pieces.iter().map(piece).collect::<String>())
    }

    fn days(&self, days: &Expr) -> String {
        let alone = |value| self.operand(value, u8::MAX);
        match &days.kind {
            ExprKind::Unary(Unary::Negate, days) => format!("− {} days", alone(days)),
            // As the editor's forms write working days.
            ExprKind::Chain(count, _)
                if self.source[count.span.end..].starts_with(" + 2 * RoundDown((Min(Weekday(") =>
            {
                format!("+ {} working days", alone(count))
            }
            _ => format!("+ {} days", alone(days)),
        }
    }

    fn list(&self, items: &[Expr], between: &str, level: u8) -> String {
        let items: Vec<_> = items.iter().map(|item| self.operand(item, level)).collect();
        items.join(between)
    }

    /// What is looked for and where, if that is a variable.
    fn membership(&self, expr: &Expr) -> Option<(String, String)> {
        let ExprKind::Chain(item, rest) = &expr.kind else {
            return None;
        };
        match &rest[..] {
            [(Binary::In, whole)] if matches!(whole.kind, ExprKind::Path(_)) => {
                Some((self.operand(item, u8::MAX), self.say(whole)))
            }
            _ => None,
        }
    }

    fn denial(&self, denied: &Expr) -> String {
        let alone = |value| self.operand(value, u8::MAX);
        match &denied.kind {
            ExprKind::Call(function, arguments)
                if let ("IsBlank", [value]) = (&*function.name, &arguments[..]) =>
            {
                format!("{} is not empty", alone(value))
            }
            ExprKind::Call(function, arguments)
                if let ("IsEmpty", [value]) = (&*function.name, &arguments[..]) =>
            {
                format!("{} has items", alone(value))
            }
            _ if let Some((item, whole)) = self.membership(denied) => {
                format!("{whole} does not contain {item}")
            }
            _ => format!("not {}", alone(denied)),
        }
    }

    fn call(&self, function: &str, arguments: &[Expr]) -> String {
        let alone = |value| self.operand(value, u8::MAX);
        let is_literal = |expr: &Expr| matches!(expr.kind, ExprKind::Literal(_));
        match (function, arguments) {
            (_, [value, ..]) if CONVERSIONS.contains(&function) => alone(value),
            ("IsBlank", [value]) => format!("{} is empty", alone(value)),
            ("IsEmpty", [value]) => format!("{} has no items", alone(value)),
            ("If", [test, nothing, shown])
                if self.source[test.span.clone()].starts_with("IsBlank(")
                    && &self.source[nothing.span.clone()] == "\"\"" =>
            {
                self.say(shown)
            }
            ("Coalesce", [value, failure]) if is_call(failure, "Error") => alone(value),
            ("Not", [value]) => self.denial(value),
            ("And", _) => self.list(arguments, " and ", binding(Binary::And)),
            ("Or", _) => self.list(arguments, " or ", binding(Binary::Or)),
            ("StartsWith", [text, start]) => {
                format!("{} starts with {}", alone(text), alone(start))
            }
            ("EndsWith", [text, end]) => format!("{} ends with {}", alone(text), alone(end)),
            ("CountRows", [table]) => format!("the number of {}", alone(table)),
            ("First", [table]) => format!("the first of {}", alone(table)),
            ("Last", [table]) => format!("the last of {}", alone(table)),
            ("Concat" | "Concatenate", [first, ..]) if is_literal(first) => self.text(arguments),
            ("DateAdd", [date, days]) => format!("{} {}", alone(date), self.days(days)),
            ("Date", [year, month, day]) if arguments.iter().all(is_literal) => {
                format!("{}-{:0>2}-{:0>2}", alone(year), alone(month), alone(day))
            }
            ("Today", []) => "today".to_owned(),
            ("Now", []) => "now".to_owned(),
            ("Blank", []) => "nothing".to_owned(),
            _ => format!("{function}({})", self.list(arguments, ", ", 0)),
        }
    }
}

fn is_call(expr: &Expr, name: &str) -> bool {
    matches!(&expr.kind, ExprKind::Call(function, _) if &*function.name == name)
}

fn binding(operator: Binary) -> u8 {
    match operator {
        Binary::Or => 1,
        Binary::And => 2,
        Binary::Join => 4,
        Binary::Add | Binary::Subtract => 5,
        Binary::Multiply | Binary::Divide => 6,
        Binary::Power => 7,
        _ => 3,
    }
}

fn date_word(left: &Expr, operator: Binary) -> Option<&'static str> {
    let ExprKind::Call(function, _) = &left.kind else {
        return None;
    };
    let word = match operator {
        Binary::Equal => "is on",
        Binary::NotEqual => "is not on",
        Binary::Less => "is before",
        Binary::LessOrEqual => "is on or before",
        Binary::Greater => "is after",
        Binary::GreaterOrEqual => "is on or after",
        _ => return None,
    };
    (["DateValue", "DateAdd", "Today", "Now"].contains(&&*function.name)).then_some(word)
}

fn word(operator: Binary) -> &'static str {
    match operator {
        Binary::Or => "or",
        Binary::And => "and",
        Binary::In | Binary::ExactIn => "is in",
        Binary::Equal => "is",
        Binary::NotEqual => "is not",
        Binary::Less => "is less than",
        Binary::LessOrEqual => "is at most",
        Binary::Greater => "is more than",
        Binary::GreaterOrEqual => "is at least",
        Binary::Join => "&",
        Binary::Add => "+",
        Binary::Subtract => "−",
        Binary::Multiply => "×",
        Binary::Divide => "÷",
        Binary::Power => "^",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formulas_read_as_words_and_keep_their_grouping() {
        let last = |path: &[Identifier]| path[path.len() - 1].name.to_string();
        for (source, words) in [
            ("r.amount > 100", "amount is more than 100"),
            ("a = \"x\" && (b || !c)", "a is “x” and (b or not c)"),
            ("(a || b) && c", "(a or b) and c"),
            ("And(a, Or(b, c))", "a and (b or c)"),
            ("!(a = 1)", "not (a is 1)"),
            ("!IsBlank(a)", "a is not empty"),
            ("(a + b) * c - (d - e)", "(a + b) × c − (d − e)"),
            ("Text(a + b, \"0.00\") & c", "(a + b) & c"),
            ("First(t).name", "name of the first of t"),
            ("$\"Hi {a}\"", "“Hi ‹a›”"),
            ("Concat(\"By \", DateAdd(a, 3))", "“By ‹a + 3 days›”"),
            ("DateValue(a) < Today()", "a is before today"),
            ("Mod(x.i, 2) <> 0", "Mod(i, 2) is not 0"),
            ("a >", "a >"),
        ] {
            assert_eq!(in_words(source, &last), words);
        }
    }
}
