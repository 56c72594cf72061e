//! Kills at chosen moments of runs that have no stream.

use super::super::{Served, at, eventually, parse, text};
use super::partner::Partner;
use super::{Store, on_both_stores};
use crate::folder::Folder;

const NESTED_LOOPS: &str = "
pipeline: {output: {done: array}}
steps:
  - type: loop
    in: [a, b]
    item: outer
    steps:
      - type: loop
        in: [1, 2]
        item: inner
        steps:
          - type: parallel
            suppressJoinFailure: true
            steps:
              - name: flaky
                type: sequence
                retry: {count: 1, initialInterval: 1}
                steps:
                  - {type: throw, code: down, condition: $$.step.attempt == 1}
                  - {type: invoke, service: Ask, input: {call: '${outer}${inner}'}, output: {ticket: got.last}}
              - {name: odd, type: map, set: {done: \"${append(done, 'odd')}\"}}
            links: [{from: flaky, to: odd, condition: inner == 1}]
          - {type: map, set: {done: '${append(done, concat(outer, inner))}'}}
          - {type: receive, signal: go}
  - {type: loop, in: [], item: none, steps: [{type: throw, code: entered}]}
  - {type: map, set: {done: \"${append(done, 'after')}\"}}
";

#[test]
fn nested_loops_do_each_pass_once_with_a_kill_in_and_after_each() {
    let mut partner = Partner::start();
    let mut served = partner.serve(NESTED_LOOPS);
    partner.hold("a1");
    let run = served.start_run("flow", "");
    for next in ["a2", "b1", "b2", "none"] {
        served = partner.interrupt(served, None);
        served.await_status(&run, "waiting");
        served = Served::start(partner.kill(served));
        partner.hold(next);
        served.signal(&run, "");
    }
    assert_eq!(
        served.await_output(&run),
        parse(r#"{"done": ["odd", "a1", "a2", "odd", "b1", "b2", "after"]}"#)
    );
    assert_eq!(partner.names(), ["a1", "a1", "a2", "a2", "b1", "b1", "b2", "b2"]);
    partner.check_calls([]);
}

#[test]
fn a_signal_that_came_early_outlasts_kills_and_is_taken_once() {
    let mut partner = Partner::start();
    let served = partner.serve(
        "
pipeline: {output: {first: number, second: number}}
steps:
  - {type: invoke, service: Ask, input: {call: slow}}
  - {type: receive, signal: go, into: first}
  - {type: invoke, service: Ask, input: {call: between}}
  - {type: receive, signal: go, into: second}",
    );
    partner.hold("slow");
    let run = served.start_run("flow", "");
    served.signal(&run, "1");
    let served = partner.interrupt(served, Some("between"));
    let served = partner.interrupt(served, None);
    served.await_status(&run, "waiting");
    served.signal(&run, "2");
    assert_eq!(served.restart().await_output(&run), parse(r#"{"first": 1, "second": 2}"#));
}

#[test]
fn a_called_flow_that_fails_after_a_wait_and_a_kill_reaches_its_callers_catch() {
    let caller = "{type: try, steps: [{type: invoke, service: Late}], catch: [{type: map, set: {caught: '${$$.error}'}}]}";
    let late =
        "steps: [{type: receive, signal: go, into: why}, {type: throw, code: late, message: '${why}'}]";
    let served = Served::start(Folder::with_flow(&format!("steps: [{caller}]")).with("Late.yaml", late));
    let run = served.start_run("flow", "");
    served.await_status(&run, "waiting");
    let served = served.restart();
    served.signal(&run, r#""no stock""#);
    let output = served.await_output(&run);
    assert_eq!([text(&output, "caught.code"), text(&output, "caught.message")], ["late", "no stock"]);
}

#[test]
fn a_call_that_is_not_repeatable_fails_if_it_was_interrupted_and_only_then() {
    let pay =
        "{type: invoke, service: system.http:Request, repeatable: false, output: {}, input: {method: POST,
        url: '${$$.vars.partner}', data: {job: '', call: 'pay ${n}', key: '${$$.step.key}', got: ''}}}";
    let guarded = format!(
        "{{type: try, steps: [{pay}], catch: [{{type: invoke, service: Ask, input: {{call: '${{$$.error.code}} ${{n}}'}}}}]}}"
    );
    let emit = "{type: loop, in: [1, 2, 3], item: n, steps: [{type: emit, value: {n: '${n}'}}]}";
    for step in [
        format!("{{type: loop, in: [1, 2, 3], item: n, steps: [{guarded}]}}"),
        format!("{{type: stream, components: {{each: {emit}, pay: {guarded}}}, wires: [each -> pay]}}"),
    ] {
        let mut partner = Partner::start();
        let served = partner.serve(&format!("{{steps: [{step}]}}"));
        partner.hold("pay 2");
        let run = served.start_run("flow", "");
        partner.interrupt(served, None).await_output(&run);
        assert_eq!(partner.names(), ["pay 1", "pay 2", "outcomeUnknown 2", "pay 3"], "{step}");
    }
}

on_both_stores!(a_waiting_run_keeps_its_flows_when_they_are_replaced_broken_or_deleted);
fn a_waiting_run_keeps_its_flows_when_they_are_replaced_broken_or_deleted(store: Store<'_>) {
    let outer =
        "steps: [{type: receive, signal: go}, {type: invoke, service: Inner}, {type: map, set: {outer: v1}}]";
    let inner = "steps: [{type: map, set: {inner: v1}}]";
    let served = Served::start(store.of(Folder::with_flow(outer).with("Inner.yaml", inner)));
    let version = |served: &Served| text(&served.get("/api/v1/flows/flow").expect(200), "version");
    let mut runs = vec![served.start_run("flow", "")];
    for (name, content) in [("Inner.yaml", inner), ("flow.yaml", outer)] {
        let old = version(&served);
        served.save(name, &content.replace("v1", "v2"));
        eventually("the new version", || (version(&served) != old).then_some(()));
        runs.push(served.start_run("flow", ""));
    }
    served.save("Inner.yaml", "steps: [{type: mpa}]");
    served.await_log("mpa");
    runs.push(served.start_run("flow", ""));

    ["flow.yaml", "Inner.yaml"]
        .iter()
        .for_each(|name| std::fs::remove_file(served.folder.path(name)).unwrap());
    eventually("the flow to go", || (served.get("/api/v1/flows/flow").status == 404).then_some(()));
    let served = served.restart();
    let versions = runs.iter().map(|run| {
        served.signal(run, "");
        let output = served.await_output(run);
        text(&output, "outer") + &text(&output, "inner")
    });
    assert_eq!(versions.collect::<Vec<_>>(), ["v1v1", "v1v2", "v2v2", "v2v2"]);
}

on_both_stores!(nul_and_the_order_of_keys_outlast_a_kill);
fn nul_and_the_order_of_keys_outlast_a_kill(store: Store<'_>) {
    const DATA: &str = r#"{"z":"a\u0000b","\u0000":1,"a":{"2":null,"1":"\u0000"}}"#;
    let flow = "
concurrency: {key: '${z}', limit: 1}
steps:
  - {type: invoke, service: system.utils:Log, input: {message: 'said ${z}'}}
  - {type: invoke, service: system.state:Set, input: {key: '${z}', value: '${$}'}}
  - {type: receive, signal: go, key: '${z}', into: heard}
  - {type: invoke, service: system.state:Get, input: {key: '${z}'}, output: {value: kept}}
  - {type: throw, condition: '!heard', code: silence, message: '${z}', data: '${kept}'}";
    let served = Served::start(store.of(Folder::with_flow(flow)));
    let runs = [DATA, DATA].map(|input| served.start_run("flow", input));
    served.await_status(&runs[0], "waiting");
    let served = served.restart();
    for (key, data) in [("a", "1"), ("a%00b", DATA), ("a%00b", "null")] {
        served.post(&format!("/api/v1/signals/go?key={key}"), data).expect(202);
    }
    served.await_end(&runs[1]);

    let served = served.restart();
    let [heard, silent] = runs.map(|run| served.await_end(&run));
    for (run, path) in
        [(&heard, "input"), (&heard, "output.heard"), (&heard, "output.kept"), (&silent, "error.data")]
    {
        assert_eq!(at(run, path).to_string(), DATA, "{path}");
    }
    assert_eq!(text(&silent, "error.message"), "a\0b");
    served.await_log("said a\0b");
}
