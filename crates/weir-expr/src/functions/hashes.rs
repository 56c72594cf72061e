//! Hashes, HMAC, and a comparison fit for signatures.

use hmac::{EagerHash, Hmac, KeyInit, Mac};
use md5::Md5;
use sha1::Sha1;
use sha2::{Digest, Sha256, Sha384, Sha512};
use subtle::ConstantTimeEq;
use weir_value::{Result, Value};

use super::encodings::Encoding;
use crate::call::Call;
use crate::function::Body::Plain;
use crate::{Category, Function};

pub(super) const CATEGORY: Category = Category {
    title: "Hashes and signatures",
    introduction: "`algorithm` is `md5`, `sha1`, `sha256`, `sha384` or `sha512`. `encoding` is `hex` (the \
        default), `base64`, `base64url` or `bytes`. `data` and `key` are bytes, or text, which counts as its \
        UTF-8.

Webhook signatures, to compare with the header by `secureEquals`:

| Sender | Signature |
| --- | --- |
| GitHub | `concat('sha256=', hmac('sha256', secret, body))` |
| Stripe | `hmac('sha256', secret, concat(timestamp, '.', body))` |
| Standard Webhooks | `hmac('sha256', bytes(after(secret, 'whsec_'), 'base64'), concat(id, '.', timestamp, '.', body), 'base64')` |",
    functions: &[
        Function {
            signature: "hash(algorithm, data, encoding?)",
            summary: "The hash of the data.",
            examples: &[
                ("hash('md5', 'abc')", r#""900150983cd24fb0d6963f7d28e17f72""#),
                ("hash('sha256', 'abc', 'base64')", r#""ungWv48Bz+pBQUDeXa4iI7ADYaOWF3qctBD/YfIAFa0=""#),
            ],
            body: Plain(|call| encode(call, 2, &(call.choice(0, &ALGORITHMS)?.hash)(&call.bytes(1)?))),
        },
        Function {
            signature: "hmac(algorithm, key, data, encoding?)",
            summary: "The HMAC of the data. An empty key is refused, so a secret that is missing signs nothing.",
            examples: &[("hmac('sha1', 'key', 'abc')", r#""4fd0b215276ef12f2b3e4c8ecac2811498b656fc""#)],
            body: Plain(|call| match call.bytes(1)? {
                key if key.is_empty() => Err(call.wrong(1, "at least one byte")),
                key => encode(call, 3, &(call.choice(0, &ALGORITHMS)?.hmac)(&key, &call.bytes(2)?)),
            }),
        },
        Function {
            signature: "secureEquals(data, other)",
            summary: "Whether the two are the same and not empty, in a time that depends only on their lengths.",
            examples: &[("secureEquals('abc', 'abc')", "true"), ("secureEquals(null, '')", "false")],
            body: Plain(|call| {
                let (data, other) = (call.bytes(0)?, call.bytes(1)?);
                Ok((!data.is_empty() && bool::from(data.ct_eq(&other))).into())
            }),
        },
    ],
};

#[derive(Clone, Copy)]
struct Algorithm {
    hash: fn(&[u8]) -> Vec<u8>,
    hmac: fn(&[u8], &[u8]) -> Vec<u8>,
}

const ALGORITHMS: [(&str, Algorithm); 5] = [
    ("md5", algorithm::<Md5>()),
    ("sha1", algorithm::<Sha1>()),
    ("sha256", algorithm::<Sha256>()),
    ("sha384", algorithm::<Sha384>()),
    ("sha512", algorithm::<Sha512>()),
];

const fn algorithm<D: Digest + EagerHash>() -> Algorithm {
    Algorithm {
        hash: |data| D::digest(data).to_vec(),
        hmac: |key, data| {
            let mac = Hmac::<D>::new_from_slice(key).expect("HMAC takes a key of any length");
            mac.chain_update(data).finalize().into_bytes().to_vec()
        },
    }
}

fn encode(call: &Call<'_>, position: usize, digest: &[u8]) -> Result<Value> {
    let encoding = call.optional(position, |call, at| call.choice(at, &Encoding::NAMES))?;
    encoding.unwrap_or(Encoding::Hex).write(digest)
}
