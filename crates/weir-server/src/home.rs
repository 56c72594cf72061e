//! The folder `.weir` of a project, in which a server keeps its own files.

use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use tempfile::NamedTempFile;

use crate::TOKEN_VARIABLE;

pub struct Home(PathBuf);

impl Home {
    pub fn of(project: &Path) -> Self {
        Self(project.strip_prefix(".").unwrap_or(project).join(".weir"))
    }

    pub fn store(&self) -> PathBuf {
        self.0.join("store.db")
    }

    pub fn token_file(&self) -> PathBuf {
        self.0.join("token")
    }

    fn address_file(&self) -> PathBuf {
        self.0.join("address")
    }

    /// From the environment, or else from the file.
    pub fn token(&self) -> io::Result<String> {
        let token = match env::var_os(TOKEN_VARIABLE) {
            Some(token) => token.to_string_lossy().into(),
            None => read_private(&self.token_file())?,
        };
        Ok(token.trim().into())
    }

    /// Where the project's server said that it listens.
    pub fn address(&self) -> io::Result<String> {
        fs::read_to_string(self.address_file()).map(|address| address.trim().into())
    }

    pub(crate) fn path(&self) -> &Path {
        &self.0
    }

    /// Makes the folder, for its owner alone and hidden from git.
    pub(crate) fn make(&self) -> io::Result<()> {
        let mut folder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        match folder.create(&self.0) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(()),
            made => made.and_then(|()| fs::write(self.0.join(".gitignore"), "*\n")),
        }
    }

    pub(crate) fn token_or_new(&self) -> io::Result<String> {
        match self.token() {
            Err(error) if error.kind() == ErrorKind::NotFound => self.make_token(),
            token => token,
        }
    }

    fn make_token(&self) -> io::Result<String> {
        let token = hex::encode(rand::random::<[u8; 32]>());
        self.make()?;
        // A temporary file is its owner's alone from the start, and appears under its name whole.
        let mut file = NamedTempFile::new_in(&self.0)?;
        writeln!(file, "{token}")?;
        file.as_file().sync_all()?;
        file.persist_noclobber(self.token_file())?;
        Ok(token)
    }

    pub(crate) fn leave_address(&self, address: &str) -> io::Result<()> {
        self.make().and_then(|()| fs::write(self.address_file(), format!("{address}\n")))
    }

    pub(crate) fn remove_address(&self) -> io::Result<()> {
        fs::remove_file(self.address_file())
    }
}

fn read_private(path: &Path) -> io::Result<String> {
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::mode(&path.metadata()?) & 0o077 != 0 {
        return Err(io::Error::other("others may use the file; give it the mode 600"));
    }
    fs::read_to_string(path)
}
