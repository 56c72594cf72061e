//! The `loop` step.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use weir_model::step;
use weir_value::{Key, List, Result, Value};

use super::Progress;
use super::items::Items;
use crate::compile::{AtLeastOne, Compiler, Fence, Formula, Setting, Target};
use crate::program::NodeId;
use crate::run::{Attempt, Exit, Machine, Next, Outcome, ScopeKind, Wait};

#[derive(Debug)]
pub(crate) struct Loop {
    items: Items,
    /// The item and the index, unless they hide those of an outer loop.
    dropped_after: Vec<Key>,
    concurrency: Option<Setting<AtLeastOne>>,
    is_shared: bool,
    until: Option<Formula>,
    /// The steps, and then the value to collect.
    pass: NodeId,
    into: Option<Target>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Passes {
    items: List,
    started: u64,
    /// No pass from this one on counts. An `exit` lowers it.
    end: u64,
    concurrency: Option<usize>,
    collected: List,
    /// How many passes, from the first on, `collected` accounts for.
    settled: u64,
    /// What concurrent passes gave that ended before an earlier one did.
    early: BTreeMap<u64, Vec<Value>>,
}

impl Passes {
    /// Concurrent passes are told apart by their fibers.
    pub(super) fn current(&self) -> Option<u64> {
        self.concurrency.is_none().then_some(self.started)
    }
}

impl Loop {
    pub(super) fn compile(compiler: &mut Compiler<'_, '_>, each: &step::Loop) -> Self {
        let items = Items::compile(compiler, &each.items, &each.item, each.index.as_ref());
        let dropped_after =
            items.names().filter(|name| !compiler.names.is_local(name)).cloned().map(Key::Member).collect();

        let outer = compiler.names.open_locals(items.names().cloned());
        let mut pass = compiler.inside(
            |within| within.a_loop = true,
            |compiler| {
                compiler.fenced(Fence::Repeating("a `loop`"), |compiler| compiler.steps("steps", &each.steps))
            },
        );
        if let Some(collect) = &each.collect {
            let value = compiler.data(&collect.value);
            pass.push(compiler.add("collect", Collect(value)));
        }
        compiler.names.close_locals(outer);

        Self {
            items,
            dropped_after,
            concurrency: each.concurrency.as_ref().map(|limit| compiler.setting(&limit.0)),
            is_shared: each.shared,
            until: each.until.as_ref().map(|until| compiler.expression(until)),
            pass: compiler.chain("steps", pass),
            into: each.collect.as_ref().map(|collect| compiler.result_path(&collect.into)),
        }
    }

    pub(super) fn is_concurrent(&self) -> bool {
        self.concurrency.is_some()
    }

    pub(super) fn start(&self, machine: &mut Machine<'_>) -> Attempt {
        let items = self.items.list(machine)?;
        let concurrency = machine.optional_setting(&self.concurrency)?.map(|limit| limit.0.min(items.len()));
        machine.reserve_children(concurrency.unwrap_or(0))?;
        let end = items.len() as u64;
        let passes = Passes { items, end, concurrency, ..Passes::default() };
        self.go_on(machine, Box::new(passes))
    }

    pub(super) fn resume(
        &self,
        machine: &mut Machine<'_>,
        mut passes: Box<Passes>,
        outcome: Outcome,
    ) -> Attempt {
        let heard = match (passes.concurrency, outcome) {
            (None, outcome) => {
                let (position, value) = (passes.started - 1, std::mem::take(&mut machine.fiber.result));
                self.pass_ended(machine, &mut passes, position, outcome, value)
            }
            (Some(_), Outcome::Cancelled) => Err(Outcome::Cancelled),
            (Some(_), _) => self.hear_from_children(machine, &mut passes),
        };
        match heard {
            Ok(()) => self.go_on(machine, passes),
            Err(verdict) => {
                self.drop_names(machine, &passes);
                Ok(machine.abandon_children(verdict))
            }
        }
    }

    fn hear_from_children(&self, machine: &mut Machine<'_>, passes: &mut Passes) -> Result<(), Outcome> {
        while let Some(child) = machine.next_ended_child() {
            self.pass_ended(machine, passes, child.position, child.outcome, child.result)?;
        }
        Ok(())
    }

    /// The error is the outcome with which the whole loop must end.
    fn pass_ended(
        &self,
        machine: &mut Machine<'_>,
        passes: &mut Passes,
        position: u64,
        outcome: Outcome,
        value: Value,
    ) -> Result<(), Outcome> {
        if position >= passes.end {
            return Ok(());
        }
        let mut collect = |values: &[Value]| match self.into {
            Some(_) => passes.collect(position, values).map_err(|fault| Outcome::Failed(machine.fail(fault))),
            None => Ok(()),
        };
        match outcome {
            Outcome::Done | Outcome::Skipped => collect(&[value])?,
            Outcome::Exited(Exit::Pass(None)) => collect(&[])?,
            // Earlier passes go on, so that the result is what it would be without concurrency.
            Outcome::Exited(Exit::Loop(None)) => {
                passes.end = position;
                machine.cancel_children(position..);
                return Ok(());
            }
            Outcome::Exited(Exit::Loop(Some(failure)) | Exit::Pass(Some(failure))) => {
                return Err(Outcome::Failed(failure));
            }
            other => return Err(other),
        }
        self.until.as_ref().map_or(Ok(()), |until| passes.end_if(until, machine).map_err(Outcome::Failed))
    }

    fn go_on(&self, machine: &mut Machine<'_>, mut passes: Box<Passes>) -> Attempt {
        while passes.started < passes.end && machine.fiber.children.len() < passes.concurrency.unwrap_or(1) {
            let position = passes.started;
            passes.started += 1;
            let variables = self.items.variables(&passes.items[position as usize], position as usize);
            if passes.concurrency.is_none() {
                machine.push(Progress::Loop(passes));
                machine.open_scope(ScopeKind::Pass, variables);
                return Ok(Next::Start(self.pass));
            }
            machine.fork_pass(position, self.pass, variables, self.is_shared);
        }
        if !machine.fiber.children.is_empty() {
            machine.push(Progress::Loop(passes));
            return Ok(Next::Wait(Wait::AnyChild));
        }
        self.drop_names(machine, &passes);
        self.into.iter().try_for_each(|into| machine.write(into, Value::List(passes.collected.clone())))?;
        Ok(Next::DONE)
    }

    /// In Nexus the item is a member of the pipeline, so one of that name is gone afterwards.
    fn drop_names(&self, machine: &mut Machine<'_>, passes: &Passes) {
        if passes.concurrency.is_none() {
            self.dropped_after.iter().for_each(|name| machine.remove(std::slice::from_ref(name)));
        }
    }
}

impl Passes {
    /// What has been collected stays, even of passes that ended before an earlier one.
    fn end_if(&mut self, until: &Formula, machine: &mut Machine<'_>) -> Attempt<()> {
        if machine.test(until)? {
            self.end = 0;
            machine.cancel_children(0..);
            for values in std::mem::take(&mut self.early).into_values() {
                self.collected.extend(&values).map_err(|fault| machine.fail(fault))?;
            }
        }
        Ok(())
    }

    fn collect(&mut self, position: u64, values: &[Value]) -> Result<()> {
        if position > self.settled {
            self.early.insert(position, values.to_vec());
            return Ok(());
        }
        self.collected.extend(values)?;
        self.settled += 1;
        while let Some(values) = self.early.remove(&self.settled) {
            self.collected.extend(&values)?;
            self.settled += 1;
        }
        Ok(())
    }
}

/// Hands a value to the operation below: what a pass collects, a branch gives or a condition tests.
#[derive(Debug)]
pub(crate) struct Collect(pub(super) Formula);

impl Collect {
    pub(super) fn start(&self, machine: &mut Machine<'_>) -> Attempt {
        machine.fiber.result = machine.evaluate(&self.0)?;
        Ok(Next::DONE)
    }
}
