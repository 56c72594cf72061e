//! `weir check`

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use weir_cases::Suite;
use weir_model::{FlowFile, Report, RouteOwners, Severity, case};
use weir_runtime::{Entrances, Package, Project};

use super::{Stop, count, root_of};
use crate::render;

/// Reports every problem in flows, and in the flows that they call. Runs nothing.
#[derive(Args)]
pub(crate) struct Check {
    /// Flow files, files of cases, zipped packages, or folders to search for them.
    #[arg(default_value = ".", value_name = "PATH")]
    paths: Vec<PathBuf>,
}

#[derive(Default)]
struct Checker {
    projects: BTreeMap<PathBuf, Project>,
    /// By the root of the project.
    routes: BTreeMap<PathBuf, RouteOwners>,
    /// The real paths of the files whose routes those are.
    claimants: BTreeSet<PathBuf>,
    tally: Tally,
}

#[derive(Default)]
struct Tally {
    /// A file can be reached by several paths, and through every flow that calls it.
    shown: BTreeSet<PathBuf>,
    flows: usize,
    errors: usize,
    warnings: usize,
}

impl Check {
    pub(crate) fn execute(self) -> Result<(), Stop> {
        let mut checker = Checker::default();
        for path in &self.paths {
            if path.is_dir() {
                weir_runtime::flow_files(path).for_each(|(path, file)| checker.check(&path, file));
                weir_runtime::case_files(path).for_each(|path| checker.check_cases(&path));
            } else if case::tested_stem(path).is_some() {
                checker.check_cases(path);
            } else if Project::is_settings_file(path) {
                checker.check_settings(path);
            } else if super::is_zip(path) {
                checker.check_package(path);
            } else {
                checker.check(path, weir_runtime::read_flow(path));
            }
        }
        let Tally { shown, flows, errors, warnings } = checker.tally;
        if shown.is_empty() && errors == 0 {
            return Err(Stop::refused("found no flow to check"));
        }
        let (flows, counts) = (count(flows, "flow"), [count(errors, "error"), count(warnings, "warning")]);
        super::print(|out| writeln!(out, "checked {flows}: {}", counts.join(", ")))?;
        if errors == 0 { Ok(()) } else { Err(Stop::Refused(None)) }
    }
}

impl Checker {
    fn check(&mut self, path: &Path, file: std::io::Result<FlowFile>) {
        if let Err(error) = file.and_then(|file| self.check_flow(path, Arc::new(file))) {
            self.tally.unreadable(path, &error);
        }
    }

    fn check_flow(&mut self, path: &Path, file: Arc<FlowFile>) -> std::io::Result<()> {
        let compiled = self.project_of(path)?.compile_served(Arc::clone(&file));
        for report in &compiled.reports {
            self.tally.flows += usize::from(self.tally.show(report));
        }
        // As in a server, a flow with errors has no routes.
        let has_routes = compiled.program.is_some() && !file.flow.triggers.is_empty();
        if has_routes && self.claimants.insert(path.canonicalize()?) {
            let (owners, flow) = (self.routes.entry(root_of(path)?).or_default(), file.id());
            let mut clashes = Report::new(Arc::clone(file.source()));
            for trigger in &file.flow.triggers {
                if let (Err(clash), Some(route)) = (owners.claim(trigger, &flow), trigger.route()) {
                    clash.report(route.span, &mut clashes);
                }
            }
            self.tally.show_more(&clashes);
        }
        Ok(())
    }

    fn check_cases(&mut self, path: &Path) {
        match self.project_of(path).and_then(|project| Suite::open(path, project)) {
            Ok(suite) => {
                suite
                    .flow_reports
                    .iter()
                    .for_each(|report| self.tally.flows += usize::from(self.tally.show(report)));
                self.tally.show(&suite.report);
            }
            Err(error) => self.tally.unreadable(path, &error),
        }
    }

    fn check_package(&mut self, path: &Path) {
        let opened =
            Package::open(path, Some("package")).map(|(package, _)| (package.flows.len(), package.reports));
        let (flows, reports) = opened.unwrap_or_else(|reports| (reports.len(), reports));
        reports.iter().for_each(|report| _ = self.tally.show(report));
        self.tally.shown.insert(path.to_owned());
        self.tally.flows += flows;
    }

    fn check_settings(&mut self, path: &Path) {
        if let Err(error) = self.project_of(path) {
            self.tally.unreadable(path, &error);
        }
    }

    fn project_of(&mut self, file: &Path) -> std::io::Result<&Project> {
        Ok(match self.projects.entry(root_of(file)?) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let project = Project::open(new.key().clone())?;
                let (entrances, reports) = Entrances::of(&project, None);
                let made =
                    entrances.made_flows().flat_map(|file| project.compile_served(Arc::clone(file)).reports);
                for report in
                    project.settings_reports().iter().chain(&reports).chain(&made.collect::<Vec<_>>())
                {
                    self.tally.show(report);
                }
                new.insert(project)
            }
        })
    }
}

impl Tally {
    /// False if the file has been shown before.
    fn show(&mut self, report: &Report) -> bool {
        let path = Path::new(report.source.name.as_str());
        if !self.shown.insert(path.canonicalize().unwrap_or_else(|_| path.to_owned())) {
            return false;
        }
        self.show_more(report);
        true
    }

    fn show_more(&mut self, report: &Report) {
        render::report(report);
        for diagnostic in report.diagnostics() {
            match diagnostic.code.severity() {
                Severity::Error => self.errors += 1,
                Severity::Warning => self.warnings += 1,
            }
        }
    }

    fn unreadable(&mut self, path: &Path, error: &std::io::Error) {
        render::error(&format!("cannot read {}: {error}", path.display()));
        self.errors += 1;
    }
}
