//! The rules of the standard, each as a process and the messages that show it. A converted process must do the same.
//!
//! A case in `cases/` is `== ITS PROMISE`, the [body](super::process) of a process, and lines `> MESSAGE -> OUTCOME`.
//! With no outcome, nobody waits for the answer.

use super::{Files, clerks_answer};
use crate::folder::Folder;
use crate::serve::Served;
use crate::server::Server;

const STYLESHEET: &str = r#"<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform" xmlns:d="urn:desk">
  <xsl:param name="mark"/>
  <xsl:template match="d:order"><d:answer><xsl:value-of select="concat(count(d:item), $mark)"/></d:answer></xsl:template>
</xsl:stylesheet>"#;

fn converted(files: &Files) -> Files {
    let ended = files.write(Folder::new(), "").weir(&["convert", "desk.bpel"]);
    let flow = if ended.status == Some(0) { ended.stdout } else { ended.stderr };
    files.clone().without("desk.bpel").without("count.xsl").with("desk.yaml", flow)
}

fn try_out(served: &Served, package: &str, files: &Files, exchanges: &[&str]) -> Result<(), String> {
    let deployed = served.upload(package, files);
    if deployed.status != 201 {
        return Err(format!("{:.500}", deployed.body));
    }
    let mut unanswered = Vec::new();
    for exchange in exchanges {
        match exchange.split_once(" -> ").map(|(message, expected)| (served.call(package, message), expected))
        {
            Some((outcome, expected)) if outcome != expected => {
                return Err(format!("{exchange}, but got {outcome}"));
            }
            Some(_) => {}
            None => unanswered.push(served.message(package, exchange).open()),
        }
    }
    Ok(())
}

fn hold(cases: &str) {
    let clerk = Server::start(None, |seen, out| out.write_all(&clerks_answer(&seen.body)));
    let (served, mut broken) = (Served::start(Folder::new()), Vec::new());
    for (number, case) in cases.split("== ").skip(1).enumerate() {
        let (promise, rest) = case.split_once('\n').unwrap();
        let parts: Vec<_> = rest.trim().split("\n> ").collect();
        assert!(parts.len() > 1, "{promise} sends nothing");
        let files = Files::of(&parts[0].replace("CLERK", &clerk.origin))
            .calling(&clerk)
            .with("count.xsl", STYLESHEET);
        let flow = || try_out(&served, &format!("flow{number}"), &converted(&files), &parts[1..]);
        let tried = try_out(&served, &format!("process{number}"), &files, &parts[1..]);
        let tried = tried.and_then(|()| flow().map_err(|problem| format!("once converted, {problem}")));
        broken.extend(tried.err().map(|problem| format!("{promise}: {problem}")));
    }
    assert!(broken.is_empty(), "{}", broken.join("\n"));
}

#[test]
fn data() {
    hold(include_str!("cases/data.txt"));
}

#[test]
fn control() {
    hold(include_str!("cases/control.txt"));
}

#[test]
fn scopes() {
    hold(include_str!("cases/scopes.txt"));
}

#[test]
fn messages() {
    hold(include_str!("cases/messages.txt"));
}
