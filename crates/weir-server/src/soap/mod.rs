//! The SOAP endpoints of packages: `/soap/PACKAGE/SERVICE`.

mod documents;

use std::sync::Arc;

use bytes::Bytes;
use hyper::header::{CONTENT_TYPE, HOST};
use hyper::http::request::Parts;
use hyper::http::uri::Authority;
use hyper::{Method, StatusCode};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use weir_engine::{Ending, Reply};
use weir_model::Access;
use weir_runtime::{Answer, Endpoint, Inlet, Message, Package, Refusal, fault_of};
use weir_value::{Duration, Object, Text, text};
use weir_xml::soap::{self, Envelope, Fault};
use weir_xml::{ErrorKind, Xml};

use crate::access::Pass;
use crate::app::App;
use crate::problem::{Problem, Result};
use crate::request::{self, Unread};
use crate::response::{self, Body, Response};

pub(crate) const ROOT: &str = "/soap";

/// How long a request waits for a run to take it and answer.
const PATIENCE: Duration = Duration::from_mins(2);
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'/');

pub(crate) fn path_of(package: &Package, service: &str) -> Text {
    text!("{ROOT}/{}/{}", package.name, utf8_percent_encode(service, ESCAPED))
}

/// Opening a package takes the place of the token, and not of a connection.
pub(crate) fn access(package: &Package, inlet: &Inlet) -> Access {
    match inlet.trigger().access() {
        Access::Token if package.is_open => Access::Public,
        own => own,
    }
}

/// Those of `tried` that succeed. If none does, the first one's problem.
fn any_of<T>(tried: impl Iterator<Item = Result<T>>) -> Result<Vec<T>> {
    let mut refusal = None;
    let passed: Vec<_> =
        tried.filter_map(|tried| tried.map_err(|problem| _ = refusal.get_or_insert(problem)).ok()).collect();
    if passed.is_empty() { Err(refusal.unwrap_or_else(Problem::unauthorized)) } else { Ok(passed) }
}

/// One request to an endpoint.
struct Exchange<'a> {
    app: &'a App,
    head: &'a Parts,
    package: &'a Package,
    endpoint: &'a Endpoint,
}

pub(crate) async fn answer(app: &App, head: &Parts, mut body: Unread<'_>) -> Result {
    let site = app.site();
    let found =
        head.uri.path()[ROOT.len()..].trim_matches('/').split_once('/').and_then(|(package, service)| {
            let package = site.deployment.packages.get(package)?;
            Some((package, package.endpoints.get(&request::unescape(service.as_bytes(), "path").ok()?)?))
        });
    // Only the body says which operation is wanted, and a stranger's is not parsed. So a request has to pass
    // as the caller of any of them first. A stranger is not told which endpoints there are either.
    let inlets = found
        .iter()
        .flat_map(|(package, endpoint)| endpoint.inlets.iter().map(|inlet| access(package, inlet)));
    let mut ways: Vec<_> =
        inlets.chain((found.is_none() || head.method != Method::POST).then_some(Access::Token)).collect();
    ways.dedup();
    let passes = any_of(ways.into_iter().map(|way| Pass::for_head(app, &way, head).map(|pass| (way, pass))))?;
    let (package, endpoint) = found
        .ok_or_else(|| Problem::not_found("no package has such a service; /api/v1/packages lists them"))?;
    let exchange = Exchange { app, head, package, endpoint };
    let body = if head.method == Method::POST { body.read(head).await? } else { Default::default() };
    let admitted =
        any_of(passes.into_iter().map(|(way, pass)| Ok((way, pass.check(app, head, body.clone())?))))?;
    match head.method {
        Method::GET | Method::HEAD => exchange.document(),
        Method::POST => exchange.call(&admitted).await,
        _ => Err(Problem::wrong_method([Method::GET, Method::POST].iter())),
    }
}

impl Exchange<'_> {
    fn header(&self, name: impl hyper::header::AsHeaderName) -> Option<&str> {
        self.head.headers.get(name)?.to_str().ok()
    }

    /// The server as the client has addressed it, which behind a proxy is not where it listens.
    fn origin(&self) -> Text {
        let (own_scheme, own_host) = self.app.url.split_once("://").unwrap_or_default();
        let scheme = self.header("x-forwarded-proto").filter(|scheme| matches!(*scheme, "http" | "https"));
        let host = self
            .header(HOST)
            .and_then(|host| host.parse::<Authority>().ok())
            .or_else(|| self.head.uri.authority().cloned());
        text!("{}://{}", scheme.unwrap_or(own_scheme), host.as_ref().map_or(own_host, Authority::as_str))
    }

    /// `admitted` has the ways in which the request may come in, each with the body as it has left it.
    async fn call(&self, admitted: &[(Access, Bytes)]) -> Result {
        let by_connection = admitted.iter().find(|(way, _)| matches!(way, Access::Connection(_)));
        let (_, body) = by_connection.unwrap_or(&admitted[0]);
        let (inlet, data) = match self.read(body) {
            Ok(read) => read,
            Err(refusal) => return Ok(*refusal),
        };
        let wanted = access(self.package, inlet);
        if admitted.iter().all(|(way, _)| *way != wanted) {
            return Err(Problem::challenging("Bearer", "this operation needs another credential".into()));
        }
        let is_public = wanted != Access::Token;
        let address = text!("{}{ROOT}/{}", self.origin(), self.package.name);
        let patience = inlet.bound.response.as_ref().map(|_| PATIENCE);
        let origin = Object::from_iter([("type", Text::from("soap")), ("address", address)]);
        let message =
            Message { version: Arc::clone(&inlet.version), trigger: inlet.position, data, origin, patience };
        let failed = |fault: &Fault| envelope(StatusCode::INTERNAL_SERVER_ERROR, fault.to_xml());
        Ok(match self.app.host.send(message).await {
            Ok(None) if patience.is_none() => response::bare(StatusCode::ACCEPTED, Body::EMPTY),
            Ok(None) => failed(&fault("Server", "timeout: no answer has come, though the process may go on")),
            Ok(Some(Answer::Reply(Reply { failure: Some(failure), .. }))) => {
                failed(&fault_of(&Ending::Failed(failure), !is_public))
            }
            Ok(Some(Answer::Reply(reply))) if reply.fault.is_some() => {
                envelope(StatusCode::INTERNAL_SERVER_ERROR, inlet.response(&reply))
            }
            Ok(Some(Answer::Reply(reply))) => envelope(StatusCode::OK, inlet.response(&reply)),
            Ok(Some(Answer::Ending(ending))) => failed(&fault_of(&ending, !is_public)),
            Err(Refusal::Input(failure)) => {
                let cause = if is_public { "" } else { failure.fault().message() };
                failed(&fault(
                    "Client",
                    text!("the message lacks what it takes to find its run. {cause}").trim_end(),
                ))
            }
            Err(refusal) => return Err(refusal.into()),
        })
    }

    /// The operation, and the parts of its message.
    fn read(&self, body: &[u8]) -> std::result::Result<(&Inlet, weir_value::Value), Box<Response>> {
        let refuse = |error: weir_xml::Error| {
            let status = match error.kind() {
                ErrorKind::Malformed => StatusCode::BAD_REQUEST,
                ErrorKind::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
                _ => StatusCode::INTERNAL_SERVER_ERROR,
            };
            Box::new(envelope(status, fault("Client", &error.to_string()).to_xml()))
        };
        let media_type = self.header(CONTENT_TYPE).and_then(|written| written.parse::<mime::Mime>().ok());
        let charset = media_type.as_ref().and_then(|media_type| media_type.get_param(mime::CHARSET));
        let xml = weir_xml::decode(body, charset.map(|charset| charset.as_str()))
            .and_then(|text| Xml::parse(&text))
            .map_err(refuse)?;
        let request = Envelope::read(&xml).map_err(refuse)?;
        let inlet = self
            .endpoint
            .inlet_for(&request, self.header("soapaction").unwrap_or_default().trim_matches('"'))
            .map_err(refuse)?;
        let is_part =
            |name: &weir_xml::Name| inlet.bound.request.headers.iter().any(|part| part.element == *name);
        if let Some(header) = request.mandatory_headers().find(|header| !is_part(header.name())) {
            let fault = fault(
                "MustUnderstand",
                &text!("the header <{:.200}> is not understood", header.name().to_string()),
            );
            return Err(Box::new(envelope(StatusCode::INTERNAL_SERVER_ERROR, fault.to_xml())));
        }
        Ok((inlet, inlet.parts(&request).map_err(refuse)?))
    }
}

fn fault(code: &str, reason: &str) -> Fault {
    Fault { code: soap::name(code), reason: reason.into(), detail: Vec::new() }
}

fn envelope(status: StatusCode, xml: weir_xml::Result<Xml>) -> Response {
    let unsendable =
        |error: weir_xml::Error| fault("Server", &text!("the answer cannot be sent: {error}")).to_xml();
    let status = if xml.is_ok() { status } else { StatusCode::INTERNAL_SERVER_ERROR };
    let text = xml.or_else(unsendable).map(|xml| xml.to_string()).unwrap_or_default();
    response::typed(status, soap::CONTENT_TYPE, Body::Whole(text.into()))
}
