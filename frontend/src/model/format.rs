//! Numbers, times and names, as people read them.

use baton_api::{Cost, RunInfo, RunStatus};
use serde_json::Value;

const SECOND: i64 = 1000;
const MINUTE: i64 = 60 * SECOND;
const HOUR: i64 = 60 * MINUTE;
const DAY: i64 = 24 * HOUR;

pub fn number(value: u64) -> String {
    match value {
        0..1000 => value.to_string(),
        _ => format!("{},{:03}", number(value / 1000), value % 1000),
    }
}

/// For nouns whose plural takes an s.
pub fn count(amount: u64, noun: &str) -> String {
    format!(
        "{} {noun}{}",
        number(amount),
        if amount == 1 { "" } else { "s" }
    )
}

/// With two decimals, or as many as it takes to show two digits.
pub fn cost(Cost(billionths): Cost) -> String {
    let decimals = billionths
        .checked_ilog10()
        .map_or(2, |digits| 10u32.saturating_sub(digits).clamp(2, 9));
    let (unit, scale) = (10u64.pow(9 - decimals), 10u64.pow(decimals));
    let rounded = billionths.saturating_add(unit / 2) / unit;
    format!(
        "{}.{:02$}",
        number(rounded / scale),
        rounded % scale,
        decimals as usize
    )
}

/// Nothing if no model was called. A cost is left out if it is unknown, or nothing.
pub fn usage(tokens: u64, spent: Option<Cost>) -> Option<String> {
    let spent = spent.filter(|spent| *spent > Cost::ZERO);
    let spent = spent.map(|spent| format!(" · cost {}", cost(spent)));
    (tokens > 0).then(|| count(tokens, "token") + &spent.unwrap_or_default())
}

pub fn file_size(bytes: u64) -> String {
    match bytes {
        ..1024 => count(bytes, "byte"),
        1024..0x10_0000 => format!("{} KB", bytes >> 10),
        _ => format!("{}.{} MB", bytes >> 20, ((bytes * 10) >> 20) % 10),
    }
}

pub fn duration(milliseconds: i64) -> String {
    match milliseconds {
        ..1 => "<1 ms".to_owned(),
        time @ 1..SECOND => format!("{time} ms"),
        time @ SECOND..MINUTE => format!("{}.{} s", time / SECOND, time % SECOND / 100),
        time @ MINUTE..HOUR => format!("{} min {} s", time / MINUTE, time % MINUTE / SECOND),
        time @ HOUR..DAY => format!("{} h {} min", time / HOUR, time % HOUR / MINUTE),
        time => format!("{} d {} h", time / DAY, time % DAY / HOUR),
    }
}

pub fn ago(then: i64, now: i64) -> String {
    match now.saturating_sub(then) {
        ..MINUTE => "just now".to_owned(),
        age @ MINUTE..HOUR => format!("{} min ago", age / MINUTE),
        age @ HOUR..DAY => format!("{} h ago", age / HOUR),
        age => format!("{} ago", count((age / DAY) as u64, "day")),
    }
}

pub fn run_kind(run: &RunInfo) -> &'static str {
    match run.chat {
        _ if run.test => "Test run",
        Some(_) => "Chat",
        None if !run.rights.steer => "Shared run",
        None => "Job",
    }
}

/// The server does not say which it is.
pub fn why_gone(is_signed_in: bool) -> &'static str {
    match is_signed_in {
        true => "It was deleted, it is somebody else's, or the link is wrong.",
        false => "It was deleted, or the link is wrong.",
    }
}

pub fn status(status: RunStatus) -> &'static str {
    match status {
        RunStatus::Waiting => "waiting for input",
        other => other.as_str(),
    }
}

/// Text as it is; anything else as JSON.
pub fn plain(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

/// The text in pieces, each with whether it stood between backticks. An odd one stays as it is.
pub fn code_spans(mut text: &str) -> Vec<(bool, &str)> {
    let mut pieces = Vec::new();
    while let Some((before, rest)) = text.split_once('`')
        && let Some((code, after)) = rest.split_once('`')
    {
        pieces.extend([(false, before), (true, code)]);
        text = after;
    }
    pieces.push((false, text));
    pieces
}

pub const UNTITLED_CHAT: &str = "New chat";

pub fn chat_title(chat: &baton_api::ChatSummary) -> String {
    match chat.title.as_str() {
        "" => UNTITLED_CHAT.to_owned(),
        title => title.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_pick_their_unit() {
        let shown = [-5, 42, 1250, 61_000, 2 * HOUR + MINUTE, 3 * DAY].map(duration);
        assert_eq!(
            shown,
            [
                "<1 ms",
                "42 ms",
                "1.2 s",
                "1 min 1 s",
                "2 h 1 min",
                "3 d 0 h"
            ]
        );
    }

    #[test]
    fn ages_tolerate_a_clock_that_is_behind() {
        let shown = [-HOUR, 5 * MINUTE, 3 * HOUR, DAY].map(|now| ago(0, now));
        assert_eq!(shown, ["just now", "5 min ago", "3 h ago", "1 day ago"]);
    }

    #[test]
    fn only_paired_backticks_mark_code() {
        assert_eq!(
            code_spans("a `b` c ` d"),
            [(false, "a "), (true, "b"), (false, " c ` d")]
        );
    }

    #[test]
    fn a_small_cost_does_not_read_as_nothing() {
        let shown = ["0", "0.000156", "0.0349", "0.5", "1234.567"]
            .map(|own| cost(Cost::parse(own).unwrap()));
        assert_eq!(shown, ["0.00", "0.00016", "0.035", "0.50", "1,234.57"]);
    }

    #[test]
    fn counts_are_grouped() {
        assert_eq!(count(1_002_030, "token"), "1,002,030 tokens");
    }
}
