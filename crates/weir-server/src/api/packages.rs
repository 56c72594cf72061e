//! Packages, and the endpoints that they have.

use std::sync::Arc;

use hyper::StatusCode;
use weir_model::{Report, Severity};
use weir_runtime::{Endpoint, Inlet, Package, Rejection};
use weir_value::{List, Text, Value, object, text};
use weir_xml::Style;

use super::call::must_be;
use super::{Call, files, flows, ok};
use crate::problem::{Problem, Result};
use crate::{response, soap, views};

pub(super) fn list(call: &Call<'_>) -> Result {
    let site = call.app.site();
    ok(
        &object! {"packages" => site.deployment.packages.values().map(|found| view(call, found)).collect::<List>()},
    )
}

pub(super) fn get(call: &Call<'_>) -> Result {
    ok(&view(call, &*served(call)?))
}

pub(super) async fn deploy(mut call: Call<'_>) -> Result {
    let is_open = match call.optional("auth").as_deref() {
        None => false,
        Some("none") => true,
        Some(_) => return Err(must_be("auth", "`none`")),
    };
    let (name, zip) = (call.required("name")?, call.bytes().await?);
    let (packages, replaces) =
        (call.app.packages.clone(), call.app.site().deployment.packages.contains_key(&name));
    let package = to_the_end(&call, async move { packages.upload(name, zip.into(), is_open).await }).await?;
    Ok(response::json(if replaces { StatusCode::OK } else { StatusCode::CREATED }, &view(&call, &package)))
}

pub(super) async fn remove(call: Call<'_>) -> Result {
    let (packages, name) = (call.app.packages.clone(), call.required("package")?);
    let removed = object! {"name" => &name};
    to_the_end(&call, async move { packages.remove(&name).await }).await?;
    ok(&removed)
}

/// The project's package hides the upload, so the endpoints answer throughout.
pub(super) async fn convert(call: Call<'_>) -> Result {
    let (packages, name) = (call.app.packages.clone(), call.required("package")?);
    let contents = packages.contents(&name).await.map_err(|rejection| refuse(&call, rejection))?;
    files::change(&call, |editor| editor.unpack(&name, &contents)).await?;
    to_the_end(&call, async move { packages.remove(&name).await }).await?;
    get(&call)
}

/// A change is not left half made when its client goes away, and is served before its client hears of it.
async fn to_the_end<T: Send + 'static>(
    call: &Call<'_>,
    change: impl Future<Output = std::result::Result<T, Rejection>> + Send + 'static,
) -> Result<T> {
    let changed = tokio::spawn(change).await.map_err(|_| weir_runtime::Refusal::Stopping)?;
    call.app.deploy();
    changed.map_err(|rejection| refuse(call, rejection))
}

fn refuse(call: &Call<'_>, rejection: Rejection) -> Problem {
    match rejection {
        Rejection::Broken(reports) => broken(call, &reports),
        Rejection::NoSuchPackage => unknown(call),
        Rejection::Refused(refusal) => refusal.into(),
    }
}

pub(super) fn sample(call: &Call<'_>) -> Result {
    let (package, service, operation) =
        (served(call)?, call.required("service")?, call.required("operation")?);
    let missing =
        |what, name: &Text, known: Vec<&Text>| Problem::unknown(StatusCode::NOT_FOUND, what, name, known);
    let endpoint = package.endpoints.get(&service);
    let endpoint =
        endpoint.ok_or_else(|| missing("service", &service, package.endpoints.keys().collect()))?;
    let names = || endpoint.inlets.iter().map(|inlet| &inlet.bound.operation.name).collect();
    let inlet = endpoint.inlets.iter().find(|inlet| inlet.bound.operation.name == operation);
    let inlet = inlet.ok_or_else(|| missing("operation", &operation, names()))?;
    let body = endpoint.sample(inlet).and_then(|xml| xml.print(Style { indent: true, declaration: false }));
    let body = body
        .map_err(|error| Problem::new(StatusCode::CONFLICT, text!("the schemas give no sample: {error}")))?;
    let headers = object! {"Content-Type" => weir_xml::soap::CONTENT_TYPE, "SOAPAction" => text!("\"{}\"", inlet.bound.action)};
    ok(&object! {"url" => soap::path_of(&package, &service), "headers" => headers, "body" => body})
}

fn served(call: &Call<'_>) -> Result<Arc<Package>> {
    call.app.site().deployment.packages.get(&call.required("package")?).cloned().ok_or_else(|| unknown(call))
}

fn unknown(call: &Call<'_>) -> Problem {
    let name = call.optional("package").unwrap_or_default();
    Problem::unknown(StatusCode::NOT_FOUND, "package", &name, call.app.site().deployment.packages.keys())
}

/// The detail is the first error.
fn broken(call: &Call<'_>, reports: &[Report]) -> Problem {
    let first = reports.iter().find_map(|report| {
        let error =
            views::worst_diagnostics(report).find(|found| found.code.severity() == Severity::Error)?;
        let line =
            (!report.source.text.is_empty()).then(|| text!(", line {}", report.source.line(error.span)));
        Some(text!("{}{}: {}", report.source.name, line.unwrap_or_default(), error.message))
    });
    let files: List = reports.iter().map(|report| flows::report(call, report)).collect();
    Problem::new(StatusCode::UNPROCESSABLE_ENTITY, first.unwrap_or_default()).with("files", files)
}

fn view(call: &Call<'_>, package: &Package) -> Value {
    let operation = |inlet: &Inlet| {
        object! {
            "name" => &inlet.bound.operation.name,
            "flow" => inlet.version.flow_id(),
            "oneWay" => inlet.bound.response.is_none(),
            "starts" => inlet.trigger().start,
            "open" => soap::access(package, inlet) == weir_model::Access::Public,
        }
    };
    let endpoint = |(service, endpoint): (&Text, &Endpoint)| {
        let operations: List = endpoint.inlets.iter().map(operation).collect();
        object! {"service" => service, "url" => soap::path_of(package, service), "operations" => operations}
    };
    object! {
        "name" => &package.name,
        "version" => &package.version,
        "origin" => if package.is_in_project { "project" } else { "upload" },
        "flows" => package.flows.keys().cloned().collect::<List>(),
        "endpoints" => package.endpoints.iter().map(endpoint).collect::<List>(),
        "warnings" => package.reports.iter().map(|report| flows::report(call, report)).collect::<List>(),
    }
}
