//! Who makes a call: a connection, or nobody in particular.

use std::sync::Arc;

use weir_value::{Fault, Object, Result, Value};

use super::answer::Answer;
use super::api::Api;
use super::call::Call;
use super::client::Client;
use crate::Services;
use crate::connection::Connected;

pub(super) enum Caller {
    Anonymous(Arc<Client>),
    Connected(Arc<Connected<Api>>),
}

impl Caller {
    pub(super) fn of(services: &Services, input: &Object) -> Result<Self> {
        match input.get("connection").and_then(Value::as_str) {
            Some(name) => services.connections.get(name).map(Self::Connected),
            None => Ok(Self::Anonymous(Arc::clone(&services.http))),
        }
    }

    pub(super) fn api(&self) -> Option<&Api> {
        if let Self::Connected(api) = self { Some(api) } else { None }
    }

    pub(super) fn read(&self, services: &Services, input: &Object) -> Result<Call> {
        let files = input.get("fileConnection").and_then(Value::as_str);
        Call::read(input, self.api(), &|path| services.place(files, path)).map_err(|fault| self.blame(fault))
    }

    /// `judge` sees the call as the last redirect has left it.
    pub(super) async fn perform<T>(
        &self,
        mut call: Call,
        judge: impl FnOnce(Answer, &Call) -> Result<T>,
    ) -> Result<T> {
        let answer = match self {
            Self::Anonymous(client) => client.exchange(&mut call, None).await,
            Self::Connected(api) => api.exchange(&mut call).await,
        };
        answer.and_then(|answer| judge(answer, &call)).map_err(|fault| self.blame(fault.within(&call)))
    }

    fn blame(&self, fault: Fault) -> Fault {
        if let Self::Connected(api) = self { api.blame(fault) } else { fault }
    }
}
