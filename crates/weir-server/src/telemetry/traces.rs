//! Runs as OpenTelemetry traces, sent to a collector in the JSON form of OTLP.

use std::env;

use hyper::header::{CONTENT_TYPE, HeaderMap};
use reqwest::Url;
use tokio::sync::mpsc::{self, Receiver, Sender};
use tokio::sync::oneshot;
use weir_engine::{Failure, StepEnded};
use weir_model::settings;
use weir_store::{RunId, Status};
use weir_value::{Duration, List, Object, Text, Time, Value, object, text};

use super::{Level, Log};
use crate::response::JSON;
use crate::{StartError, request};

/// Spans beyond these are dropped, so that a slow collector holds up no run.
const QUEUED_SPANS: usize = 8192;
const BATCH_SPANS: usize = 512;
/// How long a batch that is not full waits for more.
const GATHERING: Duration = Duration::from_millis(200);
const EXPORT_TIMEOUT: Duration = Duration::from_secs(10);

enum Order {
    Export(Value),
    Flush(oneshot::Sender<()>),
}

/// A trace has its run's id. The run is its root span, and each step a span within that.
pub(crate) struct Traces {
    orders: Sender<Order>,
}

impl Traces {
    /// `None` if neither `settings` nor the environment name a collector.
    pub(crate) fn start(settings: Option<&settings::Traces>, log: &Log) -> Result<Option<Self>, StartError> {
        let Some(collector) = Collector::configured(settings)? else { return Ok(None) };
        let (orders, queue) = mpsc::channel(QUEUED_SPANS);
        tokio::spawn(collector.serve(queue, log.clone()));
        Ok(Some(Self { orders }))
    }

    pub(crate) fn run(
        &self,
        run: RunId,
        flow: &Text,
        status: Status,
        times: [Time; 2],
        failure: Option<&Failure>,
    ) {
        let attributes = [("weir.flow", flow.as_str()), ("weir.status", status.name())];
        self.queue(run, None, span(flow, &attributes, times, failure));
    }

    pub(crate) fn step(&self, run: RunId, step: &StepEnded) {
        let attributes = [
            ("weir.flow", step.place.flow.as_str()),
            ("weir.status", step.status.name()),
            ("weir.step.type", &step.type_name),
            ("weir.step.path", &step.place.path),
        ];
        let span = span(step.place.label(), &attributes, [step.started, step.ended], step.failure.as_ref());
        self.queue(run, Some(rand::random()), span);
    }

    fn queue(&self, run: RunId, step: Option<u64>, mut span: Object) {
        let trace = text!("{run}").replace("-", "");
        let root = Text::from(&trace[16..]);
        span.insert("traceId", trace);
        match step {
            Some(step) => {
                span.insert("spanId", text!("{step:016x}"));
                span.insert("parentSpanId", root);
            }
            None => span.insert("spanId", root),
        }
        let _ = self.orders.try_send(Order::Export(span.into()));
    }

    pub(crate) async fn flush(&self) {
        let (done, flushed) = oneshot::channel();
        let _ = self.orders.send(Order::Flush(done)).await;
        let _ = flushed.await;
    }
}

fn span(name: &Text, attributes: &[(&str, &str)], times: [Time; 2], failure: Option<&Failure>) -> Object {
    const KIND_INTERNAL: u16 = 1;
    const STATUS_ERROR: u16 = 2;
    let [started, ended] = times.map(|time| Value::from(text!("{}", time.to_timestamp().as_nanosecond())));
    let mut span = Object::from_iter([
        ("name", name.into()),
        ("kind", KIND_INTERNAL.into()),
        ("startTimeUnixNano", started),
        ("endTimeUnixNano", ended),
        ("attributes", key_values(attributes)),
    ]);
    // The message may quote the run's data, which stays in the store.
    if let Some(failure) = failure {
        span.insert("status", object! {"code" => STATUS_ERROR, "message" => failure.fault().code()});
    }
    span
}

fn key_values(pairs: &[(&str, &str)]) -> Value {
    let pair =
        |&(key, text): &(&str, &str)| object! {"key" => key, "value" => object! {"stringValue" => text}};
    pairs.iter().map(pair).collect::<List>().into()
}

struct Collector {
    client: reqwest::Client,
    url: Url,
    resource: Value,
}

impl Collector {
    fn configured(settings: Option<&settings::Traces>) -> Result<Option<Self>, StartError> {
        let variable = |name| env::var(name).ok().filter(|value| !value.is_empty());
        let base =
            || variable("OTEL_EXPORTER_OTLP_ENDPOINT").or_else(|| Some(settings?.endpoint.to_string()));
        let url = variable("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")
            .or_else(|| base().map(|base| format!("{}/v1/traces", base.trim_end_matches('/'))));
        let Some(url) = url else { return Ok(None) };
        let url = url.parse::<Url>().ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url =
            url.ok_or(StartError::new("the endpoint for traces must begin with http:// or https://"))?;

        let headers = parse_headers(&variable("OTEL_EXPORTER_OTLP_HEADERS").unwrap_or_default())
            .ok_or(StartError::new("OTEL_EXPORTER_OTLP_HEADERS must have the form NAME=VALUE,NAME=VALUE"))?;
        let client = weir_services::http_client().default_headers(headers).timeout(EXPORT_TIMEOUT).build();
        let client = client.map_err(StartError::cannot("prepare to send traces"))?;

        let service = variable("OTEL_SERVICE_NAME").or_else(|| Some(settings?.service.as_ref()?.to_string()));
        let attributes = key_values(&[("service.name", service.as_deref().unwrap_or("weir"))]);
        Ok(Some(Self { client, url, resource: object! {"attributes" => attributes} }))
    }

    async fn serve(self, mut queue: Receiver<Order>, log: Log) {
        let (mut orders, mut was_failing) = (Vec::new(), false);
        while queue.recv_many(&mut orders, BATCH_SPANS).await > 0 {
            let is_full = orders.len() == BATCH_SPANS;
            let (mut spans, mut waiting) = (Vec::new(), Vec::new());
            for order in orders.drain(..) {
                match order {
                    Order::Export(span) => spans.push(span),
                    Order::Flush(done) => waiting.push(done),
                }
            }
            if !spans.is_empty() {
                let failure = self.export(spans).await.err().map(weir_services::root_cause);
                if let (Some(cause), false) = (&failure, was_failing) {
                    log.write(Level::Warn, "cannot send traces", || object! {"error" => cause.as_str()});
                }
                was_failing = failure.is_some();
            }
            drop(waiting);
            if !is_full {
                tokio::time::sleep(GATHERING).await;
            }
        }
    }

    async fn export(&self, spans: Vec<Value>) -> reqwest::Result<()> {
        let scope = object! {"name" => "weir", "version" => env!("CARGO_PKG_VERSION")};
        let scoped = vec![object! {"scope" => scope, "spans" => spans}];
        let body =
            object! {"resourceSpans" => vec![object! {"resource" => &self.resource, "scopeSpans" => scoped}]};
        let request = self.client.post(self.url.clone()).header(CONTENT_TYPE, JSON).body(body.to_string());
        request.send().await?.error_for_status().map(drop)
    }
}

fn parse_headers(list: &str) -> Option<HeaderMap> {
    let header = |pair: &str| {
        let (name, value) = pair.split_once('=')?;
        let value = request::unescape(value.trim().as_bytes(), "header").ok()?;
        Some((name.trim().parse().ok()?, value.parse().ok()?))
    };
    list.split_terminator(',').map(header).collect()
}
