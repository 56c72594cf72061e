//! Where a project keeps packages: any folder with `deploy.xml`, any zip of a process, and all that is in `packages`.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

use weir_import::bpel;
use weir_model::{Code, Report};
use weir_value::{Text, text};
use zip::ZipArchive;

use super::{Contents, about_all};
use crate::files::{has_extension, walk};

pub(crate) const PACKAGES_FOLDER: &str = "packages";
/// A zip that is larger is cut short, and then refused as damaged or as too large.
const LARGEST_ZIP: u64 = 128 << 20;

pub(crate) struct Place {
    pub name: Text,
    pub path: PathBuf,
    /// Whether it is the project's own folder, whose other flows stay the project's.
    pub is_root: bool,
}

impl Place {
    pub(crate) fn at(path: &Path) -> Self {
        let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let name = if path.is_dir() { real.file_name() } else { path.file_stem() };
        Self {
            name: name.unwrap_or_default().to_string_lossy().as_ref().into(),
            path: path.to_owned(),
            is_root: false,
        }
    }

    /// `skipped` has the real paths of folders.
    pub(crate) fn all_in(root: &Path, skipped: &[PathBuf]) -> Vec<Self> {
        let mut places: Vec<Self> = Vec::new();
        let top = root.strip_prefix(".").unwrap_or(root);
        for path in walk(root, skipped).skip(1) {
            let is_listed = path.parent() == Some(&top.join(PACKAGES_FOLDER));
            let is_package = match path.is_dir() {
                true => {
                    path.join(bpel::DESCRIPTOR).is_file()
                        || (is_listed && walk(&path, &[]).any(|inner| has_extension(&inner, &["wsdl"])))
                }
                false => has_extension(&path, &["zip"]) && (is_listed || holds_a_process(&path)),
            };
            if is_package && places.last().is_none_or(|outer| !path.starts_with(&outer.path)) {
                places.push(Self::at(&path));
            }
        }
        places
            .extend(root.join(bpel::DESCRIPTOR).is_file().then(|| Self { is_root: true, ..Self::at(root) }));
        places
    }

    pub(crate) fn read(&self, skipped: &[PathBuf]) -> Result<Contents, Vec<Report>> {
        let contents = if self.path.is_dir() {
            Contents::from_folder(&self.path, skipped)
        } else {
            let mut bytes = Vec::new();
            let read = File::open(&self.path).and_then(|file| file.take(LARGEST_ZIP).read_to_end(&mut bytes));
            read.and_then(|_| Contents::from_zip(&bytes))
        };
        let unreadable = |error| {
            vec![about_all(&self.shown(), Code::Syntax, text!("the package cannot be read: {error}"))]
        };
        contents.map(|all| if self.is_root { all.only_processes() } else { all }).map_err(unreadable)
    }

    /// As messages show it.
    pub(crate) fn shown(&self) -> Text {
        self.path.strip_prefix(".").unwrap_or(&self.path).to_string_lossy().as_ref().into()
    }

    pub(crate) fn report(&self, code: Code, message: Text) -> Report {
        about_all(&self.shown(), code, message)
    }
}

fn holds_a_process(path: &Path) -> bool {
    let zip = File::open(path).ok().and_then(|file| ZipArchive::new(BufReader::new(file)).ok());
    zip.is_some_and(|zip| {
        zip.file_names().flatten().any(|name| has_extension(Path::new(&*name), &[bpel::EXTENSION]))
    })
}
