//! An index of what a run's threads wait for, so that no move has to look at all of them.

use std::collections::{BTreeMap, BTreeSet};

use crate::Key;
use crate::thread::Thread;

#[derive(Debug, Clone, Default)]
pub(crate) struct Agenda {
    /// The threads that may be able to move.
    pub ready: BTreeSet<u32>,
    /// The thread of each open request.
    pub owners: BTreeMap<Key, u32>,
    pub deadlines: BTreeSet<(i64, Key)>,
    /// The open requests that will be settled with no person's help.
    pub work: BTreeSet<Key>,
    /// The open requests that an earlier run's outcomes settle.
    pub reused: BTreeSet<Key>,
    /// What has been entered for each thread.
    entered: BTreeMap<u32, Vec<(Key, Option<i64>)>>,
}

impl Agenda {
    /// Enters a thread as it is now. It is absent if it is gone.
    pub fn update(&mut self, id: u32, thread: Option<&Thread>) {
        for (key, deadline) in self.entered.remove(&id).into_iter().flatten() {
            self.owners.remove(&key);
            self.work.remove(&key);
            self.reused.remove(&key);
            deadline.map(|at| self.deadlines.remove(&(at, key)));
        }
        for pending in thread.into_iter().flat_map(Thread::open) {
            let (key, deadline) = (pending.key, pending.deadline);
            self.entered.entry(id).or_default().push((key, deadline));
            self.owners.insert(key, id);
            self.work.extend(pending.request.is_work().then_some(key));
            self.reused.extend(pending.reused.map(|_| key));
            self.deadlines.extend(deadline.map(|at| (at, key)));
        }
        match thread.is_some_and(|thread| !thread.is_waiting()) {
            true => self.ready.insert(id),
            false => self.ready.remove(&id),
        };
    }
}
