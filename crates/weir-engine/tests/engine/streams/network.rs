//! Makes a stream that always ends from a seed, and says what its graph is like.
//!
//! What a component does to a message depends on that message alone, and so not on the order of work.

use std::collections::BTreeSet;

use crate::dice::Dice;

/// The number of a record, of one inside an error, or 0 for a signal.
const KEY: &str = "(n ?? value.n ?? 0)";
const ATTEMPT_AND_KEY: &str = "${$$.step.attempt} ${$$.step.key}";
const LAP: &str = "(lap ?? value.lap ?? 0)";

pub(super) struct Network {
    pub components: Vec<Component>,
    /// The order in which the file has them.
    written: Vec<usize>,
}

pub(super) struct Component {
    pub kind: Kind,
    keys: String,
    pub wires: BTreeSet<usize>,
    pub error_wires: BTreeSet<usize>,
}

pub(super) enum Kind {
    /// Sends its message on, unless it is skipped or fails.
    Plain,
    /// For each message, with so many good and bad records.
    Source {
        good: usize,
        bad: usize,
    },
    Emitter,
    /// Emits each of its records.
    Batch,
    Sink,
    Control(Control),
}

#[derive(Default)]
pub(super) struct Control {
    pub constraint: &'static str,
    pub delay: u64,
    pub inspects_full_graph: bool,
    pub ignore: BTreeSet<usize>,
    pub ignore_errors: BTreeSet<usize>,
}

impl Component {
    fn new(kind: Kind, keys: impl Into<String>) -> Self {
        Self { kind, keys: keys.into(), wires: BTreeSet::new(), error_wires: BTreeSet::new() }
    }

    pub(super) fn control(&self) -> Option<&Control> {
        if let Kind::Control(control) = &self.kind { Some(control) } else { None }
    }

    fn source(records: usize, dice: &mut Dice) -> Self {
        let (takes, chunk) = (dice.pick(&[0, 5]), 2 + records / 5);
        let keys = format!(
            "type: invoke, service: Read, input: {{records: {records}, takes: {takes}, chunk: {chunk}}}"
        );
        Self::new(Kind::Source { good: records, bad: 0 }, keys)
    }

    fn any(position: usize, dice: &mut Dice) -> Self {
        let sometimes = format!("{KEY} % 3 == {}", dice.below(3));
        let filter = if dice.one_in(3) {
            format!("condition: \"{KEY} % 4 != {}\", ", dice.below(4))
        } else {
            String::new()
        };
        let pacing = dice.pick(&["", "", "concurrency: 3, ", "rateLimit: 1/3ms, "]);
        let (kind, keys) = match dice.below(14) {
            0 | 1 => (
                Kind::Plain,
                format!("{filter}type: map, set: {{c{position}: true, reject: \"${{{sometimes}}}\"}}"),
            ),
            2 => (Kind::Plain, format!("{filter}type: map, replace: {{n: \"${{n}}\", lap: \"${{lap}}\"}}")),
            3 => (Kind::Plain, format!("{filter}type: map, set: {{share: \"${{6 / ({KEY} % 4)}}\"}}")),
            4..=6 => {
                let policy = dice.pick(&["", "retry: {count: 1, initialInterval: 7}, ", "timeout: 8, "]);
                let fails = format!("{sometimes} && $$.step.attempt <= {}", dice.below(3));
                let input = format!(
                    "{{say: \"{ATTEMPT_AND_KEY}\", takes: \"${{{KEY} * 2 % 3 * 5}}\", fail: \"${{{fails} ? 'down' : ''}}\"}}"
                );
                (
                    Kind::Plain,
                    format!(
                        "{filter}{pacing}{policy}type: invoke, service: Call, output: {{}}, input: {input}"
                    ),
                )
            }
            7 => {
                let steps = format!(
                    "[{{type: emit}}, {{type: wait, for: 4}}, {{type: throw, code: down, condition: \"{sometimes}\"}}, {{type: emit}}]"
                );
                (Kind::Emitter, format!("{filter}{pacing}type: sequence, steps: {steps}"))
            }
            8 => {
                let each =
                    "{type: loop, in: \"${records}\", item: one, steps: [{type: emit, value: \"${one}\"}]}";
                (Kind::Batch, format!("batch: 3, type: sequence, steps: [{{type: wait, for: 2}}, {each}]"))
            }
            9 => {
                let fail = dice.pick(&["", ", fail: gone"]);
                // Its records have no laps left, or a cycle through it would never end.
                let input = format!("{{records: [bad, {{n: \"${{{KEY} + 1}}\", lap: 9}}], takes: 3{fail}}}");
                (Kind::Source { good: 1, bad: 1 }, format!("type: invoke, service: Read, input: {input}"))
            }
            10 => return Self::sink(position, dice),
            _ => {
                let constraint = dice.pick(&["success", "failure", "complete", "complete"]);
                let (delay, inspects_full_graph) = (dice.pick(&[0, 0, 6, 40]), dice.one_in(3));
                (
                    Kind::Control(Control { constraint, delay, inspects_full_graph, ..Control::default() }),
                    String::new(),
                )
            }
        };
        Self::new(kind, keys)
    }

    fn sink(position: usize, dice: &mut Dice) -> Self {
        let input = format!("{{file: c{position}, takes: {}}}", dice.pick(&[0, 4]));
        Self::new(Kind::Sink, format!("type: invoke, service: Write, input: {input}"))
    }
}

/// Making one.
impl Network {
    pub(super) fn new(seed: u64, records: usize) -> Self {
        let dice = &mut Dice(seed);
        let mut network = Self { components: vec![Component::source(records, dice)], written: Vec::new() };
        for position in 1..4 + dice.below(6) {
            network.components.push(Component::any(position, dice));
            for _ in 0..dice.pick(&[0, 1, 1, 1, 1, 1, 1, 2, 2]) {
                let from = if dice.one_in(3) { dice.below(position) } else { position - 1 };
                network.connect(from, position, dice);
            }
        }
        (0..dice.below(3)).for_each(|_| network.add_cycle(dice));
        network.all().for_each(|position| network.choose_ignored(position, dice));
        network.all().for_each(|position| network.add_rounds(position, dice));
        for position in network.all() {
            if network.components[position].wires.is_empty() {
                let sink = network.add(Component::sink(network.components.len(), dice));
                network.components[position].wires.insert(sink);
            }
        }
        network.written = network.all().collect();
        if dice.one_in(2) {
            network.written.sort_by_cached_key(|_| dice.roll());
        }
        network
    }

    fn add(&mut self, component: Component) -> usize {
        self.components.push(component);
        self.components.len() - 1
    }

    fn connect(&mut self, from: usize, to: usize, dice: &mut Dice) {
        let from = &mut self.components[from];
        let carries_errors = from.control().is_none() && dice.one_in(6);
        if carries_errors { &mut from.error_wires } else { &mut from.wires }.insert(to);
    }

    /// Leads back through a gate that lets each record pass twice.
    fn add_cycle(&mut self, dice: &mut Dice) {
        let from = dice.below(self.components.len());
        let to = self.upstream(from, |_| true).into_iter().chain([from]).filter(|&to| !self.is_entry(to));
        let to: Vec<_> = to.collect();
        if to.is_empty() {
            return;
        }
        let keys = format!(
            "type: map, condition: \"(n ?? value.n) != null && {LAP} < 2\", replace: {{n: \"${{{KEY}}}\", lap: \"${{{LAP} + 1}}\"}}"
        );
        let gate = self.add(Component::new(Kind::Plain, keys));
        self.connect(from, gate, dice);
        self.components[gate].wires.insert(dice.pick(&to));
        if self.controls_on_cycles() > 0 {
            self.components[gate].wires.clear();
        }
    }

    /// Only plain components, since a trace shows when what they send arrives.
    fn choose_ignored(&mut self, position: usize, dice: &mut Dice) {
        let mut plain = self.watched(position);
        plain.retain(|&watched| matches!(self.components[watched].kind, Kind::Plain));
        if let Kind::Control(control) = &mut self.components[position].kind {
            control.ignore = plain.iter().copied().filter(|_| dice.one_in(5)).collect();
            control.ignore_errors = plain.iter().copied().filter(|_| dice.one_in(5)).collect();
        }
    }

    /// Has a `success` Control start its own next round, until an error ends that.
    fn add_rounds(&mut self, position: usize, dice: &mut Dice) {
        let is_first_success =
            self.components[position].control().is_some_and(|control| control.constraint == "success")
                && self
                    .upstream(position, |_| true)
                    .iter()
                    .all(|&other| self.components[other].control().is_none());
        let to: Vec<_> = self.watched(position).into_iter().filter(|&to| !self.is_entry(to)).collect();
        if is_first_success && !to.is_empty() && self.controls_on_cycles() == 0 && dice.one_in(2) {
            let steps = "[{type: throw, code: down, condition: rounds > 2}, {type: map, set: {rounds: \"${rounds + 1}\"}}]";
            let gate = self.add(Component::new(Kind::Plain, format!("type: sequence, steps: {steps}")));
            self.components[position].wires.insert(gate);
            self.components[gate].wires.insert(dice.pick(&to));
        }
    }

    /// Its output has `counts`, and `_error` if the stream failed. Only components have a `name`.
    pub(super) fn flow(&self) -> String {
        let names = |positions: &BTreeSet<usize>| {
            positions.iter().map(|position| format!("c{position}")).collect::<Vec<_>>().join(", ")
        };
        let (mut components, mut wires) = (String::new(), String::new());
        for &position in &self.written {
            let component = &self.components[position];
            let keys = component.control().map_or_else(|| component.keys.clone(), |control| {
                let Control { constraint, delay, inspects_full_graph, ignore, ignore_errors } = control;
                format!(
                    "type: control, constraint: {constraint}, timeout: {delay}, inspectFullGraph: {inspects_full_graph}, \
                     ignore: [{}], ignoreErrors: [{}]", names(ignore), names(ignore_errors))
            });
            components += &format!("  c{position}: {{name: \"{position}\", {keys}}},\n");
            wires.extend(component.wires.iter().map(|to| format!("c{position} -> c{to}, ")));
            wires.extend(component.error_wires.iter().map(|to| format!("c{position}.error -> c{to}, ")));
        }
        let stream =
            format!("{{type: stream, into: counts, wires: [{wires}], components: {{\n{components}  }}}}");
        format!(
            "steps: [{{type: scope, variables: {{rounds: 0}}, steps: [{{type: try, steps: [{stream}]}}]}}]"
        )
    }
}

/// What it is like.
impl Network {
    pub(super) fn all(&self) -> std::ops::Range<usize> {
        0..self.components.len()
    }

    /// Where each wire into it comes from.
    fn inlets(&self, to: usize) -> impl Iterator<Item = usize> {
        self.all().flat_map(move |from| {
            let Component { wires, error_wires, .. } = &self.components[from];
            wires.get(&to).into_iter().chain(error_wires.get(&to)).map(move |_| from)
        })
    }

    pub(super) fn is_entry(&self, position: usize) -> bool {
        self.inlets(position).next().is_none()
    }

    fn upstream(&self, position: usize, is_open: impl Fn(&Component) -> bool) -> BTreeSet<usize> {
        let (mut found, mut next) = (BTreeSet::new(), vec![position]);
        while let Some(to) = next.pop() {
            next.extend(
                self.inlets(to).filter(|&from| is_open(&self.components[from]) && found.insert(from)),
            );
        }
        found
    }

    /// Nothing, unless it is a Control.
    pub(super) fn watched(&self, position: usize) -> BTreeSet<usize> {
        let Some(control) = self.components[position].control() else { return BTreeSet::new() };
        let upstream =
            self.upstream(position, |other| control.inspects_full_graph || other.control().is_none());
        &upstream - &BTreeSet::from([position])
    }

    pub(super) fn is_on_cycle(&self, position: usize) -> bool {
        self.upstream(position, |_| true).contains(&position)
    }

    pub(super) fn controls_on_cycles(&self) -> usize {
        self.all()
            .filter(|&position| self.components[position].control().is_some() && self.is_on_cycle(position))
            .count()
    }

    /// Whether the rules leave it to the order of work how many rounds some Control has.
    pub(super) fn has_race(&self) -> bool {
        let is_control = |&position: &usize| self.components[position].control().is_some();
        let races = |position: usize| {
            let Some(control) = self.components[position].control() else { return false };
            let watched = self.watched(position);
            let feeders = watched.iter().chain([&position]).flat_map(|&to| self.inlets(to));
            let origins: BTreeSet<_> =
                feeders.filter(|from| is_control(from) || self.is_entry(*from)).collect();
            let is_fed_twice =
                !control.inspects_full_graph && origins.len() > 1 && origins.iter().any(is_control);
            is_fed_twice || !control.ignore.is_empty() || self.is_on_cycle(position)
        };
        self.all().any(races)
    }

    pub(super) fn has_batch(&self) -> bool {
        self.components.iter().any(|component| matches!(component.kind, Kind::Batch))
    }

    /// Whether one row of wires leads to it, on which nothing may change the order.
    pub(super) fn keeps_order_to(&self, position: usize) -> bool {
        let keeps_order = |link: usize| {
            self.inlets(link).count() <= 1 && !self.components[link].keys.contains("concurrency")
        };
        self.upstream(position, |_| true).into_iter().chain([position]).all(keeps_order)
    }
}
