//! The body of a record file, kept until it is published: beside the file, or in the scratch folder if that is on a server.
//!
//! A session's spool is named after the session, so whoever goes on after a crash finds it, and none is left
//! behind. A body only grows, so a position is the length and the checksum of its start.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::path::{Path, PathBuf};

use crc32fast::Hasher;
use tempfile::NamedTempFile;
use weir_records::{Encoder, whole};
use weir_value::{Text, Value, object, text};

use super::super::disk::{flush_folder, parent_of};
use super::super::draft::{self, Draft};
use super::super::ledger::{Ledger, Note};
use super::super::volume::Volume;

const LOST: &str = "what was written so far has since been changed or removed";

#[derive(Default)]
pub(super) struct Spool {
    /// `None` outside a session, where any name will do.
    name: Option<Text>,
    /// Empty outside a session.
    run: Text,
    ledger: Ledger,
    /// For a file on a server: the folder of the spool.
    scratch: Option<PathBuf>,
    /// Holds the body, unless that has become the file itself.
    kept: Option<NamedTempFile>,
    note: Note,
    /// Then this does, with a suffix after it.
    published: Option<File>,
    length: u64,
    checksum: Hasher,
    has_unflushed_bytes: bool,
    /// The folder, if a name in it has changed since the last flush.
    unflushed_folder: Option<PathBuf>,
}

impl Spool {
    pub(super) fn new(ledger: &Ledger) -> Self {
        Self { ledger: ledger.clone(), ..Self::default() }
    }

    /// Touches nothing yet. `position` is null for a new session.
    pub(super) fn of_session(ledger: &Ledger, run: &str, session: u64, position: &Value) -> Self {
        let number = |name| position.get(name).map_or(0, whole);
        Self {
            name: Some(text!(".weir-{}-{session}", run.replace(std::path::is_separator, "-"))),
            run: run.into(),
            length: number("length"),
            checksum: Hasher::new_with_initial(number("checksum") as u32),
            ..Self::new(ledger)
        }
    }

    pub(super) fn for_upload(self) -> Self {
        Self { scratch: Some(self.ledger.scratch_folder()), ..self }
    }

    pub(super) fn position(&self) -> Value {
        object! {"length" => self.length, "checksum" => self.checksum.clone().finalize()}
    }

    pub(super) fn length(&self) -> u64 {
        self.length
    }

    /// The work that comes before the next append.
    pub(super) fn bytes_to_recover(&self) -> u64 {
        if self.kept.is_some() { 0 } else { self.length }
    }

    pub(super) fn append(&mut self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        let kept = self.take_body(path)?;
        self.length += bytes.len() as u64;
        self.checksum.update(bytes);
        self.has_unflushed_bytes = true;
        self.kept.insert(kept).write_all(bytes)
    }

    pub(super) fn publish(&mut self, path: &Path, encoder: &Encoder) -> io::Result<()> {
        let mut kept = self.take_body(path)?;
        if let Some(suffix) = encoder.suffix() {
            kept.write_all(suffix)?;
            kept.as_file().sync_data()?;
            self.published = Some(kept.persist(draft::destination(path)?)?);
        } else {
            // Reading all of the body leaves the spool at its end again.
            let rendered = Draft::beside(path, &self.ledger)?;
            encoder.render(self.body(kept.as_file())?, rendered.file().try_clone()?)?;
            rendered.publish(true)?;
            self.kept = Some(kept);
        }
        if self.name.is_none() {
            // Outside a session nobody will ask for a flush.
            return self.ledger.flush_names(&[draft::destination(path)?]);
        }
        self.note_new_name(path)
    }

    pub(super) fn upload(&mut self, volume: &dyn Volume, path: &Path, encoder: &Encoder) -> io::Result<()> {
        let kept = self.take_body(path)?;
        let body = self.body(kept.as_file())?;
        let sent = match encoder.suffix() {
            Some(suffix) => volume.put(path, &mut body.chain(suffix), true),
            None => tempfile::tempfile_in(self.folder(path)?).and_then(|mut rendered| {
                encoder.render(body, rendered.try_clone()?)?;
                rendered.rewind().and_then(|()| volume.put(path, &mut rendered, true))
            }),
        };
        self.kept.insert(kept).seek(io::SeekFrom::End(0)).and(sent)
    }

    /// Makes the position, and whatever was published before it, outlast a loss of power.
    pub(super) fn flush(&mut self) -> io::Result<()> {
        if let Some(kept) = self.kept.as_ref().filter(|_| self.has_unflushed_bytes) {
            kept.as_file().sync_data()?;
        }
        self.has_unflushed_bytes = false;
        self.unflushed_folder.as_deref().map_or(Ok(()), flush_folder)?;
        self.unflushed_folder = None;
        Ok(())
    }

    /// Leaves the body on disk, for whoever goes on.
    pub(super) fn leave(mut self) {
        self.kept.iter_mut().for_each(|kept| kept.disable_cleanup(true));
        self.note.keep();
    }

    fn note_new_name(&mut self, path: &Path) -> io::Result<()> {
        self.unflushed_folder = Some(self.folder(path)?);
        Ok(())
    }

    /// Where the spool for `path` lies.
    fn folder(&self, path: &Path) -> io::Result<PathBuf> {
        match &self.scratch {
            Some(folder) => fs::create_dir_all(folder).map(|()| folder.clone()),
            None => draft::destination(path).map(|target| parent_of(&target).to_owned()),
        }
    }

    /// The spool, holding just the body. After a crash it may hold more, or have been published meanwhile.
    /// A published file is never changed, so writing on starts with a copy.
    fn take_body(&mut self, path: &Path) -> io::Result<NamedTempFile> {
        if let Some(kept) = self.kept.take() {
            return Ok(kept);
        }
        let mut kept = self.open(path)?;
        self.has_unflushed_bytes = true;
        self.note_new_name(path)?;
        if !self.starts(kept.as_file())? {
            let published =
                self.published.take().or_else(|| self.scratch.is_none().then(|| File::open(path).ok())?);
            kept.rewind()?;
            io::copy(&mut self.body(&published.ok_or_else(|| io::Error::other(LOST))?)?, &mut kept)?;
            if !self.starts(kept.as_file())? {
                return Err(io::Error::other(LOST));
            }
        }
        kept.as_file().set_len(self.length).map(|()| kept)
    }

    fn open(&mut self, path: &Path) -> io::Result<NamedTempFile> {
        let (folder, mut builder) = (self.folder(path)?, tempfile::Builder::new());
        match &self.name {
            Some(name) => builder.prefix(name.as_str()).rand_bytes(0),
            None => builder.prefix(".weir-"),
        };
        let kept = builder.make_in(folder, |name| {
            // The old note may have the same name, so it goes first.
            self.note = Note::default();
            self.note = self.ledger.note(name, &self.run)?;
            // Only a plain file is taken over, never a link that leads elsewhere.
            let is_left = self.name.is_some() && fs::symlink_metadata(name).is_ok_and(|left| left.is_file());
            let mut options = File::options();
            #[cfg(unix)]
            if self.scratch.is_some() {
                std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
            }
            options.read(true).write(true).create_new(!is_left).open(name)
        })?;
        if self.scratch.is_none()
            && let Ok(old) = fs::metadata(path)
        {
            kept.as_file().set_permissions(old.permissions())?;
        }
        Ok(kept)
    }

    /// Whether `file` starts with the body. If so, it is left at the body's end.
    fn starts(&self, file: &File) -> io::Result<bool> {
        let (mut body, mut checksum, mut length) = (self.body(file)?, Hasher::new(), 0);
        while let piece @ [_, ..] = body.fill_buf()? {
            checksum.update(piece);
            let read = piece.len();
            body.consume(read);
            length += read as u64;
        }
        Ok(length == self.length && checksum.finalize() == self.checksum.clone().finalize())
    }

    fn body<'f>(&self, mut file: &'f File) -> io::Result<impl BufRead + use<'f>> {
        file.rewind()?;
        Ok(BufReader::with_capacity(self.length.clamp(1, 256 << 10) as usize, file.take(self.length)))
    }
}
