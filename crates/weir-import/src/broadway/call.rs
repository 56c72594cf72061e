//! One actor on its way to being steps: what its row in the table has to work with.

use std::collections::{BTreeMap, BTreeSet};

use weir_model::step::{self, ExitFrom, Invoke, Map, Throw};
use weir_model::{Code, Content, Expression, Name, Span, Step, Template};
use weir_value::{Text, code, text};

use super::actors::{ActorType, Formula, State, errors};
use super::diagram::{Actor, Input, Role};
use super::links;
use super::term::{Cast, Kind, Term};
use super::translate::Translator;
use super::variables::Purpose;
use crate::write::{self, member};

/// What an actor comes to.
#[derive(Default)]
pub(super) struct Work {
    /// One has the actor's name.
    pub steps: Vec<Step>,
    /// What it asks of its loop once the stage is over, and if what holds.
    pub exits: Vec<(ExitFrom, Option<Text>)>,
    /// Whether it can fail with `unsupported`.
    pub may_be_unsupported: bool,
    pub changes_files: bool,
}

/// Why an actor cannot run.
pub(super) type Built = Result<(), Text>;

pub(super) struct Call<'c, 'a, 'n> {
    pub flow: &'c mut Translator<'a, 'n>,
    pub position: usize,
    pub actor: &'a Actor,
    pub built_in: &'static ActorType,
    pub span: Span,
    /// Whether nothing of its stage comes after it.
    pub is_last: bool,
    pub work: Work,
}

impl<'a> Call<'_, 'a, '_> {
    pub(super) fn translate(flow: &mut Translator<'a, '_>, position: usize, is_last: bool) -> Work {
        let actor = &flow.diagram.actors[position];
        let span = actor.name.span;
        let work = actor.built_in.clone().and_then(|built_in| {
            let mut call = Call { flow, position, actor, built_in, span, is_last, work: Work::default() };
            call.prepare();
            (built_in.build)(&mut call)?;
            Ok(call.finish())
        });
        work.unwrap_or_else(|reason| {
            let message = text!("`{}` cannot run: {reason}", actor.name);
            flow.report.add(Code::CannotRun, actor.type_name.span, &message);
            let mut steps = vec![named(actor, write::throw(code::UNSUPPORTED, &message, None, span))];
            // They are never reached, but say what the flow would give.
            let kept_there = actor.externals.iter().filter_map(|external| {
                let place = flow.variables.place(position, &external.port);
                (place == member("$", &external.name)).then(|| (place, Term::null()))
            });
            let kept_there: BTreeMap<_, _> = kept_there.collect();
            steps.extend((!kept_there.is_empty()).then(|| assign(kept_there, span)));
            steps.extend(hand_out(flow, position));
            Work { steps, may_be_unsupported: true, ..Work::default() }
        })
    }

    fn prepare(&mut self) {
        let (position, span) = (self.position, self.span);
        for input in
            self.dynamic_inputs().filter(|input| !self.built_in.has_dynamic_inputs && input.is_connected())
        {
            let message = text!(
                "Weir's `{}` actor has no input `{}`, so it has no effect",
                self.built_in.name,
                input.name
            );
            self.flow.report.add(Code::NoEffect, input.name.span, message);
        }
        if self.built_in.state != State::None && self.may_repeat() {
            self.clear_state_when_asked();
        }
        let variables = &self.flow.variables;
        let is_read = variables.is_exposed(position)
            || (self.in_loop().is_some() && !variables.linked(position).is_empty());
        let may_be_passed_over =
            self.flow.diagram.stage_of(position).has_handler && !matches!(self.actor.role, Role::Handler(_));
        let mut notes = Vec::new();
        if may_be_passed_over && is_read && !self.actor.accumulates() {
            notes.push((self.variable(Purpose::Actor(position)), Term::of(weir_value::Object::new())));
        }
        let label = Term::of(self.flow.turn_label(position));
        notes.extend(
            self.flow.variables.turn_markers(position).into_iter().map(|marker| (marker, label.clone())),
        );
        if !notes.is_empty() {
            self.add(assign(notes, span));
        }
    }

    fn clear_state_when_asked(&mut self) {
        let (mut tests, mut cleared) = (Vec::new(), Vec::new());
        if self.actor.resets_on_first_pass && self.in_loop().is_some() {
            tests.push(text!("{} == 0", self.pass_index()));
        }
        if self.flow.resettable.contains(&self.position) {
            let request = self.variable(Purpose::Of(self.position, "reset"));
            tests.push(request.clone());
            cleared.push((request, Term::of(false)));
        }
        if !tests.is_empty() {
            let state = if self.actor.accumulates() {
                self.place(self.built_in.outputs[0].name)
            } else {
                self.state()
            };
            cleared.insert(0, (state, Term::null()));
            self.add(when(&Term::any(tests.join(" || ")), assign(cleared, self.span)));
        }
    }

    fn finish(mut self) -> Work {
        // A note that it ran need not be a step of its own.
        if let [notes, own] = &mut self.work.steps[..]
            && !self.flow.diagram.stage_of(self.position).has_handler
            && notes.common.name.is_none()
            && notes.common.condition.is_none()
            && let (step::Kind::Map(notes), step::Kind::Map(own)) = (&mut notes.kind, &mut own.kind)
        {
            own.set.0.append(&mut notes.set.0);
            self.work.steps.remove(0);
        }
        self.work.steps.extend(hand_out(self.flow, self.position));
        self.work
    }

    pub(super) fn in_loop(&self) -> Option<usize> {
        self.flow.loops.innermost(self.flow.diagram.level_of(self.position))
    }

    /// Whether it can run more than once in a run of its flow.
    pub(super) fn may_repeat(&self) -> bool {
        self.in_loop().is_some() || matches!(self.actor.role, Role::Handler(_))
    }

    /// Outside a loop, 0.
    pub(super) fn pass_index(&mut self) -> Term {
        self.in_loop().map_or(Term::of(0), |inner| {
            Term::new(self.variable(Purpose::Pass(inner, "index")), Kind::Integer)
        })
    }

    pub(super) fn variable(&mut self, purpose: Purpose) -> Text {
        self.flow.variables.name(purpose)
    }

    /// The variable for what the actor keeps between its runs, if that is not its first output.
    pub(super) fn state(&mut self) -> Text {
        self.variable(Purpose::Of(self.position, "state"))
    }

    /// The path of one of its outputs.
    pub(super) fn place(&mut self, port: &str) -> Text {
        self.flow.variables.place(self.position, port)
    }

    /// The outputs that something reads by name.
    pub(super) fn read_outputs(&self) -> BTreeSet<Text> {
        let mut ports = self.flow.variables.linked(self.position).clone();
        ports.extend(self.actor.externals.iter().map(|external| external.port.value.clone()));
        if let Role::Condition(port) | Role::Handler(port) = &self.actor.role {
            ports.insert(port.value.clone());
        }
        ports
    }

    pub(super) fn is_wanted(&self, port: &str) -> bool {
        self.flow.variables.is_exposed(self.position) || self.read_outputs().contains(port)
    }

    pub(super) fn note_output(&mut self, port: &str, value: &Term) {
        self.flow.kinds.insert((self.position, port.into()), (value.kind, value.may_be_null));
    }

    /// One of the type's inputs, cast as the type asks.
    pub(super) fn input(&mut self, name: &str) -> Term {
        self.uncast(name).cast(self.built_in.input(name).map_or(Cast::None, |port| port.cast))
    }

    pub(super) fn uncast(&mut self, name: &str) -> Term {
        match self.actor.input(name) {
            Some(input) => self.value(input),
            None => self.default(name),
        }
    }

    fn value(&mut self, input: &Input) -> Term {
        let constant = input.constant.as_ref().map(|constant| Term::of(constant.to_value()));
        let linked = self.flow.linked(self.position, input);
        let fallback = constant.filter(|constant| !(constant.is_null() && input.name.value == errors::PORT));
        linked.or(fallback.unwrap_or_else(|| self.default(&input.name)))
    }

    fn default(&self, name: &str) -> Term {
        if name == errors::PORT && matches!(self.actor.role, Role::Handler(_)) {
            return errors::description(self);
        }
        let json = self.built_in.input(name).and_then(|port| port.default);
        json.and_then(|json| weir_value::json::parse(json.as_bytes()).ok()).map_or_else(Term::null, Term::of)
    }

    /// The entries of an input that links fill by position.
    pub(super) fn entries(&mut self, name: &str) -> Option<Vec<Term>> {
        let input = self.actor.input(name).filter(|input| links::has_positions(input))?;
        Some(self.flow.entries(self.position, input))
    }

    fn dynamic_inputs(&self) -> impl Iterator<Item = &'a Input> + use<'a> {
        let built_in = self.built_in;
        self.actor.inputs.iter().filter(move |input| built_in.input(&input.name).is_none())
    }

    /// The inputs that its type does not define.
    pub(super) fn dynamic(&mut self) -> Vec<(Text, Term)> {
        self.dynamic_inputs().map(|input| (input.name.value.clone(), self.value(input))).collect()
    }

    /// Fills a formula in: `#name` is an input, and `@name` what an output was before.
    pub(super) fn fill(&mut self, formula: &str, kind: Kind) -> Term {
        let (mut code, mut rest) = (Text::new(), formula);
        while let Some(at) = rest.find(['#', '@']) {
            let (before, name) = (&rest[..at], &rest[at + 1..]);
            let (name, after) =
                name.split_at(name.find(|c: char| !c.is_alphanumeric()).unwrap_or(name.len()));
            let value =
                if rest[at..].starts_with('#') { self.input(name) } else { Term::any(self.place(name)) };
            if formula.len() == name.len() + 1 {
                return value;
            }
            if let (Some(base), Some(after), Some(name)) =
                (before.strip_suffix('['), after.strip_prefix(']'), value.as_text())
                && base.ends_with(char::is_alphabetic)
            {
                (code, rest) = (member(&(code + base), name), after);
                continue;
            }
            let stands_alone = ["(", "[", ", "].iter().any(|opener| before.ends_with(opener))
                && after.starts_with([')', ']', ',']);
            code = code + before + if stands_alone { value.code } else { value.operand() };
            rest = after;
        }
        Term::new(code + rest, kind)
    }

    /// The step of a type whose outputs are formulas. The first is worked out even if nothing reads it,
    /// since it may fail.
    pub(super) fn compute(&mut self) -> Built {
        let mut set = Vec::new();
        for (index, output) in self.built_in.outputs.iter().enumerate() {
            if index > 0 && !self.is_wanted(output.name) {
                continue;
            }
            let value = match output.formula {
                Formula::Plain(formula) => self.fill(formula, output.kind),
                Formula::Flagged(flag, yes, no) => {
                    Term::choose(&self.input(flag), self.fill(yes, output.kind), self.fill(no, output.kind))
                }
                Formula::Built(build) => build(self),
                Formula::FromStep => continue,
            };
            if index == 0 && self.actor.accumulates() && self.in_loop().is_some() {
                set.extend(
                    self.flow.copies(self.position, output.name).into_iter().map(|copy| (copy, Term::null())),
                );
            }
            self.note_output(output.name, &value);
            set.push((self.place(output.name), value));
        }
        self.add_own(assign(set, self.span));
        Ok(())
    }

    /// The step of a type that calls a built-in service. `results` pairs each with its output.
    pub(super) fn invoke(
        &mut self,
        service: &str,
        input: Vec<(&str, Term)>,
        results: &[(&str, &str)],
    ) -> Built {
        let mut output = Vec::new();
        for (result, port) in results {
            if self.is_wanted(port) {
                let kind = self.built_in.output(port).map_or(Kind::Any, |output| output.kind);
                self.note_output(port, &Term::new("", kind));
                output.push((Text::from(*result), self.place(port)));
            }
        }
        // A file may be checked before its project has the connection.
        let optional = input.iter().any(|(name, _)| *name == "connection");
        let input =
            input.into_iter().filter(|(_, value)| !value.is_null()).map(|(name, value)| (name.into(), value));
        let output = (!results.is_empty()).then_some(output);
        self.add_own(Step::new(
            Invoke { optional, ..invoke(service.into(), input, output, self.span) },
            self.span,
        ));
        Ok(())
    }

    /// Adds the step that stands for the actor.
    pub(super) fn add_own(&mut self, step: Step) {
        self.add(named(self.actor, step));
    }

    pub(super) fn add(&mut self, step: Step) {
        self.work.steps.push(step);
    }
}

/// Copies outputs to the flow's, unless they are kept there anyway.
fn hand_out(flow: &mut Translator<'_, '_>, position: usize) -> Option<Step> {
    let (actor, mut set) = (&flow.diagram.actors[position], BTreeMap::new());
    for external in &actor.externals {
        let (from, to) = (flow.variables.place(position, &external.port), member("$", &external.name));
        if from != to {
            set.insert(to, links::picked(Term::any(from), &external.path, external.mode));
        }
    }
    (!set.is_empty()).then(|| assign(set, actor.name.span))
}

fn named(actor: &Actor, mut step: Step) -> Step {
    (step.common.name, step.common.description) = (Some(actor.name.clone()), actor.remark.clone());
    step
}

/// Whether a stage that has `step` as its condition tests `place`, or never gets that far.
pub(super) fn gives_first(step: &Step, place: &Text) -> bool {
    step.common.condition.is_none()
        && match &step.kind {
            step::Kind::Map(map) => map.set.names().next() == Some(place),
            step::Kind::Script(script) => script.into.as_ref().is_some_and(|into| into.value == *place),
            other => matches!(other, step::Kind::Throw(_)),
        }
}

pub(super) fn data(
    values: impl IntoIterator<Item = (Text, Term)>,
    span: Span,
) -> weir_model::Entries<weir_model::Node> {
    values.into_iter().map(|(name, value)| (Name::new(name, span), value.to_node(span))).collect()
}

pub(super) fn paths(pairs: impl IntoIterator<Item = (Text, Text)>, span: Span) -> weir_model::Entries<Name> {
    pairs.into_iter().map(|(name, path)| (Name::new(name, span), Name::new(path, span))).collect()
}

pub(super) fn assign(set: impl IntoIterator<Item = (Text, Term)>, span: Span) -> Step {
    Step::new(Map { set: data(set, span), ..Default::default() }, span)
}

pub(super) fn invoke(
    service: Text,
    input: impl IntoIterator<Item = (Text, Term)>,
    output: Option<Vec<(Text, Text)>>,
    span: Span,
) -> Invoke {
    let output = output.map(|output| paths(output, span));
    Invoke { service: Name::new(service, span), input: data(input, span), output, ..Default::default() }
}

pub(super) fn template(value: &Term, span: Span) -> Name {
    match value.clone().cast(Cast::Text).to_node(span).content {
        Content::Text(template) => Name::new(template, span),
        _ => Name::new("", span),
    }
}

pub(super) fn throw(code: &str, message: &Term, span: Span) -> Step {
    let [code, message] = [&Term::of(code), message].map(|text| Some(Template(template(text, span))));
    Step::new(Throw { code, message, data: None }, span)
}

pub(super) fn when(test: &Term, mut step: Step) -> Step {
    if !test.constant.as_ref().is_some_and(weir_value::Value::is_true) {
        step.common.condition = Some(Expression(Name::new(&test.code, step.span)));
    }
    step
}
