//! What `sslmode` and the certificates in a URL come to.

use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{
    CryptoProvider, WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature,
};
use rustls::pki_types::pem::{self, PemObject};
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};
use tokio_postgres::config::SslMode;

use crate::url::Address;

/// The one source of cryptography for TLS, in both directions.
pub fn tls_provider() -> CryptoProvider {
    #[expect(deprecated, reason = "ring has no post-quantum key exchange, but aws-lc is a large C build")]
    rustls::crypto::ring::default_provider()
}

/// The values of `sslmode`, from the weakest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Security {
    Disable,
    Prefer,
    Require,
    VerifyCa,
    VerifyFull,
}

impl FromStr for Security {
    type Err = &'static str;

    fn from_str(mode: &str) -> Result<Self, Self::Err> {
        Ok(match mode {
            "disable" => Self::Disable,
            "allow" | "prefer" => Self::Prefer,
            "require" => Self::Require,
            "verify-ca" => Self::VerifyCa,
            "verify-full" => Self::VerifyFull,
            _ => return Err("`sslmode` must be disable, allow, prefer, require, verify-ca or verify-full"),
        })
    }
}

impl Security {
    pub(crate) fn ssl_mode(self) -> SslMode {
        match self {
            Self::Disable => SslMode::Disable,
            Self::Prefer => SslMode::Prefer,
            Self::Require | Self::VerifyCa | Self::VerifyFull => SslMode::Require,
        }
    }
}

#[derive(Default)]
pub(crate) struct TlsSettings {
    pub security: Option<Security>,
    /// A file, or `system`.
    pub roots: Option<String>,
    pub certificate: Option<String>,
    pub key: Option<String>,
}

impl TlsSettings {
    pub(crate) fn security_for(&self, address: &Address) -> Security {
        match (self.security, &self.roots) {
            _ if address.is_socket() => Security::Disable,
            (Some(Security::Require), Some(_)) => Security::VerifyCa,
            (Some(given), _) => given,
            (None, None) if address.is_loopback() => Security::Prefer,
            (None, _) => Security::VerifyFull,
        }
    }

    pub(crate) fn client_config(&self, security: Security, folder: &Path) -> Result<ClientConfig, String> {
        let provider = Arc::new(tls_provider());
        let verifier = self.verifier(security, folder, &provider)?;
        let builder = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
        let builder = builder.map_err(|error| error.to_string())?.dangerous();
        let builder = builder.with_custom_certificate_verifier(verifier);
        let mut config = match (&self.certificate, &self.key) {
            (None, None) => builder.with_no_client_auth(),
            (Some(certificate), Some(key)) => {
                let chain = read_certificates("sslcert", &folder.join(certificate))?;
                let path = folder.join(key);
                let key = PrivateKeyDer::from_pem_file(&path).map_err(unreadable("sslkey", &path))?;
                let config = builder.with_client_auth_cert(chain, key);
                config.map_err(|error| format!("`sslkey` does not go with `sslcert`: {error}"))?
            }
            _ => return Err("`sslcert` and `sslkey` need each other".into()),
        };
        config.alpn_protocols = vec![b"postgresql".to_vec()];
        Ok(config)
    }

    fn verifier(
        &self,
        security: Security,
        folder: &Path,
        provider: &Arc<CryptoProvider>,
    ) -> Result<Arc<dyn ServerCertVerifier>, String> {
        let certificates = match (security, self.roots.as_deref().filter(|&roots| roots != "system")) {
            (Security::VerifyCa | Security::VerifyFull, Some(file)) => {
                read_certificates("sslrootcert", &folder.join(file))?
            }
            (Security::VerifyFull, None) => {
                let system = rustls_platform_verifier::Verifier::new(Arc::clone(provider));
                return Ok(Arc::new(system.map_err(|error| format!("name an `sslrootcert`: {error}"))?));
            }
            // Anybody can get a certificate from a public authority, so only its name would prove something.
            (Security::VerifyCa, None) => {
                return Err("without a file as `sslrootcert`, only `sslmode=verify-full` can verify".into());
            }
            _ => Vec::new(),
        };
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(certificates.iter().cloned());
        let algorithms = provider.signature_verification_algorithms;
        Ok(Arc::new(Verifier { security, certificates, roots, algorithms }))
    }
}

fn read_certificates(parameter: &str, path: &Path) -> Result<Vec<CertificateDer<'static>>, String> {
    let read = || {
        let all = CertificateDer::pem_file_iter(path)?.collect::<Result<Vec<_>, _>>()?;
        if all.is_empty() { Err(pem::Error::NoItemsFound) } else { Ok(all) }
    };
    read().map_err(unreadable(parameter, path))
}

fn unreadable(parameter: &str, path: &Path) -> impl FnOnce(pem::Error) -> String {
    move |error| format!("`{parameter}` needs a PEM file, and {} is none: {error}", path.display())
}

/// Checks as much as the mode asks for.
#[derive(Debug)]
struct Verifier {
    security: Security,
    certificates: Vec<CertificateDer<'static>>,
    roots: RootCertStore,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        let parsed = ParsedCertificate::try_from(certificate)?;
        // A self-signed certificate is trusted by naming it, though it may call itself an authority.
        if self.security >= Security::VerifyCa && !self.certificates.contains(certificate) {
            let (roots, algorithms) = (&self.roots, self.algorithms.all);
            verify_server_cert_signed_by_trust_anchor(&parsed, roots, intermediates, now, algorithms)?;
        }
        if self.security == Security::VerifyFull {
            verify_server_name(&parsed, name)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls12_signature(message, certificate, signed, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls13_signature(message, certificate, signed, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
