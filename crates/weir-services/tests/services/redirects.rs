//! What follows a redirect, and what stays behind.

use crate::http;
use crate::server::{Server, answer};

const CREDENTIALS: &str = r#""auth": {"type": "apikey", "key": "SECRET", "header": "X-Key"},
    "headers": {"Cookie": "SECRET", "X-Signature": "SECRET", "Referer": "SECRET", "Accept": "text/csv"}"#;

/// Redirects `/STATUS/LOCATION` as it says, and answers 200 to any other path.
fn redirector() -> Server {
    Server::start(None, |seen, out| {
        let path = seen.target.split('?').next().unwrap();
        out.write_all(&match path[1..].split_once('/') {
            Some((status, to)) => answer(status.parse().unwrap(), &[&format!("Location: {to}")], ""),
            None => answer(200, &[], ""),
        })
    })
}

#[tokio::test]
async fn the_status_decides_the_next_method() {
    let mut server = redirector();
    for (status, method, next, body) in [
        (301, "POST", "POST", "x"),
        (302, "POST", "GET", ""),
        (302, "PUT", "PUT", "x"),
        (303, "PUT", "GET", ""),
        (303, "HEAD", "HEAD", ""),
        (307, "POST", "POST", "x"),
        (308, "PATCH", "PATCH", "x"),
    ] {
        let input = format!(r#""method": "{method}", "data": "x""#);
        http(&server.url(&format!("/{status}//end")), &input).await.unwrap();
        let seen = server.requests().pop().unwrap();
        assert_eq!((&*seen.method, &*seen.target, &*seen.body), (next, "/end", body.as_bytes()));
        assert_eq!(seen.header("content-type").is_empty(), body.is_empty());
    }
}

#[tokio::test]
async fn credentials_follow_within_the_origin() {
    let mut server = redirector();
    http(&server.url("/302//end").replacen("//", "//ada:12@", 1), CREDENTIALS).await.unwrap();
    let [first, second] = server.requests().try_into().unwrap();
    assert_eq!(second.header("authorization"), ["Basic YWRhOjEy"]);
    assert_eq!(second.header("x-key"), ["SECRET"]);
    assert_eq!(second.headers.len(), first.headers.len());
}

#[tokio::test]
async fn credentials_never_reach_another_origin_nor_return_from_one() {
    let (mut home, mut other) = (redirector(), redirector());
    let with_userinfo = |url: String| url.replacen("//", "//ada:SECRET@", 1);
    for status in [301, 302, 303, 307, 308] {
        let away = with_userinfo(other.url(&format!("/302/{}", home.url("/end"))));
        http(&with_userinfo(home.url(&format!("/{status}/{away}?key=SECRET"))), CREDENTIALS).await.unwrap();
        for seen in [other.request().await, home.requests().pop().unwrap()] {
            let mut names: Vec<_> = seen.headers.iter().map(|(name, _)| name).collect();
            names.sort();
            assert_eq!(names, ["accept", "accept-encoding", "host", "user-agent"]);
            assert_eq!(seen.header("accept"), ["text/csv"]);
            assert!(!format!("{seen:?}").contains("SECRET"), "{seen:?}");
        }
    }
}

#[tokio::test]
async fn a_body_never_reaches_another_origin() {
    let (home, mut other) = (redirector(), Server::ok());
    for (status, method) in [(307, "POST"), (308, "POST"), (301, "POST"), (302, "GET")] {
        let url = home.url(&format!("/{status}/{}", other.origin));
        let input = format!(r#""method": "{method}", "data": "SECRET""#);
        let fault = http(&url, &input).await.unwrap_err();
        assert_eq!(*fault.code(), format!("http.{status}"));
        assert!(fault.message().ends_with(&format!("another origin, {}", other.origin)), "{fault}");

        let accepted = http(&url, &format!(r#"{input}, "accept": "3xx""#)).await.unwrap();
        assert_eq!(accepted.get("headers").unwrap().get("location"), Some(&other.origin.as_str().into()));
    }
    assert!(other.requests().is_empty());

    http(&home.url(&format!("/303/{}", other.origin)), r#""method": "POST", "data": "SECRET""#)
        .await
        .unwrap();
    assert_eq!(other.request().await.body, b"");
}

#[tokio::test]
async fn ten_redirects_are_followed_and_no_more() {
    let mut server = redirector();
    http(&server.url(&format!("{}/end", "/302/".repeat(10))), "").await.unwrap();
    assert_eq!(server.requests().len(), 11);

    let fault = http(&server.url(&format!("{}/end", "/302/".repeat(11))), "").await.unwrap_err();
    assert!(fault.code() == "http.302" && fault.message().contains("10 redirects"), "{fault}");
    assert_eq!(server.requests().len(), 11);
}

#[tokio::test]
async fn only_http_addresses_are_followed() {
    let server = redirector();
    for location in [server.origin.replace("http", "ftp"), "data:,text".into(), "http://[".into()] {
        let fault = http(&server.url(&format!("/302/{location}")), "").await.unwrap_err();
        assert!(fault.message().ends_with("not an http or https address"), "{fault}");
    }
}

#[tokio::test]
async fn an_overlong_location_is_not_followed() {
    let location = format!("Location: {}", "/a".repeat(40_000));
    let fault = http(&Server::always(answer(302, &[&location], "")).origin, "").await.unwrap_err();
    assert!(fault.code() == "http.302" && fault.message().ends_with("over the limit of 65534"), "{fault}");
}

#[tokio::test]
async fn a_redirect_without_a_location_is_the_answer() {
    let results = http(&Server::always(answer(302, &[], "")).origin, "").await.unwrap();
    assert_eq!(results.get("status"), Some(&302.into()));
}
