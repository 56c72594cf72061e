//! How a host has a service performed, and what the calls share.

use std::pin::Pin;
use std::sync::Arc;

use weir_model::Service;
use weir_value::{Fault, Object, Result, Text, text};

use crate::builtin::Builtin;
use crate::{LogLine, http};

/// Performs the services that have effects. Clones share one pool of connections.
#[derive(Clone)]
pub struct Services {
    pub(crate) log: Arc<dyn Fn(&LogLine) + Send + Sync>,
    pub(crate) http: Arc<http::Client>,
}

pub struct Request {
    pub service: &'static Service,
    /// Already checked against the declared types, and without nulls for optional inputs.
    pub input: Object,
    pub run: Text,
    pub flow: Text,
}

pub enum Reply {
    Now(Result<Object>),
    /// Needs a Tokio runtime with IO and time. Dropping it cancels the call.
    Later(Pin<Box<dyn Future<Output = Result<Object>> + Send>>),
}

impl Services {
    /// Does no work: whatever a service needs is made when it is first called.
    pub fn new(log: Arc<dyn Fn(&LogLine) + Send + Sync>) -> Self {
        Self { log, http: Arc::default() }
    }

    /// Needs no async runtime itself, so a flow that only logs never pays for one.
    pub fn perform(&self, request: Request) -> Reply {
        let name = request.service.name;
        match Builtin::named(name).and_then(|builtin| builtin.perform) {
            Some(perform) => perform(self, request),
            None => Reply::Now(Err(Fault::input(text!("`{name}` is not a service with effects to perform")))),
        }
    }
}
