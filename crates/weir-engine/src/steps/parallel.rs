//! The `parallel` step. What its links do to the steps inside is in [`linked`](super::linked).

use std::collections::BTreeMap;

use weir_model::{Code, step};
use weir_value::{Text, Value, text};

use super::Progress;
use crate::compile::{Compiler, Target};
use crate::program::NodeId;
use crate::run::{Attempt, Machine, Next, Outcome, ScopeId, Wait};

/// Its progress is the private copy of each branch, if they have any.
#[derive(Debug)]
pub(crate) struct Parallel {
    branches: Vec<NodeId>,
    /// Where each link leads from and to.
    pub links: Vec<(Text, Text)>,
    /// With the name of each branch.
    into: Option<(Target, Vec<Text>)>,
    lets_all_finish: bool,
}

impl Parallel {
    pub(super) fn compile(compiler: &mut Compiler<'_, '_>, parallel: &step::Parallel) -> Self {
        compiler.links.open(&parallel.links);
        let (branches, links_leaving) = compiler.with_links_leaving(|compiler| {
            let branches = compiler
                .side_by_side(parallel.steps.iter().enumerate(), |compiler, (position, step)| {
                    compiler.step(format_args!("steps[{position}]"), step)
                });
            compiler.links.close(&mut compiler.report);
            branches
        });
        let lets_all_finish = parallel.on_failure == step::OnFailure::Finish;
        if lets_all_finish && !(parallel.links.is_empty() && links_leaving.is_empty()) {
            let message = "with `onFailure: finish` no link may start in these steps, since its target could wait for ever";
            compiler.report.add(Code::Conflict, compiler.span(), message);
        }
        let into =
            parallel.into.as_ref().map(|into| (compiler.result_path(into), branch_names(compiler, parallel)));
        let links = parallel.links.iter().map(|link| (link.from.value.clone(), link.to.value.clone()));
        Self { branches, links: links.collect(), into, lets_all_finish }
    }

    pub(super) fn start(&self, machine: &mut Machine<'_>) -> Attempt {
        machine.reserve_children(self.branches.len())?;
        machine.fiber.links = vec![Default::default(); self.links.len()];
        let mut copies = Vec::new();
        for (position, &branch) in (0..).zip(&self.branches) {
            match self.into {
                Some(_) => copies.push(machine.fork_on_copy(position, branch)),
                None => machine.fork(position, branch),
            }
        }
        self.resume(machine, copies, Outcome::Done)
    }

    pub(super) fn resume(
        &self,
        machine: &mut Machine<'_>,
        copies: Vec<ScopeId>,
        outcome: Outcome,
    ) -> Attempt {
        let is_too_early = self.lets_all_finish && !machine.fiber.children.is_empty();
        let heard = std::iter::from_fn(|| if is_too_early { None } else { machine.next_ended_child() });
        let heard = heard.map(|child| child.outcome);
        let verdict = std::iter::once(outcome).chain(heard).find(|outcome| !outcome.is_good());
        if verdict.is_none() && !machine.fiber.children.is_empty() {
            machine.push(Progress::Parallel(copies));
            return Ok(Next::Wait(Wait::AnyChild));
        }
        let results: Vec<_> = copies.into_iter().map(|copy| machine.take_pipeline(copy)).collect();
        if let Some(verdict) = verdict {
            return Ok(machine.abandon_children(verdict));
        }
        machine.fiber.links = Vec::new();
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
