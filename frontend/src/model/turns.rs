//! The stretch of a chat that a page has loaded. It always reaches to the latest turn.

#[derive(Debug, Clone, PartialEq)]
pub struct Turns<T> {
    /// The oldest first.
    pub loaded: Vec<T>,
    /// How many come before these.
    pub earlier: u64,
    /// What asks the server for those.
    pub next: Option<String>,
}

impl<T> Default for Turns<T> {
    fn default() -> Self {
        Self {
            loaded: Vec::new(),
            earlier: 0,
            next: None,
        }
    }
}

impl<T: PartialEq> Turns<T> {
    /// Older turns stay only if the page joins on to them and the count agrees. Otherwise one has
    /// been deleted, or more than a page has been added.
    pub fn take_latest(&mut self, page: Self) {
        let joint = self
            .loaded
            .iter()
            .position(|turn| Some(turn) == page.loaded.first());
        match joint.filter(|&place| self.earlier + place as u64 == page.earlier) {
            Some(place) => {
                self.loaded.truncate(place);
                self.loaded.extend(page.loaded);
            }
            None => *self = page,
        }
    }

    /// `asked` is the `next` that gave the page. It may have changed since.
    pub fn take_earlier(&mut self, asked: &str, mut page: Self) {
        if self.next.as_deref() == Some(asked) {
            page.loaded.append(&mut self.loaded);
            *self = page;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn page(turns: &str, earlier: u64) -> Turns<char> {
        Turns {
            loaded: turns.chars().collect(),
            earlier,
            next: (earlier > 0).then(|| turns[..1].to_owned()),
        }
    }

    #[test]
    fn older_turns_stay_while_new_ones_come() {
        let mut turns = page("ef", 4);
        turns.take_earlier("e", page("cd", 2));
        turns.take_earlier("e", page("cd", 2));
        turns.take_latest(page("fg", 5));
        assert_eq!(turns, page("cdefg", 2));
    }

    #[test]
    fn a_gap_or_a_deletion_leaves_no_wrong_turn() {
        for (latest, expected) in [
            (page("hi", 7), page("hi", 7)),
            (page("ef", 3), page("ef", 3)),
            (page("de", 3), page("cde", 2)),
            (page("", 0), page("", 0)),
        ] {
            let mut turns = page("cdef", 2);
            turns.take_latest(latest);
            assert_eq!(turns, expected);
        }
    }
}
