//! Everything outside an expression that it may read.

use std::cell::Cell;

use weir_value::{Result, Time, Value};

pub trait Env {
    /// The value of a plain name such as `total`.
    fn variable(&self, name: &str) -> Option<&Value>;

    /// The value of `$`.
    fn pipeline(&self) -> Value;

    /// The value of `$$.part`.
    fn context(&self, part: Context) -> Value;

    fn now(&self) -> Time;

    /// Unpredictable bits, new at each call.
    fn random(&self) -> u128;

    /// Accounts for `work`, in units of about one operation. An error stops the evaluation.
    fn spend(&self, work: u64) -> Result<()>;
}

/// The members of `$$`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Context {
    Input,
    Vars,
    Run,
    Flow,
    Step,
    Error,
    Parent,
    Trigger,
    Request,
}

impl Context {
    pub const ALL: [Self; 9] = [
        Self::Input,
        Self::Vars,
        Self::Run,
        Self::Flow,
        Self::Step,
        Self::Error,
        Self::Parent,
        Self::Trigger,
        Self::Request,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Input => "input",
            Self::Vars => "vars",
            Self::Run => "run",
            Self::Flow => "flow",
            Self::Step => "step",
            Self::Error => "error",
            Self::Parent => "parent",
            Self::Trigger => "trigger",
            Self::Request => "request",
        }
    }

    /// Its members, where they are the same in every run.
    pub fn members(self) -> Option<&'static [&'static str]> {
        match self {
            Self::Input | Self::Vars | Self::Parent => None,
            Self::Run => Some(&["id", "startedAt"]),
            Self::Flow => Some(&["id", "name"]),
            Self::Step => Some(&["key", "name", "attempt"]),
            Self::Error => Some(&["code", "message", "data", "step", "via"]),
            Self::Trigger => {
                Some(&["type", "time", "keys", "address", "stream", "subject", "sequence", "headers"])
            }
            Self::Request => Some(&["method", "path", "headers"]),
        }
    }
}

/// An environment outside any run, for examples and tests: fixed data, a stopped clock, and bits that
/// only look random.
#[derive(Debug, Default)]
pub struct Bindings {
    pipeline: Value,
    now: Time,
    draws: Cell<u128>,
}

impl Bindings {
    pub fn new(pipeline: Value, now: Time) -> Self {
        Self { pipeline, now, draws: Cell::default() }
    }
}

impl Env for Bindings {
    fn variable(&self, name: &str) -> Option<&Value> {
        self.pipeline.get(name)
    }

    fn pipeline(&self) -> Value {
        self.pipeline.clone()
    }

    fn context(&self, _: Context) -> Value {
        Value::Null
    }

    fn now(&self) -> Time {
        self.now
    }

    fn random(&self) -> u128 {
        const GOLDEN_RATIO: u128 = 0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835;
        self.draws.update(|draws| draws.wrapping_add(GOLDEN_RATIO));
        self.draws.get()
    }

    fn spend(&self, _: u64) -> Result<()> {
        Ok(())
    }
}
