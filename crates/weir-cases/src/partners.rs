//! Who answers the calls of a case: a mock, or a service that really runs.

use std::collections::HashMap;
use std::io;

use weir_engine::Call;
use weir_model::{Order, Service};
use weir_services::{LogLine, Request, Services, StateCall, imitate, openapi};
use weir_value::{Duration, Fault, List, Object, Result, Text, Time, Value, object, text};

use crate::mock::{Answer, Made};
use crate::sandbox::Sandbox;
use crate::steps::{find_service, is_inward};
use crate::verdict::Halt;
use crate::{Case, Problem, World};

/// The services that a sandbox confines.
const FILE_SERVICES: &str = "system.file:";
const FILE_CONNECTIONS: [&str; 3] = ["connection", "fromConnection", "toConnection"];
const SHOWN_INPUT: u64 = 1 << 10;

/// `None` if none ever comes. Otherwise how long it takes.
pub(crate) type Response = Option<(Duration, Result<Object>)>;

pub(crate) struct Partners<'c> {
    case: &'c Case,
    world: &'c World,
    run: Text,
    closed: Services,
    connected: Services,
    /// How many calls each mock has answered.
    uses: Vec<usize>,
    /// Each with its position among the calls.
    sessions: HashMap<u64, (usize, Partner<'c>)>,
    pub calls: Vec<Made>,
    pub state: Object,
}

#[derive(Clone, Copy)]
enum Partner<'c> {
    Mock(&'c Answer),
    /// The service, with no connection to use.
    Closed,
    Connected,
}

impl<'c> Partners<'c> {
    pub(crate) fn new(
        case: &'c Case,
        world: &'c World,
        run: Text,
        sandbox: Option<&Sandbox>,
    ) -> io::Result<Self> {
        let confined = |services: Services| match sandbox {
            Some(sandbox) => services.confined_to([sandbox.path()]),
            None => Ok(services),
        };
        Ok(Self {
            case,
            world,
            run,
            closed: confined(world.closed())?,
            connected: confined(world.connected.clone())?,
            uses: vec![0; case.mocks.len()],
            sessions: HashMap::new(),
            calls: Vec::new(),
            state: case.state.clone(),
        })
    }

    pub(crate) fn respond(&mut self, call: Call, now: Time) -> Result<Response, Halt> {
        let (service, session) = (find_service(&self.case.program, &call.service), call.session.as_ref());
        if call.is_commit() {
            // Only the calls that are real have anything to commit.
            return Ok(Some((Duration::ZERO, self.perform(call, service, Partner::Connected))));
        }
        let known = session.and_then(|session| self.sessions.get(&session.id)).copied();
        let (position, partner) = known.map_or_else(|| self.begin(&call, service, now), Ok)?;
        let made = &mut self.calls[position];
        match session.map(|session| &session.order) {
            Some(Order::Write(records)) => made.records.extend_from_slice(records),
            Some(_) => {}
            None => made
                .records
                .extend(made.input.get("records").and_then(Value::as_list).into_iter().flatten().cloned()),
        }
        match partner {
            Partner::Mock(answer) => {
                let Some(after) = answer.after else { return Ok(None) };
                let result = mocked(answer, &call, service, made, known.is_none())?;
                Ok(Some((if known.is_none() { after } else { Duration::ZERO }, result)))
            }
            _ => Ok(Some((Duration::ZERO, self.perform(call, service, partner)))),
        }
    }

    pub(crate) fn close_session(&mut self, session: u64) {
        self.sessions.remove(&session);
        [&self.closed, &self.connected].iter().for_each(|services| services.close(&self.run, session));
    }

    pub(crate) fn log(&self, flow: Text, message: Text) {
        self.closed.log(&LogLine::info(message, &self.run, flow));
    }

    fn begin(
        &mut self,
        call: &Call,
        service: Option<&Service>,
        at: Time,
    ) -> Result<(usize, Partner<'c>), Halt> {
        let step = call.step.as_ref().and_then(|place| self.case.steps.position(&place.flow, &place.path));
        let input = call.input.clone().into();
        let made = Made { step, service: call.service.clone(), input, at, records: Vec::new() };
        let is_local = !FILE_CONNECTIONS.iter().any(|name| call.input.contains(name));
        let is_sandboxed = self.case.files.is_some()
            && service.is_some()
            && call.service.starts_with(FILE_SERVICES)
            && is_local;
        let partner = match self.find_answer(&made)? {
            Some(answer) if answer.is_real && service.is_none() => {
                let problem =
                    Problem::new(text!("`{}` is a flow, so its mock cannot be `real`", made.service));
                return Err(problem.hint("without a mock it runs as it is").into());
            }
            Some(answer) if answer.is_real => Partner::Connected,
            Some(answer) => Partner::Mock(answer),
            None if is_sandboxed || is_inward(&call.service) => Partner::Closed,
            None => return Err(Problem { step: call.step.clone(), ..self.unanswered(&made) }.into()),
        };
        let begun = (self.calls.len(), partner);
        self.calls.push(made);
        self.sessions.extend(call.session.as_ref().map(|session| (session.id, begun)));
        Ok(begun)
    }

    fn find_answer(&mut self, call: &Made) -> Result<Option<&'c Answer>, Halt> {
        for (mock, uses) in self.case.mocks.iter().zip(&mut self.uses) {
            if mock.selector.picks(call)?
                && mock.input.as_ref().is_none_or(|input| input.fits(&call.input))
                && let Some(answer) = mock.answer(*uses)
            {
                *uses += 1;
                return Ok(Some(answer));
            }
        }
        Ok(None)
    }

    fn unanswered(&self, call: &Made) -> Problem {
        let message =
            text!("no mock answers `{}`, called with {}", call.service, call.input.abridged(SHOWN_INPUT));
        let mut near = self.case.mocks.iter().zip(&self.uses).filter(|(mock, _)| mock.selector.covers(call));
        let Some((mock, &uses)) = near.next() else {
            let key = call.step.and_then(|step| self.case.steps.all[step].name.as_ref()).map_or_else(
                || text!("service: {:?}", call.service.as_str()),
                |name| text!("step: {:?}", name.as_str()),
            );
            return Problem::new(message).hint(text!("add a mock, such as `{{{key}, gives: {{...}}}}`"));
        };
        let span = mock.selector.label.span;
        match mock.input.as_ref().and_then(|input| input.judge("input", &call.input)) {
            _ if mock.answer(uses).is_none() => {
                Problem::at(span, message).hint("this mock's answers are used up")
            }
            Some(misfit) => Problem { message, hint: Some(misfit.message.clone()), ..misfit },
            None => Problem::at(span, message).hint("this mock's `when` is false"),
        }
    }

    fn perform(
        &mut self,
        call: Call,
        service: Option<&'static Service>,
        partner: Partner<'_>,
    ) -> Result<Object> {
        match StateCall::of(&call.service, &call.input) {
            Some(StateCall::Get { key, default }) => {
                Ok(StateCall::results(self.state.get(&key).into(), default))
            }
            Some(StateCall::Set { key, value }) => {
                self.state.insert(key, value);
                Ok(Object::new())
            }
            None => {
                let services = if let Partner::Connected = partner { &self.connected } else { &self.closed };
                let service = service.expect("only a service really runs");
                let Call {
                    input, flow, session, key, transaction, is_recorded, may_be_repeat, dropped, ..
                } = call;
                let request = Request {
                    service,
                    input,
                    run: self.run.clone(),
                    flow,
                    session,
                    key,
                    transaction,
                    is_recorded,
                    may_be_repeat,
                    dropped,
                };
                self.world.wait_for(services.perform(request))
            }
        }
    }
}

/// The sessions of a run that has not ended are still open.
impl Drop for Partners<'_> {
    fn drop(&mut self) {
        std::mem::take(&mut self.sessions).into_keys().for_each(|session| self.close_session(session));
    }
}

/// `is_first` is false for the later orders of a session.
fn mocked(
    answer: &Answer,
    call: &Call,
    service: Option<&Service>,
    made: &Made,
    is_first: bool,
) -> Result<Result<Object>, Halt> {
    if let Some(operation) = service.and_then(|service| service.definition)
        && let Err(refusal) = openapi::request_for(&operation.data, &call.input)
    {
        return Ok(Err(refusal));
    }
    let fault = answer.fault(made)?;
    // Outside a stream, a source gives its records as its first result.
    let listed = service.and_then(|service| service.results.first()).map_or("records", |result| result.name);
    Ok(match (call.session.as_ref().map(|session| &session.order), fault) {
        (Some(Order::Read), fault) if is_first => Ok(Object::from_iter([
            ("records", Value::from(records(answer, made, listed)?)),
            ("done", fault.is_none().into()),
        ])),
        (_, Some(fault)) => Err(fault),
        (Some(Order::Write(records)), None) => {
            let rejected = |(index, record): (usize, &Value)| {
                let fault = rejection(answer, record)?;
                Some(object! {"index" => index, "code" => fault.code(), "message" => fault.message()})
            };
            Ok(Object::from_iter([(
                "rejected",
                records.iter().enumerate().filter_map(rejected).collect::<List>(),
            )]))
        }
        (Some(_), None) => Ok(Object::new()),
        (None, None) if answer.records.is_some() => {
            imitate(service, &call.input, Object::from_iter([(listed, records(answer, made, listed)?)]))
        }
        (None, None) => match made.records.iter().find_map(|record| rejection(answer, record)) {
            Some(fault) => Err(fault.clone()),
            None => imitate(service, &call.input, answer.results(made)?),
        },
    })
}

fn records(answer: &Answer, call: &Made, listed: &str) -> Result<List, Halt> {
    let (records, formula) = match (&answer.records, &answer.gives) {
        (Some(records), _) => (records.for_call(call)?, records),
        (None, Some(gives)) => (gives.for_call(call)?.get(listed).into(), gives),
        (None, None) => return Ok(List::new()),
    };
    let refusal =
        || Problem::at(formula.span, text!("a source reads a list, not {}", records.describe())).into();
    records.as_list().cloned().ok_or_else(refusal)
}

fn rejection<'a>(answer: &'a Answer, record: &Value) -> Option<&'a Fault> {
    answer.rejects.iter().find(|(pattern, _)| pattern.fits(record)).map(|(_, fault)| fault)
}
