//! What goes wrong with record files, and how a message says where.

use std::io;

use weir_value::{Fault, Text, object, text};

use crate::limits::RECORD_BYTES;

/// The file could be read in two ways, and an option has to say which.
const AMBIGUOUS: &str = "file.ambiguous";
/// One record cannot be read or written. The others can.
const BAD_RECORD: &str = "file.badRecord";
pub(crate) const ENCODING: &str = "file.encoding";
/// The file as a whole is not what its format demands.
const MALFORMED: &str = "file.malformed";

pub(crate) fn at_line(fault: Fault, file: &str, line: u64) -> Fault {
    fault.within(format_args!("`{file}`, line {line}")).with_data(object! {"file" => file, "line" => line})
}

pub(crate) fn in_file(fault: Fault, file: &str) -> Fault {
    match fault.data().is_null() {
        true => fault.within(format_args!("`{file}`")).with_data(object! {"file" => file}),
        false => fault,
    }
}

pub(crate) fn ambiguous(message: impl Into<Text>) -> Fault {
    Fault::new(AMBIGUOUS, message)
}

pub(crate) fn bad_record(message: impl Into<Text>) -> Fault {
    Fault::new(BAD_RECORD, message)
}

pub(crate) fn malformed(message: impl Into<Text>) -> Fault {
    Fault::new(MALFORMED, message)
}

pub(crate) fn not_text(charset: &str) -> Fault {
    let example = if charset == "UTF-8" { ", for example to `windows-1252`" } else { "" };
    Fault::new(ENCODING, text!("this is not {charset} text; set `encoding`{example}"))
}

pub(crate) fn over_long() -> Fault {
    Fault::too_large(text!("the record is over the limit of {} MiB", RECORD_BYTES >> 20))
}

/// A fault that had to pass through `Read` comes out as it went in.
pub(crate) fn from_io(error: io::Error) -> Fault {
    error.downcast().unwrap_or_else(|error| match error.raw_os_error() {
        Some(_) => Fault::new("file.failed", text!("{error}")),
        None => malformed(text!("the file is damaged or cut short: {error}")),
    })
}
