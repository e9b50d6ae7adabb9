//! Finding a secret that is written into a file.

use baton_lang::yaml::{self, Data, Node};
use baton_lang::{MASK, is_secret_name, mask_text, shown_address};

/// What a declaration says in place of a value.
const TYPES: [&str; 7] = [
    "string", "number", "integer", "boolean", "array", "object", "text",
];
/// Under a secret's name, these say something about it.
const ABOUT: [&str; 5] = ["type", "kind", "description", "format", "pattern"];
/// In a formula, a shorter text may be a scheme, such as `Bearer `.
const SHORTEST_IN_A_FORMULA: usize = 8;

/// The line of the first value under a secret-looking name, in an address or in a comment.
pub(crate) fn first_secret(source: &str) -> Option<usize> {
    let in_values = yaml::parse(source).ok().and_then(|root| find(&root, false));
    let in_comments = source.lines().position(|line| {
        let comment = line
            .trim_start()
            .strip_prefix('#')
            .or(line.split_once(" # ").map(|parts| parts.1));
        comment.is_some_and(is_in_text)
    });
    let in_values = in_values.map(|offset| yaml::line_of(source, offset));
    in_values.or(in_comments.map(|place| place + 1))
}

fn find(node: &Node, is_named: bool) -> Option<usize> {
    match &node.data {
        Data::Scalar { .. } => {
            let text = node.text()?;
            (is_named && is_literal(text) || is_in_text(text)).then_some(node.span.start)
        }
        Data::List(items) => items.iter().find_map(|item| find(item, is_named)),
        Data::Map(entries) => {
            let target = ["variable", "path", "var", "name"]
                .iter()
                .filter_map(|key| node.get(key)?.text());
            let is_for_a_secret = target.flat_map(|path| path.split('.')).any(is_secret_name);
            entries.iter().find_map(|entry| {
                let is_named = match &*entry.key {
                    "value" | "default" => is_named || is_for_a_secret,
                    key if ABOUT.contains(&key) => false,
                    key => is_secret_name(key),
                };
                find(&entry.value, is_named)
            })
        }
    }
}

/// Whether it is a value itself, and no way to get one.
fn is_literal(text: &str) -> bool {
    if let Some(formula) = text.strip_prefix('=') {
        let quoted = formula.split('"').skip(1).step_by(2);
        return quoted
            .flat_map(str::split_whitespace)
            .any(|word| word.len() >= SHORTEST_IN_A_FORMULA && !word.contains('{'));
    }
    // A saved test's stand-ins.
    let is_made_up = text.contains("made-up-") || text.len() == 6 && text.starts_with("900");
    let is_a_word = TYPES.contains(&text) || ["", MASK, "true", "false"].contains(&text);
    !(is_made_up || is_a_word || text.contains('{'))
}

fn is_in_text(text: &str) -> bool {
    let has_login = |word: &str| {
        let place = word.split('?').next().unwrap_or("");
        place.contains("://") && !place.contains('{') && shown_address(place) != place
    };
    // Prose has `password: yours`. A key has digits.
    let masked = mask_text(text);
    let is_key = |word: &str| {
        word.len() >= SHORTEST_IN_A_FORMULA
            && word.contains(|c: char| c.is_ascii_digit())
            && !word.contains("made-up-")
            && !masked.contains(word)
    };
    let words = || text.split(|c: char| !c.is_alphanumeric() && !"-_".contains(c));
    text.split_whitespace().any(has_login) || masked != text && words().any(is_key)
}

#[test]
fn a_written_secret_is_found_and_a_way_to_get_one_is_not() {
    for secret in [
        "headers: {Authorization: Bearer abc}",
        r#"headers: {X-Api-Key: '="Bearer " & "sk-abcdef123"'}"#,
        "model: {connection: {apiKey: abc}}",
        "a: {kind: SetVariable, variable: Local.password, value: hunter}",
        "inputs: {token: {type: string, default: abc}}",
        "url: https://me:word@example.com/a",
        "url: https://example.com/a?api_key=abcdef12345",
        "name: a # token=abcdef12345",
    ] {
        assert_eq!(
            first_secret(&format!("kind: x\n{secret}")),
            Some(2),
            "{secret}"
        );
    }
    for harmless in [
        "headers: {Authorization: 'Bearer {Env.KEY}'}",
        r#"headers: {Authorization: '="Bearer " & Env.KEY'}"#,
        "inputs: {password: string, token: {type: string, description: Yours., required: true}}",
        "a: {kind: Question, question: 'Password: ', variable: Local.password}",
        "url: https://example.com/a?page=2&token={Local.token}",
        "inputs: {password: made-up-1-secret, pin: 900001}",
    ] {
        assert_eq!(first_secret(harmless), None, "{harmless}");
    }
}
