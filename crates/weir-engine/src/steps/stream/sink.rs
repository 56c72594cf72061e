//! Components that write: each takes all that is queued, has it written, and then passes it on.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use weir_expr::Env;
use weir_model::{Encode, Order, Role, Session};
use weir_value::{Fault, List, Object, Result, Text, Value, text};

use super::state::Message;
use super::{Pump, Work};
use crate::compile::Formula;
use crate::limits::SINK_FILES;
use crate::run::{Attempt, Machine, Outcome, ScopeKind};
use crate::steps::invoke::ServiceCall;
use crate::{CallId, Failure};

#[derive(Debug)]
pub(super) struct Sink {
    pub call: ServiceCall,
    pub condition: Option<Formula>,
    /// Whether the inputs depend on the message, which then chooses its file.
    pub is_partitioned: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Files {
    all: Vec<File>,
    /// Positions, by the inputs as JSON.
    by_input: BTreeMap<Text, usize>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct File {
    pub session: u64,
    input: Object,
    position: Value,
    is_published: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Writing {
    messages: Vec<Message>,
    /// By the position of the message.
    failures: BTreeMap<usize, Failure>,
    /// By the position of an encoded message: the records in it that were rejected.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    rejects: BTreeMap<usize, Vec<(u64, Value, Failure)>>,
    /// Each with its file, and the positions of the messages that it writes.
    pub calls: BTreeMap<CallId, (usize, Vec<usize>)>,
}

impl Writing {
    pub(super) fn len(&self) -> usize {
        self.messages.iter().map(Message::count).sum()
    }
}

impl Files {
    pub(super) fn iter(&self) -> impl Iterator<Item = &File> {
        self.all.iter()
    }

    fn find_or_open(&mut self, machine: &mut Machine<'_>, input: Object) -> Attempt<usize> {
        let key = Value::from(input.clone()).to_text().map_err(|fault| machine.fail(fault))?;
        if let Some(&known) = self.by_input.get(&key) {
            return Ok(known);
        }
        if self.all.len() == SINK_FILES {
            return Err(
                machine.fail(Fault::too_large(text!("one component may write at most {SINK_FILES} files")))
            );
        }
        self.all.push(File {
            session: machine.new_session(),
            input,
            position: Value::Null,
            is_published: false,
        });
        self.by_input.insert(key, self.all.len() - 1);
        Ok(self.all.len() - 1)
    }
}

impl Sink {
    /// A file that every message would go to is replaced even if none comes.
    pub(super) fn open_fixed_file(&self, machine: &mut Machine<'_>, files: &mut Files) -> Attempt<()> {
        if !self.is_partitioned {
            let input = with_message(machine, &machine.pipeline(), |machine| self.call.inputs(machine))?;
            files.find_or_open(machine, input)?;
        }
        Ok(())
    }

    /// The file for `message`, unless the condition passes it over.
    #[inline]
    fn choose_file(
        &self,
        machine: &mut Machine<'_>,
        files: &mut Files,
        message: &Value,
    ) -> Attempt<Option<usize>> {
        if self.condition.is_none() && !self.is_partitioned {
            return Ok(Some(0));
        }
        with_message(machine, message, |machine| match &self.condition {
            Some(condition) if !machine.test(condition)? => Ok(None),
            _ if self.is_partitioned => {
                self.call.inputs(machine).and_then(|input| files.find_or_open(machine, input)).map(Some)
            }
            _ => Ok(Some(0)),
        })
    }
}

fn with_message<T>(
    machine: &mut Machine<'_>,
    message: &Value,
    evaluate: impl FnOnce(&mut Machine<'_>) -> T,
) -> T {
    let outer = machine.enter_scope(ScopeKind::Message, message.clone());
    let result = evaluate(machine);
    machine.leave_scope(outer);
    result
}

impl Pump<'_, '_> {
    /// How to encode what `from` sends, if that all goes to a sink and nothing after the sink looks at it.
    /// Handing a value to another thread costs more than encoding it.
    pub(super) fn encoding_for(&self, from: usize) -> Option<Encode> {
        let [wire] = self.components[from].wires[..] else { return None };
        let component = &self.components[wire.to];
        let Work::Sink(Sink { call, condition: None, is_partitioned: false }) = &component.work else {
            return None;
        };
        let Role::Sink(encoding) = call.service.role else { return None };
        let only_counts =
            component.wires.iter().all(|wire| matches!(self.components[wire.to].work, Work::Control(_)));
        let file =
            self.state.stations[wire.to].files.all.first().filter(|_| only_counts && !wire.is_cyclic)?;
        encoding(&file.input)
    }

    pub(super) fn write(&mut self, position: usize, sink: &Sink) -> Attempt<bool> {
        let station = &self.state.stations[position];
        if station.queue.len() == 0 || !station.is_resting() || !self.has_room(position) {
            return Ok(false);
        }
        let (node, station) = (self.components[position].node, &mut self.state.stations[position]);
        let writing = &mut station.writing;
        let mut by_file = BTreeMap::<usize, Vec<usize>>::new();
        let are_encoded = station.queue.iter().next().is_some_and(|first| first.encoded > 0);
        let alike = station.queue.iter().take_while(|message| (message.encoded > 0) == are_encoded).count();
        self.machine.account_for(alike as u64);
        self.machine.at(node, |machine| {
            for message in station.queue.take(alike) {
                match sink.choose_file(machine, &mut station.files, &message.value) {
                    Ok(None) => {
                        machine.trace_ended(node, &Outcome::Skipped);
                        continue;
                    }
                    Ok(Some(file)) => by_file.entry(file).or_default().push(writing.messages.len()),
                    Err(failure) => _ = writing.failures.insert(writing.messages.len(), failure),
                }
                writing.messages.push(message);
            }
        });
        for (file, messages) in by_file {
            let records = messages
                .iter()
                .map(|&message| &self.state.stations[position].writing.messages[message].value);
            let order = if are_encoded { Order::Append } else { Order::Write }(records.collect::<List>());
            self.order(position, sink, file, order, messages);
        }
        self.pass_on_if_written(position).map(|()| true)
    }

    /// Says whether all of the sink's files are published already.
    pub(super) fn publish_files(&mut self, position: usize, sink: &Sink) -> bool {
        for file in 0..self.state.stations[position].files.all.len() {
            if !self.state.stations[position].files.all[file].is_published {
                self.order(position, sink, file, Order::Publish, Vec::new());
            }
        }
        self.state.stations[position].is_resting()
    }

    fn order(&mut self, position: usize, sink: &Sink, file: usize, order: Order, messages: Vec<usize>) {
        let (node, station) = (self.components[position].node, &mut self.state.stations[position]);
        let File { session, input, position, is_published } = &mut station.files.all[file];
        *is_published = matches!(order, Order::Publish);
        let session = Session { id: *session, position: position.clone(), order };
        let call = self
            .machine
            .at(node, |machine| machine.start_call(sink.call.service, input.clone(), Some(session)));
        station.writing.calls.insert(call, (file, messages));
    }

    /// A call that fails as a whole fails the stream, because its file can no longer come out right.
    pub(super) fn hear_from_sink(&mut self, call: CallId, answer: Result<Object>) -> Attempt<()> {
        let mut stations = self.state.stations.iter_mut().enumerate();
        let Some((position, (file, messages))) =
            stations.find_map(|(position, station)| Some((position, station.writing.calls.remove(&call)?)))
        else {
            return Ok(());
        };
        let station = &mut self.state.stations[position];
        self.machine.at(self.components[position].node, |machine| {
            let answer = answer.map_err(|fault| machine.fail(fault))?;
            station.files.all[file].position = answer.get("position").into();
            for rejected in answer.get("rejected").and_then(Value::as_list).into_iter().flatten() {
                let text = |name| rejected.get(name).and_then(Value::as_str).unwrap_or_default();
                let number = |name| u64::try_from(rejected.get(name)?.to_number()?.as_i64()?).ok();
                let Some(&message) = number("index").and_then(|index| messages.get(index as usize)) else {
                    continue;
                };
                let failure = machine.fail(Fault::new(text("code"), text("message")));
                match number("position") {
                    Some(position) => {
                        let reject = (position, rejected.get("value").into(), failure);
                        station.writing.rejects.entry(message).or_default().push(reject);
                    }
                    None => _ = station.writing.failures.insert(message, failure),
                }
            }
            Ok(())
        })?;
        self.pass_on_if_written(position)
    }

    fn pass_on_if_written(&mut self, position: usize) -> Attempt<()> {
        let Some(writing) =
            Some(&mut self.state.stations[position].writing).filter(|writing| writing.calls.is_empty())
        else {
            return Ok(());
        };
        let Writing { messages, mut failures, mut rejects, .. } = std::mem::take(writing);
        for (index, Message { value, trail, encoded }) in messages.into_iter().enumerate() {
            if encoded > 0 {
                let rejects = rejects.remove(&index).unwrap_or_default();
                (rejects.len()..encoded as usize)
                    .try_for_each(|_| self.send(position, Value::Null, trail))?;
                for (place, value, failure) in rejects {
                    self.send_error(position, value, trail.then(place), &failure)?;
                }
                continue;
            }
            let outcome = Outcome::of_exit(failures.remove(&index));
            self.machine.trace_ended(self.components[position].node, &outcome);
            match outcome.failure() {
                Some(failure) => self.send_error(position, value, trail, failure)?,
                None => self.send(position, value, trail)?,
            }
        }
        Ok(())
    }
}
