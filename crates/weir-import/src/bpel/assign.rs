//! `assign` and `validate`: one `map` step, in which each copy is a set.

use std::collections::BTreeSet;

use weir_model::{Span, Step};
use weir_value::{Text, text};
use weir_xml::wsdl::Message;
use weir_xml::xpath::Path;
use weir_xml::{Builder, Kind, Name, Node, namespace, trim};

use super::element::{Element, Rules, own_text, span};
use super::expression::{Selection, Selector, object};
use super::faults::failing;
use super::translator::{Assignment, Translator, assigning, literal};
use super::variables::{Slot, Type, Variable, initialised};
use crate::write::quoted;

const MISMATCH: &str = "mismatchedAssignmentFailure";

enum Source {
    Message(Text, Message),
    Value(Text),
    /// It may find nothing.
    Selected(Selection),
}

enum Destination {
    Message(Text, Message),
    /// All of the slot, or what a path finds in it.
    Slot(Slot, Option<Selector>),
    Address(Text),
}

impl Slot {
    /// The slot's value once `value` has been copied to all of it.
    pub(super) fn filled_with(&self, value: &str) -> Text {
        self.changed(None, value)
    }

    fn changed(&self, selector: Option<Selector>, value: &str) -> Text {
        let simple = |value: &str| self.form.simple(value).filter(|_| self.is_bare);
        let empty = self.form.element_with(None);
        let before = if self.is_bare {
            self.form.element_with(Some(&self.place))
        } else {
            text!("{} ?? {empty}", self.place)
        };
        match selector {
            None => simple(value).unwrap_or_else(|| Selector::itself().call("xmlSet", &before, Some(value))),
            Some(selector) => {
                let after = selector.call("xmlSet", &before, Some(value));
                simple(&after).unwrap_or(after)
            }
        }
    }
}

impl<'a> Translator<'a, '_> {
    pub(super) fn assign(&mut self, node: Node<'a>) -> Step {
        let (mut sets, mut changed) = (Vec::new(), Vec::new());
        for copy in node.all("copy") {
            let source = copy.child("from").and_then(|from| self.source(from));
            let destination =
                copy.child("to").and_then(|to| self.destination(to, copy.is_yes("insertMissingToData")));
            if let Some((source, (variable, destination))) = source.zip(destination) {
                sets.extend(self.copy(copy, source, destination).into_iter().map(|set| (set, span(copy))));
                changed.extend(
                    variable.filter(|new| changed.iter().all(|known: &Variable| known.word != new.word)),
                );
            }
        }
        for variable in changed.iter().filter(|_| node.is_yes("validate")) {
            sets.extend(self.validation(node, variable));
        }
        assigning(sets, node)
    }

    pub(super) fn validate(&mut self, node: Node<'a>) -> Step {
        let variables: Vec<_> =
            node.word("variables").split_whitespace().filter_map(|name| self.variable(node, name)).collect();
        assigning(variables.iter().flat_map(|variable| self.validation(node, variable)), node)
    }

    /// The `from` in a variable's declaration.
    pub(super) fn initial_value(&mut self, declaration: Node<'a>) -> Option<(Assignment, Span)> {
        let source = self.source(declaration.child("from")?)?;
        let variable = self.variable(declaration, declaration.word("name"))?;
        let destination = self.whole_or_part(declaration, &variable, "")?;
        Some((self.copy(declaration, source, destination).pop()?, span(declaration)))
    }

    fn copy(&mut self, copy: Node<'a>, source: Source, destination: Destination) -> Vec<Assignment> {
        let (value, is_missing) = match (source, &destination) {
            (Source::Message(from, own), Destination::Message(to, other)) if own.name == other.name => {
                return vec![(
                    to.clone(),
                    if own.parts.is_empty() { "{}".into() } else { initialised(&from) },
                )];
            }
            (Source::Message(..), Destination::Address(place) | Destination::Slot(Slot { place, .. }, _))
            | (_, Destination::Message(place, _)) => {
                let message = "a whole message can be copied only to a variable of the same message type";
                self.report.warn(copy, "SA00043", text!("{message}, so this fails when it is reached"));
                return vec![(place.clone(), failing(MISMATCH, message))];
            }
            (Source::Value(value), _) => (value, None),
            (Source::Selected(found), _) => {
                (found.one(), copy.is_yes("ignoreMissingFromData").then(|| text!("{} == []", found.all())))
            }
        };
        let (place, changed, check) = match destination {
            Destination::Slot(slot, selector) => self.copy_to_slot(copy, &slot, selector, &value),
            Destination::Address(place) | Destination::Message(place, _) => {
                (place, self.address_in(&value), None)
            }
        };
        let unless_missing = |value: Text| {
            is_missing.as_ref().map_or(value.clone(), |is_missing| text!("{is_missing} ? {place} : {value}"))
        };
        [Some(unless_missing(changed)), check]
            .into_iter()
            .flatten()
            .map(|value| (place.clone(), value))
            .collect()
    }

    /// The place, its new value, and any check that has to follow.
    fn copy_to_slot(
        &mut self,
        copy: Node<'a>,
        slot: &Slot,
        mut selector: Option<Selector>,
        value: &str,
    ) -> (Text, Text, Option<Text>) {
        let (place, keeps_name) = (slot.place.clone(), copy.is_yes("keepSrcElementName"));
        if keeps_name && slot.is_bare {
            return (
                place,
                failing(MISMATCH, "only an element that is copied to an element can keep its name"),
                None,
            );
        }
        if let Some(selector) = selector.as_mut().filter(|_| copy.is_yes("insertMissingToData")) {
            selector.options.push(("create", "true".into()));
        }
        if keeps_name {
            selector.get_or_insert_with(Selector::itself).options.push(("rename", "true".into()));
        }
        let check = (keeps_name && slot.form.of_type.is_none()).then(|| {
            let declared = &slot.form.element;
            let others = self.definitions.schemas.iter().flat_map(|schemas| schemas.substitutes(declared));
            let names: BTreeSet<_> =
                [declared].into_iter().chain(others).map(|name| quoted(&name.to_string())).collect();
            let otherwise = failing(MISMATCH, &text!("`{place}` must stay <{}>", declared.local));
            text!(
                "isNull({place}) || xmlName({place}) in [{}] ? {place} : {otherwise}",
                Vec::from_iter(names).join(", ")
            )
        });
        (place, slot.changed(selector, value), check)
    }

    fn source(&mut self, from: Node<'a>) -> Option<Source> {
        if let Some(literal) = from.child("literal") {
            return self.literal(literal).map(Source::Value);
        } else if from.attribute("partnerLink").is_some() {
            return self.endpoint_reference(from).map(Source::Value);
        }
        let text = own_text(from);
        let Some(name) = from.attribute("variable").or_else(|| self.message_named_by(&text)) else {
            let may_be_missing = from.parent().is_some_and(|copy| copy.is_yes("ignoreMissingFromData"));
            return if may_be_missing {
                self.selection(from, &text).map(Source::Selected)
            } else {
                self.value(from).map(Source::Value)
            };
        };
        let variable = self.variable(from, name)?;
        Some(match self.within(from, &variable, false)? {
            Destination::Slot(slot, Some(selector)) => {
                Source::Selected(Selection { context: slot.element(), selector })
            }
            Destination::Slot(slot, None) => Source::Value(slot.value()),
            Destination::Message(place, message) => Source::Message(place, message),
            Destination::Address(place) => Source::Value(place),
        })
    }

    /// ODE lets `$name` stand for a whole message.
    fn message_named_by<'t>(&self, expression: &'t str) -> Option<&'t str> {
        let name = expression.strip_prefix('$')?;
        matches!(self.declared(name, |frame| &frame.variables)?.1.of_type, Type::Message(_)).then_some(name)
    }

    fn literal(&mut self, literal: Node<'a>) -> Option<Text> {
        let has_text =
            || literal.children().any(|child| child.kind() == Kind::Text && !trim(child.value()).is_empty());
        match literal.elements().collect::<Vec<_>>()[..] {
            [] => Some(quoted(&literal.text())),
            [element] if !has_text() => Some(text!(
                "xml({})",
                quoted(&self.report.accept(literal, "", element.to_xml())?.to_string())
            )),
            _ => self.refuse(literal, "SA00038", "a literal is either one element or text"),
        }
    }

    /// With the variable that it changes.
    fn destination(&mut self, to: Node<'a>, creates: bool) -> Option<(Option<Variable>, Destination)> {
        if to.attribute("partnerLink").is_some() {
            return Some((None, Destination::Address(self.partner_address(to, "SA00036")?.0)));
        } else if let Some(name) = to.attribute("variable") {
            let variable = self.variable(to, name)?;
            return self.within(to, &variable, creates).map(|found| (Some(variable), found));
        }
        let text = own_text(to);
        let path = Some(&text)
            .filter(|text| text.trim_start_matches('(').starts_with('$'))
            .and_then(|text| Path::parse(text).ok());
        let Some(first) =
            path.as_ref().and_then(|path| path.variables().iter().min_by_key(|read| read.span.start))
        else {
            self.report_path(to, &text)?;
            return self.refuse(to, "SA00033", "the expression in <to> must start with a variable");
        };
        let written = first.name.written();
        let (name, part) = written.split_once('.').unwrap_or((&written, ""));
        let variable = self.variable(to, name)?;
        let found = match (&text[..first.span.start], &text[first.span.end..]) {
            ("", "") => self.whole_or_part(to, &variable, part)?,
            (before, after) => {
                let path = text!("{before}{}{after}", if after.starts_with('/') { "." } else { "(.)" });
                Destination::Slot(self.slot(to, &variable, part)?, Some(self.selector(to, to, &path)?))
            }
        };
        Some((Some(variable), found))
    }

    /// What the `part`, `property` and `query` of a `from` or a `to` pick out of its variable.
    fn within(&mut self, node: Node<'a>, variable: &Variable, creates: bool) -> Option<Destination> {
        let (slot, query) = match (node.attribute("property"), node.child("query")) {
            (Some(_), _) => {
                let property = self.qualified(node, "property")?;
                self.property(node, variable, &property)?
            }
            (None, None) => return self.whole_or_part(node, variable, node.word("part")),
            (None, query) => (self.slot(node, variable, node.word("part"))?, query),
        };
        let selector = match query {
            Some(query) if creates => Some(self.selector(node, query, &own_text(query))?),
            Some(query) => Some(self.query(node, query)?),
            None => None,
        };
        Some(Destination::Slot(slot, selector))
    }

    fn whole_or_part(&mut self, node: Node<'a>, variable: &Variable, part: &str) -> Option<Destination> {
        match (&variable.of_type, part) {
            (Type::Message(message), "") => {
                Some(Destination::Message(variable.word.clone(), message.clone()))
            }
            _ => Some(Destination::Slot(self.slot(node, variable, part)?, None)),
        }
    }

    /// Sets that leave the variable as it is, or fail at its first problem.
    fn validation(&mut self, node: Node<'a>, variable: &Variable) -> Vec<(Assignment, Span)> {
        let usable = self.definitions.schemas.as_ref().map_err(Clone::clone).and_then(|_| self.all_schemas());
        let Some(schemas) = self.report.accept(node, "", usable) else { return Vec::new() };
        let (schemas, files) =
            (self.constant("schemas", "all", literal(schemas)).unwrap_or_default(), self.all_files());
        let check = |slot: Slot| {
            let of_type = slot.form.of_type.as_ref().map(|of_type| ("type", quoted(&of_type.to_string())));
            let problems = text!(
                "validateXml({}, {schemas}, {})",
                slot.element(),
                object(of_type.into_iter().chain([("files", files.into())]))
            );
            let refusal =
                "(valid, problem) => fail('invalidVariables', join([problem.path, problem.message], ': '))";
            ((slot.place.clone(), text!("reduce({problems}, {refusal}, {})", slot.place)), span(node))
        };
        self.slots(node, variable).into_iter().map(check).collect()
    }

    /// A schema that imports every file of the process.
    fn all_schemas(&self) -> weir_xml::Result<String> {
        let locations = self.definitions.wsdl.files().iter().map(|(location, _)| location.as_str());
        importing(namespace::XSD, "schema", "schemaLocation", locations)
    }
}

/// A document that does nothing but import others, so that their own imports are found where they lie.
pub(super) fn importing<'l>(
    namespace: &str,
    root: &str,
    attribute: &str,
    locations: impl IntoIterator<Item = &'l str>,
) -> weir_xml::Result<String> {
    let mut out = Builder::new();
    out.start(Name::new(namespace, root))?;
    for location in locations {
        out.start(Name::new(namespace, "import"))?;
        out.attribute(&Name::new("", attribute), location)?;
        out.end();
    }
    Ok(out.finish()?.to_string())
}
