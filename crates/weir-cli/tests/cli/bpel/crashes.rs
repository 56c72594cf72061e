//! A process goes on after `SIGKILL`, whatever it was waiting for.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};

use super::{Files, clerks_answer};
use crate::folder::Folder;
use crate::serve::{Served, column, eventually};
use crate::server::Server;

/// It has answered `ask 3` by then. After `middle`, it answers `more 3`.
fn waiting_in(middle: &str, prepare: impl FnOnce(Files) -> Files) -> Served {
    let served = Served::start(Folder::new());
    let body = format!(
        "<set-n>$ask.n</set-n><note>$n</note><answer/>{middle}<note>$n</note><take-more/><answer-more/>"
    );
    served.upload("desk", &prepare(Files::of(&body))).expect(201);
    assert_eq!(served.call("desk", "ask 3"), "3");
    served
}

#[test]
fn while_it_waits_for_a_message() {
    let served = waiting_in("<take-tell/>", |files| files).restart();
    assert_eq!(served.call("desk", "tell 3"), "accepted");
    assert_eq!(served.restart().call("desk", "more 3"), "33");
}

#[test]
fn while_it_waits_for_an_alarm() {
    let pick = "<pick><onMessage TELL><by-id/><empty/></onMessage><onAlarm><for>'PT1S'</for><set-n>9</set-n></onAlarm></pick>";
    assert_eq!(waiting_in(pick, |files| files).restart().call("desk", "more 3"), "39");
}

#[test]
fn while_it_waits_for_a_partner() {
    let is_first = AtomicBool::new(true);
    let mut clerk = Server::start(None, move |seen, out| match is_first.swap(false, Ordering::Relaxed) {
        true => io::Result::Ok(()),
        false => out.write_all(&clerks_answer(&seen.body)),
    });
    let served = waiting_in("<invoke ADD><doubling-n/></invoke>", |files| files.calling(&clerk));
    eventually("the call", || clerk.requests().pop());
    assert_eq!(served.restart().call("desk", "more 3"), "36");
}

#[test]
fn no_message_that_was_accepted_is_lost() {
    let start = r#"<receive TELL createInstance="yes"><joining/></receive>"#;
    let mut served = Served::start(Folder::new());
    served
        .upload(
            "desk",
            &Files::of(&format!("{start}<pause/><take-tell/><note>$tell.n</note><take-more/><answer-more/>")),
        )
        .expect(201);
    for message in ["tell 1", "tell 2", "tell 1", "tell 2"] {
        assert_eq!(served.call("desk", message), "accepted");
        served = served.restart();
    }
    assert_eq!([served.call("desk", "more 2"), served.call("desk", "more 1")], ["2", "1"]);
    assert_eq!(column(&served.get("/api/v1/runs").expect(200), "runs", "flow"), ["desk:Desk"; 2]);
}
