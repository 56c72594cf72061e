//! What a server receives for a given input, and what is refused before anything is sent.

use weir_services::Reply;
use weir_value::{Bytes, Object};

use crate::server::{Seen, Server};
use crate::{http, http_input, perform, request, services};

async fn sent(target: &str, members: &str) -> Seen {
    let mut server = Server::ok();
    http(&server.url(target), members).await.unwrap();
    server.request().await
}

#[tokio::test]
async fn data_is_sent_as_its_type_and_the_content_type_say() {
    let exact = r#"{"id":1234567890123456789,"big":123456789012345678901234567890,"price":7.69}"#;
    let form = "application/x-www-form-urlencoded; charset=utf-8";
    for (data, declared, body, content_type) in [
        (exact, None, exact, "application/json"),
        ("[1, null]", None, "[1,null]", "application/json"),
        ("0.10", Some("application/vnd.api+json"), "0.1", "application/vnd.api+json"),
        (r#""é ${x}\n""#, None, "é ${x}\n", "text/plain; charset=utf-8"),
        (r#""<a/>""#, Some("text/xml"), "<a/>", "text/xml"),
        (r#"{"a b": "1&c=+", "n": [1, 2], "none": null}"#, Some(form), "a%20b=1%26c%3D%2B&n=1&n=2", form),
    ] {
        let declared = weir_value::Value::from(declared);
        let input = format!(r#""method": "put", "data": {data}, "headers": {{"Content-Type": {declared}}}"#);
        let seen = sent("/", &input).await;
        assert_eq!((&*seen.method, &*String::from_utf8_lossy(&seen.body)), ("PUT", body));
        assert_eq!(seen.header("content-type"), [content_type]);
    }
}

#[tokio::test]
async fn bytes_are_sent_unchanged() {
    let mut server = Server::ok();
    let mut input = http_input(&server.origin, r#""method": "POST""#);
    input.insert("data", Bytes::from([0, 255, 13, 10]));
    perform(&services(), "system.http:Request", input).await.unwrap();
    assert_eq!(server.request().await.body, [0, 255, 13, 10]);
}

#[tokio::test]
async fn a_post_without_data_declares_its_length() {
    assert_eq!(sent("/", r#""method": "POST""#).await.header("content-length"), ["0"]);
}

#[tokio::test]
async fn the_method_is_get_unless_given() {
    let mut server = Server::ok();
    for service in ["system.http:Request", "system.http:Get"] {
        perform(&services(), service, http_input(&server.origin, "")).await.unwrap();
        let seen = server.request().await;
        assert_eq!((&*seen.method, &*seen.body), ("GET", &[][..]));
    }
}

#[tokio::test]
async fn text_in_a_query_stays_text() {
    for (target, query, expected) in [
        ("/", r#"{"q": "a&b=c #+%é"}"#, "/?q=a%26b%3Dc%20%23%2B%25%C3%A9"),
        ("/?a=1#part", r#"{"b": [true, null, 1234567890123456789]}"#, "/?a=1&b=true&b=1234567890123456789"),
        ("/", r#"{"none": null, "empty": []}"#, "/"),
        ("/?", r#"{"blank": ""}"#, "/?blank="),
    ] {
        assert_eq!(sent(target, &format!(r#""query": {query}"#)).await.target, expected);
    }
}

#[tokio::test]
async fn headers_are_sent_as_text() {
    let seen = sent("/", r#""headers": {"X-N": [1, "é"], "X-None": null, "User-Agent": "mine"}"#).await;
    assert_eq!(seen.header("x-n"), ["1", "é"]);
    assert_eq!(seen.header("user-agent"), ["mine"]);
    assert!(seen.header("x-none").is_empty());
}

#[tokio::test]
async fn credentials_become_one_header() {
    let mut server = Server::ok();
    for (userinfo, input, name, expected) in [
        (
            "",
            r#""auth": {"type": "basic", "username": "ada", "password": 12}"#,
            "authorization",
            "Basic YWRhOjEy",
        ),
        ("", r#""auth": {"type": "Bearer", "token": "t"}"#, "authorization", "Bearer t"),
        ("", r#""auth": {"type": "apikey", "key": "k"}"#, "x-api-key", "k"),
        ("", r#""auth": {"type": "apikey", "key": "k", "header": "K"}, "headers": {"k": "old"}"#, "k", "k"),
        ("ada:%312@", "", "authorization", "Basic YWRhOjEy"),
        ("ada:12@", r#""headers": {"Authorization": "mine"}"#, "authorization", "mine"),
        ("ada:12@", r#""auth": {"type": "bearer", "token": "t"}"#, "authorization", "Bearer t"),
    ] {
        http(&server.origin.replace("//", &format!("//{userinfo}")), input).await.unwrap();
        assert_eq!(server.request().await.header(name), [expected], "{userinfo} {input}");
    }
}

#[test]
fn bad_input_is_refused_at_once_without_quoting_secrets() {
    let server = Server::ok();
    let multipart = r#""data": {}, "headers": {"content-type": "multipart/form-data"}"#;
    let with_url = [
        (r#""method": "GET /""#, "`method` must be"),
        (r#""timeout": 0"#, "more than 0 seconds"),
        (r#""timeout": -1"#, "more than 0 seconds"),
        (r#""accept": [404, "4x"]"#, r#"not the text "4x""#),
        (r#""accept": 42"#, "not the number 42"),
        (r#""query": {"a": {"b": "SECRET"}}"#, "`query.a` holds an object"),
        (r#""headers": {"X": "SECRET\r\nY: 1"}"#, "`X` holds a line break"),
        (r#""headers": {"X Y": "SECRET"}"#, "not a valid header name"),
        (r#""data": "abc", "headers": {"Content-Length": 2}"#, "the body's 3 bytes"),
        (r#""headers": {"Transfer-Encoding": "chunked"}"#, "Transfer-Encoding"),
        (multipart, "cannot be sent as multipart/form-data"),
        (r#""auth": {"token": "SECRET"}"#, "basic, bearer or apikey"),
        (r#""auth": {"type": "bearer", "token": null}"#, "needs a `token`"),
        (r#""auth": {"type": "bearer", "token": ["SECRET"]}"#, "`auth.token` must be text"),
        (r#""auth": {"type": "bearer", "token": "SECRET\n"}"#, "holds a line break"),
        (r#""auth": {"type": "basic", "user": "SECRET"}"#, "`username` and `password`, not `user`"),
        (r#""auth": {"type": "basic", "username": "a:SECRET"}"#, "colon"),
    ];
    let urls = [
        ("/orders?key=SECRET".into(), "relative URL"),
        (server.origin.replace("http://", "ftp://ada:SECRET@"), "other schemes"),
        (server.origin.replace("http://", "SECRET:word@"), "other schemes"),
        ("http://ada:SECRET@127.0.0.1:99999".into(), "invalid port"),
    ];
    let with_url = with_url.map(|(members, cause)| (http_input(&server.origin, members), cause));
    for (input, cause) in with_url.into_iter().chain(urls.map(|(url, cause)| (http_input(&url, ""), cause))) {
        let Reply::Now(Err(fault)) = services().perform(request("system.http:Request", input)) else {
            panic!("not refused: {cause}");
        };
        assert_eq!(fault.code(), "input");
        assert!(fault.message().contains(cause), "{fault}");
        assert!(!fault.message().to_uppercase().contains("SECRET"), "{fault}");
    }
}

#[tokio::test]
async fn a_flood_of_headers_is_refused() {
    let server = Server::ok();
    let mut input = http_input(&server.origin, "");
    input.insert("headers", (0..40_000).map(|n| (format!("x-{n}"), n)).collect::<Object>());
    let fault = perform(&services(), "system.http:Get", input).await.unwrap_err();
    assert_eq!(fault.to_string(), "tooLarge: 40000 headers are over the limit of 1000");
}

#[tokio::test]
async fn an_overlong_address_is_refused_briefly() {
    let fault = http(&Server::ok().url(&"/a".repeat(40_000)), "").await.unwrap_err();
    assert_eq!(fault.code(), "tooLarge");
    assert!(fault.message().len() < 200);
}
