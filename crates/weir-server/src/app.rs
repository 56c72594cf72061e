//! What all requests share, and which part of the server answers each.

use std::path::PathBuf;
use std::sync::{Arc, PoisonError, RwLock};

use hyper::body::Incoming;
use hyper::http::request::Parts;
use weir_model::Trigger;
use weir_runtime::{Deployment, Host};

use crate::connections::Turns;
use crate::cors::Cors;
use crate::problem::{Problem, Result};
use crate::request::{Intake, Unread};
use crate::response::Response;
use crate::site::Site;
use crate::telemetry::Telemetry;
use crate::token::Token;
use crate::{api, routes};

pub(crate) struct App {
    pub root: PathBuf,
    pub host: Host,
    pub token: Token,
    pub cors: Option<Cors>,
    pub intake: Intake,
    pub telemetry: Arc<Telemetry>,
    /// Replaced whole, so that no request finds it half way between two deployments.
    pub site: RwLock<Arc<Site>>,
}

impl App {
    pub(crate) fn site(&self) -> Arc<Site> {
        Arc::clone(&self.site.read().unwrap_or_else(PoisonError::into_inner))
    }

    pub(crate) fn deploy(&self, deployment: Arc<Deployment>) {
        let previous = self.site();
        let site = Arc::new(previous.followed_by(deployment));
        *self.site.write().unwrap_or_else(PoisonError::into_inner) = Arc::clone(&site);
        self.telemetry.deployed(&site, Some(&previous));
    }

    pub(crate) async fn answer(&self, request: hyper::Request<Incoming>, turns: &Turns) -> Response {
        let (head, body) = request.into_parts();
        let body = Unread { body, intake: &self.intake, turns };
        let mut response = match self.cors.as_ref().and_then(|cors| cors.preflight(&head)) {
            Some(preflight) => preflight,
            None => self.dispatch(&head, body).await.unwrap_or_else(|problem| self.refuse(problem)),
        };
        if let Some(cors) = &self.cors {
            cors.mark(&head, &mut response);
        }
        response
    }

    fn refuse(&self, problem: Problem) -> Response {
        problem.trouble.iter().for_each(|trouble| self.telemetry.trouble(trouble));
        problem.into_response()
    }

    async fn dispatch(&self, head: &Parts, body: Unread<'_>) -> Result {
        match Trigger::reserved_for_server(head.uri.path()).is_some() {
            // Boxed, so that a route's requests do not move the API's larger state about.
            true => Box::pin(api::answer(self, head, body)).await,
            false => routes::answer(self, head, body).await,
        }
    }
}
