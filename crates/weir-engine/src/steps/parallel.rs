//! The `parallel` step. What its links do to the steps inside is in [`linked`](super::linked).

use std::collections::BTreeMap;

use weir_expr::Expr;
use weir_model::{Code, Span, step};
use weir_value::{Object, Text, Value, text};

use super::Progress;
use super::r#loop::Collect;
use crate::compile::{Compiler, Formula, Target};
use crate::program::NodeId;
use crate::run::{Attempt, Machine, Next, Outcome, Wait};

/// Its progress is what the private branches have given so far.
#[derive(Debug)]
pub(crate) struct Parallel {
    branches: Vec<NodeId>,
    link_count: usize,
    /// With the name of each branch.
    into: Option<(Target, Vec<Text>)>,
}

impl Parallel {
    pub(super) fn compile(compiler: &mut Compiler<'_, '_>, parallel: &step::Parallel) -> Self {
        compiler.links.open(&parallel.links);
        let branches =
            compiler.side_by_side(parallel.steps.iter().enumerate(), |compiler, (position, step)| {
                let branch = compiler.step(format_args!("steps[{position}]"), step);
                if parallel.into.is_none() {
                    return branch;
                }
                let whole = Collect(Formula { expr: Expr::pipeline(), span: Span::default() });
                let hand_over = compiler.add(text!("result[{position}]"), whole);
                compiler.chain(format_args!("branch[{position}]"), vec![branch, hand_over])
            });
        compiler.links.close(&mut compiler.report);
        let into =
            parallel.into.as_ref().map(|into| (compiler.result_path(into), branch_names(compiler, parallel)));
        Self { branches, link_count: parallel.links.len(), into }
    }

    pub(super) fn start(&self, machine: &mut Machine<'_>) -> Attempt {
        machine.reserve_children(self.branches.len())?;
        machine.fiber.links = vec![Default::default(); self.link_count];
        for (position, &branch) in (0..).zip(&self.branches) {
            match self.into {
                Some(_) => machine.fork_private(position, branch, Object::new()),
                None => machine.fork(position, branch),
            }
        }
        let results = if self.into.is_some() { vec![Value::Null; self.branches.len()] } else { Vec::new() };
        self.resume(machine, results, Outcome::Done)
    }

    pub(super) fn resume(
        &self,
        machine: &mut Machine<'_>,
        mut results: Vec<Value>,
        outcome: Outcome,
    ) -> Attempt {
        if !outcome.is_good() {
            return Ok(machine.abandon_children(outcome));
        }
        while let Some(child) = machine.next_ended_child() {
            if !child.outcome.is_good() {
                return Ok(machine.abandon_children(child.outcome));
            }
            if let Some(result) = results.get_mut(child.position as usize) {
                *result = child.result;
            }
        }
        if !machine.fiber.children.is_empty() {
            machine.push(Progress::Parallel(results));
            return Ok(Next::Wait(Wait::AnyChild));
        }
        machine.fiber.links.clear();
        if let Some((target, names)) = &self.into {
            let results = Value::Object(names.iter().zip(results).collect());
            results.check_limits().map_err(|fault| machine.fail(fault))?;
            machine.write(target, results)?;
        }
        Ok(Next::DONE)
    }
}

fn branch_names(compiler: &mut Compiler<'_, '_>, parallel: &step::Parallel) -> Vec<Text> {
    let mut seen = BTreeMap::new();
    let name_of = |step: &weir_model::Step| {
        let Some(name) = &step.common.name else {
            compiler.report.add(
                Code::MissingKey,
                step.span,
                "with `into`, each step of a `parallel` needs a `name`",
            );
            return Text::new();
        };
        if let Some(first) = seen.insert(name.value.clone(), name.span) {
            compiler
                .report
                .add(Code::Duplicate, name.span, text!("two steps are named `{name}`"))
                .related(first, "the other");
        }
        name.value.clone()
    };
    parallel.steps.iter().map(name_of).collect()
}
