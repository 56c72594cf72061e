//! `ReadRecords`: opening a file or a pipe, as a stream's source or for one list.

use std::fs::{self, File, Metadata};
use std::io;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::UNIX_EPOCH;

use weir_records::{Chunk, Options, Position, Reader, whole};
use weir_value::{Fault, List, Number, Object, Result, Value, object, text};

use super::{Place, QUICK_BYTES};
use crate::session::{Claim, Open, Source};
use crate::{Reply, Request, Services};

pub(super) fn perform(services: &Services, Request { input, run, session, .. }: Request) -> Reply {
    match session {
        Some(session) => services
            .sessions
            .obey(run, session, |position| Origin::find(services, &input)?.into_session(position)),
        None => match Origin::find(services, &input) {
            Ok(origin) => Reply::after(origin.is_quick(), move || origin.read_all()),
            Err(fault) => Reply::Now(Err(fault)),
        },
    }
}

struct Origin {
    /// `None` for standard input.
    place: Option<Place>,
    /// `None` for anything but a plain file.
    found: Option<Metadata>,
    options: Options,
}

impl Origin {
    /// Opens nothing, since opening a pipe waits for its other end.
    fn find(services: &Services, input: &Object) -> Result<Self> {
        let place = super::place(&services.roots, input)?;
        let found = place.as_ref().map(|place| {
            place.attempt("read", |path| match fs::metadata(path)? {
                found if found.is_dir() => Err(io::Error::other("it is a folder")),
                found => Ok(found),
            })
        });
        let found = found.transpose()?.filter(Metadata::is_file);
        Ok(Self { options: super::options(name(place.as_ref()), input, found.is_some())?, place, found })
    }

    fn is_quick(&self) -> bool {
        self.found.as_ref().is_some_and(|found| found.len() <= QUICK_BYTES)
    }

    fn read(&self, start: Position, deliver: &mut dyn FnMut(Chunk) -> ControlFlow<()>) -> Result<()> {
        let reader = Reader::new(&self.options).starting_at(start);
        let Some(place) = &self.place else { return reader.read_pipe(io::stdin(), deliver) };
        let file = place.attempt("read", |path| File::open(path))?;
        if self.found.is_some() { reader.read_file(file, deliver) } else { reader.read_pipe(file, deliver) }
    }

    fn read_all(&self) -> Result<Object> {
        let (mut records, mut failure) = (List::new(), None);
        let use_a_stream =
            |full: Fault| Fault::too_large(text!("{}; read the file in a stream", full.message()));
        self.read(Position::default(), &mut |chunk| {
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

    /// Where to go on from `position`, which is null at first.
    fn start(&self, position: &Value) -> Result<Position> {
        let cause = match &self.found {
            _ if position.is_null() => return Ok(Position::default()),
            Some(found) if position.get("fingerprint") == Some(&fingerprint(found)) => {
                let number = |name| position.get(name).map_or(0, whole);
                return Ok(Position { offset: number("offset"), line: number("line") });
            }
            Some(_) => "it has changed since the reading began",
            None => "only a plain file can be read again",
        };
        Err(Fault::new(
            "file.changed",
            text!("cannot go on reading `{}`: {cause}", name(self.place.as_ref())),
        ))
    }

    fn into_session(self, position: &Value) -> Result<(Arc<dyn Open>, Option<Claim>)> {
        let start = self.start(position)?;
        let claim = self.place.is_none().then(|| Claim {
            key: "standard input".into(),
            refusal: "another component is reading standard input".into(),
        });
        let source = Source::new(self.is_quick(), move |outlet| {
            let fingerprint = Value::from(self.found.as_ref().map(fingerprint));
            self.read(start, &mut |Chunk { content, next: Position { offset, line }, taken }| {
                let position = object! {"offset" => offset, "line" => line, "fingerprint" => &fingerprint};
                let Some(found) = &self.found else {
                    outlet.push(content, position, Value::Null)?;
                    return outlet.flush();
                };
                let thousandths = (taken.saturating_mul(1000) / found.len().max(1)).min(1000);
                outlet.push(content, position, Number::scaled(thousandths.into(), 3).into())
            })
        });
        Ok((Arc::new(source), claim))
    }
}

fn name(place: Option<&Place>) -> &str {
    place.map_or("standard input", |place| &place.written)
}

/// Changes when the file does.
fn fingerprint(found: &Metadata) -> Value {
    let modified = found.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    text!("{}@{}", found.len(), modified.unwrap_or_default().as_nanos()).into()
}
