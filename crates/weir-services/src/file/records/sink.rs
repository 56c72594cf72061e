//! `WriteRecords`: a spool that replaces a file, or a pipe that is written as records come.

use std::fs::{self, File};
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};

use tokio_util::sync::CancellationToken;
use weir_model::Order;
use weir_records::{Encoded, Encoder};
use weir_value::{Fault, List, Object, Result, Text, Value, object, text};

use super::super::transfer::on_a_thread;
use super::spool::Spool;
use super::{Place, QUICK_BYTES};
use crate::session::{Claim, Open, lock};
use crate::{Reply, Request, Services};

pub(super) fn perform(services: &Services, Request { input, run, session, .. }: Request) -> Reply {
    let Some(session) = session else {
        return write_all(services, &input).unwrap_or_else(|fault| Reply::Now(Err(fault)));
    };
    let id = session.id;
    services.sessions.obey(run.clone(), session, |position| {
        let spool =
            Spool::of_session(&services.disk.ledger, &run, id, position.get("spool").unwrap_or(Value::NULL));
        let mut writer = Writer::new(services, &input, spool)?;
        if let Some(saved) = position.get("encoder") {
            writer.encoder.restore(saved);
        }
        let claim = writer.claim()?;
        let (is_spooled, stop) = (writer.is_spooled(), writer.place.stop.clone());
        Ok((Arc::new(Sink { is_spooled, stop, writer: Mutex::new(Some(writer)) }), claim))
    })
}

fn write_all(services: &Services, input: &Object) -> Result<Reply> {
    let records = input.get("records").and_then(Value::as_list).cloned();
    let records = records.ok_or_else(|| Fault::input("`records` is required outside a stream"))?;
    let mut writer = Writer::new(services, input, Spool::new(&services.disk.ledger))?;
    let is_quick = writer.is_quick(&Order::Write(records.clone())) && !writer.place.is_remote();
    let stop = writer.place.stop.clone();
    let mut work = move || {
        let Encoded { bytes, rejected } = writer.encoder.encode(&records)?;
        if let Some((index, fault)) = rejected.into_iter().next() {
            return Err(fault.within(format_args!("`records[{index}]`")));
        }
        writer.append(&bytes).and_then(|()| writer.publish()).map(|()| Object::new())
    };
    Ok(if is_quick { Reply::Now(work()) } else { Reply::Later(Box::pin(on_a_thread(stop, work))) })
}

struct Sink {
    is_spooled: bool,
    stop: CancellationToken,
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

    fn close(&self) {
        self.stop.cancel();
        if let Some(mut writer) = self.spooled_writer() {
            *writer = None;
        }
    }

    fn flush(&self) -> io::Result<()> {
        match self.spooled_writer().as_deref_mut() {
            Some(Some(Writer { target: Target::File(spool), .. })) => spool.flush(),
            _ => Ok(()),
        }
    }

    fn suspend(&self) {
        self.stop.cancel();
        let writer = self.spooled_writer().and_then(|mut writer| writer.take());
        if let Some(Writer { target: Target::File(spool), .. }) = writer {
            spool.leave();
        }
    }
}

impl Sink {
    /// A write to a pipe may never return, and leaves nothing to flush or remove, so it is not waited for.
    fn spooled_writer(&self) -> Option<MutexGuard<'_, Option<Writer>>> {
        self.is_spooled.then(|| lock(&self.writer))
    }
}

struct Writer {
    place: Place,
    target: Target,
    encoder: Encoder,
    /// Whether nothing has been written since the last publishing.
    is_published: bool,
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
    fn new(services: &Services, input: &Object, spool: Spool) -> Result<Self> {
        let (place, target) = match super::place(services, input)? {
            Some(place) if place.is_remote() => (place, Target::File(spool.for_upload())),
            Some(place) => {
                let target = place.attempt("write", |path| match fs::metadata(path) {
                    Ok(found) if found.is_dir() => Err(io::Error::other("it is a folder")),
                    Ok(found) if !found.is_file() => Ok(Target::Special(None)),
                    _ => Ok(Target::File(spool)),
                });
                (place, target?)
            }
            None => {
                let place = Place::standard_output();
                (place, Target::Stdout(Arc::clone(&services.has_written_stdout)))
            }
        };
        let is_spooled = matches!(target, Target::File(_));
        let options = super::options(&place.written, input, is_spooled)?;
        let encoder = if is_spooled { Encoder::for_file(options) } else { Encoder::for_pipe(options) }?;
        Ok(Self { place, target, encoder, is_published: false, failure: None })
    }

    fn is_spooled(&self) -> bool {
        matches!(self.target, Target::File(_))
    }

    fn claim(&self) -> Result<Option<Claim>> {
        let key: Text = match self.target {
            Target::Special(_) if self.place.written == "/dev/null" => return Ok(None),
            Target::File(_) => self.place.attempt("write", |path| self.place.volume.identity(path))?,
            Target::Special(_) | Target::Stdout(_) => self.place.written.clone(),
        };
        let refusal = text!("another component is writing `{}`; wire both into one", self.place.written);
        Ok(Some(Claim { key, refusal }))
    }

    fn is_quick(&self, order: &Order) -> bool {
        let Target::File(spool) = &self.target else { return false };
        match order {
            Order::Write(records) | Order::Append(records) => {
                Value::from(records.clone()).size() + spool.bytes_to_recover() <= QUICK_BYTES
            }
            Order::Publish | Order::Read => spool.length() <= QUICK_BYTES && !self.place.is_remote(),
        }
    }

    fn obey(&mut self, order: Order) -> Result<Object> {
        self.failure.clone().map_or(Ok(()), Err)?;
        let rejected = match order {
            Order::Write(records) => self.write(&records),
            Order::Append(blocks) => {
                let bytes = self.encoder.append(&blocks);
                self.append(&bytes).map(|()| Vec::new())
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

    /// What has gone down a pipe cannot be taken back, so there a resumed session only goes on.
    fn position(&self) -> Value {
        let spool = if let Target::File(spool) = &self.target { spool.position() } else { Value::Null };
        object! {"spool" => spool, "encoder" => self.encoder.save()}
    }

    fn write(&mut self, records: &[Value]) -> Result<Vec<(usize, Fault)>> {
        let Encoded { bytes, rejected } = self.encoder.encode(records)?;
        self.append(&bytes).map(|()| rejected)
    }

    fn append(&mut self, bytes: &[u8]) -> Result<()> {
        self.is_published = false;
        let send = |pipe: &mut dyn Write| {
            pipe.write_all(&self.encoder.for_sending(bytes)?).and_then(|()| pipe.flush())
        };
        self.place.attempt("write", |path| match &mut self.target {
            Target::File(spool) => spool.append(path, bytes),
            Target::Special(Some(file)) => send(file),
            Target::Special(file) => send(file.insert(File::options().write(true).open(path)?)),
            Target::Stdout(is_used) => {
                is_used.store(true, Ordering::Relaxed);
                send(&mut io::stdout().lock())
            }
        })
    }

    fn publish(&mut self) -> Result<()> {
        if self.is_published {
            return Ok(());
        }
        // A table without records still gets the header that `columns` gives it.
        self.write(&[])?;
        if let Target::File(spool) = &mut self.target {
            self.place.attempt("write", |path| match self.place.is_remote() {
                true => spool.upload(&*self.place.volume, path, &self.encoder),
                false => spool.publish(path, &self.encoder),
            })?;
        } else {
            let closing = self.encoder.end_document();
            self.append(closing)?;
        }
        self.is_published = true;
        Ok(())
    }
}
