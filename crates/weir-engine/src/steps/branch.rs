//! The `branch` step.

use std::collections::BTreeMap;

use weir_model::{Expression, step};
use weir_value::Text;

use super::Progress;
use super::sequence::end_parent;
use crate::compile::{Compiler, Formula, LinkRef};
use crate::program::NodeId;
use crate::run::{Attempt, Machine, Next, Outcome};

#[derive(Debug)]
pub(crate) struct Branch {
    choice: Choice,
    default: Option<usize>,
    cases: Vec<NodeId>,
    /// The links that leave a case, with its position.
    links_leaving: Vec<(usize, LinkRef)>,
}

/// Leads to the position of a case.
#[derive(Debug)]
enum Choice {
    ByValue(Formula, BTreeMap<Text, usize>),
    ByCondition(Vec<(Formula, usize)>),
}

impl Branch {
    pub(super) fn compile(compiler: &mut Compiler<'_, '_>, branch: &step::Branch) -> Self {
        let mut choice = match branch.switch.as_ref().filter(|switch| !switch.0.is_empty()) {
            Some(switch) => Choice::ByValue(compiler.computed_template(&switch.0), BTreeMap::new()),
            None => Choice::ByCondition(Vec::new()),
        };
        let (mut default, mut links_leaving) = (None, Vec::new());
        let cases =
            compiler.side_by_side(branch.cases.iter().enumerate(), |compiler, (position, (key, steps))| {
                match &mut choice {
                    _ if key.value == "$default" => default = Some(position),
                    Choice::ByValue(_, cases) => cases.extend([(key.value.clone(), position)]),
                    Choice::ByCondition(cases) => {
                        cases.push((compiler.expression(&Expression(key.clone())), position))
                    }
                }
                let case = format_args!("cases[{position}]");
                let (body, leaving) = compiler.with_links_leaving(|compiler| {
                    compiler.inside(|within| within.a_parent = true, |compiler| compiler.block(case, steps))
                });
                links_leaving.extend(leaving.into_iter().map(|link| (position, link)));
                body
            });
        Self { choice, default, cases, links_leaving }
    }

    pub(super) fn start(&self, machine: &mut Machine<'_>) -> Attempt {
        let chosen = self.choose(machine)?.or(self.default);
        for &(_, link) in self.links_leaving.iter().filter(|(case, _)| Some(*case) != chosen) {
            machine.set_link(link, false);
        }
        chosen.map_or(Ok(Next::DONE), |case| machine.enter(Progress::Branch(()), self.cases[case]))
    }

    pub(super) fn resume(&self, _: &mut Machine<'_>, (): (), outcome: Outcome) -> Attempt {
        Ok(end_parent(outcome))
    }

    fn choose(&self, machine: &Machine<'_>) -> Attempt<Option<usize>> {
        match &self.choice {
            Choice::ByValue(switch, cases) => Ok(cases.get(&machine.text(switch)?).copied()),
            Choice::ByCondition(cases) => machine.first_true(cases),
        }
    }
}
