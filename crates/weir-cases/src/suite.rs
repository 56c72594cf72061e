//! A file of cases, and the flow that it tests.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::sync::Arc;

use weir_engine::Program;
use weir_model::case::{self, Cases};
use weir_model::{Callee, Code, FlowFile, Name, Report};
use weir_runtime::Project;
use weir_value::text;

use crate::Case;
use crate::case::DEFAULT_START;
use crate::reader::Reader;
use crate::steps::Steps;

pub struct Suite {
    pub report: Report,
    /// Of the flow, and of those that it calls.
    pub flow_reports: Vec<Report>,
    /// None, if any report has an error.
    pub cases: Vec<Case>,
}

impl Suite {
    pub fn open(path: &Path, project: &Project) -> io::Result<Self> {
        let mut report = weir_runtime::read_source(path)?;
        let written = if report.has_errors() { Cases::default() } else { Cases::parse(&mut report) };
        let file = (written != Cases::default() || !report.has_errors())
            .then(|| find_flow(path, written.flow.as_ref(), project, &mut report))
            .flatten();
        let Some(file) = file else {
            return Ok(Self { report, flow_reports: Vec::new(), cases: Vec::new() });
        };
        let compile = || weir_engine::compile(Arc::clone(&file), project);
        let compiled = compile();
        let cases = compiled
            .program
            .map(|program| read_cases(&written, &Arc::new(program), &mut report, || compile().program));
        let cases = cases.filter(|_| !report.has_errors()).unwrap_or_default();
        Ok(Self { report, flow_reports: compiled.reports, cases })
    }

    pub fn has_errors(&self) -> bool {
        self.report.has_errors() || self.flow_reports.iter().any(Report::has_errors)
    }
}

/// `compile` makes the program again, for a case that has `vars`.
pub(crate) fn read_cases(
    written: &Cases,
    program: &Arc<Program>,
    report: &mut Report,
    compile: impl Fn() -> Option<Program>,
) -> Vec<Case> {
    let steps = Arc::new(Steps::of(program));
    let mut reader = Reader { report, program, steps: &steps, now: DEFAULT_START };
    let shared: Vec<_> = written.mocks.iter().map(|mock| reader.mock(mock)).collect();
    let mut names = BTreeMap::new();
    let read = |case: &case::Case| {
        if let Some(first) = names.insert(case.name.value.clone(), case.name.span) {
            let message = text!("two cases are named `{}`", case.name);
            reader.report.add(Code::Duplicate, case.name.span, message).related(first, "first here");
        }
        let vars = Some(reader.object(&case.vars)).filter(|vars| !vars.is_empty());
        let own = vars.and_then(|vars| Some(Arc::new(compile()?.with_vars(&vars))));
        Case::read(
            &mut reader,
            case,
            &shared,
            (own.unwrap_or_else(|| Arc::clone(program)), Arc::clone(&steps)),
        )
    };
    written.cases.iter().map(read).collect()
}

fn find_flow(
    path: &Path,
    named: Option<&Name>,
    project: &Project,
    report: &mut Report,
) -> Option<Arc<FlowFile>> {
    let Some(name) = named else {
        let stem = case::tested_stem(path).unwrap_or_default();
        let found = weir_model::Catalog::find_beside(project, &report.source, stem);
        if found.is_none() {
            report
                .add(
                    Code::UnknownService,
                    (0..0).into(),
                    text!("no flow file named `{stem}` lies beside this one"),
                )
                .hint("name the flow's file, or its id, in `flow`");
        }
        return found;
    };
    let beside = path.with_file_name(name.as_str());
    if beside.is_file() {
        let unreadable = |error: &io::Error| {
            _ = report.add(Code::Syntax, name.span, text!("cannot read `{name}`: {error}"))
        };
        return weir_runtime::read_flow(&beside).inspect_err(unreadable).ok().map(Arc::new);
    }
    match project.find_flow(name) {
        Some(Callee::Flow(file)) => return Some(file),
        Some(Callee::Ambiguous(files)) => {
            let message = text!("more than one file defines `{name}`: {}", files.join(", "));
            report.add(Code::AmbiguousService, name.span, message);
        }
        _ => report.add_unknown(
            Code::UnknownService,
            name,
            text!("no file or flow named `{name}`"),
            project.flow_ids(),
        ),
    }
    None
}
