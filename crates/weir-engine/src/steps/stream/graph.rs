//! The wires of a stream, as a graph.

use std::collections::{BTreeMap, BTreeSet};

use weir_model::{Code, Name, Report, step};
use weir_value::{Text, text};

use super::Wire;

const ERROR_PORT: &str = ".error";

pub(super) struct Graph<'m> {
    positions: BTreeMap<&'m Text, usize>,
    /// For each component: where its messages go, and where its errors go.
    outlets: Vec<[Vec<usize>; 2]>,
    /// For each component: where each wire that enters it comes from.
    inlets: Vec<Vec<usize>>,
    /// For each component: all that can reach it.
    ancestors: Vec<Vec<usize>>,
    /// For each component: its place in a walk from the entries, which counts it after all that it leads on to.
    ranks: Vec<usize>,
}

impl<'m> Graph<'m> {
    pub(super) fn read(stream: &'m step::Stream, report: &mut Report) -> Self {
        let count = stream.components.len();
        let positions = stream.components.names().zip(0..).collect();
        let mut graph = Self {
            positions,
            outlets: vec![Default::default(); count],
            inlets: vec![Vec::new(); count],
            ancestors: Vec::new(),
            ranks: Vec::new(),
        };
        stream.wires.iter().for_each(|chain| graph.read_chain(chain, report));
        graph.ancestors = (0..count).map(|position| graph.upstream(position, |_| true)).collect();
        let (mut ranks, mut last) = (vec![None; count], 0);
        for entry in (0..count).filter(|&position| graph.inlets[position].is_empty()) {
            graph.rank(entry, &mut ranks, &mut last);
        }
        graph.ranks = ranks.into_iter().map(Option::unwrap_or_default).collect();
        graph
    }

    fn rank(&self, position: usize, ranks: &mut [Option<usize>], last: &mut usize) {
        if ranks[position].is_none() {
            ranks[position] = Some(0);
            self.targets(position).for_each(|to| self.rank(to, ranks, last));
            *last += 1;
            ranks[position] = Some(*last);
        }
    }

    fn targets(&self, from: usize) -> impl Iterator<Item = usize> {
        self.outlets[from].iter().flatten().copied()
    }

    /// Reads `a -> b.error -> c`.
    fn read_chain(&mut self, chain: &Name, report: &mut Report) {
        let stops: Vec<_> = chain.split("->").map(str::trim).collect();
        if stops.len() < 2 || stops.contains(&"") {
            report.add(
                Code::WrongValue,
                chain.span,
                "expected names with `->` between them, such as `read -> write`",
            );
            return;
        }
        let mut from: Option<(usize, bool)> = None;
        for (index, &stop) in stops.iter().enumerate() {
            let start = stop.as_ptr().addr() - chain.as_ptr().addr();
            let span = report.source.span_within(chain, start..start + stop.len());
            let failing =
                stop.strip_suffix(ERROR_PORT).filter(|_| !self.positions.contains_key(&Text::from(stop)));
            if failing.is_some() && index + 1 == stops.len() {
                report.add(Code::WrongValue, span, text!("wires leave `{stop}`, and never end there"));
            }
            let to = self.find(&Name::new(failing.unwrap_or(stop), span), report);
            from.zip(to).into_iter().for_each(|(from, to)| self.connect(from, to));
            from = to.map(|to| (to, failing.is_some()));
        }
    }

    /// Chains may share a stretch, and that is one wire all the same.
    fn connect(&mut self, (from, carries_errors): (usize, bool), to: usize) {
        let outlet = &mut self.outlets[from][usize::from(carries_errors)];
        if !outlet.contains(&to) {
            outlet.push(to);
            self.inlets[to].push(from);
        }
    }

    pub(super) fn find(&self, name: &Name, report: &mut Report) -> Option<usize> {
        let found = self.positions.get(&name.value).copied();
        if found.is_none() {
            report
                .add(Code::UnknownTarget, name.span, text!("no component named `{name}`"))
                .suggest(name, self.positions.keys());
        }
        found
    }

    /// The wires that leave a component: those for its messages, and those for its errors.
    pub(super) fn wires(&self, from: usize) -> [Vec<Wire>; 2] {
        let wire = |&to: &usize| Wire {
            to,
            is_cyclic: self.share_cycle(from, to),
            leads_back: self.ranks[to] >= self.ranks[from],
        };
        self.outlets[from].each_ref().map(|targets| targets.iter().map(wire).collect())
    }

    /// Those that must have room before `from` may send. A wire within a cycle never blocks, or the cycle
    /// could deadlock, so a cycle is held back as a whole, at the wires that enter it.
    pub(super) fn slowing(&self, from: usize) -> Vec<usize> {
        let mut found = BTreeSet::new();
        for to in self.targets(from).filter(|&to| !self.share_cycle(from, to)) {
            if found.insert(to) && self.share_cycle(to, to) {
                found.extend(self.ancestors[to].iter().filter(|&&other| self.share_cycle(to, other)));
            }
        }
        found.into_iter().collect()
    }

    pub(super) fn inlets(&self, position: usize) -> &[usize] {
        &self.inlets[position]
    }

    /// In order. It includes the component itself if that is on a cycle.
    pub(super) fn ancestors(&self, position: usize) -> &[usize] {
        &self.ancestors[position]
    }

    pub(super) fn share_cycle(&self, a: usize, b: usize) -> bool {
        self.ancestors[a].binary_search(&b).is_ok() && self.ancestors[b].binary_search(&a).is_ok()
    }

    /// In order, what can reach `position` through components that are all `included`.
    pub(super) fn upstream(&self, position: usize, included: impl Fn(usize) -> bool) -> Vec<usize> {
        let mut is_found = vec![false; self.inlets.len()];
        let mut open = vec![position];
        while let Some(next) = open.pop() {
            open.extend(
                self.inlets[next]
                    .iter()
                    .filter(|&&from| included(from) && !std::mem::replace(&mut is_found[from], true)),
            );
        }
        (0..is_found.len()).filter(|&found| is_found[found]).collect()
    }
}
