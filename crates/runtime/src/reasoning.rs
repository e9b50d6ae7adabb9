//! Telling a model's reasoning from its reply, where both come as one text.

const START_OF_THOUGHT: &str = "<think>";
pub const END_OF_THOUGHT: &str = "</think>";

/// Where the reasoning ends in a text that lacks the opening tag, which some chat templates put in
/// the prompt. A closing tag that the reply only talks about, or holds as data, ends nothing.
pub fn end_of_thought(text: &str) -> Option<usize> {
    let end = text.find(END_OF_THOUGHT)?;
    let before = text[..end].trim_start();
    let line = before.rsplit('\n').next().unwrap_or("");
    let is_in_code = line.matches('`').count() % 2 == 1 || before.matches("```").count() % 2 == 1;
    let is_in_json = before.starts_with(['{', '['])
        && serde_json::from_str::<serde::de::IgnoredAny>(before).is_err_and(|error| error.is_eof());
    (!before.contains(START_OF_THOUGHT) && !is_in_code && !is_in_json).then_some(end)
}

/// The reasoning, and the reply.
pub(crate) fn split(text: &str) -> (&str, &str) {
    let parts = match text.trim_start().strip_prefix(START_OF_THOUGHT) {
        Some(rest) => Some(rest.split_once(END_OF_THOUGHT).unwrap_or((rest, ""))),
        None => end_of_thought(text).map(|end| (&text[..end], &text[end + END_OF_THOUGHT.len()..])),
    };
    parts.map_or(("", text), |(thought, reply)| {
        (thought.trim(), reply.trim_start())
    })
}

/// Takes a text as it is written, and gives the pieces of the reply.
#[derive(Default)]
pub(crate) struct Sieve {
    text: String,
    /// How much of the text has been searched for the closing tag.
    searched: usize,
    /// How much of it has been given out or left out.
    settled: usize,
    /// Where the reply starts, once the closing tag has shown it.
    start: Option<usize>,
}

impl Sieve {
    pub fn add(&mut self, piece: &str) -> &str {
        self.text.push_str(piece);
        let text = self.text.as_str();
        if self.start.is_none() {
            let from = text.floor_char_boundary(self.searched.saturating_sub(END_OF_THOUGHT.len()));
            self.searched = text.len();
            if text[from..].contains(END_OF_THOUGHT) {
                let start = text.len() - split(text).1.len();
                (self.start, self.settled) = (Some(start), self.settled.max(start));
            }
        }
        let unsettled = &text[self.settled..];
        let ready = match self.start {
            Some(start) if start > 0 && start == self.settled => {
                self.settled = text.len() - unsettled.trim_start().len();
                self.start = Some(self.settled);
                unsettled.trim_start()
            }
            Some(_) => unsettled,
            None if self.settled == 0 && may_be_thought(text) => "",
            None => without_start_of_tag(unsettled),
        };
        self.settled += ready.len();
        ready
    }

    /// What has not been given out of the whole reply.
    pub fn rest_of<'a>(&self, reply: &'a str) -> &'a str {
        let given = &self.text[self.start.unwrap_or(0)..self.settled];
        reply.strip_prefix(given).unwrap_or("")
    }
}

fn may_be_thought(text: &str) -> bool {
    // Reasoning comes after a line break or two at most, and the search must not grow with the text.
    let start = text[..text.floor_char_boundary(64)].trim_start();
    start.starts_with(START_OF_THOUGHT) || text.len() < 64 && START_OF_THOUGHT.starts_with(start)
}

fn without_start_of_tag(text: &str) -> &str {
    (1..END_OF_THOUGHT.len())
        .find_map(|length| text.strip_suffix(&END_OF_THOUGHT[..length]))
        .unwrap_or(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn streamed(pieces: &[&str]) -> String {
        let mut sieve = Sieve::default();
        let given: String = pieces
            .iter()
            .map(|piece| sieve.add(piece).to_owned())
            .collect();
        given + sieve.rest_of(split(&pieces.concat()).1)
    }

    #[test]
    fn a_leading_block_is_left_out_wherever_the_pieces_end() {
        for (text, thought, reply) in [
            (
                "\n<think>Is {\"a\": 1} é?</think>\n\n Yes. ",
                "Is {\"a\": 1} é?",
                "Yes. ",
            ),
            ("<think></think>a </think> b", "", "a </think> b"),
            ("<think>Never done", "Never done", ""),
            (
                "<thin> is no tag, nor is </thi",
                "",
                "<thin> is no tag, nor is </thi",
            ),
            (
                "Write <think> and </think>.",
                "",
                "Write <think> and </think>.",
            ),
            ("It ends at `</think>`.", "", "It ends at `</think>`."),
            (r#"{"tag": "</think>"}"#, "", r#"{"tag": "</think>"}"#),
        ] {
            assert_eq!(split(text), (thought, reply));
            assert_eq!(
                streamed(&text.split_inclusive(|_| true).collect::<Vec<_>>()),
                reply
            );
            for (place, _) in text.char_indices() {
                assert_eq!(streamed(&[&text[..place], &text[place..]]), reply, "{text}");
            }
        }
    }

    #[test]
    fn the_opening_tag_may_be_missing() {
        let text = "Perhaps\n```json\n{\"a\": 1}\n```\n</think>\n\nNo.";
        assert_eq!(split(text), ("Perhaps\n```json\n{\"a\": 1}\n```", "No."));
        assert_eq!(streamed(&["Hm.</think>", "\n", "No."]), "No.");
    }
}
