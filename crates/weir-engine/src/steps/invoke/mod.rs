//! The `invoke` step: gathers inputs, calls, and puts the results in the pipeline.

mod flow;
mod service;

use weir_model::{Code, Dropped, step};
use weir_value::{Object, Text, Value, text};

use self::flow::FlowCall;
pub(super) use self::service::ServiceCall;
use super::{Block, Op, Progress};
use crate::compile::{Compiler, Resolved, Target};
use crate::run::{Attempt, Machine, Next, Outcome};

#[derive(Debug)]
pub(crate) struct Invoke {
    callee: Callee,
    /// `None` puts each result under its own name.
    outputs: Option<Vec<(Text, Target)>>,
    dropped: Dropped,
    has_undo: bool,
    is_repeatable: bool,
}

#[derive(Debug)]
enum Callee {
    Service(ServiceCall),
    Flow(FlowCall),
}

impl Invoke {
    pub(super) fn compile(compiler: &mut Compiler<'_, '_>, invoke: &step::Invoke, has_undo: bool) -> Op {
        let callee = if invoke.service.contains("${") {
            Some(Callee::Flow(FlowCall::compile_computed(compiler, invoke)))
        } else if invoke.optional && compiler.find(&invoke.service).is_none() {
            Some(Callee::Flow(FlowCall::compile_missing(compiler, invoke)))
        } else {
            match compiler.resolve(&invoke.service) {
                Some(Resolved::Service(service)) => {
                    Some(Callee::Service(ServiceCall::compile(compiler, service, invoke)))
                }
                Some(Resolved::Flow(id, file)) => {
                    Some(Callee::Flow(FlowCall::compile(compiler, id, &file.flow, invoke)))
                }
                None => {
                    compiler.members(&invoke.input);
                    None
                }
            }
        };
        let results = compiler.results_of(&invoke.service);
        let outputs = compile_outputs(compiler, invoke, results);
        let dropped = match (&callee, &outputs) {
            (Some(Callee::Service(call)), Some(outputs)) => Dropped::of(call.service.results, |name| {
                outputs.iter().any(|(result, _)| result == name || result == WHOLE_OUTPUT)
            }),
            _ => Dropped::default(),
        };
        let is_repeatable = invoke.repeatable != Some(false);
        if !is_repeatable && matches!(callee, Some(Callee::Flow(_))) {
            let message = "`repeatable: false` is for a service; set it on the steps of that flow";
            compiler.report.add(Code::Misplaced, invoke.service.span, message);
        }
        callee.map_or_else(
            || Block::new(Vec::new()).into(),
            |callee| Self { callee, outputs, dropped, has_undo, is_repeatable }.into(),
        )
    }

    pub(super) fn is_computed_inline(&self) -> bool {
        matches!(&self.callee, Callee::Service(call) if !call.service.has_effects)
    }

    pub(super) fn start(&self, machine: &mut Machine<'_>) -> Attempt {
        let inputs = match &self.callee {
            Callee::Service(call) => call.inputs(machine)?,
            Callee::Flow(call) => call.inputs(machine)?,
        };
        if self.has_undo {
            *machine.recalled() = inputs.clone();
        }
        match &self.callee {
            Callee::Service(call) if call.service.has_effects => {
                machine.push(Progress::Invoke(()));
                Ok(machine.call(call.service, inputs, self.dropped, self.is_repeatable))
            }
            Callee::Service(call) => {
                let (results, failure) = call.compute(machine, inputs);
                // What a failed call still gives must not take the place of the whole pipeline.
                if failure.is_none() || self.outputs.iter().flatten().all(|(_, to)| !to.path.is_empty()) {
                    self.store(machine, results.into())?;
                }
                failure.map_or(Ok(Next::DONE), Err)
            }
            Callee::Flow(call) => call.enter(machine, inputs),
        }
    }

    pub(super) fn resume(&self, machine: &mut Machine<'_>, (): (), outcome: Outcome) -> Attempt {
        match (outcome, &self.callee) {
            (Outcome::Done, _) => {
                let results = std::mem::take(&mut machine.fiber.result);
                self.store(machine, results).map(|()| Next::DONE)
            }
            (Outcome::Failed(failure), Callee::Flow(_)) => {
                Err(failure.called_from(machine.site().place.clone()))
            }
            (outcome, _) => Ok(Next::End(outcome)),
        }
    }

    fn store(&self, machine: &mut Machine<'_>, results: Value) -> Attempt<()> {
        if let Some(outputs) = &self.outputs {
            return outputs.iter().try_for_each(|(result, target)| {
                let value = if result == WHOLE_OUTPUT { Some(&results) } else { results.get(result) };
                value.map_or(Ok(()), |value| machine.write(target, value.clone()))
            });
        }
        let results = match results {
            Value::Object(members) => members,
            other => Object::from_iter([("result", other)]),
        };
        for (name, value) in results {
            if self.has_undo && matches!(&self.callee, Callee::Flow(call) if call.may_set(machine, &name)) {
                machine.recalled().insert(&name, &value);
            }
            machine.write_name(name, value)?;
        }
        Ok(())
    }
}

/// In `output`, stands for all results together.
const WHOLE_OUTPUT: &str = "$";

/// `results` are those that the callee declares.
fn compile_outputs(
    compiler: &mut Compiler<'_, '_>,
    invoke: &step::Invoke,
    results: Option<Vec<Text>>,
) -> Option<Vec<(Text, Target)>> {
    let Some(outputs) = &invoke.output else {
        match &results {
            Some(results) => results.iter().for_each(|name| compiler.note_write(Some(name), false)),
            None => compiler.note_write(None, false),
        }
        return None;
    };
    let output = |(result, target): &(weir_model::Name, _)| {
        if let Some(known) =
            results.as_ref().filter(|known| result.value != WHOLE_OUTPUT && !known.contains(result))
        {
            let message = text!("`{}` has no result `{result}`", invoke.service);
            compiler.report.add(Code::UnknownParameter, result.span, message).suggest(result, known);
        }
        (result.value.clone(), compiler.result_path(target))
    };
    Some(outputs.iter().map(output).collect())
}
