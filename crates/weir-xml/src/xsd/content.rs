//! Whether the children of an element come as its type says. It follows every reading at once, as a set of
//! how many children have been taken, so it never backtracks.

use std::collections::BTreeSet;
use std::iter::successors;

use super::{ElementId, Particle, Rigour, Schemas, Term};
use crate::{Name, Node, Result, Spend, Text, deeper, text, words};

type Positions = BTreeSet<usize>;

/// What a child was taken as.
#[derive(Clone, Copy)]
pub(super) enum Role {
    Element(ElementId),
    Any(Rigour),
}

pub(super) struct Matcher<'m, 'a> {
    schemas: &'m Schemas,
    children: &'m [Node<'a>],
    spend: Spend<'m>,
    /// For the children that some reading has taken.
    pub roles: Vec<Role>,
    /// What would have been taken after those.
    expected: Vec<&'m Term>,
}

impl<'m, 'a> Matcher<'m, 'a> {
    pub(super) fn new(schemas: &'m Schemas, children: &'m [Node<'a>], spend: Spend<'m>) -> Self {
        Self { schemas, children, spend, roles: Vec::new(), expected: Vec::new() }
    }

    /// What is wrong, if anything.
    pub(super) fn run(&mut self, particles: &'m [Particle]) -> Result<Option<Text>> {
        if self.sequence(particles, Positions::from([0]))?.contains(&self.children.len()) {
            return Ok(None);
        }
        let name = |term: &&Term| match term {
            Term::Element(element) => format!("<{}>", self.schemas.elements[*element].name),
            _ => "an element of an allowed namespace".to_owned(),
        };
        let expected = self.expected.iter().take(10).map(name).collect::<Vec<_>>().join(" or ");
        Ok(Some(match self.children.get(self.roles.len()) {
            Some(child) if expected.is_empty() => text!("<{}> is not expected here", child.name()),
            Some(child) => text!("expected {expected}, not <{}>", child.name()),
            None => text!("{expected} is missing"),
        }))
    }

    fn sequence(&mut self, particles: &'m [Particle], from: Positions) -> Result<Positions> {
        particles.iter().try_fold(from, |from, particle| self.repeat(particle, from))
    }

    fn repeat(&mut self, particle: &'m Particle, mut from: Positions) -> Result<Positions> {
        let mut reached = if particle.least == 0 { from.clone() } else { Positions::new() };
        let mut count = 0;
        while count < particle.most && !from.is_empty() {
            count += 1;
            (self.spend)(from.len() as u64)?;
            let mut next = deeper(|| self.once(&particle.term, &from))?;
            if count >= particle.least || next == from {
                next.retain(|&position| reached.insert(position));
            }
            from = next;
        }
        Ok(reached)
    }

    fn once(&mut self, term: &'m Term, from: &Positions) -> Result<Positions> {
        Ok(match term {
            Term::Element(_) | Term::Any(_) => {
                from.iter().filter(|&&at| self.take(term, at)).map(|at| at + 1).collect()
            }
            Term::Sequence(particles) => self.sequence(particles, from.clone())?,
            Term::Choice(particles) => {
                let mut reached = Positions::new();
                for particle in particles.iter() {
                    reached.extend(self.repeat(particle, from.clone())?);
                }
                reached
            }
            Term::All(particles) => from.iter().filter_map(|&at| self.all(particles, at)).collect(),
        })
    }

    fn all(&mut self, particles: &'m [Particle], mut at: usize) -> Option<usize> {
        let mut left: Vec<_> = particles.iter().filter(|particle| particle.most > 0).collect();
        while let Some(taken) = left.iter().position(|particle| self.take(&particle.term, at)) {
            left.remove(taken);
            at += 1;
        }
        left.iter().all(|particle| particle.least == 0).then_some(at)
    }

    fn take(&mut self, term: &'m Term, at: usize) -> bool {
        let role = self.children.get(at).and_then(|child| match term {
            Term::Element(element) => self.standing_for(*element, child.name()).map(Role::Element),
            Term::Any(wildcard) => wildcard.takes(child.name()).then_some(Role::Any(wildcard.rigour)),
            _ => None,
        });
        if at == self.roles.len() {
            match role {
                Some(role) => {
                    self.roles.push(role);
                    self.expected.clear();
                }
                None => self.expected.push(term),
            }
        }
        role.is_some()
    }

    /// `wanted` itself, or the member of its substitution group, that is called `name`.
    fn standing_for(&self, wanted: ElementId, name: &Name) -> Option<ElementId> {
        let Schemas { elements, named_elements, .. } = self.schemas;
        if elements[wanted].name == *name {
            return Some(wanted);
        }
        let member = *named_elements.get(name)?;
        let is_member = successors(Some(member), |&each| elements[each].head).any(|head| head == wanted);
        let is_blocked = words(&elements[wanted].block).any(|word| word == "substitution" || word == "#all");
        (is_member && !is_blocked && self.schemas.may_replace(elements[member].kind, &elements[wanted]))
            .then_some(member)
    }
}
