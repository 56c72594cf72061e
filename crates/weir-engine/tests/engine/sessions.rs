//! The simulator's source and sink. They keep nothing but the position that the engine hands back.

use std::collections::BTreeMap;
use std::io::Write;

use weir_engine::Call;
use weir_model::{BadRecord, Input, Order, Role, Service, Session, Type};
use weir_value::{Duration, Fault, List, Object, Projection, Text, Value, Wanted, json, object};

use crate::project::CALL;
use crate::sim::Answer;

pub(crate) static READ: Service = Service {
    name: "Read",
    summary: "A source. Each answer has one chunk.",
    inputs: &[
        option("records", "A list, in which the text `bad` is a bad record; or how many `{n}` to make."),
        option("chunk", "The records in a chunk. Default: 2."),
        option("takes", "How long the first answer takes."),
        option("fail", "The code to fail with, once the records have been read."),
    ],
    role: Role::Source(decode),
    ..CALL
};

pub(crate) static WRITE: Service = Service {
    name: "Write",
    summary: "A sink. It rejects a record whose `reject` is true.",
    inputs: &[
        option("file", "What the record of the run calls the file."),
        option("takes", "How long each write takes."),
        option("fail", "The code with which every write fails."),
    ],
    role: Role::Sink(|_| Some(encode)),
    ..CALL
};

const fn option(name: &'static str, summary: &'static str) -> Input {
    Input::optional(name, Type::Any, summary).never_automatic()
}

pub(crate) fn count(value: &Value) -> Option<usize> {
    Some(value.to_number()?.as_i64()? as usize)
}

pub(crate) fn answer(call: &Call, session: &Session) -> Answer {
    let input = |name| call.input.get(name).unwrap_or(Value::NULL);
    let (takes, start) = (input("takes").to_duration().unwrap_or_default(), count(&session.position));
    let fault = input("fail").as_str().map(|code| Fault::new(code, "as asked"));
    let (after, result) = match (&session.order, start.unwrap_or(0)) {
        (Order::Read, at) => {
            let (chunk, is_last) = chunk(input("records"), at, count(input("chunk")).unwrap_or(2));
            let result = match fault {
                Some(fault) if chunk.is_empty() => Err(fault),
                _ => Ok(object! {
                    "position" => (at + chunk.len()) as u64,
                    "done" => is_last && fault.is_none(),
                    "chunks" => vec![Value::from(chunk)],
                }),
            };
            (if start.is_none() { takes } else { Duration::ZERO }, result)
        }
        (Order::Write(_) | Order::Append(_), at) => {
            let records = &written(&session.order).unwrap();
            let rejected = (0u64..).zip(records).filter(|(_, record)| is_rejected(record));
            let rejected: List = rejected
                .map(|(index, _)| object! {"index" => index, "code" => "rejected", "message" => "as asked"})
                .collect();
            let written =
                object! {"position" => (at + records.len() - rejected.len()) as u64, "rejected" => rejected};
            (takes, fault.map_or(Ok(written), Err))
        }
        (Order::Publish, at) => (Duration::ZERO, Ok(object! {"position" => at as u64})),
    };
    Answer { after, result: result.map(|answer| answer.as_object().unwrap().clone()) }
}

/// With whether it is the last.
fn chunk(records: &Value, start: usize, most: usize) -> (List, bool) {
    let all = records.as_list().map_or_else(|| count(records).unwrap(), |listed| listed.len());
    let record = |n: usize| records.as_list().map_or_else(|| object! {"n" => n as u64}, |all| all[n].clone());
    ((start..all).take(most).map(record).collect(), start + most >= all)
}

fn is_rejected(record: &Value) -> bool {
    record.get("reject").is_some_and(Value::is_true)
}

/// It leaves large records alone, since some tests have gigabytes of them.
fn encode(record: &Value, out: &mut Vec<u8>) -> bool {
    !is_rejected(record) && record.size() < 10_000 && writeln!(out, "{record}").is_ok()
}

/// The records of an order to write.
pub(crate) fn written(order: &Order) -> Option<List> {
    let Order::Append(blocks) = order else {
        return if let Order::Write(records) = order { Some(records.clone()) } else { None };
    };
    let bytes =
        blocks.iter().flat_map(|block| if let Value::Bytes(bytes) = block { &bytes[..] } else { &[] });
    json::parse_all(&bytes.copied().collect::<Vec<_>>()).unwrap().as_list().cloned()
}

fn decode(chunk: &Value, wanted: Option<&Projection>, each: &mut dyn FnMut(Result<Value, BadRecord>)) {
    for record in chunk.as_list().unwrap() {
        each(match record.as_str() {
            Some("bad") => Err(BadRecord { raw: record.clone(), fault: Fault::new("badRecord", "as asked") }),
            _ => Ok(wanted.map_or_else(|| record.clone(), |wanted| narrowed(record, wanted))),
        });
    }
}

/// Leaves out all that it may, so that a projection which asks for too little shows.
fn narrowed(value: &Value, wanted: &Projection) -> Value {
    let Some(members) = value.as_object() else { return value.clone() };
    let kept = members.iter().filter_map(|(name, member)| match wanted.get(name)?.1 {
        Wanted::Whole => Some((name, member.clone())),
        Wanted::Part(part) => Some((name, narrowed(member, part))),
    });
    kept.collect::<Object>().into()
}

/// The records of each file that has been published.
pub(crate) type Files = BTreeMap<Text, Vec<Value>>;

/// What a host holds for sessions.
#[derive(Default)]
pub(crate) struct Sessions {
    /// With what has been written in each.
    open: BTreeMap<u64, Vec<Value>>,
    pub published: Files,
}

impl Sessions {
    pub(crate) fn obey(&mut self, call: &Call, succeeds: bool) {
        if let Some(transaction) = call.transaction {
            self.open.entry(transaction.id).or_default();
        }
        let Some(Session { id, position, order }) = call.session.as_ref().filter(|_| !call.is_commit())
        else {
            return;
        };
        assert!(self.open.contains_key(id) || position.is_null(), "a session goes on after it was closed");
        let draft = self.open.entry(*id).or_default();
        if call.service == WRITE.name {
            assert_eq!(count(position).unwrap_or(0), draft.len(), "an order came before the last answer");
        }
        match order {
            Order::Write(_) | Order::Append(_) if succeeds => {
                draft.extend(written(order).unwrap().iter().filter(|record| !is_rejected(record)).cloned());
            }
            Order::Publish if succeeds => {
                self.published.insert(call.input.get("file").unwrap().to_text().unwrap(), draft.clone());
            }
            _ => {}
        }
    }

    pub(crate) fn close(&mut self, session: u64) {
        self.open.remove(&session);
    }

    pub(crate) fn are_all_closed(&self) -> bool {
        self.open.is_empty()
    }
}
