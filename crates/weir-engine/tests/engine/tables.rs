//! Runs the cases in `tables/`, each both straight through and with a reload after every event. One
//! that has a stream must keep its promise on the fast path too.
//!
//! A case stands under its promise. It is a flow (`steps`, `pipeline`), with any of these keys:
//!
//! | Key | |
//! | --- | --- |
//! | `flows`, `input`, `cancelAt` | Flows to call, the input, and when the run is cancelled |
//! | `signals`, `durable` | Each signal as `[MS, NAME, DATA, REQUEST?, KEY...]`, and whether the run is durable |
//! | `output` | The whole output, with its members in order |
//! | `fails`, `refused` | How `CODE: MESSAGE` begins, for the run or for the check |
//! | `cancelled` | `true` |
//! | `does` | The effects: `CALL`, `stop CALL`, `publish FILE`, `log MESSAGE`, `report CODE` and so on, with `@MS` unless at 0 |
//! | `files` | The records of each file that was published |
//! | `trace` | `NAME STATUS` for each step that has a name |
//! | `took` | Milliseconds |
//!
//! Unless it says otherwise, a case must succeed. The step `{call: SAY, takes, fail}` is short for an
//! `invoke` of the simulator's service that writes nothing. `{source: RECORDS}` and `{sink: FILE}` are short
//! for those of [`sessions`](crate::sessions).

use std::fs;
use std::path::Path;
use std::sync::Arc;

use weir_engine::{CallId, Effect, Ending, Reply, Signal};
use weir_model::{Content, FlowFile, Name, Node, Order, Report, Source, document};
use weir_value::{Object, Value, text};

use crate::project::Project;
use crate::sim::{Record, Sim};

const FLOW_KEYS: [&str; 3] = ["pipeline", "vars", "steps"];
const GIVEN_KEYS: [&str; 5] = ["flows", "input", "cancelAt", "signals", "durable"];
/// Each key, with the service and the input that it stands for.
const SHORT_STEPS: [(&str, &str, &str); 3] =
    [("call", "Call", "say"), ("source", "Read", "records"), ("sink", "Write", "file")];

#[test]
fn every_case_keeps_its_promise() {
    let mut broken = Vec::new();
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/engine/tables")).unwrap() {
        let path = entry.unwrap().path();
        let source = Arc::new(Source::new(path.to_string_lossy(), &fs::read_to_string(&path).unwrap()));
        let mut report = Report::new(Arc::clone(&source));
        let table = document::parse(&mut report);
        assert!(!report.has_errors(), "{}: {:?}", source.name, report.diagnostics());
        for (promise, case) in table.unwrap().entries().unwrap() {
            let place = format!("{}:{}: {promise}", source.name, source.line(promise.span));
            let checked = std::panic::catch_unwind(|| check(case, &report));
            broken.extend(checked.is_err().then(|| eprintln!("in {place}")).map(|()| place));
        }
    }
    assert!(broken.is_empty(), "broken promises:\n{}", broken.join("\n"));
}

fn check(case: &Node, report: &Report) {
    let given = |key| case.get(key).map(Node::to_value);
    let compiled = project(case, report).compile();
    if let Some(expected) = given("refused") {
        return assert_begins(&compiled.expect_err("the flow was accepted"), &expected);
    }
    let program = compiled.unwrap();
    let mut sim = Sim::new(&program);
    sim.input = given("input").unwrap_or(sim.input);
    sim.is_durable = given("durable").is_some();
    for signal in given("signals").iter().flat_map(|signals| signals.as_list().unwrap()) {
        let [at, name, data, more @ ..] = &signal.as_list().unwrap()[..] else { panic!("a signal is short") };
        let mut more = more.iter().map(|text| text.to_text().unwrap());
        let (request, keys) = (more.next(), more.collect());
        let signal = Signal { request, keys, ..Signal::new(name.to_text().unwrap(), data.clone()) };
        sim.signals.push((at.to_duration().unwrap(), signal));
    }
    sim.cancel_at = given("cancelAt").map(|at| at.to_duration().unwrap());
    let record = sim.run_with_and_without_reloads();
    check_record(case, &record);
    if record.trace().any(|step| step.type_name == "stream") && given("trace").is_none() {
        check_record(case, &sim.in_bulk().run_with_and_without_reloads());
    }
}

fn check_record(case: &Node, record: &Record) {
    let given = |key| case.get(key).map(Node::to_value);
    match (&record.ending, given("fails")) {
        (Ending::Failed(failure), Some(expected)) => assert_begins(&failure.fault().to_string(), &expected),
        (Ending::Cancelled, None) if given("cancelled").is_some() => {}
        (Ending::Succeeded(_), None) if given("cancelled").is_none() => {}
        (ending, _) => panic!("the run ended as {ending:?}"),
    }
    for (key, expected) in case.entries().unwrap() {
        let actual: Value = match (key.as_str(), &record.ending) {
            ("output", Ending::Succeeded(output)) => output.clone(),
            ("does", _) => effects(record).into(),
            ("trace", _) => trace(record).into(),
            ("files", _) => record.files.clone().into_iter().collect::<Object>().into(),
            ("took", _) => (record.took.as_millis() as u64).into(),
            ("fails" | "cancelled", _) => continue,
            (key, _) if FLOW_KEYS.contains(&key) || GIVEN_KEYS.contains(&key) => continue,
            (key, _) => panic!("`{key}` means nothing here"),
        };
        assert_eq!(actual.to_string(), expected.to_value().to_string(), "`{key}` differs");
    }
}

fn assert_begins(actual: &str, expected: &Value) {
    assert!(actual.starts_with(expected.as_str().unwrap()), "expected {expected}, got {actual:?}");
}

fn project(case: &Node, report: &Report) -> Project {
    let own = case.entries().unwrap().iter().filter(|(key, _)| FLOW_KEYS.contains(&key.as_str())).cloned();
    let node = |content| Node { content, span: case.span };
    let name = (Name::new("name", case.span), node(Content::Text("Main".into())));
    let mut flows = vec![node(Content::Mapping(own.chain([name]).collect()))];
    if let Some(Content::List(others)) = case.get("flows").map(|flows| &flows.content) {
        flows.extend(others.clone());
    }
    flows.iter_mut().for_each(spell_out_calls);
    Project(flows.iter().map(|flow| Arc::new(FlowFile::from_document(Some(flow), report.clone()))).collect())
}

fn spell_out_calls(node: &mut Node) {
    let (span, short) = (node.span, SHORT_STEPS.iter().find(|(key, ..)| node.get(key).is_some()));
    let entry = |key: &str, content| (Name::new(key, span), Node { content, span });
    match &mut node.content {
        Content::List(items) => items.iter_mut().for_each(spell_out_calls),
        Content::Mapping(entries) => {
            entries.iter_mut().for_each(|(_, value)| spell_out_calls(value));
            if let Some(&(short, service, long)) = short {
                let is_input = |key: &Name| [short, "takes", "fail", "chunk"].contains(&key.as_str());
                let input = entries.extract_if(.., |(key, _)| is_input(key));
                let input =
                    input.map(|(key, value)| entry(&key.replace(short, long), value.content)).collect();
                entries.extend([
                    entry("type", Content::Text("invoke".into())),
                    entry("service", Content::Text(service.into())),
                    entry("input", Content::Mapping(input)),
                    entry("output", Content::Mapping(Vec::new())),
                ]);
            }
        }
        _ => {}
    }
}

fn effects(record: &Record) -> Vec<Value> {
    let said = |id: CallId| {
        let call = record.calls().find(|call| call.id == id).unwrap();
        let say = call.input.get("say").or(call.input.get("file"));
        say.map_or_else(|| text!("{:?}", call.input), |say| say.to_text().unwrap())
    };
    let is_transaction =
        |id| record.calls().any(|call| call.transaction.is_some_and(|joined| joined.id == id));
    let described = record.effects.iter().filter_map(|(at, effect)| {
        let what = match effect {
            Effect::StartCall(call) => match call.session.as_ref().map(|session| &session.order) {
                None if call.transaction.is_some() => text!("join {}", said(call.id)),
                None => said(call.id),
                Some(_) if call.is_commit() => "commit transaction".into(),
                Some(Order::Publish) => text!("publish {}", said(call.id)),
                Some(_) => return None,
            },
            Effect::CloseSession(id) if is_transaction(*id) => "close".into(),
            Effect::CancelCall(call) => text!("stop {}", said(*call)),
            Effect::Commit => "commit".into(),
            Effect::Subscribe(subscription) => {
                text!("subscribe {} {}", subscription.signal, subscription.key)
            }
            Effect::Unsubscribe(_) => "unsubscribe".into(),
            Effect::Reply(Reply { request: Some(request), failure: Some(failure), .. }) => {
                text!("refuse {request} {}", failure.fault().code())
            }
            Effect::Reply(Reply { request: Some(request), body, .. }) => text!("answer {request} {body}"),
            Effect::Reply(reply) => text!("reply {} {:?} {}", reply.status, reply.headers, reply.body),
            Effect::Log { message, .. } => text!("log {message}"),
            Effect::ReportCleanupFailure(failure) => text!("report {}", failure.fault().code()),
            _ => return None,
        };
        Some(if at.is_zero() { what } else { text!("{what}@{}", at.as_millis()) }.into())
    });
    described.collect()
}

fn trace(record: &Record) -> Vec<Value> {
    let named = record.trace().filter_map(|step| Some((step.place.name.as_ref()?, step.status.name())));
    named.map(|(name, status)| text!("{name} {status}").into()).collect()
}
