//! `system.file`: the declarations, and how a call gets off the driver's thread.

mod archive;
mod content;
pub(crate) mod crawl;
mod disk;
mod draft;
mod entries;
mod ledger;
mod place;
pub(crate) mod records;
pub(crate) mod remote;
mod roots;
mod transfer;
pub(crate) mod unzip;
mod volume;

use std::sync::Arc;

use tokio_util::sync::CancellationToken;
use weir_model::Origin::Host;
use weir_model::connection::FILE_SERVERS;
use weir_model::{Input, Order, Output, Type};
use weir_value::{Object, Result, Value};

pub use self::archive::path_in_archive;
pub(crate) use self::disk::{Disk, flush_folder};
pub(crate) use self::ledger::Ledger;
pub use self::place::Place;
use self::place::{FROM, Inputs, PATH, TO};
pub(crate) use self::roots::Roots;
pub use self::volume::{Facts, Kind};
use crate::builtin::Builtin;
use crate::session::{Open, Source};
use crate::{Reply, Request, Services};

pub(crate) static READ: Builtin = Builtin::new("system.file:Read", include_str!("read.md").trim_ascii())
    .takes(&[
        path("path", "The file."),
        CONNECTION,
        option(
            "encoding",
            Type::Text,
            "A charset such as `windows-1252`, or `bytes` for the file as it is. Default: UTF-8. In text, a \
             byte order mark overrides the charset and is left out.",
        ),
    ])
    .gives(&[Output::new("content", Host, "The text, or the bytes.")])
    .example("path: inbox/note.txt")
    .performed_by(|services, request| in_background(services, request, [PATH], content::read));

pub(crate) static WRITE: Builtin = Builtin::new(
    "system.file:Write",
    "Replaces a file whole and at once, so that a reader sees the old content or the new. Missing folders are made.",
)
.takes(&[
    path("path", "The file."), CONNECTION,
    Input::required("content", Type::Any, "Bytes are written as they are, text as UTF-8, and lists and objects as JSON."),
    option("append", Type::Boolean, "Whether to add to the end of the file instead. Default: false."),
])
.example("path: outbox/note.txt\ncontent: shipped")
.performed_by(|services, request| in_background(services, request, [PATH], content::write));

pub(crate) static LIST: Builtin =
    Builtin::new("system.file:List", "Lists one folder, in the order of the names.")
        .takes(&[
            path("path", "The folder."),
            CONNECTION,
            option(
                "pattern",
                Type::Text,
                "Only the names that fit: `*` is any text, `?` one character, `[a-c]` one of those.",
            ),
        ])
        .gives(&[Output::new(
            "entries",
            Host,
            "For each: `name`, `path`, `isFolder`, `size` in bytes, and `modified` in UTC.",
        )])
        .example("path: inbox\npattern: '*.csv'")
        .performed_by(|services, request| in_background(services, request, [PATH], entries::list));

pub(crate) static COPY: Builtin = Builtin::new(
    "system.file:Copy",
    "Copies a file. The copy appears whole and at once. Missing folders are made.",
)
.takes(&[
    path("from", "The file."),
    path("to", "The copy's own path, not its folder."),
    FROM_CONNECTION,
    TO_CONNECTION,
    OVERWRITE,
])
.example("from: inbox/orders.csv\nto: archive/orders.csv")
.performed_by(|services, request| in_background(services, request, [FROM, TO], content::copy));

pub(crate) static MOVE: Builtin = Builtin::new(
    "system.file:Move",
    "Moves or renames a file, or a folder within one file system. Missing folders are made.",
)
.takes(&[
    path("from", "The file or folder."),
    path("to", "Its new path."),
    FROM_CONNECTION,
    TO_CONNECTION,
    OVERWRITE,
])
.example("from: inbox/orders.csv\nto: done/orders.csv")
.performed_by(|services, request| in_background(services, request, [FROM, TO], content::relocate));

pub(crate) static DELETE: Builtin = Builtin::new(
    "system.file:Delete",
    "Deletes a file or an empty folder, if it is there. A link is not followed.",
)
.takes(&[
    path("path", "The file or folder."),
    CONNECTION,
    option("recursive", Type::Boolean, "Whether a folder goes with all that is in it. Default: false."),
])
.gives(&[Output::new("deleted", Host, "Whether it was there.")])
.example("path: inbox/orders.csv")
.performed_by(|services, request| in_background(services, request, [PATH], entries::delete));

pub(crate) static EXISTS: Builtin =
    Builtin::new("system.file:Exists", "Says whether a file or folder is there.")
        .takes(&[path("path", "The file or folder."), CONNECTION])
        .gives(&[
            Output::new("exists", Host, "Whether it is."),
            Output::new("isFolder", Host, "Whether it is a folder."),
        ])
        .example("path: inbox/orders.csv")
        .performed_by(|services, request| in_background(services, request, [PATH], entries::exists));

pub(crate) static MAKE_FOLDER: Builtin =
    Builtin::new("system.file:MakeFolder", "Makes a folder and those above it, unless they are there.")
        .takes(&[path("path", "The folder."), CONNECTION])
        .example("path: archive/2030")
        .performed_by(|services, request| in_background(services, request, [PATH], entries::make_folder));

const CONNECTION: Input = connection(
    PATH,
    "The [SFTP](sftp.md) or [S3](s3.md) connection that `path` is in. Default: the host's disk.",
);
const FROM_CONNECTION: Input =
    connection(FROM, "The connection that `from` is in. Default: the host's disk.");
const TO_CONNECTION: Input = connection(TO, "The connection that `to` is in. Default: the host's disk.");
const OVERWRITE: Input =
    option("overwrite", Type::Boolean, "Whether to replace a file that is at `to`. Default: false.");

const fn path(name: &'static str, summary: &'static str) -> Input {
    Input::required(name, Type::Text, summary).never_automatic()
}

const fn connection((_, name): Inputs, summary: &'static str) -> Input {
    option(name, Type::Text, summary).naming(FILE_SERVERS)
}

const fn option(name: &'static str, kind: Type, summary: &'static str) -> Input {
    Input::optional(name, kind, summary).never_automatic()
}

fn is_set(input: &Object, option: &str) -> bool {
    input.get(option).is_some_and(Value::is_true)
}

fn in_background<const N: usize>(
    services: &Services,
    request: Request,
    inputs: [Inputs; N],
    work: fn(&[Place; N], &Request) -> Result<Object>,
) -> Reply {
    let services = services.clone();
    Reply::Later(Box::pin(async move {
        let stop = CancellationToken::new();
        transfer::on_a_thread(stop.clone(), move || {
            let places = inputs.map(|inputs| Place::resolve(&services, &request.input, inputs, &stop));
            let places: Vec<_> = places.into_iter().collect::<Result<_>>()?;
            work(places.as_array().expect("there is a place for each input"), &request)
        })
        .await
    }))
}

/// A source that stops waiting for its server when it is closed.
struct Stoppable(Arc<Source>, CancellationToken);

impl Open for Stoppable {
    fn obey(self: Arc<Self>, order: Order) -> Reply {
        Arc::clone(&self.0).obey(order)
    }

    fn close(&self) {
        self.1.cancel();
    }
}
