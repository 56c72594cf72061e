//! WS-BPEL processes, in packages, over SOAP. They all serve `desk.wsdl`.

mod crashes;
mod mistakes;
mod packages;
mod refusals;
mod rules;
mod shell;
mod soap;

use std::io::{Cursor, Write};

use weir_xml::Xml;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::folder::Folder;
use crate::serve::{Answer, Request, Served};
use crate::server::{Server, answer};

const WSDL: &str = include_str!("desk.wsdl");
const CLERK: &str = "http://clerk.invalid/";

/// Short forms, expanded in this order. An answer is all that has been noted.
#[rustfmt::skip]
const SHORT: &[(&str, &str)] = &[
    ("<start/>", r#"<receive ASK createInstance="yes"><correlations><correlation set="id" initiate="yes"/></correlations></receive>"#),
    ("<take-tell/>", "<receive TELL><by-id/></receive>"),
    ("<take-more/>", "<receive MORE><by-id/></receive>"),
    ("<by-id/>", r#"<correlations><correlation set="id"/></correlations>"#),
    ("<joining/>", r#"<correlations><correlation set="id" initiate="join"/></correlations>"#),
    (" ASK", r#" partnerLink="client" operation="ask" variable="ask""#),
    (" MORE", r#" partnerLink="client" operation="more" variable="more""#),
    (" TELL", r#" partnerLink="client" operation="tell" variable="tell""#),
    (" ADD", r#" partnerLink="clerk" operation="add""#),
    ("<doubling-n/>", r#"<toParts><toPart part="a" fromVariable="n"/><toPart part="b" fromVariable="n"/></toParts><fromParts><fromPart part="total" toVariable="n"/></fromParts>"#),
    ("<answer/>", r#"<reply partnerLink="client" operation="ask"><with-log/></reply>"#),
    ("<answer-more/>", r#"<reply partnerLink="client" operation="more"><with-log/></reply>"#),
    ("<with-log/>", r#"<toParts><toPart part="text" fromVariable="log"/></toParts>"#),
    ("<note>", "<assign><copy><from>concat($log, "),
    ("</note>", r#")</from><to variable="log"/></copy></assign>"#),
    ("<set-n>", "<assign><copy><from>"),
    ("</set-n>", r#"</from><to variable="n"/></copy></assign>"#),
    ("<fail/>", r#"<throw faultName="d:oops"/>"#),
    ("<pause/>", "<wait><for>'PT0.02S'</for></wait>"),
    ("<hang/>", "<wait><for>'P1D'</for></wait>"),
];

/// `body` stands between taking `ask` and answering it, unless it does either itself. What comes before any
/// `<then/>` in it are the handlers of the process.
fn process(body: &str) -> String {
    let (handlers, body) = body.split_once("<then/>").unwrap_or(("", body));
    let start = if body.contains("createInstance") { "" } else { "<start/>" };
    let end = if body.contains("<answer") || body.contains("<with-log/>") { "" } else { "<answer/>" };
    let frame = include_str!("frame.bpel").replace("HANDLERS", handlers);
    let frame = frame.replace("BODY", &format!("{start}{body}{end}"));
    SHORT.iter().fold(frame, |process, (short, long)| process.replace(short, long))
}

/// The files of a package.
#[derive(Clone)]
pub(crate) struct Files(Vec<(String, Vec<u8>)>);

impl Files {
    pub(crate) fn of(body: &str) -> Self {
        let files = Self(Vec::new()).with("desk.wsdl", WSDL).with("types/desk.xsd", include_str!("desk.xsd"));
        files.with("desk.bpel", process(body))
    }

    fn with(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        let mut files = self.without(name);
        files.0.push((name.into(), content.as_ref().into()));
        files
    }

    fn without(mut self, name: &str) -> Self {
        self.0.retain(|(known, _)| known != name);
        self
    }

    fn calling(self, clerk: &Server) -> Self {
        self.with("desk.wsdl", WSDL.replace(CLERK, &clerk.origin))
    }

    /// `entry` is what it says about the process.
    fn described(self, entry: &str) -> Self {
        let names = r#"xmlns="http://www.apache.org/ode/schemas/dd/2007/03" xmlns:p="urn:process" xmlns:d="urn:desk""#;
        let provide = r#"<provide partnerLink="client"><service name="d:Desk" port="Desk"/></provide>"#;
        self.with(
            "deploy.xml",
            format!(r#"<deploy {names}><process name="p:Desk">{provide}{entry}</process></deploy>"#),
        )
    }

    pub(crate) fn zip(&self) -> Vec<u8> {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for (name, content) in &self.0 {
            zip.start_file(name, SimpleFileOptions::default()).unwrap();
            zip.write_all(content).unwrap();
        }
        zip.finish().unwrap().into_inner()
    }

    /// Each name follows `prefix`.
    fn write(&self, folder: Folder, prefix: &str) -> Folder {
        self.0.iter().fold(folder, |folder, (name, content)| folder.with(&format!("{prefix}{name}"), content))
    }
}

impl Served {
    fn upload(&self, name: &str, files: &Files) -> Answer {
        self.request("POST", &format!("/api/v1/packages?name={name}"))
            .body("application/zip", files.zip())
            .send()
    }

    /// `message` is an operation and a number, such as `ask 5`.
    fn message(&self, package: &str, message: &str) -> Request {
        self.request("POST", &format!("/soap/{package}/Desk")).body("text/xml", envelope(&element(message)))
    }

    fn call(&self, package: &str, message: &str) -> String {
        outcome(&self.message(package, message).send())
    }
}

fn element(message: &str) -> String {
    let (operation, number) = message.split_once(' ').unwrap();
    format!(r#"<{operation} xmlns="urn:desk">{number}</{operation}>"#)
}

fn envelope(body: &str) -> String {
    format!(
        r#"<s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/"><s:Body>{body}</s:Body></s:Envelope>"#
    )
}

/// The text of the first element that has this local name.
fn text_of(xml: &str, local: &str) -> Option<String> {
    let xml = Xml::parse(xml).ok()?;
    xml.root()
        .descendants()
        .find(|node| node.is_element() && node.local() == local)
        .map(|node| node.text().into())
}

/// `accepted`, the answer's text, or `fault` with a name and any detail.
fn outcome(answer: &Answer) -> String {
    let text = |local| text_of(&answer.body, local);
    match (answer.status, text("faultstring")) {
        (202, _) if answer.body.is_empty() => "accepted".into(),
        (200, None) => text("answer").unwrap(),
        (500, Some(reason)) => {
            let name = reason.split(": ").next().unwrap().replace("{urn:desk}", "d:");
            format!("fault {name} {}", text("detail").unwrap_or_default()).trim_end().into()
        }
        _ => format!("{answer:?}"),
    }
}

/// What the partner answers. It adds, refuses a negative number, and breaks down at 13.
fn clerks_answer(request: &[u8]) -> Vec<u8> {
    let [a, b] = ["a", "b"]
        .map(|part| text_of(str::from_utf8(request).unwrap(), part).unwrap().parse::<i32>().unwrap());
    let refusal = r#"<s:Fault><faultcode>s:Client</faultcode><faultstring>no</faultstring>
        <detail><refusal xmlns="urn:desk">negative</refusal></detail></s:Fault>"#;
    let total = format!(r#"<c:addResponse xmlns:c="urn:clerk"><total>{}</total></c:addResponse>"#, a + b);
    match a {
        ..0 => answer(500, &["Content-Type: text/xml"], envelope(refusal)),
        13 => answer(503, &[], "down"),
        _ => answer(200, &["Content-Type: text/xml"], envelope(&total)),
    }
}
