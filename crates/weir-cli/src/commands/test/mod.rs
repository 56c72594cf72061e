//! `weir test`

mod junit;
mod report;

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use annotate_snippets::Renderer;
use clap::{Args, ValueHint};
use weir_cases::{Coverage, Suite, World};
use weir_model::{Report, case};
use weir_runtime::Project;
use weir_value::Text;

use self::junit::{Finding, Results, Tried};
use super::{Stop, count, print, root_of};
use crate::render;

/// Runs the cases of flows, with mocks in place of outside calls and with simulated time.
#[derive(Args)]
pub(crate) struct Test {
    /// Files of cases, the flows that they lie beside, or folders to search for them.
    #[arg(default_value = ".", value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Runs only the cases whose name has this in it, in any letter case.
    #[arg(short, long, value_name = "TEXT")]
    filter: Option<String>,

    /// Lists the steps that no case has run.
    #[arg(long)]
    coverage: bool,

    /// Writes the results to FILE as JUnit XML.
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    junit: Option<PathBuf>,
}

#[derive(Default)]
struct Tester {
    /// In lower case.
    filter: String,
    /// By their roots.
    projects: BTreeMap<PathBuf, (Project, World)>,
    /// The files whose diagnostics have been shown.
    shown: BTreeSet<Text>,
    coverage: Coverage,
    results: Vec<Results>,
}

impl Test {
    pub(crate) fn execute(self) -> Result<(), Stop> {
        let mut tester =
            Tester { filter: self.filter.as_deref().unwrap_or_default().to_lowercase(), ..Tester::default() };
        self.files()?.iter().try_for_each(|file| tester.test(file))?;
        let Tester { coverage, results, .. } = tester;
        if let Some(path) = &self.junit {
            junit::write(path, &results).map_err(Stop::cannot("write", path))?;
        }
        let [passed, failed, broken] = junit::tally(&results);
        if passed + failed + broken == 0 {
            return Err(Stop::refused(match &self.filter {
                Some(filter) => format!("no case has {filter:?} in its name"),
                None => "found no case; those of `order.yaml` go in `order.test.yaml`".into(),
            }));
        }
        print(|out| {
            writeln!(out)?;
            if self.coverage {
                report::coverage(out, &coverage)?;
            }
            write!(out, "{}: {passed} passed, {failed} failed", count(passed + failed, "case"))?;
            if broken > 0 {
                write!(out, ", and {} that cannot run", count(broken, "file"))?;
            }
            let flows = || coverage.0.values();
            let all: usize = flows().map(|flow| flow.step_count()).sum();
            writeln!(
                out,
                "; ran {} of {}",
                all - flows().flat_map(|flow| flow.missed()).count(),
                count(all, "step")
            )
        })?;
        match (broken, failed) {
            (0, 0) => Ok(()),
            (0, _) => Err(Stop::Failed(None)),
            _ => Err(Stop::Refused(None)),
        }
    }

    fn files(&self) -> Result<BTreeSet<PathBuf>, Stop> {
        let mut files = BTreeSet::new();
        for path in &self.paths {
            let path = path.strip_prefix(".").ok().filter(|rest| !rest.is_empty()).unwrap_or(path);
            if path.metadata().map_err(Stop::cannot("read", path))?.is_dir() {
                files.extend(weir_runtime::case_files(path));
            } else if case::tested_stem(path).is_some() {
                files.insert(path.to_owned());
            } else {
                let cases = case::file_for(path);
                cases.metadata().map_err(Stop::cannot("read", &cases))?;
                files.insert(cases);
            }
        }
        Ok(files)
    }
}

impl Tester {
    fn test(&mut self, path: &Path) -> Result<(), Stop> {
        let (project, world) =
            project_of(&mut self.projects, path).map_err(Stop::cannot("open the project of", path))?;
        let suite = Suite::open(path, project).map_err(Stop::cannot("read", path))?;
        let reports = || project.settings_reports().iter().chain(&suite.flow_reports).chain([&suite.report]);
        // A flow's warnings are for `weir check` to show.
        let worth_showing =
            reports().filter(|report| report.has_errors() || report.source == suite.report.source);
        worth_showing.filter(|report| self.shown.insert(report.source.name.clone())).for_each(render::report);
        let results = self.results.push_mut(Results { file: path.display().to_string(), cases: Vec::new() });
        if let Some(broken) = reports().find(|report| report.has_errors()) {
            results.cases.push(unfit(broken));
            return Ok(());
        }
        for case in suite.cases.iter().filter(|case| case.name.to_lowercase().contains(&self.filter)) {
            let began = Instant::now();
            let verdict = case.run(world);
            let took = began.elapsed();
            self.coverage.add(case, &verdict);
            let describe = |renderer| report::failure(case, &verdict, &suite.report.source, renderer);
            let finding = verdict.problems.first().map(|first| Finding {
                is_error: false,
                message: first.message.to_string(),
                details: describe(Renderer::plain()),
            });
            print(|out| {
                if results.cases.is_empty() {
                    writeln!(out, "{}", render::printable(&results.file))?;
                }
                writeln!(
                    out,
                    "  {} {}",
                    if finding.is_some() { "FAILED" } else { "ok    " },
                    render::printable(&case.name)
                )
            })?;
            if finding.is_some() {
                render::write_line(&format!("\n{}", describe(Renderer::styled())));
            }
            results.cases.push(Tried { name: case.name.to_string(), took, finding });
        }
        Ok(())
    }
}

fn project_of<'p>(
    projects: &'p mut BTreeMap<PathBuf, (Project, World)>,
    file: &Path,
) -> io::Result<&'p (Project, World)> {
    Ok(match projects.entry(root_of(file)?) {
        Entry::Occupied(known) => known.into_mut(),
        Entry::Vacant(new) => {
            let project = Project::open(new.key().clone())?;
            let world = World::of(&project);
            new.insert((project, world))
        }
    })
}

/// Stands for the cases that an error in `report` keeps from running.
fn unfit(report: &Report) -> Tried {
    let source = &report.source;
    let lines = report.diagnostics().into_iter().map(|found| {
        format!("{}:{}: {}: {}\n", source.name, source.line(found.span), found.code.id(), found.message)
    });
    let finding =
        Finding { is_error: true, message: format!("{} has errors", source.name), details: lines.collect() };
    Tried { name: "check".into(), took: Default::default(), finding: Some(finding) }
}
