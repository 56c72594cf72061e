//! Writing: records into a body that only grows, and that body into a file.

use weir_value::json::{self, Style};
use weir_value::{Fault, Value};

use crate::limits::RECORD_BYTES;
use crate::{Options, fault};

pub struct Encoder {
    options: Options,
}

impl Encoder {
    pub fn new(options: Options) -> Self {
        Self { options }
    }

    /// Appends `records` to `body`, and returns the places of those that cannot be written.
    pub fn encode(&mut self, records: &[Value], body: &mut Vec<u8>) -> Vec<(usize, Fault)> {
        let mut rejected = Vec::new();
        for (index, record) in records.iter().enumerate() {
            let start = body.len();
            if json::write(body, record, Style::COMPACT).is_ok() && body.len() - start <= RECORD_BYTES {
                body.push(b'\n');
            } else {
                body.truncate(start);
                rejected.push((index, fault::in_file(fault::over_long(), &self.options.file)));
            }
        }
        rejected
    }
}
