//! `system.http:ReadPages`

use std::sync::atomic::{AtomicUsize, Ordering};

use weir_model::{Order, Session};
use weir_services::{Request, Services};
use weir_value::{Object, Result, Value};

use crate::apis::api;
use crate::server::{Server, answer};
use crate::{finish, http_input, perform, request};

const READ: &str = "system.http:ReadPages";

fn input(members: &str) -> Object {
    let mut input = http_input("/p", members);
    input.insert("connection", "api");
    input
}

/// Each page is what asks for it (the target, then any body), its `Link` header and its body.
fn serving(pages: &'static [(&str, &str, &str)]) -> Server {
    Server::start(None, move |seen, out| {
        let asked = format!("{}{}", seen.target, String::from_utf8_lossy(&seen.body));
        out.write_all(&match pages.iter().find(|(known, ..)| *known == asked) {
            Some((_, link, body)) => answer(200, &[&format!("Link: {link}")], body),
            None => answer(404, &[], asked),
        })
    })
}

async fn read(services: &Services, members: &str, position: &Value) -> Result<Value> {
    let session = Some(Session { id: 1, position: position.clone(), order: Order::Read });
    finish(services.perform(Request { session, ..request(READ, input(members)) })).await
}

#[tokio::test]
async fn each_way_of_paging_gives_every_item_and_goes_on_from_any_position() {
    let cases: [(&str, &[_]); _] = [
        (
            r#""query": {"n": 2}"#,
            &[
                ("/p?n=2", "<p?b>; rel=next", "[1, 2]"),
                ("/p?b", "</q>; rel=next", "[]"),
                ("/q", "</p>; rel=prev", "[3]"),
            ],
        ),
        (
            r#""items": "json.v", "next": "json['@next']""#,
            &[("/p", "", r#"{"v": [1, 2], "@next": "?b"}"#), ("/p?b", "", r#"{"v": [3]}"#)],
        ),
        (
            r#""items": "json.v", "by": "cursor", "next": "json.c""#,
            &[
                ("/p", "", r#"{"v": [1], "c": 9007199254740993001}"#),
                ("/p?cursor=9007199254740993001", "", r#"{"v": [2], "c": "a&b"}"#),
                ("/p?cursor=a%26b", "", r#"{"v": [3], "c": ""}"#),
            ],
        ),
        (
            r#""items": "json.v", "by": "cursor", "next": "json.v[-1]", "more": "json.more", "method": "POST", "data": {"q": 1}, "parameter": "data.at.after""#,
            &[
                (r#"/p{"q":1}"#, "", r#"{"v": [1, 2], "more": true}"#),
                (r#"/p{"q":1,"at":{"after":2}}"#, "", r#"{"v": [3], "more": false}"#),
            ],
        ),
        (
            r#""by": "page""#,
            &[("/p?page=1", "", "[1, 2]"), ("/p?page=2", "", "[3]"), ("/p?page=3", "", "[]")],
        ),
        (
            r#""by": "page", "query": {"page": "0"}, "more": "len(json) == 2""#,
            &[("/p?page=0", "", "[1, 2]"), ("/p?page=1", "", "[3]")],
        ),
        (
            r#""by": "offset", "parameter": "skip""#,
            &[("/p?skip=0", "", "[1, 2]"), ("/p?skip=2", "", "[3]"), ("/p?skip=3", "", "[]")],
        ),
    ];
    for (members, pages) in cases {
        let mut server = serving(pages);
        let all = perform(&api(&server.origin, ""), READ, input(members)).await.unwrap();
        assert_eq!(
            (all.to_string(), server.requests().len()),
            (r#"{"records":[1,2,3]}"#.into(), pages.len())
        );

        let (mut position, mut items) = (Value::Null, Vec::new());
        for number in 1..=pages.len() {
            let page = read(&api(&server.origin, ""), members, &position).await.unwrap();
            items.extend(page.get("chunks").unwrap().items().flat_map(Value::items).cloned());
            assert_eq!(page.get("done").unwrap().is_true(), number == pages.len(), "{members}");
            position = page.get("position").into();
        }
        assert_eq!(Value::from(items).to_string(), "[1,2,3]");
    }
}

#[tokio::test]
async fn pages_that_make_no_sense_fail_by_name() {
    let cases: [(&str, &[_], &str); _] = [
        ("", &[("/p", "", "{}")], "`items` must find a list, and found an object"),
        (
            "",
            &[("/p", "<a>; rel=next", "[1]"), ("/a", "<b>; rel=next", "[2]"), ("/b", "<p>; rel=next", "[3]")],
            "in a circle",
        ),
        (
            r#""by": "page""#,
            &[("/p?page=1", "", "[1]"), ("/p?page=2", "", "[1]")],
            "is `parameter` what the server calls it?",
        ),
        (r#""more": "true""#, &[("/p", "", "[1]")], "nothing leads to it"),
        (r#""by": "cursor""#, &[], "needs `next`"),
        (r#""by": "pages""#, &[], "`by` must be"),
        (r#""items": "json.""#, &[], "`items` is not an expression"),
        (r#""next": "body.next""#, &[], "`next` sees only `status`, `headers` and `json`, not `body`"),
        (r#""more": "len(json) == size""#, &[], "not `size`"),
        (r#""more": "len(json) == $$.vars.size""#, &[], "not `$$.vars`"),
    ];
    for (members, pages, expected) in cases {
        let fault = perform(&api(&serving(pages).origin, ""), READ, input(members)).await.unwrap_err();
        assert!(fault.message().contains(expected), "{fault}");
    }
    let mut doubled = input(r#""by": "page""#);
    doubled.insert("url", "/p?size=5&page=2");
    let fault = perform(&api(&serving(&[]).origin, ""), READ, doubled).await.unwrap_err();
    assert!(fault.message().contains("`page` is the paging parameter"), "{fault}");
}

#[tokio::test]
async fn a_link_takes_no_credentials_elsewhere_and_none_into_its_position() {
    let mut other = Server::ok();
    let away = other.origin.clone();
    let mut server = Server::start(None, move |seen, out| {
        let next = if seen.target.contains("more") { away.clone() } else { format!("{}&more", seen.target) };
        out.write_all(&answer(200, &[&format!("Link: <{next}>; rel=next")], "[1]"))
    });
    let services = api(&server.origin, "auth: {type: apiKey, key: s3cret-key, query: key}");
    let position = Value::from(read(&services, "", Value::NULL).await.unwrap().get("position"));
    assert_eq!(position.get("at").unwrap().as_str(), Some(&*server.url("/p?more")));
    let fault = read(&services, "", &position).await.unwrap_err();
    assert!(fault.code() == "http.paging" && fault.message().contains(&other.origin), "{fault}");
    assert_eq!(server.requests()[1].target, "/p?more&key=s3cret-key");
    assert!(other.requests().is_empty());
}

#[tokio::test]
async fn a_page_is_tried_again_only_while_that_can_help() {
    for (statuses, pause, outcome, requests) in [
        (&[429, 503, 200][..], 0, "ok", 3),
        (&[503, 503, 503, 200], 0, "http.503", 3),
        (&[404, 200], 0, "http.404", 1),
        (&[503, 200], 3600, "http.503", 1),
    ] {
        let count = AtomicUsize::new(0);
        let mut server = Server::start(None, move |_, out| {
            out.write_all(&answer(
                statuses[count.fetch_add(1, Ordering::Relaxed)],
                &[&format!("Retry-After: {pause}")],
                "[]",
            ))
        });
        let ended = perform(&api(&server.origin, ""), READ, input(r#""retries": 2"#)).await;
        assert_eq!(ended.as_ref().map_or_else(|fault| fault.code().as_str(), |_| "ok"), outcome);
        assert_eq!(server.requests().len(), requests);
    }
}
