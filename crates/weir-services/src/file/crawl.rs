//! `Crawl`: every entry below a folder, as a stream's source or as one list.
//!
//! The walk is depth first and by name, which is the order of [`Path`]s. So the last entry given is all the
//! position that is needed, and it stays good when entries come and go.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glob::{MatchOptions, Pattern};
use tokio_util::sync::CancellationToken;
use weir_model::Origin::Host;
use weir_model::{BadRecord, Output, Role, Type};
use weir_value::{Fault, List, Object, Projection, Result, Value, object, text};

use super::remote::is_unreachable;
use super::volume::{Kind, Listed};
use super::{CONNECTION, PATH, Place, Stoppable, entries, in_background, is_set, option, path};
use crate::builtin::Builtin;
use crate::session::{Outlet, Source};
use crate::{Reply, Request, Services};

pub(crate) static CRAWL: Builtin = Builtin::new("system.file:Crawl", include_str!("crawl.md").trim_ascii())
    .takes(&[
        path("path", "The folder."),
        CONNECTION,
        option(
            "pattern",
            Type::Text,
            "Only the names that fit, as for `List`. With a `/` in it, the `relativePath` must fit, and `**` is \
             any number of folders.",
        ),
        option("depth", Type::Integer, "How many levels to go down: 1 is the folder's own entries. Default: all."),
        option("folders", Type::Boolean, "Whether to give folders too, each before what is in it. Default: false."),
    ])
    .gives(&[Output::new(
        "entries",
        Host,
        "Outside a stream, for each: what `List` gives, and `relativePath`, which starts below `path`.",
    )])
    .example("path: archive\npattern: '*.pdf'")
    .role(Role::Source(decode))
    .performed_by(perform);

const CHUNK_ENTRIES: usize = 256;

fn perform(services: &Services, request: Request) -> Reply {
    let Some(session) = request.session else { return in_background(services, request, [PATH], list) };
    services.sessions.obey(request.run, session, |position| {
        let stop = CancellationToken::new();
        let folder = Place::resolve(services, &request.input, PATH, &stop)?;
        let crawl = Crawl::new(folder, &request.input, position)?;
        Ok((Arc::new(Stoppable(Source::new(false, move |outlet| crawl.send(outlet)).into(), stop)), None))
    })
}

fn list([folder]: &[Place; 1], request: &Request) -> Result<Object> {
    let crawl = Crawl::new(folder.clone(), &request.input, Value::NULL)?;
    let entries = List::try_collect(crawl.walk()?.map(|entry| entry?.map_err(|bad| bad.fault)))?;
    Ok(Object::from_iter([("entries", entries)]))
}

struct Crawl {
    folder: Place,
    pattern: Option<Pattern>,
    depth: usize,
    gives_folders: bool,
    /// The `relativePath` of the last entry that was given before, if any was.
    after: PathBuf,
}

enum Task {
    Give(Listed),
    Enter,
}

impl Crawl {
    fn new(folder: Place, input: &Object, position: &Value) -> Result<Self> {
        let depth = input.get("depth").map_or(Some(usize::MAX), |depth| {
            usize::try_from(depth.to_number()?.as_i64()?).ok().filter(|&depth| depth > 0)
        });
        Ok(Self {
            folder,
            pattern: entries::pattern(input)?,
            depth: depth.ok_or_else(|| Fault::input("`depth` must be at least 1"))?,
            gives_folders: is_set(input, "folders"),
            after: position.as_str().unwrap_or_default().into(),
        })
    }

    fn send(&self, outlet: &mut Outlet) -> Result<()> {
        let (mut chunk, mut position) = (Vec::new(), Value::Null);
        for entry in self.walk()? {
            let entry = entry?.unwrap_or_else(encode);
            let reached = entry.get("relativePath").cloned();
            chunk.push(entry);
            // A bad entry may have no name to go on from, so it never ends a chunk.
            let Some(reached) = reached else { continue };
            position = reached;
            if chunk.len() >= CHUNK_ENTRIES {
                let pushed = outlet.push(std::mem::take(&mut chunk).into(), position.clone(), Value::Null);
                if pushed.is_break() || outlet.flush().is_break() {
                    return Ok(());
                }
            }
        }
        let _closed = outlet.push(chunk.into(), position, Value::Null);
        Ok(())
    }

    /// A server that cannot be reached ends the walk. Any other trouble spoils one entry.
    fn walk(&self) -> Result<impl Iterator<Item = Result<Result<Value, BadRecord>>>> {
        let top = self.folder.attempt("crawl", |path| Ok(path.to_owned()))?;
        let mut ahead = Vec::new();
        self.folder.attempt("crawl", |_| self.enter(&top, Path::new(""), &mut ahead))?;
        Ok(std::iter::from_fn(move || {
            loop {
                let (relative, task) = ahead.pop()?;
                let found = match task {
                    Task::Give(entry) => self.describe(&top, &relative, &entry),
                    Task::Enter => self.enter(&top, &relative, &mut ahead).map(|()| None),
                };
                let shown = || self.folder.show(&relative);
                let fault = match (found, relative.to_str()) {
                    (Ok(None), _) => continue,
                    (Ok(Some(mut entry)), Some(relative)) => {
                        entry.insert("relativePath", relative);
                        return Some(Ok(Ok(entry.into())));
                    }
                    (Ok(Some(_)), None) => {
                        Fault::new("file.encoding", text!("the path `{}` is not UTF-8", shown()))
                    }
                    (Err(error), _) if error.kind() == ErrorKind::NotFound => continue,
                    (Err(error), _) if is_unreachable(&error) => {
                        return Some(Err(self.folder.fault("crawl", &shown(), error)));
                    }
                    (Err(error), _) => self.folder.fault("crawl", &shown(), error),
                };
                return Some(Ok(Err(BadRecord { raw: object! {"path" => shown()}, fault })));
            }
        }))
    }

    /// Adds what there is to do in a folder to `ahead`, where the next comes last.
    fn enter(&self, top: &Path, folder: &Path, ahead: &mut Vec<(PathBuf, Task)>) -> io::Result<()> {
        let mut entries = self.folder.volume.list(&top.join(folder))?;
        entries
            .sort_unstable_by(|one, other| (&other.name, other.is_folder).cmp(&(&one.name, one.is_folder)));
        let goes_deeper = folder.components().count() + 1 < self.depth;
        for entry in entries {
            let (relative, is_plain) = (folder.join(&entry.name), entry.require_plain_name().is_ok());
            let is_new = relative > self.after;
            if entry.is_folder && is_plain && goes_deeper && (is_new || self.after.starts_with(&relative)) {
                ahead.push((relative.clone(), Task::Enter));
            }
            if !is_plain || is_new && (self.gives_folders || !entry.is_folder) && self.fits(&relative) {
                ahead.push((relative, Task::Give(entry)));
            }
        }
        Ok(())
    }

    fn describe(&self, top: &Path, relative: &Path, entry: &Listed) -> io::Result<Option<Object>> {
        entry.require_plain_name()?;
        let found = entry.facts.clone().map_or_else(|| self.folder.volume.look(&top.join(relative)), Ok)?;
        let is_wanted = self.gives_folders || found.kind != Kind::Folder;
        Ok(is_wanted.then(|| entries::describe(&entry.name, self.folder.show(relative), &found)))
    }

    fn fits(&self, relative: &Path) -> bool {
        let Some(pattern) = &self.pattern else { return true };
        let part =
            if pattern.as_str().contains('/') { Some(relative.as_os_str()) } else { relative.file_name() };
        let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
        pattern.matches_with(&part.unwrap_or_default().to_string_lossy(), options)
    }
}

/// A chunk is a list of entries, in which a bad one is itself a list.
fn encode(BadRecord { raw, fault }: BadRecord) -> Value {
    vec![raw, fault.code().into(), fault.message().into()].into()
}

fn decode(chunk: &Value, _: Option<&Projection>, each: &mut dyn FnMut(Result<Value, BadRecord>)) {
    for entry in chunk.as_list().into_iter().flatten() {
        each(match entry.as_list().map(|bad| &bad[..]) {
            Some([raw, Value::Text(code), Value::Text(message)]) => {
                Err(BadRecord { raw: raw.clone(), fault: Fault::new(code, message) })
            }
            _ => Ok(entry.clone()),
        });
    }
}
