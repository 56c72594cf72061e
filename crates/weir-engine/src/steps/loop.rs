//! The `loop` step.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use weir_model::{Code, Name, step};
use weir_value::{Fault, Key, List, Object, Result, Text, Value, text};

use super::Progress;
use crate::compile::{Cast, Compiler, Formula, Setting, Target};
use crate::program::NodeId;
use crate::run::{Attempt, Exit, Machine, Next, Outcome, ScopeKind, Wait};

#[derive(Debug)]
pub(crate) struct Loop {
    items: Formula,
    item: Text,
    index: Option<Text>,
    /// The item and the index, unless they hide those of an outer loop.
    dropped_after: Vec<Key>,
    concurrency: Option<Setting<Concurrency>>,
    /// The steps, and then the value to collect.
    pass: NodeId,
    into: Option<Target>,
}

#[derive(Debug, Clone, Copy, Default)]
struct Concurrency(usize);

impl Cast for Concurrency {
    fn cast(value: &Value) -> Result<Self> {
        let at_least_one = usize::try_from(i64::cast(value)?).ok().filter(|&limit| limit > 0);
        at_least_one.map(Self).ok_or_else(|| Fault::expression("`concurrency` must be at least 1"))
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Passes {
    items: List,
    started: u32,
    /// No pass from this one on counts. An `exit` lowers it.
    end: u32,
    concurrency: Option<usize>,
    collected: List,
    /// Values of concurrent passes that ended before an earlier one did.
    early: BTreeMap<u32, Value>,
}

impl Passes {
    /// Concurrent passes are told apart by their fibers.
    pub(super) fn current(&self) -> Option<u64> {
        self.concurrency.is_none().then_some(self.started.into())
    }
}

impl Loop {
    pub(super) fn compile(compiler: &mut Compiler<'_, '_>, each: &step::Loop) -> Self {
        let items = compiler.data(&each.items);
        if items.expr.as_constant().is_some_and(|items| items.as_list().is_none()) {
            compiler
                .report
                .add(Code::WrongValue, items.span, "`in` must be a list")
                .hint("to read a name, write \"${name}\"");
        }
        let item = plain_name(compiler, &each.item);
        let index =
            each.index.as_ref().filter(|index| !index.is_empty()).map(|index| plain_name(compiler, index));
        if let Some(twin) = each.index.as_ref().filter(|index| index.value == item) {
            compiler.report.add(Code::Conflict, twin.span, "`item` and `index` need different names");
        }
        let locals: Vec<Text> = [item.clone()].into_iter().chain(index.clone()).collect();
        let dropped_after =
            locals.iter().filter(|name| !compiler.names.is_local(name)).cloned().map(Key::Member).collect();

        let outer = compiler.names.open_locals(locals);
        let mut pass =
            compiler.inside(|within| within.a_loop = true, |compiler| compiler.steps("steps", &each.steps));
        if let Some(collect) = &each.collect {
            let value = compiler.data(&collect.value);
            pass.push(compiler.add("collect", Collect(value)));
        }
        compiler.names.close_locals(outer);

        Self {
            items,
            item,
            index,
            dropped_after,
            concurrency: each.concurrency.as_ref().map(|limit| compiler.setting(&limit.0)),
            pass: compiler.chain("steps", pass),
            into: each.collect.as_ref().map(|collect| compiler.result_path(&collect.into)),
        }
    }

    pub(super) fn start(&self, machine: &mut Machine<'_>) -> Attempt {
        let items = match machine.evaluate(&self.items)? {
            Value::List(items) => items,
            other => {
                let fault = Fault::expression(text!("`in` must be a list, not {}", other.describe()));
                return Err(machine.fail_at(fault, self.items.span));
            }
        };
        let concurrency = machine.optional_setting(&self.concurrency)?.map(|limit| limit.0.min(items.len()));
        machine.reserve_children(concurrency.unwrap_or(0))?;
        let end = items.len() as u32;
        let passes =
            Passes { items, started: 0, end, concurrency, collected: List::new(), early: BTreeMap::new() };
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
        position: u32,
        outcome: Outcome,
        value: Value,
    ) -> Result<(), Outcome> {
        match outcome {
            _ if position >= passes.end => Ok(()),
            Outcome::Done | Outcome::Skipped if self.into.is_none() => Ok(()),
            Outcome::Done | Outcome::Skipped => {
                passes.collect(position, value).map_err(|fault| Outcome::Failed(machine.fail(fault)))
            }
            // Earlier passes go on, so that the result is what it would be without concurrency.
            Outcome::Exited(Exit::Loop(None)) => {
                passes.end = position;
                machine.cancel_children(position..);
                Ok(())
            }
            Outcome::Exited(Exit::Loop(Some(failure))) => Err(Outcome::Failed(failure)),
            other => Err(other),
        }
    }

    fn go_on(&self, machine: &mut Machine<'_>, mut passes: Box<Passes>) -> Attempt {
        while passes.started < passes.end && machine.fiber.children.len() < passes.concurrency.unwrap_or(1) {
            let position = passes.started;
            passes.started += 1;
            let mut variables = Object::with_capacity(2);
            variables.insert(&self.item, &passes.items[position as usize]);
            self.index.iter().for_each(|index| variables.insert(index, position));
            if passes.concurrency.is_none() {
                machine.push(Progress::Loop(passes));
                machine.open_scope(ScopeKind::Pass, variables);
                return Ok(Next::Start(self.pass));
            }
            machine.fork_private(position, self.pass, variables);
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
    fn collect(&mut self, position: u32, value: Value) -> Result<()> {
        if position as usize > self.collected.len() {
            self.early.insert(position, value);
            return Ok(());
        }
        self.collected.push(value)?;
        while let Some(value) = self.early.remove(&(self.collected.len() as u32)) {
            self.collected.push(value)?;
        }
        Ok(())
    }
}

fn plain_name(compiler: &mut Compiler<'_, '_>, written: &Name) -> Text {
    if written.contains(['.', '[', '$']) {
        compiler.report.add(Code::WrongValue, written.span, "expected a plain name, such as `line`");
    }
    written.value.clone()
}

/// The end of a pass: hands the loop its value.
#[derive(Debug)]
pub(crate) struct Collect(Formula);

impl Collect {
    pub(super) fn start(&self, machine: &mut Machine<'_>) -> Attempt {
        machine.fiber.result = machine.evaluate(&self.0)?;
        Ok(Next::DONE)
    }
}
