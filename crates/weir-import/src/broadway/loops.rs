//! Which levels are repeated, and for which lists.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use weir_model::{Code, Report, Span};
use weir_value::{Text, text};

use super::diagram::{Diagram, Link, Mode};

/// An actor's output or, with no actor, an argument of the flow.
pub(super) type Port = (Option<usize>, Text);

pub(super) struct Loop {
    pub levels: Range<usize>,
    /// Whether a level is marked as its last.
    pub is_closed: bool,
    /// The loop around all those around it, or itself.
    pub outermost: usize,
    /// The paths of the Iterate links from each port.
    pub sources: BTreeMap<Port, BTreeSet<Vec<Text>>>,
    pub span: Span,
}

pub(super) struct Loops {
    /// In the order in which they open.
    pub all: Vec<Loop>,
    /// For each level.
    innermost: Vec<Option<usize>>,
}

impl Loops {
    pub(super) fn of(diagram: &Diagram, report: &mut Report) -> Self {
        let mut opening = BTreeMap::<usize, Loop>::new();
        for (target, link) in diagram.links().filter(|(_, link)| link.mode == Mode::Iterate) {
            let (start, span) = (opens_at(diagram, link), link.port.span);
            if diagram.level_of(target) < start {
                let message = text!(
                    "`{}` stands on the level of this link's source, so it gets only the first element",
                    diagram.actors[target].name
                );
                report.add(Code::Suspicious, span, message);
                continue;
            }
            let levels = start..diagram.levels.len();
            let new = Loop { levels, is_closed: false, outermost: 0, sources: BTreeMap::new(), span };
            opening
                .entry(start)
                .or_insert(new)
                .sources
                .entry(port(link))
                .or_default()
                .insert(link.path.clone());
        }
        let (mut loops, mut open) = (Self { all: Vec::new(), innermost: Vec::new() }, Vec::new());
        for (level, stages) in diagram.levels.iter().enumerate() {
            if let Some(new) = opening.remove(&level) {
                open.push(loops.all.len());
                loops.all.push(Loop { outermost: open[0], ..new });
            }
            loops.innermost.push(open.last().copied());
            if let Some(closed) =
                open.pop_if(|_| diagram.stages[stages.clone()].iter().any(|stage| stage.closes_loop))
            {
                (loops.all[closed].levels.end, loops.all[closed].is_closed) = (level + 1, true);
            }
        }
        loops
    }

    pub(super) fn innermost(&self, level: usize) -> Option<usize> {
        self.innermost[level]
    }

    /// The loop that goes through the port that `link` comes from.
    pub(super) fn over(&self, diagram: &Diagram, link: &Link) -> Option<usize> {
        let found = self.all.binary_search_by_key(&opens_at(diagram, link), |each| each.levels.start).ok()?;
        self.all[found].sources.contains_key(&port(link)).then_some(found)
    }
}

pub(super) fn port(link: &Link) -> Port {
    (link.actor, link.port.value.clone())
}

fn opens_at(diagram: &Diagram, link: &Link) -> usize {
    link.actor.map_or(0, |source| diagram.level_of(source) + 1)
}
