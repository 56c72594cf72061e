//! What a host has to know of a run before it starts: whether its input is right, and its keys.

use weir_model::{Flow, Overflow};
use weir_value::{Fault, Text, Value, text};

use crate::compile::{AtLeastOne, Compiler, Formula, Setting};
use crate::limits::KEY_BYTES;
use crate::program::FlowId;
use crate::run::{Attempt, Machine};
use crate::steps::Op;
use crate::{Failure, Moment, Program, Run, Start};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Admission {
    pub idempotency_key: Option<Text>,
    /// For a flow with `concurrency`.
    pub slot: Option<Slot>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Slot {
    pub key: Text,
    pub limit: usize,
    pub overflow: Overflow,
}

#[derive(Debug)]
pub(crate) struct Keys {
    /// By trigger.
    idempotency: Vec<Option<Formula>>,
    /// By trigger: the names and the formulas of a message's keys.
    of_messages: Vec<Vec<(Text, Formula)>>,
    concurrency: Option<(Option<Formula>, Setting<AtLeastOne>, Overflow)>,
}

impl Keys {
    pub(crate) fn compile(compiler: &mut Compiler<'_, '_>, flow: &Flow) -> Self {
        let idempotency = flow.triggers.iter().map(|trigger| trigger.idempotency_key.as_ref());
        let idempotency = idempotency.map(|key| key.map(|key| compiler.expression(key))).collect();
        let concurrency = flow.concurrency.as_ref().map(|concurrency| {
            let key = concurrency.key.as_ref().map(|key| compiler.computed_template(&key.0));
            (key, compiler.setting(&concurrency.limit.0), concurrency.overflow)
        });
        let of_messages = flow.triggers.iter().map(|trigger| {
            trigger
                .keys
                .iter()
                .map(|(name, key)| (name.value.clone(), compiler.detached_expression(key)))
                .collect()
        });
        Self { idempotency, of_messages: of_messages.collect(), concurrency }
    }

    fn evaluate(&self, machine: &Machine<'_>, trigger: Option<usize>) -> Attempt<Admission> {
        let key = |formula: &Formula| key_of(machine, formula);
        let idempotency = trigger.and_then(|trigger| self.idempotency.get(trigger)?.as_ref());
        // Requests that lack the key must not all count as one.
        let idempotency_key = idempotency.map(key).transpose()?.filter(|key| !key.is_empty());
        let slot = self.concurrency.as_ref().map(|(formula, limit, overflow)| {
            let key = formula.as_ref().map(key).transpose()?.unwrap_or_default();
            Ok(Slot { key, limit: machine.setting(limit)?.0, overflow: *overflow })
        });
        Ok(Admission { idempotency_key, slot: slot.transpose()? })
    }
}

fn key_of(machine: &Machine<'_>, formula: &Formula) -> Attempt<Text> {
    match machine.evaluate(formula)?.to_text() {
        Ok(key) if key.len() <= KEY_BYTES => Ok(key),
        _ => {
            let message = text!("the key is longer than the limit of {KEY_BYTES} bytes");
            Err(machine.fail_at(Fault::too_large(message), formula.span))
        }
    }
}

impl Program {
    /// The `keys` that the trigger at this position works out from `message`, each under its name.
    pub fn keys_of(
        &self,
        trigger: usize,
        message: &Value,
        moment: Moment<'_>,
    ) -> Vec<(Text, Result<Text, Failure>)> {
        let flow = &self[FlowId(0)];
        let keys = &flow.keys.of_messages[trigger];
        if keys.is_empty() {
            return Vec::new();
        }
        let start = Start { input: message.clone(), now: moment.now, ..Start::default() };
        Run::new(self, start).inspect(self, moment, |machine| {
            machine.at(flow.root, |machine| {
                keys.iter().map(|(name, key)| (name.clone(), key_of(machine, key))).collect()
            })
        })
    }
}

impl Run {
    /// For a run that is made whatever its input. If its key cannot be worked out, it has the empty one.
    pub fn slot(&mut self, program: &Program, moment: Moment<'_>) -> Option<Slot> {
        let flow = &program[FlowId(0)];
        let &(_, _, overflow) = flow.keys.concurrency.as_ref()?;
        let admission = self.inspect(program, moment, |machine| {
            machine.at(flow.root, |machine| flow.keys.evaluate(machine, None))
        });
        admission.map_or(Some(Slot { key: Text::new(), limit: 1, overflow }), |admission| admission.slot)
    }

    /// For a run that has had no turn. `trigger` is the position of the one that starts it.
    pub fn admission(
        &mut self,
        program: &Program,
        moment: Moment<'_>,
        trigger: Option<usize>,
    ) -> Result<Admission, Failure> {
        let flow = &program[FlowId(0)];
        let Op::Flow(root) = &program[flow.root].op else { unreachable!("a flow's root is its own") };
        self.inspect(program, moment, |machine| {
            machine.at(flow.root, |machine| {
                root.check_input(machine).and_then(|()| flow.keys.evaluate(machine, trigger))
            })
        })
    }
}
