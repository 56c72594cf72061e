//! Evaluating text against data, for the tables.

use std::cell::Cell;

use proptest::test_runner::{Config, RngSeed};
use weir_expr::{Bindings, Context, Env, Expr};
use weir_value::{Fault, Result, Time, Value, code, json, object};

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

/// Each expression fails with `code`, and a message that holds the words beside it.
#[track_caller]
pub(crate) fn fails(code: &str, pipeline: &Value, table: &[(&str, &str)]) {
    let mut wrong = Vec::new();
    for (expression, words) in table {
        match evaluate(expression, pipeline) {
            Err(fault) if fault.code() == code && fault.message().contains(words) => {}
            other => wrong.push(format!("{expression} gives {:?}", other.map(|value| value.describe()))),
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

pub(crate) fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// Bindings that put a limit on work, and whose context has the name of each part as its `id`.
pub(crate) struct Run {
    bindings: Bindings,
    work_left: Cell<u64>,
}

impl Run {
    pub(crate) fn new(pipeline: Value, work: u64) -> Self {
        Self { bindings: bindings(pipeline), work_left: work.into() }
    }
}

impl Env for Run {
    fn variable(&self, name: &str) -> Option<&Value> {
        self.bindings.variable(name)
    }

    fn pipeline(&self) -> Value {
        self.bindings.pipeline()
    }

    fn context(&self, part: Context) -> Value {
        object! {"id" => part.name()}
    }

    fn now(&self) -> Time {
        self.bindings.now()
    }

    fn random(&self) -> u128 {
        self.bindings.random()
    }

    fn spend(&self, work: u64) -> Result<()> {
        let left = self.work_left.get().checked_sub(work);
        left.map(|left| self.work_left.set(left)).ok_or_else(|| Fault::new(code::TIMEOUT, "too much work"))
    }
}
