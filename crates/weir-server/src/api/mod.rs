//! The server's own paths. `openapi.yaml` declares them.

mod backlogs;
mod call;
mod cases;
mod catalog;
mod connections;
mod files;
mod flows;
mod inspection;
mod operations;
mod packages;
mod preview;
mod runs;

use hyper::header::{CACHE_CONTROL, HeaderValue};
use hyper::http::request::Parts;
use hyper::{Method, StatusCode};
use tokio::time::timeout;
use weir_runtime::Backlog;
use weir_value::{Duration, Value, object};

use self::call::Call;
use self::operations::{DOCUMENT, OPERATIONS};
use crate::app::App;
use crate::problem::{Problem, Result};
use crate::request::Unread;
use crate::response::{self, Body, Response};
use crate::routes;
use crate::telemetry::{Page, Topic};

/// How long the metrics wait for the store.
const COUNTING: Duration = Duration::from_secs(3);

pub(crate) async fn answer(app: &App, head: &Parts, body: Unread<'_>) -> Result {
    // Nothing else is looked at without the token, so a stranger learns nothing and costs little.
    match (&head.method, head.uri.path()) {
        (&Method::GET | &Method::HEAD, "/healthz") => return ok(&object! {"status" => "ok"}),
        (&Method::GET | &Method::HEAD, "/readyz") => return readiness(app),
        _ => {}
    }
    app.token.check(&head.headers)?;
    let found = OPERATIONS.find(&head.method, head.uri.path())?;
    let call = Call::new(app, head, body, found.value, &found.params)?;
    let mut response = match found.value.id {
        "metrics" => Ok(metrics(app).await),
        "describeApi" => ok(&DOCUMENT),
        "describeRoutes" => ok(&routes::openapi::document(
            &app.site().routes,
            operations::shared_components(),
            &app.connections,
        )),
        "listFlows" => flows::list(&call),
        "getFlow" => flows::get(call).await,
        "listDiagnostics" => flows::diagnostics(&call),
        "startRun" => runs::start(call).await,
        "listRuns" => runs::list(call).await,
        "getRun" => runs::get(call).await,
        "listSteps" => runs::steps(call).await,
        "retryRun" => runs::retry(call).await,
        "replayRun" => backlogs::replay_run(call).await,
        "replayFlow" => backlogs::replay_flow(call).await,
        "listBacklogs" => backlogs::list(call).await,
        "cancelRun" => runs::cancel(call).await,
        "signalRun" | "signalKey" => runs::signal(call).await,
        "getPosition" => inspection::position(call).await,
        "tallySteps" => inspection::tally(call).await,
        "getCase" => cases::of_run(call).await,
        "continueRun" => inspection::go_on(call).await,
        "getCatalog" => catalog::get(&call),
        "listConnections" => connections::list(&call),
        "testConnection" => connections::test(call).await,
        "readFile" => files::read(&call),
        "writeFile" => files::write(call).await,
        "deleteFile" => files::delete(call).await,
        "moveFile" => files::rename(call).await,
        "convertFile" => files::convert(call).await,
        "checkFile" => files::check(call).await,
        "preview" => preview::evaluate(call).await,
        "listPackages" => packages::list(&call),
        "getPackage" => packages::get(&call),
        "deployPackage" => packages::deploy(call).await,
        "convertPackage" => packages::convert(call).await,
        "removePackage" => packages::remove(call).await,
        "sampleRequest" => packages::sample(&call),
        "followEvents" => events(call).await,
        other => unreachable!("`{other}` is declared but not served"),
    }?;
    response.headers_mut().insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
    Ok(response)
}

fn ok(value: &Value) -> Result {
    Ok(response::json(StatusCode::OK, value))
}

/// A probe comes every few seconds, and the host has told of the cause already.
fn readiness(app: &App) -> Result {
    app.host
        .readiness()
        .map_err(|refusal| Problem::for_now(StatusCode::SERVICE_UNAVAILABLE, &refusal.to_string()))?;
    ok(&object! {"status" => "ok"})
}

async fn metrics(app: &App) -> Response {
    let site = app.site();
    let flows = &site.deployment.flows;
    let broken = site.reports.values().filter(|report| report.has_errors()).count();
    let mut page = app.telemetry.metrics.page(flows.keys());
    page.gauge("weir_runs_in_memory", "Runs that count against `limits.runs`.", app.host.runs_in_memory());
    page.gauge("weir_flows", "Flows that are served.", flows.len());
    page.gauge("weir_broken_files", "Files of the project that have an error.", broken);
    let lag = app.host.lag().as_secs_f64();
    page.gauge("weir_lag_seconds", "For how long this node has not kept up with the runs that are due.", lag);
    // The rest is needed most when the store is away.
    if let Ok(Ok(backlog)) = timeout(COUNTING, app.host.backlog()).await {
        page.gauge("weir_runs_due", "Runs in the store that wait for a node.", backlog.due);
        page.gauge(
            "weir_runs_queued",
            "Runs in the store that wait for their turn under `concurrency`.",
            backlog.queued,
        );
    }
    if let Ok(Ok(backlogs)) =
        timeout(Backlog::PATIENCE + COUNTING, Backlog::all(&app.host, &site.deployment)).await
    {
        page.backlogs(&backlogs);
    }
    if let Some(peers) = app.host.peers() {
        page.gauge("weir_nodes", "Nodes that share the store.", peers.notes().borrow().len() + 1);
    }
    response::typed(StatusCode::OK, Page::MEDIA_TYPE, Body::Whole(page.text.into()))
}

async fn events(call: Call<'_>) -> Result {
    let topic = Topic { run: call.parsed("run", "the id of a run")?, flow: call.optional("flow") };
    let events = Body::Feed(call.app.telemetry.feed.follow(topic).await);
    let mut response = response::typed(StatusCode::OK, "text/event-stream", events);
    // nginx would otherwise hold events back until it has a buffer full.
    response.headers_mut().insert("x-accel-buffering", HeaderValue::from_static("no"));
    Ok(response)
}
