//! An instance of a declaration, for a person to fill in.

use super::builtin::Atom;
use super::facets::Facet;
use super::{Element, Particle, Schemas, Shape, Term, TypeId};
use crate::{Builder, Name, Result, Text, Xml, deeper, text};

/// After this many elements, what is optional is left out.
const GENEROUS: usize = 200;
/// And after this many, everything.
const MOST: usize = 10_000;

pub(super) fn sample(schemas: &Schemas, element: &Element) -> Result<Xml> {
    let place = Xml::element(Name::new("", "sample"), "")?;
    let mut sampler = Sampler { schemas, place, out: Builder::new(), open: Vec::new(), visited: 0 };
    sampler.element(element)?;
    sampler.out.finish()
}

struct Sampler<'s> {
    schemas: &'s Schemas,
    /// Where values are tried out.
    place: Xml,
    out: Builder,
    open: Vec<TypeId>,
    visited: usize,
}

impl Sampler<'_> {
    fn element(&mut self, element: &Element) -> Result<()> {
        let complex = self.schemas.complex(element.kind);
        self.out.start(element.name.clone())?;
        for attribute in complex.iter().flat_map(|complex| &complex.attributes) {
            self.out.attribute(
                &attribute.name,
                &attribute.fixed.clone().unwrap_or_else(|| self.value(attribute.kind)),
            )?;
        }
        match complex.filter(|complex| !complex.has_simple_content) {
            Some(complex) => {
                self.open.push(element.kind);
                deeper(|| complex.particles.iter().try_for_each(|particle| self.particle(particle)))?;
                self.open.pop();
            }
            None => self.out.text(
                &element
                    .fixed
                    .clone()
                    .or(element.default.clone())
                    .unwrap_or_else(|| self.value(element.kind)),
            )?,
        }
        self.out.end();
        Ok(())
    }

    /// Whether it leads to a type that is being written.
    fn recurs(&self, particle: &Particle) -> bool {
        match &particle.term {
            Term::Element(element) => self.open.contains(&self.schemas.elements[*element].kind),
            Term::Sequence(inner) | Term::All(inner) => {
                inner.iter().any(|each| each.least > 0 && self.recurs(each))
            }
            Term::Choice(inner) => inner.iter().all(|each| self.recurs(each)),
            Term::Any(_) => false,
        }
    }

    fn particle(&mut self, particle: &Particle) -> Result<()> {
        let is_shown = self.visited < GENEROUS && !self.recurs(particle);
        for _ in 0..particle.least.max(is_shown.into()).min(particle.most) {
            self.visited += 1;
            match &particle.term {
                _ if self.visited > MOST || self.open.len() > crate::limits::SCHEMA_DEPTH => break,
                Term::Element(element) => self.element(&self.schemas.elements[*element])?,
                Term::Sequence(inner) | Term::All(inner) => {
                    inner.iter().try_for_each(|each| self.particle(each))?
                }
                Term::Choice(inner) => inner
                    .iter()
                    .min_by_key(|each| self.recurs(each))
                    .map_or(Ok(()), |first| self.particle(first))?,
                Term::Any(_) => {}
            }
        }
        Ok(())
    }

    /// The first valid one among what the type suggests. Nothing is made to fit a pattern.
    fn value(&self, kind: TypeId) -> Text {
        let plain = match self.schemas.shape(kind) {
            Shape::Builtin(builtin) => builtin.sample.into(),
            Shape::List(item) => self.value(*item),
            Shape::Union(members) => members.first().map(|&member| self.value(member)).unwrap_or_default(),
            Shape::Inherited => Text::new(),
        };
        let suggested = self.schemas.facets(kind).flat_map(|facet| match facet {
            Facet::Choices(choices) => choices.iter().map(|(_, written)| written.clone()).collect(),
            Facet::Bound { limit: Atom::Decimal(limit), written, .. } => {
                vec![written.clone(), text!("{}", limit + 1), text!("{}", limit - 1)]
            }
            Facet::Bound { written, .. } => vec![written.clone()],
            Facet::Count { limit, .. } => vec!["x".repeat(MOST.min(*limit)).into()],
            Facet::Spacing(_) | Facet::Patterns(_) => Vec::new(),
        });
        let mut candidates = [plain.clone()].into_iter().chain(suggested);
        candidates.find(|text| self.schemas.read(kind, text, self.place.root()).is_ok()).unwrap_or(plain)
    }
}
