//! The steps of a program, and the names by which a case refers to them.

use std::collections::{BTreeSet, HashMap};

use weir_engine::{Place, Program, Site};
use weir_model::{Role, Service};
use weir_value::{Text, text};

pub(crate) struct Steps {
    pub all: Vec<Step>,
    /// By flow and path.
    positions: HashMap<(Text, Text), usize>,
}

pub(crate) struct Step {
    pub place: Place,
    pub type_name: &'static str,
    /// Its own or, if it is a component, that of the component.
    pub name: Option<Text>,
    /// What it invokes, as that is written.
    pub service: Option<Text>,
    /// Names it if nothing else does: its path, after its flow unless that is the one under test.
    pub address: Text,
}

/// Positions in [`Steps`].
pub(crate) type Selection = BTreeSet<usize>;

/// `None` for a flow.
pub(crate) fn find_service(program: &Program, name: &str) -> Option<&'static Service> {
    program.defined_service(name).or_else(|| weir_services::find(name))
}

/// Whether it reaches nothing outside Weir, and so can run in any case.
pub(crate) fn is_inward(service: &str) -> bool {
    weir_services::find(service).is_some_and(|service| matches!(service.role, Role::Inward))
}

impl Step {
    /// Whether `inner` is this step, or lies within it.
    pub(crate) fn holds(&self, inner: &Self) -> bool {
        let rest = inner.place.path.strip_prefix(self.place.path.as_str());
        self.place.flow == inner.place.flow
            && rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    }
}

impl Steps {
    pub(crate) fn of(program: &Program) -> Self {
        let tested = program.files().next().map(|(file, _)| file.id());
        let step = |Site { place, type_name, service, .. }: &Site| {
            let is_this = |name: &&Text| place.path.ends_with(&*text!("components[{:?}]", name.as_str()));
            Step {
                place: place.clone(),
                type_name,
                name: place.name.as_ref().or(place.component.as_ref().filter(is_this)).cloned(),
                service: service.clone(),
                address: match tested.as_ref() == Some(&place.flow) {
                    true => place.path.clone(),
                    false => text!("{} {}", place.flow, place.path),
                },
            }
        };
        let all: Vec<_> = program.steps().map(step).collect();
        let positions = all.iter().map(|step| (step.place.flow.clone(), step.place.path.clone())).zip(0..);
        Self { positions: positions.collect(), all }
    }

    pub(crate) fn position(&self, flow: &Text, path: &Text) -> Option<usize> {
        self.positions.get(&(flow.clone(), path.clone())).copied()
    }

    pub(crate) fn names(&self) -> BTreeSet<&Text> {
        self.all.iter().flat_map(|step| &step.name).collect()
    }

    pub(crate) fn called(&self, name: &str) -> Selection {
        self.select(|step| step.name.as_deref() == Some(name) || step.address == name)
    }

    /// Those that are among `outer`, or lie within one of them.
    pub(crate) fn within(&self, outer: &Selection) -> Selection {
        self.select(|step| outer.iter().any(|&outer| self.all[outer].holds(step)))
    }

    pub(crate) fn select(&self, is_wanted: impl Fn(&Step) -> bool) -> Selection {
        (0..self.all.len()).filter(|&position| is_wanted(&self.all[position])).collect()
    }

    /// What a case writes to mean the step at `position` and no other.
    pub(crate) fn reference(&self, position: usize) -> &Text {
        let step = &self.all[position];
        step.name.as_ref().filter(|name| self.called(name).len() == 1).unwrap_or(&step.address)
    }
}
