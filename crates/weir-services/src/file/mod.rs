//! `system.file`: the declarations, and how a call gets off the driver's thread.

mod content;
pub(crate) mod crawl;
mod draft;
mod entries;
mod ledger;
mod place;
pub(crate) mod records;
mod roots;
mod transfer;
pub(crate) mod unzip;

use weir_model::Origin::Host;
use weir_model::{Input, Output, Type};
use weir_value::{Object, Result, Value};

pub(crate) use self::ledger::Ledger;
pub(crate) use self::place::{Place, flush_folder};
pub(crate) use self::roots::Roots;
use crate::builtin::Builtin;
use crate::{Reply, Request, Services};

pub(crate) static READ: Builtin = Builtin::new("system.file:Read", include_str!("read.md").trim_ascii())
    .takes(&[
        path("path", "The file."),
        option(
            "encoding",
            Type::Text,
            "A charset such as `windows-1252`, or `bytes` for the file as it is. Default: UTF-8. In text, a \
             byte order mark overrides the charset and is left out.",
        ),
    ])
    .gives(&[Output::new("content", Host, "The text, or the bytes.")])
    .example("path: inbox/note.txt")
    .performed_by(|services, request| in_background(services, request, content::read));

pub(crate) static WRITE: Builtin = Builtin::new(
    "system.file:Write",
    "Replaces a file whole and at once, so that a reader sees the old content or the new. Missing folders are made.",
)
.takes(&[
    path("path", "The file."),
    Input::required("content", Type::Any, "Bytes are written as they are, text as UTF-8, and lists and objects as JSON."),
    option("append", Type::Boolean, "Whether to add to the end of the file instead. Default: false."),
])
.example("path: outbox/note.txt\ncontent: shipped")
.performed_by(|services, request| in_background(services, request, content::write));

pub(crate) static LIST: Builtin =
    Builtin::new("system.file:List", "Lists one folder, in the order of the names.")
        .takes(&[
            path("path", "The folder."),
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
        .performed_by(|services, request| in_background(services, request, entries::list));

pub(crate) static COPY: Builtin = Builtin::new(
    "system.file:Copy",
    "Copies a file. The copy appears whole and at once. Missing folders are made.",
)
.takes(&[path("from", "The file."), path("to", "The copy's own path, not its folder."), OVERWRITE])
.example("from: inbox/orders.csv\nto: archive/orders.csv")
.performed_by(|services, request| resumably(services, request, content::copy));

pub(crate) static MOVE: Builtin = Builtin::new(
    "system.file:Move",
    "Moves or renames a file, or a folder within one file system. Missing folders are made.",
)
.takes(&[path("from", "The file or folder."), path("to", "Its new path."), OVERWRITE])
.example("from: inbox/orders.csv\nto: done/orders.csv")
.performed_by(|services, request| resumably(services, request, entries::rename));

pub(crate) static DELETE: Builtin = Builtin::new(
    "system.file:Delete",
    "Deletes a file or an empty folder, if it is there. A link is not followed.",
)
.takes(&[
    path("path", "The file or folder."),
    option("recursive", Type::Boolean, "Whether a folder goes with all that is in it. Default: false."),
])
.gives(&[Output::new("deleted", Host, "Whether it was there.")])
.example("path: inbox/orders.csv")
.performed_by(|services, request| in_background(services, request, entries::delete));

pub(crate) static EXISTS: Builtin =
    Builtin::new("system.file:Exists", "Says whether a file or folder is there.")
        .takes(&[path("path", "The file or folder.")])
        .gives(&[
            Output::new("exists", Host, "Whether it is."),
            Output::new("isFolder", Host, "Whether it is a folder."),
        ])
        .example("path: inbox/orders.csv")
        .performed_by(|services, request| in_background(services, request, entries::exists));

pub(crate) static MAKE_FOLDER: Builtin =
    Builtin::new("system.file:MakeFolder", "Makes a folder and those above it, unless they are there.")
        .takes(&[path("path", "The folder.")])
        .example("path: archive/2030")
        .performed_by(|services, request| in_background(services, request, entries::make_folder));

const OVERWRITE: Input =
    option("overwrite", Type::Boolean, "Whether to replace a file that is at `to`. Default: false.");

const fn path(name: &'static str, summary: &'static str) -> Input {
    Input::required(name, Type::Text, summary).never_automatic()
}

const fn option(name: &'static str, kind: Type, summary: &'static str) -> Input {
    Input::optional(name, kind, summary).never_automatic()
}

fn is_set(input: &Object, option: &str) -> bool {
    input.get(option).is_some_and(Value::is_true)
}

fn in_background(
    services: &Services,
    request: Request,
    work: impl FnOnce(&Roots, &Object) -> Result<Object> + Send + 'static,
) -> Reply {
    let roots = services.roots.clone();
    Reply::after(false, move || work(&roots, &request.input))
}

/// For `work` that would fail if it were done twice, and so is told whether it may have been.
fn resumably(
    services: &Services,
    request: Request,
    work: fn(&Roots, &Object, bool) -> Result<Object>,
) -> Reply {
    let may_be_repeat = request.may_be_repeat;
    in_background(services, request, move |roots, input| work(roots, input, may_be_repeat))
}
