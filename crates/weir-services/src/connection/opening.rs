//! Fetching the values that `weir.yaml` only points to.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{env, fs};

use weir_model::connection::Given;
use weir_value::{Fault, Result, Text, code, text};

use super::{Keeper, Secrets, Vault};

/// What a connector may ask for while it opens.
pub struct Opening<'a> {
    /// Where relative paths start.
    pub project: &'a Path,
    /// It may keep them, to add those that it learns later.
    pub secrets: &'a Arc<Secrets>,
    keeper: Option<&'a Arc<dyn Keeper>>,
    files: Vec<(PathBuf, String)>,
}

impl<'a> Opening<'a> {
    pub(super) fn new(
        project: &'a Path,
        secrets: &'a Arc<Secrets>,
        keeper: Option<&'a Arc<dyn Keeper>>,
    ) -> Self {
        Self { project, secrets, keeper, files: Vec::new() }
    }

    /// A value that errors may show, such as a host or a user's name.
    pub fn plain(&mut self, given: &Given) -> Result<Text> {
        let missing = |cause| Fault::new(code::CONNECTION, cause);
        match given {
            Given::Text(text) => Ok(text.value.clone()),
            Given::Env(name) => match env::var(name.as_str()) {
                Ok(value) if !value.is_empty() => Ok(value.into()),
                Ok(_) => Err(missing(text!("the environment variable {name} is empty"))),
                // The error's own text would quote the value.
                Err(env::VarError::NotUnicode(_)) => {
                    Err(missing(text!("the environment variable {name} is not UTF-8")))
                }
                Err(env::VarError::NotPresent) => {
                    Err(missing(text!("the environment variable {name} is not set")))
                }
            },
            Given::File(written) => {
                let path = self.project.join(written.as_str());
                let content = fs::read_to_string(&path)
                    .map_err(|error| missing(text!("cannot read {written}: {error}")))?;
                // Editors and `echo` add these.
                let value = Text::from(content.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']));
                self.files.push((path, content));
                if value.is_empty() { Err(missing(text!("the file {written} is empty"))) } else { Ok(value) }
            }
        }
    }

    /// A value that is hidden from now on.
    pub fn secret(&mut self, given: &Given) -> Result<Text> {
        self.plain(given).inspect(|secret| self.secrets.add(secret))
    }

    /// For the secrets that a server gives in exchange for `first_secret`.
    pub fn vault(&self, first_secret: &str) -> Vault {
        Vault::new(self.project, self.keeper.cloned(), first_secret)
    }

    pub(super) fn into_files(self) -> SecretFiles {
        SecretFiles { files: self.files, looked: Instant::now() }
    }
}

/// The files that a connection was opened with, so that a rotated secret takes effect without a restart.
pub(super) struct SecretFiles {
    files: Vec<(PathBuf, String)>,
    looked: Instant,
}

impl SecretFiles {
    const INTERVAL: Duration = Duration::from_secs(1);

    pub(super) fn have_changed(&mut self) -> bool {
        if self.files.is_empty() || self.looked.elapsed() < Self::INTERVAL {
            return false;
        }
        self.looked = Instant::now();
        // One that is missing or empty is most likely being replaced.
        let is_new = |(path, old): &(PathBuf, String)| {
            fs::read_to_string(path).is_ok_and(|new| !new.is_empty() && new != *old)
        };
        self.files.iter().any(is_new)
    }
}
