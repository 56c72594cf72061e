//! The project's connections. Nothing of a declaration is shown but its name and its type.

use std::time::Instant;

use hyper::StatusCode;
use weir_value::{List, Value, object};

use super::{Call, ok};
use crate::problem::{Problem, Result};
use crate::views;

pub(super) fn list(call: &Call<'_>) -> Result {
    let site = call.app.site();
    let declared = site.deployment.settings.connections.iter();
    let views =
        declared.map(|(name, connection)| object! {"name" => &name.value, "type" => connection.type_name()});
    ok(&object! {"connections" => views.collect::<List>()})
}

pub(super) async fn test(call: Call<'_>) -> Result {
    let (name, site) = (call.required("connection")?, call.app.site());
    let known = site.deployment.settings.connections.names();
    if !known.clone().any(|known| *known == name) {
        return Err(Problem::unknown(StatusCode::NOT_FOUND, "connection", &name, known));
    }
    let began = Instant::now();
    let (reached, error) = match call.app.connections.test(&name).await {
        Ok(reached) => (reached.into(), Value::Null),
        Err(fault) => (Value::Null, object! {"code" => fault.code(), "message" => fault.message()}),
    };
    ok(&object! {"reached" => reached, "error" => error, "ms" => views::milliseconds(began.elapsed())})
}
