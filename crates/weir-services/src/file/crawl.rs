//! `Crawl`: every entry below a folder, as a stream's source or as one list.
//!
//! The walk is depth first and by name, which is the order of [`Path`]s. So the last entry given is all the
//! position that is needed, and it stays good when entries come and go.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glob::{MatchOptions, Pattern};
use walkdir::{DirEntry, WalkDir};
use weir_model::Origin::Host;
use weir_model::{BadRecord, Output, Role, Type};
use weir_value::{Fault, List, Object, Projection, Result, Value, object, text};

use super::place::{self, Place};
use super::{Roots, entries, in_background, is_set, option, path};
use crate::builtin::Builtin;
use crate::session::{Outlet, Source};
use crate::{Reply, Request, Services};

pub(crate) static CRAWL: Builtin = Builtin::new("system.file:Crawl", include_str!("crawl.md").trim_ascii())
    .takes(&[
        path("path", "The folder."),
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
    let Some(session) = request.session else { return in_background(services, request, list) };
    services.sessions.obey(request.run, session, |position| {
        let crawl = Crawl::new(&services.roots, &request.input, position)?;
        Ok((Arc::new(Source::new(false, move |outlet| crawl.send(outlet))), None))
    })
}

fn list(roots: &Roots, input: &Object) -> Result<Object> {
    let crawl = Crawl::new(roots, input, Value::NULL)?;
    let entries = List::try_collect(crawl.walk()?.map(|entry| entry.map_err(|bad| bad.fault)))?;
    Ok(Object::from_iter([("entries", entries)]))
}

struct Crawl {
    roots: Roots,
    folder: Place,
    pattern: Option<Pattern>,
    depth: usize,
    gives_folders: bool,
    /// The `relativePath` of the last entry that was given before, if any was.
    after: PathBuf,
}

impl Crawl {
    fn new(roots: &Roots, input: &Object, position: &Value) -> Result<Self> {
        let depth = input.get("depth").map_or(Some(usize::MAX), |depth| {
            usize::try_from(depth.to_number()?.as_i64()?).ok().filter(|&depth| depth > 0)
        });
        Ok(Self {
            roots: roots.clone(),
            folder: Place::resolve(roots, input, "path")?,
            pattern: entries::pattern(input)?,
            depth: depth.ok_or_else(|| Fault::input("`depth` must be at least 1"))?,
            gives_folders: is_set(input, "folders"),
            after: position.as_str().unwrap_or_default().into(),
        })
    }

    fn send(&self, outlet: &mut Outlet) -> Result<()> {
        let (mut chunk, mut position) = (Vec::new(), Value::Null);
        for entry in self.walk()? {
            let entry = entry.unwrap_or_else(encode);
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

    fn walk(&self) -> Result<impl Iterator<Item = Result<Value, BadRecord>>> {
        let top = self.folder.attempt("crawl", |path| fs::read_dir(path).map(|_| path.to_owned()))?;
        let after = top.join(&self.after);
        let walk = WalkDir::new(&top).min_depth(1).max_depth(self.depth).sort_by_file_name().into_iter();
        let walk = walk.filter_entry(move |entry| *entry.path() > *after || after.starts_with(entry.path()));
        Ok(walk.filter_map(move |entry| {
            let path = entry.as_ref().map_or_else(|error| error.path().unwrap_or(&top), DirEntry::path);
            let relative = path.strip_prefix(&top).unwrap_or(path).to_owned();
            let described = match entry {
                Ok(_) if relative <= self.after || !self.fits(&relative) => return None,
                Ok(entry) => entries::describe(&self.roots, entry.path(), self.folder.show(&relative)),
                Err(error) => Err(error.into_io_error()?),
            };
            let fault = match (described, relative.to_str()) {
                (Err(error), _) if error.kind() == ErrorKind::NotFound => return None,
                (Err(error), _) => place::fault("crawl", &self.folder.show(&relative), &error),
                (Ok(entry), _) if is_set(&entry, "isFolder") && !self.gives_folders => return None,
                (Ok(mut entry), Some(relative)) => {
                    entry.insert("relativePath", relative);
                    return Some(Ok(entry.into()));
                }
                (Ok(_), None) => Fault::new(
                    "file.encoding",
                    text!("the path `{}` is not UTF-8", self.folder.show(&relative)),
                ),
            };
            Some(Err(BadRecord { raw: object! {"path" => self.folder.show(&relative)}, fault }))
        }))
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
