//! What all requests share, and which part of the server answers each.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError, RwLock};

use hyper::body::Incoming;
use hyper::header::ACCEPT;
use hyper::http::request::Parts;
use weir_model::Trigger;
use weir_runtime::{Host, Packages, Reloader};
use weir_services::connection::Connections;

use crate::connections::Turns;
use crate::cors::Cors;
use crate::problem::{Problem, Result};
use crate::request::{Intake, Unread};
use crate::response::Response;
use crate::site::Site;
use crate::telemetry::Telemetry;
use crate::token::Token;
use crate::{DESIGNER_PATH, api, approvals, designer, routes, soap};

pub(crate) struct App {
    pub root: PathBuf,
    /// Where it listens.
    pub url: String,
    pub host: Host,
    pub packages: Packages,
    pub token: Token,
    pub connections: Arc<Connections>,
    pub cors: Option<Cors>,
    pub intake: Intake,
    pub telemetry: Arc<Telemetry>,
    /// Replaced whole, so that no request finds it half way between two deployments.
    pub site: RwLock<Arc<Site>>,
    pub reloader: Reloader,
    pub allows_editing: bool,
    /// Held while a file is compared with its revision and changed.
    pub editing: tokio::sync::Mutex<()>,
    /// Held while the site is brought up to date.
    pub deploying: Mutex<()>,
}

impl App {
    pub(crate) fn site(&self) -> Arc<Site> {
        Arc::clone(&self.site.read().unwrap_or_else(PoisonError::into_inner))
    }

    /// Returns when the files are served as they are now.
    pub(crate) async fn reload(&self) {
        self.reloader.reload().await;
        self.deploy();
    }

    /// Serves the latest deployment, unless it does already.
    pub(crate) fn deploy(&self) {
        let _alone = self.deploying.lock().unwrap_or_else(PoisonError::into_inner);
        let (previous, deployment) = (self.site(), self.reloader.latest());
        if Arc::ptr_eq(&previous.deployment, &deployment) {
            return;
        }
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

    /// Whether a browser asks for `/`, and no flow has taken that.
    fn is_for_front_door(&self, head: &Parts) -> bool {
        let wants_page =
            || head.headers.get(ACCEPT).is_some_and(|types| types.as_bytes().starts_with(b"text/html"));
        head.uri.path() == "/" && wants_page() && self.site().router.find(&head.method, "/").is_err()
    }

    /// Whether it asks for something below the API's path that no flow has taken.
    fn is_left_to_api(&self, head: &Parts) -> bool {
        let path = head.uri.path();
        let is_below =
            path.strip_prefix(Trigger::API).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
        is_below && self.site().router.find(&head.method, path).is_err()
    }

    async fn dispatch(&self, head: &Parts, body: Unread<'_>) -> Result {
        match Trigger::reserved_for_server(head.uri.path()) {
            Some(DESIGNER_PATH) => designer::answer(head),
            // Boxed, so that a route's requests do not move the API's larger state about.
            Some(soap::ROOT) => Box::pin(soap::answer(self, head, body)).await,
            Some(Trigger::APPROVALS) => Box::pin(approvals::answer(self, head, body)).await,
            Some(_) => Box::pin(api::answer(self, head, body)).await,
            None if self.is_left_to_api(head) => Box::pin(api::answer(self, head, body)).await,
            None if self.is_for_front_door(head) => Ok(designer::redirect()),
            None => routes::answer(self, head, body).await,
        }
    }
}
