//! An agent that is not given the text that was fetched for it, or the question about that.

use std::collections::{BTreeMap, HashSet};

use baton_fx::Value;

use crate::problems::Problems;
use crate::{ActionIx, Expr, Facts, Op, Program, Read, Write, namespace};

pub(super) fn check(program: &Program, facts: &Facts, problems: &mut Problems) {
    let writes_of = |is_wanted: fn(&Op) -> bool| -> Vec<_> {
        let op = |write: &Write| program.actions.get(write.action.0).map(|action| &action.op);
        (facts.writes.iter())
            .filter(|write| op(write).is_some_and(is_wanted))
            .filter(|write| write.path.namespace() == namespace::LOCAL)
            .collect()
    };
    let fetched = writes_of(|op| matches!(op, Op::Search(_) | Op::ReadFile(_)));
    if !fetched.is_empty() {
        unread(&fetched, program, facts, problems);
        let passages = writes_of(|op| matches!(op, Op::Search(_)));
        without_question(&passages, program, facts, problems);
    }
}

fn unread(fetched: &[&Write], program: &Program, facts: &Facts, problems: &mut Problems) {
    let reads_all =
        |read: &Read| matches!(&read.names[..], [whole] if **whole == *namespace::LOCAL);
    if facts.reads.iter().any(reads_all) {
        return;
    }
    let read: HashSet<_> = facts.reads.iter().flat_map(|read| &read.names).collect();
    let agents: Vec<_> = (program.each_action())
        .filter(|(_, action)| matches!(action.op, Op::Agent(_)))
        .collect();
    for write in fetched {
        let next_agent = agents.get(agents.partition_point(|(step, _)| *step < write.action));
        if let ([_, name], Some((_, agent))) = (write.path.segments(), next_agent)
            && !read.contains(name)
        {
            problems.action = Some(write.action);
            let message = format!(
                "nothing reads `Local.{name}`, so the agent of the step `{}` does not see it",
                agent.id
            );
            let hint = "Put it in that step's input, with the question if there is one.";
            problems.note(write.span, message).hint(hint);
        }
    }
}

/// Arguments take the place of the chat, which does not show in a form.
fn without_question(
    passages: &[&Write],
    program: &Program,
    facts: &Facts,
    problems: &mut Problems,
) {
    let names: HashSet<_> = passages
        .iter()
        .filter_map(|write| write.path.segments().get(1))
        .collect();
    let mut by_step = BTreeMap::<ActionIx, Vec<&Read>>::new();
    for read in facts
        .reads
        .iter()
        .filter(|read| namespace::of(&read.names).is_some())
    {
        if let Some(step) = read.action {
            by_step.entry(step).or_default().push(read);
        }
    }
    let is_of_passages = |read: &&Read| read.names.get(1).is_some_and(|name| names.contains(name));
    for (step, reads) in by_step {
        if let Some(Op::Agent(call)) = program.actions.get(step.0).map(|action| &action.op)
            && call.arguments.is_some()
            && call.messages.is_none()
            && matches!(call.conversation, Expr::Literal(Value::Blank))
            && reads.iter().all(is_of_passages)
        {
            problems.action = Some(step);
            let message = "this agent gets the passages and no question, as one with arguments does not read the chat";
            problems
                .note(reads[0].span, message)
                .hint("Put the question in its input.");
        }
    }
}
