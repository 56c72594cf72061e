//! A fault together with where it happened.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use weir_model::Span;
use weir_value::{Fault, Text, Value, object};

/// A step of a flow, or a part of one.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    /// The flow's id.
    pub flow: Text,
    /// The step's position in the flow, such as `steps[2].catch[0]`.
    pub path: Text,
    pub name: Option<Text>,
    /// The component of a stream that the step is, or is in.
    pub component: Option<Text>,
    /// Bytes of the flow's source.
    pub source: Range<usize>,
}

impl Place {
    /// The step's name or, if it has none, its component or its path.
    pub fn label(&self) -> &Text {
        self.name.as_ref().or(self.component.as_ref()).unwrap_or(&self.path)
    }

    pub(crate) fn narrowed(&self, part: Span) -> Self {
        Self { source: if part.is_nowhere() { self.source.clone() } else { part.range() }, ..self.clone() }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Failure(Box<Details>);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Details {
    fault: Fault,
    place: Place,
    callers: Vec<Place>,
}

impl Failure {
    #[cold]
    pub(crate) fn new(fault: Fault, place: Place) -> Self {
        Self(Box::new(Details { fault, place, callers: Vec::new() }))
    }

    pub(crate) fn called_from(mut self, caller: Place) -> Self {
        self.0.callers.push(caller);
        self
    }

    pub fn fault(&self) -> &Fault {
        &self.0.fault
    }

    pub fn place(&self) -> &Place {
        &self.0.place
    }

    /// The `invoke` steps that it has passed on its way up, innermost first.
    pub fn callers(&self) -> &[Place] {
        &self.0.callers
    }

    /// As `$$.error` shows it.
    pub fn to_value(&self) -> Value {
        let fault = self.fault();
        let via = self.callers().last().unwrap_or(self.place());
        object! {"code" => fault.code(), "message" => fault.message(), "data" => fault.data(), "step" => self.place().label(), "via" => via.label()}
    }
}

impl std::fmt::Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}, at `{}` of {}", self.fault(), self.place().label(), self.place().flow)
    }
}

impl std::error::Error for Failure {}
