//! How many steps a run may take, and who says so.

use crate::{Program, limits};

const DEFAULT: u64 = 100;
const OPERATORS: &str = "WORKFLOW_MAX_ITERATIONS";

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct StepCap {
    pub steps: u64,
    /// The key or the variable that it comes from.
    pub setting: &'static str,
    /// How to get more steps, as an order.
    pub remedy: &'static str,
}

impl Program {
    /// For a run that starts with this workflow. `ceiling` is the operator's limit, if one is set.
    pub fn step_cap(&self, ceiling: Option<u64>) -> StepCap {
        let own = self.max_steps.map(|steps| steps.min(limits::STEPS));
        let (steps, setting, remedy) = match (own, ceiling) {
            (_, Some(ceiling)) if own.is_none_or(|own| own >= ceiling) => (
                ceiling,
                OPERATORS,
                "have the server's operator raise WORKFLOW_MAX_ITERATIONS",
            ),
            (Some(limits::STEPS), _) => (
                limits::STEPS,
                "maxSteps",
                "split the work among several runs",
            ),
            (Some(own), _) => (
                own,
                "maxSteps",
                "raise `maxSteps` (“Most steps”) in the workflow that is started",
            ),
            (None, _) => (
                DEFAULT,
                OPERATORS,
                "set `maxSteps` (“Most steps”) in the workflow that is started",
            ),
        };
        match self.max_turns {
            Some(turns) if turns <= steps => StepCap {
                steps: turns,
                setting: "maxTurns",
                remedy: "raise `maxTurns`, or put `maxSteps` in its place",
            },
            _ => StepCap {
                steps,
                setting,
                remedy,
            },
        }
    }
}
