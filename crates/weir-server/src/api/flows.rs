//! The flows of the project, and what is wrong with them.

use std::path::Path;
use std::sync::Arc;

use hyper::StatusCode;
use weir_model::{Declared, Entries, Field, Report, Severity, Source};
use weir_runtime::{Project, Version};
use weir_value::{List, Value, object, text};

use super::{Call, ok};
use crate::problem::{Problem, Result};
use crate::site::Site;
use crate::views;

pub(super) fn served(site: &Site, id: &str) -> Result<Arc<Version>> {
    let flows = &site.deployment.flows;
    flows.get(id).cloned().ok_or_else(|| match site.reports.values().any(Report::has_errors) {
        true => Problem::not_found(text!(
            "no flow `{id:.200}` is served; /api/v1/diagnostics shows the files that have errors"
        )),
        false => Problem::unknown(StatusCode::NOT_FOUND, "flow", id, flows.keys()),
    })
}

pub(super) fn list(call: &Call<'_>) -> Result {
    let site = call.app.site();
    let flows = site.deployment.flows.values().map(|version| summary(call, &site, version));
    ok(&object! {"flows" => flows.collect::<List>()})
}

pub(super) async fn get(call: Call<'_>) -> Result {
    let (site, id) = (call.app.site(), call.required("flow")?);
    let version = match call.optional("version") {
        None => served(&site, &id)?,
        Some(wanted) => {
            let unknown = || Problem::not_found(text!("`{id:.200}` has no version `{wanted:.200}`"));
            match call.app.host.version(&wanted).await {
                Ok(version) if *version.flow_id() == id => version,
                Err(refusal @ weir_runtime::Refusal::Store(_)) => return Err(refusal.into()),
                _ => return Err(unknown()),
            }
        }
    };
    let source = version.file().source();
    let diagnostics = site.reports.get(&source.name).map(views::diagnostics).unwrap_or_default();
    let details = object! {"source" => source.text.as_str(), "translation" => version.translation(), "diagnostics" => diagnostics};
    ok(&views::joined(summary(&call, &site, &version), details))
}

pub(super) fn diagnostics(call: &Call<'_>) -> Result {
    ok(
        &object! {"files" => call.app.site().reports.values().map(|found| report(call, found)).collect::<List>()},
    )
}

pub(super) fn report(call: &Call<'_>, report: &Report) -> Value {
    let is_secret = Project::may_hold_secrets(Path::new(report.source.name.as_str()));
    object! {
        "file" => file_name(call, &report.source),
        "source" => if is_secret { "" } else { report.source.text.as_str() },
        "diagnostics" => views::diagnostics(report),
    }
}

fn summary(call: &Call<'_>, site: &Site, version: &Version) -> Value {
    let (flow, source) = (&version.file().flow, version.file().source());
    let diagnostics = site.reports.get(&source.name).map(Report::diagnostics).unwrap_or_default();
    let count = |severity| diagnostics.iter().filter(|found| found.code.severity() == severity).count();
    object! {
        "id" => version.flow_id(),
        "version" => version.id(),
        "file" => file_name(call, source),
        "description" => flow.description.as_ref().map(|description| &description.value),
        "durable" => version.is_durable(),
        "input" => flow.pipeline.input.as_ref().map(fields),
        "output" => flow.pipeline.output.as_ref().map(fields),
        "triggers" => flow.triggers.write().to_value(),
        "errors" => count(Severity::Error),
        "warnings" => count(Severity::Warning),
    }
}

fn fields(declared: &Entries<Declared>) -> List {
    let field = |name, Declared { kind, optional }| {
        object! {"name" => name, "type" => kind.name(), "optional" => optional}
    };
    declared.iter().map(|(name, declared)| field(&name.value, *declared)).collect()
}

pub(super) fn file_name(call: &Call<'_>, source: &Source) -> Value {
    let (path, root) = (Path::new(source.name.as_str()), &call.app.root);
    path.strip_prefix(root.strip_prefix(".").unwrap_or(root)).unwrap_or(path).to_string_lossy().into()
}
