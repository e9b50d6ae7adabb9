//! What a rerun takes over from an earlier run: all that does not follow from the step that it
//! starts at. So the work of other branches is kept, however late it was done.

use std::collections::{BTreeSet, HashMap, HashSet};

use baton_fx::{Name, Value};
use baton_lang::Path;

use crate::renames::Renames;
use crate::run::ROOT;
use crate::thread::Cause;
use crate::{Event, Key, Note, RerunError, Run, Transition};

pub struct Inheritance {
    /// Numbered anew, so that the new run's steps, requests and threads have no gaps.
    events: Vec<Event>,
    /// The thread that goes on at the step.
    thread: u32,
    /// Whether each event of the old log is among them.
    pub is_kept: Vec<bool>,
}

impl Inheritance {
    /// `fresh` is the old run before its first event. Without a step, it starts where that run's
    /// failure began. Any other branch that was failing starts again at its own step at fault.
    pub fn new(fresh: &Run, log: &[Event], step: Option<u32>) -> Result<Self, RerunError> {
        let first = match step {
            Some(step) => (log.iter())
                .position(|event| event.start.is_some() && event.step == step)
                .ok_or(RerunError::NoSuchStep)?,
            None => {
                let cause = replay(fresh, log)?.cause_of_failure();
                cause.ok_or(RerunError::NotFailed)?.position
            }
        };
        let mut cuts = BTreeSet::from([first]);
        loop {
            let is_kept = independent(log, &cuts);
            let (events, threads) = renumber(log, &is_kept);
            let kept: Vec<usize> = (0..log.len()).filter(|at| is_kept[*at]).collect();
            let known = cuts.len();
            for thread in replay(fresh, &events)?.threads.values() {
                let of_branches = thread.fork().into_iter().flat_map(|fork| &fork.causes);
                let causes = thread.causes.iter().chain(of_branches);
                cuts.extend(causes.map(|cause| kept[cause.position]));
            }
            if cuts.len() == known {
                let thread = threads.get(&log[first].thread).copied();
                return Ok(Self {
                    events,
                    thread: thread.ok_or(RerunError::BranchOver)?,
                    is_kept,
                });
            }
        }
    }

    /// How many times the inherited events move on to a later plan.
    pub fn generation(&self) -> usize {
        let is_switch = |event: &&Event| event.then == Transition::Rerun;
        self.events.iter().filter(is_switch).count()
    }

    /// Gives a new run, whose last plan is the one to go on with, and the events that it has had.
    /// `edits` is shown the state at the step, and the thread whose variables it may change.
    pub fn hand_over<E: From<RerunError>>(
        mut self,
        fresh: &Run,
        edits: impl FnOnce(&Run, u32) -> Result<Vec<(Path, Value)>, E>,
        now: i64,
    ) -> Result<(Run, Vec<Event>), E> {
        let run = replay(fresh, &self.events)?;
        let edits = edits(&run, self.thread)?;
        let open = run.pending().into_iter().map(|(_, pending)| pending.key);
        move_up(&mut self.events, &open.collect(), now);
        self.events.push(run.rerun(self.thread, edits, now)?);
        note_latest_ids(&mut self.events);
        let run = replay(fresh, &self.events)?;
        match run.step_cap() {
            cap if run.spent >= cap.steps => {
                Err(RerunError::NoStepsLeft(cap.steps, cap.remedy).into())
            }
            _ => Ok((run, self.events)),
        }
    }
}

impl Run {
    fn cause_of_failure(&self) -> Option<Cause> {
        self.ending.as_ref()?.error()?;
        self.threads.get(&ROOT)?.causes.first().copied()
    }
}

fn replay(fresh: &Run, events: &[Event]) -> Result<Run, RerunError> {
    let mut run = fresh.clone();
    events.iter().try_for_each(|event| run.apply(event))?;
    Ok(run)
}

fn starts_a_thread(event: &Event) -> bool {
    matches!(
        event.then,
        Transition::Branch { .. } | Transition::Call { .. }
    )
}

/// Whether each event could have happened without those at `cuts`.
fn independent(log: &[Event], cuts: &BTreeSet<usize>) -> Vec<bool> {
    // By thread. One that waits for a thread that is cut can only go on starting branches.
    let mut parents = vec![None];
    let (mut cut, mut waiting) = (HashSet::new(), HashSet::new());
    let (mut is_kept, mut switches) = (vec![false; log.len()], Vec::new());
    for (position, event) in log.iter().enumerate() {
        match event.then {
            Transition::Pause | Transition::End(_) | Transition::Breakpoints(_) => continue,
            Transition::Rerun => {
                // Past a cut, it is only needed for what other threads did under its plan.
                is_kept[position] = cut.is_empty();
                switches.push(position);
                continue;
            }
            _ => {}
        }
        let follows =
            waiting.contains(&event.thread) && !matches!(event.then, Transition::Branch { .. });
        if (follows || cuts.contains(&position)) && cut.insert(event.thread) {
            let parent = |thread: &u32| *parents.get(*thread as usize)?;
            waiting.extend(std::iter::successors(parent(&event.thread), parent));
        }
        is_kept[position] = !cut.contains(&event.thread);
        if is_kept[position] {
            switches.drain(..).for_each(|switch| is_kept[switch] = true);
        }
        if starts_a_thread(event) {
            cut.extend((!is_kept[position]).then_some(parents.len() as u32));
            parents.push(Some(event.thread));
        }
    }
    is_kept
}

/// Gives the kept events, and the new id of each thread.
fn renumber(log: &[Event], is_kept: &[bool]) -> (Vec<Event>, HashMap<u32, u32>) {
    let (mut threads, mut last_thread) = (HashMap::from([(ROOT, ROOT)]), ROOT);
    let (mut steps, mut keys) = (HashMap::new(), HashMap::<Key, Key>::new());
    let (mut events, mut cut) = (Vec::new(), HashSet::new());
    for (old, is_kept) in log.iter().zip(is_kept) {
        last_thread += u32::from(starts_a_thread(old));
        if !is_kept {
            let is_a_move = old.start.is_some() || old.settled.is_some();
            cut.extend(is_a_move.then_some(old.thread));
            continue;
        }
        let mut event = old.clone();
        if starts_a_thread(old) {
            threads.insert(last_thread, threads.len() as u32);
        }
        if old.start.is_some() {
            steps.insert(old.step, steps.len() as u32);
        }
        keys.extend(
            (keys.len() as Key + 1..)
                .zip(&old.opened)
                .map(|(new, one)| (one.key, new)),
        );
        event.thread = threads.get(&old.thread).copied().unwrap_or(ROOT);
        // A person's edits came after the point that their thread goes back to.
        if old.then == Transition::Rerun
            && (cut.contains(&old.thread) || !threads.contains_key(&old.thread))
        {
            event.thread = ROOT;
            event.changes.clear();
        }
        for step in steps_in(&mut event) {
            *step = steps.get(step).copied().unwrap_or(0);
        }
        let opened = event.opened.iter_mut().map(|pending| &mut pending.key);
        let settled = event.settled.iter_mut().map(|settled| &mut settled.0);
        for key in opened.chain(settled).chain(&mut event.dropped) {
            *key = keys.get(key).copied().unwrap_or(0);
        }
        events.push(event);
    }
    (events, threads)
}

fn steps_in(event: &mut Event) -> impl Iterator<Item = &mut u32> {
    let around = event.start.iter_mut().flat_map(|start| {
        let call = start.call.iter_mut().map(|(step, _)| step);
        let forks = start.branch.iter_mut().step_by(2);
        start.parent.iter_mut().chain(call).chain(forks)
    });
    let noted = event.notes.iter_mut().filter_map(|note| match note {
        Note::CutShort { step, .. } => Some(step),
        _ => None,
    });
    let own = [&mut event.step].into_iter();
    own.chain(around).chain(noted).chain(&mut event.abandoned)
}

/// Moves the events up to now, so that the new run's times have no gap in them. A request that is
/// still open gets all its time again.
fn move_up(events: &mut [Event], open: &HashSet<Key>, now: i64) {
    let delay = events.last().map_or(0, |last| now - last.at);
    for event in events {
        for pending in &mut event.opened {
            if matches!(pending.request, crate::Request::Wait { is_fixed: true, .. }) {
                continue;
            }
            let start = if open.contains(&pending.key) {
                now
            } else {
                event.at + delay
            };
            let moved = |end: i64| start.saturating_add(end.saturating_sub(event.at));
            pending.deadline = pending.deadline.map(moved);
        }
        event.at += delay;
    }
}

fn note_latest_ids(events: &mut [Event]) {
    let mut later: Vec<Renames> = Vec::new();
    for Event { start, renames, .. } in events.iter_mut().rev() {
        if let Some(start) = start {
            let workflow = start.call.as_ref().map(|(_, workflow)| &**workflow);
            let rename = |id: Name, renames: &Renames| renames.apply(workflow, &id);
            let latest = later.iter().rev().try_fold(start.action.clone(), rename);
            let latest = latest.unwrap_or_else(|| format!("{} (removed)", start.action).into());
            start.renamed = Some(latest).filter(|id| *id != start.action);
        }
        if !renames.is_empty() {
            later.push(Renames::new(renames));
        }
    }
}
