//! Finding JSON in what a model wrote, in one pass over the text.

use serde_json::Value as Json;

const FENCE: &str = "```";

/// Where a value was found, from the least trusted place to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    ArrayInProse,
    ObjectInProse,
    Fence,
    JsonFence,
}

/// The JSON that a model meant as its answer, wherever in the reply it put it. A piece of a larger
/// value that is broken or cut off is never taken.
pub fn json_in_reply(reply: &str) -> Option<Json> {
    serde_json::from_str(reply.trim()).ok().or_else(|| {
        let mut search = Search::default();
        let mut rest = reply;
        while let Some(start) = rest.find(['`', '{', '[', '}', ']']) {
            let at = reply.len() - rest.len() + start;
            rest = search.step(&reply[..at], &reply[at..]);
        }
        let best = [search.in_prose, search.fenced].into_iter().flatten();
        best.max_by_key(|(place, _)| *place).map(|(_, json)| json)
    })
}

/// Text that is JSON, with or without a code fence around it.
pub(crate) fn json_in_fence(text: &str) -> serde_json::Result<Json> {
    let text = text.trim_start_matches('\u{feff}').trim();
    if !text.starts_with(FENCE) {
        return serde_json::from_str(text);
    }
    let (_, body) = fence_start(text);
    fenced_value(body).map_or_else(
        || serde_json::from_str(body.trim_end_matches('`')),
        |(json, _)| Ok(json),
    )
}

#[derive(Default)]
struct Search {
    fenced: Vec<(Place, Json)>,
    in_prose: Vec<(Place, Json)>,
    /// For each open bracket that starts no JSON, the length of `in_prose` when it opened.
    open: Vec<usize>,
    in_fence: bool,
}

impl Search {
    /// Reads what starts with a backtick or a bracket, and gives the text after it.
    fn step<'a>(&mut self, before: &str, text: &'a str) -> &'a str {
        if text.starts_with(FENCE) {
            return self.fence(text);
        }
        if text.starts_with(['{', '[']) {
            return self.bracket(before, text);
        }
        if let Some(length) = text
            .starts_with(['}', ']'])
            .then(|| self.open.pop())
            .flatten()
        {
            self.in_prose.truncate(length);
        }
        &text[1..]
    }

    fn fence<'a>(&mut self, text: &'a str) -> &'a str {
        let (tag, body) = fence_start(text);
        if std::mem::take(&mut self.in_fence) && tag.is_empty() {
            return body;
        }
        let Some((json, rest)) = fenced_value(body) else {
            self.in_fence = true;
            return body;
        };
        let is_json = tag.eq_ignore_ascii_case("json");
        let place = if is_json {
            Place::JsonFence
        } else {
            Place::Fence
        };
        self.fenced.push((place, json));
        rest
    }

    fn bracket<'a>(&mut self, before: &str, text: &'a str) -> &'a str {
        match leading_value(text) {
            Some((json, rest)) => {
                let place = match json {
                    Json::Object(_) => Place::ObjectInProse,
                    _ => Place::ArrayInProse,
                };
                self.in_prose
                    .extend((!is_piece(before, rest)).then_some((place, json)));
                rest
            }
            None if is_meant_as_json(text) => after_broken(text),
            None => {
                self.open.push(self.in_prose.len());
                &text[1..]
            }
        }
    }
}

/// The tag after the backticks, and what follows it.
fn fence_start(text: &str) -> (&str, &str) {
    let text = text.trim_start_matches('`');
    let body = match text.starts_with(|first: char| first.is_ascii_alphabetic()) {
        true => text.trim_start_matches(|next: char| next.is_ascii_alphanumeric()),
        false => text,
    };
    text.split_at(text.len() - body.len())
}

/// The value that fills a fence, and the text after the fence. The value is read first, because
/// its strings may hold backticks.
fn fenced_value(body: &str) -> Option<(Json, &str)> {
    let (json, rest) = leading_value(body)?;
    let rest = rest.trim_start().strip_prefix(FENCE)?;
    Some((json, rest.trim_start_matches('`')))
}

fn leading_value(text: &str) -> Option<(Json, &str)> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter();
    let json = values.next()?.ok()?;
    Some((json, &text[values.byte_offset()..]))
}

/// Whether a value stands among the members of an object that a stray brace ended early.
fn is_piece(before: &str, after: &str) -> bool {
    let after = after.trim_start();
    let key = before.trim_end().strip_suffix(':').map(str::trim_end);
    let is_member =
        key.is_some_and(|key| key.ends_with(['"', '\''])) && after.starts_with([',', '}']);
    let next_key = after
        .strip_prefix(',')
        .and_then(|next| leading_key(next.trim_start()));
    is_member || next_key.is_some()
}

fn leading_key(text: &str) -> Option<&str> {
    let (key, rest) = text.strip_prefix('"')?.split_once('"')?;
    rest.trim_start().starts_with(':').then_some(key)
}

/// Tells `{"a": ` and `[1, {` from the brackets of prose, such as `{name}` and `[0, 1)`.
fn is_meant_as_json(text: &str) -> bool {
    let inside = text[1..].trim_start();
    let is_in_word = |next: char| next.is_alphanumeric() || next == '_';
    if text.starts_with('{') {
        let after_word = inside.trim_start_matches(is_in_word).trim_start();
        return inside.starts_with(['"', '\'', '“', '/', '#']) || after_word.starts_with(':');
    }
    let is_in_item = |next: char| is_in_word(next) || next.is_whitespace() || ",.+-".contains(next);
    let (items, next) = inside.split_at(inside.find(|next| !is_in_item(next)).unwrap_or(0));
    (items.is_empty() || items.trim_end().ends_with(',')) && next.starts_with(['{', '[', '"'])
}

/// The text after a value that does not parse: it ends with its last bracket, or with its fence.
fn after_broken(text: &str) -> &str {
    let (mut depth, mut in_string) = (0_usize, false);
    let mut characters = text.char_indices();
    while let Some((at, character)) = characters.next() {
        match character {
            '"' => in_string = !in_string,
            '\\' if in_string => drop(characters.next()),
            _ if in_string => {}
            '{' | '[' => depth += 1,
            '}' | ']' if depth == 1 => return &text[at + 1..],
            '}' | ']' => depth -= 1,
            '`' if text[at..].starts_with(FENCE) => return &text[at..],
            _ => {}
        }
    }
    ""
}
