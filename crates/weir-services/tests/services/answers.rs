//! The results or the error that an answer gives.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use weir_value::{Result, Value};

use crate::server::{Server, answer};
use crate::{http, value};

const MIB: usize = 1 << 20;
const JSON: &str = "Content-Type: application/json";

async fn get(answer: impl Into<Vec<u8>>, members: &str) -> Result<Value> {
    http(&Server::always(answer).origin, members).await
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[tokio::test]
async fn a_success_gives_every_result() {
    let headers = ["X-Tag: a", "X-Tag: b", "Set-Cookie: a=1, b"];
    let expected = r#"{
        "status": 201, "body": "{\"error\":null}", "json": {"error": null}, "responseBytes": "eyJlcnJvciI6bnVsbH0=",
        "headers": {"x-tag": "a, b", "set-cookie": ["a=1, b"], "content-length": "14"}
    }"#;
    let mut server = Server::always(answer(201, &headers, r#"{"error":null}"#));
    assert_eq!(http(&server.origin, "").await.unwrap(), value(expected));
    assert_eq!(server.requests().len(), 1);
}

#[tokio::test]
async fn json_keeps_every_digit() {
    let exact = "[1234567890123456789,123456789012345678901234567890,7.69]";
    assert_eq!(get(answer(200, &[JSON], exact), "").await.unwrap().get("json").unwrap().to_string(), exact);
}

#[tokio::test]
async fn a_body_is_read_in_its_charset_and_kept_as_bytes() {
    for (header, bytes, body, base64) in [
        ("Content-Type: text/plain; charset=\"ISO-8859-1\"", &b"caf\xe9"[..], "café", "Y2Fm6Q=="),
        ("Content-Type: text/plain; charset=unheard-of", "é".as_bytes(), "é", "w6k="),
        ("Content-Type: image/png", b"\xff\0", "\u{fffd}\0", "/wA="),
        ("Content-Type: text/plain", b"1e9999", "1e9999", "MWU5OTk5"),
        (JSON, b"{", "{", "ew=="),
        (JSON, b"", "", ""),
    ] {
        let results = get(answer(200, &[header], bytes), "").await.unwrap();
        let found = ["body", "responseBytes", "json"].map(|name| results.get(name).unwrap().clone());
        assert_eq!(found, [body.into(), base64.into(), Value::Null]);
    }
}

#[tokio::test]
async fn json_over_a_limit_is_not_passed_off_as_null() {
    let deep = "[".repeat(100_000);
    assert_eq!(get(answer(200, &[JSON], &deep), "").await.unwrap_err().code(), "tooLarge");
    assert_eq!(get(answer(500, &[JSON], &deep), "").await.unwrap_err().code(), "http.500");
}

#[tokio::test]
async fn a_failing_status_carries_the_answer_and_no_secret() {
    let server = Server::always(answer(404, &[], "[1]"));
    let url = server.url("/orders?key=SECRET").replace("//", "//ada:SECRET@");
    let fault = http(&url, r#""query": {"k": "SECRET"}"#).await.unwrap_err();
    let expected = format!("http.404: GET {}/orders: the server answered 404 Not Found", server.origin);
    assert_eq!(fault.to_string(), expected);
    let data = r#"{"status": 404, "body": "[1]", "json": [1], "headers": {"content-length": "3"}}"#;
    assert_eq!(*fault.data(), value(data));
}

#[tokio::test]
async fn accept_names_the_statuses_that_do_not_fail() {
    for (status, accept, succeeds) in [
        (399, "[]", true),
        (400, "[]", false),
        (200, "[404]", true),
        (404, "[409, 404]", true),
        (404, "404", true),
        (404, r#""404""#, true),
        (499, r#"["4XX"]"#, true),
        (500, r#"["4xx", 503]"#, false),
        (503, r#""any""#, true),
    ] {
        let outcome = get(answer(status, &[], ""), &format!(r#""accept": {accept}"#)).await;
        let outcome =
            outcome.map(|results| results.get("status").cloned()).map_err(|fault| fault.code().to_string());
        let expected = if succeeds { Ok(Some(status.into())) } else { Err(format!("http.{status}")) };
        assert_eq!(outcome, expected, "{accept}");
    }
}

#[tokio::test]
async fn retry_after_is_given_in_milliseconds() {
    const DATE: &str = "Date: Sun, 06 Nov 1994 08:49:37 GMT";
    for (headers, expected) in [
        (&["Retry-After: 2"][..], Some(2000)),
        (&["Retry-After: Sun, 06 Nov 1994 08:50:37 GMT", DATE], Some(60_000)),
        (&["Retry-After: Sunday, 06-Nov-94 08:49:38 GMT", DATE], Some(1000)),
        (&["Retry-After: Sun Nov  6 08:49:37 1994"], Some(0)),
        (&["Retry-After: 18446744073709551615"], Some(u64::MAX)),
        (&["Retry-After: -1"], None),
        (&["Retry-After: soon"], None),
        (&[], None),
    ] {
        let fault = get(answer(429, headers, ""), "").await.unwrap_err();
        assert_eq!(fault.data().get("retryAfter").cloned(), expected.map(Value::from), "{headers:?}");
    }
}

#[tokio::test]
async fn gzip_is_asked_for_and_decoded() {
    let mut server = Server::always(answer(200, &["Content-Encoding: gzip"], gzip(b"[1]")));
    assert_eq!(http(&server.origin, "").await.unwrap().get("json"), Some(&value("[1]")));
    assert_eq!(server.request().await.header("accept-encoding"), ["gzip"]);
}

#[tokio::test]
async fn an_answer_that_has_no_body_may_describe_one() {
    for (method, head) in [
        ("HEAD", "200 \r\nContent-Length: 9000000000"),
        ("HEAD", "200 \r\nContent-Length: 20\r\nContent-Encoding: gzip"),
        ("GET", "304 \r\nContent-Length: 9000000000\r\nContent-Encoding: gzip"),
        ("GET", "204 \r\nContent-Encoding: gzip"),
    ] {
        let results = get(format!("HTTP/1.1 {head}\r\n\r\n"), &format!(r#""method": "{method}""#)).await;
        assert_eq!(results.unwrap().get("body"), Some(&"".into()), "{head}");
    }
}

#[tokio::test]
async fn a_declared_length_over_the_limit_is_refused_before_the_body() {
    let fault =
        get(format!("HTTP/1.1 200 \r\nContent-Length: {}\r\n\r\n", 64 * MIB + 1), "").await.unwrap_err();
    assert_eq!(fault.code(), "tooLarge");
    assert!(fault.message().ends_with("an answer of 67108865 bytes is over the limit of 64 MiB"), "{fault}");
}

#[tokio::test]
async fn a_body_is_counted_as_it_comes_and_after_decompression() {
    let chunk = [format!("{MIB:x}\r\n").as_bytes(), &vec![0; MIB], b"\r\n"].concat();
    let unfinished = Server::start(None, move |_, out| {
        out.write_all(b"HTTP/1.1 200 \r\nTransfer-Encoding: chunked\r\n\r\n")?;
        (0..65).try_for_each(|_| out.write_all(&chunk))
    });
    let bomb = Server::always(answer(200, &["Content-Encoding: gzip"], gzip(&vec![0; 65 * MIB])));
    for mut server in [unfinished, bomb] {
        let fault = http(&server.origin, "").await.unwrap_err();
        assert_eq!(fault.code(), "tooLarge");
        assert!(fault.message().contains("at least 67") && fault.message().ends_with("64 MiB"), "{fault}");
        server.sees_a_connection_close().await;
    }
}

#[tokio::test]
async fn a_body_at_the_limit_comes_whole() {
    let results = get(answer(200, &[], vec![b'a'; 64 * MIB]), "").await.unwrap();
    assert_eq!(results.get("body").and_then(Value::as_str).map(str::len), Some(64 * MIB));
    results.check_limits().unwrap();
}
