//! The limit on what a run may spend.

use crate::problems::{Problems, quoted};
use crate::{Facts, Linked, Policy, Program};

pub(super) fn check(program: &Program, facts: &Facts, policy: &Policy, problems: &mut Problems) {
    let Some(link) = facts.links.iter().find(|link| link.to == Linked::MaxCost) else {
        return;
    };
    problems.action = None;
    if program.max_cost.is_none() {
        let message = "`maxCost` must be a number above 0, such as 0.25, with no currency sign";
        problems.error(link.span, message);
    } else if !policy.models.unpriced.is_empty() {
        let models = quoted(policy.models.unpriced.iter().map(String::as_str));
        let message = format!(
            "`maxCost` cannot be kept with a model that has no price ({models}), so a run that has called one may call no other"
        );
        problems
            .note(link.span, message)
            .hint("Give the model its prices under Settings; 0 will do for one that is free.");
    }
}
