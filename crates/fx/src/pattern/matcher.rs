//! A backtracking matcher. Its stack is on the heap, and each step draws on the budget.

use std::ops::Range;

use super::class::{folded, is_newline};
use super::{Class, Group, Instruction, Pattern};
use crate::error::Outcome;
use crate::eval::Budget;

const UNSET: usize = usize::MAX;

/// What to do when a path fails.
enum Undo {
    Resume { next: usize, at: usize },
    Restore { slot: usize, value: usize },
}

/// Positions count characters.
pub(crate) struct Matcher<'a> {
    pattern: &'a Pattern,
    pub text: Vec<char>,
    slots: Vec<usize>,
    undo: Vec<Undo>,
}

impl<'a> Matcher<'a> {
    pub fn new(pattern: &'a Pattern, text: &str, budget: &mut Budget) -> Outcome<Self> {
        budget.spend(text.len() / 2 + 16)?;
        Ok(Self {
            pattern,
            text: text.chars().collect(),
            slots: Vec::new(),
            undo: Vec::new(),
        })
    }

    /// The first match that starts at `from` or later.
    pub fn find(&mut self, from: usize, budget: &mut Budget) -> Outcome<Option<Range<usize>>> {
        budget.spend(self.pattern.slots)?;
        self.slots = vec![UNSET; self.pattern.slots];
        self.undo.clear();
        for start in from..=self.text.len() {
            if let Some(end) = self.run(0, start, None, budget)? {
                return Ok(Some(start..end));
            }
        }
        Ok(None)
    }

    /// What a group captured in the latest match.
    pub fn capture(&self, group: &Group) -> Option<Range<usize>> {
        let (start, end) = (self.slots[group.slot], self.slots[group.slot + 1]);
        (start <= end && end != UNSET).then_some(start..end)
    }

    fn set(&mut self, slot: usize, value: usize) {
        let value = std::mem::replace(&mut self.slots[slot], value);
        self.undo.push(Undo::Restore { slot, value });
    }

    /// Undoes work down to `floor`, stopping at the latest path that is still to be tried.
    fn backtrack(&mut self, floor: usize) -> Option<(usize, usize)> {
        while self.undo.len() > floor {
            match self.undo.pop()? {
                Undo::Resume { next, at } => return Some((next, at)),
                Undo::Restore { slot, value } => self.slots[slot] = value,
            }
        }
        None
    }

    /// Runs from instruction `next` to a `Done`, and gives the position reached.
    fn run(
        &mut self,
        mut next: usize,
        mut at: usize,
        end: Option<usize>,
        budget: &mut Budget,
    ) -> Outcome<Option<usize>> {
        let (floor, pattern) = (self.undo.len(), self.pattern);
        let ignore_case = pattern.options.ignore_case;
        loop {
            budget.spend_on_steps(1)?;
            let here = next;
            next += 1;
            let mut holds = true;
            match pattern.code[here] {
                Instruction::Consume(ref class) => {
                    budget.spend(class.cost() / 4)?;
                    holds = self
                        .text
                        .get(at)
                        .is_some_and(|character| class.has(*character, ignore_case));
                    at += 1;
                }
                Instruction::Branch(ahead) => self.undo.push(Undo::Resume {
                    next: here + ahead,
                    at,
                }),
                Instruction::Skip(ahead) => next = here + ahead,
                Instruction::Mark(slot) => self.set(slot, at),
                Instruction::Reset(slot) => self.set(slot, 0),
                Instruction::Loop {
                    slot,
                    least,
                    most,
                    lazy,
                    exit,
                } => {
                    if self.slots[slot] >= most {
                        next = here + exit;
                    } else if self.slots[slot] >= least {
                        let (first, later) = if lazy {
                            (here + exit, next)
                        } else {
                            (next, here + exit)
                        };
                        self.undo.push(Undo::Resume { next: later, at });
                        next = first;
                    }
                }
                Instruction::Again { slot, back } => {
                    self.set(slot, self.slots[slot] + 1);
                    next = here - back;
                }
                Instruction::Start => holds = self.is_start(at),
                Instruction::End => holds = self.is_end(at),
                Instruction::WordBoundary(wanted) => {
                    holds = (self.is_word(at.checked_sub(1)) != self.is_word(Some(at))) == wanted
                }
                Instruction::Repeat(slot) => {
                    let earlier = self
                        .text
                        .get(self.slots[slot]..self.slots[slot + 1])
                        .unwrap_or_default();
                    budget.spend(earlier.len())?;
                    let same = |(a, b): (&char, &char)| {
                        a == b || (ignore_case && folded(*a) == folded(*b))
                    };
                    holds = self
                        .text
                        .get(at..at + earlier.len())
                        .is_some_and(|text| text.iter().zip(earlier).all(same));
                    at += earlier.len();
                }
                Instruction::Look {
                    behind,
                    wanted,
                    exit,
                } => {
                    holds = self.look(next, at, behind, budget)? == wanted;
                    next = here + exit;
                }
                Instruction::Done if end.is_none_or(|end| end == at) => return Ok(Some(at)),
                Instruction::Done => holds = false,
            }
            if !holds {
                match self.backtrack(floor) {
                    Some(path) => (next, at) = path,
                    None => return Ok(None),
                }
            }
        }
    }

    fn look(
        &mut self,
        code: usize,
        at: usize,
        behind: Option<(usize, usize)>,
        budget: &mut Budget,
    ) -> Outcome<bool> {
        let floor = self.undo.len();
        let (least, most) = behind.unwrap_or((0, 0));
        for length in least..=most.min(at) {
            if self
                .run(code, at - length, behind.map(|_| at), budget)?
                .is_some()
            {
                // Its captures stand, but it is never tried another way.
                let inner = self.undo.split_off(floor).into_iter();
                self.undo
                    .extend(inner.filter(|undo| matches!(undo, Undo::Restore { .. })));
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn is_word(&self, at: Option<usize>) -> bool {
        at.and_then(|at| self.text.get(at))
            .is_some_and(|character| Class::Word.has(*character, false))
    }

    fn splits_line_break(&self, at: usize) -> bool {
        at > 0 && self.text[at - 1..].starts_with(&['\r', '\n'])
    }

    fn is_start(&self, at: usize) -> bool {
        at == 0
            || (self.pattern.options.multiline
                && is_newline(self.text[at - 1])
                && !self.splits_line_break(at))
    }

    /// The end of the text, or just before a line break that ends it or, in multiline mode, any.
    fn is_end(&self, at: usize) -> bool {
        match &self.text[at..] {
            [] => true,
            _ if self.splits_line_break(at) => false,
            ['\r', '\n'] => true,
            [first, rest @ ..] => {
                is_newline(*first) && (rest.is_empty() || self.pattern.options.multiline)
            }
        }
    }
}
