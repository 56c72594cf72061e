//! From a diagram to a flow: its signature, its stages and their loops.

use std::collections::{BTreeMap, BTreeSet};

use weir_model::step::{self, Exit, ExitFrom, OnError, Sequence, StageCondition, StageLoop};
use weir_model::{Code, Declared, Entries, Expression, Flow, Name, Report, Signature, Span, Step, Type};
use weir_value::{Text, code, text};

use super::actors::{control, fabric, script};
use super::call::{self, Call, Work, assign, when};
use super::diagram::{Diagram, Role};
use super::loops::Loops;
use super::project::Project;
use super::term::{Kind, Term};
use super::variables::{Purpose, Variables};
use super::{nashorn, sharing};
use crate::write::member;

pub(super) struct Translator<'a, 'n> {
    pub diagram: &'a Diagram,
    pub loops: &'a Loops,
    pub project: &'a mut Project<'n>,
    pub report: &'a mut Report,
    pub variables: Variables<'a>,
    /// The actors of each name, in order.
    pub named: BTreeMap<&'a Text, Vec<usize>>,
    /// For each output so far: its kind, and whether it may be null once its actor has run.
    pub kinds: BTreeMap<(usize, Text), (Kind, bool)>,
    /// For an output, the `Const` actors that pass it on.
    pub passed_on_by: BTreeMap<(usize, Text), Vec<usize>>,
    /// The actors that a `ResetActors` may name.
    pub resettable: BTreeSet<usize>,
    /// The first values of the variables that do not start as null.
    pub initial: BTreeMap<Purpose, Term>,
    /// The arguments that scripts are seen to set.
    pub set_by_scripts: Vec<Name>,
    pub has_session: bool,
}

pub(super) fn flow(diagram: &Diagram, project: &mut Project<'_>, report: &mut Report) -> Flow {
    let loops = &Loops::of(diagram, report);
    let (mut named, mut passed_on_by) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, Vec<_>>::new());
    for (position, actor) in diagram.actors.iter().enumerate() {
        named.entry(&actor.name.value).or_default().push(position);
        sharing::passed_on(actor)
            .into_iter()
            .for_each(|port| passed_on_by.entry(port).or_default().push(position));
    }
    let in_scripts =
        (0..diagram.actors.len()).flat_map(|actor| script::earlier_actors(diagram, &named, actor));
    let mut translator = Translator {
        diagram,
        loops,
        has_session: project.needs_session(diagram),
        project,
        report,
        variables: Variables::plan(diagram, loops, in_scripts.collect()),
        resettable: diagram
            .actors
            .iter()
            .flat_map(|actor| control::reset_by(diagram, &named, actor))
            .collect(),
        named,
        kinds: BTreeMap::new(),
        passed_on_by,
        initial: BTreeMap::new(),
        set_by_scripts: Vec::new(),
    };
    let span = diagram.stages.first().map_or((0..0).into(), |first| first.name.span);
    let steps = if diagram.stages.is_empty() { Vec::new() } else { translator.steps(span) };
    Flow {
        description: diagram.description.clone(),
        pipeline: translator.signature(span),
        steps,
        ..Flow::default()
    }
}

impl Translator<'_, '_> {
    fn signature(&self, span: Span) -> Signature {
        let session = self.has_session.then(|| Name::new(fabric::SESSION, span));
        let declare = |names: &mut dyn Iterator<Item = &Name>| {
            let mut seen = BTreeSet::new();
            let names = names.cloned().chain(session.clone()).filter(|name| seen.insert(name.value.clone()));
            Some(names.map(|name| (name, Declared { kind: Type::Any, optional: true })).collect())
        };
        let running = self.diagram.actors.iter().filter(|actor| !actor.is_disabled);
        let results = running.flat_map(|actor| &actor.externals).map(|external| &external.name);
        Signature {
            input: declare(&mut self.diagram.arguments()),
            output: declare(&mut results.chain(&self.set_by_scripts)),
        }
    }

    fn steps(&mut self, span: Span) -> Vec<Step> {
        let levels = self.diagram.levels.iter();
        let levels = levels.map(|stages| stages.clone().map(|stage| self.stage(stage)).collect()).collect();
        let loops = (0..self.loops.all.len()).map(|position| self.stage_loop(position)).collect();
        let stages = Step::new(step::Stages { levels, loops }, span);

        let drop: Vec<_> =
            self.variables.borrowed_outputs().map(|name| Name::new(member("$", name), span)).collect();
        let clear = (!drop.is_empty()).then(|| Step::new(step::Map { drop, ..Default::default() }, span));
        let steps = clear.into_iter().chain([stages]).collect();

        let declare = |(purpose, name)| {
            (Name::new(name, span), self.initial.get(purpose).unwrap_or(&Term::null()).to_node(span))
        };
        let variables: Entries<_> = self.variables.declared().map(declare).collect();
        if variables.is_empty() {
            steps
        } else {
            vec![Step::new(step::Scope { variables, steps, ..Default::default() }, span)]
        }
    }

    fn stage_loop(&mut self, position: usize) -> StageLoop {
        let (diagram, each) = (self.diagram, &self.loops.all[position]);
        let stage_on = |level: usize| diagram.stages[diagram.levels[level].start].name.clone();
        StageLoop {
            from: stage_on(each.levels.start),
            to: each.is_closed.then(|| stage_on(each.levels.end - 1)),
            items: self.rows(position).to_node(each.span),
            item: Name::new(self.variables.name(Purpose::Pass(position, "item")), each.span),
            index: self
                .variables
                .existing(&Purpose::Pass(position, "index"))
                .map(|name| Name::new(name, each.span)),
        }
    }

    fn stage(&mut self, position: usize) -> step::Stage {
        let (diagram, stage) = (self.diagram, &self.diagram.stages[position]);
        let parents: BTreeSet<_> = stage.parents.iter().map(|parent| &parent.value).collect();
        let has_all_parents = stage.level > 0 && parents.len() == diagram.levels[stage.level - 1].len();
        let mut built = step::Stage {
            name: Some(stage.name.clone()),
            description: stage.remark.clone(),
            after: if has_all_parents { Vec::new() } else { stage.parents.clone() },
            is_else: stage.is_else,
            is_transactional: stage.is_transactional,
            ..Default::default()
        };
        let (mut exits, mut handler, mut may_be_unsupported) = (Vec::new(), None, false);
        for actor in stage.actors.clone().filter(|&actor| !diagram.actors[actor].is_disabled) {
            let span = diagram.actors[actor].name.span;
            let mut work = Call::translate(self, actor, exits.is_empty() && actor + 1 == stage.actors.end);
            may_be_unsupported |= work.may_be_unsupported;
            match &diagram.actors[actor].role {
                Role::Plain if stage.has_handler => built.steps.push(group(work.steps, span)),
                Role::Plain => built.steps.append(&mut work.steps),
                Role::Condition(port) => built.condition = Some(self.condition(actor, port, &mut work)),
                Role::Handler(port) => {
                    // What it asked of the loop in an earlier pass no longer holds.
                    work.exits.retain(|(_, test)| test.is_some());
                    if !work.exits.is_empty() {
                        let request = self.variables.name(Purpose::Of(actor, nashorn::LOOP_EXIT));
                        built.steps.insert(0, assign([(request, Term::null())], span));
                    }
                    handler = Some((actor, port, work.steps));
                }
            }
            exits.extend(work.exits.into_iter().map(|(from, test)| (from, test, span)));
            if stage.is_transactional && work.changes_files {
                let message = text!(
                    "a transaction covers only databases, so a later error does not take back what `{}` does",
                    diagram.actors[actor].name
                );
                self.report.add(Code::NoEffect, span, message);
            }
        }
        // A stop outranks a skip.
        exits.sort_by_key(|(from, ..)| *from == ExitFrom::Pass);
        built.steps.extend(exits.into_iter().map(|(from, test, span)| exit(from, test, span)));
        built.on_error =
            handler.map(|(actor, port, steps)| self.on_error(actor, port, steps, may_be_unsupported));
        built
    }

    fn condition(&mut self, actor: usize, port: &Name, work: &mut Work) -> StageCondition {
        let (mut steps, span) = (std::mem::take(&mut work.steps), self.diagram.actors[actor].name.span);
        let tested = self.variables.place(actor, port);
        // If the stage does not run, the loop hears of it here.
        for (from, test) in &work.exits {
            let test = test.as_ref().map_or_else(|| text!("!{tested}"), |test| text!("!{tested} && {test}"));
            steps.push(exit(*from, Some(test), span));
        }
        if !steps.last().is_some_and(|last| call::gives_first(last, &tested)) {
            steps.push(assign([(self.variables.name(Purpose::Shared("passed")), Term::any(tested))], span));
        }
        StageCondition::Step(Box::new(group(steps, span)))
    }

    /// No handler may hide that Weir left something undone.
    fn on_error(&mut self, actor: usize, port: &Name, steps: Vec<Step>, may_be_unsupported: bool) -> OnError {
        let always_resumes = self.diagram.actors[actor].is("ErrorFields");
        let answer = if always_resumes { "true".into() } else { self.variables.place(actor, port) };
        let test = |test: Text| {
            let test = if may_be_unsupported {
                text!("{test} && $$.error.code != '{}'", code::UNSUPPORTED)
            } else {
                test
            };
            Expression(Name::new(test, port.span))
        };
        let kind = self.kinds.get(&(actor, port.value.clone())).map_or(Kind::Any, |(kind, _)| *kind);
        let retry = (matches!(kind, Kind::Any | Kind::Text) && !always_resumes)
            .then(|| test(text!("{answer} == 'retry'")));
        OnError { steps, retry, resume: Some(test(answer)) }
    }
}

/// One step, for a handler to retry or pass over as a whole.
fn group(steps: Vec<Step>, span: Span) -> Step {
    match <[Step; 1]>::try_from(steps) {
        Ok([only]) => only,
        Err(steps) => Step::new(Sequence { steps, ..Default::default() }, span),
    }
}

pub(super) fn exit(from: ExitFrom, test: Option<Text>, span: Span) -> Step {
    let step = Step::new(Exit { from, ..Default::default() }, span);
    test.into_iter().fold(step, |step, test| when(&Term::any(test), step))
}
