//! Which calls a mock answers, and with what.

use std::collections::BTreeSet;

use weir_engine::StandIns;
use weir_expr::Bindings;
use weir_model::{Code, Entries, Expression, Name, Node, Role, Service, Span, case};
use weir_value::{Duration, Fault, Object, Text, Time, Value, text};

use crate::Problem;
use crate::pattern::Pattern;
use crate::reader::{Formula, Reader};
use crate::steps::{Selection, Steps, find_service, is_inward};
use crate::verdict::Halt;

/// A call that a run has made. A source or a sink makes one for all its orders.
#[derive(Debug)]
pub(crate) struct Made {
    /// Its position in [`Steps`].
    pub step: Option<usize>,
    pub service: Text,
    pub input: Value,
    pub at: Time,
    /// Those that it was given to write.
    pub records: Vec<Value>,
}

/// Picks out calls.
#[derive(Debug, Clone)]
pub(crate) struct Selector {
    steps: Selection,
    /// A call of this counts wherever it is made, since a step may compute the name.
    service: Option<Text>,
    when: Option<Formula>,
    /// The name that it was given.
    pub label: Name,
}

#[derive(Debug, Clone)]
pub(crate) struct Mock {
    pub selector: Selector,
    pub input: Option<Pattern>,
    answers: Vec<Answer>,
}

#[derive(Debug, Clone)]
pub(crate) struct Answer {
    pub gives: Option<Formula>,
    pub records: Option<Formula>,
    pub rejects: Vec<(Pattern, Fault)>,
    /// Gives `{code, message, data}`.
    fails: Option<Formula>,
    /// `None` is never.
    pub after: Option<Duration>,
    pub is_real: bool,
    times: Option<usize>,
}

impl Formula {
    pub(crate) fn for_call(&self, call: &Made) -> Result<Value, Halt> {
        let evaluated = self.expr.evaluate(&Bindings::new(call.input.clone(), call.at));
        evaluated.map_err(|fault| Problem::at(self.span, fault.message()).into())
    }
}

impl Selector {
    /// Whatever its input.
    pub(crate) fn covers(&self, call: &Made) -> bool {
        call.step.is_some_and(|step| self.steps.contains(&step))
            || self.service.as_ref() == Some(&call.service)
    }

    pub(crate) fn picks(&self, call: &Made) -> Result<bool, Halt> {
        match &self.when {
            Some(when) if self.covers(call) => when.for_call(call).map(|holds| holds.is_true()),
            _ => Ok(self.covers(call)),
        }
    }

    pub(crate) fn add_to(&self, stand_ins: &mut StandIns, steps: &Steps) {
        let places = self.steps.iter().map(|&step| &steps.all[step].place);
        stand_ins.steps.extend(places.map(|place| (place.flow.clone(), place.path.clone())));
        stand_ins.flows.extend(self.service.clone());
    }
}

impl Mock {
    /// For the call that comes after `earlier` others. `None` if the answers are used up.
    pub(crate) fn answer(&self, mut earlier: usize) -> Option<&Answer> {
        for answer in &self.answers {
            match earlier.checked_sub(answer.times.unwrap_or(1)) {
                Some(left) => earlier = left,
                None => return Some(answer),
            }
        }
        self.answers.last().filter(|last| last.times.is_none())
    }
}

impl Answer {
    pub(crate) fn fault(&self, call: &Made) -> Result<Option<Fault>, Halt> {
        let Some(error) = self.fails.as_ref().map(|fails| fails.for_call(call)).transpose()? else {
            return Ok(None);
        };
        let text = |name| error.get(name).and_then(|text| text.to_text().ok());
        let message = text("message").unwrap_or_else(|| text!("the mock of `{}` fails", call.service));
        Ok(Some(Fault::new(text("code").unwrap_or_default(), message).with_data(error.get("data"))))
    }

    pub(crate) fn results(&self, call: &Made) -> Result<Object, Halt> {
        let given = self.gives.as_ref().map(|gives| gives.for_call(call)).transpose()?;
        Ok(given.as_ref().and_then(Value::as_object).cloned().unwrap_or_default())
    }
}

impl Reader<'_> {
    /// `span` is of the mapping that has these keys.
    pub(crate) fn selector(
        &mut self,
        [step, service]: [&Option<Name>; 2],
        when: &Option<Expression>,
        span: Span,
    ) -> Selector {
        let steps = match (step, service) {
            (Some(step), None) => self.calls_within(step),
            (None, Some(service)) => self.calls_of(service),
            (Some(_), Some(service)) => {
                self.report.add(Code::Conflict, service.span, "give `step` or `service`, not both");
                Selection::new()
            }
            (None, None) => {
                self.report.add(Code::MissingKey, span, "`step` or `service` is missing");
                Selection::new()
            }
        };
        Selector {
            steps,
            service: service.as_ref().map(|service| service.value.clone()),
            when: when.as_ref().map(|when| self.expression(&when.0)),
            label: step.clone().or(service.clone()).unwrap_or_default(),
        }
    }

    fn calls_within(&mut self, name: &Name) -> Selection {
        let named = self.steps_called(name);
        let invoked = |step: usize| self.steps.all[step].service.as_ref();
        let (mut within, containers): (Selection, Selection) =
            named.iter().partition(|&&step| invoked(step).is_some());
        // A step that holds others stands for their outside calls, and not for what they log.
        let is_outward = |&step: &usize| invoked(step).is_some_and(|name| !is_inward(name));
        within.extend(self.steps.within(&containers).into_iter().filter(is_outward));
        within.retain(|&step| invoked(step).is_some_and(|name| !self.is_computed(name)));
        if within.is_empty() && !named.is_empty() {
            let message = text!("the step `{name}` calls no flow, and no service that has effects");
            self.report.add(Code::Misplaced, name.span, message);
        }
        within
    }

    fn calls_of(&mut self, name: &Name) -> Selection {
        let invoked = self.steps.all.iter().filter_map(|step| step.service.clone());
        let known: BTreeSet<_> = invoked.chain(self.program.files().map(|(file, _)| file.id())).collect();
        if !known.contains(&name.value) {
            self.report.add_unknown(
                Code::UnknownService,
                name,
                text!("the flow never calls `{name}`"),
                known,
            );
        } else if self.is_computed(name) {
            self.report.add(
                Code::Misplaced,
                name.span,
                text!("`{name}` has no effects, so it makes no call"),
            );
        }
        self.steps.select(|step| step.service.as_ref() == Some(&name.value))
    }

    fn is_computed(&self, service: &str) -> bool {
        weir_services::find(service).is_some_and(|service| !service.has_effects)
    }

    /// The service that all of the selector's steps call, if there is one.
    fn service_of(&self, selector: &Selector) -> Option<&'static Service> {
        let names: BTreeSet<_> =
            selector.steps.iter().flat_map(|&step| &self.steps.all[step].service).collect();
        find_service(self.program, names.first().filter(|_| names.len() == 1)?)
    }

    pub(crate) fn input_pattern(&mut self, selector: &Selector, input: &Node) -> Pattern {
        if let (Some(service), Some(given)) = (self.service_of(selector), input.entries()) {
            let known: Vec<_> = service.inputs.iter().map(|input| input.name).collect();
            self.check_names(&Entries(given.to_vec()), &known, &format!("`{}` has no input", service.name));
        }
        self.pattern(input)
    }

    pub(crate) fn mock(&mut self, case::Mock { matching, answer, span }: &case::Mock) -> Mock {
        let selector = self.selector([&matching.step, &matching.service], &matching.when, *span);
        let answers = match &matching.answers[..] {
            [] => std::slice::from_ref(answer),
            several => {
                if *answer != case::Answer::default() {
                    self.report.add(
                        Code::Conflict,
                        *span,
                        "beside `answers`, a mock has no answer of its own",
                    );
                }
                several
            }
        };
        let answers = answers.iter().map(|answer| self.answer(answer, &selector)).collect();
        let input = matching.input.as_ref().map(|input| self.input_pattern(&selector, input));
        Mock { selector, input, answers }
    }

    fn answer(&mut self, answer: &case::Answer, selector: &Selector) -> Answer {
        self.check_answer(answer, selector);
        let case::Answer { gives, records, rejects, fails, after, hangs, real, times } = answer;
        let span = selector.label.span;
        let rejection = |case::Rejection { record, code, message }: &case::Rejection| {
            let message = message.as_ref().map_or("the mock rejects the record", |message| message);
            (self.pattern(record), Fault::new(&code.value, message))
        };
        Answer {
            rejects: rejects.iter().map(rejection).collect(),
            gives: gives.as_ref().map(|gives| Formula { expr: self.object_formula(gives), span }),
            records: records.as_ref().map(|records| self.formula(records)),
            fails: fails
                .as_ref()
                .map(|fails| Formula { span, ..self.formula(&weir_model::Field::write(fails)) }),
            after: (!hangs).then(|| after.as_ref().map(|after| self.duration(after)).unwrap_or_default()),
            is_real: *real,
            times: times.map(|times| times.0),
        }
    }

    fn check_answer(&mut self, answer: &case::Answer, selector: &Selector) {
        let ways = [
            ("gives", answer.gives.is_some()),
            ("records", answer.records.is_some()),
            ("rejects", !answer.rejects.is_empty()),
            ("fails", answer.fails.is_some()),
            ("hangs", answer.hangs),
            ("real", answer.real),
        ];
        let ways: Vec<_> = ways.into_iter().filter_map(|(key, is_given)| is_given.then_some(key)).collect();
        let (span, service) = (selector.label.span, self.service_of(selector));
        if ways.len() > 1 && ways != ["records", "fails"] {
            self.report.add(Code::Conflict, span, text!("an answer cannot have `{}`", ways.join("` and `")));
        }
        let Some(Service { name, role, results, .. }) = service else { return };
        if let Some(gives) = &answer.gives {
            let known: Vec<_> = results.iter().map(|result| result.name).collect();
            self.check_names(gives, &known, &format!("`{name}` has no result"));
        }
        if answer.records.is_some() && !matches!(role, Role::Source(_)) {
            self.report.add(Code::Misplaced, span, text!("`records` is for a source, and `{name}` is none"));
        }
        if !answer.rejects.is_empty() && !matches!(role, Role::Sink(_)) {
            self.report.add(Code::Misplaced, span, text!("`rejects` is for a sink, and `{name}` is none"));
        }
    }
}
