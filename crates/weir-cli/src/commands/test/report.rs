//! Telling why a case has failed, and which steps no case has run.

use std::io::{self, Write};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer};
use weir_cases::{Case, Coverage, Problem, Verdict};
use weir_model::Source;

use crate::render::{self, printable};

/// Of the path and of the log, the last are shown.
const SHOWN_STEPS: usize = 30;
const SHOWN_LOG_LINES: usize = 10;

/// `source` is the file of cases.
pub(super) fn failure(case: &Case, verdict: &Verdict, source: &Source, renderer: Renderer) -> String {
    let mut text = String::new();
    for problem in &verdict.problems {
        text += &renderer.render(&explain(problem, case, source));
        text += "\n";
    }
    let (earlier, last) = verdict.path.split_at(verdict.path.len().saturating_sub(SHOWN_STEPS));
    let mut notes = Vec::new();
    if !last.is_empty() {
        notes.push(("path", format!("{}{}", if earlier.is_empty() { "" } else { "…, " }, last.join(", "))));
    }
    let logged = &verdict.logs[verdict.logs.len().saturating_sub(SHOWN_LOG_LINES)..];
    notes.extend(logged.iter().map(|line| ("log", format!("{} {}", line.level, line.message))));
    for (name, note) in notes {
        text += &renderer
            .render(&[Group::with_title(Level::NOTE.with_name(name).secondary_title(printable(&note)))]);
        text += "\n";
    }
    text
}

fn explain<'a>(problem: &'a Problem, case: &'a Case, source: &'a Source) -> Vec<Group<'a>> {
    let Problem { message, span, diff, hint, step, failure } = problem;
    let span = if span.is_nowhere() { case.name.span } else { *span };
    let mut group = Level::ERROR
        .with_name("failed")
        .primary_title(printable(message))
        .element(render::snippet(source, AnnotationKind::Primary, span.range(), None));
    if let Some(step) = step
        && let Some(flow) = case.program().source(&step.flow)
    {
        group = group.element(render::snippet(
            flow,
            AnnotationKind::Context,
            step.source.clone(),
            Some("called here".into()),
        ));
    }
    if !diff.is_empty() {
        let lines: Vec<_> = diff.iter().map(|line| printable(line)).collect();
        group = group.element(
            Level::NOTE.with_name("diff").message(format!("- expected, + found\n{}", lines.join("\n"))),
        );
    }
    let mut groups = vec![group.elements(hint.iter().map(|hint| Level::HELP.message(printable(hint))))];
    groups.extend(
        failure
            .iter()
            .flat_map(|failure| render::explain(Level::NOTE.with_name("error"), failure, case.program())),
    );
    groups
}

pub(super) fn coverage(out: &mut impl Write, coverage: &Coverage) -> io::Result<()> {
    for (file, flow) in &coverage.0 {
        let (file, all) = (printable(file), flow.step_count());
        writeln!(
            out,
            "{file}: ran {} of {}",
            all - flow.missed().count(),
            crate::commands::count(all, "step")
        )?;
        flow.missed()
            .try_for_each(|(line, label)| writeln!(out, "  {file}:{line}: {} never ran", printable(label)))?;
    }
    writeln!(out)
}
