//! The log, the metrics and the traces.

use std::io::{BufRead, BufReader};

use super::{Served, TOKEN, at, column, eventually, parse, serve, text};
use crate::folder::Folder;
use crate::server::Server;

const SHARE: &str = r#"
name: Sh"are
triggers: [{type: http, path: /in}]
steps:
  - {type: invoke, service: system.utils:Log, input: {message: "${note}"}}
  - {name: Divide, type: map, set: {share: "${10 / n}"}}"#;

#[test]
fn the_log_is_lines_of_json_with_the_ids_of_runs() {
    let served = Served::flow(SHARE);
    let run = text(&served.post("/in", r#"{"n": 0, "note": "two\nlines\u0000"}"#).expect(500), "run");
    let said = served.await_log("two\nlines\0");
    assert_eq!(["level", "run", "flow"].map(|name| text(&said, name)), ["info", &run, "Sh\"are"]);
    let ended = served.await_log("run ended");
    let members = ["level", "run", "status", "code", "step"].map(|name| text(&ended, name));
    assert_eq!(members, ["error", &run, "failed", "expression", "Divide"]);
    assert!(served.log().iter().all(|line| at(line, "time").to_time().is_ok()));
}

#[test]
fn a_log_that_nobody_reads_holds_up_no_run_and_owns_up_to_what_it_dropped() {
    let (folder, (unread, log)) = (Folder::with_flow(SHARE), std::io::pipe().unwrap());
    let served = Served::logging_to(log.into(), &mut serve(&folder), folder);
    let wordy = format!(r#"{{"n": 1, "note": "{}"}}"#, "a".repeat(1 << 20));
    for _ in 0..18 {
        served.post("/in", &wordy).expect(200);
    }
    let mut lines = BufReader::new(unread).lines().map(Result::unwrap);
    let told = parse(&lines.find(|line| line.contains("lines were dropped")).unwrap());
    assert_ne!(text(&told, "lines"), "0");
}

#[test]
fn the_log_can_be_text_and_leave_out_the_lesser_lines() {
    let served =
        Served::start(Folder::with_flow(SHARE).with("weir.yaml", "log: {format: text, level: warn}"));
    served.post("/in", r#"{"n": 0, "note": "hello"}"#).expect(500);
    let log = eventually("a line", || Some(served.folder.read(super::LOG)).filter(|log| log.ends_with('\n')));
    assert!(log.lines().count() == 1 && log.contains("Z ERROR run ended run="), "{log}");
}

#[test]
fn the_metrics_count_runs_and_answers() {
    for durable in [true, false] {
        let served = Served::flow(&format!("durable: {durable}{SHARE}"));
        for n in [1, 2, 0] {
            served.post("/in", &format!(r#"{{"n": {n}, "note": ""}}"#));
        }
        let wanted = [
            r#"weir_runs_total{flow="Sh\"are",status="succeeded"} 2"#,
            r#"weir_runs_total{flow="Sh\"are",status="failed"} 1"#,
            r#"weir_runs_total{flow="Sh\"are",status="cancelled"} 0"#,
            r#"weir_run_duration_seconds_bucket{flow="Sh\"are",le="3600"} 3"#,
            r#"weir_run_duration_seconds_count{flow="Sh\"are"} 3"#,
            r#"weir_http_responses_total{status="500"} 1"#,
            "# TYPE weir_flows gauge",
            "weir_flows 1",
        ];
        let page = served.get("/metrics").body;
        assert!(wanted.iter().all(|wanted| page.lines().any(|line| line == *wanted)), "{page}");
    }
}

#[test]
fn a_run_becomes_a_trace_with_a_span_for_each_step() {
    let mut collector = Server::ok();
    let settings = format!("traces: {{endpoint: '{}', service: shop}}", collector.url("/"));
    let folder = Folder::with_flow(SHARE).with("weir.yaml", settings);
    let mut served = Served::by(serve(&folder).env("OTEL_EXPORTER_OTLP_HEADERS", "x-team=a%20b"), folder);
    let run = text(&served.post("/in", r#"{"n": 0, "note": ""}"#).expect(500), "run");
    served.ask_to_stop();
    assert_eq!(served.await_exit(), Some(0));

    let mut spans = Vec::new();
    for sent in collector.requests() {
        assert_eq!((&*sent.target, sent.header("x-team")), ("/v1/traces", vec!["a b"]));
        let body = str::from_utf8(&sent.body).unwrap();
        assert!(!body.contains(TOKEN));
        let batch = at(&parse(body), "resourceSpans.0").clone();
        assert_eq!(text(&batch, "resource.attributes.0.value.stringValue"), "shop");
        spans.extend_from_slice(at(&batch, "scopeSpans.0.spans").as_list().unwrap());
    }
    let trace = weir_value::object! {"spans" => spans};
    assert_eq!(column(&trace, "spans", "name"), ["steps[0]", "Divide", "Sh\"are"]);
    assert_eq!(column(&trace, "spans", "traceId"), [(); 3].map(|()| run.replace('-', "")));
    assert_eq!(text(&trace, "spans.1.parentSpanId"), text(&trace, "spans.2.spanId"));
    assert_eq!(text(&trace, "spans.2.status"), r#"{"code":2,"message":"expression"}"#);
}

#[test]
fn a_collector_that_fails_costs_one_warning_and_no_run() {
    let collector = Server::always(crate::server::answer(500, &[], ""));
    let folder = Folder::with_flow(SHARE);
    let served = Served::by(serve(&folder).env("OTEL_EXPORTER_OTLP_ENDPOINT", collector.url("")), folder);
    served.post("/in", r#"{"n": 1, "note": ""}"#).expect(200);
    assert!(text(&served.await_log("cannot send traces"), "error").contains("500"));
}
