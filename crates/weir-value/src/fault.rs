//! The error that a flow can catch.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Text, Value, text};

pub type Result<T, E = Fault> = std::result::Result<T, E>;

/// The codes that Weir itself raises. Flows may throw any others.
pub mod code {
    pub const AMBIGUOUS_RECEIVE: &str = "ambiguousReceive";
    pub const BROKEN_OFF: &str = "brokenOff";
    pub const CONFLICTING_RECEIVE: &str = "conflictingReceive";
    pub const CONFLICTING_REQUEST: &str = "conflictingRequest";
    pub const CONNECTION: &str = "connection";
    pub const EXIT: &str = "exit";
    pub const EXPRESSION: &str = "expression";
    pub const INPUT: &str = "input";
    pub const JOIN_FAILURE: &str = "joinFailure";
    pub const MISSING_REPLY: &str = "missingReply";
    pub const MISSING_REQUEST: &str = "missingRequest";
    pub const NO_BRANCH_MATCHED: &str = "noBranchMatched";
    pub const OUTCOME_UNKNOWN: &str = "outcomeUnknown";
    pub const TIMEOUT: &str = "timeout";
    pub const TOO_LARGE: &str = "tooLarge";
    pub const TRANSACTION_LOST: &str = "transactionLost";
    pub const UNSUPPORTED: &str = "unsupported";
}

/// Why a step failed. Boxed, so that a `Result` is no larger than its value.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Fault(Box<Details>);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Details {
    code: Text,
    message: Text,
    data: Value,
}

impl Fault {
    #[cold]
    pub fn new(code: impl Into<Text>, message: impl Into<Text>) -> Self {
        Self(Box::new(Details { code: code.into(), message: message.into(), data: Value::Null }))
    }

    pub fn expression(message: impl Into<Text>) -> Self {
        Self::new(code::EXPRESSION, message)
    }

    pub fn input(message: impl Into<Text>) -> Self {
        Self::new(code::INPUT, message)
    }

    pub fn too_large(message: impl Into<Text>) -> Self {
        Self::new(code::TOO_LARGE, message)
    }

    #[must_use]
    pub fn with_data(mut self, data: impl Into<Value>) -> Self {
        self.0.data = data.into();
        self
    }

    /// Puts `place` in front of the message.
    #[must_use]
    pub fn within(mut self, place: impl fmt::Display) -> Self {
        self.0.message = text!("{place}: {}", self.0.message);
        self
    }

    pub fn code(&self) -> &Text {
        &self.0.code
    }

    pub fn message(&self) -> &Text {
        &self.0.message
    }

    pub fn data(&self) -> &Value {
        &self.0.data
    }

    /// Whether `pattern` is this fault's code, or its class: `http.5xx` matches `http.503`.
    pub fn matches(&self, pattern: &str) -> bool {
        let code = self.code().as_str();
        let in_class = |class: &str| {
            let rest = code.strip_prefix(class).unwrap_or_default();
            class.ends_with(|c: char| c.is_ascii_digit())
                && rest.len() == 2
                && rest.bytes().all(|byte| byte.is_ascii_digit())
        };
        code == pattern || pattern.strip_suffix("xx").is_some_and(in_class)
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.code(), self.message())
    }
}

impl std::error::Error for Fault {}

impl From<weir_xml::Error> for Fault {
    fn from(error: weir_xml::Error) -> Self {
        use weir_xml::ErrorKind;
        let code = match error.kind() {
            ErrorKind::Malformed => "xml.malformed",
            ErrorKind::Path => "xml.path",
            ErrorKind::Unset => "xml.unset",
            ErrorKind::Selection => "xml.selection",
            ErrorKind::Mismatch => "xml.mismatch",
            ErrorKind::Stylesheet => "xml.stylesheet",
            ErrorKind::Schema => "xml.schema",
            ErrorKind::Missing => "xml.missing",
            ErrorKind::Wsdl => "soap.wsdl",
            ErrorKind::Soap => "soap.message",
            ErrorKind::Unsupported => code::UNSUPPORTED,
            ErrorKind::TooLarge => code::TOO_LARGE,
            ErrorKind::Stopped => code::TIMEOUT,
        };
        Self::new(code, text!("{error}"))
    }
}
