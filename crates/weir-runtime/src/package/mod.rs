//! Packages: flows that are deployed together with the WSDL through which they are called.

mod contents;
mod endpoint;
mod places;
mod uploads;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use weir_model::{Code, FlowFile, Name, Report, Source, Span};
use weir_value::{Text, text};

pub use self::contents::Contents;
pub use self::endpoint::{Endpoint, Inlet, fault_of};
pub(crate) use self::places::{PACKAGES_FOLDER, Place};
pub use self::uploads::{Packages, Rejection};
use crate::Version;
use crate::files::source_of;
use crate::version::Closed;

const LONGEST_NAME: usize = 100;

pub struct Package {
    pub name: Text,
    /// Changes with any of its files.
    pub version: Text,
    /// Whether its endpoints need no token, whatever its flows say.
    pub is_open: bool,
    /// Whether it lies in the project. Otherwise it was uploaded.
    pub is_in_project: bool,
    pub flows: BTreeMap<Text, Arc<Version>>,
    /// By the name of the service.
    pub endpoints: BTreeMap<Text, Endpoint>,
    /// Of the files that have warnings.
    pub reports: Vec<Report>,
    /// Only of one on this node's disk, which other nodes may need.
    pub(crate) contents: Contents,
}

impl Package {
    /// Messages name its files as if they lay in `folder`. The error is every report that has something to say.
    pub fn build(name: &str, folder: &str, contents: &Contents) -> Result<Self, Vec<Report>> {
        let is_plain = |character: char| character.is_ascii_alphanumeric() || "._-".contains(character);
        if !(1..=LONGEST_NAME).contains(&name.len()) || name.starts_with('.') || !name.chars().all(is_plain) {
            let message = text!(
                "a package's name is 1 to {LONGEST_NAME} letters, digits, `.`, `_` and `-`, not `{name:.200}`"
            );
            return Err(vec![about_all(folder, Code::WrongValue, message)]);
        }
        let read = |(path, bytes): (&Text, &[u8])| {
            let source = source_of(&Path::new(folder).join(path.as_str()), bytes);
            let mut file = weir_import::read_if_flow(source, &contents.around(path))?;
            file.flow.namespace = Some(Name::new(name, Span::NOWHERE));
            Some((path.clone(), Arc::new(file)))
        };
        let files: Vec<_> = contents.flow_files().filter_map(read).collect();
        if files.is_empty() {
            return Err(vec![about_all(
                folder,
                Code::MissingKey,
                "the package has no process and no flow".into(),
            )]);
        }
        let catalog = Closed::of(files.iter().map(|(_, file)| Arc::clone(file)));
        let (flows, endpoints, reports) = Default::default();
        let (name, version) = (name.into(), contents.digest());
        let mut package = Self {
            name,
            version,
            is_open: false,
            is_in_project: false,
            flows,
            endpoints,
            reports,
            contents: Contents::default(),
        };
        for (path, file) in files {
            package.add(&path, file, &catalog, contents);
        }
        package.reports.retain(|report| !report.diagnostics().is_empty());
        if package.reports.iter().any(Report::has_errors) { Err(package.reports) } else { Ok(package) }
    }

    /// A zip or a folder. Its `name` is by default that of the file.
    pub fn open(path: &Path, name: Option<&str>) -> Result<(Self, Contents), Vec<Report>> {
        let place = Place::at(path);
        let contents = place.read(&[])?;
        Ok((Self::build(name.unwrap_or(&place.name), &place.shown(), &contents)?, contents))
    }

    fn add(&mut self, path: &str, file: Arc<FlowFile>, catalog: &Closed, contents: &Contents) {
        let compiled = weir_engine::compile(file, catalog);
        // Those of the flows that it calls come with their own turn.
        let mut report = compiled.reports.into_iter().next().expect("a flow has a report");
        if let Some(version) = compiled.program.map(|program| Arc::new(Version::new(program))) {
            if let Some(other) = self.flows.insert(version.flow_id().clone(), Arc::clone(&version)) {
                let message =
                    text!("{} also defines `{}`", other.file().source().name, version.file().name());
                report.add(
                    Code::Duplicate,
                    version.file().flow.name.as_ref().map_or((0..0).into(), |name| name.span),
                    message,
                );
            }
            Endpoint::gather(&mut self.endpoints, &version, path, &contents.around(""), &mut report);
        }
        self.reports.push(report);
    }
}

/// A report on a package as a whole.
fn about_all(folder: &str, code: Code, message: Text) -> Report {
    let mut report = Report::new(Arc::new(Source::new(folder, "")));
    report.add(code, (0..0).into(), message);
    report
}
