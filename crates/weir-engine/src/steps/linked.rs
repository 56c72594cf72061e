//! Links, on any step inside a `parallel`: waits for those that enter it, and sets those that leave.

use weir_model::step::Link;
use weir_model::{Code, Expression, Name};
use weir_value::{Fault, Object, Text, code, text};

use super::Progress;
use crate::compile::{Compiler, Ends, Formula, LinkRef};
use crate::program::NodeId;
use crate::run::{Attempt, Machine, Next, Outcome, Overlay};

/// Its progress is the position of the link that it waits for, or `None` while the step runs.
#[derive(Debug)]
pub(crate) struct Linked {
    incoming: Vec<(LinkRef, Option<Text>)>,
    join: Option<Formula>,
    suppresses_failure: bool,
    /// Each with the name of its target, and its condition.
    outgoing: Vec<(LinkRef, Text, Option<Formula>)>,
    /// Its own outgoing links, and those of every step inside it.
    leaving: Vec<LinkRef>,
    body: NodeId,
}

impl Linked {
    pub(super) fn wrap(
        compiler: &mut Compiler<'_, '_>,
        join: Option<&Expression>,
        ends: Ends,
        leaving: Vec<LinkRef>,
        body: NodeId,
    ) -> NodeId {
        let name_of = |link: Link| link.name.map(|name| name.value);
        let incoming: Vec<_> =
            ends.incoming.into_iter().map(|(link, declared)| (link, name_of(declared))).collect();
        let join = join.map(|join| compile_join(compiler, join, &incoming));
        if incoming.is_empty() && leaving.is_empty() {
            return body;
        }
        let transition = |(link, declared): &(LinkRef, Link)| {
            (
                *link,
                declared.to.value.clone(),
                declared.condition.as_ref().map(|test| compiler.expression(test)),
            )
        };
        let outgoing = ends.outgoing.iter().map(transition).collect();
        let suppresses_failure = compiler.within.suppressed_join_failure;
        compiler.add("links", Self { incoming, join, suppresses_failure, outgoing, leaving, body })
    }

    pub(super) fn start(&self, machine: &mut Machine<'_>) -> Attempt {
        self.resume(machine, Some(0), Outcome::Done)
    }

    pub(super) fn resume(
        &self,
        machine: &mut Machine<'_>,
        awaited: Option<usize>,
        outcome: Outcome,
    ) -> Attempt {
        match (awaited, outcome) {
            (Some(position), Outcome::Done) if !machine.fiber.is_stopping() => self.enter(machine, position),
            (Some(_), _) => Ok(Next::End(Outcome::Cancelled)),
            (None, outcome) => self.leave(machine, outcome),
        }
    }

    /// The links before `first` are known to be set.
    fn enter(&self, machine: &mut Machine<'_>, first: usize) -> Attempt {
        for (position, &(link, _)) in self.incoming.iter().enumerate().skip(first) {
            if machine.link_value(link).is_none() {
                machine.push(Progress::Linked(Some(position)));
                return Ok(machine.await_link(link));
            }
        }
        if self.incoming.is_empty() || self.join_holds(machine)? {
            machine.enter(Progress::Linked(None), self.body)
        } else if self.suppresses_failure {
            self.leave(machine, Outcome::Skipped)
        } else {
            let message = text!(
                "the join of `{}` is false, and `suppressJoinFailure` is not set",
                machine.site().place.label()
            );
            Err(machine.fail(Fault::new(code::JOIN_FAILURE, message)))
        }
    }

    fn join_holds(&self, machine: &mut Machine<'_>) -> Attempt<bool> {
        let Some(join) = &self.join else {
            return Ok(self.incoming.iter().any(|&(link, _)| machine.link_value(link) == Some(true)));
        };
        // Outermost first, so that the link of an inner `parallel` hides one of the same name.
        let named = self
            .incoming
            .iter()
            .rev()
            .filter_map(|(link, name)| Some((name.as_ref()?, machine.link_value(*link))));
        let values: Object = named.collect();
        join.expr.test(&Overlay { values, machine }).map_err(|fault| machine.fail_at(fault, join.span))
    }

    fn leave(&self, machine: &mut Machine<'_>, outcome: Outcome) -> Attempt {
        if let Outcome::Done = outcome {
            for (link, _, condition) in &self.outgoing {
                let value = condition.as_ref().map_or(Ok(true), |condition| machine.test(condition))?;
                machine.set_link(*link, value);
            }
            machine.note_detail("links", |machine| {
                let links = self.outgoing.iter().map(|(link, to, _)| (to, machine.link_value(*link)));
                links.collect::<Object>().into()
            });
        }
        if outcome.is_good() {
            machine.kill_links(&self.leaving);
        }
        Ok(Next::End(outcome))
    }
}

fn compile_join(
    compiler: &mut Compiler<'_, '_>,
    join: &Expression,
    incoming: &[(LinkRef, Option<Text>)],
) -> Formula {
    let names: std::collections::BTreeSet<&Text> =
        incoming.iter().filter_map(|(_, name)| name.as_ref()).collect();
    let formula = compiler.detached_expression(join);
    let report = &mut compiler.report;
    if incoming.is_empty() {
        report.add(Code::BadJoin, formula.span, "no link leads to this step, so it has nothing to join");
    } else if !formula.expr.is_logic() {
        report.add(
            Code::BadJoin,
            formula.span,
            "a `join` may use only the names of links, `&&`, `||`, `!`, `==` and `!=`",
        );
    } else {
        for (name, at) in
            formula.expr.variables().into_iter().filter(|(name, _)| !name.is_empty() && !names.contains(name))
        {
            let name = Name::new(name, report.source.span_within(&join.0, at));
            report.add_unknown(
                Code::BadJoin,
                &name,
                text!("no link named `{name}` leads to this step"),
                &names,
            );
        }
    }
    formula
}
