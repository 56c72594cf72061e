//! HTTPS.

use std::path::Path;
use std::sync::Arc;

use rustls::ServerConfig;
use rustls::pki_types::pem::{self, PemObject};
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::TlsAcceptor;
use weir_model::settings::Tls;

use crate::StartError;

pub(crate) fn acceptor(root: &Path, files: &Tls) -> Result<TlsAcceptor, StartError> {
    let (certificate, key) = (root.join(files.certificate.as_str()), root.join(files.key.as_str()));
    let chain = read_chain(&certificate).map_err(StartError::at("read a certificate from", &certificate))?;
    let private = PrivateKeyDer::from_pem_file(&key).map_err(StartError::at("read a key from", &key))?;
    let mut config = ServerConfig::builder_with_provider(weir_services::tls_provider().into())
        .with_safe_default_protocol_versions()
        .and_then(|builder| builder.with_no_client_auth().with_single_cert(chain, private))
        .map_err(StartError::at("use the certificate with the key in", &key))?;
    config.alpn_protocols = vec![b"http/1.1".to_vec()];
    Ok(Arc::new(config).into())
}

fn read_chain(path: &Path) -> Result<Vec<CertificateDer<'static>>, pem::Error> {
    let chain = CertificateDer::pem_file_iter(path)?.collect::<Result<Vec<_>, _>>()?;
    if chain.is_empty() { Err(pem::Error::NoItemsFound) } else { Ok(chain) }
}
