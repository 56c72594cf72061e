//! Reading URLs, and judging a server's certificate.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::path::Path;
use std::sync::Arc;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, IsCa, KeyPair};
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ServerConfig, ServerConnection};
use weir_postgres::{Database, tls_provider};

#[test]
fn a_url_is_read_as_libpq_reads_it() {
    for (url, shown, password) in [
        ("postgresql://u:p%2F%27%5C@localhost/db", "postgres://u@localhost:5432/db", r"p/'\"),
        ("postgres://u:a@b@127.0.0.1:1,[::1]/d%20b", "postgres://u@127.0.0.1:1,[::1]:5432/d b", "a@b"),
        ("postgres:///db?host=/run/pg&port=7&user=u&password=a+b\n", "postgres://u@/run/pg:7/db", "a+b"),
    ] {
        let mut database = Database::from_url(url, Path::new("")).unwrap();
        assert_eq!(database.to_string(), shown);
        assert_eq!(database.config_mut().get_password(), Some(password.as_bytes()));
    }
}

#[test]
fn a_mistake_is_named_without_the_password() {
    for (url, expected) in [
        ("mysql://u:secret@h/db", "must start with"),
        ("postgres://u:secret/1@h/db", "write `/` as %2F"),
        ("postgres://u:secret?a=1@h/db", "a port is not a number"),
        ("postgres://u:1?secret@h/db", "has no `=`"),
        ("postgres://u:secret%ff@h/db", "%25"),
        ("postgres://u:secret@h/db?sslmod=require", "unknown option `sslmod`"),
        ("postgres://u:secret@h/db?sslmode=on", "must be disable"),
        ("postgres://u:secret@h/db?sslmode=verify-ca", "without a file"),
        ("postgres://u:secret@h/db?sslrootcert=missing.pem", "missing.pem"),
        ("postgres://u:secret@localhost/db?sslcert=a.pem", "need each other"),
        ("postgres://u:secret@/db?host=a,b,c&port=1,2", "3 hosts and 2 ports"),
    ] {
        let message = Database::from_url(url, Path::new("")).unwrap_err().to_string();
        assert!(message.contains(expected) && !message.contains("secret"), "{url}: {message}");
    }
}

/// Says whether a client with this query gets through the handshake.
async fn shakes_hands(chain: CertificateDer<'static>, key: &KeyPair, query: &str, folder: &Path) -> bool {
    let builder = ServerConfig::builder_with_provider(tls_provider().into());
    let builder = builder.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    let config = builder.with_single_cert(vec![chain], PrivateKeyDer::try_from(key.serialize_der()).unwrap());
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("postgres://u@{}/db?{query}", listener.local_addr().unwrap());
    let server = std::thread::spawn(move || {
        let (mut socket, _) = listener.accept().unwrap();
        socket.read_exact(&mut [0; 8]).and_then(|()| socket.write_all(b"S")).unwrap();
        ServerConnection::new(Arc::new(config.unwrap())).unwrap().complete_io(&mut socket).is_ok()
    });
    assert!(Database::from_url(&url, folder).unwrap().connect().await.is_err());
    server.join().unwrap()
}

#[tokio::test]
async fn a_certificate_is_checked_as_far_as_the_mode_says() {
    let folder = tempfile::tempdir().unwrap();
    let authority = |file: &str| {
        let mut parameters = CertificateParams::new(["127.0.0.1".into()]).unwrap();
        parameters.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        let issuer = CertifiedIssuer::self_signed(parameters, KeyPair::generate().unwrap()).unwrap();
        std::fs::write(folder.path().join(file), issuer.pem()).unwrap();
        issuer
    };
    let (ours, _, key) = (authority("ours.pem"), authority("other.pem"), KeyPair::generate().unwrap());
    for (name, query, expected) in [
        ("127.0.0.1", "sslrootcert=ours.pem", true),
        ("127.0.0.1", "sslrootcert=other.pem", false),
        ("elsewhere", "sslrootcert=ours.pem", false),
        ("elsewhere", "sslrootcert=ours.pem&sslmode=verify-ca", true),
        ("elsewhere", "sslrootcert=other.pem&sslmode=require", false),
        ("elsewhere", "sslmode=require", true),
    ] {
        let signed = CertificateParams::new([name.into()]).unwrap().signed_by(&key, &ours).unwrap();
        assert_eq!(shakes_hands(signed.into(), &key, query, folder.path()).await, expected, "{name} {query}");
    }
    assert!(shakes_hands(ours.der().clone(), ours.key(), "sslrootcert=ours.pem", folder.path()).await);
}
