//! `weir runs`

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use super::api::{APPROVAL, approvals};
use super::{TOKEN, parse, text};
use crate::folder::{Ended, Folder, WEIR};

#[test]
fn runs_are_listed_shown_signalled_retried_and_cancelled() {
    let served = approvals();
    let runs = |arguments: &[&str]| served.weir(&[&["runs"], arguments].concat()).output().to_owned();
    let [ada, bob] =
        [r#"{"who": "ada"}"#, r#"{"who": "bob"}"#].map(|input| served.start_run("hr:Approve", input));
    runs(&["signal", "--key", "ada", "decided", "--input", "0"]);
    served.await_status(&ada, "failed");
    runs(&["cancel", &bob]);
    served.await_status(&bob, "cancelled");

    let listed = runs(&[]);
    let columns: Vec<Vec<_>> = listed.lines().map(|line| line.split_whitespace().collect()).collect();
    let columns: Vec<_> = columns.iter().map(|line| [line[0], line[1], line[3]]).collect();
    assert_eq!(columns, [[&bob, "cancelled", "hr:Approve"], [&ada, "failed", "hr:Approve"]]);
    assert_eq!(text(&parse(&runs(&["list", "--status", "failed", "--json"])), "id"), ada);
    assert_eq!(runs(&["list", "-n", "1"]).lines().count(), 1);
    assert_eq!(text(&parse(&runs(&["show", &ada])), "error.step"), "Count");
    assert!(runs(&["steps", &ada]).ends_with("ms: expression: division by zero"));
    served.weir(&["runs", "follow", &ada]).assert_error(1, "");

    served.save("flows/approve.yaml", &APPROVAL.replace("10 / votes", "votes"));
    served.await_log("reloaded");
    runs(&["retry", &ada, "--latest"]);
    assert!(runs(&["follow", &ada]).ends_with("succeeded  hr:Approve"));
}

#[test]
fn following_a_run_prints_its_steps_until_it_ends() {
    let served = approvals();
    let run = served.start_run("hr:Approve", r#"{"who": "ada"}"#);
    served.await_status(&run, "waiting");
    let mut follow = served.folder.command(WEIR, &["runs", "follow", &run]);
    let mut follower = follow.env("WEIR_TOKEN", TOKEN).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(follower.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert_eq!(lines.next().unwrap(), format!("{run}  waiting    hr:Approve"));
    served.weir(&["runs", "signal", &run, "decided", "-i", "5"]).output();
    assert!(lines.any(|line| line.contains("succeeded  map `Count` at hr:Approve steps[1]")));
    assert!(follower.wait().unwrap().success());
}

#[test]
fn it_says_why_it_cannot_ask_or_what_the_server_refused() {
    let served = approvals();
    served.weir(&["runs", "show", "7"]).assert_error(2, "there is no such run");
    let (url, elsewhere) = (served.url.clone(), Folder::new());
    let remote = || elsewhere.command(WEIR, &["runs", "--server", &url]);
    assert_eq!(Ended::of(remote().env("WEIR_TOKEN", TOKEN)).output(), "");
    Ended::of(remote().env("WEIR_TOKEN", "wrong")).assert_error(2, "refuses the token");
    Ended::of(remote().env_remove("WEIR_TOKEN")).assert_error(2, "set WEIR_TOKEN");
    elsewhere.weir(&["runs"]).assert_error(2, "no server runs in the folder");
}
