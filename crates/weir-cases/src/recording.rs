//! Turning a run that a server has recorded into a case.
//!
//! The tape gives the mocks and the signals. The case is then played twice, with different randomness,
//! and expects only what both of those runs have in common with the real one.

use std::collections::BTreeMap;
use std::sync::Arc;

use weir_engine::{CallId, Contact, Ending, Program, StepEnded, StepStatus};
use weir_model::case::Cases;
use weir_model::{Content, Name, Node, Report, Role, Service, Source, Span, TriggerKind, document};
use weir_services::{StateCall, imitate};
use weir_value::{Duration, Fault, List, Object, Result, Text, Time, Value, object, text};

use crate::case::SEED;
use crate::expect::{describe_reply, spell, status_of};
use crate::rehearsal::{Outcome, rehearse};
use crate::steps::{Steps, find_service, is_inward};
use crate::suite::read_cases;
use crate::{Case, World};

/// A quicker answer takes no time in the case, unless another call was under way.
const NOTABLE_DELAY: Duration = Duration::from_secs(1);
/// The most steps that a case lists as its path.
const PATH_LENGTH: usize = 50;
/// What a pattern has where the runs differ.
const ANYTHING: &str = "${it == it}";

pub struct Recording {
    pub program: Arc<Program>,
    pub input: Value,
    pub started: Time,
    pub ending: Ending,
    pub history: Vec<StepEnded>,
}

/// A call, or all the orders of a session.
struct Exchange {
    step: usize,
    service: Text,
    declared: Option<&'static Service>,
    is_session: bool,
    began: Time,
    answers: Vec<(Time, Result<Object>)>,
}

impl Recording {
    /// The case as an item of a YAML list. The error says why the run cannot be one.
    pub fn to_case(&self, name: &str) -> Result<String, Text> {
        let steps = Steps::of(&self.program);
        let mut case = self.setting(name, &steps)?;
        let world = World::unconnected();
        let first = self.read(&case)?;
        let [one, other] = [SEED, SEED + 1].map(|seed| rehearse(&first, &world, None, seed));
        if let Some(halt) = one.halt.as_ref().or(other.halt.as_ref()) {
            return Err(went_otherwise(&halt.message));
        }
        case.insert("expect", self.expectations(&steps, [&one, &other]));
        match self.read(&case)?.run(&world).problems.first() {
            Some(problem) => Err(went_otherwise(&problem.message)),
            None => Ok(document::to_yaml(&node(&vec![case.into()].into()))),
        }
    }

    /// Through its text, as it will be read.
    fn read(&self, case: &Object) -> Result<Case, Text> {
        let text = document::to_yaml(&node(&object! {"cases" => vec![case.clone().into()]}));
        let mut report = Report::new(Arc::new(Source::new("run.test.yaml", &text)));
        let written = Cases::parse(&mut report);
        let case = read_cases(&written, &self.program, &mut report, || None).pop();
        let cause = || report.diagnostics().first().map(|found| found.message.clone()).unwrap_or_default();
        case.filter(|_| !report.has_errors()).ok_or_else(cause)
    }

    /// All of the case but what it expects.
    fn setting(&self, name: &str, steps: &Steps) -> Result<Object, Text> {
        let members = [("name", name.into()), ("now", self.started.into()), ("input", quoted(&self.input))];
        let (mut case, mut signals) = (Object::from_iter(members), Vec::new());
        let mut exchanges = Vec::<Exchange>::new();
        let (mut by_call, mut by_session) = (BTreeMap::<CallId, usize>::new(), BTreeMap::new());
        for taped in self.history.iter().flat_map(|step| &step.tape) {
            let at = taped.at.unwrap_or(self.started);
            match &taped.contact {
                Contact::Began { trigger, request } => {
                    // A message is recorded as the input, but reaches the run as a signal.
                    if trigger.get("type").and_then(Value::as_str) == Some(TriggerKind::Soap.word()) {
                        case.remove("input");
                    }
                    let given = [("trigger", trigger), ("request", request)].into_iter();
                    given
                        .filter(|(_, value)| value.is_true())
                        .for_each(|(key, value)| case.insert(key, quoted(value)));
                }
                Contact::Called { call, flow, path, service, session } => {
                    let step = steps
                        .position(flow, path)
                        .ok_or("the run has moved to another version of its flow")?;
                    // The commit of a transaction is no step's own call, and needs no mock.
                    if steps.all[step].service.is_none() {
                        continue;
                    }
                    let next = exchanges.len();
                    let position = session.map_or(next, |session| *by_session.entry(session).or_insert(next));
                    let declared = find_service(&self.program, service);
                    let (service, is_session) = (service.clone(), session.is_some());
                    exchanges.extend((position == next).then(|| Exchange {
                        step,
                        service,
                        declared,
                        is_session,
                        began: at,
                        answers: Vec::new(),
                    }));
                    by_call.insert(*call, position);
                }
                Contact::Answered(call, result) => {
                    by_call
                        .get(call)
                        .into_iter()
                        .for_each(|&position| exchanges[position].answers.push((at, result.clone())));
                }
                Contact::Signalled(signal, data) => {
                    signals.push(
                        object! {"signal" => signal, "data" => quoted(data), "after" => self.since_start(at)},
                    );
                }
                Contact::Cancelled if case.contains("cancelAfter") => {}
                Contact::Cancelled => case.insert("cancelAfter", self.since_start(at)),
                Contact::RanOut => {
                    let limit = weir_engine::limits::TAPE_SIZE >> 10;
                    return Err(text!(
                        "its answers and signals were over {limit} KiB, which is all that is kept"
                    ));
                }
            }
        }
        for (key, list) in [("mocks", mocks(&exchanges, steps)?), ("signals", signals)] {
            if !list.is_empty() {
                case.insert(key, list);
            }
        }
        Ok(case)
    }

    fn since_start(&self, at: Time) -> Text {
        spell(in_milliseconds(at.since(self.started)))
    }

    fn expectations(&self, steps: &Steps, [one, other]: [&Outcome; 2]) -> Object {
        let mut expect = Object::new();
        let output = |outcome: &Outcome| match &outcome.ending {
            Some(Ending::Succeeded(output)) => output.clone(),
            _ => Value::Null,
        };
        match &self.ending {
            Ending::Succeeded(real) => {
                common(&[real, &output(one), &output(other)])
                    .into_iter()
                    .for_each(|output| expect.insert("output", output));
            }
            Ending::Failed(failure) => expect.insert("error", failure.fault().code()),
            Ending::Cancelled => expect.insert("status", status_of(Some(&self.ending)).word()),
        }
        let replies = |outcome: &Outcome| Value::List(outcome.replies.iter().map(describe_reply).collect());
        if let Some(replies) = common(&[&replies(one), &replies(other)]).filter(Value::is_true) {
            expect.insert("reply", replies);
        }
        let run = self
            .history
            .iter()
            .filter(|step| matches!(step.status, StepStatus::Succeeded | StepStatus::Failed));
        let path: List = run.filter_map(|step| step.place.name.as_ref()).take(PATH_LENGTH).collect();
        let (one, other) = (inputs_by_step(one), inputs_by_step(other));
        let calls = one.iter().filter_map(|(step, inputs)| {
            let inputs = common(&[&inputs.clone().into(), &other.get(step)?.clone().into()])?;
            Some(object! {"step" => steps.reference(*step), "inputs" => inputs})
        });
        for (key, list) in [("path", path), ("calls", calls.collect())] {
            if !list.is_empty() {
                expect.insert(key, list);
            }
        }
        expect
    }
}

fn went_otherwise(problem: &str) -> Text {
    text!("played again, it goes another way ({problem}); it may have been retried, or depend on chance")
}

fn in_milliseconds(duration: Duration) -> Duration {
    Duration::from_millis(duration.as_millis() as u64)
}

/// A service that needs nothing from outside runs in the case as it did then.
fn needs_mock(service: &str) -> bool {
    !is_inward(service) || StateCall::of(service, &Object::new()).is_some()
}

fn inputs_by_step(outcome: &Outcome) -> BTreeMap<usize, Vec<Value>> {
    let mut by_step = BTreeMap::<_, Vec<_>>::new();
    for call in outcome.calls.iter().filter(|call| needs_mock(&call.service)) {
        call.step.into_iter().for_each(|step| by_step.entry(step).or_default().push(call.input.clone()));
    }
    by_step
}

fn mocks(exchanges: &[Exchange], steps: &Steps) -> Result<Vec<Value>, Text> {
    let exchanges: Vec<_> = exchanges.iter().filter(|exchange| needs_mock(&exchange.service)).collect();
    let ended = |exchange: &Exchange| exchange.answers.last().map(|(at, _)| *at);
    let have_overlapped =
        exchanges.array_windows().any(|[one, next]| ended(one).is_none_or(|end| next.began < end));
    let mut by_step = BTreeMap::<_, Vec<_>>::new();
    for exchange in exchanges {
        by_step.entry(exchange.step).or_default().push(exchange.answer(have_overlapped)?);
    }
    let mock = |(step, answers): (usize, Vec<Object>)| {
        let mut mock = Object::from_iter([("step", steps.reference(step))]);
        match &answers[..] {
            [first, rest @ ..] if rest.iter().all(|other| other == first) => {
                first.iter().for_each(|(key, value)| mock.insert(key, value));
            }
            _ => mock.insert("answers", List::from_iter(answers)),
        }
        mock.into()
    };
    Ok(by_step.into_iter().map(mock).collect())
}

impl Exchange {
    fn answer(&self, is_timed: bool) -> Result<Object, Text> {
        let Some((at, last)) = self.answers.last() else { return Ok(Object::from_iter([("hangs", true)])) };
        let mut answer = Object::new();
        match (last, self.declared.map(|service| service.role)) {
            (_, Some(Role::Source(decode))) if self.is_session => {
                let mut records = Vec::new();
                self.listed("chunks")
                    .for_each(|chunk| decode(chunk, None, &mut |record| records.push(record)));
                let records: Result<List, _> =
                    records.into_iter().chain(self.listed("records").cloned().map(Ok)).collect();
                answer
                    .insert("records", quoted(&records.map_err(|_| "a source has met a bad record")?.into()));
            }
            _ if self.is_session && self.listed("rejected").next().is_some() => {
                return Err("a sink has rejected a record".into());
            }
            (Ok(results), _) if !self.is_session && !results.is_empty() => {
                answer.insert("gives", quoted(&self.essence(results).into()));
            }
            _ => {}
        }
        if let Err(fault) = last {
            answer.insert("fails", describe_fault(fault));
        }
        let took = in_milliseconds(at.since(self.began));
        if took >= NOTABLE_DELAY || (is_timed && !took.is_zero()) {
            answer.insert("after", spell(took));
        }
        Ok(answer)
    }

    /// Without the results that follow from the others.
    fn essence(&self, results: &Object) -> Object {
        results.keys().fold(results.clone(), |kept, name| {
            let mut fewer = kept.clone();
            fewer.remove(name);
            if imitate(self.declared, &Object::new(), fewer.clone()).as_ref() == Ok(results) {
                fewer
            } else {
                kept
            }
        })
    }

    /// The items of the list `name` in all answers.
    fn listed(&self, name: &'static str) -> impl Iterator<Item = &Value> {
        self.answers
            .iter()
            .filter_map(move |(_, result)| result.as_ref().ok()?.get(name)?.as_list())
            .flatten()
    }
}

fn describe_fault(fault: &Fault) -> Value {
    let members =
        [("code", fault.code().into()), ("message", fault.message().into()), ("data", fault.data().clone())];
    quoted(&Value::Object(members.into_iter().filter(|(_, value): &(_, Value)| !value.is_null()).collect()))
}

/// A pattern that all of `values` fit, unless they have nothing in common.
fn common(values: &[&Value]) -> Option<Value> {
    let (first, rest) = values.split_first()?;
    match first {
        Value::Object(members) if rest.iter().all(|other| other.as_object().is_some()) => {
            let member = |name: &Text| {
                let all: Vec<_> = values.iter().map(|value| value.get(name).unwrap_or(Value::NULL)).collect();
                Some((name.clone(), common(&all)?))
            };
            Some(Value::Object(members.keys().filter_map(member).collect()))
        }
        Value::List(items)
            if rest.iter().all(|other| other.as_list().is_some_and(|list| list.len() == items.len())) =>
        {
            let item = |at: usize| {
                let all: Vec<_> = values.iter().filter_map(|value| value.as_list()?.get(at)).collect();
                common(&all).unwrap_or_else(|| ANYTHING.into())
            };
            Some(Value::List((0..items.len()).map(item).collect()))
        }
        _ => rest.iter().all(|other| other == first).then(|| quoted(first)),
    }
}

/// The data that a case reads as `value`.
fn quoted(value: &Value) -> Value {
    let base64 = |bytes: &Value| bytes.to_text().unwrap_or_default();
    match value {
        Value::Text(text) => text.replace("${", "$${").into(),
        Value::Bytes(_) => text!("${{bytes('{}', 'base64')}}", base64(value)).into(),
        Value::Xml(_) => text!("${{xml({})}}", Value::from(value.to_text().unwrap_or_default())).into(),
        Value::List(items) => Value::List(items.iter().map(quoted).collect()),
        Value::Object(members) => {
            Value::Object(members.iter().map(|(name, member)| (name, quoted(member))).collect())
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => value.clone(),
    }
}

fn node(value: &Value) -> Node {
    Node::from(match value {
        Value::Null => Content::Null,
        Value::Bool(flag) => Content::Bool(*flag),
        Value::Number(number) => Content::Number(number.clone(), number.to_text()),
        Value::List(items) => Content::List(items.iter().map(node).collect()),
        Value::Object(members) => Content::Mapping(
            members.iter().map(|(name, member)| (Name::new(name, Span::NOWHERE), node(member))).collect(),
        ),
        Value::Text(_) | Value::Bytes(_) | Value::Xml(_) => {
            Content::Text(value.to_text().unwrap_or_default())
        }
    })
}

/// What to write at the end of a file of cases, to add one from [`Recording::to_case`].
pub fn case_to_append(file: &Source, case: &str) -> Result<String, Text> {
    let names = |text: &str| {
        let mut report = Report::new(Arc::new(Source::new(file.name.clone(), text)));
        let cases = Cases::parse(&mut report).cases;
        (!report.has_errors()).then(|| cases.into_iter().map(|case| case.name).collect::<Vec<_>>())
    };
    let before = names(&file.text).ok_or("it has errors, which `weir check` shows")?;
    let indent = before.first().map_or("  ", |first| {
        let mut earlier = file.text[..first.span.range().start].lines().rev();
        earlier
            .find_map(|line| {
                line.split_once('-').map(|(indent, _)| indent).filter(|indent| indent.trim().is_empty())
            })
            .unwrap_or_default()
    });
    let line_break = if file.text.contains("\r\n") { "\r\n" } else { "\n" };
    let mut text = file.text.clone() + if file.text.ends_with('\n') { "" } else { line_break };
    text.extend(before.first().map(|_| line_break));
    case.lines().for_each(|line| text.extend([if line.is_empty() { "" } else { indent }, line, line_break]));
    match names(&text).as_deref() {
        Some([others @ .., new]) if others.len() == before.len() => {
            match others.iter().any(|old| old.value == new.value) {
                true => Err(text!("it has a case named `{new}` already")),
                false => Ok(text.split_off(file.text.len())),
            }
        }
        _ => Err("`cases` must be its last key, with `-` before each case".into()),
    }
}
