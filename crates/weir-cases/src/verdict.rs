//! What has come of a case.

use weir_engine::{Failure, Place};
use weir_model::Span;
use weir_services::LogLine;
use weir_value::Text;

#[derive(Debug, Default)]
pub struct Verdict {
    /// None, if the case has passed.
    pub problems: Vec<Problem>,
    pub logs: Vec<LogLine>,
    /// The named steps that have run, in the order of their ends.
    pub path: Vec<Text>,
    /// The positions of all that have, in [`Steps`](crate::steps::Steps).
    pub(crate) covered: Vec<usize>,
}

#[derive(Debug, Default)]
pub struct Problem {
    pub message: Text,
    /// In the file of cases. Without one, it is about the case as a whole.
    pub span: Span,
    /// Lines that start with `-` for what was expected, `+` for what was found, or a space.
    pub diff: Vec<String>,
    pub hint: Option<Text>,
    /// The step that it is about.
    pub step: Option<Box<Place>>,
    /// The error that has ended the run, if that is the cause.
    pub failure: Option<Failure>,
}

impl Problem {
    pub(crate) fn new(message: impl Into<Text>) -> Self {
        Self { message: message.into(), ..Self::default() }
    }

    pub(crate) fn at(span: Span, message: impl Into<Text>) -> Self {
        Self { span, ..Self::new(message) }
    }

    pub(crate) fn hint(self, hint: impl Into<Text>) -> Self {
        Self { hint: Some(hint.into()), ..self }
    }
}

/// What ends a case before its run has ended.
pub(crate) type Halt = Box<Problem>;
