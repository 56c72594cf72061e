//! One state of a circuit, as a state of Weir's.

use std::collections::BTreeMap;

use weir_model::step::{Parallel, State, Transition, Wait};
use weir_model::{Code, Duration, Expression, Field, Name, Node, Report, Span, Spanned, Step};
use weir_value::{Number, code, text};

use super::context::{Lookup, Root};
use super::data::{self, Destination};
use super::detect::TYPES;
use super::fields::{self, Fields};
use super::handlers::{Handlers, Work, seconds};
use super::path::Path;
use super::{END, condition, task};
use crate::write::{self, throw};

/// 30 days.
const LONGEST_WAIT_SECONDS: u32 = 2_592_000;

/// A translated state that has yet to be given its place in a machine.
#[derive(Default)]
pub(super) struct Draft {
    pub name: Name,
    /// Its links are as they were written, and may be `End`. With `paths`, its first step is a `parallel`
    /// that still lacks them.
    pub state: State,
    /// The name and the root of each parallel path.
    pub paths: Vec<(Name, Name)>,
    /// Where it says `"start": true`.
    pub start: Option<Span>,
    pub is_success: bool,
    pub span: Span,
}

pub(super) fn translate(name: &Name, node: &Node, report: &mut Report) -> Draft {
    let mut draft = Draft { name: name.clone(), span: node.span, ..Draft::default() };
    if name.value == END {
        report.add(Code::InvalidImport, name.span, "no state can be called `End`, which ends the circuit");
    }
    if let Some(fields) = Fields::of(node, "a state, which is an object with `type`", report) {
        let lookup = Lookup { state: name, root: Root::Pipeline };
        Translation { draft: &mut draft, fields, lookup, report }.state();
    }
    draft
}

struct Translation<'a> {
    draft: &'a mut Draft,
    fields: Fields<'a>,
    lookup: Lookup<'a>,
    report: &'a mut Report,
}

impl Translation<'_> {
    fn state(mut self) -> Option<()> {
        self.draft.start =
            self.fields.flag("start", self.report).filter(|start| start.value).map(|start| start.span);
        self.draft.state.next = self.fields.text("next", self.report);
        self.draft.state.description = self.fields.get("description", self.report).and_then(Node::spelling);
        let kind = self.fields.required_text("type", self.report)?;
        if let "success" | "failure" = kind.as_str() {
            self.ending(&kind);
        } else {
            let input = data::path(&mut self.fields, "input_path", self.report);
            let output = data::path(&mut self.fields, "output_path", self.report);
            self.draft.state.input_path = data::narrowing(input.as_ref(), self.lookup, self.report);
            self.draft.state.output_path = data::narrowing(output.as_ref(), self.lookup, self.report);
            self.work(&kind, input.as_ref())?;
        }
        self.fields.finish(&text!("a `{kind}` state"), self.report);
        Some(())
    }

    fn work(&mut self, kind: &Name, input: Option<&Path>) -> Option<()> {
        match kind.as_str() {
            "pass" => self.pass(),
            "branch" => self.branch(),
            "wait" => self.wait()?,
            "parallel" => self.parallel(),
            "batch" => self.batch()?,
            "function" => self.call(Work::Function, input),
            "webhook" => self.call(Work::Webhook, input),
            "circuit" => self.call(Work::States, input),
            _ => {
                let message = text!("`{kind}` is not a type of state that Weir can run");
                self.report.add(Code::UnknownChoice, kind.span, message).suggest(kind, TYPES);
                return None;
            }
        }
        Some(())
    }

    fn ending(&mut self, kind: &Name) {
        if let Some(next) = &self.draft.state.next {
            let message = text!("a `{kind}` state ends the circuit, so it cannot have `next`");
            self.report.add(Code::InvalidImport, next.span, message);
        }
        self.draft.is_success = kind.value == "success";
        if !self.draft.is_success {
            let parts = ["error_message", "reason"].map(|key| self.fields.text(key, self.report));
            let parts: Vec<_> =
                parts.iter().flatten().map(|part| part.as_str()).filter(|part| !part.is_empty()).collect();
            let message = if parts.is_empty() { self.draft.name.to_string() } else { parts.join(": ") };
            self.draft.state.steps.push(throw("failure", &message, None, self.fields.span));
        }
    }

    fn pass(&mut self) {
        let result =
            self.fields.raw("result", self.report).map(|result| data::fill(result, self.lookup, self.report));
        let (selected, destination) = self.result_fields();
        let state = &mut self.draft.state;
        match (result, selected, destination) {
            // The common case needs no private view.
            (Some(result), None, Some(destination)) if state.input_path.is_none() => {
                state.steps.extend(destination.store(result));
            }
            (result, selected, destination) => {
                state.steps.extend(result.into_iter().chain(selected).map(data::replace));
                state.result_path = destination.and_then(Destination::into_result_path);
            }
        }
    }

    fn branch(&mut self) {
        let written = fields::items(self.fields.require("branches", self.report), self.report);
        self.draft.state.branches = written.iter().filter_map(|way| self.transition(way)).collect();
        let State { branches, next, steps, .. } = &mut self.draft.state;
        for end in branches.iter().map(|way| &way.next).chain(&*next).filter(|next| next.value == END) {
            self.report
                .add(Code::InvalidImport, end.span, "a branch state cannot lead to `End`")
                .hint("lead to a `success` state instead");
        }
        if written.is_empty() && next.is_none() {
            steps.push(throw(code::NO_BRANCH_MATCHED, "the state has no way on", None, self.fields.span));
        }
    }

    fn transition(&mut self, node: &Node) -> Option<Transition> {
        let mut fields =
            Fields::of(node, "a branch, which is an object with `condition` and `next`", self.report)?;
        let condition = fields.required_text("condition", self.report);
        let condition =
            condition.and_then(|written| condition::translate(&written, self.lookup, self.report));
        let next = fields.required_text("next", self.report)?;
        Some(Transition { condition: condition.unwrap_or_default(), next })
    }

    fn wait(&mut self) -> Option<()> {
        let written = self.fields.require("duration", self.report)?;
        let duration = match written.spelling().filter(|text| Path::is_meant(text)) {
            Some(path) => self.computed_duration(&path)?,
            None => seconds(&self.fixed_duration()?),
        };
        self.draft.state.steps.push(Step::new(Wait { duration: Some(duration), time: None }, written.span));
        Some(())
    }

    fn fixed_duration(&mut self) -> Option<Spanned<Number>> {
        let wanted = text!("a path, or seconds from 0 to {LONGEST_WAIT_SECONDS} (30 days)");
        let fits = |seconds: &Number| !seconds.is_negative() && *seconds <= LONGEST_WAIT_SECONDS.into();
        self.fields.number("duration", &wanted, fits, self.report)
    }

    fn computed_duration(&mut self, path: &Name) -> Option<Duration> {
        let seconds = self.lookup.expression(&Path::parse(path, self.report)?, self.report);
        let is_too_long = Some(text!("{seconds} > {LONGEST_WAIT_SECONDS}"));
        self.draft.state.steps.push(throw(
            code::EXPRESSION,
            "a wait lasts 30 days at most",
            is_too_long,
            path.span,
        ));
        Some(Duration(Name::new(text!("${{{seconds} * 1000}}"), path.span)))
    }

    fn parallel(&mut self) {
        let mut names = BTreeMap::new();
        for node in fields::items(self.fields.require("paths", self.report), self.report) {
            let what = "a path, which is an object with `name` and `root`";
            let Some(mut fields) = Fields::of(node, what, self.report) else { continue };
            let [Some(name), Some(root)] = ["name", "root"].map(|key| fields.required_text(key, self.report))
            else {
                continue;
            };
            if let Some(first) = names.insert(name.value.clone(), name.span) {
                let message = text!("two paths are called `{name}`");
                self.report.add(Code::Duplicate, name.span, message).related(first, "first here");
            }
            self.draft.paths.push((name, root));
        }
        let handlers = Handlers::read(&mut self.fields, Work::States, self.lookup, self.report);
        let span = self.fields.span;
        let mut step = Step::new(Parallel { into: Some(Name::new("$", span)), ..Parallel::default() }, span);
        step.common.retry = handlers.retries();
        self.finish_task(vec![step], &handlers);
    }

    fn batch(&mut self) -> Option<()> {
        let work = task::work_of_batch(&mut self.fields, self.report)?;
        let handlers = Handlers::read(&mut self.fields, work, self.lookup, self.report);
        let job = task::call(&mut self.fields, work, &handlers, self.lookup, self.report).unwrap_or_default();
        let each = task::batch(&mut self.fields, job, self.lookup, self.report);
        self.finish_task(vec![each], &handlers);
        Some(())
    }

    fn call(&mut self, work: Work, input: Option<&Path>) {
        let handlers = Handlers::read(&mut self.fields, work, self.lookup, self.report);
        // Parameters may reach beyond `input_path`, so a state that has them must see all of its input.
        let has_parameters = work == Work::Webhook || self.fields.get("parameters", self.report).is_some();
        let narrowed = self.draft.state.input_path.take_if(|_| has_parameters);
        let narrowed = narrowed.zip(input).map(|(Expression(narrowed), path)| {
            if !path.query.is_empty() {
                return text!("({narrowed})");
            }
            if !path.is_context {
                let is_missing = Some(text!("!has($, {})", write::quoted(&narrowed)));
                self.draft.state.steps.push(throw(
                    code::EXPRESSION,
                    "`input_path` finds nothing",
                    is_missing,
                    path.span,
                ));
            }
            narrowed.value
        });
        let lookup = self.lookup.starting_at(narrowed.as_deref().map_or(Root::Pipeline, Root::NarrowedFirst));
        let steps = task::call(&mut self.fields, work, &handlers, lookup, self.report);
        self.finish_task(steps.unwrap_or_default(), &handlers);
    }

    /// Adds `steps`, which leave their result as the pipeline, and all that comes after them.
    fn finish_task(&mut self, steps: Vec<Step>, handlers: &Handlers) {
        let (selected, destination) = self.result_fields();
        let state = &mut self.draft.state;
        state.steps.extend(steps.into_iter().chain(selected.map(data::replace)));
        state.catches = handlers.catches();
        state.result_path = destination.and_then(Destination::into_result_path);
        // A fallback goes on with the state's input, which only a private view keeps from the steps.
        if !state.catches.is_empty() && state.input_path.is_none() && state.steps.len() > 1 {
            state.result_path.get_or_insert_with(|| Name::new("$", self.fields.span).write());
        }
    }

    fn result_fields(&mut self) -> (Option<Node>, Option<Destination>) {
        let selected = data::object(&mut self.fields, "result_selector", self.lookup, self.report);
        (selected, Destination::read(&mut self.fields, "result_path", self.report))
    }
}
