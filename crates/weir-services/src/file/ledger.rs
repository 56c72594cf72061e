//! A note of each draft and spool for as long as it exists, so that those which a crash leaves are found.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use tempfile::TempPath;
use weir_value::Text;

use super::disk::{flush_folder, parent_of};
use super::remote::Unfinished;
use super::volume::if_there;
use crate::connection::Connections;
use crate::session::lock;

/// Within the folder of the notes.
const SCRATCH: &str = "scratch";

/// The default keeps no notes.
#[derive(Clone, Default)]
pub(crate) struct Ledger(Option<Arc<Book>>);

struct Book {
    /// Has a file for each note.
    folder: PathBuf,
    /// What an earlier process has left, by the run that may still need it.
    leftovers: Mutex<BTreeMap<Text, Vec<PathBuf>>>,
}

/// Dropping it strikes it out, so it must outlast its draft.
#[derive(Default)]
pub(super) struct Note(Option<TempPath>);

impl Ledger {
    pub(crate) fn open(folder: &Path) -> io::Result<Self> {
        fs::create_dir_all(folder)?;
        let (book, mut leftovers) = (
            Book { folder: folder.canonicalize()?, leftovers: Mutex::default() },
            BTreeMap::<_, Vec<_>>::new(),
        );
        for entry in fs::read_dir(&book.folder)? {
            let note = entry?.path();
            if note.ends_with(SCRATCH) {
                continue;
            }
            match String::from_utf8_lossy(&fs::read(&note)?).split_once('\n') {
                // A path that was cut short would name a folder above the draft.
                Some((run, draft)) if book.note_of(draft.as_ref()) == note => {
                    leftovers.entry(run.into()).or_default().push(draft.into());
                }
                _ => fs::remove_file(note)?,
            }
        }
        Ok(Self(Some(Arc::new(Book { leftovers: Mutex::new(leftovers), ..book }))))
    }

    /// `run` is the one that can go on with the draft after a crash, or else empty.
    pub(super) fn note(&self, draft: &Path, run: &str) -> io::Result<Note> {
        let Some(book) = &self.0 else { return Ok(Note::default()) };
        let note = TempPath::try_from_path(book.note_of(draft))?;
        fs::write(&note, format!("{run}\n{}", draft.display())).map(|()| Note(Some(note)))
    }

    /// Where a file for a server is put together. It may be missing, or open to others.
    pub(super) fn scratch_folder(&self) -> PathBuf {
        self.0.as_ref().map_or_else(std::env::temp_dir, |book| book.folder.join(SCRATCH))
    }

    /// Flushes the folders in which these have come or gone. Only a host that keeps notes will record that
    /// they have, so any other is spared the time.
    pub(super) fn flush_names(&self, paths: &[impl AsRef<Path>]) -> io::Result<()> {
        let folders = paths.iter().filter(|_| self.0.is_some()).map(|path| parent_of(path.as_ref()));
        folders.collect::<BTreeSet<_>>().into_iter().try_for_each(flush_folder)
    }

    pub(crate) fn runs_with_leftovers(&self) -> Vec<Text> {
        self.0.iter().flat_map(|book| lock(&book.leftovers).keys().cloned().collect::<Vec<_>>()).collect()
    }

    pub(crate) fn clear_up_after(&self, run: &str, connections: &Connections) -> io::Result<()> {
        let Some(book) = &self.0 else { return Ok(()) };
        let drafts = lock(&book.leftovers).remove(run);
        for draft in drafts.into_iter().flatten() {
            if let Some(upload) = Unfinished::noted_as(&draft) {
                upload.discard_later(connections, Note(Some(TempPath::try_from_path(book.note_of(&draft))?)));
                continue;
            }
            let removed = if draft.is_dir() { fs::remove_dir_all(&draft) } else { fs::remove_file(&draft) };
            if_there(removed).and_then(|_| if_there(fs::remove_file(book.note_of(&draft)))).map_err(
                |error| io::Error::new(error.kind(), format!("cannot remove `{}`: {error}", draft.display())),
            )?;
        }
        Ok(())
    }
}

impl Book {
    fn note_of(&self, draft: &Path) -> PathBuf {
        let name = draft.file_name().unwrap_or_default().display();
        self.folder.join(format!("{name}-{:08x}", crc32fast::hash(draft.as_os_str().as_encoded_bytes())))
    }
}

impl Note {
    pub(super) fn keep(&mut self) {
        self.0.iter_mut().for_each(|note| note.disable_cleanup(true));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_a_whole_note_names_is_removed() {
        let folder = tempfile::tempdir().unwrap();
        let [notes, data, whole, torn] =
            ["notes", "data", "data/.weir-a", "data/.weir-b"].map(|name| folder.path().join(name));
        let ledger = Ledger::open(&notes).unwrap();
        for draft in [&whole, &torn] {
            fs::create_dir_all(draft.join("0")).unwrap();
            ledger.note(draft, "run").unwrap().keep();
        }
        fs::write(ledger.0.unwrap().note_of(&torn), format!("run\n{}", data.display())).unwrap();

        let ledger = Ledger::open(&notes).unwrap();
        assert_eq!(ledger.runs_with_leftovers(), ["run"]);
        ledger.clear_up_after("run", &Connections::default()).unwrap();
        assert_eq!((whole.exists(), torn.exists(), notes.read_dir().unwrap().count()), (false, true, 0));
    }
}
