//! An endpoint as its clients meet it.

use super::{Files, element, envelope, outcome, process, text_of};
use crate::folder::Folder;
use crate::serve::{Answer, Served, column, eventually, text};

fn encoded(xml: &str, encoding: &str) -> Vec<u8> {
    let xml = format!(r#"<?xml version="1.0" encoding="{encoding}"?>{xml}"#);
    match encoding {
        "UTF-16" => format!("\u{feff}{xml}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        _ => xml.chars().map(|character| u8::try_from(character).unwrap()).collect(),
    }
}

#[test]
fn processes_and_messages_are_read_as_their_declarations_say() {
    let served = Served::start(Folder::new());
    for encoding in ["UTF-16", "ISO-8859-1"] {
        let echo = process("<note>'Grüße, ', $ask.n</note>")
            .replace(r#"<correlation set="id" initiate="yes"/>"#, "");
        served.upload(encoding, &Files::of("").with("desk.bpel", encoded(&echo, encoding))).expect(201);
        let request = served.request("POST", &format!("/soap/{encoding}/Desk"));
        let answer = request.body("text/xml", encoded(&envelope(&element("ask Zoë")), encoding)).send();
        assert_eq!(outcome(&answer), "Grüße, Zoë");
    }
}

#[test]
fn the_wsdl_leads_to_the_endpoint_and_to_its_schemas() {
    let served = Served::start(Folder::new());
    served.upload("desk", &Files::of("")).expect(201);
    let (wsdl, address) = (served.get("/soap/desk/Desk?wsdl").body, format!("{}/soap/desk/Desk", served.url));
    assert!(wsdl.contains(&format!(r#"location="{address}""#)), "{wsdl}");
    let schema = wsdl.split("schemaLocation=\"").nth(1).unwrap().split('"').next().unwrap();
    assert!(served.get(schema.strip_prefix(&served.url).unwrap()).body.contains(r#"name="Digit""#));
    assert_eq!(served.get("/soap/desk/Desk?file=desk.bpel").status, 404);
}

#[test]
fn a_sample_request_can_be_sent_as_it_is() {
    let served = Served::start(Folder::new());
    served.upload("desk", &Files::of(r#"<validate variables="ask"/><note>'valid'</note>"#)).expect(201);
    let sample = served.get("/api/v1/packages/desk/samples/Desk/ask").expect(200);
    let request = served.request("POST", &text(&sample, "url"));
    assert_eq!(
        outcome(&request.body(&text(&sample, "headers.Content-Type"), text(&sample, "body")).send()),
        "valid"
    );
    served.get("/api/v1/packages/desk/samples/Desk/aks").assert_problem(404, "did you mean `ask`");
}

#[test]
fn a_flow_that_is_written_by_hand_serves_an_rpc_operation() {
    let flow = "
triggers: [{type: soap, wsdl: desk.wsdl, service: Clerk, operation: add, start: true}]
steps:
  - {type: receive, signal: add, into: sum, request: caller}
  - {type: reply, request: caller, body: {total: \"${xpath(sum.a, 'number()') + xpath(sum.b, 'number()')}\"}}";
    let served = Served::start(Folder::new());
    served.upload("clerk", &Files::of("").without("desk.bpel").with("clerk.yaml", flow)).expect(201);
    let request = envelope(r#"<c:add xmlns:c="urn:clerk"><a>2</a><b>3</b></c:add>"#);
    let answer = served.request("POST", "/soap/clerk/Clerk").body("text/xml", request).send();
    assert_eq!(text_of(&answer.body, "addResponse").as_deref(), Some("5"), "{answer:?}");
}

#[test]
fn start_messages_that_race_make_one_instance() {
    let joins = |operation| format!(r#"<receive {operation} createInstance="yes"><joining/></receive>"#);
    let body = format!(
        "<flow>{}{}</flow><note>$ask.n, $more.n</note><answer/><answer-more/>",
        joins("ASK"),
        joins("MORE")
    );
    let served = Served::start(Folder::new());
    served.upload("desk", &Files::of(&body)).expect(201);
    let sent = (0..20).flat_map(|id| {
        ["ask", "more"].map(|operation| (id, served.message("desk", &format!("{operation} {id}")).open()))
    });
    for (id, connection) in sent.collect::<Vec<_>>() {
        assert_eq!(outcome(&Answer::read(connection.unwrap()).unwrap()), format!("{id}{id}"));
    }
}

#[test]
fn cancelling_an_instance_runs_its_termination_handlers() {
    let served = Served::start(Folder::new());
    let handler =
        "<terminationHandler><sequence><note>'terminated'</note><answer/></sequence></terminationHandler>";
    served.upload("desk", &Files::of(&format!("<scope>{handler}<hang/></scope>"))).expect(201);
    let connection = served.message("desk", "ask 1").open().unwrap();
    let run =
        eventually("the instance", || column(&served.get("/api/v1/runs").expect(200), "runs", "id").pop());
    served.post(&format!("/api/v1/runs/{run}/cancel"), "").expect(202);
    assert_eq!(outcome(&Answer::read(connection).unwrap()), "terminated");
}
