//! What `nats` triggers have yet to deal with, and replaying what has failed.

use std::sync::Arc;

use hyper::StatusCode;
use weir_runtime::{Backlog, Refusal, Version};
use weir_store::{Query, Status};
use weir_value::{List, object};

use super::{Call, flows, ok, runs};
use crate::problem::Result;
use crate::{response, views};

const LISTED_AT_ONCE: usize = 1000;

pub(super) async fn list(call: Call<'_>) -> Result {
    let view = |Backlog { flow, stream, consumer, waiting, unfinished, failed }| {
        object! {
            "flow" => flow,
            "stream" => stream,
            "consumer" => consumer,
            "waiting" => waiting.as_ref().ok().copied(),
            "unfinished" => unfinished,
            "failed" => failed,
            "trouble" => waiting.err(),
        }
    };
    let backlogs = Backlog::all(&call.app.host, &call.app.site().deployment).await?;
    ok(&object! {"backlogs" => backlogs.into_iter().map(view).collect::<List>()})
}

pub(super) async fn replay_run(call: Call<'_>) -> Result {
    let (host, run) = (&call.app.host, call.run()?);
    host.replay(run, corrected(&call, &host.run(run).await?.summary.flow).await?).await?;
    runs::show(&call, StatusCode::ACCEPTED, run).await
}

/// Oldest first, so that the runs of one key keep their order.
pub(super) async fn replay_flow(call: Call<'_>) -> Result {
    let (host, flow) = (&call.app.host, call.required("flow")?);
    let (version, mut failed) = (corrected(&call, &flow).await?, Vec::new());
    loop {
        let (flow, status, before) = (Some(flow.clone()), Some(Status::Failed), failed.last().copied());
        let page = host.runs(Query { flow, status, before, limit: LISTED_AT_ONCE }).await?;
        failed.extend(page.iter().map(|run| run.id));
        if page.len() < LISTED_AT_ONCE {
            break;
        }
    }
    let (mut replayed, mut refused) = (0_u64, Vec::new());
    for run in failed.into_iter().rev() {
        match host.replay(run, Arc::clone(&version)).await {
            Ok(()) => replayed += 1,
            Err(refusal @ (Refusal::Conflict(_) | Refusal::NoSuchRun)) => {
                refused.push(object! {"id" => views::id(run), "reason" => refusal.to_string()});
            }
            Err(other) => return Err(other.into()),
        }
    }
    Ok(response::json(StatusCode::ACCEPTED, &object! {"replayed" => replayed, "refused" => refused}))
}

/// The correction may have been saved just now.
pub(super) async fn corrected(call: &Call<'_>, flow: &str) -> Result<Arc<Version>> {
    call.app.reload().await;
    flows::served(&call.app.site(), flow)
}
