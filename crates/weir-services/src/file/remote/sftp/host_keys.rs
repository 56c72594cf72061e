//! The keys by which a server is known.

use russh::keys::ssh_key::Fingerprint;
use russh::keys::{Algorithm, HashAlg, PublicKey, parse_public_key_base64};
use weir_value::{Fault, Result, code, text};

#[derive(Clone, Default)]
pub(super) struct HostKeys {
    fingerprints: Vec<Fingerprint>,
    algorithms: Vec<Algorithm>,
}

impl HostKeys {
    /// Each line is a public key, a fingerprint, or a line of what `ssh-keyscan` prints.
    pub(super) fn parse(written: &str) -> Result<Self> {
        let wrong = |cause| Fault::new(code::CONNECTION, text!("`hostKey` {cause}"));
        let (mut keys, mut host) = (Self::default(), None);
        for line in written.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#')) {
            let words: Vec<_> = line.split_whitespace().collect();
            let key = words
                .iter()
                .enumerate()
                .find_map(|(at, word)| Some((at, parse_public_key_base64(word).ok()?)));
            let fingerprint = words.iter().find_map(|word| word.trim_end_matches('=').parse().ok());
            match (key, fingerprint) {
                // The keys of other hosts, and revoked ones, must not vouch for this one.
                (Some((at @ 2.., _)), _) if at > 2 || *host.get_or_insert(words[0]) != words[0] => {
                    return Err(wrong("must hold the keys of this host alone"));
                }
                (Some((_, key)), _) => {
                    keys.fingerprints.push(key.fingerprint(HashAlg::Sha256));
                    keys.algorithms.push(key.algorithm());
                }
                (None, Some(fingerprint)) => keys.fingerprints.push(fingerprint),
                (None, None) => {
                    return Err(wrong("is neither a key such as `ssh-ed25519 AAAA...` nor `SHA256:...`"));
                }
            }
        }
        if keys.fingerprints.is_empty() { Err(wrong("holds no key")) } else { Ok(keys) }
    }

    pub(super) fn contain(&self, key: &PublicKey) -> bool {
        self.fingerprints.contains(&key.fingerprint(HashAlg::Sha256))
    }

    /// A server has a key for each of several algorithms, and shows the first that is asked for.
    pub(super) fn have(&self, algorithm: &Algorithm) -> bool {
        let is_rsa = |algorithm: &Algorithm| matches!(algorithm, Algorithm::Rsa { .. });
        self.algorithms.iter().any(|known| known == algorithm || is_rsa(known) && is_rsa(algorithm))
    }
}
