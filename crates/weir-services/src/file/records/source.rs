//! `ReadRecords`: opening a file, an entry of an archive or a pipe, as a stream's source or for one list.

use std::fs::File;
use std::io;
use std::ops::ControlFlow;
use std::sync::Arc;

use weir_records::{Chunk, Position, Reader, whole};
use weir_value::{Fault, List, Number, Object, Result, Text, Value, object, text};

use super::super::Stoppable;
use super::super::archive::Archive;
use super::super::transfer::on_a_thread;
use super::super::volume::{Kind, changed};
use super::{Place, QUICK_BYTES, options};
use crate::session::{Claim, Open, Source};
use crate::{Reply, Request, Services};

pub(super) fn perform(services: &Services, Request { input, run, session, .. }: Request) -> Reply {
    match session {
        Some(session) => services
            .sessions
            .obey(run, session, |position| Ok(Origin::find(services, input)?.into_session(position))),
        None => match Origin::find(services, input) {
            Ok(origin) if origin.is_quick => Reply::Now(origin.read_all()),
            Ok(origin) => {
                let stop = origin.place.as_ref().map(|place| place.stop.clone()).unwrap_or_default();
                Reply::Later(Box::pin(on_a_thread(stop, move || origin.read_all())))
            }
            Err(fault) => Reply::Now(Err(fault)),
        },
    }
}

struct Origin {
    /// `None` for standard input.
    place: Option<Place>,
    input: Object,
    is_pipe: bool,
    is_quick: bool,
}

/// The file that a chunk is from. A pipe is none.
struct Whole {
    fingerprint: Text,
    size: u64,
}

type Deliver<'d> = &'d mut dyn FnMut(Chunk, Option<&Whole>) -> ControlFlow<()>;

impl Origin {
    /// Opens nothing and asks no server, since either may be a long wait.
    fn find(services: &Services, input: Object) -> Result<Self> {
        let place = super::place(services, &input)?;
        let (is_pipe, is_small) = match &place {
            None => (true, false),
            Some(place) if place.is_remote() => (false, false),
            Some(place) => {
                let found = place.attempt("read", |path| place.volume.look(path))?;
                (found.kind == Kind::Special, found.kind == Kind::File && found.size <= QUICK_BYTES)
            }
        };
        let mut origin = Self { place, input, is_pipe, is_quick: false };
        origin.is_quick = is_small && !origin.is_archive();
        Ok(origin)
    }

    fn name(&self) -> &str {
        self.place.as_ref().map_or("standard input", |place| &place.written)
    }

    fn is_archive(&self) -> bool {
        self.input.contains("entry") || self.name().to_ascii_lowercase().ends_with(".zip")
    }

    /// Delivers what follows `position`, which is null at first.
    fn read(&self, position: &Value, deliver: Deliver) -> Result<()> {
        let Some(place) = self.place.as_ref().filter(|_| !self.is_pipe) else {
            return self.read_pipe(position, deliver);
        };
        let opened = place.open("read")?;
        let mut file = Whole { fingerprint: opened.facts.fingerprint(), size: opened.facts.size };
        if position.get("fingerprint").is_some_and(|before| before.as_str() != Some(&file.fingerprint)) {
            return Err(place.fault("go on reading", &place.written, changed()));
        }
        let number = |name| position.get(name).map_or(0, whole);
        let start = Position { offset: number("offset"), line: number("line") };
        if !self.is_archive() {
            let options = options(&place.written, &self.input, true)?;
            let reader = Reader::new(&options).starting_at(start);
            return reader.read_file(opened.content, &mut |chunk| deliver(chunk, Some(&file)));
        }
        let mut archive = Archive::open(place, opened)?;
        let (name, index, size) = archive.pick(self.input.get("entry").and_then(Value::as_str))?;
        file.size = size;
        let options = options(&text!("{}/{}", place.written, name.display()), &self.input, true)?;
        let (reader, entry) = (Reader::new(&options).starting_at(start), archive.unpack(index, &name, size)?);
        reader.read_in_order(entry, &mut |chunk| deliver(chunk, Some(&file)))
    }

    fn read_pipe(&self, position: &Value, deliver: Deliver) -> Result<()> {
        if !position.is_null() {
            let message =
                text!("cannot go on reading `{}`: only a plain file can be read again", self.name());
            return Err(Fault::new("file.changed", message));
        }
        if self.is_archive() {
            return Err(Fault::input("a zip archive can be read only from a plain file"));
        }
        let options = options(self.name(), &self.input, false)?;
        let (reader, deliver) = (Reader::new(&options), &mut |chunk| deliver(chunk, None));
        match &self.place {
            Some(place) => reader.read_pipe(place.attempt("read", |path| File::open(path))?, deliver),
            None => reader.read_pipe(io::stdin(), deliver),
        }
    }

    fn read_all(&self) -> Result<Object> {
        let (mut records, mut failure) = (List::new(), None);
        let use_a_stream =
            |full: Fault| Fault::too_large(text!("{}; read the file in a stream", full.message()));
        self.read(Value::NULL, &mut |chunk, _| {
            weir_records::decode(&chunk.content, None, &mut |record| {
                if failure.is_none() {
                    let record = record.map_err(|bad| bad.fault);
                    failure = record.and_then(|record| records.push(record).map_err(use_a_stream)).err();
                }
            });
            if failure.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        failure.map_or_else(|| Ok(Object::from_iter([("records", records)])), Err)
    }

    fn into_session(self, position: &Value) -> (Arc<dyn Open>, Option<Claim>) {
        let claim = self.place.is_none().then(|| Claim {
            key: "standard input".into(),
            refusal: "another component is reading standard input".into(),
        });
        let (start, stop) = (position.clone(), self.place.as_ref().map(|place| place.stop.clone()));
        let source = Source::new(self.is_quick, move |outlet| {
            self.read(&start, &mut |Chunk { content, next: Position { offset, line }, taken }, file| {
                let fingerprint = Value::from(file.map(|file| &file.fingerprint));
                let position = object! {"offset" => offset, "line" => line, "fingerprint" => fingerprint};
                let Some(file) = file else {
                    outlet.push(content, position, Value::Null)?;
                    return outlet.flush();
                };
                let thousandths = (taken.saturating_mul(1000) / file.size.max(1)).min(1000);
                outlet.push(content, position, Number::scaled(thousandths.into(), 3).into())
            })
        });
        (Arc::new(Stoppable(source.into(), stop.unwrap_or_default())), claim)
    }
}
