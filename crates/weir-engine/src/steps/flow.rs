//! A flow as a whole: its input, its output, and the undoing of its work if it ends badly.

use serde::{Deserialize, Serialize};
use weir_model::{Declared, Entries};
use weir_value::{Fault, Object, Value, text};

use super::Progress;
use crate::compile::Compiler;
use crate::program::NodeId;
use crate::run::{Attempt, Exit, Machine, Next, Outcome, Region, Selection};
use crate::{Effect, Failure};

/// Runs on the flow's own pipeline, and leaves the output in the fiber's result.
#[derive(Debug)]
pub(crate) struct Flow {
    input: Entries<Declared>,
    output: Option<Entries<Declared>>,
    body: NodeId,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) enum Phase {
    Running(Region),
    /// With the outcome that follows.
    Undoing(Box<Outcome>),
}

impl Phase {
    pub(crate) fn failure(&self) -> Option<&Failure> {
        if let Self::Undoing(outcome) = self { outcome.failure() } else { None }
    }
}

pub(crate) fn compile_flow(compiler: &mut Compiler<'_, '_>, flow: &weir_model::Flow) -> NodeId {
    let body = compiler.block("steps", &flow.steps);
    let input = flow.pipeline.input.clone().unwrap_or_default();
    compiler.add("", Flow { input, output: flow.pipeline.output.clone(), body })
}

impl Flow {
    pub(super) fn start(&self, machine: &mut Machine<'_>) -> Attempt {
        self.check_input(machine).inspect_err(|failure| {
            // Outside every step, nothing else would keep the run for a corrected flow.
            if machine.enclosing_frames().next().is_none() {
                machine.note_setback(failure);
            }
        })?;
        let region = machine.open_region();
        machine.enter(Progress::Flow(Phase::Running(region)), self.body)
    }

    pub(crate) fn check_input(&self, machine: &Machine<'_>) -> Attempt<()> {
        for (name, Declared { kind, optional }) in self.input.iter() {
            let problem = match machine.bare_pipeline().get(name) {
                None | Some(Value::Null) if *optional => continue,
                Some(value) if kind.accepts(value) => continue,
                Some(value) => {
                    text!("the input `{name}` must be {}, not {}", kind.describe(), value.describe())
                }
                None => text!("the input `{name}` is missing"),
            };
            return Err(machine.fail_at(Fault::input(problem), name.span));
        }
        Ok(())
    }

    pub(super) fn resume(&self, machine: &mut Machine<'_>, phase: Phase, outcome: Outcome) -> Attempt {
        let outcome = if let Outcome::Exited(Exit::Flow(failure)) = outcome {
            Outcome::of_exit(failure)
        } else {
            outcome
        };
        match phase {
            Phase::Running(_) if outcome.is_good() => {
                machine.fiber.result = self.output(machine.bare_pipeline());
                Ok(Next::DONE)
            }
            Phase::Running(region) => {
                machine.push(Progress::Flow(Phase::Undoing(Box::new(outcome))));
                machine.push(Progress::Shielded);
                Ok(machine.compensate(region, Selection::default()))
            }
            Phase::Undoing(held) => {
                machine.effects.extend(outcome.failure().cloned().map(Effect::ReportCleanupFailure));
                Ok(Next::End(*held))
            }
        }
    }

    fn output(&self, pipeline: &Value) -> Value {
        let Some(declared) = &self.output else { return pipeline.clone() };
        declared.names().filter_map(|name| Some((name, pipeline.get(name)?))).collect::<Object>().into()
    }
}
