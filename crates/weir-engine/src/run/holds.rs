//! The keys that a run has made its own.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use weir_value::Text;

use super::{Machine, ScopeId};
use crate::{Effect, Subscription};

/// By the scope whose end gives it up, if any does, and the key: the number of its subscription.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Holds(BTreeMap<(Option<ScopeId>, Text), u64>);

impl Holds {
    pub(super) fn subscriptions(&self) -> impl Iterator<Item = Subscription> {
        self.0.iter().map(|((_, key), &number)| holding(number, key.clone()))
    }

    pub(super) fn release_all(&mut self, effects: &mut Vec<Effect>) {
        effects.extend(std::mem::take(&mut self.0).into_values().map(Effect::Unsubscribe));
    }
}

fn holding(number: u64, key: Text) -> Subscription {
    Subscription { number, signal: Text::new(), key }
}

impl Machine<'_> {
    pub(crate) fn hold(&mut self, key: Text, variable: Option<&Text>) {
        let scope = variable.and_then(|name| self.run.scopes.declaring(self.fiber.scope, name));
        let place = (scope, key);
        if !self.run.holds.0.contains_key(&place) {
            let number = self.run.next_serial();
            self.effects.push(Effect::Subscribe(holding(number, place.1.clone())));
            self.run.holds.0.insert(place, number);
        }
    }

    /// Gives up the keys that are held with a variable of the current scope.
    #[inline]
    pub(crate) fn release_holds(&mut self) {
        if !self.run.holds.0.is_empty() {
            let ending = Some(self.fiber.scope);
            let released = self.run.holds.0.extract_if(.., |(scope, _), _| *scope == ending);
            self.effects.extend(released.map(|(_, number)| Effect::Unsubscribe(number)));
        }
    }
}
