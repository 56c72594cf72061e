//! Mail from a server that is killed.

use weir_testbed::{Relay, address, fresh_name, setting};

use super::{Request, Served, at, eventually, text};
use crate::folder::Folder;

const FLOW: &str = r#"
steps:
  - type: invoke
    service: system.mail:Send
    retry: {count: 1000, initialInterval: 50ms}
    input: {connection: mail, to: "${to}", subject: "${id} ${big} ${price}"}
  - {type: map, set: {first: "${messageId}"}}
  - {type: invoke, service: system.mail:Send, input: {connection: mail, to: "${to}", subject: second}}
"#;

/// The keys of a connection to the test's mail server.
pub(super) fn server() -> String {
    let port = address("SMTP").port();
    format!("{{host: 127.0.0.1, port: {port}, username: weir, password: {{env: WEIR_TEST_PASSWORD}}}}")
}

/// The subject and the text of each, newest first.
pub(super) fn sent_to(recipient: &str) -> Vec<(String, String)> {
    let get =
        |target: String| Request::new(&address("MAILBOX").to_string(), "GET", &target).send().expect(200);
    let ids = super::column(&get(format!("/api/v1/search?query=to:{recipient}")), "messages", "ID");
    let mails = ids.iter().map(|id| get(format!("/api/v1/message/{id}")));
    mails.map(|mail| (text(&mail, "Subject"), text(&mail, "Text"))).collect()
}

#[test]
#[ignore = "needs Mailpit: run .ci/servers"]
fn a_mail_keeps_its_id_and_its_digits_across_a_kill_and_the_password_is_kept_nowhere() {
    let (relay, to) = (Relay::to(address("SMTP")), format!("{}@example.com", fresh_name()));
    let settings = format!(
        "connections: {{mail: {{type: smtp, host: 127.0.0.1, port: {}, from: shop@example.com, \
         username: weir, password: {{env: WEIR_TEST_PASSWORD}}}}}}",
        relay.address().port()
    );
    relay.stall();
    let served = Served::start(Folder::with_flow(FLOW).with("weir.yaml", settings));
    let numbers = r#""id": 9007199254740993001, "big": 123456789012345678901234567890, "price": 7.69"#;
    let run = served.start_run("flow", &format!(r#"{{"to": "{to}", {numbers}}}"#));
    eventually("the first attempt", || (relay.connections_so_far() > 0).then_some(()));
    let folder = served.kill();
    relay.recover();
    let served = Served::start(folder);
    let ended = served.await_status(&run, "succeeded");

    let search = format!("/api/v1/search?query=to:{to}");
    let found = Request::new(&address("MAILBOX").to_string(), "GET", &search).send().expect(200);
    assert_eq!(text(&found, "messages_count"), "2");
    assert_eq!(text(&found, "messages.1.Subject"), "9007199254740993001 123456789012345678901234567890 7.69");
    assert_eq!(format!("<{}>", text(&found, "messages.1.MessageID")), text(&ended, "output.first"));
    assert_ne!(at(&ended, "output.first"), at(&ended, "output.messageId"));
    served.assert_keeps_secret(&setting("PASSWORD"));
}
