//! A generated `parallel` with links, its YAML, and which links the rules allow.

use std::collections::BTreeSet;

use crate::dice::Dice;

/// Steps refer to each other by position. The first is a `parallel` around all others.
#[derive(Clone)]
pub(super) struct Graph {
    pub steps: Vec<Step>,
    pub links: Vec<Link>,
}

#[derive(Clone)]
pub(super) struct Step {
    pub kind: Kind,
    pub parent: Option<usize>,
    pub children: Vec<usize>,
    pub condition: bool,
    pub has_timeout: bool,
    pub suppresses: Option<bool>,
    pub join: Join,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Map,
    Call,
    FailingCall,
    /// From the parent.
    Exit,
    Parallel,
    /// With its `exitOn`.
    Sequence(&'static str),
    /// Each child is a case, and this one is taken if it exists.
    Branch(usize),
    /// The second child is the `catch`.
    TryCatch,
    /// The second child is the `finally`.
    TryFinally,
    /// Of two passes.
    Loop,
}

#[derive(Clone, Copy)]
pub(super) enum Join {
    Any,
    All,
    None,
}

#[derive(Clone, Copy)]
pub(super) struct Link {
    /// The `parallel` that declares it.
    pub owner: usize,
    pub from: usize,
    pub to: usize,
    /// `None` cannot be evaluated.
    pub condition: Option<bool>,
}

impl Graph {
    pub(super) fn without_links(dice: &mut Dice) -> Self {
        let mut graph = Self { steps: Vec::new(), links: Vec::new() };
        graph.add(dice, Kind::Parallel, None, 3);
        (graph.steps[0].condition, graph.steps[0].suppresses) = (true, Some(!dice.one_in(5)));
        graph
    }

    fn add(&mut self, dice: &mut Dice, kind: Kind, parent: Option<usize>, levels: usize) -> usize {
        use Kind::*;
        let id = self.steps.len();
        self.steps.push(Step {
            kind,
            parent,
            children: Vec::new(),
            condition: !dice.one_in(12),
            has_timeout: dice.one_in(if parent == Some(0) { 30 } else { 10 }),
            suppresses: dice.one_in(6).then(|| dice.one_in(2)),
            join: dice.pick(&[Join::Any, Join::Any, Join::All, Join::None]),
        });
        let count = match kind {
            Map | Call | FailingCall | Exit => 0,
            Loop => 1,
            TryCatch | TryFinally | Branch(_) => 2,
            Parallel | Sequence(_) => 2 + dice.below(2),
        };
        for _ in 0..count {
            let sequence = Sequence(dice.pick(&["FAILURE", "FAILURE", "SUCCESS", "DONE"]));
            let branch = Branch(dice.below(3));
            let is_container = levels > 1 && !dice.one_in(4);
            let kind = dice.pick(&match is_container {
                true => {
                    [Parallel, Parallel, sequence, sequence, branch, TryCatch, TryCatch, TryFinally, Loop]
                }
                false => {
                    [Call, Call, Call, Call, Call, Map, Map, FailingCall, if levels > 2 { Map } else { Exit }]
                }
            });
            let child = self.add(dice, kind, Some(id), levels - 1);
            self.steps[id].children.push(child);
        }
        id
    }

    /// Any link between two steps of one `parallel`, allowed or not.
    pub(super) fn any_link(&self, dice: &mut Dice) -> Link {
        let [from, to] = [(); 2].map(|()| 1 + dice.below(self.steps.len() - 1));
        let holds_both = |&owner: &usize| {
            self.steps[owner].kind == Kind::Parallel && self.around(to).any(|other| other == owner)
        };
        let owner = dice.pick(&self.around(from).filter(holds_both).collect::<Vec<_>>());
        Link { owner, from, to, condition: (!dice.one_in(30)).then(|| !dice.one_in(4)) }
    }

    /// The steps around `id`, nearest first.
    pub(super) fn around(&self, id: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.steps[id].parent, |&id| self.steps[id].parent)
    }

    /// Whether `id` is `outer`, or inside it.
    pub(super) fn is_within(&self, id: usize, outer: usize) -> bool {
        id == outer || self.around(id).any(|other| other == outer)
    }

    pub(super) fn entering(&self, id: usize) -> Vec<usize> {
        (0..self.links.len()).filter(|&link| self.links[link].to == id).collect()
    }
}

/// The rules.
impl Graph {
    pub(super) fn allows(&self, Link { owner, from, to, .. }: Link) -> bool {
        let is_twin = self.links.iter().any(|other| (other.owner, other.from, other.to) == (owner, from, to));
        let is_in_a_loop =
            |end| self.around(end).take_while(|&id| id != owner).any(|id| self.steps[id].kind == Kind::Loop);
        let crosses_a_handler = self.steps.iter().enumerate().any(|(id, step)| {
            matches!(step.kind, Kind::TryCatch | Kind::TryFinally)
                && match [from, to].map(|end| self.is_within(end, step.children[1])) {
                    [false, true] => true,
                    [true, false] => self.is_within(to, id),
                    _ => false,
                }
        });
        !(is_twin || is_in_a_loop(from) || is_in_a_loop(to) || crosses_a_handler || self.precedes(to, from))
    }

    /// Whether `first` must start before `last` can end.
    fn precedes(&self, first: usize, last: usize) -> bool {
        let (start, end) = (|id| (id, false), |id| (id, true));
        let (mut open, mut seen) = (vec![start(first)], BTreeSet::new());
        while let Some(point @ (id, is_end)) = open.pop() {
            if !seen.insert(point) {
                continue;
            } else if !is_end {
                open.extend(self.steps[id].children.iter().copied().map(start).chain([end(id)]));
            } else if let Some(parent) = self.steps[id].parent {
                let Step { kind, children, .. } = &self.steps[parent];
                let is_ordered = !matches!(kind, Kind::Parallel | Kind::Branch(_));
                open.extend(children.iter().copied().filter(|&other| is_ordered && other > id).map(start));
                open.extend(self.links.iter().filter(|link| link.from == id).map(|link| start(link.to)));
                open.push(end(parent));
            }
        }
        seen.contains(&end(last))
    }
}

/// The text. Calls and timeouts take their durations from the input, by the step's position.
impl Graph {
    pub(super) fn flow(&self) -> String {
        format!("steps: [{}]", self.yaml(0))
    }

    fn yaml(&self, id: usize) -> String {
        let step = &self.steps[id];
        let inner: Vec<_> = step.children.iter().map(|&child| self.yaml(child)).collect();
        let steps = inner.join(",\n");
        let call =
            |code| format!("invoke, service: Call, input: {{takes: '${{takes[{id}]}}', fail: '{code}'}}");
        let own = match step.kind {
            Kind::Map => "map".into(),
            Kind::Call => call(""),
            Kind::FailingCall => call("down"),
            Kind::Exit => "exit, from: parent".into(),
            Kind::Parallel => format!("parallel, links: [{}], steps: [\n{steps}]", self.links_yaml(id)),
            Kind::Sequence(exit_on) => format!("sequence, exitOn: {exit_on}, steps: [\n{steps}]"),
            Kind::Branch(taken) => {
                format!("branch, switch: '${{{taken}}}', cases: {{0: [\n{}], 1: [\n{}]}}", inner[0], inner[1])
            }
            Kind::TryCatch => format!("try, steps: [\n{}], catch: [\n{}]", inner[0], inner[1]),
            Kind::TryFinally => format!("try, steps: [\n{}], finally: [\n{}]", inner[0], inner[1]),
            Kind::Loop => format!("loop, in: [1, 2], item: item, steps: [\n{steps}]"),
        };
        let names: Vec<_> = self.entering(id).iter().map(|link| format!("l{link}")).collect();
        let join = match step.join {
            Join::All if !names.is_empty() => Some(format!("join: {}", names.join(" && "))),
            Join::None if !names.is_empty() => Some(format!("join: '!({})'", names.join(" || "))),
            _ => None,
        };
        let keys = [
            Some(format!("name: s{id}")),
            (!step.condition).then(|| "condition: 'false'".into()),
            step.has_timeout.then(|| format!("timeout: '${{limits[{id}]}}'")),
            step.suppresses.map(|suppresses| format!("suppressJoinFailure: {suppresses}")),
            join,
            Some(format!("type: {own}")),
        ];
        format!("  {{{}}}", keys.into_iter().flatten().collect::<Vec<_>>().join(", "))
    }

    fn links_yaml(&self, owner: usize) -> String {
        let own = self.links.iter().enumerate().filter(|(_, link)| link.owner == owner);
        let yaml = |(number, Link { from, to, condition, .. }): (usize, &Link)| {
            let condition = condition.map_or("1 / 0".into(), |value| value.to_string());
            format!("{{name: l{number}, from: s{from}, to: s{to}, condition: '{condition}'}}")
        };
        own.map(yaml).collect::<Vec<_>>().join(", ")
    }
}
