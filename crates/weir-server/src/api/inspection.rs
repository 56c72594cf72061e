//! Where a run stands and what it has done, and pausing it.

use hyper::StatusCode;
use weir_engine::{Pauses, Place};
use weir_runtime::Tally;
use weir_value::{List, Text, Value, json, object};

use super::{Call, ok, runs};
use crate::problem::{Problem, Result};
use crate::views;

fn read_pauses(given: Option<Value>) -> Result<Pauses> {
    let read = |given: Value| {
        let mut pauses = Pauses::default();
        for (name, value) in given.as_object()?.iter() {
            match (name.as_str(), value) {
                ("step", Value::Bool(step)) => pauses.at_every_step = *step,
                ("breakpoints", Value::List(paths)) => {
                    pauses.breakpoints =
                        paths.iter().map(|path| path.as_str().map(Text::from)).collect::<Option<_>>()?;
                }
                _ => return None,
            }
        }
        Some(pauses)
    };
    let wanted = r#"pauses are an object such as `{"step": false, "breakpoints": ["steps[2]"]}`"#;
    given.and_then(read).ok_or_else(|| Problem::bad_request(wanted))
}

pub(super) fn pauses_at_start(call: &Call<'_>) -> Result<Option<Pauses>> {
    call.optional("pauses").map(|text| read_pauses(json::parse(text.as_bytes()).ok())).transpose()
}

pub(super) async fn go_on(mut call: Call<'_>) -> Result {
    let (run, given) = (call.run()?, call.json().await?);
    let pauses = if given.is_some() { read_pauses(given)? } else { Pauses::default() };
    call.app.host.continue_with(run, &pauses).await?;
    runs::show(&call, StatusCode::ACCEPTED, run).await
}

pub(super) async fn position(call: Call<'_>) -> Result {
    let position = call.app.host.position(call.run()?).await?;
    let step = |(place, is_paused): &(Place, bool)| {
        object! {"flow" => &place.flow, "path" => &place.path, "paused" => *is_paused}
    };
    ok(&object! {
        "steps" => position.steps.iter().map(step).collect::<List>(),
        "pipeline" => position.pipeline,
        "signals" => position.awaited_signals.into_iter().collect::<List>(),
        "components" => position.components.iter().map(views::component).collect::<List>(),
    })
}

pub(super) async fn tally(call: Call<'_>) -> Result {
    let from = call.parsed("from", "a position in the history")?.unwrap_or(0);
    let stretch = call.app.host.tally(call.run()?, from).await?;
    let view = |Tally { count, skipped, failed, retries, time, ways, last: (index, step) }| {
        object! {
            "count" => count,
            "skipped" => skipped,
            "failed" => failed,
            "retries" => retries,
            "ms" => views::milliseconds(time),
            "ways" => ways.into_iter().collect::<List>(),
            "index" => index,
            "last" => views::step(&step),
        }
    };
    let tallies: List = stretch.tallies.into_iter().map(view).collect();
    ok(&object! {"tallies" => tallies, "end" => stretch.end, "more" => stretch.has_more})
}
