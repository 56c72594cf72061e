//! The activities that take a message: `receive`, `onMessage` and `onEvent`; and the triggers that bring it.

use std::collections::{BTreeMap, BTreeSet};

use weir_model::step::{Choice, Cue, Event, Pick, Receive, Wait};
use weir_model::{Expression, Report, Step, Template, Trigger, TriggerKind};
use weir_value::{Text, text};
use weir_xml::Node;
use weir_xml::wsdl::{Message, Port};

use super::correlation::{Correlation, Initiate, VIOLATION};
use super::element::{Element, Rules, around, is_activity};
use super::message::{Contents, together};
use super::scope::Parts;
use super::translator::{Translator, assigning_any, entries, name, spliced, step};
use super::variables::Type;
use crate::write::member;

/// The name and the expression of the key under which an activity waits that has no correlation to go by.
const ANY: (&str, &str) = ("any", "'*'");

/// Every activity of the process that takes a message.
pub(super) struct Inlets<'a> {
    /// By partner link and operation, in the order of the file.
    all: BTreeMap<(&'a str, &'a str), Vec<Node<'a>>>,
    /// If there are several start activities: the set that they all join.
    shared_set: Option<&'a str>,
    /// The sets by which a running instance takes an operation that can also start one.
    held: BTreeSet<&'a str>,
    /// By signal.
    routes: BTreeMap<Text, Route<'a>>,
}

struct Route<'a> {
    node: Node<'a>,
    ports: Vec<&'a Port>,
    starts: bool,
    keys: BTreeMap<Text, Text>,
}

/// What one activity waits for, and the steps that deal with the message.
struct Intake {
    choice: Choice,
    helper: Option<Text>,
    /// The position of the frame that declares the place of its request.
    request_depth: Option<usize>,
}

/// The `receive` or `pick`, if the message can start an instance.
fn start_activity(inlet: Node<'_>) -> Option<Node<'_>> {
    let activity = if inlet.local() == "onMessage" { inlet.parent()? } else { inlet };
    activity.is_yes("createInstance").then_some(activity)
}

fn sets_of(inlet: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    inlet.listed("correlations", "correlation")
}

impl<'a> Inlets<'a> {
    pub(super) fn survey(process: Node<'a>, report: &mut Report) -> Self {
        let mut all = BTreeMap::<_, Vec<_>>::new();
        for inlet in
            process.inside().filter(|node| matches!(node.local(), "receive" | "onMessage" | "onEvent"))
        {
            all.entry((inlet.word("partnerLink"), inlet.word("operation"))).or_default().push(inlet);
        }
        let starting: Vec<_> =
            all.values().flatten().copied().filter(|&inlet| start_activity(inlet).is_some()).collect();
        let starts: BTreeSet<_> = starting.iter().copied().filter_map(start_activity).collect();
        let joined = |inlet: Node<'a>| {
            sets_of(inlet).filter(|set| set.word("initiate") == "join").map(|set| set.word("set"))
        };
        let mut shared = starting.iter().flat_map(|&inlet| joined(inlet)).filter(|_| starts.len() > 1);
        let shared_set =
            shared.find(|&set| starting.iter().all(|&inlet| joined(inlet).any(|own| own == set)));
        match starts.last() {
            None => {
                _ = report.refuse(
                    process,
                    "SA00015",
                    "the process needs a <receive> or a <pick> with createInstance=\"yes\"",
                )
            }
            Some(&last) if starts.len() > 1 && shared_set.is_none() => {
                report.refuse(
                    last,
                    "SA00057",
                    "several start activities must share a correlation set, with initiate=\"join\"",
                );
            }
            Some(_) => starts.iter().for_each(|&start| check_comes_first(start, report)),
        }
        let can_start = |inlets: &&Vec<Node<'a>>| inlets.iter().any(|&inlet| start_activity(inlet).is_some());
        let later =
            all.values().filter(can_start).flatten().filter(|&&inlet| start_activity(inlet).is_none());
        let held =
            later.flat_map(|&inlet| sets_of(inlet)).map(|set| set.word("set")).chain(shared_set).collect();
        Self { all, shared_set, held, routes: BTreeMap::new() }
    }

    pub(super) fn must_be_held(&self, set: &str) -> bool {
        self.held.contains(set)
    }

    /// An `onEvent` counts as part of its own scope.
    pub(super) fn has_one_in(&self, scope: Node<'a>, link: &'a str, operation: &'a str) -> bool {
        let whole = scope.parent().filter(|outer| outer.local() == "onEvent").unwrap_or(scope);
        self.all.get(&(link, operation)).into_iter().flatten().any(|&inlet| whole.contains(inlet))
    }
}

fn check_comes_first(start: Node<'_>, report: &mut Report) {
    let in_sequences = start.lineage().filter(|inner| {
        is_activity(*inner) && inner.parent().is_some_and(|outer| outer.local() == "sequence")
    });
    let mut earlier = in_sequences.flat_map(|inner| {
        around(inner).take(1).flat_map(Node::activities).take_while(move |&other| other != inner)
    });
    if let Some(other) = earlier.find(|other| other.local() != "empty") {
        report.warn(
            other,
            "SA00056",
            text!("this <{}> runs before the start activity has its message", other.local()),
        );
    }
}

impl<'a> Translator<'a, '_> {
    pub(super) fn receive(&mut self, node: Node<'a>) -> Option<Step> {
        let Intake { choice, helper, .. } = self.intake(node)?;
        let Choice { cue: Cue { signal, key, into, request, exclusive, .. }, mut steps } = choice;
        steps.insert(0, step(Receive { signal: signal?, key, into, request, exclusive }, node));
        Some(together(steps, helper.as_ref(), node))
    }

    pub(super) fn pick(&mut self, node: Node<'a>) -> Option<Step> {
        let (mut choices, mut any_helper) = (Vec::new(), None);
        for on_message in node.all("onMessage") {
            let (intake, body) = (self.intake(on_message), self.body(on_message));
            let Some(Intake { mut choice, helper, .. }) = intake else { continue };
            choice.steps.extend(body);
            choices.push(choice);
            any_helper = any_helper.or(helper);
        }
        for alarm in node.all("onAlarm") {
            if node.is_yes("createInstance") {
                self.report.refuse(alarm, "SA00062", "a <pick> that starts an instance cannot have an alarm");
            } else if let Some(every) = alarm.child("repeatEvery") {
                self.report.refuse(every, "", "only the alarm of an event handler can repeat");
            }
            let Wait { duration, time } = self.time(alarm).unwrap_or_default();
            choices.push(Choice { cue: Cue { duration, time, ..Cue::default() }, steps: self.body(alarm) });
        }
        if node.child("onMessage").is_none() {
            return self.refuse(node, "", "<pick> needs <onMessage>");
        }
        Some(together(vec![step(Pick { choices }, node)], any_helper.as_ref(), node))
    }

    /// Its names are those of its own scope first, which also has its variables.
    pub(super) fn on_event(&mut self, node: Node<'a>) -> Option<Event> {
        let scope = node.child("scope")?;
        self.open_frame(scope, true);
        if let Some(variable) = node.attribute("variable") {
            self.declare_variable(variable, node, ["messageType", "element", ""]);
        }
        let Some(Intake { choice, helper, request_depth }) = self.intake(node) else {
            self.close_scope(scope, Parts::default());
            return None;
        };
        let Choice { cue, steps } = choice;
        // The request comes before the scope has started, so its place has to be further out.
        let own_request = cue
            .request
            .as_ref()
            .filter(|_| request_depth == Some(self.frames.len() - 1))
            .map(|place| place.value.clone());
        self.frame().locals.retain(|(word, _)| Some(word) != own_request.as_ref());
        let variables =
            entries(helper.into_iter().chain(own_request).map(|word| (word, "null".into())), node);
        let body = self.close_scope(scope, Parts { first_steps: steps, ..Parts::default() });
        let steps = vec![self.with_standard_parts(body, scope)];
        Some(Event { cue, every: None, variables, steps })
    }

    fn intake(&mut self, node: Node<'a>) -> Option<Intake> {
        let (link_depth, role) = self.own_role(node, "")?;
        let (operation, is_event) = (self.operation(node, &role)?, node.local() == "onEvent");
        let (message, mut correlations) = (&operation.input, self.correlations(node));
        for from_part in node.listed("fromParts", "fromPart").filter(|_| is_event) {
            let part = self.part(from_part, "SA00053", message, from_part.word("part"))?;
            let form = self.part_slot(from_part, "$", part)?.form;
            self.add_variable(from_part.word("toVariable"), Type::Single(form));
        }
        let signal = text!("{}.{}", node.word("partnerLink"), operation.name);
        let starts = start_activity(node).is_some();
        let route = Route { node, ports: role.ports, starts, keys: BTreeMap::new() };
        self.inlets.routes.entry(signal.clone()).or_insert(route).starts |= starts;
        let key = self.listening_key(&signal, node, &correlations, message);

        // A message that has come by these sets needs no check against them.
        correlations.retain(|correlation| {
            starts || correlation.initiate != Initiate::No || !self.exists_before(node, correlation)
        });
        let arrival = self.incoming(node, "variable", message, !is_event)?;
        let mut steps = self.correlate(node, &correlations, &Contents::at(&arrival.place, message));
        steps.extend(assigning_any(arrival.assignments, node));
        let (request_depth, request) =
            operation.output.as_ref().map(|_| self.request_place(node, link_depth)).unzip();
        let cue = Cue {
            signal: Some(super::translator::template(&signal, node)),
            exclusive: key.is_some(),
            key: key.map(|key| Template(name(key, node))),
            into: Some(name(&arrival.place, node)),
            request: request.map(|word| name(word, node)),
            ..Cue::default()
        };
        let choice = Choice { cue, steps };
        Some(Intake { choice, helper: arrival.is_helper.then_some(arrival.place), request_depth })
    }

    /// A set of an `onEvent`'s own scope is made only when the message has come.
    fn exists_before(&self, node: Node<'a>, correlation: &Correlation<'a>) -> bool {
        node.local() != "onEvent" || correlation.depth < self.frames.len() - 1
    }

    /// The template for the key under which `node` waits. The trigger is told how to find it in a message.
    fn listening_key(
        &mut self,
        signal: &Text,
        node: Node<'a>,
        correlations: &[Correlation<'a>],
        message: &Message,
    ) -> Option<Text> {
        let (starts, shared_set) = (start_activity(node).is_some(), self.inlets.shared_set);
        let is_usable = |each: &&Correlation<'a>| {
            if starts { Some(each.node.word("set")) == shared_set } else { self.exists_before(node, each) }
        };
        let usable: Vec<_> = correlations.iter().filter(is_usable).collect();
        let contents = Contents::at("$", message);
        let mut keys: Vec<_> = usable
            .iter()
            .filter_map(|each| Some((each.set.word.clone(), self.key(each, &contents)?)))
            .collect();
        let initiated: Vec<_> = keys
            .iter()
            .zip(&usable)
            .filter(|(_, each)| each.initiate == Initiate::No)
            .map(|(key, _)| key.clone())
            .collect();
        let key = if starts {
            spliced(&member("$$.trigger.keys", &keys.first()?.0), node).value
        } else if initiated.is_empty() {
            let choices: Vec<_> = keys.iter().map(|(word, _)| word.as_str()).chain([ANY.1]).collect();
            let key = spliced(&choices.join(" ?? "), node).value;
            keys.push((ANY.0.into(), ANY.1.into()));
            key
        } else {
            let (words, values): (Vec<_>, Vec<_>) = initiated.into_iter().unzip();
            if words.len() > 1 {
                keys.push((words.join("+").into(), text!("join([{}], '')", values.join(", "))));
            }
            words
                .iter()
                .map(|word| text!("${{required({word}, '{VIOLATION}')}}"))
                .collect::<Vec<_>>()
                .concat()
                .into()
        };
        self.inlets.routes.get_mut(signal)?.keys.extend(keys);
        Some(key)
    }

    pub(super) fn triggers(&mut self) -> Vec<Trigger> {
        let (descriptor, mut triggers) = (self.descriptor, Vec::new());
        for (signal, Route { node, ports, starts, keys }) in &self.inlets.routes {
            // The most telling keys come first, since the first that finds a run wins.
            let mut keys: Vec<_> = keys.iter().collect();
            keys.sort_by_key(|(named, key)| (*key == ANY.1, std::cmp::Reverse(named.matches('+').count())));
            let (start, text) = (*starts && !descriptor.is_retired, |text: &str| Some(name(text, *node)));
            let trigger = |port: &&Port| Trigger {
                kind: TriggerKind::Soap,
                auth: descriptor.auth.clone(),
                wsdl: text(self.definitions.file_of(port)),
                service: text(&port.service.local),
                port: text(&port.name),
                operation: text(node.word("operation")),
                signal: text(signal),
                keys: keys
                    .iter()
                    .map(|&(named, key)| (name(named, *node), Expression(name(key, *node))))
                    .collect(),
                start,
                ..Trigger::default()
            };
            triggers.extend(
                ports.iter().filter(|_| !descriptor.is_inactive && (start || !keys.is_empty())).map(trigger),
            );
        }
        triggers
    }
}
