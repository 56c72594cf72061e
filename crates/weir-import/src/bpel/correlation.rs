//! Correlation sets. The variable of one that has been initiated holds its key: its name and its values, as JSON.

use weir_model::Step;
use weir_model::Template;
use weir_model::step::Hold;
use weir_value::{Text, text};
use weir_xml::{Name, Node};

use super::element::{Element, Rules};
use super::expression::Selection;
use super::faults::failing;
use super::message::Contents;
use super::names::Sort;
use super::translator::{Translator, assigning_any, name, spliced, step};
use crate::write::quoted;

pub(super) const VIOLATION: &str = "correlationViolation";

#[derive(Clone)]
pub(super) struct CorrelationSet {
    pub word: Text,
    /// Each with the built-in type by which it compares.
    properties: Vec<(Name, Text)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Initiate {
    Yes,
    Join,
    No,
}

/// One `correlation` of an activity.
#[derive(Clone)]
pub(super) struct Correlation<'a> {
    pub node: Node<'a>,
    pub set: CorrelationSet,
    /// The position of the set's frame.
    pub depth: usize,
    pub initiate: Initiate,
}

impl<'a> Translator<'a, '_> {
    pub(super) fn declare_correlation_set(&mut self, node: Node<'a>) {
        let typed = |written: &str| {
            let property = node.resolve(written)?;
            self.definitions.property_type(&property).map(|builtin| (property, builtin))
        };
        let properties = node.word("properties").split_whitespace().map(typed).collect();
        let properties = self.report.accept(node, "SA00010", properties).unwrap_or_default();
        let word = self.words.word(Sort::CorrelationSet, node.word("name"));
        self.frame().locals.push((word.clone(), "null".into()));
        self.frame().correlation_sets.push((node.word("name"), CorrelationSet { word, properties }));
    }

    pub(super) fn correlations(&mut self, activity: Node<'a>) -> Vec<Correlation<'a>> {
        let read = |node: Node<'a>| {
            let initiate = match node.word("initiate") {
                "yes" => Initiate::Yes,
                "join" => Initiate::Join,
                "no" | "" => Initiate::No,
                other => {
                    return self.refuse(
                        node,
                        "",
                        text!("`initiate` must be `yes`, `join` or `no`, not `{other:.40}`"),
                    );
                }
            };
            match self.declared(node.word("set"), |frame| &frame.correlation_sets) {
                Some((depth, set)) => Some(Correlation { node, set, depth, initiate }),
                None => self.refuse(
                    node,
                    "SA00088",
                    text!("no correlation set `{}` is declared here", node.word("set")),
                ),
            }
        };
        activity.listed("correlations", "correlation").filter_map(read).collect()
    }

    /// The key that a message has for the set.
    pub(super) fn key(&mut self, correlation: &Correlation<'a>, contents: &Contents) -> Option<Text> {
        let (node, mut items) = (correlation.node, vec![quoted(&correlation.set.word)]);
        for (property, builtin) in &correlation.set.properties {
            let alias = self.definitions.alias(property, ("messageType", &contents.message.name));
            let alias = self.report.accept(node, "SA00021", alias)?;
            let context = contents.part(&self.part(node, "SA00020", &contents.message, alias.part)?.name);
            let value = match alias.query {
                Some(query) => Selection { context, selector: self.query(node, query)? }.one(),
                None => context,
            };
            items.push(text!("xsdValue({value}, '{builtin}')"));
        }
        Some(text!("toJson([{}])", items.join(", ")))
    }

    /// The steps that initiate the sets from a message, or check it against them.
    pub(super) fn correlate(
        &mut self,
        activity: Node<'a>,
        correlations: &[Correlation<'a>],
        contents: &Contents,
    ) -> Vec<Step> {
        let (mut sets, mut holds) = (Vec::new(), Vec::new());
        for correlation in correlations {
            let Some(key) = self.key(correlation, contents) else { continue };
            let (word, node) = (&correlation.set.word, correlation.node);
            let violation =
                |problem| failing(VIOLATION, &text!("the correlation set `{}` {problem}", node.word("set")));
            let initiated = text!("isNull({word}) ? {key} : {}", violation("has been initiated already"));
            let checked =
                text!("{word} == {key} ? {word} : {}", violation("does not have the values of the message"));
            let values = match correlation.initiate {
                Initiate::Yes => vec![initiated],
                Initiate::Join => vec![text!("{word} ?? {key}"), checked],
                Initiate::No => vec![checked],
            };
            sets.extend(values.into_iter().map(|value| (word.clone(), value)));
            if correlation.initiate != Initiate::No && self.inlets.must_be_held(node.word("set")) {
                holds.push(step(
                    Hold { key: Template(spliced(word, node)), with: Some(name(word, node)) },
                    node,
                ));
            }
        }
        assigning_any(sets, activity).into_iter().chain(holds).collect()
    }
}
