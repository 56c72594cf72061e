//! The `stages` step: a walk over the levels, one stage at a time.

mod compile;
pub(super) mod guard;

use std::ops::Range;

use serde::{Deserialize, Serialize};
use weir_value::List;

use super::Progress;
use super::items::Items;
use crate::compile::Formula;
use crate::program::NodeId;
use crate::run::{Attempt, Exit, Machine, Next, Outcome, ScopeId, ScopeKind};
use crate::{Effect, StepEnded};

#[derive(Debug)]
pub(crate) struct Stages {
    /// Level after level.
    stages: Vec<Stage>,
    levels: Vec<Level>,
    /// Each stands before those inside it.
    loops: Vec<LevelLoop>,
}

#[derive(Debug)]
struct Level {
    stages: Range<usize>,
    /// The stages that can keep an else stage from running: those with a plain condition, then the else-ifs.
    rivals: Vec<usize>,
}

#[derive(Debug)]
struct Stage {
    /// Empty for all of the level before.
    parents: Vec<usize>,
    /// For an else stage, how many of its level's rivals are its own.
    rival_count: Option<usize>,
    condition: Option<Condition>,
    body: NodeId,
}

#[derive(Debug)]
enum Condition {
    Expression(Formula),
    /// A node that leaves the value to test in the fiber's result.
    Step(NodeId),
}

#[derive(Debug)]
struct LevelLoop {
    levels: Range<usize>,
    items: Items,
    /// The first loop that is not inside it.
    successor: usize,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Walk {
    level: usize,
    /// The stage whose turn it is.
    stage: usize,
    /// The stage whose condition is running, if that is what the walk waits for.
    testing: Option<usize>,
    marks: Vec<Mark>,
    /// How many of the level's rivals are known not to be true.
    cleared_rivals: usize,
    open_loops: Vec<OpenLoop>,
    next_loop: usize,
    /// Of all loops together.
    pub(super) passes: u64,
    /// What conditions traced during a look-ahead, by stage.
    held_traces: Vec<(usize, StepEnded)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
enum Mark {
    /// No parent ran, or the stage was passed over.
    Dead,
    /// Live, and its condition has yet to be evaluated.
    Undecided,
    False,
    /// Live, and its condition holds or is absent. Once its turn is over, it has run.
    True,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct OpenLoop {
    position: usize,
    items: List,
    started: usize,
    /// During a pass, the scope to return to.
    outer: Option<ScopeId>,
}

impl Walk {
    /// A condition that is evaluated ahead of its turn is recorded when it is known where it belongs.
    pub(crate) fn hold_if_looking_ahead(&mut self, step: StepEnded) -> Option<StepEnded> {
        let Some(stage) = self.testing.filter(|&stage| stage != self.stage) else { return Some(step) };
        self.held_traces.push((stage, step));
        None
    }

    fn release_traces(&mut self, machine: &mut Machine<'_>, of_stage: impl Fn(usize) -> bool) {
        if !self.held_traces.is_empty() {
            let released = self.held_traces.extract_if(.., |(stage, _)| of_stage(*stage));
            machine.effects.extend(released.map(|(_, step)| Effect::Trace(step)));
        }
    }
}

impl Stages {
    pub(super) fn start(&self, machine: &mut Machine<'_>) -> Attempt {
        let mut walk = Box::new(Walk { marks: vec![Mark::Dead; self.stages.len()], ..Walk::default() });
        let reached = self.reach_level(machine, &mut walk, 0);
        self.go_on(machine, walk, reached)
    }

    pub(super) fn resume(&self, machine: &mut Machine<'_>, mut walk: Box<Walk>, outcome: Outcome) -> Attempt {
        let heard = match (walk.testing.take(), outcome) {
            (None, Outcome::Done | Outcome::Skipped) => {
                walk.stage += 1;
                Ok(())
            }
            (Some(tested), outcome @ (Outcome::Done | Outcome::Skipped)) => {
                let holds =
                    std::mem::take(&mut machine.fiber.result).is_true() && matches!(outcome, Outcome::Done);
                walk.marks[tested] = if holds { Mark::True } else { Mark::False };
                Ok(())
            }
            (_, Outcome::Exited(exit @ (Exit::Loop(_) | Exit::Pass(_)))) if !walk.open_loops.is_empty() => {
                self.end_pass(machine, &mut walk, exit)
            }
            (_, outcome) => return Ok(abandon(machine, *walk, outcome)),
        };
        self.go_on(machine, walk, heard)
    }

    #[inline]
    fn go_on(&self, machine: &mut Machine<'_>, mut walk: Box<Walk>, so_far: Attempt<()>) -> Attempt {
        match so_far.and_then(|()| self.next_node(machine, &mut walk)) {
            Ok(Some(node)) => machine.enter(Progress::Stages(walk), node),
            Ok(None) => Ok(Next::DONE),
            Err(failure) => Ok(abandon(machine, *walk, Outcome::Failed(failure))),
        }
    }

    /// Walks on to the next condition or stage that has to be started.
    #[inline]
    fn next_node(&self, machine: &mut Machine<'_>, walk: &mut Walk) -> Attempt<Option<NodeId>> {
        while let Some(level) = self.levels.get(walk.level) {
            if walk.stage == level.stages.end {
                self.reach_level(machine, walk, walk.level + 1)?;
                continue;
            }
            let (current, stage) = (walk.stage, &self.stages[walk.stage]);
            walk.release_traces(machine, |held| held == current);
            let tested = match stage.rival_count.filter(|_| walk.marks[current] != Mark::Dead) {
                Some(count) => look_ahead(machine, walk, &level.rivals[..count]),
                None => current,
            };
            match (walk.marks[tested], &self.stages[tested].condition) {
                (Mark::Undecided, Some(Condition::Step(node))) => {
                    walk.testing = Some(tested);
                    return Ok(Some(*node));
                }
                (Mark::Undecided, Some(Condition::Expression(test))) => {
                    let holds = machine.at(self.stages[tested].body, |machine| machine.test(test))?;
                    walk.marks[tested] = if holds { Mark::True } else { Mark::False };
                }
                (Mark::True, _) if tested == current => return Ok(Some(stage.body)),
                _ => {
                    machine.trace_skipped(stage.body);
                    walk.marks[current] = Mark::Dead;
                    walk.stage += 1;
                }
            }
        }
        Ok(None)
    }

    /// Goes to `level`, or back to where a loop that ends before it begins, and opens the loops there.
    #[inline]
    fn reach_level(&self, machine: &mut Machine<'_>, walk: &mut Walk, mut level: usize) -> Attempt<()> {
        loop {
            while walk.open_loops.last().is_some_and(|open| self.loops[open.position].levels.end == level) {
                level = self.next_pass(machine, walk);
            }
            walk.level = level;
            let Some(Level { stages, .. }) = self.levels.get(level) else { return Ok(()) };
            (walk.stage, walk.cleared_rivals) = (stages.start, 0);
            self.mark_live(walk, level, Mark::Undecided);
            let Some(opening) = self.loops.get(walk.next_loop).filter(|next| next.levels.start == level)
            else {
                return Ok(());
            };
            let is_live = walk.marks[stages.clone()].iter().any(|&mark| mark != Mark::Dead);
            let items = if is_live { opening.items.list(machine)? } else { List::new() };
            walk.open_loops.push(OpenLoop { position: walk.next_loop, items, started: 0, outer: None });
            level = opening.levels.end;
        }
    }

    /// Starts a pass of the innermost loop, or closes it. Gives the level to go to.
    fn next_pass(&self, machine: &mut Machine<'_>, walk: &mut Walk) -> usize {
        let Some(mut open) = walk.open_loops.pop() else { return self.levels.len() };
        let LevelLoop { levels, items, successor } = &self.loops[open.position];
        open.outer.take().into_iter().for_each(|outer| machine.leave_scope(outer));
        let Some(item) = open.items.get(open.started) else {
            // Behind a loop its conditions are forgotten.
            levels.clone().for_each(|level| self.mark_live(walk, level, Mark::True));
            walk.next_loop = *successor;
            return levels.end;
        };
        open.outer = Some(machine.enter_scope(ScopeKind::Pass, items.variables(item, open.started).into()));
        open.started += 1;
        (walk.next_loop, walk.passes) = (open.position + 1, walk.passes + 1);
        walk.open_loops.push(open);
        levels.start
    }

    fn end_pass(&self, machine: &mut Machine<'_>, walk: &mut Walk, exit: Exit) -> Attempt<()> {
        let stops_loop = matches!(exit, Exit::Loop(_));
        exit.into_failure().map_or(Ok(()), Err)?;
        walk.release_traces(machine, |_| true);
        let Some(open) = walk.open_loops.last_mut() else { return Ok(()) };
        if stops_loop {
            open.started = open.items.len();
        }
        let end = self.loops[open.position].levels.end;
        self.reach_level(machine, walk, end)
    }

    /// Marks the stages of `level` that a parent ran for; those with a condition get `if_conditional`.
    #[inline]
    fn mark_live(&self, walk: &mut Walk, level: usize, if_conditional: Mark) {
        let before = level.checked_sub(1).map(|before| self.levels[before].stages.clone());
        let has_any_run = before.is_none_or(|before| walk.marks[before].contains(&Mark::True));
        for position in self.levels[level].stages.clone() {
            let Stage { parents, condition, .. } = &self.stages[position];
            let is_live = has_any_run
                && (parents.is_empty() || parents.iter().any(|&parent| walk.marks[parent] == Mark::True));
            walk.marks[position] = match condition {
                _ if !is_live => Mark::Dead,
                Some(_) => if_conditional,
                None => Mark::True,
            };
        }
    }
}

/// The first of `rivals` that is or may be true; or, if none is left, the else stage itself.
fn look_ahead(machine: &mut Machine<'_>, walk: &mut Walk, rivals: &[usize]) -> usize {
    while let Some(&rival) = rivals.get(walk.cleared_rivals) {
        if matches!(walk.marks[rival], Mark::Undecided | Mark::True) {
            return rival;
        }
        walk.cleared_rivals += 1;
    }
    walk.release_traces(machine, |_| true);
    walk.stage
}

fn abandon(machine: &mut Machine<'_>, mut walk: Walk, outcome: Outcome) -> Next {
    walk.release_traces(machine, |_| true);
    walk.open_loops.iter().rev().filter_map(|open| open.outer).for_each(|outer| machine.leave_scope(outer));
    Next::End(outcome)
}
