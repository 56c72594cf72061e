//! Moving a message between an activity's variables and the object of its parts; and `reply`.

use std::collections::BTreeMap;

use weir_model::Step;
use weir_model::step::{Reply, Scope, Sequence};
use weir_value::{Text, text};
use weir_xml::Node;
use weir_xml::wsdl::Message;

use super::element::{Element, Rules, span};
use super::expression::{Selector, object};
use super::names::Sort;
use super::translator::{Assignment, Translator, entries, name, step};
use super::variables::{Type, Variable, initialised};
use crate::write::{computed, member};

/// An expression for each part of a message.
pub(super) struct Contents {
    pub message: Message,
    parts: BTreeMap<Text, Text>,
}

impl Contents {
    /// For the message in the object at `place`.
    pub(super) fn at(place: &str, message: &Message) -> Self {
        let parts =
            message.parts.iter().map(|part| (part.name.clone(), initialised(&member(place, &part.name))));
        Self { message: message.clone(), parts: parts.collect() }
    }

    pub(super) fn part(&self, name: &str) -> Text {
        self.parts.get(name).cloned().unwrap_or_default()
    }

    pub(super) fn to_node(&self, node: Node<'_>) -> weir_model::Node {
        computed(
            object(self.message.parts.iter().map(|part| (&*part.name, self.part(&part.name)))),
            span(node),
        )
    }
}

/// Where a message that comes in is put, and how it gets from there into the activity's variables.
pub(super) struct Arrival {
    pub place: Text,
    /// Whether the place is the translation's own, and has to be declared.
    pub is_helper: bool,
    pub assignments: Vec<Assignment>,
}

/// One step for all of `steps`, with `helper` as its variable.
pub(super) fn together(mut steps: Vec<Step>, helper: Option<&Text>, node: Node<'_>) -> Step {
    match helper {
        Some(helper) => step(
            Scope { variables: entries([(helper.clone(), "null".into())], node), steps, ..Scope::default() },
            node,
        ),
        None if steps.len() == 1 => steps.remove(0),
        None => step(Sequence { steps, ..Sequence::default() }, node),
    }
}

impl<'a> Translator<'a, '_> {
    /// The variable in `attribute`, if the activity has that and not the element `instead`.
    fn message_variable(
        &mut self,
        node: Node<'a>,
        attribute: &str,
        instead: &'static str,
        message: &Message,
    ) -> Option<Option<Variable>> {
        let Some(name) = node.attribute(attribute) else { return Some(None) };
        if node.child(instead).is_some() {
            return self.refuse(
                node,
                rule_against_both(node, instead),
                text!("<{}> has either `{attribute}` or <{instead}>", node.local()),
            );
        }
        let variable = self.variable(node, name)?;
        let rule = if node.local() == "invoke" { "SA00048" } else { "SA00058" };
        let problem = text!("`{name}` does not have the type of the message `{}`", message.name);
        match (&variable.of_type, &message.parts[..]) {
            (Type::Message(own), _) if own.name == message.name => {}
            (Type::Single(form), [only]) if form.of_type.is_none() && form.element == only.element => {}
            (Type::Message(_), _) | (Type::Single(_), [_]) => _ = self.report.warn(node, rule, problem),
            _ => return self.refuse(node, rule, problem),
        }
        Some(Some(variable))
    }

    /// The message that `node` sends.
    pub(super) fn outgoing(
        &mut self,
        node: Node<'a>,
        attribute: &str,
        message: &Message,
    ) -> Option<Contents> {
        let mut parts = BTreeMap::new();
        match self.message_variable(node, attribute, "toParts", message)? {
            Some(Variable { word, of_type: Type::Message(_) }) => return Some(Contents::at(&word, message)),
            Some(single) => {
                parts.extend(message.parts.first().map(|only| (only.name.clone(), single.whole())))
            }
            None => {
                for to_part in node.listed("toParts", "toPart") {
                    let part = self.part(to_part, "SA00054", message, to_part.word("part"))?;
                    let (empty, value) = (
                        self.part_slot(to_part, "$", part)?.form.element_with(None),
                        self.named_slot(to_part, "fromVariable")?.value(),
                    );
                    parts.insert(part.name.clone(), Selector::itself().call("xmlSet", &empty, Some(&value)));
                }
            }
        }
        if let Some(part) = message.parts.iter().find(|part| !parts.contains_key(&part.name)) {
            let rule = if node.child("toParts").is_some() { "SA00050" } else { "SA00047" };
            return self.refuse(
                node,
                rule,
                text!("neither `{attribute}` nor a <toPart> gives the part `{}` a value", part.name),
            );
        }
        Some(Contents { message: message.clone(), parts })
    }

    /// The message that `node` takes. Only if it `may_be_direct` can it go straight into a variable.
    pub(super) fn incoming(
        &mut self,
        node: Node<'a>,
        attribute: &str,
        message: &Message,
        may_be_direct: bool,
    ) -> Option<Arrival> {
        let (place, mut assignments) = (self.helper("message"), Vec::new());
        match self.message_variable(node, attribute, "fromParts", message)? {
            Some(Variable { word, of_type: Type::Message(_) }) if may_be_direct => {
                return Some(Arrival { place: word, is_helper: false, assignments });
            }
            Some(Variable { word, of_type: Type::Message(_) }) => assignments.push((word, place.clone())),
            Some(single) => {
                let (slot, part) =
                    (self.slot(node, &single, "")?, member(&place, &message.parts.first()?.name));
                assignments
                    .push((slot.place.clone(), if slot.is_bare { slot.filled_with(&part) } else { part }));
            }
            None => {
                for from_part in node.listed("fromParts", "fromPart") {
                    let part = member(
                        &place,
                        &self.part(from_part, "SA00053", message, from_part.word("part"))?.name,
                    );
                    let slot = self.named_slot(from_part, "toVariable")?;
                    assignments.push((slot.place.clone(), slot.filled_with(&part)));
                }
            }
        }
        Some(Arrival { place, is_helper: true, assignments })
    }

    /// The variable that holds the open request of the exchange that `node` takes part in. It is declared with the
    /// exchange or with the partner link, whichever is further in. Gives the position of that frame too.
    pub(super) fn request_place(&mut self, node: Node<'a>, link_depth: usize) -> (usize, Text) {
        let [link, operation, exchange] =
            ["partnerLink", "operation", "messageExchange"].map(|attribute| node.word(attribute));
        let depth = match self.declared(exchange, |frame| &frame.exchanges) {
            Some((depth, ())) => depth,
            None if exchange.is_empty() => {
                let takes_it = |scope: Node<'a>| self.inlets.has_one_in(scope, link, operation);
                self.frames
                    .iter()
                    .rposition(|frame| frame.has_default_exchange && takes_it(frame.node))
                    .unwrap_or(0)
            }
            None => {
                self.report.warn(
                    node,
                    "SA00061",
                    text!("no message exchange `{exchange}` is declared here, so it counts as the process's"),
                );
                0
            }
        };
        let (depth, word) = (
            depth.max(link_depth),
            self.words.word(Sort::Request, text!("{link} {operation} {exchange}").trim_end()),
        );
        let frame = &mut self.frames[depth];
        if !frame.requests.contains(&word) {
            frame.requests.push(word.clone());
            frame.locals.push((word.clone(), "null".into()));
        }
        (depth, word)
    }

    pub(super) fn reply(&mut self, node: Node<'a>) -> Option<Step> {
        let (depth, role) = self.own_role(node, "")?;
        let operation = self.operation(node, &role)?;
        let fault = if node.attribute("faultName").is_some() {
            Some(self.qualified(node, "faultName")?.local)
        } else {
            None
        };
        let message = match &fault {
            Some(fault) => {
                operation.faults.iter().find(|(known, _)| known.local == *fault).map(|(_, message)| message)
            }
            None => operation.output.as_ref(),
        };
        let Some(message) = message else {
            let what = fault.map_or("output, since it is one-way".into(), |fault| text!("fault `{fault}`"));
            return self.refuse(node, "", text!("the operation `{}` has no {what}", operation.name));
        };
        let (contents, correlations) = (self.outgoing(node, "variable", message)?, self.correlations(node));
        let mut steps = self.correlate(node, &correlations, &contents);
        let reply = Reply {
            request: Some(name(self.request_place(node, depth).1, node)),
            fault: fault.map(|fault| name(fault, node)),
            body: Some(contents.to_node(node)),
            ..Reply::default()
        };
        steps.push(step(reply, node));
        Some(together(steps, None, node))
    }
}

fn rule_against_both(node: Node<'_>, parts: &str) -> &'static str {
    match (node.local(), parts) {
        ("invoke", "toParts") => "SA00051",
        ("invoke", _) => "SA00052",
        ("receive", _) => "SA00055",
        ("reply", _) => "SA00059",
        ("onMessage", _) => "SA00063",
        _ => "SA00085",
    }
}
