//! `Unzip`: an archive is judged by its directory, unpacked aside, and only then put in place.

use std::fs::{self, File};
use std::io::{self, BufReader, ErrorKind};
use std::path::Path;

use weir_model::Origin::Host;
use weir_model::{Output, Type};
use weir_value::{List, Object, Result, Value, object};

use super::archive::{Archive, Entry};
use super::volume::{Kind, Volume, if_there, taken};
use super::{
    Disk, FROM, FROM_CONNECTION, Place, TO, TO_CONNECTION, content, in_background, is_set, option, path,
};
use crate::Request;
use crate::builtin::Builtin;

pub(crate) static UNZIP: Builtin = Builtin::new("system.file:Unzip", include_str!("unzip.md").trim_ascii())
    .takes(&[
        path("from", "The archive."),
        path("to", "The folder."),
        FROM_CONNECTION,
        TO_CONNECTION,
        option("overwrite", Type::Boolean, "Whether to replace files that are there. Default: false."),
    ])
    .gives(&[Output::new(
        "files",
        Host,
        "For each, in the order of the names: `path`, `relativePath` and `size`.",
    )])
    .example("from: inbox/export.zip\nto: work/export")
    .performed_by(|services, request| in_background(services, request, [FROM, TO], unzip));

fn unzip([from, to]: &[Place; 2], request: &Request) -> Result<Object> {
    let (overwrite, volume) = (is_set(&request.input, "overwrite"), &*to.volume);
    let mut archive = Archive::open(from, from.open("unzip")?)?;
    let plan = archive.plan()?;
    let top = to.attempt("unzip to", |path| Ok(path.to_owned()))?;
    let failed = |name: &Path, error| to.fault("unzip to", &to.show(name), error);
    for (name, &entry) in &plan {
        require_room(volume, &top.join(name), entry, overwrite || request.may_be_repeat)
            .map_err(|error| failed(name, error))?;
    }

    let (_note, aside) = to.attempt("unzip to", |path| {
        let folder = if to.is_remote() { to.ledger.scratch_folder() } else { path.to_owned() };
        fs::create_dir_all(&folder)?;
        let aside = tempfile::Builder::new().prefix(".weir-").tempdir_in(folder)?;
        Ok((to.ledger.note(aside.path(), "")?, aside))
    })?;
    let draft = |index: usize| aside.path().join(index.to_string());
    let mut files = List::new();
    for (name, &entry) in &plan {
        let Entry::File { index, size } = entry else { continue };
        let mut packed = BufReader::with_capacity(64 << 10, archive.unpack(index, name, size)?);
        let unpacked = File::create_new(draft(index)).and_then(|mut file| {
            io::copy(&mut packed, &mut file)?;
            file.sync_data()?;
            let path = top.join(name);
            if request.may_be_repeat && !content::holds(volume, &path, Disk::default().open(&draft(index))?)?
            {
                require_room(volume, &path, entry, overwrite)?;
            }
            Ok(())
        });
        unpacked.map_err(|error| failed(name, error))?;
        files.push(
            object! {"path" => to.show(name), "relativePath" => name.to_string_lossy(), "size" => size},
        )?;
    }

    let paths: Vec<_> = plan.keys().map(|name| top.join(name)).collect();
    for ((name, &entry), path) in plan.iter().zip(&paths) {
        let placed = match entry {
            Entry::Folder => volume.make_folder(path),
            Entry::File { index, .. } => volume.adopt(&draft(index), path),
        };
        placed.map_err(|error| failed(name, error))?;
    }
    to.attempt("unzip to", |_| volume.flush_names(&paths.iter().map(AsRef::as_ref).collect::<Vec<_>>()))?;
    Ok(Object::from_iter([("files", Value::from(files))]))
}

fn require_room(volume: &dyn Volume, path: &Path, entry: Entry, overwrite: bool) -> io::Result<()> {
    let Some(found) = if_there(volume.look(path))? else { return Ok(()) };
    let obstacle = match (found.kind, entry) {
        _ if found.is_link => "a link is there",
        (Kind::Folder, Entry::Folder) => return Ok(()),
        (Kind::File, Entry::File { .. }) => return if overwrite { Ok(()) } else { Err(taken()) },
        (_, Entry::File { .. }) => "it is there, and is not a file",
        (_, Entry::Folder) => "it is there, and is not a folder",
    };
    Err(io::Error::new(ErrorKind::AlreadyExists, obstacle))
}
