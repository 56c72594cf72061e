//! Moving a run to a corrected flow.
//!
//! Steps that are under way, or have an undo waiting, must be where they were. Anything else may change.

use std::collections::BTreeMap;

use weir_value::{Text, text};

use super::fiber::Fiber;
use super::{Frame, Next, Run};
use crate::program::{Node, NodeId};
use crate::steps::{Op, Progress};
use crate::{Place, Program};

struct Correction<'p> {
    old: &'p Program,
    new: &'p Program,
    /// The outermost node of each of the new steps, by flow and path.
    steps: BTreeMap<(&'p Text, &'p Text), NodeId>,
    /// For each new node in a list of steps: the frame that goes on after it.
    lists: BTreeMap<NodeId, Frame>,
}

impl Run {
    /// For a run that has been made or loaded with `old`. The error says which change stands in the way.
    pub fn move_to(mut self, old: &Program, new: &Program) -> Result<Self, Text> {
        let correction = Correction::new(old, new);
        self.fibers.iter_mut().try_for_each(|fiber| correction.move_fiber(fiber))?;
        for record in &mut self.undo_log.0 {
            record.steps = correction.same_node(record.steps)?;
        }
        Ok(self)
    }
}

impl<'p> Correction<'p> {
    fn new(old: &'p Program, new: &'p Program) -> Self {
        let (mut steps, mut lists) = (BTreeMap::new(), BTreeMap::new());
        for (node, Node { op, site, is_traced, .. }) in (0..).map(NodeId).zip(&new.nodes) {
            steps.extend(is_traced.then_some(((&site.place.flow, &site.place.path), node)));
            if let Op::Block(block) = op {
                let after = |(next, &step)| (step, Frame { node, progress: Progress::Block(next) });
                lists.extend((1..).zip(&block.0).map(after));
            }
        }
        Self { old, new, steps, lists }
    }

    /// A list has no frame while its last step runs, and may have grown since, so those frames are made anew.
    fn move_fiber(&self, fiber: &mut Fiber) -> Result<(), Text> {
        let mut frames: Vec<Frame> = Vec::new();
        let enter_step = |frames: &mut Vec<Frame>, step: NodeId| {
            frames.pop_if(|frame| matches!(frame.progress, Progress::Block(_)));
            let step = self.same_step(step)?;
            frames.extend(self.lists.get(&step).cloned());
            Ok::<_, Text>(step)
        };
        let mut old_frames = std::mem::take(&mut fiber.frames).into_iter().peekable();
        let starting = if let Next::Start(node) = fiber.next { Some(node) } else { None };
        while let Some(Frame { node, progress }) = old_frames.next() {
            let is_before_step = old_frames.peek().map_or_else(
                || starting.is_some_and(|node| self.old[node].is_traced),
                |next| matches!(next.progress, Progress::Traced(..)),
            );
            let node = match progress {
                Progress::Traced(..) => enter_step(&mut frames, node)?,
                Progress::Block(_) if is_before_step => node,
                _ => self.same_node(node)?,
            };
            frames.push(Frame { node, progress });
        }
        if let Some(node) = starting {
            let node =
                if self.old[node].is_traced { enter_step(&mut frames, node) } else { self.same_node(node) };
            fiber.next = Next::Start(node?);
        }
        fiber.frames = frames;
        Ok(())
    }

    fn same_step(&self, old: NodeId) -> Result<NodeId, Text> {
        let was = &self.old[old].site.place;
        let found = self.steps.get(&(&was.flow, &was.path)).copied();
        let is_same = |&new: &NodeId| {
            let is = &self.new[new].site.place;
            is.name == was.name && (is.name.is_some() || !self.has_shifted(was, is))
        };
        found.filter(is_same).ok_or_else(|| refusal(was, "has been moved, renamed or removed"))
    }

    /// Steps without names can be told apart only by what they say. One that was edited in place has a text
    /// that is new, and its old text has gone.
    fn has_shifted(&self, was: &Place, is: &Place) -> bool {
        let count = |program: &Program, text| {
            let steps = program.nodes.iter().filter(|node| node.is_traced).map(|node| &node.site.place);
            steps.filter(|place| place.flow == was.flow && source_text(program, place) == text).count()
        };
        let (before, after) = (source_text(self.old, was), source_text(self.new, is));
        before != after
            && (count(self.new, before) >= count(self.old, before)
                || count(self.new, after) <= count(self.old, after))
    }

    fn same_node(&self, old: NodeId) -> Result<NodeId, Text> {
        let was = &self.old[old];
        let is_same = |&new: &NodeId| match (&was.op, &self.new[new].op) {
            (Op::Parallel(was), Op::Parallel(is)) if was.links != is.links => false,
            (Op::Block(was), Op::Block(is)) => was.0.len() == is.0.len(),
            (op, other) if std::mem::discriminant(op) != std::mem::discriminant(other) => false,
            (op, _) => !op.has_fixed_parts() || parts(self.old, old).eq(parts(self.new, new)),
        };
        let found = self.new.node_at(&was.address()).filter(is_same);
        found.ok_or_else(|| refusal(&was.site.place, "is under way, and its layout has changed"))
    }
}

/// The states, stages, branches or components of a step.
fn parts(program: &Program, node: NodeId) -> impl Iterator<Item = (&str, &Option<Text>)> {
    let Place { flow, path, .. } = &program[node].site.place;
    program.nodes.iter().filter(move |part| part.site.place.flow == *flow).filter_map(move |part| {
        let below = part.site.place.path.strip_prefix(path.as_str())?.strip_prefix('.')?;
        (part.role.is_empty() && !below.contains("].")).then_some((below, &part.site.place.name))
    })
}

fn source_text<'p>(program: &'p Program, place: &Place) -> Option<&'p str> {
    program.source(&place.flow)?.text.get(place.source.clone())
}

fn refusal(place: &Place, change: &str) -> Text {
    text!("the step `{}` of `{}` {change}", place.label(), place.flow)
}
