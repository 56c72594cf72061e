//! A folder of flows that can call each other.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use weir_model::{Callee, Catalog, Connection, Entries, FlowFile, Name, Report, Settings, Source, Span};
use weir_value::{Text, Value};

use crate::apis::Apis;
use crate::files::{SETTINGS_FILE, flow_files_outside, read_flow, read_source, unreadable};
use crate::nexus::{self, Layout};

/// The variable that picks one of the `environments` in `weir.yaml`.
const ENVIRONMENT: &str = "WEIR_ENV";
const FLOWS_FOLDER: &str = "flows";

pub struct Project {
    root: PathBuf,
    settings: Settings,
    apis: Arc<Apis>,
    settings_reports: Vec<Report>,
    nexus: Option<Layout>,
    /// The real paths of folders that hold no flows.
    skipped: Vec<PathBuf>,
    /// By id. Read only when a flow calls another, since the folder may be large.
    flows: OnceLock<BTreeMap<Text, Vec<Arc<FlowFile>>>>,
    /// Those that were called by their file's name.
    by_path: Mutex<BTreeMap<PathBuf, Option<Arc<FlowFile>>>>,
}

impl Project {
    /// The root of the project that `folder` belongs to: the nearest folder, from there upwards, that has
    /// `weir.yaml` or Nexus's settings, or is named `flows`; failing that, `folder` itself.
    pub fn root_of(folder: &Path) -> io::Result<PathBuf> {
        let folder = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
        let real = folder.canonicalize()?;
        let has_settings = |folder: &Path| folder.join(SETTINGS_FILE).is_file() || nexus::is_project(folder);
        // A `flows` folder beside a `weir.yaml` is part of that project.
        let is_root = |folder: &&Path| {
            has_settings(folder)
                || (folder.ends_with(FLOWS_FOLDER) && !folder.parent().is_some_and(has_settings))
        };
        let Some(root) = real.ancestors().find(is_root) else { return Ok(folder.to_owned()) };
        // Messages name files by paths that start from here, which should be short.
        let here = std::env::current_dir()?.canonicalize()?;
        Ok(root.strip_prefix(here).map_or_else(|_| root.to_owned(), |below| Path::new(".").join(below)))
    }

    pub fn open(root: PathBuf) -> io::Result<Self> {
        let path = root.strip_prefix(".").unwrap_or(&root).join(SETTINGS_FILE);
        let mut settings_report = path.is_file().then(|| read_source(&path)).transpose()?;
        let environment = std::env::var(ENVIRONMENT).ok().filter(|name| !name.is_empty());
        let readable = settings_report.as_mut().filter(|report| !report.has_errors());
        let settings = readable.map(|report| Settings::parse(report, environment.as_deref()));
        let mut settings = settings.unwrap_or_default();
        let apis = settings_report.as_mut().map(|report| Apis::read(&root, &settings, report));
        let (apis, mut settings_reports) =
            (Arc::new(apis.unwrap_or_default()), Vec::from_iter(settings_report));
        let nexus =
            nexus::is_project(&root).then(|| Layout::read(&root, &mut settings, &mut settings_reports));
        let (skipped, flows, by_path) = Default::default();
        Ok(Self { root, settings, settings_reports, apis, nexus, skipped, flows, by_path })
    }

    /// Whether the file at `path` is about a whole project, and holds no flow.
    pub fn is_settings_file(path: &Path) -> bool {
        let is_in_nexus = || {
            path.parent()
                .and_then(|folder| Self::root_of(folder).ok())
                .is_some_and(|root| nexus::is_project(&root))
        };
        path.is_file() && (path.ends_with(SETTINGS_FILE) || (nexus::is_settings_file(path) && is_in_nexus()))
    }

    /// Going by its name, so that the answer holds for a file that has just gone.
    pub fn may_hold_secrets(path: &Path) -> bool {
        path.ends_with(SETTINGS_FILE) || nexus::is_settings_file(path)
    }

    pub(crate) fn nexus(&self) -> Option<&Layout> {
        self.nexus.as_ref()
    }

    pub(crate) fn flows_folder(&self) -> &Path {
        self.nexus().and_then(|layout| layout.flows.as_ref()).unwrap_or(&self.root)
    }

    /// Looks for no flows in the folders that have these real paths.
    pub(crate) fn apart_from(self, skipped: Vec<PathBuf>) -> Self {
        Self { skipped, ..self }
    }

    /// What is wrong with `weir.yaml`, and with the files that take its place.
    pub fn settings_reports(&self) -> &[Report] {
        &self.settings_reports
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn apis(&self) -> &Arc<Apis> {
        &self.apis
    }

    pub fn flow_ids(&self) -> impl Iterator<Item = &Text> {
        self.flows().keys()
    }

    pub fn find_flow(&self, id: &str) -> Option<Callee> {
        match self.flows().get(id).map(Vec::as_slice) {
            Some([only]) => Some(Callee::Flow(Arc::clone(only))),
            Some(several) => {
                Some(Callee::Ambiguous(several.iter().map(|file| file.source().name.clone()).collect()))
            }
            None => self.malformed_candidate(id).map(Callee::Flow),
        }
    }

    /// A malformed file cannot say what it is called. If its path suggests `id`, its errors are what to show.
    fn malformed_candidate(&self, id: &str) -> Option<Arc<FlowFile>> {
        let name = id.rsplit(':').next()?;
        let is_candidate = |file: &&Arc<FlowFile>| {
            let folder = Path::new(file.source().name.as_str()).parent();
            let suggests_id =
                file.source().stem() == name || folder.is_some_and(|folder| folder.ends_with(name));
            file.flow == Default::default() && file.report.has_errors() && suggests_id
        };
        let file = self.flows().values().flatten().find(is_candidate)?;
        let flow = weir_model::Flow { name: Some(Name::new(id, Span::default())), ..Default::default() };
        Some(Arc::new(FlowFile { flow, report: file.report.clone() }))
    }

    pub(crate) fn flows(&self) -> &BTreeMap<Text, Vec<Arc<FlowFile>>> {
        self.flows.get_or_init(|| {
            let mut flows = BTreeMap::<_, Vec<_>>::new();
            for (path, file) in flow_files_outside(self.flows_folder(), &self.skipped) {
                let file = file.unwrap_or_else(|error| unreadable(&path, &error));
                flows.entry(file.id()).or_default().push(Arc::new(file));
            }
            flows
        })
    }
}

impl Catalog for Project {
    fn find(&self, name: &str) -> Option<Callee> {
        let service = weir_services::find(name).or_else(|| self.apis.operation(name));
        let posting = || self.apis.posting_to(name).map(Callee::Flow);
        service.map(Callee::Service).or_else(|| self.find_flow(name)).or_else(posting)
    }

    fn find_beside(&self, caller: &Source, stem: &str) -> Option<Arc<FlowFile>> {
        let path = paths_beside(caller, stem).find(|path| path.is_file())?;
        let mut by_path = self.by_path.lock().ok()?;
        by_path.entry(path).or_insert_with_key(|path| read_flow(path).ok().map(Arc::new)).clone()
    }

    fn names(&self) -> Vec<Text> {
        weir_services::SERVICES
            .iter()
            .map(|service| service.name.into())
            .chain(self.apis.names().chain(self.flow_ids()).cloned())
            .collect()
    }

    fn vars(&self) -> Value {
        self.settings.vars()
    }

    fn connections(&self) -> Option<&Entries<Connection>> {
        // Settings with an error may have lost some.
        (!self.settings_reports().iter().any(Report::has_errors)).then_some(&self.settings.connections)
    }
}

/// Where the flow `./stem` may be. The caller's own kind of file comes first, so that originals and their
/// conversions can share a folder.
pub(crate) fn paths_beside(caller: &Source, stem: &str) -> impl Iterator<Item = PathBuf> {
    let caller = Path::new(caller.name.as_str());
    let own = caller.extension().and_then(|own| own.to_str());
    let extensions = own.into_iter().chain(weir_import::EXTENSIONS.iter().copied());
    extensions
        .filter(|_| !stem.contains(std::path::is_separator))
        .map(move |extension| caller.with_file_name(format!("{stem}.{extension}")))
}
