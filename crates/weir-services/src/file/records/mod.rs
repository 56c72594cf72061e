//! `ReadRecords` and `WriteRecords`: the declarations, and what their calls share.

mod sink;
mod source;
mod spool;

use tokio_util::sync::CancellationToken;
use weir_model::Origin::Host;
use weir_model::{Encode, Input, Output, Role, Type};
use weir_records::{Format, Options};
use weir_value::{Object, Result};

use super::{CONNECTION, PATH, Place, option, path};
use crate::Services;
use crate::builtin::Builtin;

pub(crate) static READ: Builtin = Builtin::new(
    "system.file:ReadRecords",
    "Reads CSV, TSV, JSON, JSON Lines or xlsx, also out of a zip archive. In a stream it sends a message for each record. \
     See [Record files](records.md).",
)
.takes(&[
    path("path", "The file, or `-` for standard input."),
    CONNECTION,
    option("entry", Type::Text, "The file to read in a zip archive: its name, or a pattern. Default: the only one."),
    FORMAT,
    option("delimiter", Type::Text, "One character, or `tab`. Default: found from the first rows."),
    option(
        "encoding",
        Type::Text,
        "A charset such as `windows-1252`. Default: UTF-8. A byte order mark overrides it.",
    ),
    option("header", Type::Boolean, "Whether the table starts with the names of its columns. Default: true."),
    option(
        "skip",
        Type::Integer,
        "The number of lines above the table. Default: titles are found and left out.",
    ),
    option("columns", Type::List, "Names for all the columns, in order, instead of the header's."),
    option("sheet", Type::Text, "The sheet's name. Default: the only one that has data."),
])
.gives(&[Output::new(
    "records",
    Host,
    "Outside a stream: all the records. The first bad one fails the step.",
)])
.example("path: inbox/orders.csv")
.role(Role::Source(weir_records::decode))
.performed_by(source::perform);

pub(crate) static WRITE: Builtin = Builtin::new(
    "system.file:WriteRecords",
    "Writes CSV, TSV, JSON, JSON Lines or xlsx, and replaces the file whole and at once. In a stream each \
     message is a record. See [Record files](records.md).",
)
.takes(&[
    path("path", "The file, or `-` for standard output."),
    CONNECTION,
    Input::optional("records", Type::List, "The records. Required outside a stream, and unused in one."),
    FORMAT,
    option("delimiter", Type::Text, "One character, or `tab`. Default: a comma, and a tab for TSV."),
    option("encoding", Type::Text, "A charset for CSV or TSV, such as `windows-1252`. Default: UTF-8."),
    option(
        "bom",
        Type::Boolean,
        "Whether to start with a byte order mark, by which Excel knows UTF-8. Default: false.",
    ),
    option("header", Type::Boolean, "Whether to write the names of the columns. Default: true."),
    option("columns", Type::List, "The members to write, in order. Default: all that any record has."),
    option(
        "formulas",
        Type::Text,
        "`keep` writes CSV text that a spreadsheet would execute as it is. Default: `escape`.",
    ),
    option("sheet", Type::Text, "The sheet's name. Default: `Sheet1`."),
])
.example("path: outbox/orders.xlsx\nrecords: [{sku: A-1, qty: 2}]")
.role(Role::Sink(encoding))
.performed_by(sink::perform);

const FORMAT: Input = option(
    "format",
    Type::Text,
    "`csv`, `tsv`, `json`, `jsonl` or `xlsx`, or one with gzip, as `csv.gz`. Default: by the extension.",
);

/// Up to this many bytes, doing the work takes less than handing it to another thread.
const QUICK_BYTES: u64 = 64 << 10;

/// The file that a call names, or `None` for standard input or output.
fn place(services: &Services, input: &Object) -> Result<Option<Place>> {
    let place = Place::resolve(services, input, PATH, &CancellationToken::new())?;
    Ok((place.written != "-" || place.is_remote()).then_some(place))
}

/// What is not a plain file seldom has an extension, and is JSON Lines unless something says otherwise.
fn options(name: &str, input: &Object, is_plain_file: bool) -> Result<Options> {
    Options::new(name.into(), input, (!is_plain_file).then_some(Format::JsonLines))
}

/// In any other format, how a record is written depends on those before it.
fn encoding(input: &Object) -> Option<Encode> {
    let path = input.get("path")?.as_str()?;
    (options(path, input, path != "-").ok()?.format == Format::JsonLines).then_some(weir_records::encode_line)
}
