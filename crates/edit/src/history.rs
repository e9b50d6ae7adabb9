//! One undo history for every view of the file.

use std::collections::VecDeque;

const DEPTH: usize = 300;
/// Typing in one place is one step until it pauses for this many milliseconds.
const PAUSE: i64 = 1000;

#[derive(Debug)]
pub struct History<State> {
    past: VecDeque<State>,
    future: Vec<State>,
    typing: Option<(String, i64)>,
}

impl<State> Default for History<State> {
    fn default() -> Self {
        Self {
            past: VecDeque::new(),
            future: Vec::new(),
            typing: None,
        }
    }
}

impl<State> History<State> {
    /// `typing` names the place that the change was typed in, if it was typed.
    pub fn record(&mut self, before: State, typing: Option<&str>, now: i64) {
        let continues = self
            .typing
            .as_ref()
            .is_some_and(|(place, at)| Some(place.as_str()) == typing && now - at < PAUSE);
        if !continues {
            self.past.push_back(before);
        }
        if self.past.len() > DEPTH {
            self.past.pop_front();
        }
        self.future.clear();
        self.typing = typing.map(|place| (place.to_owned(), now));
    }

    pub fn undo(&mut self, present: State) -> Option<State> {
        let state = self.past.pop_back()?;
        self.future.push(present);
        self.typing = None;
        Some(state)
    }

    pub fn redo(&mut self, present: State) -> Option<State> {
        let state = self.future.pop()?;
        self.past.push_back(present);
        Some(state)
    }

    pub fn can_undo(&self) -> bool {
        !self.past.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.future.is_empty()
    }
}
