//! Checks a `stages` step, and numbers its stages, levels and loops.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use weir_expr::Expr;
use weir_model::step::{self, Kind, StageCondition};
use weir_model::{Code, Name, Span, Step};
use weir_value::{Key, Text, text};

use super::guard::Guard;
use super::{Condition, Level, LevelLoop, Stage, Stages};
use crate::compile::{Compiler, Fence, Formula, Part};
use crate::steps::items::Items;
use crate::steps::r#loop::Collect;
use crate::steps::{Block, script};

/// Where each named stage stands.
type Positions<'m> = BTreeMap<&'m Text, Position>;

#[derive(Clone, Copy)]
struct Position {
    level: usize,
    stage: usize,
    span: Span,
}

impl Stages {
    pub(in crate::steps) fn compile(compiler: &mut Compiler<'_, '_>, model: &step::Stages) -> Self {
        let positions = positions(compiler, model);
        let spans = loop_spans(compiler, model, &positions);
        let mut op = Self { stages: Vec::new(), levels: Vec::new(), loops: Vec::new() };
        // For each open loop: its end, and what closes its names.
        let mut open: Vec<(usize, usize)> = Vec::new();
        for (level, stages) in model.levels.iter().enumerate() {
            while let Some((levels, each)) =
                spans.get(op.loops.len()).filter(|(levels, _)| levels.start == level)
            {
                let items = Items::compile(compiler, &each.items, &each.item, each.index.as_ref());
                open.push((levels.end, compiler.names.open_locals(items.names().cloned())));
                let successor = spans.partition_point(|(other, _)| other.start < levels.end);
                let pass = compiler.add(text!("loops[{}]", op.loops.len()), Block::new(Vec::new()));
                op.loops.push(LevelLoop { levels: levels.clone(), items, successor, pass });
            }
            compiler.fenced(Fence::Repeating("a `stages` step"), |compiler| {
                compiler.inside(
                    |within| within.a_loop |= !open.is_empty(),
                    |compiler| op.add_level(compiler, stages, &positions),
                );
            });
            while let Some((_, outer)) = open.pop_if(|(end, _)| *end == level + 1) {
                compiler.names.close_locals(outer);
            }
        }
        op
    }

    fn add_level(
        &mut self,
        compiler: &mut Compiler<'_, '_>,
        stages: &[step::Stage],
        positions: &Positions<'_>,
    ) {
        let (level, first) = (self.levels.len(), self.stages.len());
        if stages.is_empty() {
            let span = compiler.span();
            compiler.report.add(Code::WrongValue, span, text!("level {} has no stage", level + 1));
        }
        let conditional = |is_else| {
            (first..)
                .zip(stages)
                .filter(move |(_, stage)| stage.condition.is_some() && stage.is_else == is_else)
        };
        let rivals: Vec<usize> =
            conditional(false).chain(conditional(true)).map(|(position, _)| position).collect();
        let mut rivals_of_else_if = conditional(false).count()..;
        for (index, stage) in stages.iter().enumerate() {
            let rival_count = match (stage.is_else, &stage.condition) {
                (false, _) => None,
                (true, None) => Some(rivals.len()),
                (true, Some(_)) => rivals_of_else_if.next(),
            };
            let parents = stage
                .after
                .iter()
                .filter_map(|parent| find_parent(compiler, positions, parent, level))
                .collect();
            let span = stage.name.as_ref().map_or(compiler.span(), |name| name.span);
            let part = Part { type_name: "stage", name: stage.name.as_ref(), span, service: None };
            let (condition, body) =
                compiler.part(format_args!("levels[{level}][{index}]"), part, |compiler| {
                    let guard = stage.on_error.as_ref().map(|on_error| Guard::compile(compiler, on_error));
                    let condition = stage
                        .condition
                        .as_ref()
                        .map(|condition| compile_condition(compiler, condition, guard.as_ref()));
                    let mut steps = compiler.steps("steps", &stage.steps);
                    if let Some(guard) = &guard {
                        steps
                            .iter_mut()
                            .enumerate()
                            .for_each(|(position, step)| *step = guard.wrap(compiler, 1 + position, *step));
                    }
                    (condition, compiler.add("", Block::new(steps)))
                });
            let is_transactional = stage.is_transactional;
            self.stages.push(Stage { parents, rival_count, condition, is_transactional, body });
        }
        self.levels.push(Level { stages: first..self.stages.len(), rivals });
    }
}

fn positions<'m>(compiler: &mut Compiler<'_, '_>, model: &'m step::Stages) -> Positions<'m> {
    let mut positions = Positions::new();
    let stages = model
        .levels
        .iter()
        .enumerate()
        .flat_map(|(level, stages)| stages.iter().map(move |stage| (level, stage)));
    for (stage, (level, step::Stage { name, .. })) in stages.enumerate() {
        if let Some(name) = name
            && let Some(first) = positions.insert(&name.value, Position { level, stage, span: name.span })
        {
            compiler
                .report
                .add(Code::Duplicate, name.span, text!("two stages are named `{name}`"))
                .related(first.span, "the other");
        }
    }
    positions
}

fn find(compiler: &mut Compiler<'_, '_>, positions: &Positions<'_>, name: &Name) -> Option<Position> {
    let found = positions.get(&name.value).copied();
    if found.is_none() {
        let message = text!("no stage named `{name}`");
        compiler.report.add_unknown(Code::UnknownTarget, name, message, positions.keys());
    }
    found
}

fn find_parent(
    compiler: &mut Compiler<'_, '_>,
    positions: &Positions<'_>,
    name: &Name,
    level: usize,
) -> Option<usize> {
    let parent = find(compiler, positions, name)?;
    if parent.level + 1 != level {
        let message = text!("`{name}` is not on the level before this one");
        compiler.report.add(Code::UnknownTarget, name.span, message).related(parent.span, "it stands here");
    }
    Some(parent.stage)
}

type LoopSpan<'m> = (Range<usize>, &'m step::StageLoop);

/// The levels of each sound loop, with each loop before those inside it.
fn loop_spans<'m>(
    compiler: &mut Compiler<'_, '_>,
    model: &'m step::Stages,
    positions: &Positions<'_>,
) -> Vec<LoopSpan<'m>> {
    let mut level_of = |name| find(compiler, positions, name).map(|position| position.level);
    let bounds = |each: &'m step::StageLoop| {
        Some((level_of(&each.from)?, each.to.as_ref().and_then(&mut level_of), each))
    };
    let mut loops: Vec<_> = model.loops.iter().filter_map(bounds).collect();
    loops.sort_by_key(|&(first, ..)| first);

    let mut spans: Vec<LoopSpan<'m>> = Vec::new();
    // The loops that the current level is in, outermost first.
    let mut around: Vec<LoopSpan<'m>> = Vec::new();
    for starting in loops.chunk_by(|a, b| a.0 == b.0) {
        let first = starting[0].0;
        while around.pop_if(|(levels, _)| levels.end <= first).is_some() {}
        let (outer, known) = (around.last(), spans.len());
        let mut default_end = outer.map_or(model.levels.len(), |(levels, _)| levels.end);
        for &(_, last, each) in starting {
            let levels = first..last.map_or(default_end, |last| last + 1);
            if let Some((_, outer)) = outer.filter(|(outer, _)| outer.end < levels.end) {
                let message = "this loop starts inside another, but ends behind it";
                compiler
                    .report
                    .add(Code::Conflict, each.from.span, message)
                    .related(outer.from.span, "the other");
            } else if levels.is_empty() {
                compiler.report.add(Code::Conflict, each.from.span, "this loop ends before it starts");
            } else {
                default_end = default_end.min(levels.end);
                spans.push((levels, each));
            }
        }
        spans[known..].sort_by_key(|(levels, _)| Reverse(levels.end));
        around.extend_from_slice(&spans[known..]);
    }
    spans
}

fn compile_condition(
    compiler: &mut Compiler<'_, '_>,
    condition: &StageCondition,
    guard: Option<&Guard>,
) -> Condition {
    let node = match (condition, guard) {
        (StageCondition::Expression(test), None) => return Condition::Expression(compiler.expression(test)),
        (StageCondition::Expression(test), Some(_)) => {
            let test = compiler.expression(test);
            compiler.add("test", Collect(test))
        }
        (StageCondition::Step(step), _) => {
            let node = compiler.step("condition", step);
            let output = first_output(compiler, step).unwrap_or_else(|| {
                compiler
                    .report
                    .add(Code::WrongValue, step.span, "this step has no first output to test")
                    .hint("use a `script`, a `map` with `set`, or an `invoke` with `output`");
                Expr::constant(false)
            });
            let test = compiler.add("test", Collect(Formula { expr: output, span: step.span }));
            compiler.add("condition", super::guard::Then { first: node, then: test })
        }
    };
    Condition::Step(guard.map_or(node, |guard| guard.wrap(compiler, 0, node)))
}

fn first_output(compiler: &mut Compiler<'_, '_>, step: &Step) -> Option<Expr> {
    let path = match &step.kind {
        Kind::Sequence(sequence) => return first_output(compiler, sequence.steps.last()?),
        Kind::Script(script) => script.into.as_ref().map_or(script::DEFAULT_INTO, |into| into),
        Kind::Map(map) => map.set.names().next()?,
        Kind::Invoke(invoke) => match &invoke.output {
            Some(output) => &output.first()?.1,
            None => {
                let name = compiler.results_of(&invoke.service)?.into_iter().next()?;
                return Some(Expr::path(vec![Key::Member(name)]));
            }
        },
        // These complete only as the skipped end of a sequence.
        Kind::Unreadable | Kind::Throw(_) | Kind::Exit(_) => return Some(Expr::constant(false)),
        _ => return None,
    };
    Some(Expr::path(weir_expr::parse_path(path).unwrap_or_default()))
}
