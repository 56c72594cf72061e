//! The file that `--trace` writes.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use weir_engine::{Failure, StepEnded};
use weir_value::{Number, Object, Value, json};

/// A full disk must not stop a run half way, so the first error is kept for the end.
pub(crate) struct TraceFile(io::Result<BufWriter<File>>);

impl TraceFile {
    pub(crate) fn create(path: &Path) -> io::Result<Self> {
        File::create(path).map(|file| Self(Ok(BufWriter::with_capacity(1 << 16, file))))
    }

    pub(crate) fn record(&mut self, step: &StepEnded) {
        let microseconds = step.ended.since(step.started).as_micros();
        let members: [(&str, Value); _] = [
            ("type", (&step.type_name).into()),
            ("name", step.place.name.as_ref().into()),
            ("component", step.place.component.as_ref().into()),
            ("status", step.status.name().into()),
            ("flow", (&step.place.flow).into()),
            ("path", (&step.place.path).into()),
            ("started", step.started.into()),
            ("ms", Number::scaled(microseconds as i128, 3).into()),
            ("error", step.failure.as_ref().map(Failure::to_value).into()),
        ];
        let line: Object = members.into_iter().filter(|(_, value)| !value.is_null()).collect();
        self.attempt(|out| {
            json::write(out, &line.into(), json::Style::COMPACT).and_then(|()| out.write_all(b"\n"))
        });
    }

    pub(crate) fn flush(&mut self) {
        self.attempt(Write::flush);
    }

    pub(crate) fn finish(self) -> io::Result<()> {
        self.0?.flush()
    }

    fn attempt(&mut self, write: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>) {
        if let Ok(Err(error)) = self.0.as_mut().map(write) {
            self.0 = Err(error);
        }
    }
}
