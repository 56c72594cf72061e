//! Evaluating text against data, for the tables.

use weir_expr::{Bindings, Expr};
use weir_value::{Result, Value, json};

#[track_caller]
pub(crate) fn json(text: &str) -> Value {
    json::parse(text.as_bytes()).unwrap_or_else(|error| panic!("{text}: {error}"))
}

pub(crate) fn bindings(pipeline: Value) -> Bindings {
    Bindings::new(pipeline, Value::from("2030-01-31T09:00:00Z").to_time().unwrap())
}

#[track_caller]
pub(crate) fn parse(expression: &str) -> Expr {
    Expr::parse(expression).unwrap_or_else(|errors| panic!("{expression:.200}: {errors:?}"))
}

#[track_caller]
pub(crate) fn evaluate(expression: &str, pipeline: &Value) -> Result<Value> {
    parse(expression).evaluate(&bindings(pipeline.clone()))
}

/// Each expression gives the JSON beside it, with members in that order.
#[track_caller]
pub(crate) fn gives(pipeline: &str, table: &[(&str, &str)]) {
    let pipeline = json(pipeline);
    let mut wrong = Vec::new();
    for (expression, expected) in table {
        let found =
            evaluate(expression, &pipeline).map_or_else(|fault| fault.to_string(), |value| value.to_string());
        if found != json(expected).to_string() {
            wrong.push(format!("{expression} gives {found}, not {expected}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
