//! The results that a mock gives, made into all that a real answer would have brought.

use reqwest::StatusCode;
use weir_model::Service;
use weir_value::{Fault, Object, Result, Value, json, text};

use super::accept::Accept;
use super::answer::Answer;
use super::{RESULTS, fields};

/// For a service that gives an HTTP answer, the other results follow from those `given`, and the status is
/// judged by the call's `input`. For any other service, or for a flow, `given` is all.
pub(crate) fn imitate(service: Option<&Service>, input: &Object, given: Object) -> Result<Object> {
    let gives =
        |name| service.is_some_and(|service| service.results.iter().any(|result| result.name == name));
    if !RESULTS.iter().all(|result| gives(result.name)) {
        return Ok(given);
    }
    let status = given.get("status").map_or(Ok(StatusCode::OK), |status| {
        let refusal = |_| Fault::input(text!("a mock's `status` cannot be {}", status.describe()));
        status.to_text()?.parse().map_err(refusal)
    })?;
    let headers = given.get("headers").and_then(Value::as_object).map(fields::headers).transpose()?;
    let mut answer = Answer::new(status, headers.unwrap_or_default(), None);
    answer.body = match (given.get("body"), given.get("json")) {
        (Some(body), _) => body.to_text()?.as_bytes().into(),
        (None, Some(json)) => json::to_text(json, json::Style::COMPACT)?.as_bytes().into(),
        (None, None) => Vec::new(),
    };
    let mut results = answer.judge(&Accept::read(input.get("accept").unwrap_or(Value::NULL))?, |_| true)?;
    let as_given = given.iter().filter(|(name, _)| !matches!(name.as_str(), "status" | "headers"));
    as_given.for_each(|(name, value)| results.insert(name, value));
    Ok(results)
}
