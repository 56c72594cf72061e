//! How the API shows things. `api/openapi.yaml` has the schema of each.

use std::ops::Range;

use weir_engine::{ComponentProgress, Ending, Failure, StepEnded};
use weir_model::{Diagnostic, Report, Severity};
use weir_runtime::Record;
use weir_store::{RunId, Summary};
use weir_value::{Duration, List, Number, Object, Value, object, text};

const SHOWN_DIAGNOSTICS: usize = 100;

/// The members of both objects.
pub(crate) fn joined(first: Value, second: Value) -> Value {
    let members = |value| if let Value::Object(object) = value { object } else { Object::new() };
    members(first).into_iter().chain(members(second)).collect::<Object>().into()
}

pub(crate) fn id(run: RunId) -> Value {
    text!("{run}").into()
}

pub(crate) fn summary(run: &Summary) -> Value {
    object! {
        "id" => id(run.id),
        "flow" => &run.flow,
        "version" => &run.version,
        "status" => run.status.name(),
        "created" => run.created,
        "ended" => run.ended,
    }
}

pub(crate) fn run(Record { summary: run, input, ending }: &Record) -> Value {
    let output = if let Some(Ending::Succeeded(output)) = ending { Some(output) } else { None };
    let error = failure_of(ending.as_ref()).map(failure);
    joined(summary(run), object! {"input" => input, "output" => output, "error" => error})
}

pub(crate) fn failure_of(ending: Option<&Ending>) -> Option<&Failure> {
    if let Some(Ending::Failed(failure)) = ending { Some(failure) } else { None }
}

pub(crate) fn failure(failure: &Failure) -> Value {
    joined(failure.to_value(), object! {"flow" => &failure.place().flow, "path" => &failure.place().path})
}

pub(crate) fn step(step: &StepEnded) -> Value {
    object! {
        "type" => &step.type_name,
        "name" => step.place.name.as_ref(),
        "component" => step.place.component.as_ref(),
        "status" => step.status.name(),
        "flow" => &step.place.flow,
        "path" => &step.place.path,
        "span" => span(&step.place.source),
        "started" => step.started,
        "ms" => milliseconds(step.ended.since(step.started)),
        "error" => step.failure.as_ref().map(failure),
        "details" => &step.details,
    }
}

pub(crate) fn component(progress: &ComponentProgress) -> Value {
    object! {
        "name" => &progress.name,
        "in" => progress.received,
        "out" => progress.sent,
        "errors" => progress.errors,
        "pending" => progress.pending,
        "read" => progress.share_read.and_then(Number::from_f64),
    }
}

pub(crate) fn milliseconds(duration: Duration) -> Number {
    Number::scaled(duration.as_micros() as i128, 3)
}

fn span(bytes: &Range<usize>) -> Value {
    object! {"start" => bytes.start, "end" => bytes.end}
}

pub(crate) fn worst_diagnostics(report: &Report) -> impl Iterator<Item = &Diagnostic> {
    let mut diagnostics = report.diagnostics();
    diagnostics.sort_by_key(|diagnostic| diagnostic.code.severity());
    diagnostics.into_iter().take(SHOWN_DIAGNOSTICS)
}

pub(crate) fn diagnostics(report: &Report) -> List {
    let view = |diagnostic: &Diagnostic| {
        object! {
            "code" => diagnostic.code.id(),
            "severity" => if diagnostic.code.severity() == Severity::Error { "error" } else { "warning" },
            "message" => &diagnostic.message,
            "hint" => diagnostic.hint.as_ref(),
            "line" => report.source.line(diagnostic.span),
            "span" => span(&diagnostic.span.range()),
        }
    };
    worst_diagnostics(report).map(view).collect()
}
