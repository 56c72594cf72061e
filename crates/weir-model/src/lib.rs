//! Flows as plain data, and how they are read from files.
//!
//! Text becomes a [`Node`] tree that knows where each part stood, and the tree becomes a [`Flow`].
//! Reading never stops at a mistake: it notes a [`Diagnostic`] and goes on with a placeholder.

pub mod case;
mod catalog;
pub mod connection;
mod diagnostic;
pub mod document;
mod field;
mod flow;
mod overlay;
mod quantity;
mod record;
pub mod schema;
mod session;
pub mod settings;
mod source;
pub mod step;
mod tagged;
mod trigger;
mod types;

pub use catalog::{Callee, Catalog, Definition, Dropped, Input, Origin, Output, Service};
pub use connection::Connection;
pub use diagnostic::{Code, Diagnostic, Report, Severity};
pub use document::{Content, Node};
pub use field::{Count, Duration, Entries, Expression, Field, Name, OneOrMore, Shape, Template};
pub use flow::{Flow, FlowFile, Signature};
pub use quantity::{Amount, Period, Rate, Size};
pub use record::{Member, Outline};
pub use session::{BadRecord, Decode, Encode, Order, Role, Session, Transaction};
pub use settings::Settings;
pub use source::{Source, Span, Spanned};
pub use step::Step;
pub use tagged::{Tag, Variant, Variants};
pub use trigger::{
    Access, Deliver, Intake, Missed, Overflow, Queue, Respond, RouteClash, RouteOwners, Schedule, Trigger,
    TriggerAuth, TriggerKind,
};
pub use types::{Declared, Type};
