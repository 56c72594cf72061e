//! The `branch` step.

use std::collections::BTreeMap;

use weir_model::{Expression, step};
use weir_value::Text;

use super::Progress;
use super::sequence::end_parent;
use crate::compile::{Compiler, Formula};
use crate::program::NodeId;
use crate::run::{Attempt, Machine, Next, Outcome};

#[derive(Debug)]
pub(crate) struct Branch {
    cases: Cases,
    default: Option<NodeId>,
}

#[derive(Debug)]
enum Cases {
    ByValue(Formula, BTreeMap<Text, NodeId>),
    ByCondition(Vec<(Formula, NodeId)>),
}

impl Branch {
    pub(super) fn compile(compiler: &mut Compiler<'_, '_>, branch: &step::Branch) -> Self {
        let mut cases = match branch.switch.as_ref().filter(|switch| !switch.0.is_empty()) {
            Some(switch) => Cases::ByValue(compiler.computed_template(&switch.0), BTreeMap::new()),
            None => Cases::ByCondition(Vec::new()),
        };
        let mut default = None;
        for (position, (key, steps)) in branch.cases.iter().enumerate() {
            let case = format_args!("cases[{position}]");
            let body =
                compiler.inside(|within| within.a_parent = true, |compiler| compiler.block(case, steps));
            match &mut cases {
                _ if key.value == "$default" => default = Some(body),
                Cases::ByValue(_, cases) => cases.extend([(key.value.clone(), body)]),
                Cases::ByCondition(cases) => {
                    cases.push((compiler.expression(&Expression(key.clone())), body))
                }
            }
        }
        Self { cases, default }
    }

    pub(super) fn start(&self, machine: &mut Machine<'_>) -> Attempt {
        match self.matching_case(machine)?.or(self.default) {
            Some(body) => machine.enter(Progress::Branch(()), body),
            None => Ok(Next::DONE),
        }
    }

    pub(super) fn resume(&self, _: &mut Machine<'_>, (): (), outcome: Outcome) -> Attempt {
        Ok(end_parent(outcome))
    }

    fn matching_case(&self, machine: &Machine<'_>) -> Attempt<Option<NodeId>> {
        match &self.cases {
            Cases::ByValue(switch, cases) => Ok(cases.get(&machine.text(switch)?).copied()),
            Cases::ByCondition(cases) => cases
                .iter()
                .find_map(|(test, body)| machine.test(test).map(|holds| holds.then_some(*body)).transpose())
                .transpose(),
        }
    }
}
