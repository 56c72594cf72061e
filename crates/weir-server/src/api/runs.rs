//! Starting runs, looking at them, and giving them orders.

use std::sync::Arc;

use hyper::StatusCode;
use hyper::header::LOCATION;
use weir_engine::StepEnded;
use weir_runtime::{Addressee, Answer, Key, Launch, Launched, Record, Refusal, Until, status_of};
use weir_store::{Query, RunId, Status, Summary};
use weir_value::{List, Object, Text, Value, object, text};

use super::call::must_be;
use super::{Call, backlogs, flows, inspection, ok};
use crate::problem::{Problem, Result};
use crate::{response, views};

const LONGEST_KEY: usize = 1000;

pub(super) async fn start(mut call: Call<'_>) -> Result {
    let version = flows::served(&call.app.site(), &call.required("flow")?)?;
    let waits = call.parsed("wait", "`true` or `false`")?.unwrap_or(false);
    let key = idempotency_key(&call)?;
    let input = call.json().await?.unwrap_or_else(|| Object::new().into());
    let mut launch = Launch::new(Arc::clone(&version), input.clone());
    launch.trigger = object! {"type" => "api"};
    launch.pauses = inspection::pauses_at_start(&call)?;
    launch.until = if waits { Until::Ended } else { Until::Recorded };
    let (host, is_recorded) = (&call.app.host, call.app.host.records_all_runs_of(&version) || key.is_some());
    launch.key = key.map_or(Key::None, Key::Given);
    let created = host.now();
    let Launched { id, answer, .. } = host.launch(launch).await?;
    let ending = if let Some(Answer::Ending(ending)) = answer { Some(ending) } else { None };
    // A wait ends early when the server stops. A run that is recorded goes on at the next start.
    let status = if ending.is_some() { StatusCode::OK } else { StatusCode::ACCEPTED };
    if is_recorded {
        return show(&call, status, id).await;
    }
    if waits && ending.is_none() {
        return Err(Refusal::Stopping.into());
    }
    let summary = Summary {
        id,
        flow: version.flow_id().clone(),
        version: version.id().clone(),
        status: ending.as_ref().map_or(Status::Running, status_of),
        created,
        ended: ending.as_ref().map(|_| host.now()),
    };
    Ok(response::json(status, &views::run(&Record { summary, input, ending })))
}

fn idempotency_key(call: &Call<'_>) -> Result<Option<Text>> {
    let Some(key) = call.head.headers.get("idempotency-key") else { return Ok(None) };
    match str::from_utf8(key.as_bytes()) {
        Ok(key) if (1..=LONGEST_KEY).contains(&key.len()) => Ok(Some(key.into())),
        _ => Err(Problem::bad_request(text!("an `Idempotency-Key` is text of 1 to {LONGEST_KEY} bytes"))),
    }
}

pub(super) async fn get(call: Call<'_>) -> Result {
    ok(&views::run(&call.app.host.run(call.run()?).await?))
}

pub(super) async fn show(call: &Call<'_>, status: StatusCode, run: RunId) -> Result {
    let mut response = response::json(status, &views::run(&call.app.host.run(run).await?));
    response.headers_mut().extend(format!("/api/v1/runs/{run}").parse().map(|place| (LOCATION, place)));
    Ok(response)
}

pub(super) async fn list(call: Call<'_>) -> Result {
    let statuses = text!("one of {}", Status::ALL.map(Status::name).join(", "));
    let (flow, status, limit) = (call.optional("flow"), call.parsed("status", &statuses)?, call.limit()?);
    let runs = call.app.host.runs(Query { flow, status, before: call.cursor()?, limit: limit + 1 }).await?;
    ok(&page("runs", &runs, limit, views::summary, |run| views::id(run.id)))
}

pub(super) async fn steps(call: Call<'_>) -> Result {
    let from = call.cursor::<u64>()?.map_or(0, |last| last.saturating_add(1));
    let limit = call.limit()?;
    let steps = call.app.host.history(call.run()?, from, limit + 1).await?;
    let view = |(index, step): &(u64, StepEnded)| {
        views::joined(
            views::step(step),
            object! {"index" => *index, "input" => &step.input, "output" => &step.output},
        )
    };
    ok(&page("steps", &steps, limit, view, |(index, _)| text!("{index}").into()))
}

/// `found` has one more than the `limit` if there is a next page.
fn page<T>(name: &str, found: &[T], limit: usize, view: fn(&T) -> Value, cursor: fn(&T) -> Value) -> Value {
    let next = (found.len() > limit).then(|| cursor(&found[limit - 1]));
    object! {name => found.iter().take(limit).map(view).collect::<List>(), "next" => next}
}

pub(super) async fn retry(call: Call<'_>) -> Result {
    let (host, run) = (&call.app.host, call.run()?);
    let version = match call.optional("version").as_deref() {
        None => None,
        Some("latest") => Some(backlogs::corrected(&call, &host.run(run).await?.summary.flow).await?),
        Some(_) => return Err(must_be("version", "`latest`")),
    };
    host.retry(run, version).await?;
    show(&call, StatusCode::ACCEPTED, run).await
}

pub(super) async fn cancel(call: Call<'_>) -> Result {
    let run = call.run()?;
    call.app.host.cancel(run).await?;
    Ok(response::accepted(run))
}

pub(super) async fn signal(mut call: Call<'_>) -> Result {
    let to = match call.optional("run") {
        Some(_) => Addressee::Run(call.run()?),
        None => Addressee::Key(call.required("key")?),
    };
    let (name, data) = (call.required("name")?, call.json().await?.unwrap_or_default());
    call.app.host.signal(to, name.clone(), data).await?;
    Ok(response::json(StatusCode::ACCEPTED, &object! {"signal" => name}))
}
