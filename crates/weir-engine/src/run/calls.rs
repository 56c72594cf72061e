//! The calls that a run has asked its host to make, and what becomes of them in a crash.

use serde::{Deserialize, Serialize};
use weir_model::{Dropped, Order, Role, Service, Session, Transaction};
use weir_value::{Fault, Object, Result, Text, Value, code};

use super::fiber::FiberId;
use super::machine::SLICE;
use super::{Machine, Mail, Next, Outcome, Run, Wait};
use crate::{Call, CallId, Effect, Failure, Program};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct OpenCall {
    fiber: FiberId,
    /// Whether the run is committed before the call starts, and again with its answer.
    is_recorded: bool,
    /// What to make again after a crash. `None` if that is not allowed, or the run is not durable.
    again: Option<Call>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    transaction: Option<u64>,
}

impl Run {
    /// For a run that was loaded after its host had stopped: deals with the calls that were under way.
    pub fn recover(&mut self, program: &Program, effects: &mut Vec<Effect>) {
        self.is_recovered = true;
        self.transactions.lose_work();
        for (id, OpenCall { again, transaction, .. }) in self.calls.clone() {
            match again {
                Some(call) => {
                    let transaction = call.transaction.map(|joined| self.transactions.get(joined.id));
                    effects.push(Effect::StartCall(Call { may_be_repeat: true, transaction, ..call }));
                }
                None => {
                    let message = match transaction.is_some_and(|id| !self.transactions.is_open(id)) {
                        true => "the commit was interrupted, and may have had its effect",
                        false => {
                            "the call was interrupted, and is not `repeatable`; it may have had its effect"
                        }
                    };
                    self.finish_call(program, id, Err(Fault::new(code::OUTCOME_UNKNOWN, message)), effects);
                }
            }
        }
    }

    pub(super) fn finish_call(
        &mut self,
        program: &Program,
        call: CallId,
        result: Result<Object>,
        effects: &mut Vec<Effect>,
    ) {
        let Some(OpenCall { fiber: id, is_recorded, transaction, .. }) = self.calls.remove(&call) else {
            return;
        };
        transaction.into_iter().for_each(|joined| self.transactions.note_answer(joined));
        effects.extend(is_recorded.then_some(Effect::Commit));
        let fiber = self.fibers.get_mut(id.0);
        if !matches!(fiber.next, Next::Wait(Wait::Call(_))) {
            return self.post(id, Mail::Answer(call, result));
        }
        let outcome = match result {
            Ok(results) => {
                fiber.result = results.into();
                Outcome::Done
            }
            Err(fault) => {
                let caller = fiber.frames.last().expect("a call waits in its frame").node;
                Outcome::Failed(Failure::new(fault, program[caller].site.place.clone()))
            }
        };
        self.wake(id, outcome);
    }
}

impl Machine<'_> {
    /// Asks the host to perform a service. The top frame is resumed with the results in `fiber.result`.
    pub(crate) fn call(
        &mut self,
        service: &Service,
        input: Object,
        dropped: Dropped,
        is_repeatable: bool,
    ) -> Next {
        let transaction = self.join_transaction(service, &input);
        // Nothing outside sees the work of a transaction before its commit.
        let counts =
            !matches!(service.role, Role::Inward) && !self.fiber.is_in_stream && transaction.is_none();
        let key = if matches!(service.role, Role::Inward) { Text::new() } else { self.step_key() };
        let call = Call { key, transaction, dropped, ..self.new_call(service.name, input, None) };
        Next::Wait(Wait::Call(self.open_call(call, counts || !is_repeatable, is_repeatable)))
    }

    /// Gives an order to a source or a sink. Unless the fiber waits for just this call, the answer comes as mail.
    pub(crate) fn start_call(
        &mut self,
        service: &Service,
        input: Object,
        session: Option<Session>,
    ) -> CallId {
        // No earlier checkpoint could be resumed, once the spool has become the file.
        let publishes = session.as_ref().is_some_and(|session| session.order == Order::Publish);
        let transaction = self.join_transaction(service, &input);
        let is_for_good = transaction.is_none() && (service.writes_for_good)(&input);
        let call = Call { key: self.step_key(), transaction, ..self.new_call(service.name, input, session) };
        self.open_call(call, publishes || is_for_good, true)
    }

    /// Has the host answer in the place of a flow.
    pub(crate) fn call_stand_in(&mut self, flow: &str, input: Object) -> CallId {
        let call = self.new_call(flow, input, None);
        self.open_call(call, false, true)
    }

    pub(super) fn call_to_commit(&mut self, service: &str, id: u64) -> Next {
        let session = Session { id, position: Value::Null, order: Order::Publish };
        let transaction = Some(Transaction { id, is_lost: false });
        let call = Call { transaction, ..self.new_call(service, Object::new(), Some(session)) };
        Next::Wait(Wait::Call(self.open_call(call, true, false)))
    }

    fn new_call(&mut self, service: &str, input: Object, session: Option<Session>) -> Call {
        let (id, flow) = (CallId(self.run.next_serial()), self.site().place.flow.clone());
        // Nothing says how far a stream had come since its checkpoint.
        let may_be_repeat = self.run.is_recovered && self.fiber.is_in_stream;
        Call {
            id,
            step: self.run.stand_ins.is_some().then(|| Box::new(self.site().place.clone())),
            service: service.into(),
            input,
            session,
            flow,
            key: Text::new(),
            transaction: None,
            is_recorded: false,
            may_be_repeat,
            dropped: Dropped::default(),
        }
    }

    fn open_call(&mut self, mut call: Call, wants_record: bool, is_repeatable: bool) -> CallId {
        let (id, is_recorded) = (call.id, wants_record && self.run.is_durable);
        self.tape_call(&call);
        call.is_recorded = is_recorded;
        let transaction = call.transaction.map(|joined| joined.id);
        let again = (is_repeatable && self.run.is_durable).then(|| call.clone());
        self.run.calls.insert(id, OpenCall { fiber: self.id, is_recorded, again, transaction });
        self.effects.extend(is_recorded.then_some(Effect::Commit));
        self.effects.push(Effect::StartCall(call));
        id
    }

    /// Ends the turn soon, if it has asked for calls. Says whether it has.
    pub(crate) fn give_way_to_calls(&self) -> bool {
        self.effects.iter().rev().any(|effect| matches!(effect, Effect::StartCall(_)))
            && self.account_for(SLICE)
    }

    /// Does nothing if the call has been answered.
    pub(crate) fn cancel_call(&mut self, call: CallId) {
        self.effects.extend(self.run.calls.remove(&call).map(|_| Effect::CancelCall(call)));
    }

    pub(crate) fn new_session(&mut self) -> u64 {
        self.run.next_serial()
    }
}
