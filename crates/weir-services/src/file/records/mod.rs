//! `ReadRecords` and `WriteRecords`: the declarations, and what their calls share.

mod sink;
mod source;

use weir_model::Origin::Host;
use weir_model::{Input, Output, Role, Type};
use weir_records::{Format, Options};
use weir_value::{Object, Result};

use super::place::Place;
use super::{Roots, option, path};
use crate::builtin::Builtin;

pub(crate) static READ: Builtin = Builtin::new(
    "system.file:ReadRecords",
    "Reads a file of records. In a stream it sends a message for each record.",
)
.takes(&[path("path", "The file, or `-` for standard input."), FORMAT])
.gives(&[Output::new(
    "records",
    Host,
    "Outside a stream: all the records. The first bad one fails the step.",
)])
.example("path: inbox/orders.jsonl")
.role(Role::Source(weir_records::decode))
.performed_by(source::perform);

pub(crate) static WRITE: Builtin = Builtin::new(
    "system.file:WriteRecords",
    "Replaces a file of records whole and at once. In a stream each message is a record.",
)
.takes(&[
    path("path", "The file, or `-` for standard output."),
    Input::optional("records", Type::List, "The records. Required outside a stream, and unused in one."),
    FORMAT,
])
.example("path: outbox/orders.jsonl\nrecords: [{sku: A-1, qty: 2}]")
.role(Role::Sink)
.performed_by(sink::perform);

const FORMAT: Input = option("format", Type::Text, "`jsonl`. Default: by the extension.");

/// Up to this many bytes, doing the work takes less than handing it to another thread.
const QUICK_BYTES: u64 = 64 << 10;

/// The file that a call names, or `None` for standard input or output.
fn place(roots: &Roots, input: &Object) -> Result<Option<Place>> {
    Place::resolve(roots, input, "path").map(|place| (place.written != "-").then_some(place))
}

/// What is not a plain file seldom has an extension, and is JSON Lines unless something says otherwise.
fn options(name: &str, input: &Object, is_plain_file: bool) -> Result<Options> {
    Options::new(name.into(), input, (!is_plain_file).then_some(Format::JsonLines))
}
