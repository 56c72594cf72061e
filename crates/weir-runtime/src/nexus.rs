//! Where a Joynare Nexus project keeps what Weir has in `weir.yaml` and in triggers.

use std::collections::BTreeMap;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use weir_import::nexus::{self, Entrance};
use weir_model::{Callee, Catalog, Code, FlowFile, Name, Report, RouteOwners, Settings, Trigger};
use weir_value::{Text, text};

use crate::Project;
use crate::files::{read_source, unreadable, walk};

const SYSTEM: &str = "config/system.yaml";
const CONNECTIONS: &str = "config/connections.yaml";
const SCHEDULER: &str = "config/scheduler.yaml";
const LOGGING: &str = "config/logging.yaml";
const SERVER: &str = "server.yaml";
const ROUTES: &str = "routes.yaml";
const FOLDER: &str = "_folder.yaml";

pub(crate) struct Layout {
    /// If the project says which it is.
    pub flows: Option<PathBuf>,
    routes: PathBuf,
}

/// The triggers that files of routes and schedules give to flows, by the name of the file.
#[derive(Clone, Default)]
pub struct Entrances(BTreeMap<Text, Vec<Added>>);

#[derive(Clone)]
struct Added {
    flow: Text,
    trigger: Trigger,
    /// The flow, if it has been made for this.
    made: Option<Arc<FlowFile>>,
}

/// The names are common ones, so the folder of flows has to be there too.
pub(crate) fn is_project(folder: &Path) -> bool {
    let has = |name: &str| folder.join(name).is_file();
    if !folder.join("flows").is_dir() {
        let system = has(SYSTEM).then(|| read_source(&folder.join(SYSTEM)).ok()).flatten();
        return system.is_some_and(|system| system.source.text.contains("flows_dir"));
    }
    let routes = folder.join("routes");
    [SYSTEM, CONNECTIONS, SCHEDULER].into_iter().any(has)
        || routes.join(SERVER).is_file()
        || named(ROUTES, &routes).next().is_some()
}

pub(crate) fn is_settings_file(path: &Path) -> bool {
    [SYSTEM, CONNECTIONS, SCHEDULER, LOGGING, SERVER, ROUTES, FOLDER].iter().any(|name| path.ends_with(name))
}

/// Whether `folder` has a `_folder.yaml` that may give its flows an ACL.
pub(crate) fn is_protected(folder: &Path) -> bool {
    match read_source(&folder.join(FOLDER)) {
        Ok(mut report) => nexus::has_acl(&mut report),
        Err(error) => error.kind() != io::ErrorKind::NotFound,
    }
}

fn named(name: &'static str, folder: &Path) -> impl Iterator<Item = PathBuf> {
    walk(folder, &[]).filter(move |path| path.ends_with(name))
}

/// `None` if there is no such file.
fn open(path: &Path) -> Option<Report> {
    let path = path.strip_prefix(".").unwrap_or(path);
    path.is_file().then(|| read_source(path).unwrap_or_else(|error| unreadable(path, &error).report))
}

impl Layout {
    /// Fills in what `settings` leave open.
    pub(crate) fn read(root: &Path, settings: &mut Settings, reports: &mut Vec<Report>) -> Self {
        let mut layout = Self { flows: None, routes: root.join("routes") };
        let mut read = |path: PathBuf, read: &mut dyn FnMut(&mut Report)| {
            open(&path).into_iter().for_each(|report| read(reports.push_mut(report)));
        };
        read(root.join(SYSTEM), &mut |report| {
            let folders = nexus::system(report);
            layout.flows = folders.flows.and_then(|written| folder_in(root, &written, report));
            folders
                .routes
                .and_then(|written| folder_in(root, &written, report))
                .into_iter()
                .for_each(|routes| layout.routes = routes);
        });
        read(root.join(CONNECTIONS), &mut |report| {
            let mut theirs = nexus::connections(report).0;
            theirs.retain(|(name, _)| settings.connections.names().all(|own| *own != name.value));
            settings.connections.0.extend(theirs);
        });
        read(layout.routes.join(SERVER), &mut |report| nexus::server(report, settings));
        read(root.join(LOGGING), &mut nexus::logging);
        layout
    }
}

/// A server follows the edits in its project's folder alone.
fn folder_in(root: &Path, written: &Name, report: &mut Report) -> Option<PathBuf> {
    let parts = Path::new(written.as_str()).components().filter(|part| *part != Component::CurDir);
    if parts.clone().all(|part| matches!(part, Component::Normal(_))) {
        return Some(root.join(parts.collect::<PathBuf>()));
    }
    report.add(
        Code::Unsupported,
        written.span,
        "the folder must be in the project, and be named by a relative path",
    );
    None
}

impl Entrances {
    /// With the reports on their files. One that has errors keeps its entrances from `previous`, if it had any.
    pub fn of(project: &Project, previous: Option<&Self>) -> (Self, Vec<Report>) {
        let (mut entrances, mut reports, mut owners) = (Self::default(), Vec::new(), RouteOwners::default());
        let Some(layout) = project.nexus() else { return (entrances, reports) };
        let schedules = [(project.root().join(SCHEDULER), nexus::schedules as fn(&mut Report) -> _)];
        for (path, read) in
            named(ROUTES, &layout.routes).map(|path| (path, nexus::routes as _)).chain(schedules)
        {
            let Some(mut report) = open(&path) else { continue };
            let listed: Vec<Entrance> = read(&mut report);
            let added = listed
                .iter()
                .filter_map(|entrance| Added::new(entrance, project, &mut owners, &mut report))
                .collect();
            let old = previous
                .and_then(|previous| previous.0.get(&report.source.name))
                .filter(|_| report.has_errors());
            entrances.0.insert(report.source.name.clone(), old.cloned().unwrap_or(added));
            reports.push(report);
        }
        for mut report in named(FOLDER, project.flows_folder()).filter_map(|path| open(&path)) {
            nexus::has_acl(&mut report);
            reports.push(report);
        }
        (entrances, reports)
    }

    /// The flows that call a built-in service for a route or a schedule.
    pub fn made_flows(&self) -> impl Iterator<Item = &Arc<FlowFile>> {
        self.0.values().flatten().filter_map(|added| added.made.as_ref())
    }

    /// `file`, with its triggers from here too.
    pub(crate) fn add_to(&self, file: &Arc<FlowFile>) -> Arc<FlowFile> {
        let id = file.id();
        let mut added = self.0.values().flatten().filter(|added| added.flow == id).peekable();
        if added.peek().is_none() {
            return Arc::clone(file);
        }
        let mut flow = file.flow.clone();
        flow.triggers.extend(added.map(|added| added.trigger.clone()));
        Arc::new(FlowFile { flow, report: file.report.clone() })
    }
}

impl Added {
    fn new(
        entrance: &Entrance,
        project: &Project,
        owners: &mut RouteOwners,
        report: &mut Report,
    ) -> Option<Self> {
        let target = &entrance.target;
        let (file, is_made) = match project.find(target) {
            Some(Callee::Flow(file)) => (file, false),
            Some(Callee::Service(_)) => (Arc::new(entrance.flow_around_service(&report.source)), true),
            Some(Callee::Ambiguous(_)) => {
                report.add(
                    Code::AmbiguousService,
                    target.span,
                    text!("more than one file defines `{target}`"),
                );
                return None;
            }
            None => {
                let message = text!("no service or flow named `{target}`");
                report.add_unknown(Code::UnknownService, target, message, project.names());
                return None;
            }
        };
        let mut trigger = entrance.trigger_for(&file.flow, report)?;
        let program = trigger.is_public().then(|| weir_engine::compile(Arc::clone(&file), project).program);
        project.secure(&mut trigger, program.flatten().as_ref(), report);
        if let Err(clash) = owners.claim(&trigger, &file.id()) {
            clash.report(trigger.route()?.span, report);
            return None;
        }
        Some(Self {
            flow: file.id(),
            trigger: nexus::detached(&trigger, report),
            made: is_made.then_some(file),
        })
    }
}
