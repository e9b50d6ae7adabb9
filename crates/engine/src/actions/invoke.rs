//! Steps that run another workflow.

use baton_fx::Value;
use baton_lang::{Action, WorkflowCall, namespace};

use crate::builder::{Attempt, EventBuilder, Fault};
use crate::thread::Fork;
use crate::{Exit, Request, Transition, resolve_inputs};

impl EventBuilder<'_> {
    pub(super) fn invoke(&mut self, action: &Action, call: &WorkflowCall) -> Attempt<Transition> {
        let workflow = self
            .run
            .plan
            .workflow(&call.workflow)
            .ok_or_else(|| format!("there is no workflow `{}`", call.workflow))?;
        let named = self.record(&call.inputs, "inputs")?;
        let last_said = self
            .thread
            .memory
            .variable(namespace::SYSTEM, "LastMessageText");
        let message = named
            .get("input")
            .or(last_said)
            .map(Value::render)
            .unwrap_or_default();
        let declared = workflow
            .program()
            .map_or(&[][..], |program| &program.inputs);
        // The message is only the latest thing said. It fills no input.
        let inputs =
            resolve_inputs(declared, "", named, &self.run.setup.zone()).map_err(|reasons| {
                reasons
                    .iter()
                    .map(ToString::to_string)
                    .collect::<Vec<_>>()
                    .join("; ")
            })?;
        let muted = !self.flag(&call.auto_send)?;
        if action.timeout_ms.is_some() {
            self.request(Request::Watch, action.timeout_ms);
        }
        Ok(Transition::Call {
            workflow: workflow.id.as_str().into(),
            inputs,
            message: message.into(),
            muted,
        })
    }

    pub(crate) fn return_from(&mut self, call: &WorkflowCall, fork: &Fork) -> Attempt<Transition> {
        if let Some(failure) = &fork.failure {
            let (workflow, action) = (&call.workflow, failure.action.as_deref().unwrap_or(""));
            return Err(Fault {
                message: format!("`{workflow}` failed at `{action}`: {}", failure.message),
                fatal: failure.fatal,
            });
        }
        self.drop_work();
        if fork.ended_by.is_some() {
            return Ok(Transition::leave(Exit::EndRun));
        }
        self.store(&call.store_result, || fork.outputs.clone())?;
        Ok(Transition::DONE)
    }
}
