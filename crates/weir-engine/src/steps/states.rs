//! The `states` step.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use weir_model::{Code, Field, Name, step};
use weir_value::{Fault, Text, Time, Value, code, text};

use super::filter::ErrorFilter;
use super::{Block, Progress};
use crate::Failure;
use crate::compile::{Compiler, Fence, Formula, Part, Target};
use crate::program::NodeId;
use crate::run::{Attempt, Machine, Next, Outcome, ScopeId, ScopeKind};

#[derive(Debug)]
pub(crate) struct States {
    start: usize,
    states: Vec<State>,
}

#[derive(Debug)]
struct State {
    body: NodeId,
    view: Option<View>,
    output_path: Option<Formula>,
    branches: Vec<(Formula, usize)>,
    next: Option<usize>,
    catches: Vec<Catch>,
}

/// A private pipeline for the state, which a failure leaves no trace of.
#[derive(Debug)]
struct View {
    input_path: Option<Formula>,
    /// `None` discards what the view became.
    result_path: Option<Target>,
}

#[derive(Debug)]
struct Catch {
    filter: ErrorFilter,
    body: NodeId,
    next: Option<usize>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Visit {
    /// How many visits came before.
    pub(super) number: u64,
    state: u32,
    phase: Phase,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
enum Phase {
    Working {
        started: Time,
        /// The scope to return to, if the state has a view.
        outer: Option<ScopeId>,
    },
    Handling {
        catch: u32,
        failure: Failure,
    },
}

impl Visit {
    pub(crate) fn failure(&self) -> Option<&Failure> {
        if let Phase::Handling { failure, .. } = &self.phase { Some(failure) } else { None }
    }
}

type Positions<'m> = BTreeMap<&'m Text, usize>;

impl States {
    pub(super) fn compile(compiler: &mut Compiler<'_, '_>, machine: &step::States) -> Self {
        let positions: Positions<'_> = machine.states.names().zip(0..).collect();
        if positions.is_empty() {
            let span = compiler.span();
            compiler.report.add(Code::WrongValue, span, "`states` needs at least one state");
        }
        let start = machine.start.as_ref().map_or(0, |start| find(compiler, &positions, start));
        let compile = |compiler: &mut Compiler<'_, '_>| {
            machine
                .states
                .iter()
                .map(|(name, state)| State::compile(compiler, &positions, name, state))
                .collect()
        };
        let op = Self { start, states: compiler.fenced(Fence::Repeating("a `states` step"), compile) };
        if !compiler.report.has_errors() {
            for (name, _) in op.unreachable().map(|position| &machine.states[position]) {
                compiler.report.add(Code::NoEffect, name.span, text!("nothing leads to the state `{name}`"));
            }
        }
        op
    }

    fn unreachable(&self) -> impl Iterator<Item = usize> {
        let mut is_reached = vec![false; self.states.len()];
        let mut open = vec![self.start];
        while let Some(position) = open.pop() {
            if !std::mem::replace(&mut is_reached[position], true) {
                let State { branches, next, catches, .. } = &self.states[position];
                open.extend(branches.iter().map(|(_, next)| *next).chain(*next));
                open.extend(catches.iter().filter_map(|catch| catch.next));
            }
        }
        (0..is_reached.len()).filter(move |&position| !is_reached[position])
    }

    pub(super) fn lets_through(&self, visit: &Visit, failure: &Failure) -> bool {
        let catches = &self.states[visit.state as usize].catches;
        visit.failure().is_none() && !catches.iter().any(|catch| catch.filter.has_code_of(failure))
    }

    pub(super) fn start(&self, machine: &mut Machine<'_>) -> Attempt {
        self.visit(machine, self.start, 0)
    }

    #[inline]
    fn visit(&self, machine: &mut Machine<'_>, position: usize, number: u64) -> Attempt {
        let (state, started) = (&self.states[position], machine.now());
        let visit =
            |outer| Visit { number, state: position as u32, phase: Phase::Working { started, outer } };
        match state.view.as_ref().map(|view| machine.at(state.body, |machine| view.open(machine))).transpose()
        {
            Ok(outer) => machine.enter(Progress::States(visit(outer)), state.body),
            Err(failure) => state.end_badly(machine, visit(None), started, Outcome::Failed(failure)),
        }
    }

    #[inline]
    pub(super) fn resume(&self, machine: &mut Machine<'_>, visit: Visit, outcome: Outcome) -> Attempt {
        let state = &self.states[visit.state as usize];
        let next = match visit.phase {
            Phase::Handling { catch, .. } if outcome.is_good() => state.catches[catch as usize].next,
            Phase::Handling { .. } => return Ok(Next::End(outcome)),
            Phase::Working { started, outer } if outcome.is_good() => {
                match machine.at(state.body, |machine| state.finish(machine, outer)) {
                    Ok(next) => {
                        machine.note_detail("next", |machine| {
                            let place = next.map(|next| &machine.program[self.states[next].body].site.place);
                            place.and_then(|place| place.name.as_ref()).into()
                        });
                        machine.trace_part(state.body, started, || Outcome::Done);
                        next
                    }
                    Err(failure) => {
                        return state.end_badly(machine, visit, started, Outcome::Failed(failure));
                    }
                }
            }
            Phase::Working { started, outer } => {
                outer.into_iter().for_each(|outer| machine.leave_scope(outer));
                return state.end_badly(machine, visit, started, outcome);
            }
        };
        next.map_or(Ok(Next::DONE), |next| self.visit(machine, next, visit.number + 1))
    }
}

impl State {
    fn compile(
        compiler: &mut Compiler<'_, '_>,
        positions: &Positions<'_>,
        name: &Name,
        state: &step::State,
    ) -> Self {
        let part = Part { type_name: "state", name: Some(name), span: name.span, service: None };
        compiler.part(format_args!("states[{:?}]", name.as_str()), part, |compiler| {
            let view = (state.input_path.is_some() || state.result_path.is_some()).then(|| View {
                input_path: state.input_path.as_ref().map(|path| compiler.expression(path)),
                result_path: match &state.result_path {
                    Some(path) if path.is_null() => None,
                    Some(path) => {
                        let path = Name::read(path, &mut compiler.report);
                        Some(compiler.path(&path))
                    }
                    None => Some(Target::PIPELINE),
                },
            });
            if view.is_some() || state.output_path.is_some() {
                compiler.note_write(None, false);
            }
            let steps = compiler.steps("steps", &state.steps);
            let body = compiler.add("", Block::new(steps));
            let catches = state.catches.iter().enumerate().map(|(position, catch)| Catch {
                filter: ErrorFilter::compile(compiler, &catch.on, &catch.when),
                body: compiler.inside(
                    |within| within.a_handler = true,
                    |compiler| compiler.block(format_args!("catches[{position}].steps"), &catch.steps),
                ),
                next: catch.next.as_ref().map(|next| find(compiler, positions, next)),
            });
            let catches = catches.collect();
            let branch = |way: &step::Transition| {
                (compiler.expression(&way.condition), find(compiler, positions, &way.next))
            };
            let branches = state.branches.iter().map(branch).collect();
            let next = state.next.as_ref().map(|next| find(compiler, positions, next));
            let output_path = state.output_path.as_ref().map(|path| compiler.expression(path));
            Self { body, view, output_path, branches, next, catches }
        })
    }

    /// Picks the way on, and hands the data over.
    #[inline]
    fn finish(&self, machine: &mut Machine<'_>, outer: Option<ScopeId>) -> Attempt<Option<usize>> {
        let next = self.way_on(machine);
        let (Some(view), Some(outer)) = (&self.view, outer) else {
            return next.and_then(|next| self.narrow_output(machine).map(|()| next));
        };
        let result = machine.bare_pipeline().clone();
        machine.leave_scope(outer);
        let next = next?;
        let as_found = self.output_path.is_some().then(|| machine.bare_pipeline().clone());
        if let Some(target) = &view.result_path {
            machine.write(target, result)?;
        }
        let narrowed = self.narrow_output(machine);
        if let (Err(_), Some(as_found)) = (&narrowed, as_found) {
            machine.write(&Target::PIPELINE, as_found)?;
        }
        narrowed.map(|()| next)
    }

    #[inline]
    fn narrow_output(&self, machine: &mut Machine<'_>) -> Attempt<()> {
        let Some(path) = &self.output_path else { return Ok(()) };
        machine.write(&Target::PIPELINE, select(machine, "outputPath", path)?)
    }

    #[inline]
    fn way_on(&self, machine: &Machine<'_>) -> Attempt<Option<usize>> {
        let next = machine.first_true(&self.branches)?.or(self.next);
        if next.is_none() && !self.branches.is_empty() {
            let message = text!(
                "no branch of the state `{}` is true, and it has no `next`",
                machine.site().place.label()
            );
            return Err(machine.fail(Fault::new(code::NO_BRANCH_MATCHED, message)));
        }
        Ok(next)
    }

    #[cold]
    fn end_badly(&self, machine: &mut Machine<'_>, visit: Visit, started: Time, outcome: Outcome) -> Attempt {
        machine.trace_part(self.body, started, || outcome.clone());
        let Outcome::Failed(failure) = outcome else { return Ok(Next::End(outcome)) };
        let Some(catch) =
            ErrorFilter::first(self.catches.iter().map(|catch| &catch.filter), machine, &failure)?
        else {
            return Err(failure);
        };
        let phase = Phase::Handling { catch: catch as u32, failure };
        machine.enter(Progress::States(Visit { phase, ..visit }), self.catches[catch].body)
    }
}

impl View {
    /// Gives the scope to return to.
    fn open(&self, machine: &mut Machine<'_>) -> Attempt<ScopeId> {
        let seen = match &self.input_path {
            Some(path) => select(machine, "inputPath", path)?,
            None => machine.bare_pipeline().clone(),
        };
        Ok(machine.enter_scope(ScopeKind::View, seen))
    }
}

fn select(machine: &Machine<'_>, key: &str, path: &Formula) -> Attempt<Value> {
    let found = path
        .expr
        .find(machine)
        .and_then(|found| found.ok_or_else(|| Fault::expression(text!("`{key}` finds nothing"))));
    found.map_err(|fault| machine.fail_at(fault, path.span))
}

fn find(compiler: &mut Compiler<'_, '_>, positions: &Positions<'_>, name: &Name) -> usize {
    positions.get(&name.value).copied().unwrap_or_else(|| {
        let message = text!("no state named `{name}`");
        compiler.report.add_unknown(Code::UnknownTarget, name, message, positions.keys());
        0
    })
}
