//! The state of the walk over a process, and the flow that it ends in.

use std::collections::BTreeMap;

use weir_model::step::{Kind, Map};
use weir_model::{Content, Entries, Expression, Flow, Name, Report, Span, Step, Template};
use weir_value::{Text, text};
use weir_xml::Node;

use super::definitions::{Definitions, Files};
use super::descriptor::Descriptor;
use super::element::{Element, Rules, span};
use super::inbound::Inlets;
use super::links::Links;
use super::names::{Names, Sort};
use super::scope::Frame;
use crate::write::{computed, member};

pub(super) struct Translator<'a, 'r> {
    pub process: Node<'a>,
    pub definitions: &'a Definitions,
    pub descriptor: &'a Descriptor,
    pub files: Files<'a>,
    pub report: &'r mut Report,
    pub links: Links<'a>,
    pub inlets: Inlets<'a>,
    /// The declarations around the activity being translated, outermost first.
    pub frames: Vec<Frame<'a>>,
    pub words: Names<(Sort, Text)>,
    step_names: Names<Node<'a>>,
    /// By the declaration of their link.
    pub transitions: BTreeMap<Node<'a>, Expression>,
    /// The flow's `vars`: groups of named constants.
    constants: BTreeMap<&'static str, BTreeMap<Text, weir_model::Node>>,
}

/// Where to write, and the expression to write there.
pub(super) type Assignment = (Text, Text);

impl<'a, 'r> Translator<'a, 'r> {
    pub(super) fn new(
        process: Node<'a>,
        definitions: &'a Definitions,
        descriptor: &'a Descriptor,
        files: Files<'a>,
        report: &'r mut Report,
    ) -> Self {
        let (links, inlets) = (Links::resolve(process, report), Inlets::survey(process, report));
        let (frames, words, step_names, transitions, constants) = Default::default();
        Self {
            process,
            definitions,
            descriptor,
            files,
            report,
            links,
            inlets,
            frames,
            words,
            step_names,
            transitions,
            constants,
        }
    }

    pub(super) fn process(mut self) -> Flow {
        let process = self.process;
        // The user's variables have the first choice of names.
        for variable in process.inside().filter(|node| node.local() == "variable") {
            self.words.word(Sort::Variable, variable.word("name"));
        }
        let mut body = self.scope(process);
        body.common.suppress_join_failure = process.flag("suppressJoinFailure");
        let triggers = self.triggers();
        let group =
            |(name, members): (&str, BTreeMap<_, _>)| (Name::new(name, span(process)), mapping(members));
        Flow {
            name: Some(Name::new(process.word("name"), span(process))),
            description: description(process),
            triggers,
            vars: self.constants.into_iter().map(group).collect(),
            steps: vec![body],
            ..Flow::default()
        }
    }

    pub(super) fn step_name(&mut self, activity: Node<'a>) -> Name {
        let wanted = Some(activity.word("name")).filter(|name| !name.is_empty()).unwrap_or(activity.local());
        Name::new(self.step_names.of(activity, wanted), span(activity))
    }

    pub(super) fn helper(&mut self, name: &str) -> Text {
        self.words.word(Sort::Helper, name)
    }

    /// The expression that reads the constant, unless its name has another value already.
    pub(super) fn constant(
        &mut self,
        group: &'static str,
        name: &str,
        value: weir_model::Node,
    ) -> Option<Text> {
        let known =
            self.constants.entry(group).or_default().entry(name.into()).or_insert_with(|| value.clone());
        (*known == value).then(|| member(&text!("$$.vars.{group}"), name))
    }

    /// The expression for the text of every WSDL and schema, by location.
    pub(super) fn all_files(&mut self) -> &'static str {
        let texts = self.files.texts.iter().map(|(location, text)| (location.clone(), literal(text)));
        self.constants.entry("files").or_insert_with(|| texts.collect());
        "$$.vars.files"
    }

    pub(super) fn qualified(&mut self, node: Node<'_>, attribute: &str) -> Option<weir_xml::Name> {
        self.report.accept(node, "", node.resolve(node.word(attribute)))
    }

    pub(super) fn refuse<T>(&mut self, node: Node<'_>, rule: &str, message: impl Into<Text>) -> Option<T> {
        self.report.refuse(node, rule, message);
        None
    }
}

pub(super) fn description(node: Node<'_>) -> Option<Name> {
    let words = node.child("documentation")?.text().split_whitespace().collect::<Vec<_>>().join(" ");
    (!words.is_empty()).then(|| Name::new(words, span(node)))
}

/// For where nothing is evaluated.
pub(super) fn literal(text: impl Into<Text>) -> weir_model::Node {
    Content::Text(text.into()).into()
}

pub(super) fn mapping<K: Into<Text>>(
    members: impl IntoIterator<Item = (K, weir_model::Node)>,
) -> weir_model::Node {
    Content::Mapping(
        members.into_iter().map(|(name, value)| (Name::new(name, Span::NOWHERE), value)).collect(),
    )
    .into()
}

pub(super) fn step(kind: impl Into<Kind>, node: Node<'_>) -> Step {
    Step::new(kind, span(node))
}

pub(super) fn name(text: impl Into<Text>, node: Node<'_>) -> Name {
    Name::new(text, span(node))
}

/// A template that gives the value of `expression`.
pub(super) fn spliced(expression: &str, node: Node<'_>) -> Name {
    name(text!("${{{expression}}}"), node)
}

pub(super) fn template(text: &str, node: Node<'_>) -> Template {
    Template(name(crate::write::escaped(text), node))
}

/// Each name with the expression for its value; `null` needs none.
pub(super) fn entries(
    assignments: impl IntoIterator<Item = Assignment>,
    node: Node<'_>,
) -> Entries<weir_model::Node> {
    let value = |expression: Text| {
        if expression == "null" { Content::Null.into() } else { computed(expression, span(node)) }
    };
    assignments.into_iter().map(|(place, expression)| (name(place, node), value(expression))).collect()
}

/// One step that makes the assignments in order, all or none of them.
pub(super) fn assigning(assignments: impl IntoIterator<Item = (Assignment, Span)>, node: Node<'_>) -> Step {
    let mut sets = assignments.into_iter().map(|((place, expression), span)| {
        Entries(vec![(Name::new(place, span), computed(expression, span))])
    });
    step(Map { set: sets.next().unwrap_or_default(), then: sets.collect(), ..Map::default() }, node)
}

/// The step for assignments that all belong to `node`, if there are any.
pub(super) fn assigning_any(assignments: Vec<Assignment>, node: Node<'_>) -> Option<Step> {
    (!assignments.is_empty()).then(|| assigning(assignments.into_iter().map(|each| (each, span(node))), node))
}
