//! `system.state`: values that outlast a run.

use std::collections::HashMap;
use std::sync::Mutex;

use weir_model::{Input, Origin, Output, Role, Type};
use weir_value::{Object, Text, Value};

use crate::builtin::Builtin;
use crate::session::lock;
use crate::{Reply, Request, Services};

const GET_NAME: &str = "system.state:Get";
const SET_NAME: &str = "system.state:Set";
const KEY: Input =
    Input::required("key", Type::Text, "The value's name, which all flows share.").never_automatic();

pub(crate) static GET: Builtin = Builtin::new(
    GET_NAME,
    "Reads a value that a run has kept. A server keeps such values in its store; `weir run`, only until it ends.",
)
.takes(&[KEY, Input::optional("default", Type::Any, "What to give if there is none.").never_automatic()])
.gives(&[Output::new("value", Origin::Host, "The value, or else the default.")])
.example("key: cursor\ndefault: 0")
.role(Role::Inward)
.performed_by(perform_in_memory);

pub(crate) static SET: Builtin = Builtin::new(
    SET_NAME,
    "Keeps a value for later runs. It is committed together with the run, and others see it from then on.",
)
.takes(&[KEY, Input::optional("value", Type::Any, "What to keep. Null removes the value.")])
.example("key: cursor\nvalue: 42")
.role(Role::Inward)
.performed_by(perform_in_memory);

/// A call of one of these services, for a host that has a better place for the values than memory.
pub enum StateCall {
    Get { key: Text, default: Value },
    Set { key: Text, value: Value },
}

impl StateCall {
    pub fn of(service: &str, input: &Object) -> Option<Self> {
        let key = || input.get("key").and_then(Value::as_str).unwrap_or_default().into();
        match service {
            GET_NAME => Some(Self::Get { key: key(), default: input.get("default").into() }),
            SET_NAME => Some(Self::Set { key: key(), value: input.get("value").into() }),
            _ => None,
        }
    }

    /// The results of a `Get`.
    pub fn results(found: Value, default: Value) -> Object {
        Object::from_iter([("value", if found.is_null() { default } else { found })])
    }
}

pub(crate) type Memory = Mutex<HashMap<Text, Value>>;

fn perform_in_memory(services: &Services, request: Request) -> Reply {
    let mut memory = lock(&services.state);
    Reply::Now(Ok(match StateCall::of(request.service.name, &request.input) {
        Some(StateCall::Get { key, default }) => StateCall::results(memory.get(&key).into(), default),
        Some(StateCall::Set { key, value }) => {
            memory.insert(key, value);
            Object::new()
        }
        None => unreachable!("only these two are performed here"),
    }))
}
