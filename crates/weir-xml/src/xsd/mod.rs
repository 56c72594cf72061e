//! XML Schema 1.0, with its documents given from memory.

mod builtin;
mod compile;
mod content;
mod facets;
mod sample;
mod simple;
mod sources;
mod validate;

use std::iter::successors;

use foldhash::HashMap;

use self::builtin::Builtin;
pub use self::builtin::Simple;
use self::facets::Facet;
use crate::{Error, ErrorKind, Load, Name, Node, Result, Spend, Text, Xml, text};

#[derive(Debug, Default)]
pub struct Schemas {
    types: Vec<Type>,
    elements: Vec<Element>,
    named_types: HashMap<Name, TypeId>,
    named_elements: HashMap<Name, ElementId>,
    named_attributes: HashMap<Name, Attribute>,
}

/// One way in which a document breaks its schema.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Problem {
    pub path: Text,
    pub message: Text,
}

impl Schemas {
    /// Each of `files` is a schema, or a WSDL with schemas in its `types`. What is right but not implemented
    /// fails as [`Unsupported`](ErrorKind::Unsupported).
    pub fn compile(files: &[(Text, Xml)], load: Load<'_>) -> Result<Self> {
        compile::compile(files, load)
    }

    /// Checks `element` against the type `as_type` or, with none, against the global element of its name.
    pub fn validate(
        &self,
        element: Node<'_>,
        as_type: Option<&Name>,
        spend: Spend<'_>,
    ) -> Result<Vec<Problem>> {
        validate::validate(self, element, as_type.map(|name| self.type_named(name)).transpose()?, spend)
    }

    /// An instance for a person to fill in: of the type `as_type` or, with none, of the global element `name`.
    pub fn sample(&self, name: &Name, as_type: Option<&Name>) -> Result<Xml> {
        match as_type {
            Some(as_type) => sample::sample(
                self,
                &Element { name: name.clone(), kind: self.type_named(as_type)?, ..Element::default() },
            ),
            None => {
                let element = self.named_elements.get(name).ok_or_else(|| undeclared("element", name))?;
                sample::sample(self, &self.elements[*element])
            }
        }
    }

    /// The elements that may stand in the place of `head`, in no order.
    pub fn substitutes(&self, head: &Name) -> impl Iterator<Item = &Name> {
        let heads = |id: ElementId| {
            successors(self.elements[id].head, |&id| self.elements[id].head).take(self.elements.len())
        };
        self.named_elements
            .iter()
            .filter(move |&(_, &id)| heads(id).any(|id| self.elements[id].name == *head))
            .map(|(name, _)| name)
    }

    pub fn has_element(&self, name: &Name) -> bool {
        self.named_elements.contains_key(name)
    }

    /// For a simple type, the local name of the nearest built-in type that it derives from. `None` if it is complex.
    pub fn builtin_of(&self, name: &Name) -> Result<Option<&'static str>> {
        let kind = self.type_named(name)?;
        Ok(self.builtin(kind).filter(|_| self.complex(kind).is_none()).map(|builtin| builtin.name))
    }

    fn type_named(&self, name: &Name) -> Result<TypeId> {
        self.named_types.get(name).copied().ok_or_else(|| undeclared("type", name))
    }

    /// The type, its base, and so on.
    fn lineage(&self, kind: TypeId) -> impl Iterator<Item = TypeId> {
        successors(Some(kind), |&kind| self.types[kind].base)
    }

    fn builtin(&self, kind: TypeId) -> Option<&'static Builtin> {
        self.lineage(kind).find_map(|kind| {
            if let Shape::Builtin(builtin) = self.types[kind].shape { Some(builtin) } else { None }
        })
    }

    fn complex(&self, kind: TypeId) -> Option<&Complex> {
        self.types[kind].complex.as_ref()
    }
}

fn undeclared(what: &str, name: &Name) -> Error {
    Error::new(ErrorKind::Schema, text!("no schema declares the {what} `{:.200}`", name.to_string()))
}

type TypeId = usize;
type ElementId = usize;

const ANY_TYPE: TypeId = 0;
const ANY_SIMPLE_TYPE: TypeId = 1;

#[derive(Debug, Default)]
struct Type {
    base: Option<TypeId>,
    extends: bool,
    is_abstract: bool,
    block: Text,
    /// What it says of text, beyond what its base does.
    shape: Shape,
    facets: Vec<Facet>,
    complex: Option<Complex>,
}

#[derive(Debug, Default)]
enum Shape {
    #[default]
    Inherited,
    Builtin(&'static Builtin),
    List(TypeId),
    Union(Vec<TypeId>),
}

/// With all that it inherits.
#[derive(Debug, Clone, Default)]
struct Complex {
    has_simple_content: bool,
    is_mixed: bool,
    /// In sequence.
    particles: Vec<Particle>,
    attributes: Vec<Attribute>,
    other_attributes: Vec<Wildcard>,
}

#[derive(Debug, Clone, Default)]
struct Element {
    name: Name,
    kind: TypeId,
    is_nillable: bool,
    is_abstract: bool,
    block: Text,
    default: Option<Text>,
    fixed: Option<Text>,
    /// The element that it may stand in for.
    head: Option<ElementId>,
}

#[derive(Debug, Clone)]
struct Attribute {
    name: Name,
    kind: TypeId,
    is_required: bool,
    fixed: Option<Text>,
}

#[derive(Debug, Clone)]
struct Particle {
    least: usize,
    most: usize,
    term: Term,
}

#[derive(Debug, Clone)]
enum Term {
    Element(ElementId),
    Any(Wildcard),
    Sequence(std::sync::Arc<[Particle]>),
    Choice(std::sync::Arc<[Particle]>),
    All(std::sync::Arc<[Particle]>),
}

#[derive(Debug, Clone, Default)]
struct Wildcard {
    namespaces: Vec<Text>,
    /// Whether `namespaces` are the only ones that it takes, or the ones that it does not.
    is_list: bool,
    rigour: Rigour,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
enum Rigour {
    Strict,
    #[default]
    Lax,
    Skip,
}

impl Wildcard {
    fn takes(&self, name: &Name) -> bool {
        self.namespaces.contains(&name.namespace) == self.is_list
    }
}
