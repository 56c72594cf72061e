//! Connections of type `http`: what they send, where they send it, and what they keep out of answers.

use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, IsCa, KeyPair};
use rustls::server::WebPkiClientVerifier;
use rustls::{RootCertStore, ServerConfig};
use weir_model::Dropped;
use weir_services::{Services, tls_provider};
use weir_testbed::Relay;
use weir_value::{Result, Value};

use crate::server::{Server, answer};
use crate::{connected, connected_in, finish, http_input, perform, request, services};

const SECRET: &str = "s3cret/k+y=0123";
const BEARER: &str = "auth: {type: bearer, token: s3cret/k+y=0123}";

/// With the connection `api`, which has these further `keys`.
pub(crate) fn api(base: &str, keys: &str) -> Services {
    connected(&format!("api: {{type: http, baseUrl: '{base}', {keys}}}"))
}

pub(crate) async fn call(services: &Services, url: &str, members: &str) -> Result<Value> {
    let mut input = http_input(url, members);
    input.insert("connection", "api");
    perform(services, "system.http:Request", input).await
}

#[tokio::test]
async fn each_login_is_sent_in_its_own_way() {
    let mut server = Server::ok();
    for (keys, header, value, target) in [
        ("auth: {type: basic, username: ada, password: pw}", "authorization", "Basic YWRhOnB3", "/a?n=1"),
        ("auth: {type: basic, username: key}", "authorization", "Basic a2V5Og==", "/a?n=1"),
        ("auth: {type: bearer, token: abc}", "authorization", "Bearer abc", "/a?n=1"),
        ("auth: {type: apiKey, key: abc}", "x-api-key", "abc", "/a?n=1"),
        ("auth: {type: apiKey, key: abc, header: Token}", "token", "abc", "/a?n=1"),
        ("auth: {type: apiKey, key: a&b, query: key}", "x-own", "call", "/a?n=1&key=a%26b"),
        ("headers: {X-Own: fixed, X-Team: ops}, query: {n: 2, v: 3}", "x-team", "ops", "/a?n=1&v=3"),
    ] {
        call(&api(&server.origin, keys), "/a?n=1", r#""headers": {"X-Own": "call"}"#).await.unwrap();
        let seen = server.request().await;
        assert_eq!((seen.header(header), seen.header("x-own")), (vec![value], vec!["call"]), "{keys}");
        assert_eq!(seen.target, target);
    }
}

#[tokio::test]
async fn an_address_stays_at_the_origin_of_the_base() {
    let (mut server, mut other) = (Server::ok(), Server::ok());
    let services = api(&server.url("/v1"), BEARER);
    let beside = other.origin.replace("http:", "");
    for (url, target) in [
        ("", "/v1"),
        ("?a=../b", "/v1?a=../b"),
        ("a.b/..c", "/v1/a.b/..c"),
        ("/a", "/v1/a"),
        ("@x/a", "/v1/@x/a"),
        (&beside, &format!("/v1{beside}")),
        (&server.url("/v2"), "/v2"),
    ] {
        call(&services, url, "").await.unwrap();
        assert_eq!(server.request().await.target, target);
    }
    let climbing = ["..", "/a/../b", "/a/%2E%2e", r"a\..\b", "/.\t./b", "/..%2Fb", "/..;/b", "/./b"];
    let elsewhere =
        [other.origin.clone(), other.origin.to_uppercase(), server.origin.replace("http:", "https:")];
    for url in climbing.into_iter().chain(elsewhere.iter().map(String::as_str)) {
        let fault = call(&services, url, "").await.unwrap_err();
        assert!(
            fault.code() == "input" && fault.message().starts_with("connection `api`: `url`"),
            "{url}: {fault}"
        );
    }
    let own = call(&services, "/", r#""auth": {"type": "bearer", "token": "x"}"#).await.unwrap_err();
    assert!(own.message().contains("no credentials of its own"), "{own}");
    assert!(server.requests().is_empty() && other.requests().is_empty());
}

#[tokio::test]
async fn a_redirect_takes_credentials_along_only_until_it_leaves_the_origin() {
    let redirect = |to: &str| answer(302, &[&format!("Location: {to}")], "");
    let mut other =
        Server::start(None, move |seen, out| out.write_all(&redirect(&seen.target["/?back=".len()..])));
    let away = other.origin.clone();
    let mut server = Server::start(None, move |seen, out| {
        let (path, query) = seen.target.split_once('?').unwrap_or((&seen.target, ""));
        out.write_all(&match path {
            "/first" => redirect("/second"),
            "/second" => redirect(&format!("{away}/?back=http://{}/last&{query}", seen.header("host")[0])),
            _ => answer(200, &[], ""),
        })
    });
    let keys = "auth: {type: apiKey, key: s3cret/k+y=0123, query: key}, headers: {X-Team: ops}";
    call(&api(&server.origin, keys), "/first", "").await.unwrap();
    let sent = |server: &mut Server| -> Vec<_> {
        server
            .requests()
            .iter()
            .map(|seen| (seen.target.contains("s3cret"), seen.header("x-team").len()))
            .collect()
    };
    assert_eq!(sent(&mut server), [(true, 1), (true, 1), (false, 0)]);
    assert_eq!(sent(&mut other), [(false, 0)]);
}

#[tokio::test]
async fn an_echoed_secret_is_in_no_result_and_no_error() {
    let server = Server::start(None, |seen, out| {
        let echo = format!("{} {}", seen.header("authorization").concat(), seen.target);
        let (status, body) = match &seen.target[..2] {
            "/j" => (200, format!(r#"{{"echo": "{}"}}"#, echo.replace('/', r"\/")).into_bytes()),
            "/w" => (200, format!("\u{feff}{echo}").encode_utf16().flat_map(u16::to_le_bytes).collect()),
            "/b" => (200, BASE64_STANDARD.encode(&echo).into_bytes()),
            _ => (400, echo.clone().into_bytes()),
        };
        out.write_all(&answer(status, &[&format!("X-Echo: {echo}")], body))
    });
    for keys in [BEARER, "auth: {type: apiKey, key: s3cret/k+y=0123, query: key}"] {
        for url in ["/json", "/wide", "/base64", "/error"] {
            let (shown, bytes) = match call(&api(&server.origin, keys), url, "").await {
                Ok(results) => {
                    (results.to_string(), results.get("responseBytes").unwrap().to_text().unwrap())
                }
                Err(fault) => (format!("{fault} {}", fault.data()), "".into()),
            };
            let shown =
                shown + &String::from_utf8_lossy(&BASE64_STANDARD.decode(&*bytes).unwrap()).replace('\0', "");
            assert!(shown.matches("[secret]").count() >= 2 && !shown.contains("s3cret"), "{url}: {shown}");
        }
    }
}

#[tokio::test]
async fn a_key_in_a_base_that_is_kept_out_of_the_settings_is_not_echoed() {
    let server = Server::start(None, |seen, out| {
        out.write_all(&answer(if seen.target.contains("/gone") { 404 } else { 200 }, &[], &seen.target))
    });
    let project = tempfile::tempdir().unwrap();
    let base = server.url("/hooks/T01/s3cret-path?v=2016-06-01&sig=s3cret%2Fin-the-query");
    std::fs::write(project.path().join("base"), base).unwrap();
    let services = connected_in(project.path(), "api: {type: http, baseUrl: {file: base}}");

    let fault = call(&services, "/gone", "").await.unwrap_err();
    assert_eq!(fault.data().get("body").unwrap().as_str(), Some("[secret]/gone?v=2016-06-01&sig=[secret]"));
    let results = call(&services, "", "").await.unwrap();
    assert_eq!(
        results.get("body").unwrap().as_str(),
        Some("/hooks/T01/s3cret-path?v=2016-06-01&sig=[secret]")
    );
}

#[tokio::test]
async fn results_that_a_step_drops_are_not_made_but_an_error_has_all() {
    for (status, expected) in [(200, &["status", "json"][..]), (500, &["status", "body", "json", "headers"])]
    {
        let server = Server::always(answer(status, &[], "[1]"));
        let mut request = request("system.http:Get", http_input(&server.origin, ""));
        request.dropped = Dropped::of(request.service.results, |name| name == "json");
        let made = finish(services().perform(request)).await.unwrap_or_else(|fault| fault.data().clone());
        assert_eq!(made.as_object().unwrap().keys().map(|name| name.as_str()).collect::<Vec<_>>(), expected);
    }
}

#[tokio::test]
async fn json_stays_json_when_a_secret_is_a_number_in_it() {
    let server = Server::always(answer(200, &[], r#"{"pin": 12345678, "id": 9007199254740993001}"#));
    let results = call(&api(&server.origin, "auth: {type: apiKey, key: 12345678}"), "", "").await.unwrap();
    assert_eq!(results.get("json").unwrap().to_string(), r#"{"pin":"[secret]","id":9007199254740993001}"#);
}

#[tokio::test]
async fn a_server_that_is_down_slow_or_refuses_the_login_is_named_and_can_be_tried_again() {
    let is_welcome = Arc::new(AtomicBool::new(false));
    let welcome = Arc::clone(&is_welcome);
    let server = Server::start(None, move |_, out| {
        out.write_all(&answer(if welcome.load(Ordering::Relaxed) { 200 } else { 401 }, &[], ""))
    });
    let relay = Relay::to(server.origin["http://".len()..].parse().unwrap());
    let base = format!("http://{}", relay.address());
    let services = api(&base, BEARER);
    let failure = async |members| call(&services, "/a", members).await.unwrap_err().to_string();

    assert_eq!(
        failure("").await,
        format!("http.401: connection `api`: GET {base}/a: the server answered 401 Unauthorized")
    );
    let tested = services.connections().test("api").await.unwrap_err().to_string();
    assert!(tested.starts_with("http.401: connection `api`: HEAD") && !tested.contains(SECRET), "{tested}");
    relay.stall();
    let slow = failure(r#""timeout": 0.05"#).await;
    assert_eq!(slow, format!("timeout: connection `api`: GET {base}/a: no complete answer within 50ms"));
    relay.go_down();
    let down = failure("").await;
    assert!(down.starts_with(&format!("connection: connection `api`: GET {base}/a: ")), "{down}");

    relay.recover();
    is_welcome.store(true, Ordering::Relaxed);
    call(&services, "/a", "").await.unwrap();
    assert_eq!(services.connections().test("api").await.unwrap(), format!("HEAD {base}/ answered 200 OK"));
}

#[tokio::test]
async fn a_pause_that_one_call_is_told_of_keeps_the_next_from_being_sent() {
    let mut server = Server::always(answer(429, &["Retry-After: 600"], ""));
    let services = api(&server.origin, "");
    for _ in 0..2 {
        let fault = call(&services, "", "").await.unwrap_err();
        let pause = fault.data().get("retryAfter").unwrap().to_duration().unwrap();
        assert!(fault.code() == "http.429" && pause > Duration::from_secs(500), "{fault}");
    }
    assert_eq!(server.requests().len(), 1);
}

#[tokio::test]
async fn a_proxy_gets_the_request_and_its_own_login_which_it_cannot_echo() {
    let mut server = Server::ok();
    let mut proxy = Server::start(None, |seen, out| {
        out.write_all(&answer(200, &[], seen.header("proxy-authorization")[0]))
    });
    let keys = format!("proxy: '{}'", proxy.origin.replace("//", "//ada:proxy-password@"));
    let results = call(&api(&server.origin, &keys), "/a", "").await.unwrap();
    let seen = proxy.request().await;
    assert_eq!(seen.target, server.url("/a"));
    assert_eq!(
        seen.header("proxy-authorization"),
        [format!("Basic {}", BASE64_STANDARD.encode("ada:proxy-password"))]
    );
    assert!(results.get("body").unwrap().to_string().contains("[secret]") && server.requests().is_empty());
}

#[tokio::test]
async fn a_client_certificate_is_shown_to_its_own_origin_alone() {
    let mut parameters = CertificateParams::default();
    parameters.distinguished_name.push(rcgen::DnType::CommonName, "authority");
    parameters.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    let authority = CertifiedIssuer::self_signed(parameters, KeyPair::generate().unwrap()).unwrap();
    let issue = || {
        let key = KeyPair::generate().unwrap();
        (CertificateParams::new(["127.0.0.1".to_owned()]).unwrap().signed_by(&key, &authority).unwrap(), key)
    };
    let demanding = |bytes: Vec<u8>| {
        let (mut roots, provider, (certificate, key)) =
            (RootCertStore::empty(), Arc::new(tls_provider()), issue());
        roots.add(authority.der().clone()).unwrap();
        let verifier =
            WebPkiClientVerifier::builder_with_provider(roots.into(), provider.clone()).build().unwrap();
        let config =
            ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions().unwrap();
        let config =
            config.with_client_cert_verifier(verifier).with_single_cert(vec![certificate.into()], key.into());
        Server::start(Some(Arc::new(config.unwrap())), move |_, out: &mut dyn Write| out.write_all(&bytes))
    };
    let mut other = demanding(answer(200, &[], ""));
    let mut server = demanding(answer(302, &[&format!("Location: {}", other.origin)], ""));
    let (certificate, key) = issue();
    let trusting = format!("ca: {:?}", authority.pem());
    let identified =
        format!("tls: {{{trusting}, certificate: {:?}, key: {:?}}}", certificate.pem(), key.serialize_pem());

    call(&api(&other.origin, &identified), "", "").await.unwrap();
    assert_eq!(other.requests().len(), 1);
    for (keys, reaching_first) in [("", 0), (&*format!("tls: {{{trusting}}}"), 0), (&identified, 1)] {
        assert_eq!(call(&api(&server.origin, keys), "", "").await.unwrap_err().code(), "connection");
        assert_eq!((server.requests().len(), other.requests().len()), (reaching_first, 0));
    }
}

#[tokio::test]
async fn a_mistake_in_the_settings_is_named() {
    let server = Server::ok();
    for (keys, expected) in [
        ("tls: {ca: ca.pem}", "`tls.ca` holds no PEM certificate; for a file, write `{file: PATH}`"),
        ("tls: {key: k}", "`tls.certificate` and `tls.key` go together"),
        ("tls: {certificate: c, key: k}", "`tls` cannot be used"),
        ("proxy: 'socks5://127.0.0.1'", "`proxy` must be a whole http:// or https:// address"),
        ("auth: {type: apiKey, key: k, header: a, query: b}", "either `header` or `query`"),
        ("auth: {type: bearer, token: \"a\\nb\"}", "holds a line break"),
    ] {
        let fault = call(&api(&server.origin, keys), "", "").await.unwrap_err();
        assert!(
            fault.message().starts_with("connection `api`: ") && fault.message().contains(expected),
            "{fault}"
        );
    }
}
