//! `WriteRecords`: a spool that replaces a file, or a pipe that is written as records come.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use weir_model::Order;
use weir_records::Encoder;
use weir_value::{Fault, List, Object, Result, Text, Value, object, text};

use super::super::draft::{self, Draft};
use super::{Place, QUICK_BYTES};
use crate::session::{Claim, Open, lock};
use crate::{Reply, Request, Services};

pub(super) fn perform(services: &Services, Request { input, run, session, .. }: Request) -> Reply {
    let Some(session) = session else {
        return write_all(services, &input).unwrap_or_else(|fault| Reply::Now(Err(fault)));
    };
    services.sessions.obey(run, session, || {
        let writer = Writer::new(services, &input)?;
        let claim = writer.claim()?;
        Ok((Arc::new(Sink { is_spooled: writer.is_spooled(), writer: Mutex::new(Some(writer)) }), claim))
    })
}

fn write_all(services: &Services, input: &Object) -> Result<Reply> {
    let records = input.get("records").and_then(Value::as_list).cloned();
    let records = records.ok_or_else(|| Fault::input("`records` is required outside a stream"))?;
    let mut writer = Writer::new(services, input)?;
    Ok(Reply::after(writer.is_quick(&Order::Write(records.clone())), move || {
        let (body, rejected) = writer.encode(&records);
        if let Some((index, fault)) = rejected.into_iter().next() {
            return Err(fault.within(format_args!("`records[{index}]`")));
        }
        writer.append(&body).and_then(|()| writer.publish()).map(|()| Object::new())
    }))
}

struct Sink {
    is_spooled: bool,
    /// `None` once closed.
    writer: Mutex<Option<Writer>>,
}

impl Open for Sink {
    fn obey(self: Arc<Self>, order: Order) -> Reply {
        let is_quick =
            self.writer.try_lock().is_ok_and(|writer| writer.iter().all(|open| open.is_quick(&order)));
        Reply::after(is_quick, move || match &mut *lock(&self.writer) {
            Some(writer) => writer.obey(order),
            None => Err(Fault::input("the session has ended")),
        })
    }

    /// A write to a pipe may never return, and leaves nothing to remove.
    fn close(&self) {
        if self.is_spooled {
            *lock(&self.writer) = None;
        }
    }
}

struct Writer {
    place: Place,
    target: Target,
    encoder: Encoder,
    /// After a write that failed, nobody knows what the target holds, so nothing more is done.
    failure: Option<Fault>,
}

enum Target {
    File(Spool),
    /// A device or a pipe, opened by the first write.
    Special(Option<File>),
    /// Holds the flag that says it has been used.
    Stdout(Arc<AtomicBool>),
}

impl Writer {
    fn new(services: &Services, input: &Object) -> Result<Self> {
        let (place, target) = match super::place(&services.roots, input)? {
            Some(place) => {
                let target = place.attempt("write", |path| match fs::metadata(path) {
                    Ok(found) if found.is_dir() => Err(io::Error::other("it is a folder")),
                    Ok(found) if !found.is_file() => Ok(Target::Special(None)),
                    _ => Ok(Target::File(Spool::default())),
                });
                (place, target?)
            }
            None => {
                let place = Place::standard_output();
                (place, Target::Stdout(Arc::clone(&services.has_written_stdout)))
            }
        };
        let is_spooled = matches!(target, Target::File(_));
        let encoder = Encoder::new(super::options(&place.written, input, is_spooled)?);
        Ok(Self { place, target, encoder, failure: None })
    }

    fn is_spooled(&self) -> bool {
        matches!(self.target, Target::File(_))
    }

    fn claim(&self) -> Result<Option<Claim>> {
        let key: Text = match self.target {
            Target::Special(_) if self.place.written == "/dev/null" => return Ok(None),
            Target::File(_) => self.place.attempt("write", draft::destination)?.to_string_lossy().into(),
            Target::Special(_) | Target::Stdout(_) => self.place.written.clone(),
        };
        let refusal = text!("another component is writing `{}`; wire both into one", self.place.written);
        Ok(Some(Claim { key, refusal }))
    }

    fn is_quick(&self, order: &Order) -> bool {
        let Target::File(spool) = &self.target else { return false };
        match order {
            Order::Write(records) => {
                let to_copy = if spool.draft.is_some() { 0 } else { spool.length };
                Value::from(records.clone()).size() + to_copy <= QUICK_BYTES
            }
            Order::Publish | Order::Read => spool.length <= QUICK_BYTES,
        }
    }

    fn obey(&mut self, order: Order) -> Result<Object> {
        self.failure.clone().map_or(Ok(()), Err)?;
        let rejected = match order {
            Order::Write(records) => {
                let (body, rejected) = self.encode(&records);
                self.append(&body).map(|()| rejected)
            }
            Order::Publish => self.publish().map(|()| Vec::new()),
            Order::Read => return Err(Fault::input("a sink cannot be read")),
        };
        let rejected = rejected.inspect_err(|fault| self.failure = Some(fault.clone()))?;
        let rejected = rejected.iter().map(|(index, fault)| {
            object! {"index" => *index, "code" => fault.code(), "message" => fault.message()}
        });
        Ok(Object::from_iter([("rejected", List::from_iter(rejected).into()), ("position", self.position())]))
    }

    fn position(&self) -> Value {
        let Target::File(Spool { draft, length, .. }) = &self.target else { return object! {} };
        object! {"spool" => draft.as_ref().map(|draft| draft.path().to_string_lossy()), "length" => *length}
    }

    fn encode(&mut self, records: &[Value]) -> (Vec<u8>, Vec<(usize, Fault)>) {
        let mut body = Vec::new();
        let rejected = self.encoder.encode(records, &mut body);
        (body, rejected)
    }

    fn append(&mut self, body: &[u8]) -> Result<()> {
        self.place.attempt("write", |path| match &mut self.target {
            Target::File(spool) => spool.append(path, body),
            Target::Special(Some(file)) => file.write_all(body),
            Target::Special(file) => file.insert(File::options().write(true).open(path)?).write_all(body),
            Target::Stdout(is_used) => {
                is_used.store(true, Ordering::Relaxed);
                let mut stdout = io::stdout().lock();
                stdout.write_all(body).and_then(|()| stdout.flush())
            }
        })
    }

    fn publish(&mut self) -> Result<()> {
        match &mut self.target {
            Target::File(spool) => self.place.attempt("write", |path| spool.publish(path)),
            Target::Special(_) | Target::Stdout(_) => self.append(&[]),
        }
    }
}

/// The body written so far. It is in the draft or, once that has become the file, at the start of `published`.
#[derive(Default)]
struct Spool {
    draft: Option<Draft>,
    published: Option<File>,
    length: u64,
}

impl Spool {
    /// A published file is never changed, so writing on starts with a copy.
    fn take_draft(&mut self, path: &Path) -> io::Result<Draft> {
        if let Some(draft) = self.draft.take() {
            return Ok(draft);
        }
        let draft = Draft::beside(path)?;
        if let Some(mut published) = self.published.take() {
            published.rewind()?;
            if io::copy(&mut published.take(self.length), &mut draft.file())? < self.length {
                return Err(io::Error::other("something else has changed it meanwhile"));
            }
        }
        Ok(draft)
    }

    fn append(&mut self, path: &Path, body: &[u8]) -> io::Result<()> {
        let draft = self.take_draft(path)?;
        self.length += body.len() as u64;
        self.draft.insert(draft).file().write_all(body)
    }

    fn publish(&mut self, path: &Path) -> io::Result<()> {
        if self.draft.is_some() || self.published.is_none() {
            self.published = Some(self.take_draft(path)?.publish(true)?);
        }
        Ok(())
    }
}
