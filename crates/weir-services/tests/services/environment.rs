//! Root certificates and proxies. They come from the environment, so each call runs in a child process.

use std::env;
use std::process::Command;
use std::sync::Arc;

use rustls::ServerConfig;
use tempfile::NamedTempFile;

use crate::http;
use crate::server::{Server, answer};

/// Asserts that a GET of `url`, with just these `variables` set, has `expected` in its outcome.
fn assert_outcome(url: &str, variables: &[(&str, &str)], expected: &str) {
    let output = Command::new(env::current_exe().unwrap())
        .args(["--ignored", "--exact", "environment::the_child_gets_the_expected_outcome"])
        .env_clear()
        .envs(variables.iter().copied().chain([("WEIR_TEST_URL", url), ("WEIR_TEST_EXPECTED", expected)]))
        .output()
        .unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(report.contains("ok. 1 passed"), "{report}");
}

#[tokio::test]
#[ignore = "the other tests here run it, each in its own environment"]
async fn the_child_gets_the_expected_outcome() {
    let [url, expected] = ["WEIR_TEST_URL", "WEIR_TEST_EXPECTED"].map(|name| env::var(name).unwrap());
    let outcome = http(&url, "").await.map_or_else(|fault| fault.to_string(), |results| results.to_string());
    assert!(outcome.contains(&expected), "{outcome}");
}

/// A server with a new self-signed certificate for `name`, and a file that holds the certificate.
fn tls_server(name: &str) -> (Server, NamedTempFile) {
    let identity = rcgen::generate_simple_self_signed([name.into()]).unwrap();
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, identity.cert.pem()).unwrap();
    #[expect(deprecated, reason = "ring is the only provider in the build")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let config = ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(vec![identity.cert.into()], identity.signing_key.into())
        .unwrap();
    (Server::start(Some(Arc::new(config)), |_, out| out.write_all(&answer(200, &[], "private"))), file)
}

#[tokio::test]
async fn an_unknown_certificate_is_refused() {
    let (mut server, _) = tls_server("127.0.0.1");
    let fault = http(&server.origin, "").await.unwrap_err();
    assert_eq!(fault.code(), "connection");
    assert!(fault.message().contains("cannot connect: invalid peer certificate"), "{fault}");
    assert!(server.requests().is_empty());
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "other systems keep their roots elsewhere")]
fn a_trusted_certificate_is_accepted_for_its_own_name_only() {
    for (name, expected) in [("127.0.0.1", r#""body":"private""#), ("other.test", "not valid for name")] {
        let (server, roots) = tls_server(name);
        assert_outcome(&server.origin, &[("SSL_CERT_FILE", roots.path().to_str().unwrap())], expected);
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "other systems keep their roots elsewhere")]
fn a_system_without_roots_is_told_so() {
    let roots = NamedTempFile::new().unwrap();
    let variables = [("SSL_CERT_FILE", roots.path().to_str().unwrap())];
    assert_outcome(&tls_server("127.0.0.1").0.origin, &variables, "No CA certificates");
}

#[test]
fn the_proxy_variables_are_obeyed() {
    let (server, mut proxy) = (Server::ok(), Server::always(answer(200, &[], "proxied")));
    let url = server.url("/orders");
    assert_outcome(&url, &[("HTTP_PROXY", &proxy.origin)], r#""body":"proxied""#);
    assert_outcome(&url, &[("HTTP_PROXY", &proxy.origin), ("NO_PROXY", "127.0.0.1")], r#""body":"done""#);
    assert_eq!(proxy.requests().into_iter().map(|seen| seen.target).collect::<Vec<_>>(), [url]);
}
