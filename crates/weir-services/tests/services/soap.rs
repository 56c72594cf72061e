//! `system.soap:Call`, against a server on loopback.

use weir_value::{Result, Value};

use crate::server::{Server, answer};
use crate::{object, perform, services, value};

const WSDL: &str = include_str!("../../../weir-xml/tests/xml/stock.wsdl");

fn envelope(body: &str) -> String {
    format!(
        r#"<soap:Envelope xmlns:soap="http://schemas.xmlsoap.org/soap/envelope/"><soap:Body>{body}</soap:Body></soap:Envelope>"#
    )
}

async fn call(server: &Server, members: &str) -> Result<Value> {
    let mut input = object(members);
    input.insert("wsdl", WSDL.replace("ADDRESS", &server.url("/shop")));
    perform(&services(), "system.soap:Call", input).await
}

const GET_STOCK: &str = r#""operation": "GetStock", "parts": {"request": "<A&1>"}"#;

#[tokio::test]
async fn a_document_call_sends_its_action_and_gives_xml() {
    let mut server = Server::always(answer(200, &[], envelope(r#"<stock xmlns="urn:shop">7</stock>"#)));
    let results = call(&server, GET_STOCK).await.unwrap();
    let stock = results.get("parts").and_then(|parts| parts.get("answer")?.as_xml()).unwrap();
    assert_eq!(stock.root().text(), "7");
    let seen = server.request().await;
    assert_eq!((seen.method.as_str(), seen.target.as_str()), ("POST", "/shop"));
    assert_eq!(seen.header("soapaction"), [r#""urn:stock""#]);
    assert_eq!(seen.header("content-type"), ["text/xml; charset=utf-8"]);
    assert_eq!(seen.body, envelope(r#"<s:sku xmlns:s="urn:shop">&lt;A&amp;1&gt;</s:sku>"#).as_bytes());
}

#[tokio::test]
async fn an_rpc_call_wraps_its_parts() {
    let mut server = Server::always(answer(
        200,
        &[],
        envelope(r#"<m:AddResponse xmlns:m="urn:math"><sum>3</sum></m:AddResponse>"#),
    ));
    let results = call(&server, r#""operation": "Add", "parts": {"b": 2, "a": 1}"#).await.unwrap();
    assert_eq!(results.get("parts"), Some(&value(r#"{"sum": "3"}"#)));
    assert_eq!(
        server.request().await.body,
        envelope(r#"<rpc:Add xmlns:rpc="urn:math"><a>1</a><b>2</b></rpc:Add>"#).as_bytes()
    );
}

#[tokio::test]
async fn a_one_way_call_needs_no_envelope_back() {
    let results =
        call(&Server::always(answer(202, &[], "")), r#""operation": "Reorder", "parts": {"request": 1}"#)
            .await;
    assert_eq!(results.unwrap(), value(r#"{"parts": {}, "soapHeaders": []}"#));
}

#[tokio::test]
async fn a_fault_is_read_in_its_charset_and_named_by_the_wsdl() {
    let fault = r#"<soap:Fault><faultcode>soap:Client</faultcode><faultstring>épuisé</faultstring><detail><unknown xmlns="urn:shop"/></detail></soap:Fault>"#;
    let latin: Vec<u8> = envelope(fault).chars().map(|c| c as u8).collect();
    let server = Server::always(answer(500, &["Content-Type: text/xml; charset=ISO-8859-1"], latin));
    let fault = call(&server, GET_STOCK).await.unwrap_err();
    assert_eq!(fault.code(), "soap.fault");
    assert_eq!(fault.data().get("reason"), Some(&"épuisé".into()));
    assert_eq!(fault.data().get("name"), Some(&"{urn:shop}unknownSku".into()));
}

#[tokio::test]
async fn other_answers_fail_by_their_cause() {
    for (status, body, code) in [
        (503, "busy".to_owned(), "http.503"),
        (200, "<html/>".to_owned(), "soap.message"),
        (200, envelope("<other/>"), "soap.message"),
        (200, String::new(), "xml.malformed"),
    ] {
        assert_eq!(
            call(&Server::always(answer(status, &[], body)), GET_STOCK).await.unwrap_err().code(),
            code
        );
    }
}

#[tokio::test]
async fn a_wrong_call_is_refused_before_anything_is_sent() {
    let mut server = Server::ok();
    for (members, words) in [
        (r#""operation": "Stock""#, "there are GetStock, Reorder"),
        (r#""operation": "Add", "parts": {"a": 1}"#, "the part `b` has no value"),
        (r#""operation": "Add", "parts": {"c": 1}"#, "no part `c`"),
        (r#""operation": "Add", "parts": {"a": {}}"#, "must be XML or text"),
        (r#""operation": "Add", "port": "Other""#, "one of the ports: Main"),
        (r#""operation": "Old""#, r#"use="encoded" is not supported"#),
    ] {
        let fault = call(&server, members).await.unwrap_err();
        assert!(fault.message().contains(words), "{fault}");
    }
    assert!(server.requests().is_empty());
}
