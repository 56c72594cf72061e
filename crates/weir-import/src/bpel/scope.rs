//! Scopes: what they declare, and their handlers. The process is one, and so is an `invoke` with handlers.

use weir_model::step::{Catch, Compensate, Cue, Event, Kind, Map, Scope, Wait};
use weir_model::{Name, Step};
use weir_value::{Text, text};
use weir_xml::Node;

use super::correlation::CorrelationSet;
use super::element::{Element, Rules, around, is_activity, span};
use super::partners::PartnerLink;
use super::translator::{Assignment, Translator, assigning, entries, name, step, template};
use super::variables::Variable;

const LOCK: &str = "isolation";

/// What one scope declares.
pub(super) struct Frame<'a> {
    pub node: Node<'a>,
    pub variables: Vec<(&'a str, Variable)>,
    pub partner_links: Vec<(&'a str, PartnerLink<'a>)>,
    pub correlation_sets: Vec<(&'a str, CorrelationSet)>,
    pub exchanges: Vec<(&'a str, ())>,
    pub has_default_exchange: bool,
    /// The variables of the `scope` step, with their first values.
    pub locals: Vec<Assignment>,
    /// The variables that hold its open requests.
    pub requests: Vec<Text>,
}

impl<'a> Frame<'a> {
    pub(super) fn new(node: Node<'a>) -> Self {
        let (variables, partner_links, correlation_sets, exchanges, locals, requests) = Default::default();
        Self {
            node,
            variables,
            partner_links,
            correlation_sets,
            exchanges,
            has_default_exchange: false,
            locals,
            requests,
        }
    }
}

/// What a scope gets from the element around it.
#[derive(Default)]
pub(super) struct Parts {
    pub first_steps: Vec<Step>,
    /// To follow each fault handler that ends well.
    pub after_fault: Option<Step>,
}

impl<'a> Translator<'a, '_> {
    pub(super) fn frame(&mut self) -> &mut Frame<'a> {
        self.frames.last_mut().expect("the process has a frame")
    }

    /// The innermost declaration of `name`, with the position of its frame.
    pub(super) fn declared<T: Clone>(
        &self,
        name: &str,
        among: impl for<'f> Fn(&'f Frame<'a>) -> &'f [(&'a str, T)],
    ) -> Option<(usize, T)> {
        let mut frames = self.frames.iter().enumerate().rev();
        frames.find_map(|(depth, frame)| {
            among(frame)
                .iter()
                .rev()
                .find(|(known, _)| *known == name)
                .map(|(_, found)| (depth, found.clone()))
        })
    }

    pub(super) fn open_frame(&mut self, node: Node<'a>, has_default_exchange: bool) {
        self.frames.push(Frame { has_default_exchange, ..Frame::new(node) });
        for (list, item, rule) in [
            ("partnerLinks", "partnerLink", "SA00018"),
            ("messageExchanges", "messageExchange", ""),
            ("variables", "variable", "SA00023"),
            ("correlationSets", "correlationSet", "SA00044"),
        ] {
            let mut seen = std::collections::BTreeMap::new();
            for declaration in node.listed(list, item) {
                let name = declaration.word("name");
                if let Some(first) = seen.insert(name, declaration) {
                    let message = text!("this scope has two of <{item}> named `{name}`");
                    self.report.refuse(declaration, rule, message).related(span(first), "the other");
                }
                match item {
                    "partnerLink" => self.declare_partner_link(declaration),
                    "variable" => {
                        self.declare_variable(name, declaration, ["messageType", "element", "type"])
                    }
                    "correlationSet" => self.declare_correlation_set(declaration),
                    _ => self.frame().exchanges.push((name, ())),
                }
            }
        }
    }

    /// Translates the scope whose frame is the innermost.
    pub(super) fn close_scope(&mut self, node: Node<'a>, parts: Parts) -> Step {
        let is_isolated = node.is_yes("isolated");
        if let Some(outer) = around(node).find(|outer| is_isolated && outer.is_yes("isolated")) {
            self.report
                .refuse(node, "SA00091", "an isolated scope cannot be inside another")
                .related(span(outer), "the other");
        }
        let lock = is_isolated.then(|| name(LOCK, node));
        let initial: Vec<_> = node
            .listed("variables", "variable")
            .filter_map(|variable| self.initial_value(variable))
            .collect();
        let steps = parts.first_steps.into_iter().chain(self.body(node)).collect();
        let events = node
            .all("eventHandlers")
            .flat_map(Node::elements)
            .filter_map(|handler| self.event(handler))
            .collect();

        // What is not written is the standard's default, which matters only if there is something to compensate.
        let by_default = has_compensation_inside(node).then(|| vec![compensation(None, node)]);
        let catches = self.catches(node, by_default.clone(), parts.after_fault.as_ref());
        let mut handler = |kind| {
            node.child(kind)
                .map(|handler| self.body(handler))
                .or_else(|| by_default.clone())
                .filter(|_| node.local() != "process")
        };
        let (on_cancel, mut undo) = (
            handler("terminationHandler").filter(|_| node.local() == "scope"),
            handler("compensationHandler"),
        );
        if let Some(steps) = undo.as_mut().filter(|_| is_isolated) {
            *steps = vec![step(
                Scope { lock: lock.clone(), steps: std::mem::take(steps), ..Scope::default() },
                node,
            )];
        }

        let Frame { locals, requests, .. } = self.frames.pop().expect("the scope has a frame");
        let (variables, answers) =
            (entries(locals, node), requests.into_iter().map(|word| name(word, node)).collect());
        let scope = Scope { variables, lock, answers, steps, events, catches, on_cancel };
        if initial.is_empty() {
            return with_undo(step(scope, node), undo);
        }
        // A failure to initialise is none of the scope's own business, so its handlers stand further in.
        let failed = weir_model::step::Throw {
            code: Some(template("scopeInitializationFailure", node)),
            message: Some(weir_model::Template(name("${$$.error.message}", node))),
            data: None,
        };
        let catches = vec![Catch { steps: vec![step(failed, node)], ..Catch::default() }];
        let first = step(Scope { steps: vec![assigning(initial, node)], catches, ..Scope::default() }, node);
        let outer_undo = undo.as_ref().map(|_| vec![compensation(None, node)]);
        let Scope { variables, lock, .. } = scope.clone();
        let rest = with_undo(step(Scope { variables: Default::default(), lock: None, ..scope }, node), undo);
        with_undo(
            step(Scope { variables, lock, steps: vec![first, rest], ..Scope::default() }, node),
            outer_undo,
        )
    }

    fn event(&mut self, handler: Node<'a>) -> Option<Event> {
        match handler.local() {
            "onEvent" => self.on_event(handler),
            "onAlarm" => {
                let every = handler.child("repeatEvery");
                let only_repeats =
                    every.is_some() && handler.child("for").or(handler.child("until")).is_none();
                let Wait { duration, time } =
                    if only_repeats { Wait::default() } else { self.time(handler)? };
                let every = every.and_then(|every| self.interval(every));
                let cue = Cue { duration, time, ..Cue::default() };
                Some(Event { cue, every, steps: self.body(handler), ..Event::default() })
            }
            _ => None,
        }
    }

    /// `compensate` or `compensateScope`.
    pub(super) fn compensate(&mut self, node: Node<'a>) -> Option<Kind> {
        let is_handler = |outer: &Node<'_>| {
            matches!(outer.local(), "catch" | "catchAll" | "compensationHandler" | "terminationHandler")
        };
        let Some(owner) = around(node).find(is_handler).and_then(owner_of) else {
            let rule = if node.local() == "compensate" { "SA00008" } else { "SA00007" };
            return self.refuse(
                node,
                rule,
                text!("<{}> belongs in a fault, compensation or termination handler", node.local()),
            );
        };
        let Some(wanted) = node.attribute("target") else { return Some(compensation(None, node).kind) };
        let is_target = |inner: &Node<'_>| {
            matches!(inner.local(), "scope" | "invoke")
                && inner.word("name") == wanted
                && owner_of(*inner) == Some(owner)
        };
        match work_of(owner).filter(is_target).collect::<Vec<_>>()[..] {
            [target] if target.child("compensationHandler").is_some() || has_compensation_inside(target) => {
                Some(compensation(Some(self.step_name(target)), node).kind)
            }
            [_] => Some(Map::default().into()),
            [] => self.refuse(
                node,
                "SA00077",
                text!("no scope or invoke directly inside this handler's scope is named `{wanted}`"),
            ),
            [_, second, ..] => self.refuse(second, "SA00092", text!("two scopes here are named `{wanted}`")),
        }
    }
}

fn with_undo(mut step: Step, undo: Option<Vec<Step>>) -> Step {
    step.common.undo = undo;
    step
}

fn compensation(target: Option<Name>, node: Node<'_>) -> Step {
    step(Compensate { step: target, stop_on_error: true }, node)
}

/// The scope that `node` is directly inside.
fn owner_of(node: Node<'_>) -> Option<Node<'_>> {
    around(node).find(|outer| matches!(outer.local(), "scope" | "invoke" | "process"))
}

/// The elements of a scope's activity and of its event handlers.
fn work_of(scope: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let parts = scope.elements().filter(|part| is_activity(*part) || part.local() == "eventHandlers");
    parts.flat_map(|part| [part].into_iter().chain(part.inside()))
}

fn has_compensation_inside(scope: Node<'_>) -> bool {
    work_of(scope).any(|inner| inner.local() == "compensationHandler")
}
