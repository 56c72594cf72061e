//! The flows of a project, as a server offers them at one time.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use weir_import::bpel;
use weir_model::{Code, FlowFile, Report, Settings, TriggerKind};
use weir_value::{Text, text};

use crate::files::{data_folders, has_extension, read_flow, unreadable};
use crate::package::Place;
use crate::stamp::Survey;
use crate::{Apis, Entrances, Package, Project, Version};

#[derive(Clone, Default)]
pub struct Deployment {
    /// By id.
    pub flows: BTreeMap<Text, Arc<Version>>,
    /// By name. Their flows are among the others.
    pub packages: BTreeMap<Text, Arc<Package>>,
    /// Of the files that have errors or warnings.
    pub reports: Vec<Report>,
    pub settings: Settings,
    pub apis: Arc<Apis>,
    /// Whether the flows are those of another node, and not those on the disk.
    pub is_borrowed: bool,
    /// If so, the reports are about them alone, and all else is as it was before.
    pub has_broken_settings: bool,
    pub(crate) entrances: Entrances,
    /// The files as they were just before they were read.
    pub(crate) survey: Survey,
}

impl Deployment {
    /// A flow that is broken, or calls one that is, keeps its version from `previous`. If `weir.yaml` is
    /// broken, they all do.
    pub fn load(root: &Path, previous: Option<&Self>) -> io::Result<Self> {
        let open = || Project::open(root.to_owned());
        let survey = match previous {
            Some(previous) => Survey::of(root, &previous.settings),
            None => Survey::of(root, open()?.settings()),
        }?;
        let project = open()?;
        // Looking where a server's flows may write would turn data into code.
        let data = data_folders(root, project.settings());
        let places = Place::all_in(root, &data);
        let packaged =
            places.iter().filter(|place| !place.is_root).flat_map(|place| place.path.canonicalize());
        let project = project.apart_from(packaged.chain(data.clone()).collect());
        let reports = project.settings_reports().to_vec();
        if reports.iter().any(Report::has_errors) {
            return Ok(Self {
                reports,
                survey,
                has_broken_settings: true,
                ..previous.cloned().unwrap_or_default()
            });
        }
        let (entrances, more_reports) = Entrances::of(&project, previous.map(|previous| &previous.entrances));
        let made: Vec<_> = entrances.made_flows().cloned().collect();
        let mut deployment = Self {
            settings: project.settings().clone(),
            apis: Arc::clone(project.apis()),
            entrances,
            survey,
            ..Self::default()
        };
        deployment.note(reports.into_iter().chain(more_reports));
        made.iter().for_each(|file| deployment.add(file, &project, previous));
        let root_is_package = places.iter().any(|place| place.is_root);
        for (id, namesakes) in project.flows() {
            let is_process = |file: &Arc<FlowFile>| {
                has_extension(Path::new(file.source().name.as_str()), &[bpel::EXTENSION])
            };
            match &namesakes[..] {
                files if root_is_package && files.iter().all(is_process) => {}
                [file] if file.flow.triggers.iter().any(|trigger| trigger.kind == TriggerKind::Soap) => {
                    deployment.note([report_unpackaged(file)]);
                }
                [file] => deployment.add(file, &project, previous),
                several => deployment.note(several.iter().map(|file| report_namesake(id, file))),
            }
        }
        let served: Vec<_> =
            deployment.flows.values().map(|version| version.file().source().name.clone()).collect();
        for (id, old) in previous.iter().flat_map(|previous| &previous.flows) {
            // A file that is half written may not look like a flow at all.
            let name = &old.file().source().name;
            if !deployment.flows.contains_key(id)
                && !previous.is_some_and(|previous| {
                    previous.packages.values().any(|package| package.flows.contains_key(id))
                })
                && !served.contains(name)
                && let Some(file) = what_is_left_of(Path::new(name.as_str()))
            {
                deployment.flows.insert(id.clone(), Arc::clone(old));
                deployment.note([file.report]);
            }
        }
        places.iter().for_each(|place| deployment.add_package(place, &data, previous));
        Ok(deployment)
    }

    /// One that is broken keeps its version from `previous`.
    fn add_package(&mut self, place: &Place, skipped: &[PathBuf], previous: Option<&Self>) {
        if self.packages.contains_key(&place.name) {
            let message =
                text!("another package of the project is named `{}`, so this one is not served", place.name);
            return self.note([place.report(Code::Duplicate, message)]);
        }
        let old = previous.and_then(|previous| previous.packages.get(&place.name)).cloned();
        let built = place.read(skipped).and_then(|contents| match &old {
            Some(old) if old.version == contents.digest() => Ok(Arc::clone(old)),
            _ => Package::build(&place.name, &place.shown(), &contents)
                .map(|new| Arc::new(Package { is_in_project: true, contents, ..new })),
        });
        let served = built.map_err(|reports| self.note(reports)).ok().or(old);
        served.into_iter().for_each(|package| self.include(package));
    }

    /// A flow of the project keeps its id, whichever package has it too.
    pub(crate) fn include(&mut self, package: Arc<Package>) {
        for (id, version) in &package.flows {
            self.flows.entry(id.clone()).or_insert_with(|| Arc::clone(version));
        }
        let unreported =
            |report: &&Report| self.reports.iter().all(|known| known.source.name != report.source.name);
        let warnings: Vec<_> = package.reports.iter().filter(unreported).cloned().collect();
        self.reports.extend(warnings);
        self.packages.insert(package.name.clone(), package);
    }

    /// Whether it serves the same flows with the same settings, and has the same to say about them.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        let says_the_same = |(own, others): (&Report, &Report)| {
            own.source == others.source && own.diagnostics() == others.diagnostics()
        };
        self.flows.values().map(Arc::as_ptr).eq(other.flows.values().map(Arc::as_ptr))
            && self.packages.values().map(Arc::as_ptr).eq(other.packages.values().map(Arc::as_ptr))
            && self.settings == other.settings
            && self.apis == other.apis
            && self.reports.len() == other.reports.len()
            && self.reports.iter().zip(&other.reports).all(says_the_same)
    }

    fn add(&mut self, file: &Arc<FlowFile>, project: &Project, previous: Option<&Self>) {
        let compiled = project.compile_served(self.entrances.add_to(file));
        self.note(compiled.reports);
        if let Some(version) = compiled.program.map(Version::new) {
            let old = previous.and_then(|previous| previous.flows.get(version.flow_id()));
            let version =
                old.filter(|old| old.id() == version.id()).cloned().unwrap_or_else(|| Arc::new(version));
            self.flows.insert(version.flow_id().clone(), version);
        }
    }

    /// A flow is reported on again with each of its callers. The fullest report stays.
    fn note(&mut self, reports: impl IntoIterator<Item = Report>) {
        for report in reports.into_iter().filter(|report| !report.diagnostics().is_empty()) {
            match self.reports.iter_mut().find(|known| known.source.name == report.source.name) {
                Some(known) if known.diagnostics().len() < report.diagnostics().len() => *known = report,
                Some(_) => {}
                None => self.reports.push(report),
            }
        }
    }
}

/// `None` only if the file has gone.
fn what_is_left_of(path: &Path) -> Option<FlowFile> {
    match read_flow(path) {
        Ok(file) => Some(file),
        Err(error) => (error.kind() != io::ErrorKind::NotFound).then(|| unreadable(path, &error)),
    }
}

fn report_unpackaged(file: &FlowFile) -> Report {
    let mut report = file.report.clone();
    report
        .add(Code::NoEffect, (0..0).into(), "a flow that takes SOAP messages is served only from a package")
        .hint("move it, with its WSDL, into a folder in `packages`");
    report
}

fn report_namesake(id: &str, file: &FlowFile) -> Report {
    let mut report = file.report.clone();
    let span = file.flow.name.as_ref().map_or((0..0).into(), |name| name.span);
    report.add(Code::Duplicate, span, text!("more than one file defines `{id}`, so none of them is served"));
    report
}
