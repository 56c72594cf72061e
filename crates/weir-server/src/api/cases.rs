//! A run as a test case.

use std::sync::Arc;

use hyper::StatusCode;
use weir_cases::Recording;
use weir_runtime::Record;
use weir_value::{object, text};

use super::{Call, flows, ok};
use crate::problem::{Problem, Result};

/// The steps of the history that are read at most.
const STEPS: usize = 100_000;

pub(super) async fn of_run(call: Call<'_>) -> Result {
    let (run, host) = (call.run()?, &call.app.host);
    let refuse =
        |cause: &str| Problem::new(StatusCode::CONFLICT, text!("the run cannot be saved as a case: {cause}"));
    let Record { summary, input, ending } = host.run(run).await?;
    let ending = ending.ok_or_else(|| refuse("it has not ended"))?;
    let history = host.history(run, 0, STEPS + 1).await?;
    if history.len() > STEPS {
        return Err(refuse(&format!("it has more than {STEPS} steps")));
    }
    let version = host.version(&summary.version).await?;
    let (program, history) =
        (Arc::clone(version.program()), history.into_iter().map(|(_, step)| step).collect());
    let recording = Recording { program, input, started: summary.created, ending, history };
    let name = call.optional("name").unwrap_or_else(|| text!("run {run}"));
    let played = tokio::task::spawn_blocking(move || recording.to_case(&name)).await;
    let case = played.unwrap_or_else(|panic| Err(text!("{panic}"))).map_err(|cause| refuse(&cause))?;
    ok(
        &object! {"flow" => summary.flow, "file" => flows::file_name(&call, version.file().source()), "case" => case},
    )
}
