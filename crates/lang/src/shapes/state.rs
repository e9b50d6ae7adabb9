//! The variables at one point. States share what they have in common, as each step keeps one.

use std::cell::Cell;
use std::sync::Arc;

use baton_fx::shape::ValueShape;

use crate::{ActionIx, Document};

const CHUNK: usize = 32;
const MOST_WRITERS: usize = 8;

/// The work that may go into one file's shapes, in proportion to its length. Past it, they are unknown.
pub struct Budget(Cell<usize>);

impl Budget {
    pub fn new(document: &Document) -> Self {
        Self(Cell::new(500_000 + 4 * document.source.len()))
    }

    pub(crate) fn spend(&self, work: usize) -> bool {
        self.0.set(self.0.get().saturating_sub(work));
        !self.is_spent()
    }

    pub(crate) fn is_spent(&self) -> bool {
        self.0.get() == 0
    }

    pub(super) fn join(&self, a: &ValueShape, b: &ValueShape) -> ValueShape {
        match self.spend(a.weight() + b.weight()) {
            true => a.join(b),
            false => ValueShape::UNKNOWN,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Held {
    pub shape: ValueShape,
    pub writers: Vec<ActionIx>,
}

/// Empty for a variable that no path has written.
type Slot = Option<Arc<Held>>;

#[derive(Clone)]
pub(super) struct State(Arc<Vec<Arc<[Slot; CHUNK]>>>);

impl Held {
    pub fn unknown() -> Self {
        Self {
            shape: ValueShape::UNKNOWN,
            writers: Vec::new(),
        }
    }

    pub fn with_writers(shape: ValueShape, writers: &[&[ActionIx]]) -> Self {
        let mut writers = writers.concat();
        writers.sort_unstable();
        writers.dedup();
        writers.drain(..writers.len().saturating_sub(MOST_WRITERS));
        Self { shape, writers }
    }

    pub fn join(&self, other: &Self, budget: &Budget) -> Self {
        let shape = budget.join(&self.shape, &other.shape);
        Self::with_writers(shape, &[&self.writers, &other.writers])
    }
}

impl State {
    pub fn new(variables: usize) -> Self {
        let empty = Arc::new([const { None }; CHUNK]);
        Self(Arc::new(vec![empty; variables.div_ceil(CHUNK)]))
    }

    fn slot(&self, slot: usize) -> &Slot {
        &self.0[slot / CHUNK][slot % CHUNK]
    }

    pub fn get(&self, slot: usize) -> Option<&Held> {
        self.slot(slot).as_deref()
    }

    pub fn set(&mut self, slot: usize, held: Held) {
        let chunks = Arc::make_mut(&mut self.0);
        Arc::make_mut(&mut chunks[slot / CHUNK])[slot % CHUNK] = Some(Arc::new(held));
    }

    /// The slots in which the two may differ.
    pub fn differences(&self, other: &Self, budget: &Budget) -> Vec<usize> {
        if Arc::ptr_eq(&self.0, &other.0) || !budget.spend(self.0.len() / 16) {
            return Vec::new();
        }
        let chunks = self.0.iter().zip(&*other.0).enumerate();
        let differing = chunks.filter(|(_, (a, b))| !Arc::ptr_eq(a, b) && budget.spend(2));
        let address = |slot: &Slot| slot.as_ref().map(Arc::as_ptr);
        let slots = differing.flat_map(|(chunk, _)| chunk * CHUNK..(chunk + 1) * CHUNK);
        slots
            .filter(|slot| address(self.slot(*slot)) != address(other.slot(*slot)))
            .collect()
    }

    /// Makes it the state after either path, and says whether that is news. With `widens`, a shape
    /// that would grow becomes unknown.
    pub fn absorb(&mut self, other: &Self, widens: bool, budget: &Budget) -> bool {
        let mut has_changed = false;
        for slot in self.differences(other, budget) {
            let mut joined = match (self.get(slot), other.get(slot)) {
                (Some(own), Some(other)) => own.join(other, budget),
                (Some(held), None) | (None, Some(held)) => Held {
                    shape: held.shape.clone().or_blank(),
                    writers: held.writers.clone(),
                },
                (None, None) => continue,
            };
            if widens && self.get(slot).is_none_or(|own| own.shape != joined.shape) {
                joined.shape = ValueShape::UNKNOWN;
            }
            if budget.spend(4) && self.get(slot) != Some(&joined) {
                self.set(slot, joined);
                has_changed = true;
            }
        }
        has_changed
    }
}
