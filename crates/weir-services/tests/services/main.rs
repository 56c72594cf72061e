//! The services as a host uses them. HTTP is tried against real servers on loopback.

mod answers;
mod apis;
#[cfg(unix)]
mod confinement;
mod connections;
mod crawl;
mod environment;
mod files;
mod log;
mod mail;
mod manual;
mod nats;
mod oauth;
mod paging;
mod places;
mod records;
mod redirects;
mod requests;
mod server;
mod soap;
mod sql;
mod templates;
mod transfers;
mod unzip;

use std::sync::Arc;

use weir_services::{Reply, Request, Services, find};
use weir_value::{Object, Result, Value, json};

fn value(json: &str) -> Value {
    json::parse(json.as_bytes()).unwrap_or_else(|error| panic!("{error} in {json}"))
}

/// An object, from the JSON between its braces.
fn object(members: &str) -> Object {
    value(&format!("{{{members}}}")).as_object().unwrap().clone()
}

fn services() -> Services {
    Services::new(Arc::new(|line| panic!("nothing should be logged, but {line:?} was")))
}

/// With the connections of a `weir.yaml`, given as the lines below its `connections`.
fn connected(connections: &str) -> Services {
    connected_in(".".as_ref(), connections)
}

fn connected_in(project: &std::path::Path, connections: &str) -> Services {
    let source = weir_model::Source::new("weir.yaml", &format!("connections:\n  {connections}"));
    let mut report = weir_model::Report::new(Arc::new(source));
    let (settings, services) = (weir_model::Settings::parse(&mut report, None), services());
    assert!(!report.has_errors(), "{:?}", report.diagnostics());
    services.connections().declare(project, &settings.connections);
    services
}

fn request(service: &str, input: Object) -> Request {
    Request {
        service: find(service).unwrap(),
        input,
        run: "run-1".into(),
        flow: "shop:Order".into(),
        session: None,
        key: "step-1".into(),
        transaction: None,
        is_recorded: false,
        may_be_repeat: false,
        dropped: Default::default(),
    }
}

fn http_input(url: &str, members: &str) -> Object {
    let mut input = object(members);
    input.insert("url", url);
    input
}

async fn perform(services: &Services, service: &str, input: Object) -> Result<Value> {
    finish(services.perform(request(service, input))).await
}

async fn finish(reply: Reply) -> Result<Value> {
    let results = match reply {
        Reply::Now(results) => results,
        Reply::Later(results) => results.await,
    };
    results.map(Value::from)
}

async fn http(url: &str, members: &str) -> Result<Value> {
    perform(&services(), "system.http:Request", http_input(url, members)).await
}
