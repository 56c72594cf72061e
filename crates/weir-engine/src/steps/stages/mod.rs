//! The `stages` step: a walk over the levels, one stage at a time.

mod compile;
pub(super) mod guard;
mod held;

use std::ops::Range;

use serde::{Deserialize, Serialize};
use weir_value::{List, Time};

use self::held::HeldTraces;
use super::Progress;
use super::items::Items;
use crate::StepEnded;
use crate::compile::Formula;
use crate::program::NodeId;
use crate::run::{Attempt, Exit, Machine, Next, Outcome, ScopeId, ScopeKind, TransactionId};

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
    is_transactional: bool,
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
    /// Does nothing. Each pass starts it, so that a loop gives way even if none of its stages runs.
    pass: NodeId,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Walk {
    level: usize,
    /// The stage whose turn it is.
    stage: usize,
    awaited: Awaited,
    marks: Vec<Mark>,
    /// How many of the level's rivals are known not to be true.
    cleared_rivals: usize,
    open_loops: Vec<OpenLoop>,
    next_loop: usize,
    /// Of all loops together.
    pub(super) passes: u64,
    held_traces: HeldTraces,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) transaction: Option<TransactionId>,
}

/// What the walk has started.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
enum Awaited {
    #[default]
    Pass,
    Condition {
        stage: usize,
        started: Time,
    },
    Stage {
        started: Time,
    },
    /// Before a stage that is not transactional.
    Commit,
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

impl Mark {
    fn of(holds: bool) -> Self {
        if holds { Self::True } else { Self::False }
    }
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
    pub(crate) fn hold_if_looking_ahead(&mut self, step: StepEnded) -> Option<StepEnded> {
        match self.awaited {
            Awaited::Condition { stage, .. } if stage != self.stage => self.held_traces.hold(stage, step),
            _ => return Some(step),
        }
        None
    }
}

/// The node to start next, or `None` if the walk is to go on.
type Move = Attempt<Option<NodeId>>;

impl Stages {
    pub(super) fn start(&self, machine: &mut Machine<'_>) -> Attempt {
        let mut walk = Box::new(Walk { marks: vec![Mark::Dead; self.stages.len()], ..Walk::default() });
        let moved = self.reach_level(machine, &mut walk, 0);
        self.go_on(machine, walk, moved)
    }

    pub(super) fn resume(&self, machine: &mut Machine<'_>, mut walk: Box<Walk>, outcome: Outcome) -> Attempt {
        match walk.awaited {
            Awaited::Stage { started } => {
                machine.trace_part(self.stages[walk.stage].body, started, || outcome.clone());
            }
            Awaited::Condition { stage, started } if matches!(outcome, Outcome::Failed(_)) => {
                self.trace_failed_condition(machine, &mut walk, stage, started, &outcome);
            }
            _ => {}
        }
        let moved = match (walk.awaited, outcome) {
            (Awaited::Stage { .. }, Outcome::Done | Outcome::Skipped) => {
                walk.stage += 1;
                Ok(None)
            }
            (Awaited::Condition { stage, .. }, outcome @ (Outcome::Done | Outcome::Skipped)) => {
                let holds =
                    std::mem::take(&mut machine.fiber.result).is_true() && matches!(outcome, Outcome::Done);
                walk.marks[stage] = Mark::of(holds);
                Ok(None)
            }
            (Awaited::Commit, Outcome::Done) => Ok(None),
            (Awaited::Pass, Outcome::Done) => {
                let first = walk.level;
                self.reach_level(machine, &mut walk, first)
            }
            (_, Outcome::Exited(exit @ (Exit::Loop(_) | Exit::Pass(_)))) if !walk.open_loops.is_empty() => {
                self.end_pass(machine, &mut walk, exit)
            }
            (_, outcome) => return Ok(abandon(machine, *walk, outcome)),
        };
        self.go_on(machine, walk, moved)
    }

    #[inline]
    fn go_on(&self, machine: &mut Machine<'_>, mut walk: Box<Walk>, mut moved: Move) -> Attempt {
        loop {
            let next_level = walk.level + 1;
            moved = match (moved, self.levels.get(walk.level)) {
                (Ok(Some(node)), _) => return self.enter(machine, walk, node),
                (Err(failure), _) => return Ok(abandon(machine, *walk, Outcome::Failed(failure))),
                (_, None) => return Ok(end(machine, &walk, Outcome::Done)),
                (_, Some(level)) if walk.stage < level.stages.end => self.decide(machine, &mut walk, level),
                _ => self.reach_level(machine, &mut walk, next_level),
            };
        }
    }

    /// Starts what is awaited, unless a transaction has to be committed first.
    #[inline]
    fn enter(&self, machine: &mut Machine<'_>, mut walk: Box<Walk>, node: NodeId) -> Attempt {
        let is_transactional = match walk.awaited {
            Awaited::Stage { .. } => self.stages[walk.stage].is_transactional,
            Awaited::Condition { stage, .. } => self.stages[stage].is_transactional,
            Awaited::Pass | Awaited::Commit => false,
        };
        match (walk.transaction, walk.awaited) {
            (None, _) if is_transactional && machine.enclosing_transaction().is_none() => {
                walk.transaction = Some(machine.begin_transaction());
            }
            (Some(open), Awaited::Stage { .. }) if !is_transactional => {
                (walk.transaction, walk.awaited) = (None, Awaited::Commit);
                machine.push(Progress::Stages(walk));
                return Ok(machine.end_transaction(open, Outcome::Done));
            }
            _ => {}
        }
        machine.enter(Progress::Stages(walk), node)
    }

    /// Takes one step towards running the stage whose turn it is, or passing it over.
    #[inline]
    fn decide(&self, machine: &mut Machine<'_>, walk: &mut Walk, level: &Level) -> Move {
        let (current, stage, started) = (walk.stage, &self.stages[walk.stage], machine.now());
        walk.held_traces.release(machine, &[current]);
        let tested = match stage.rival_count.filter(|_| walk.marks[current] != Mark::Dead) {
            Some(count) => look_ahead(machine, walk, &level.rivals[..count]),
            None => current,
        };
        match (walk.marks[tested], &self.stages[tested].condition) {
            (Mark::Undecided, Some(Condition::Step(node))) => {
                walk.awaited = Awaited::Condition { stage: tested, started };
                return Ok(Some(*node));
            }
            (Mark::Undecided, Some(Condition::Expression(test))) => {
                let holds = machine.at(self.stages[tested].body, |machine| machine.test(test));
                walk.marks[tested] = Mark::of(holds.inspect_err(|failure| {
                    self.trace_failed_condition(
                        machine,
                        walk,
                        tested,
                        started,
                        &Outcome::Failed(failure.clone()),
                    );
                })?);
            }
            (Mark::True, _) if tested == current => {
                walk.awaited = Awaited::Stage { started };
                return Ok(Some(stage.body));
            }
            _ => {
                machine.trace_skipped(stage.body);
                walk.marks[current] = Mark::Dead;
                walk.stage += 1;
            }
        }
        Ok(None)
    }

    #[cold]
    fn trace_failed_condition(
        &self,
        machine: &mut Machine<'_>,
        walk: &mut Walk,
        stage: usize,
        started: Time,
        outcome: &Outcome,
    ) {
        walk.held_traces.release_all(machine);
        machine.trace_part(self.stages[stage].body, started, || outcome.clone());
    }

    /// Goes to `level`, unless a loop that ends before it or begins on it has a pass to start.
    #[inline]
    fn reach_level(&self, machine: &mut Machine<'_>, walk: &mut Walk, mut level: usize) -> Move {
        loop {
            while let Some(open) =
                walk.open_loops.pop_if(|open| self.loops[open.position].levels.end == level)
            {
                if let Some(pass) = self.next_pass(machine, walk, open) {
                    return Ok(Some(pass));
                }
            }
            walk.level = level;
            let Some(Level { stages, .. }) = self.levels.get(level) else { return Ok(None) };
            (walk.stage, walk.cleared_rivals) = (stages.start, 0);
            self.mark_live(walk, level, Mark::Undecided);
            let Some(opening) = self.loops.get(walk.next_loop).filter(|next| next.levels.start == level)
            else {
                return Ok(None);
            };
            let is_live = walk.marks[stages.clone()].iter().any(|&mark| mark != Mark::Dead);
            let items = if is_live { opening.items.list(machine)? } else { List::new() };
            walk.open_loops.push(OpenLoop { position: walk.next_loop, items, started: 0, outer: None });
            level = opening.levels.end;
        }
    }

    /// Starts a pass of the innermost loop, or closes it.
    fn next_pass(&self, machine: &mut Machine<'_>, walk: &mut Walk, mut open: OpenLoop) -> Option<NodeId> {
        let LevelLoop { levels, items, successor, pass } = &self.loops[open.position];
        open.outer.take().into_iter().for_each(|outer| machine.leave_scope(outer));
        let Some(item) = open.items.get(open.started) else {
            // Behind a loop its conditions are forgotten.
            levels.clone().for_each(|level| self.mark_live(walk, level, Mark::True));
            walk.next_loop = *successor;
            return None;
        };
        open.outer = Some(machine.enter_scope(ScopeKind::Pass, items.variables(item, open.started).into()));
        open.started += 1;
        (walk.next_loop, walk.passes) = (open.position + 1, walk.passes + 1);
        (walk.level, walk.awaited) = (levels.start, Awaited::Pass);
        walk.open_loops.push(open);
        Some(*pass)
    }

    fn end_pass(&self, machine: &mut Machine<'_>, walk: &mut Walk, exit: Exit) -> Move {
        let stops_loop = matches!(exit, Exit::Loop(_));
        exit.into_failure().map_or(Ok(()), Err)?;
        walk.held_traces.release_all(machine);
        let open = walk.open_loops.last_mut().expect("only an open loop takes an exit");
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

/// The first of `rivals` that is or may be true. If none is left, their conditions are recorded at once,
/// and it is the else stage itself.
fn look_ahead(machine: &mut Machine<'_>, walk: &mut Walk, rivals: &[usize]) -> usize {
    while let Some(&rival) = rivals.get(walk.cleared_rivals) {
        if matches!(walk.marks[rival], Mark::Undecided | Mark::True) {
            return rival;
        }
        walk.cleared_rivals += 1;
        if walk.cleared_rivals == rivals.len() {
            walk.held_traces.release(machine, rivals);
        }
    }
    walk.stage
}

fn abandon(machine: &mut Machine<'_>, mut walk: Walk, outcome: Outcome) -> Next {
    walk.held_traces.release_all(machine);
    walk.open_loops.iter().rev().filter_map(|open| open.outer).for_each(|outer| machine.leave_scope(outer));
    end(machine, &walk, outcome)
}

fn end(machine: &mut Machine<'_>, walk: &Walk, outcome: Outcome) -> Next {
    match walk.transaction {
        Some(open) => machine.end_transaction(open, outcome),
        None => Next::End(outcome),
    }
}
