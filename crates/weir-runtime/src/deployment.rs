//! The flows of a project, as a server offers them at one time.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::sync::Arc;

use weir_model::{Code, FlowFile, Report, Settings};
use weir_value::{Text, text};

use crate::files::{read_flow, unreadable};
use crate::stamp::Survey;
use crate::{Project, Version};

#[derive(Clone, Default)]
pub struct Deployment {
    /// By id.
    pub flows: BTreeMap<Text, Arc<Version>>,
    /// Of the files that have errors or warnings.
    pub reports: Vec<Report>,
    pub settings: Settings,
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
        let project = open()?.apart_from_its_data();
        let reports: Vec<_> = project.settings_report().into_iter().cloned().collect();
        if reports.iter().any(Report::has_errors) {
            return Ok(Self { reports, survey, ..previous.cloned().unwrap_or_default() });
        }
        let mut deployment = Self { settings: project.settings().clone(), survey, ..Self::default() };
        deployment.note(reports);
        for (id, namesakes) in project.flows() {
            match &namesakes[..] {
                [file] => deployment.add(Arc::clone(file), &project, previous),
                several => deployment.note(several.iter().map(|file| report_namesake(id, file))),
            }
        }
        let served: Vec<_> =
            deployment.flows.values().map(|version| version.file().source().name.clone()).collect();
        for (id, old) in previous.iter().flat_map(|previous| &previous.flows) {
            // A file that is half written may not look like a flow at all.
            let name = &old.file().source().name;
            if !deployment.flows.contains_key(id)
                && !served.contains(name)
                && let Some(file) = what_is_left_of(Path::new(name.as_str()))
            {
                deployment.flows.insert(id.clone(), Arc::clone(old));
                deployment.note([file.report]);
            }
        }
        Ok(deployment)
    }

    /// Whether it serves the same flows with the same settings, and has the same to say about them.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        let says_the_same = |(own, others): (&Report, &Report)| {
            own.source == others.source && own.diagnostics() == others.diagnostics()
        };
        self.flows.values().map(Arc::as_ptr).eq(other.flows.values().map(Arc::as_ptr))
            && self.settings == other.settings
            && self.reports.len() == other.reports.len()
            && self.reports.iter().zip(&other.reports).all(says_the_same)
    }

    fn add(&mut self, file: Arc<FlowFile>, project: &Project, previous: Option<&Self>) {
        let compiled = weir_engine::compile(file, project);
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

fn report_namesake(id: &str, file: &FlowFile) -> Report {
    let mut report = file.report.clone();
    let span = file.flow.name.as_ref().map_or((0..0).into(), |name| name.span);
    report.add(Code::Duplicate, span, text!("more than one file defines `{id}`, so none of them is served"));
    report
}
