//! A document's text that was fetched for an agent, and is never given to it.

use crate::problems::Problems;
use crate::{Facts, Op, Program, Read, namespace};

pub(super) fn check(program: &Program, facts: &Facts, problems: &mut Problems) {
    for write in &facts.writes {
        let (step, path) = (write.action, &write.path);
        let Some([fetch, later @ ..]) = program.actions.get(step.0..) else {
            continue;
        };
        let ([_, name], Op::Search(_) | Op::ReadFile(_)) = (path.segments(), &fetch.op) else {
            continue;
        };
        let reads_it = |Read { names, .. }: &Read| {
            names.contains(name) || matches!(&names[..], [whole] if **whole == *namespace::LOCAL)
        };
        if path.namespace() == namespace::LOCAL
            && !facts.reads.iter().any(reads_it)
            && let Some(agent) = later
                .iter()
                .find(|action| matches!(action.op, Op::Agent(_)))
        {
            problems.action = Some(step);
            let message = format!(
                "nothing reads `Local.{name}`, so the agent of the step `{}` does not see it",
                agent.id
            );
            (problems.note(write.span, message)).hint("Add it to that step's arguments.");
        }
    }
}
