//! Reading a text as a value of a simple type.

use super::builtin::{Atom, Spacing};
use super::facets::Facet;
use super::{Schemas, Shape, TypeId};
use crate::{Node, Text, text, words};

impl Schemas {
    /// Fails with what is wrong with the text.
    pub(super) fn read(&self, kind: TypeId, text: &str, place: Node<'_>) -> Result<Atom, Text> {
        let shape = self.shape(kind);
        let stated = self
            .facets(kind)
            .find_map(|facet| if let Facet::Spacing(spacing) = facet { Some(*spacing) } else { None });
        let spacing = match shape {
            Shape::Builtin(builtin) => builtin.spacing(),
            Shape::List(_) => Spacing::Collapse,
            Shape::Union(_) | Shape::Inherited => Spacing::Preserve,
        };
        let text = stated.unwrap_or(spacing).apply(text);
        let value = match shape {
            Shape::Inherited => Atom::Text(text.as_ref().into()),
            Shape::Builtin(builtin) => builtin
                .read(&text, place)
                .ok_or_else(|| text!("`{text:.40}` is not a valid {}", builtin.name))?,
            Shape::List(item) => {
                Atom::List(words(&text).map(|word| self.read(*item, word, place)).collect::<Result<_, _>>()?)
            }
            Shape::Union(members) => {
                let value = members.iter().find_map(|&member| self.read(member, &text, place).ok());
                value.ok_or_else(|| text!("`{text:.40}` fits none of the types of its union"))?
            }
        };
        match self.facets(kind).find_map(|facet| facet.objection(&text, &value)) {
            Some(wanted) => Err(text!("`{text:.40}` must {wanted}")),
            None => Ok(value),
        }
    }

    pub(super) fn shape(&self, kind: TypeId) -> &Shape {
        let mut shapes = self.lineage(kind).map(|kind| &self.types[kind].shape);
        shapes.find(|shape| !matches!(shape, Shape::Inherited)).unwrap_or(&Shape::Inherited)
    }

    /// Its own first.
    pub(super) fn facets(&self, kind: TypeId) -> impl Iterator<Item = &Facet> {
        self.lineage(kind).flat_map(|kind| &self.types[kind].facets)
    }
}
