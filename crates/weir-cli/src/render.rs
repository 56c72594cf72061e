//! Everything that goes to standard error. It is coloured only on a terminal.

use std::borrow::Cow;
use std::io::Write;
use std::ops::Range;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use annotate_snippets::{Annotation, AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};
use weir_engine::{Failure, Place, Program};
use weir_model::{Diagnostic, Report, Severity, Source};
use weir_runtime::Project;
use weir_services::LogLine;

use crate::backlog;

const SHOWN_DIAGNOSTICS: usize = 100;
const SHOWN_CALLERS: usize = 8;
const SHOWN_CHARS: usize = 1000;

pub(crate) fn error(message: &str) {
    show(&[Group::with_title(Level::ERROR.primary_title(message))]);
}

pub(crate) fn note(message: &str) {
    show(&[Group::with_title(Level::NOTE.primary_title(message))]);
}

pub(crate) fn report(report: &Report) {
    report_quoting(report, true);
}

/// A log is kept and passed on, so it gets no line of a file that may hold secrets.
pub(crate) fn report_in_log(report: &Report) {
    report_quoting(report, !Project::may_hold_secrets(Path::new(report.source.name.as_str())));
}

fn report_quoting(report: &Report, quotes: bool) {
    let mut diagnostics = report.diagnostics();
    let hidden = diagnostics.len().saturating_sub(SHOWN_DIAGNOSTICS);
    if hidden > 0 {
        diagnostics.sort_by_key(|diagnostic| diagnostic.code.severity());
    }
    diagnostics.iter().take(SHOWN_DIAGNOSTICS).for_each(|found| diagnostic(found, &report.source, quotes));
    if hidden > 0 {
        note(&format!("{} has {hidden} more", report.source.name));
    }
}

fn diagnostic(diagnostic: &Diagnostic, source: &Source, quotes: bool) {
    let level = match diagnostic.code.severity() {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
    };
    let related = diagnostic.related.iter();
    let snippet = snippet(source, AnnotationKind::Primary, diagnostic.span.range(), None).annotations(
        related.map(|(span, label)| {
            AnnotationKind::Context.span(first_line(source, span.range())).label(label.as_str())
        }),
    );
    let place: Element<'_> = match quotes {
        true => snippet.into(),
        false => Origin::path(source.name.as_str()).line(source.line(diagnostic.span)).into(),
    };
    let hint = diagnostic.hint.iter().map(|hint| Level::HELP.message(printable(hint)));
    show(&[level
        .primary_title(printable(&diagnostic.message))
        .id(diagnostic.code.id())
        .element(place)
        .elements(hint)]);
    write_line("");
}

pub(crate) fn failure(failure: &Failure, program: &Program) {
    show(&explain(Level::ERROR, failure, program));
}

pub(crate) fn cleanup_failure(failure: &Failure, program: &Program) {
    show(&explain(Level::WARNING.with_name("error during cleanup"), failure, program));
}

/// The step that failed, and the calls that led to it.
pub(crate) fn explain<'a>(level: Level<'a>, failure: &'a Failure, program: &'a Program) -> Vec<Group<'a>> {
    let at = |place: &Place, kind| {
        let label =
            place.name.as_ref().filter(|_| !place.path.is_empty()).map(|name| format!("in step `{name}`"));
        program.source(&place.flow).map(|source| snippet(source, kind, place.source.clone(), label))
    };
    let fault = failure.fault();
    let data = fault
        .data()
        .present()
        .map(|data| Level::NOTE.with_name("data").message(printable(&data.to_string()).into_owned()));
    let title = level.primary_title(printable(fault.message())).id(printable(fault.code()));
    let mut groups = vec![title.elements(at(failure.place(), AnnotationKind::Primary)).elements(data)];

    let mut callers = failure.callers().chunk_by(|a, b| a == b);
    for same in callers.by_ref().take(SHOWN_CALLERS) {
        let times = if same.len() > 1 { format!(", {} times over", same.len()) } else { String::new() };
        let title = Level::NOTE.primary_title(format!("called from `{}`{times}", same[0].flow));
        groups.push(title.elements(at(&same[0], AnnotationKind::Context)));
    }
    if let more @ 1.. = callers.flatten().count() {
        groups.push(Group::with_title(Level::NOTE.primary_title(format!("and from {more} more calls"))));
    }
    groups
}

pub(crate) fn log_line(line: &LogLine) {
    let LogLine { level, message, target, run, flow } = line;
    let target = target.as_ref().map(|target| format!(" ({target})")).unwrap_or_default();
    plain(&format!("{level:<5} {flow}{target} [{run:.8}] {message}"));
}

pub(crate) fn plain(line: &str) {
    write_line(&escape_controls(line));
}

pub(crate) fn snippet(
    source: &Source,
    kind: AnnotationKind,
    span: Range<usize>,
    label: Option<String>,
) -> Snippet<'_, Annotation<'_>> {
    Snippet::source(&source.text)
        .path(source.name.as_str())
        .annotation(kind.span(first_line(source, span)).label(label))
}

/// A step may be a page long, and its first line is enough to find it.
fn first_line(source: &Source, span: Range<usize>) -> Range<usize> {
    let start = source.text.floor_char_boundary(span.start);
    let text = source.text.get(start..span.end).unwrap_or_default();
    start..start + text.lines().next().unwrap_or_default().trim_end().len()
}

/// Messages quote data, which may be huge, and must not be able to steer a terminal.
pub(crate) fn printable(text: &str) -> Cow<'_, str> {
    match text.char_indices().nth(SHOWN_CHARS) {
        Some((end, _)) => format!("{}…", escape_controls(&text[..end])).into(),
        None => escape_controls(text),
    }
}

pub(crate) fn escape_controls(text: &str) -> Cow<'_, str> {
    if !text.contains(char::is_control) {
        return text.into();
    }
    let mut escaped = String::with_capacity(text.len());
    text.chars()
        .for_each(|c| if c.is_control() { escaped.extend(c.escape_default()) } else { escaped.push(c) });
    escaped.into()
}

fn show(groups: &[Group<'_>]) {
    write_line(&Renderer::styled().render(groups));
}

/// Shows `line` on a terminal in place of the last one. An empty one only wipes that.
pub(crate) fn status(line: &str) {
    static IS_SHOWN: AtomicBool = AtomicBool::new(false);
    if IS_SHOWN.swap(!line.is_empty(), Ordering::Relaxed) || !line.is_empty() {
        // Back to the margin, wipe, and do not wrap, which would leave a piece of the line behind.
        let _ = write!(std::io::stderr(), "\r\x1b[K\x1b[?7l{line}\x1b[?7h");
    }
}

pub(crate) fn write_line(line: &str) {
    status("");
    let line = format!("{line}\n");
    if !backlog::offer(line.as_bytes()) {
        // If standard error is gone, there is nowhere left to complain.
        let _ = anstream::stderr().write_all(line.as_bytes());
    }
}
