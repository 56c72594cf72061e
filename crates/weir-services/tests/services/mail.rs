//! `system.mail:Send`, against Mailpit, which also reads back what it was sent.

use std::net::{SocketAddr, TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};

use base64::prelude::{BASE64_STANDARD, Engine};
use weir_services::Services;
use weir_testbed::{Relay, address, eventually, fresh_name, setting};
use weir_value::{Object, Result, Value};

use crate::{connected, http, object, perform};

const SEND: &str = "system.mail:Send";

fn server_at(address: SocketAddr, more: &str) -> Services {
    let (port, password) = (address.port(), setting("PASSWORD"));
    let login = if more.contains("password") { String::new() } else { format!("password: {password},") };
    connected(&format!(
        "mail: {{type: smtp, host: 127.0.0.1, port: {port}, username: weir, {login} from: Shop <shop@example.com>, {more}}}"
    ))
}

fn trusting() -> String {
    format!("ca: {{file: {}/ca.pem}}", setting("HOME"))
}

/// To Ada, unless `members` say otherwise.
fn letter(members: &str) -> Object {
    let mut input = object(r#""connection": "mail", "to": "ada@example.com""#);
    input.insert("id", fresh_name());
    object(members).into_iter().for_each(|(name, value)| input.insert(name, value));
    input
}

async fn send(services: &Services, members: &str) -> Result<Value> {
    perform(services, SEND, letter(members)).await
}

async fn mailbox(path: &str) -> Value {
    http(&format!("http://{}/api/v1/{path}", address("MAILBOX")), "").await.unwrap()
}

fn text(value: &Value, path: &[&str]) -> String {
    path.iter().fold(value, |value, name| value.get(name).unwrap()).to_text().unwrap().into()
}

/// The path of the one mail that has the id in `sent`, and the mail.
async fn received(sent: &Value) -> (String, Value) {
    let id = text(sent, &["messageId"]).replace(['<', '>'], "");
    let found = mailbox(&format!("search?query=message-id:{id}")).await;
    let found: Vec<_> = found.get("json").unwrap().get("messages").unwrap().items().collect();
    assert_eq!(found.len(), 1, "{id}");
    let path = format!("message/{}", text(found[0], &["ID"]));
    let mail = mailbox(&path).await.get("json").unwrap().clone();
    (path, mail)
}

#[tokio::test]
#[ignore = "needs Mailpit: run .ci/servers"]
async fn text_html_and_attachments_arrive_as_they_were() {
    let (folder, bytes) = (tempfile::tempdir().unwrap(), (0..=255).cycle().take(70_000).collect::<Vec<u8>>());
    let path = folder.path().join("Größe.pdf");
    std::fs::write(&path, &bytes).unwrap();
    let members = format!(
        r#""cc": [{{"name": "Müller, \"Bob\"", "address": "bob@example.com"}}], "bcc": "eve@example.com",
           "subject": "Grüße", "text": "one\n.\ntwo", "html": "<b>ä</b>",
           "attachments": [{{"path": {path:?}}}, {{"name": "a.csv", "content": "ä,b\n"}},
                           {{"name": "n.json", "content": [9007199254740993001, 123456789012345678901234567890, 7.69]}}]"#
    );
    let services = server_at(address("SMTP"), &format!("tls: starttls, {}", trusting()));
    let (path, mail) = received(&send(&services, &members).await.unwrap()).await;
    let shown = ["Subject", "From", "Cc", "Bcc", "Text", "HTML"].map(|name| text(&mail, &[name]));
    assert_eq!(
        shown.each_ref().map(|shown| shown.trim_end()),
        [
            "Grüße",
            r#"{"Name":"Shop","Address":"shop@example.com"}"#,
            r#"[{"Name":"Müller, \"Bob\"","Address":"bob@example.com"}]"#,
            r#"[{"Name":"","Address":"eve@example.com"}]"#,
            "one\r\n.\r\ntwo",
            "<b>ä</b>"
        ]
    );
    let expected = [
        ("Größe.pdf", "application/pdf", &bytes[..]),
        ("a.csv", "text/csv", "ä,b\n".as_bytes()),
        ("n.json", "application/json", b"[9007199254740993001,123456789012345678901234567890,7.69]"),
    ];
    let parts: Vec<_> = mail.get("Attachments").unwrap().items().collect();
    assert_eq!(parts.len(), expected.len());
    for (part, (name, media_type, content)) in parts.into_iter().zip(expected) {
        assert_eq!([text(part, &["FileName"]), text(part, &["ContentType"])], [name, media_type]);
        let fetched = mailbox(&format!("{path}/part/{}", text(part, &["PartID"]))).await;
        assert_eq!(text(&fetched, &["responseBytes"]), BASE64_STANDARD.encode(content));
    }
}

#[tokio::test]
#[ignore = "needs Mailpit: run .ci/servers"]
async fn text_in_a_header_stays_text() {
    let (services, long) = (server_at(address("SMTP"), ""), "x".repeat(2000));
    for (written, shown) in [
        ("Hi\r\nBcc: eve@example.com\r\n\r\nbody", "Hi Bcc: eve@example.com body"),
        ("=?utf-8?b?aGk=?= ä", "=?utf-8?b?aGk=?= ä"),
        ("a <b@example.com>, \"c\" \\ (d)", "a <b@example.com>, \"c\" \\ (d)"),
        (&long, &long),
    ] {
        let (written, name) = (Value::from(written), Value::from(&written[..written.len().min(60)]));
        let person = format!(r#"{{"name": {name}, "address": "ada@example.com"}}"#);
        let members = format!(
            r#""subject": {written}, "from": {person}, "to": {person}, "headers": {{"X-Note": {written}}},
               "attachments": [{{"name": {name}, "content": ""}}]"#
        );
        let (path, mail) = received(&send(&services, &members).await.unwrap()).await;
        assert_eq!([text(&mail, &["Subject"]), text(&mail, &["Bcc"])], [shown, "[]"]);
        assert_eq!(mail.get("To").unwrap().items().count(), 1);
        let raw = text(&mailbox(&format!("{path}/raw")).await, &["body"]);
        assert!(raw.lines().all(|line| line.len() <= 998 && !line.starts_with("Bcc")), "{raw}");
    }
}

#[tokio::test]
async fn a_wrong_mail_is_refused_before_any_server_is_asked() {
    let services = connected("mail: {type: smtp, host: 127.0.0.1, port: 1, from: shop@example.com}");
    for (members, code, part) in [
        (r#""to": "a@example.com, b@example.com""#, "input", "not one mail address"),
        (r#""cc": ["a@example.com\r\nRCPT TO:<b@example.com>"]"#, "input", "`cc` holds"),
        (r#""to": {"email": "a@example.com"}"#, "input", "`to` holds an object"),
        (r#""to": []"#, "input", "no recipient"),
        (r#""id": "a>b""#, "input", "`id` may have"),
        (r#""headers": {"bcc": "a@example.com"}"#, "input", "`bcc` cannot be set"),
        (r#""headers": {"A: b": "c"}"#, "input", "not a valid header name"),
        (r#""attachments": ["a.txt"]"#, "input", "attachment 1: expected either"),
        (r#""attachments": [{"file": "a.txt"}]"#, "input", "unknown key `file`"),
        (r#""attachments": [{"name": "a", "content": "", "type": "a\r\nb"}]"#, "input", "not a media type"),
        (r#""attachments": [{"path": "missing.txt"}]"#, "file.notFound", "missing.txt"),
    ] {
        let fault = send(&services, members).await.unwrap_err();
        assert!(fault.code() == code && fault.message().contains(part), "{members}: {fault}");
    }
    let folder = tempfile::tempdir().unwrap();
    let members = format!(r#""attachments": [{{"path": "{}/Cargo.toml"}}]"#, env!("CARGO_MANIFEST_DIR"));
    let fault = send(&services.confined_to([folder.path()]).unwrap(), &members).await.unwrap_err();
    assert_eq!(fault.code(), "file.denied");
}

#[tokio::test]
#[ignore = "needs Mailpit: run .ci/servers"]
async fn a_server_that_is_down_or_slow_is_named_and_gets_the_mail_on_a_retry() {
    let relay = Relay::to(address("SMTP"));
    let (services, input) = (server_at(relay.address(), "timeout: 2s"), letter(r#""text": "once""#));
    for _ in 0..2 {
        send(&services, r#""text": "before""#).await.unwrap();
    }
    assert_eq!(relay.connections_so_far(), 1);
    for (trouble, code, part) in [
        (Relay::stall as fn(&Relay), "timeout", "did not answer within 2s"),
        (Relay::go_down, "connection", "cannot connect"),
    ] {
        trouble(&relay);
        let fault = perform(&services, SEND, input.clone()).await.unwrap_err();
        assert!(fault.code() == code && fault.message().starts_with("connection `mail`: "), "{fault}");
        assert!(fault.message().contains(part), "{fault}");
        eventually("the connection is closed", || relay.open_connections() == 0);
    }
    relay.recover();
    received(&perform(&services, SEND, input).await.unwrap()).await;
}

#[tokio::test]
#[ignore = "needs Mailpit: run .ci/servers"]
async fn a_refused_login_and_an_unknown_certificate_are_named() {
    for (more, part) in
        [("password: not-the-password", "cannot log in to"), ("tls: starttls", "cannot start TLS")]
    {
        let services = server_at(address("SMTP"), more);
        let tested = services.connections().test("mail").await.unwrap_err();
        for fault in [send(&services, "").await.unwrap_err(), tested] {
            assert!(fault.code() == "connection" && fault.message().contains(part), "{fault}");
            assert!(!fault.message().contains("not-the-password"));
        }
    }
    let reached = server_at(address("SMTP"), "").connections().test("mail").await.unwrap();
    assert!(reached.ends_with("without TLS"), "{reached}");
}

/// A server of the test's own, which takes any login.
struct Mailpit(Child, SocketAddr);

impl Mailpit {
    fn start(options: &[&str]) -> Self {
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let mut command = Command::new("mailpit");
        command.args(["--smtp", &address.to_string(), "--listen", "127.0.0.1:0", "--disable-version-check"]);
        command.args(["--smtp-disable-rdns", "--smtp-auth-accept-any"]).args(options);
        let started = Self(command.stdout(Stdio::null()).spawn().unwrap(), address);
        eventually("Mailpit listens", || TcpStream::connect(address).is_ok());
        started
    }
}

impl Drop for Mailpit {
    /// It removes its database only when it is asked to stop.
    fn drop(&mut self) {
        _ = Command::new("sh").args(["-c", &format!("kill {}", self.0.id())]).status();
        _ = self.0.wait();
    }
}

#[tokio::test]
#[ignore = "needs Mailpit: run .ci/servers"]
async fn a_refusal_for_now_is_told_from_one_for_good() {
    let [certificate, key] = ["pem", "key"].map(|kind| format!("{}/server.{kind}", setting("HOME")));
    let tls = ["--smtp-require-tls", "--smtp-tls-cert", &certificate, "--smtp-tls-key", &key];
    let rules = ["--smtp-max-recipients", "1", "--smtp-allowed-recipients", "@example.com$"];
    let server = Mailpit::start(&[&tls[..], &rules].concat());
    let services = server_at(server.1, &format!("tls: implicit, {}", trusting()));
    for (members, code, part) in [
        (r#""cc": "bob@example.com""#, "mail.deferred", "put off the recipient bob@example.com: 452"),
        (r#""to": "eve@example.org""#, "mail.refused", "refused the recipient eve@example.org: 550"),
    ] {
        let fault = send(&services, members).await.unwrap_err();
        assert!(fault.code() == code && fault.message().contains(part), "{fault}");
    }
    send(&services, "").await.unwrap();
}

#[tokio::test]
#[ignore = "needs Mailpit: run .ci/servers"]
async fn a_server_that_does_not_offer_starttls_gets_no_password() {
    let server = Mailpit::start(&["--smtp-auth-allow-insecure"]);
    let fault = send(&server_at(server.1, "tls: starttls"), "").await.unwrap_err();
    assert!(fault.message().contains("STARTTLS is not supported"), "{fault}");
}
