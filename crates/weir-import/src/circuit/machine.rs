//! The links between states: checking them, finding the first state, and sorting the states into machines.
//!
//! A circuit keeps the states of its parallel paths among all the others. In Weir each path is a machine
//! of its own, so a state that several of them share is copied into each.

use std::collections::{BTreeMap, BTreeSet};

use weir_model::step::{Kind, Sequence, State, States};
use weir_model::{Code, Name, Report, Source, Span, Step};
use weir_value::text;

use super::END;
use super::state::Draft;

/// How deep parallel states may lie within each other's paths.
const NESTING_LIMIT: usize = 16;
/// Looking for a near name reads all names, so a file that is full of wrong ones gets only so many.
const SUGGESTION_LIMIT: usize = 20;

/// `None` if the circuit has an error.
pub(super) fn assemble(drafts: &[Draft], span: Span, report: &mut Report) -> Option<Step> {
    let positions = drafts.iter().map(|draft| draft.name.as_str()).zip(0..).collect();
    let graph = Graph { drafts, positions };
    graph.check_links(report);
    let first = graph.first(report)?;
    if drafts[first].is_success {
        report.add(Code::InvalidImport, drafts[first].name.span, "a `success` state cannot be the first");
    }
    if report.has_errors() {
        return None;
    }
    // States that nothing leads to stay in the outermost machine, where they are warned of.
    let in_paths = graph.reach(drafts.iter().flat_map(roots).filter_map(|root| graph.find(root)));
    let outermost = (0..drafts.len()).filter(|position| !in_paths.contains(position));
    let members = graph.reach(outermost.chain([first]));
    Builder { graph: &graph, open: Vec::new(), room: 2 * Source::SIZE_LIMIT, report }
        .machine(first, &members, span)
}

/// The links that stay within a machine.
fn ways_on(draft: &Draft) -> impl Iterator<Item = &Name> {
    let State { branches, next, catches, .. } = &draft.state;
    branches
        .iter()
        .map(|way| &way.next)
        .chain(next)
        .chain(catches.iter().filter_map(|catch| catch.next.as_ref()))
}

fn roots(draft: &Draft) -> impl Iterator<Item = &Name> {
    draft.paths.iter().map(|(_, root)| root)
}

fn links(draft: &Draft) -> impl Iterator<Item = &Name> {
    ways_on(draft).chain(roots(draft))
}

struct Graph<'d> {
    drafts: &'d [Draft],
    positions: BTreeMap<&'d str, usize>,
}

impl Graph<'_> {
    fn find(&self, name: &Name) -> Option<usize> {
        self.positions.get(name.as_str()).copied()
    }

    fn check_links(&self, report: &mut Report) {
        let dangling =
            self.drafts.iter().flat_map(links).filter(|link| link.value != END && self.find(link).is_none());
        for (earlier, link) in dangling.enumerate() {
            let diagnostic = report.add(Code::UnknownTarget, link.span, text!("no state named `{link}`"));
            if earlier < SUGGESTION_LIMIT {
                diagnostic.suggest(link, self.positions.keys().chain([&END]));
            }
        }
    }

    fn first(&self, report: &mut Report) -> Option<usize> {
        let marked =
            self.drafts.iter().zip(0..).filter_map(|(draft, position)| Some((position, draft.start?)));
        let (candidates, problem) = match marked.collect::<Vec<_>>() {
            // After a mistake some links are unknown, so it would be a guess which states have none.
            marked if marked.is_empty() && report.has_errors() => return None,
            marked if marked.is_empty() => {
                (self.without_way_in(), "nothing leads to this state, nor to another")
            }
            marked => (marked, "more than one state has `start`"),
        };
        let (span, problem, other) = match candidates[..] {
            [(only, _)] => return Some(only),
            [(_, other), (_, span), ..] => (span, problem, Some(other)),
            [] => (self.drafts.first()?.name.span, "every state follows another", None),
        };
        let diagnostic =
            report.add(Code::InvalidImport, span, text!("the first state is unclear: {problem}"));
        diagnostic.hint("give exactly one state `\"start\": true`");
        diagnostic.related.extend(other.map(|other| (other, "the other".into())));
        None
    }

    /// The states that no other leads to.
    fn without_way_in(&self) -> Vec<(usize, Span)> {
        let others = |draft| {
            links(draft).filter(|link| link.value != draft.name.value).filter_map(|link| self.find(link))
        };
        let entered: BTreeSet<_> = self.drafts.iter().flat_map(others).collect();
        let named = self.drafts.iter().map(|draft| draft.name.span).enumerate();
        named.filter(|(position, _)| !entered.contains(position)).collect()
    }

    /// The states of a machine that has these.
    fn reach(&self, from: impl IntoIterator<Item = usize>) -> BTreeSet<usize> {
        let (mut reached, mut open) = (BTreeSet::new(), Vec::from_iter(from));
        while let Some(position) = open.pop() {
            if reached.insert(position) {
                open.extend(ways_on(&self.drafts[position]).filter_map(|next| self.find(next)));
            }
        }
        reached
    }
}

struct Builder<'b> {
    graph: &'b Graph<'b>,
    /// The parallel states whose paths are being built.
    open: Vec<usize>,
    /// How many more bytes of the file may be copied into machines.
    room: usize,
    report: &'b mut Report,
}

impl Builder<'_> {
    fn machine(&mut self, first: usize, members: &BTreeSet<usize>, span: Span) -> Option<Step> {
        let drafts = self.graph.drafts;
        let state = |&position: &usize| Some((drafts[position].name.clone(), self.state(position)?));
        let states = members.iter().map(state).collect::<Option<_>>()?;
        let start = (members.len() > 1).then(|| drafts[first].name.clone());
        Some(Step::new(States { start, states }, span))
    }

    fn state(&mut self, position: usize) -> Option<State> {
        let draft = &self.graph.drafts[position];
        let Some(room) = self.room.checked_sub(draft.span.range().len()) else {
            let limit = (2 * Source::SIZE_LIMIT) >> 20;
            let message =
                text!("with a copy of the states that paths share, the circuit is over {limit} MiB");
            self.report.add(Code::OverLimit, draft.name.span, message);
            return None;
        };
        self.room = room;
        let mut state = draft.state.clone();
        for next in state.catches.iter_mut().map(|catch| &mut catch.next).chain([&mut state.next]) {
            next.take_if(|next| next.value == END);
        }
        if let Some(Step { kind: Kind::Parallel(parallel), .. }) = state.steps.first_mut() {
            parallel.steps = self.paths(position)?;
        }
        Some(state)
    }

    fn paths(&mut self, position: usize) -> Option<Vec<Step>> {
        let Draft { name, paths, .. } = &self.graph.drafts[position];
        if self.open.contains(&position) {
            self.report
                .add(Code::InvalidImport, name.span, text!("a path of `{name}` leads back to it"))
                .hint("a path must reach `End`; to go round again, do so from the parallel state's `next`");
            return None;
        }
        if self.open.len() == NESTING_LIMIT {
            let message = text!("parallel states are nested deeper than the limit of {NESTING_LIMIT} levels");
            self.report.add(Code::OverLimit, name.span, message);
            return None;
        }
        self.open.push(position);
        let steps = paths.iter().map(|(name, root)| self.path(name, root)).collect();
        self.open.pop();
        steps
    }

    fn path(&mut self, name: &Name, root: &Name) -> Option<Step> {
        let mut step = match self.graph.find(root) {
            Some(first) => self.machine(first, &self.graph.reach([first]), name.span)?,
            None => Step::new(Sequence::default(), name.span),
        };
        step.common.name = Some(name.clone());
        Some(step)
    }
}
