//! Sandboxed JavaScript, whose last expression is its value.
//!
//! A [`Script`] is compiled once, to bytecode that any thread can load. Most scripts run in their
//! thread's shared realm, where the built-ins are frozen and the globals are swept after each
//! execution. One whose text shows that it may change a built-in gets a new realm every time.
//! Isolation rests on the freezing alone: reading the text only keeps the ice from being noticed.

mod compile;
mod execution;
mod host;
mod inward;
pub mod limits;
mod outward;
mod raw;
mod realm;
mod survey;
mod thrown;
pub mod tokens;

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use weir_expr::Env;
use weir_value::{Fault, Object, Result, Text, Value};

use crate::compile::Program;
use crate::survey::Survey;

/// The code of the fault that a failing script raises.
pub const FAULT_CODE: &str = "script";

pub struct Script {
    code: Text,
    survey: Survey,
    program: Program,
    /// The same code with an ending that exposes some variables. A step always asks for the same ones.
    exposing: Mutex<Vec<(Vec<Text>, Arc<Program>)>>,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct SyntaxError {
    pub message: Text,
    /// In bytes of the code.
    pub at: Range<usize>,
}

/// All that came out of one execution.
#[derive(Debug)]
pub struct Evaluation {
    pub result: Result<Value>,
    /// One value for each name that was asked for. All are null if the script failed.
    pub read_back: Vec<Value>,
    /// What it gave to `send`, even if it failed afterwards.
    pub sent: Vec<Value>,
    /// What it gave to `print` and `console`, even if it failed afterwards.
    pub logged: Vec<Text>,
}

impl Script {
    pub fn compile(code: &str) -> Result<Self, SyntaxError> {
        let program = Program::compile(code)?;
        Ok(Self { code: code.into(), survey: Survey::of(code), program, exposing: Mutex::default() })
    }

    /// Whether the code uses the global function `send`.
    pub fn sends(&self) -> bool {
        self.survey.sends
    }

    /// Whether the code may read `$$`.
    pub fn reads_context(&self) -> bool {
        self.survey.can_reach("$$")
    }

    /// Runs the script. Its variables are `given`, and then those of `env`.
    pub fn run(&self, env: &dyn Env, given: &Object, read_back: &[Text]) -> Evaluation {
        execution::run(self, env, given, read_back)
    }

    fn exposing(&self, names: &[Text]) -> Result<Arc<Program>> {
        let mut known = self.exposing.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, program)) = known.iter().find(|(exposed, _)| exposed == names) {
            return Ok(program.clone());
        }
        let program = Program::exposing(&self.code, names.iter().filter(|name| self.survey.can_reach(name)));
        let program = Arc::new(program.map_err(|error| fault(error.message))?);
        known.push((names.to_vec(), program.clone()));
        Ok(program)
    }
}

impl fmt::Debug for Script {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Script").field(&self.code).finish()
    }
}

/// Whether every script has a global of this name.
pub fn is_built_in(name: &str) -> bool {
    survey::classify(name) != survey::Variable::Member
}

fn fault(message: impl Into<Text>) -> Fault {
    Fault::new(FAULT_CODE, message)
}
