//! One case: how its run begins, what happens to it, and the verdict.

use std::sync::Arc;

use weir_engine::{Program, Start};
use weir_model::{Code, Name, Trigger, TriggerKind, case};
use weir_value::{Duration, Object, Text, Time, Value, object, text};

use crate::expect::Expectations;
use crate::mock::Mock;
use crate::reader::Reader;
use crate::rehearsal::rehearse;
use crate::sandbox::{Fixture, Sandbox};
use crate::steps::Steps;
use crate::{Problem, Verdict, World};

/// 2030-01-01T00:00:00Z
pub(crate) const DEFAULT_START: Time = Time::from_micros(1_893_456_000_000_000);
pub(crate) const SEED: u64 = 1;

pub struct Case {
    pub name: Name,
    pub(crate) program: Arc<Program>,
    pub(crate) steps: Arc<Steps>,
    pub(crate) start: Start,
    pub(crate) state: Object,
    pub(crate) files: Option<Vec<(Name, Fixture)>>,
    pub(crate) mocks: Vec<Mock>,
    pub(crate) signals: Vec<Sending>,
    pub(crate) cancel_after: Option<Duration>,
    pub(crate) stop_after: Option<Duration>,
    expectations: Expectations,
}

pub(crate) struct Sending {
    pub name: Text,
    pub data: Value,
    pub key: Option<Text>,
    /// `None` is as soon as the run waits for it.
    pub after: Option<Duration>,
}

impl Case {
    /// `program` and `steps` are the reader's, but for the case's `vars`.
    pub(crate) fn read(
        reader: &mut Reader<'_>,
        written: &case::Case,
        shared: &[Mock],
        (program, steps): (Arc<Program>, Arc<Steps>),
    ) -> Self {
        let start_of = |now: &Name| reader.checked(Value::from(&now.value).to_time(), now.span);
        reader.now = written.now.as_ref().map_or(DEFAULT_START, start_of);
        let own: Vec<_> = written.mocks.iter().map(|mock| reader.mock(mock)).collect();
        let has_files = written.files.is_some() || !written.expect.files.is_empty();
        let files = written.files.iter().flat_map(|files| files.iter());
        let files: Vec<_> = files.map(|(name, node)| (name.clone(), reader.fixture(name, node))).collect();
        Self {
            name: written.name.clone(),
            program,
            steps,
            start: reader.start(written),
            state: reader.object(&written.state),
            files: has_files.then_some(files),
            mocks: [&own, shared].concat(),
            signals: written.signals.iter().map(|signal| reader.signal(signal)).collect(),
            cancel_after: written.cancel_after.as_ref().map(|after| reader.duration(after)),
            stop_after: written.stop_after.as_ref().map(|after| reader.duration(after)),
            expectations: reader.expectations(&written.expect, written.name.span),
        }
    }

    pub fn program(&self) -> &Program {
        &self.program
    }

    pub fn run(&self, world: &World) -> Verdict {
        let sandbox = match self.files.as_deref().map(Sandbox::with).transpose() {
            Ok(sandbox) => sandbox,
            Err(error) => {
                let problems = vec![Problem::new(text!("cannot make the case's files: {error}"))];
                return Verdict { problems, ..Verdict::default() };
            }
        };
        let mut outcome = rehearse(self, world, sandbox.as_ref(), SEED);
        let logs = world.take_log();
        let problems = match outcome.halt.take() {
            Some(halt) => vec![*halt],
            None => self.expectations.judge(&outcome, self.start.now, &logs, sandbox.as_ref()),
        };
        let covered = outcome.path;
        let path = covered.iter().filter_map(|&step| self.steps.all[step].name.clone()).collect();
        Verdict { problems, logs, path, covered }
    }
}

impl Reader<'_> {
    fn start(&mut self, written: &case::Case) -> Start {
        let mut input =
            written.input.as_ref().map_or_else(|| Object::new().into(), |input| self.value(input));
        let mut trigger = self.object(&written.trigger);
        let kind =
            written.trigger.iter().find(|(key, _)| key.value == "type").and_then(|(_, kind)| kind.spelling());
        if let (Some(fixed), Value::Object(given)) = (kind.and_then(|kind| self.fixed_input(&kind)), &input) {
            input = Value::Object(fixed.iter().chain(given.iter()).collect());
        }
        let request = written.request.as_ref().map(|request| self.request(request, &input));
        if request.is_some() && !trigger.contains("type") {
            trigger.insert("type", TriggerKind::Http.word());
        }
        Start { input, now: self.now, trigger: trigger.into(), request: request.into(), ..Start::default() }
    }

    fn triggers(&self) -> &[Trigger] {
        self.program.files().next().map_or(&[], |(file, _)| &file.flow.triggers)
    }

    fn fixed_input(&mut self, kind: &Name) -> Option<Object> {
        let found = self
            .triggers()
            .iter()
            .find(|trigger| trigger.kind.word() == kind.value)
            .map(Trigger::fixed_input);
        if found.is_none() && kind.value != "manual" {
            let known: Vec<_> = self.triggers().iter().map(|trigger| trigger.kind.word()).collect();
            let message = text!("the flow has no trigger of the type `{kind}`");
            self.report.add(Code::Suspicious, kind.span, message).suggest(kind, known);
        }
        found
    }

    fn request(&mut self, written: &case::Request, input: &Value) -> Value {
        let route = self
            .triggers()
            .iter()
            .find_map(|trigger| Some((trigger.http_method(), trigger.route()?.value.clone())));
        let (method, path) = route.unwrap_or(("POST", "/".into()));
        let given = |text: &Option<Name>| text.as_ref().map(|text| text.value.clone());
        let as_text = |value: &Value| value.to_text().unwrap_or_default();
        let headers = self.object(&written.headers);
        let body = written.body.as_ref().map_or_else(|| input.clone(), |body| self.value(body));
        object! {
            "method" => given(&written.method).map_or(method.into(), |method| method.to_uppercase()),
            "path" => given(&written.path).unwrap_or(path),
            "headers" => headers.iter().map(|(name, value)| (name.to_lowercase(), as_text(value))).collect::<Object>(),
            "body" => if let Value::Bytes(_) = body { body } else { as_text(&body).into() },
        }
    }

    fn signal(&mut self, case::Signal { signal, data, key, after }: &case::Signal) -> Sending {
        Sending {
            name: signal.value.clone(),
            data: data.as_ref().map(|data| self.value(data)).into(),
            key: key.as_ref().map(|key| key.value.clone()),
            after: after.as_ref().map(|after| self.duration(after)),
        }
    }
}
