//! Watched folders on SFTP and S3, and a `weir run` that ends in the middle of an upload.

use weir_testbed::{FarFolder, Relay, setting};

use super::{Served, column, eventually, text};
use crate::folder::Folder;

const LOAD: &str = "
name: Load
triggers: [{type: folder, connection: far, path: inbox, pattern: '*.csv', marker: .done, every: 250ms}]
steps:
  - {type: invoke, service: system.file:ReadRecords, input: {connection: far, path: '${path}'}}
  - {type: receive, signal: go}
  - type: invoke
    service: system.file:Move
    input: {fromConnection: far, from: '${path}', toConnection: far, to: 'done/${name}'}
";

fn await_runs(served: &Served, count: usize) -> Vec<String> {
    let runs = || column(&served.get("/api/v1/runs").expect(200), "runs", "id");
    eventually("the runs", || Some(runs()).filter(|runs| runs.len() == count))
}

#[test]
#[ignore = "needs OpenSSH and S3: run .ci/servers"]
fn a_file_is_taken_once_when_it_is_complete_across_a_kill_and_an_outage() {
    for far in FarFolder::of_each_kind() {
        let relay = Relay::to(far.address());
        let settings = format!("connections: {{far: {{{}}}}}", far.connection_at(relay.address()));
        let deliver = |name: &str, content: &str| {
            far.put(&format!("inbox/{name}.csv"), content);
            far.put(&format!("inbox/{name}.done"), "");
        };
        far.put("inbox/a.csv", "n\n1\n");
        deliver("b", "n\n");
        let served = Served::start(Folder::with_flow(LOAD).with("weir.yaml", settings));
        await_runs(&served, 1);
        deliver("a", "n\n1\n2\n");
        let run = await_runs(&served, 2).remove(0);
        served.await_status(&run, "waiting");

        relay.go_down();
        let served = served.restart();
        served.await_log("connection `far`: cannot list `inbox`");
        deliver("c", "n\n");
        relay.recover();
        await_runs(&served, 3);
        served.post(&format!("/api/v1/runs/{run}/signals/go"), "{}").expect(202);
        assert_eq!(text(&served.await_status(&run, "succeeded"), "output.records.1.n"), "2");
        assert_eq!(far.text("done/a.csv"), "n\n1\n2\n");

        deliver("d", "n\n");
        await_runs(&served, 4);
        if !far.is_s3() {
            std::fs::rename(far.on_disk("done/a.csv"), far.on_disk("inbox/a.csv")).unwrap();
            served.await_status(&await_runs(&served, 5)[0], "waiting");
        }
        let key = std::fs::read_to_string(format!("{}/user_key", setting("HOME"))).unwrap();
        served.assert_keeps_secret(key.lines().nth(3).unwrap());
        served.assert_keeps_secret(&setting("PASSWORD"));
    }
}

#[test]
#[ignore = "needs OpenSSH and S3: run .ci/servers"]
fn an_upload_that_times_out_is_undone_before_the_process_ends() {
    let [source, target] = [FarFolder::s3(), FarFolder::sftp()];
    source.put("a", vec![7; 64 << 20]);
    let relay = Relay::to(source.address());
    let (from, to) = (source.connection_at(relay.address()), target.connection());
    let copy = "{fromConnection: source, from: a, toConnection: target, to: a}";
    let flow = format!("steps: [{{type: invoke, service: system.file:Copy, timeout: 4s, input: {copy}}}]");
    let settings = format!("connections: {{source: {{{from}, timeout: 1h}}, target: {{{to}}}}}");
    let folder = Folder::with_flow(&flow).with("weir.yaml", settings);
    std::thread::scope(|scope| {
        let run = scope.spawn(|| folder.weir(&["run", "flow.yaml"]));
        eventually("the upload", || (target.files() == ["unfinished"]).then_some(()));
        relay.stall();
        assert!(run.join().unwrap().stderr.contains("timeout"));
    });
    assert_eq!(target.files(), [""; 0]);
}
