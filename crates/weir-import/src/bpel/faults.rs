//! Faults: their codes, their data, and the order in which handlers are tried.
//!
//! A standard fault's code is its local name, and any other's is `{namespace}local`. Its data has `parts`, and
//! says what they are in `type`, `element` or both.

use weir_model::step::{Catch, Scope, Throw};
use weir_model::{Expression, Step};
use weir_value::{Text, code, text};
use weir_xml::wsdl::Message;
use weir_xml::{Name, Node};

use super::activity::exit;
use super::element::{Element, Rules, around, span};
use super::is_bpel;
use super::scope::Frame;
use super::translator::{Translator, entries, name, step, template};
use super::variables::Type;
use crate::write::{computed, member, quoted};

/// All but `joinFailure`, which `exitOnStandardFault` leaves out.
const FATAL: [&str; 19] = [
    code::AMBIGUOUS_RECEIVE,
    "completionConditionFailure",
    code::CONFLICTING_RECEIVE,
    code::CONFLICTING_REQUEST,
    "correlationViolation",
    "invalidBranchCondition",
    "invalidExpressionValue",
    "invalidVariables",
    "mismatchedAssignmentFailure",
    code::MISSING_REPLY,
    code::MISSING_REQUEST,
    "scopeInitializationFailure",
    "selectionFailure",
    "subLanguageExecutionFault",
    "uninitializedPartnerRole",
    "uninitializedVariable",
    "unsupportedReference",
    "xsltInvalidSource",
    "xsltStylesheetNotFound",
];

/// The errors of the XML functions that are standard faults.
const OF_XML: [(&str, &str); 6] = [
    ("xml.selection", "selectionFailure"),
    ("xml.unset", "uninitializedVariable"),
    ("xml.mismatch", "mismatchedAssignmentFailure"),
    ("xml.path", "subLanguageExecutionFault"),
    ("xml.stylesheet", "subLanguageExecutionFault"),
    ("xml.malformed", "subLanguageExecutionFault"),
];

/// What WS-BPEL calls the error that has this code.
pub fn fault_name(code: &str) -> &str {
    OF_XML.iter().find(|(known, _)| *known == code).map_or(code, |(_, fault)| fault)
}

fn code_of(fault: &Name) -> Text {
    if is_bpel(fault) { fault.local.clone() } else { text!("{fault}") }
}

/// Every code that stands for one of `faults`.
fn codes(faults: &[&str], node: Node<'_>) -> Option<Vec<weir_model::Name>> {
    let others = OF_XML.iter().filter(|(_, fault)| faults.contains(fault)).map(|(code, _)| code);
    Some(faults.iter().chain(others).map(|&code| name(code, node)).collect())
}

/// The handler for `exitOnStandardFault`, if that holds at `node`.
pub(super) fn fatal_catch(node: Node<'_>) -> Option<Catch> {
    node.lineage().find_map(|outer| outer.flag("exitOnStandardFault"))?.then(|| Catch {
        on: codes(&FATAL, node),
        steps: vec![step(exit("the process has exited on a standard fault", node), node)],
        ..Catch::default()
    })
}

/// An expression that fails.
pub(super) fn failing(code: &str, message: &str) -> Text {
    text!("fail({}, {})", quoted(code), quoted(message))
}

/// The data of a fault that is a message, whose parts are the expression `parts`.
pub(super) fn message_data(message: &Message, parts: &str) -> Text {
    let element = match &message.parts[..] {
        [only] if only.of_type.is_none() => text!("element: {}, ", quoted(&only.element.to_string())),
        _ => Text::new(),
    };
    text!("{{type: {}, {element}parts: {parts}}}", quoted(&message.name.to_string()))
}

impl<'a> Translator<'a, '_> {
    pub(super) fn throw(&mut self, node: Node<'a>) -> Option<Throw> {
        let code = Some(template(&code_of(&self.qualified(node, "faultName")?), node));
        let Some(variable) = node.attribute("faultVariable") else {
            return Some(Throw { code, ..Throw::default() });
        };
        let variable = self.variable(node, variable)?;
        let data = match &variable.of_type {
            Type::Message(message) => message_data(message, &variable.whole()),
            Type::Single(form) => {
                let (kind, declared) = form.subject();
                let value = self.slot(node, &variable, "")?.element();
                text!("{{{kind}: {}, parts: {{value: {value}}}}}", quoted(&declared.to_string()))
            }
        };
        Some(Throw { code, message: None, data: Some(computed(data, span(node))) })
    }

    pub(super) fn rethrow(&mut self, node: Node<'a>) -> Option<Throw> {
        let handler =
            around(node).find(|outer| matches!(outer.local(), "catch" | "catchAll" | "compensationHandler"));
        match handler.map(Node::local) {
            Some("catch" | "catchAll") => Some(Throw::default()),
            _ => self.refuse(node, "SA00006", "<rethrow> belongs in a fault handler"),
        }
    }

    /// `by_default` is what to do before a fault that has no handler goes on up.
    pub(super) fn catches(
        &mut self,
        scope: Node<'a>,
        by_default: Option<Vec<Step>>,
        last_step: Option<&Step>,
    ) -> Vec<Catch> {
        let holder = scope.child("faultHandlers").unwrap_or(scope);
        let mut handlers: Vec<_> = holder.all("catch").chain(holder.all("catchAll")).collect();
        handlers.sort_by_key(|&handler| rank(handler));
        let mut catches: Vec<Catch> = Vec::new();
        for handler in handlers {
            let Some(mut catch) = self.catch(handler) else { continue };
            let filter = |catch: &Catch| {
                (
                    catch.on.iter().flatten().next().map(|code| code.value.clone()),
                    catch.when.as_ref().map(|when| when.0.value.clone()),
                )
            };
            if catches.iter().any(|earlier| filter(earlier) == filter(&catch)) {
                self.report.refuse(
                    handler,
                    "SA00093",
                    "an earlier handler of this scope takes the same faults",
                );
            }
            catch.steps.extend(last_step.cloned());
            catches.push(catch);
        }
        if let Some(mut steps) = by_default.filter(|_| holder.child("catchAll").is_none()) {
            steps.push(step(Throw::default(), scope));
            catches.push(Catch { steps, ..Catch::default() });
        }
        fatal_catch(scope).into_iter().chain(catches).collect()
    }

    fn catch(&mut self, handler: Node<'a>) -> Option<Catch> {
        let on = match handler.attribute("faultName") {
            Some(_) => codes(&[&code_of(&self.qualified(handler, "faultName")?)], handler),
            None => None,
        };
        let has_type = handler.attribute("faultMessageType").or(handler.attribute("faultElement")).is_some();
        let variable = match handler.attribute("faultVariable") {
            None if has_type => {
                return self.refuse(
                    handler,
                    "SA00081",
                    "a <catch> that names a type needs a `faultVariable`",
                );
            }
            None => return Some(Catch { on, steps: self.body(handler), ..Catch::default() }),
            Some(variable) => variable,
        };
        self.frames.push(Frame::new(handler));
        self.declare_variable(variable, handler, ["faultMessageType", "faultElement", ""]);
        let (variable, steps) = (self.variable(handler, variable), self.body(handler));
        self.frames.pop();
        let (word, (kind, declared), value) =
            match variable.as_ref().map(|variable| (&variable.word, &variable.of_type))? {
                (word, Type::Message(message)) => (word, ("type", &message.name), "$$.error.data.parts"),
                (word, Type::Single(form)) => (word, form.subject(), "first(values($$.error.data.parts))"),
            };
        let when = text!("{} == {}", member("$$.error.data", kind), quoted(&declared.to_string()));
        let scope =
            Scope { variables: entries([(word.clone(), value.into())], handler), steps, ..Scope::default() };
        Some(Catch {
            on,
            when: Some(Expression(name(when, handler))),
            steps: vec![step(scope, handler)],
            next: None,
        })
    }
}

/// The standard prefers a handler that names the fault, and then one that fits its data most closely.
fn rank(handler: Node<'_>) -> (bool, usize) {
    let fit =
        ["faultMessageType", "faultElement"].into_iter().position(|kind| handler.attribute(kind).is_some());
    (handler.attribute("faultName").is_none(), fit.unwrap_or(2))
}
