//! Trying an expression out on some data.

use std::cell::Cell;

use weir_expr::{Context, Env, Expr};
use weir_value::{Fault, Text, Time, Value, object};

use super::{Call, ok};
use crate::problem::{Problem, Result};

/// In units of about one operation: some hundredths of a second.
const WORK: u64 = 2_000_000;
const SHOWN_SIZE: u64 = 4096;

struct Bench<'a> {
    trial: &'a Value,
    vars: Value,
    now: Time,
    work: Cell<u64>,
}

impl Env for Bench<'_> {
    fn variable(&self, name: &str) -> Option<&Value> {
        self.trial.get("pipeline")?.get(name)
    }

    fn pipeline(&self) -> Value {
        self.trial.get("pipeline").into()
    }

    fn context(&self, part: Context) -> Value {
        match part {
            Context::Input => self.trial.get("input").into(),
            Context::Vars => self.vars.clone(),
            _ => Value::Null,
        }
    }

    fn now(&self) -> Time {
        self.now
    }

    fn random(&self) -> u128 {
        rand::random()
    }

    fn spend(&self, work: u64) -> weir_value::Result<()> {
        self.work.update(|spent| spent.saturating_add(work));
        if self.work.get() <= WORK {
            Ok(())
        } else {
            Err(Fault::too_large("this is too much work for a preview"))
        }
    }
}

pub(super) async fn evaluate(mut call: Call<'_>) -> Result {
    call.require_editing()?;
    let trial = call.json().await?.unwrap_or_default();
    let text = trial.get("text").and_then(Value::as_str);
    let text = text.ok_or_else(|| Problem::bad_request("the body must be an object with a `text`"))?;
    let parse = if trial.get("template") == Some(&Value::Bool(true)) { Expr::template } else { Expr::parse };
    let (vars, now) = (call.app.site().deployment.settings.vars(), call.app.host.now());
    let outcome = tokio::task::block_in_place(|| {
        let expression = parse(text).map_err(|mut errors| errors.swap_remove(0).message)?;
        let bench = Bench { trial: &trial, vars, now, work: Cell::new(0) };
        expression.evaluate(&bench).map_err(|fault| Text::clone(fault.message()))
    });
    let value = outcome.as_ref().ok().map(|value| value.abridged(SHOWN_SIZE));
    ok(&object! {"value" => value, "error" => outcome.err()})
}
