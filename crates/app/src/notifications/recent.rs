//! A run's last few commits, so that a client who keeps up needs nothing from the database.

use std::collections::VecDeque;
use std::sync::Arc;

use baton_engine::Event;

/// Of the events as they are stored.
const MOST_BYTES: usize = 16 << 10;

#[derive(Default)]
pub(super) struct Recent {
    /// Each with its size. They follow one another with no gap.
    commits: VecDeque<(Arc<[Event]>, usize)>,
    bytes: usize,
    /// The number of the last event.
    end: u64,
}

impl Recent {
    /// Forgets what it has, unless that leads up to this event.
    pub fn go_on_from(&mut self, cursor: u64) {
        if self.end != cursor {
            *self = Self::default();
            self.end = cursor;
        }
    }

    /// The last of the events has the number `cursor`.
    pub fn add(&mut self, cursor: u64, events: &[Event], bytes: usize) {
        if bytes > MOST_BYTES {
            return self.go_on_from(cursor);
        }
        self.go_on_from(cursor - events.len() as u64);
        self.commits.push_back((events.into(), bytes));
        (self.bytes, self.end) = (self.bytes + bytes, cursor);
        while self.bytes > MOST_BYTES
            && let Some((_, bytes)) = self.commits.pop_front()
        {
            self.bytes -= bytes;
        }
    }

    /// The commits between two events, if it has exactly those.
    pub fn between(&self, after: u64, last: u64) -> Option<Vec<Arc<[Event]>>> {
        let (mut found, mut start) = (Vec::new(), self.end);
        for (events, _) in self.commits.iter().rev() {
            if start <= after {
                break;
            }
            start -= events.len() as u64;
            found.push(events.clone());
        }
        found.reverse();
        (start == after && self.end == last).then_some(found)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_gives_only_what_it_has_whole() {
        let mut recent = Recent::default();
        let two = [Event::default(), Event::default()];
        let count = |recent: &Recent, after, last| Some(recent.between(after, last)?.len());
        for cursor in [2, 4, 6] {
            recent.add(cursor, &two, MOST_BYTES / 2);
        }
        let counts = [0, 2, 3, 4, 6, 7].map(|after| count(&recent, after, 6));
        assert_eq!(counts, [None, Some(2), None, Some(1), Some(0), None]);
        assert_eq!(count(&recent, 4, 8), None);
        recent.add(10, &two, 1);
        assert_eq!(
            [4, 8].map(|after| count(&recent, after, 10)),
            [None, Some(1)]
        );
        recent.add(12, &two, MOST_BYTES + 1);
        assert_eq!(count(&recent, 10, 12), None);
    }
}
