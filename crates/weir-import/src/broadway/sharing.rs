//! The copies of a value that grows in a loop.
//!
//! A value grows in place only while nothing else holds it. A copy that is certain to be made again
//! before anything reads it is therefore let go of just before the value grows.

use std::ops::Range;

use weir_value::Text;

use super::actors::script;
use super::diagram::{Actor, Role};
use super::nashorn;
use super::translate::Translator;
use crate::write::member;

impl Translator<'_, '_> {
    /// The places that hold what `grower` gave on `port` in the pass before.
    pub(super) fn copies(&mut self, grower: usize, port: &str) -> Vec<Text> {
        let (mut copies, mut holders) = (Vec::new(), vec![(grower, Text::from(port))]);
        while let Some((holder, port)) = holders.pop() {
            let own = self.variables.place(holder, &port);
            let externals =
                self.diagram.actors[holder].externals.iter().filter(|external| external.port.value == port);
            let externals =
                externals.filter(|external| holder == grower || !self.variables.is_read(&external.name));
            copies
                .extend(externals.map(|external| member("$", &external.name)).filter(|place| *place != own));
            for &reader in self.passed_on_by.get(&(holder, port)).into_iter().flatten() {
                if self.is_sure_to_follow(grower, reader)
                    && !self.variables.may_be_read_as_argument(reader, "value")
                {
                    copies.push(self.variables.place(reader, "value"));
                    holders.push((reader, "value".into()));
                }
            }
        }
        copies.sort();
        copies.dedup();
        copies
    }

    fn is_sure_to_follow(&self, earlier: usize, later: usize) -> bool {
        let diagram = self.diagram;
        let (first, last) = (diagram.level_of(earlier), diagram.level_of(later));
        let actors = |stages: &Range<usize>| stages.clone().flat_map(|stage| diagram.actors_of(stage));
        let diverts = |actor: &Actor| {
            matches!(actor.role, Role::Handler(_))
                || actor.is("LoopStop")
                || actor.is("LoopSkip")
                || script::mentions(actor, nashorn::LOOP)
        };
        let is_straight = |level: usize| {
            let stages = &diagram.levels[level];
            stages.len() == 1
                && self.loops.innermost(level) == self.loops.innermost(first)
                && actors(stages).all(|actor| actor.role == Role::Plain)
        };
        (first < last || diagram.actors[earlier].stage == diagram.actors[later].stage)
            && diagram.actors[earlier].role == Role::Plain
            && (first + 1..=last).all(is_straight)
            && !diagram.levels[first..=last].iter().flat_map(actors).any(diverts)
    }
}

/// The output that a `Const` actor does nothing but pass on.
pub(super) fn passed_on(actor: &Actor) -> Option<(usize, Text)> {
    match &actor.input("value").filter(|_| actor.is("Const"))?.links[..] {
        [link] if link.is_plain() => Some((link.actor?, link.port.value.clone())),
        _ => None,
    }
}
