//! The routes of `http` triggers. This is the hot path: it does nothing that a request does not need.

mod input;
pub(crate) mod openapi;
mod reply;

use std::sync::Arc;

use hyper::http::request::Parts;
use hyper::{Method, StatusCode};
use weir_engine::Ending;
use weir_model::{Access, Respond, Trigger};
use weir_runtime::{Answer, Key, Launch, Launched, Refusal, Until, Version};
use weir_store::RunId;
use weir_value::{Value, code, object, text};

use self::input::Wanted;
use crate::access::Pass;
use crate::app::App;
use crate::problem::{Problem, Result};
use crate::request::Unread;
use crate::response;
use crate::telemetry::Level;
use crate::views;

pub(crate) struct Route {
    pub version: Arc<Version>,
    /// Of the trigger among the flow's.
    position: usize,
    access: Access,
    /// `$$.trigger`
    described: Value,
}

impl Route {
    pub(crate) fn new(version: Arc<Version>, position: usize) -> Self {
        let access = version.file().flow.triggers[position].access();
        Self { version, position, access, described: object! {"type" => "http"} }
    }

    pub(crate) fn trigger(&self) -> &Trigger {
        &self.version.file().flow.triggers[self.position]
    }

    fn wanted(&self) -> Wanted<'_> {
        Wanted {
            declared: self.version.file().flow.pipeline.input.as_ref(),
            takes_undeclared: self.trigger().takes_undeclared,
        }
    }

    pub(crate) fn method(&self) -> Method {
        self.trigger().http_method().parse().expect("a trigger's method is one of a few")
    }

    /// The path with each parameter as `{name}`.
    pub(crate) fn pattern(&self) -> String {
        self.trigger().route_with(|name| text!("{{{name}}}"))
    }

    fn launch(&self, input: Value, head: &Parts, body: &[u8], pass: &Pass) -> Launch {
        let trigger = self.trigger();
        let mut launch = Launch::new(Arc::clone(&self.version), input);
        launch.trigger = self.described.clone();
        launch.until = if trigger.respond == Respond::Accepted { Until::Recorded } else { Until::Answered };
        if trigger.idempotency_key.is_some() {
            launch.key = Key::OfTrigger(self.position);
        }
        if self.version.program().reads_request() {
            launch.request = input::describe(head, body, pass);
        }
        launch
    }

    fn respond(&self, app: &App, Launched { id, answer, .. }: Launched) -> Result {
        match answer {
            // A wait also ends when the server stops. A run that is recorded goes on at the next start.
            None if self.trigger().respond == Respond::Accepted || app.host.records_all_runs_of(&self.version) => {
                Ok(response::accepted(id))
            }
            None => Err(Refusal::Stopping.into()),
            Some(Answer::Ending(Ending::Succeeded(output))) => Ok(response::json(StatusCode::OK, &output)),
            Some(Answer::Ending(Ending::Failed(failure))) => {
                Err(self.failed(id, failure.fault().message(), views::failure(&failure)))
            }
            Some(Answer::Ending(Ending::Cancelled)) => Err(self.failed(id, "the run was cancelled", Value::Null)),
            Some(Answer::Reply(reply)) => reply::response(reply).map_err(|fault| {
                let fields = || {
                    object! {"run" => views::id(id), "flow" => self.version.flow_id(), "error" => fault.message()}
                };
                app.telemetry.log.write(Level::Error, "cannot send the reply", fields);
                self.failed(id, &text!("cannot send the reply: {}", fault.message()), Value::Null)
            }),
        }
    }

    /// A caller with a credential of its own is told no more than anybody else.
    fn is_for_strangers(&self) -> bool {
        self.access != Access::Token
    }

    /// A stranger gets the run's id alone, by which the log and the API give the rest.
    fn failed(&self, run: RunId, reason: &str, error: Value) -> Problem {
        let detail = if self.is_for_strangers() { "the request could not be completed" } else { reason };
        let problem = Problem::new(StatusCode::INTERNAL_SERVER_ERROR, detail).with("run", views::id(run));
        if self.is_for_strangers() || error.is_null() { problem } else { problem.with("error", error) }
    }

    /// Input may also be refused because a key cannot be computed from it, and that quotes the flow.
    fn refused(&self, refusal: Refusal) -> Problem {
        match refusal {
            Refusal::Input(failure) if self.is_for_strangers() && failure.fault().code() != code::INPUT => {
                Problem::bad_request("the request lacks something that this route needs")
            }
            other => other.into(),
        }
    }
}

pub(crate) async fn answer(app: &App, head: &Parts, mut body: Unread<'_>) -> Result {
    let site = app.site();
    let found = site.router.find(&head.method, head.uri.path())?;
    let route = &site.routes[*found.value];
    let pass = Pass::for_head(app, &route.access, head)?;
    let launch = {
        let body = pass.check(app, head, body.read(head).await?)?;
        route.launch(route.wanted().input(head, &found.params, &body, &pass)?, head, &body, &pass)
    };
    route.respond(app, app.host.launch(launch).await.map_err(|refusal| route.refused(refusal))?)
}
