//! Starting, stopping, HTTPS and backups.

use std::io::Write;
use std::sync::Arc;

use rustls::{ClientConfig, ClientConnection, RootCertStore, StreamOwned};

use super::api::{APPROVAL, approvals};
use super::client::connect;
use super::{Answer, Served, column, eventually, serve, text};
use crate::folder::{Ended, Folder, repository};

#[test]
fn the_first_screen_of_the_readme_shows_what_the_starter_answers() {
    let readme = std::fs::read_to_string(repository("README.md")).unwrap();
    let call = readme.lines().find_map(|line| line.strip_prefix("curl localhost:8080")).unwrap();
    let (path, body) = call.split_once(" -d ").unwrap();
    let folder = Folder::new();
    folder.weir(&["new", "."]).output();
    let served = Served::start(folder);
    let answer = served
        .anonymous("POST", path)
        .body("application/x-www-form-urlencoded", body.trim_matches('\''))
        .send();
    assert!(answer.status == 200 && readme.contains(&format!("`{}`", answer.body)), "{answer:?}");
}

#[test]
fn what_keeps_it_from_starting_is_named() {
    let served = approvals();
    Ended::of(&mut serve(&served.folder)).assert_error(2, "another process is using the store");
    let folder = Folder::new().with("notes.txt", "not a database, but long enough to be taken for one");
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let nobody = format!("postgres://ada:hush@{closed}/weir");
    for (arguments, why) in [
        (&["--listen", served.address()][..], "cannot listen on 127.0.0.1:"),
        (&["--listen", "127.0.0.1"], "cannot listen on 127.0.0.1:"),
        (&["--listen", "0", "nowhere"], "cannot open the folder nowhere"),
        (&["--listen", "0", "--store", "notes.txt"], "cannot open the store notes.txt"),
        (&["--listen", "0", "--store", &nobody], "cannot open the store postgres://ada@127.0.0.1:"),
        (&["--store", "postgres://ada:hush/hush@127.0.0.1/weir"], "write `/` as %2F"),
        (&["--store", "host=127.0.0.1 password=hush"], "as a URL"),
        (&["--store", "mysql://ada:hush@127.0.0.1/weir"], "not a mysql:// address"),
    ] {
        let ended = folder.weir(&[&["serve"], arguments].concat());
        ended.assert_error(2, why);
        assert!(!ended.stderr.contains("hush"));
    }
    for (settings, why) in [
        ("limit: {}", "did you mean `limits`?"),
        ("limits: {body: 10 parsecs}", "a size from 1 byte to 128MiB"),
        ("limits: {body: 1GB}", "a size from 1 byte to 128MiB"),
        ("limits: {connections: 0}", "a whole number above zero"),
        ("server: {lease: 10ms}", "at least 1s"),
        ("retention: always", "a duration above zero"),
        ("server: {cors: {origins: [https://shop.test/]}}", "is not an origin"),
        ("server: {tls: {certificate: weir.yaml, key: b.pem}}", "cannot read a certificate from"),
        ("traces: {endpoint: 'localhost:4318'}", "must begin with http://"),
    ] {
        Ended::of(&mut serve(&Folder::new().with("weir.yaml", settings))).assert_error(2, why);
    }
    let settings = "vars: {}\nconnections: {db: {type: sql, url: 'mysql://ada:hush@db/shop', poll: 1}}";
    let ended = Ended::of(&mut serve(&Folder::new().with("weir.yaml", settings)));
    ended.assert_error(2, "weir.yaml:2");
    assert!(!ended.stderr.contains("hush"), "{ended:#?}");
}

#[test]
fn a_change_of_the_servers_settings_is_said_to_need_a_restart() {
    let served = approvals();
    served.save("weir.yaml", "{retention: forever, limits: {body: 1.5 MiB}}");
    assert_eq!(text(&served.await_log("wait for its next start"), "level"), "warn");
}

#[test]
fn stopping_finishes_the_requests_under_way_and_leaves_waiting_runs_to_the_next_start() {
    let flow = "{triggers: [{type: http, path: /in}], steps: [{type: wait, for: '${pause}'}]}";
    let mut served = Served::start(Folder::with_flow(flow).with("weir.yaml", "server: {shutdownGrace: 6s}"));
    let [short, long] =
        ["1s", "1h"].map(|pause| served.request("POST", &format!("/in?pause={pause}")).open().unwrap());
    let (_idle, feed) =
        (connect(served.address()).unwrap(), served.request("GET", "/api/v1/events").events());
    let statuses = |served: &Served| column(&served.get("/api/v1/runs").expect(200), "runs", "status");
    eventually("both runs", || (statuses(&served).len() == 2).then_some(()));

    served.ask_to_stop();
    feed.for_each(drop);
    Answer::read(short).unwrap().expect(200);
    Answer::read(long).unwrap().expect(202);
    assert_eq!(served.await_exit(), Some(0));
    served.weir(&["runs"]).assert_error(2, "no server runs in the folder");

    let mut left = statuses(&served.restart());
    left.sort();
    assert_eq!(left, ["succeeded", "waiting"]);
}

#[test]
fn a_run_goes_on_when_its_caller_hangs_up() {
    let served = Served::flow("{triggers: [{type: http, path: /in}], steps: [{type: receive, signal: go}]}");
    let caller = served.request("POST", "/in").open().unwrap();
    let run = eventually("the run", || column(&served.get("/api/v1/runs").expect(200), "runs", "id").pop());
    drop(caller);
    served.post(&format!("/api/v1/runs/{run}/signals/go"), "").expect(202);
    served.await_status(&run, "succeeded");
}

#[test]
fn with_a_certificate_it_speaks_https_only() {
    let identity = rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap();
    let folder =
        Folder::with_flow(APPROVAL).with("weir.yaml", "server: {tls: {certificate: c.pem, key: k.pem}}");
    let served = Served::start(
        folder.with("c.pem", identity.cert.pem()).with("k.pem", identity.signing_key.serialize_pem()),
    );
    assert!(served.url.starts_with("https://"));

    let mut trusted = RootCertStore::empty();
    trusted.add(identity.cert.into()).unwrap();
    let config = ClientConfig::builder_with_provider(weir_services::tls_provider().into());
    let config = config.with_safe_default_protocol_versions().unwrap().with_root_certificates(trusted);
    let tls = ClientConnection::new(Arc::new(config.with_no_client_auth()), "127.0.0.1".try_into().unwrap());
    let mut stream = StreamOwned::new(tls.unwrap(), connect(served.address()).unwrap());
    stream.write_all(&served.request("GET", "/api/v1/flows").bytes()).unwrap();
    assert_eq!(text(&Answer::read(stream).unwrap().expect(200), "flows.0.id"), "hr:Approve");
    assert!(served.request("GET", "/healthz").try_send().is_err());

    let other = rcgen::KeyPair::generate().unwrap().serialize_pem();
    Ended::of(&mut serve(&served.kill().with("k.pem", other)))
        .assert_error(2, "cannot use the certificate with the key");
}

#[test]
fn a_backup_taken_while_serving_can_be_served() {
    let served = approvals();
    let run = served.start_run("hr:Approve", r#"{"who": "ada"}"#);
    served.await_status(&run, "waiting");
    assert_eq!(served.weir(&["backup", "copy.db"]).output(), "");
    served.weir(&["backup", "copy.db"]).assert_error(2, "copy.db already exists");
    served.weir(&["backup", "other.db", "--store", "nowhere.db"]).assert_error(2, "cannot read the store");

    let elsewhere = Folder::new();
    let restored = Served::by(serve(&elsewhere).arg("--store").arg(served.folder.path("copy.db")), elsewhere);
    restored.post(&format!("/api/v1/runs/{run}/signals/decided"), "5").expect(202);
    assert_eq!(text(&restored.await_status(&run, "succeeded"), "output.share"), "2");
    served.await_status(&run, "waiting");
}
