//! Writes new YAML. Lines end in `\n` here, whatever the file uses.

use baton_lang::yaml::{Data, Node};

use crate::lines::indented;
use crate::{Content, Tree};

/// What plain text means to YAML: text, a number, a Boolean or null.
pub(crate) fn plain_meaning(text: &str) -> Tree {
    let data = Data::Scalar {
        text: text.into(),
        plain: true,
    };
    Tree::of(&Node {
        span: Default::default(),
        data,
    })
}

fn needs_escape(letter: char) -> bool {
    letter.is_control()
        || matches!(
            letter,
            '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}'
        )
}

fn can_be_plain(text: &str, in_flow: bool) -> bool {
    // Other tools read YAML 1.1, where these are Booleans.
    let is_old_boolean = ["yes", "no", "on", "off"]
        .iter()
        .any(|word| word.eq_ignore_ascii_case(text));
    let is_syntax = text.starts_with(|first| "-?:,[]{}#&*!|>'\"%@`<".contains(first))
        || text.ends_with(':')
        || text.contains(": ")
        || text.contains(" #")
        || in_flow && text.contains([',', '[', ']', '{', '}']);
    !is_old_boolean
        && !is_syntax
        && text.trim() == text
        && matches!(plain_meaning(text).content, Content::Text(_))
}

/// Text on one line. `quote` is the quotation mark to keep, if it had one.
pub(crate) fn scalar(text: &str, in_flow: bool, quote: Option<char>) -> String {
    let is_printable = !text.contains(needs_escape);
    if is_printable && quote.is_none() && can_be_plain(text, in_flow) {
        return text.to_owned();
    }
    if is_printable && quote.map_or(text.contains(['"', '\\']), |quote| quote == '\'') {
        return format!("'{}'", text.replace('\'', "''"));
    }
    let escaped = text.chars().map(|letter| match letter {
        '"' | '\\' => format!("\\{letter}"),
        '\n' => "\\n".to_owned(),
        _ if needs_escape(letter) => format!("\\u{:04x}", u32::from(letter)),
        _ => letter.to_string(),
    });
    format!("\"{}\"", escaped.collect::<String>())
}

/// Any tree on one line.
pub(crate) fn flow(tree: &Tree) -> String {
    match &tree.content {
        Content::Null => "null".to_owned(),
        Content::Literal(text) => text.clone(),
        Content::Text(text) => scalar(text, true, None),
        Content::List(items) => format!(
            "[{}]",
            items.iter().map(flow).collect::<Vec<_>>().join(", ")
        ),
        Content::Map(entries) => {
            let entry = |(key, value): &(String, Tree)| {
                format!("{}: {}", scalar(key, true, None), flow(value))
            };
            format!(
                "{{{}}}",
                entries.iter().map(entry).collect::<Vec<_>>().join(", ")
            )
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Style {
    /// Whether text of several lines may be a `|` block. One would swallow a comment below it.
    pub blocks: bool,
}

impl Style {
    pub fn is_block(self, text: &str) -> bool {
        text.contains('\n') && self.fits_a_block(text)
    }

    pub fn fits_a_block(self, text: &str) -> bool {
        let body = text.strip_suffix('\n').unwrap_or(text);
        self.blocks
            && body.starts_with(|first: char| !first.is_whitespace())
            && body
                .rsplit('\n')
                .next()
                .is_some_and(|last| !last.trim().is_empty())
            && !body.contains(|letter| letter != '\n' && needs_escape(letter))
    }

    /// What follows the colon of a key that is not indented.
    pub fn value(self, tree: &Tree) -> String {
        let below = |lines: Vec<String>| format!("\n{}", indented(&lines.join("\n"), 2));
        match &tree.content {
            Content::Null => String::new(),
            Content::Text(text) if self.is_block(text) => match text.strip_suffix('\n') {
                Some(body) => format!(" |\n{}", indented(body, 2)),
                None => format!(" |-\n{}", indented(text, 2)),
            },
            Content::Text(text) => format!(" {}", scalar(text, false, None)),
            Content::List(items) if !items.is_empty() => {
                below(items.iter().map(|item| self.item(item)).collect())
            }
            Content::Map(entries) if !entries.is_empty() => below(
                entries
                    .iter()
                    .map(|(key, value)| self.entry(key, value))
                    .collect(),
            ),
            _ => format!(" {}", flow(tree)),
        }
    }

    pub fn entry(self, key: &str, value: &Tree) -> String {
        format!("{}:{}", scalar(key, false, None), self.value(value))
    }

    /// What follows a dash that is not indented.
    pub fn after_dash(self, tree: &Tree) -> String {
        let value = self.value(tree);
        match &tree.content {
            Content::Map(_) => format!(" {}", value.trim_start()),
            _ => value,
        }
    }

    pub fn item(self, tree: &Tree) -> String {
        tree.written
            .clone()
            .unwrap_or_else(|| format!("-{}", self.after_dash(tree)))
    }
}
