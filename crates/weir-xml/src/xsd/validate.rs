//! Checking a document against its declarations.

use super::content::{Matcher, Role};
use super::{ANY_TYPE, Complex, Element, Problem, Rigour, Schemas, Shape, TypeId};
use crate::namespace::XSI;
use crate::{Kind, Node, Result, Spend, Text, deeper, limits, text, trim, words};

pub(super) fn validate(
    schemas: &Schemas,
    node: Node<'_>,
    as_type: Option<TypeId>,
    spend: Spend<'_>,
) -> Result<Vec<Problem>> {
    let mut validator = Validator { schemas, spend, problems: Vec::new() };
    match as_type {
        Some(kind) => validator.element(node, &Element { kind, ..Element::default() }),
        None => validator.child(node, Role::Any(Rigour::Strict)),
    }?;
    Ok(validator.problems)
}

impl Schemas {
    /// Whether `kind` derives from the type of `element`, in ways that are not blocked.
    pub(super) fn may_replace(&self, kind: TypeId, element: &Element) -> bool {
        let is_blocked = |step: TypeId| {
            let how = if self.types[step].extends { "extension" } else { "restriction" };
            words(&element.block)
                .chain(words(&self.types[element.kind].block))
                .any(|word| word == how || word == "#all")
        };
        let is_wanted = |step| {
            step == element.kind
                || matches!(self.shape(element.kind), Shape::Union(members) if members.contains(&step))
        };
        self.lineage(kind).find(|&step| is_wanted(step) || is_blocked(step)).is_some_and(is_wanted)
    }
}

struct Validator<'v> {
    schemas: &'v Schemas,
    spend: Spend<'v>,
    problems: Vec<Problem>,
}

impl Validator<'_> {
    fn note(&mut self, node: Node<'_>, message: impl Into<Text>) {
        if self.problems.len() < limits::PROBLEMS {
            self.problems.push(Problem { path: node.path(), message: message.into() });
        }
    }

    fn child(&mut self, node: Node<'_>, role: Role) -> Result<()> {
        let schemas = self.schemas;
        let declared = match role {
            Role::Any(Rigour::Skip) => return Ok(()),
            Role::Any(_) => schemas.named_elements.get(node.name()).copied(),
            Role::Element(element) => Some(element),
        };
        match (declared, role) {
            (Some(element), _) => deeper(|| self.element(node, &schemas.elements[element])),
            (None, Role::Any(Rigour::Strict)) if node.attribute_in(XSI, "type").is_none() => {
                self.note(node, text!("no schema declares the element <{}>", node.name()));
                Ok(())
            }
            (None, _) => deeper(|| {
                self.element(node, &Element { kind: ANY_TYPE, is_nillable: true, ..Element::default() })
            }),
        }
    }

    fn element(&mut self, node: Node<'_>, element: &Element) -> Result<()> {
        (self.spend)(1)?;
        let schemas = self.schemas;
        let mut kind = element.kind;
        if let Some(written) = node.attribute_in(XSI, "type") {
            let named = node.resolve(written).and_then(|name| schemas.type_named(&name));
            match named.ok().filter(|&named| schemas.may_replace(named, element)) {
                Some(named) => kind = named,
                None => self.note(node, text!("the type `{written:.80}` cannot stand here")),
            }
        }
        if element.is_abstract || schemas.types[kind].is_abstract {
            self.note(node, "the element, or its type, is abstract");
        }
        let complex = schemas.complex(kind);
        self.attributes(node, complex.unwrap_or(&Complex::default()));
        let children: Vec<_> = node.elements().collect();
        let mut texts = node.children().filter(|child| child.kind() == Kind::Text);
        match complex.filter(|complex| !complex.has_simple_content) {
            _ if node.is_nil() && !element.is_nillable => self.note(node, "the element cannot be nil"),
            _ if node.is_nil() && (texts.next().is_some() || !children.is_empty()) => {
                self.note(node, "a nil element must be empty")
            }
            _ if node.is_nil() => {}
            None if !children.is_empty() => self.note(node, "only text is allowed here, not elements"),
            None => {
                let text = node.text();
                let preset = element.fixed.as_ref().or(element.default.as_ref()).filter(|_| text.is_empty());
                self.value(node, kind, preset.unwrap_or(&text), element.fixed.as_deref());
            }
            Some(complex) => {
                if !complex.is_mixed && texts.any(|text| !trim(text.value()).is_empty()) {
                    self.note(node, "text is not allowed here");
                }
                let mut matcher = Matcher::new(schemas, &children, self.spend);
                if let Some(message) = matcher.run(&complex.particles)? {
                    self.note(node, message);
                }
                children.iter().zip(matcher.roles).try_for_each(|(&child, role)| self.child(child, role))?;
            }
        }
        Ok(())
    }

    fn attributes(&mut self, node: Node<'_>, complex: &Complex) {
        for given in node.attributes().filter(|given| given.name().namespace != XSI) {
            let name = given.name();
            let rigour = complex
                .other_attributes
                .iter()
                .find(|wildcard| wildcard.takes(name))
                .map(|wildcard| wildcard.rigour);
            let global = || {
                self.schemas
                    .named_attributes
                    .get(name)
                    .filter(|_| rigour.is_some_and(|rigour| rigour != Rigour::Skip))
            };
            match complex.attributes.iter().find(|declared| declared.name == *name).or_else(global) {
                Some(declared) => self.value(given, declared.kind, given.value(), declared.fixed.as_deref()),
                None if matches!(rigour, Some(Rigour::Lax | Rigour::Skip)) => {}
                None => self.note(given, "the attribute is not allowed"),
            }
        }
        for wanted in complex.attributes.iter().filter(|declared| declared.is_required) {
            if node.attribute_in(&wanted.name.namespace, &wanted.name.local).is_none() {
                self.note(node, text!("the attribute `{}` is missing", wanted.name));
            }
        }
    }

    fn value(&mut self, node: Node<'_>, kind: TypeId, text: &str, fixed: Option<&str>) {
        match (self.schemas.read(kind, text, node), fixed) {
            (Err(message), _) => self.note(node, message),
            (value, Some(fixed)) if value != self.schemas.read(kind, fixed, node) => {
                self.note(node, text!("`{text:.40}` must be `{fixed:.80}`"));
            }
            _ => {}
        }
    }
}
