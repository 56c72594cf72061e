//! Reading and changing the flow files of a project on somebody's behalf. Nothing else in it can be reached.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use sha2::{Digest, Sha256};
use weir_import::{EXTENSIONS, bpel};
use weir_model::{Field, FlowFile, Report, Settings, Source, document};
use weir_value::{Text, text};

use crate::files::{data_folders, has_extension, is_left_out, may_hold_flow};
use crate::neighbours::{Around, Listings};
use crate::package::{PACKAGES_FOLDER, Place};
use crate::version::translation;
use crate::{Contents, Package, Project};

/// What a converted file's name gets, so that it is no longer served.
const ORIGINAL: &str = "original";

#[derive(Debug, thiserror::Error)]
pub enum EditError {
    #[error("{0}")]
    Unfit(Text),
    #[error("there is no flow file `{0:.200}`")]
    Missing(Text),
    #[error("{0}")]
    Conflict(Text),
    #[error("the file cannot be used: {0}")]
    Io(#[from] io::Error),
}

type Result<T> = std::result::Result<T, EditError>;

/// A file's text, with its byte order mark and its line ends.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Content {
    pub name: Text,
    pub text: String,
}

impl Content {
    /// Changes with any byte.
    pub fn revision(&self) -> String {
        hex::encode(&Sha256::digest(&self.text)[..10])
    }
}

pub struct Checked {
    pub file: Arc<FlowFile>,
    /// Another product's flow as a Weir flow.
    pub translation: Option<String>,
    pub report: Report,
}

/// Files are named by their paths from the project's folder. Changes must be made one at a time.
pub struct Editor {
    root: PathBuf,
    /// The real paths of the folders in which flows may write.
    data: Vec<PathBuf>,
}

impl Editor {
    pub fn new(root: PathBuf, settings: &Settings) -> Self {
        Self { data: data_folders(&root, settings), root }
    }

    /// Other YAML and JSON may hold secrets, and is not given out.
    pub fn read(&self, name: &str) -> Result<Content> {
        let path = self.path_of(name)?;
        let found = stored(&path, name)?.filter(|content| is_flow(&path, &content.text));
        found.ok_or_else(|| EditError::Missing(name.into()))
    }

    /// Replaces the file whole, if it still has `revision`. With none, the file must be new.
    pub fn write(&self, content: Content, revision: Option<&str>) -> Result<Content> {
        let (name, path) = (&content.name, self.path_of(&content.name)?);
        if content.text.len() > Source::SIZE_LIMIT {
            return Err(too_large());
        }
        if !is_flow(&path, &content.text) {
            return Err(EditError::Unfit("the text is no flow, since it has no `steps`".into()));
        }
        match (stored(&path, name)?, revision) {
            (None, None) => put(&path, content.text.as_bytes(), None)?,
            (Some(_), None) => return Err(exists(name)),
            (Some(old), Some(revision)) if old.revision() == revision => {
                put(&path.canonicalize()?, content.text.as_bytes(), Some(path.metadata()?.permissions()))?;
            }
            (_, Some(_)) => return Err(EditError::Conflict(text!("`{name}` has changed since it was read"))),
        }
        Ok(content)
    }

    pub fn rename(&self, name: &str, to: &str) -> Result<Content> {
        let (content, target) = (self.read(name)?, self.path_of(to)?);
        if !is_flow(&target, &content.text) {
            return Err(EditError::Unfit(text!("as `{to}` the file would not be read as a flow")));
        }
        if name != to {
            move_to_new(&self.path_of(name)?, &target, to)?;
        }
        Ok(Content { name: to.into(), ..content })
    }

    pub fn delete(&self, name: &str) -> Result<()> {
        self.read(name)?;
        Ok(fs::remove_file(self.path_of(name)?)?)
    }

    /// Writes the flow as YAML beside the file, which is then set aside.
    pub fn convert(&self, name: &str) -> Result<Content> {
        let Checked { file, report, .. } = self.check(&self.read(name)?)?;
        if report.has_errors() {
            return Err(EditError::Unfit(text!(
                "`{name}` has errors, so a conversion would not be faithful"
            )));
        }
        let kept = text!("{name}.{ORIGINAL}");
        if self.root.join(&*kept).exists() {
            return Err(exists(&kept));
        }
        let target = Path::new(name).with_extension("yaml").to_string_lossy().into();
        let converted =
            self.write(Content { name: target, text: document::to_yaml(&file.flow.write()) }, None)?;
        fs::rename(self.path_of(name)?, self.root.join(&*kept))?;
        Ok(converted)
    }

    /// Writes a package into the project, with its processes converted. If that fails, nothing is left of it.
    pub fn unpack(&self, package: &str, contents: &Contents) -> Result<()> {
        let name = text!("{PACKAGES_FOLDER}/{package}");
        let folder = self.root.join(&*name);
        if folder.symlink_metadata().is_ok() {
            return Err(exists(&name));
        }
        let unpack = || {
            contents.files().try_for_each(|(path, bytes)| put(&folder.join(path.as_str()), bytes, None))?;
            for (path, _) in contents
                .files()
                .filter(|(path, _)| has_extension(Path::new(path.as_str()), &[bpel::EXTENSION]))
            {
                self.convert(&text!("{name}/{path}"))?;
            }
            let is_found = Place::all_in(&self.root, &self.data).iter().any(|place| place.name == package);
            let is_sound = is_found && Package::open(&folder, None).is_ok();
            is_sound.ok_or_else(|| EditError::Unfit(text!("`{name}` would not be served as a package")))
        };
        unpack().inspect_err(|_| _ = fs::remove_dir_all(&folder))
    }

    /// As if the file had this text. Nothing is written.
    pub fn check(&self, Content { name, text }: &Content) -> Result<Checked> {
        let path = self.path_of(name)?;
        if text.len() > Source::SIZE_LIMIT {
            return Err(too_large());
        }
        let around = Around { file: &path, listings: &Listings::default() };
        let file = Arc::new(weir_import::read(report_of(&path, text), &around));
        let project = Project::open(self.root.clone())?.apart_from(self.data.clone());
        let report = project.compile_served(Arc::clone(&file)).reports.swap_remove(0);
        Ok(Checked { translation: translation(&file), file, report })
    }

    /// Only where the project would find a flow.
    fn path_of(&self, name: &str) -> Result<PathBuf> {
        let unfit = |reason: &str| Err(EditError::Unfit(text!("`{name:.200}` {reason}")));
        let is_plain =
            |part| matches!(part, Component::Normal(part) if !is_left_out(&part.to_string_lossy()));
        if !Path::new(name).components().all(is_plain) || name.contains(char::is_control) {
            return unfit("is not a place for a flow in the project");
        }
        if !has_extension(Path::new(name), EXTENSIONS) {
            return unfit(&format!("must end in .{}", EXTENSIONS.join(", .")));
        }
        if !may_hold_flow(Path::new(name)) {
            return unfit("is named as a file of test cases");
        }
        let path = self.root.join(name);
        let real = path.ancestors().find_map(|existing| existing.canonicalize().ok()).unwrap_or_default();
        if !real.starts_with(self.root.canonicalize()?) {
            return unfit("leads out of the project");
        }
        if self.data.iter().any(|folder| real.starts_with(folder)) {
            return unfit("is in a folder for data, where no flow is served");
        }
        Ok(path.strip_prefix(".").unwrap_or(&path).to_owned())
    }
}

fn exists(name: &str) -> EditError {
    EditError::Conflict(text!("there is already a file `{name}`"))
}

fn too_large() -> EditError {
    EditError::Unfit(text!("the file is larger than the limit of {} MiB", Source::SIZE_LIMIT >> 20))
}

fn report_of(path: &Path, text: &str) -> Report {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    Report::new(Arc::new(Source::new(path.to_string_lossy(), text)))
}

fn is_flow(path: &Path, text: &str) -> bool {
    let around = Around { file: path, listings: &Listings::default() };
    weir_import::read_if_flow(report_of(path, text), &around).is_some()
}

fn stored(path: &Path, name: &str) -> Result<Option<Content>> {
    if !path.is_file() {
        return Ok(None);
    }
    let mut bytes = Vec::new();
    File::open(path)?.take(Source::SIZE_LIMIT as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > Source::SIZE_LIMIT {
        return Err(too_large());
    }
    let not_text = |_| EditError::Unfit(text!("`{name}` is not UTF-8; save it as UTF-8 to edit it here"));
    Ok(Some(Content { name: name.into(), text: String::from_utf8(bytes).map_err(not_text)? }))
}

fn make_folder_of(path: &Path) -> io::Result<&Path> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    fs::create_dir_all(folder).map(|()| folder)
}

/// The file appears whole or not at all.
fn put(path: &Path, bytes: &[u8], permissions: Option<fs::Permissions>) -> io::Result<()> {
    let mut draft = tempfile::Builder::new().make_in(make_folder_of(path)?, |path| File::create_new(path))?;
    draft.write_all(bytes)?;
    permissions.map_or(Ok(()), |permissions| draft.as_file().set_permissions(permissions))?;
    draft.as_file().sync_all()?;
    draft.persist(path).map(drop).map_err(|error| error.error)
}

fn move_to_new(from: &Path, to: &Path, name: &str) -> Result<()> {
    match to.symlink_metadata() {
        Ok(_) => Err(exists(name)),
        Err(error) if error.kind() == ErrorKind::NotFound => {
            Ok(make_folder_of(to).and_then(|_| fs::rename(from, to))?)
        }
        Err(error) => Err(error.into()),
    }
}
