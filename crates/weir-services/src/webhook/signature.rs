//! An HMAC over the body as it came. Each sender's form is one [`Layout`].

use base64::prelude::{BASE64_STANDARD, Engine};
use hmac::{EagerHash, Hmac, KeyInit, Mac};
use reqwest::header::HeaderMap;
use sha1::Sha1;
use sha2::{Sha256, Sha512};
use subtle::{Choice, ConstantTimeEq};
use weir_model::Name;
use weir_model::connection::{HmacAlgorithm, HmacEncoding, SignedPart, Webhook, WebhookScheme};
use weir_value::{Duration, Fault, Result, Text, Time, text};

use super::Verdict;

const TOLERANCE: Duration = Duration::from_mins(5);

pub struct Signature {
    layout: Layout,
    /// One for each secret.
    signers: Vec<Signer>,
    tolerance: Duration,
}

type Signer = Box<dyn Fn(&[&[u8]]) -> Vec<u8> + Send + Sync>;

#[derive(Default)]
struct Layout {
    header: Text,
    /// Between the items of that header, if it may have several.
    separator: Option<char>,
    /// What an item starts with if it is a signature. Those of other versions are passed over.
    prefix: Text,
    encoding: HmacEncoding,
    signed: Vec<Part>,
    timestamp: Option<Part>,
}

#[derive(Clone)]
enum Part {
    Text(Text),
    Body,
    Header(Text),
    /// The rest of the item that starts with this.
    Item(&'static str),
}

impl Layout {
    fn of(declared: &Webhook) -> Self {
        let dot = || Part::Text(".".into());
        match declared.scheme.value {
            WebhookScheme::GitHub => Self {
                header: "X-Hub-Signature-256".into(),
                prefix: "sha256=".into(),
                signed: vec![Part::Body],
                ..Self::default()
            },
            WebhookScheme::Stripe => Self {
                header: "Stripe-Signature".into(),
                separator: Some(','),
                prefix: "v1=".into(),
                encoding: HmacEncoding::Hex,
                signed: vec![Part::Item("t="), dot(), Part::Body],
                timestamp: Some(Part::Item("t=")),
            },
            scheme @ (WebhookScheme::Standard | WebhookScheme::Svix) => {
                let family = if scheme == WebhookScheme::Svix { "svix" } else { "webhook" };
                let [id, timestamp] = ["id", "timestamp"].map(|name| Part::Header(text!("{family}-{name}")));
                Self {
                    header: text!("{family}-signature"),
                    separator: Some(' '),
                    prefix: "v1,".into(),
                    encoding: HmacEncoding::Base64,
                    signed: vec![id, dot(), timestamp.clone(), dot(), Part::Body],
                    timestamp: Some(timestamp),
                }
            }
            _ => Self::as_declared(declared),
        }
    }

    fn as_declared(declared: &Webhook) -> Self {
        let text = |given: &Option<Name>| given.as_ref().map(|given| given.value.clone());
        let part = |part| match part {
            SignedPart::Text(text) => Part::Text(text.into()),
            SignedPart::Body => Part::Body,
            SignedPart::Header(name) => Part::Header(name.into()),
        };
        let signed = declared.signed.as_ref().and_then(|signed| SignedPart::all_in(signed));
        Self {
            header: text(&declared.header).unwrap_or_default(),
            separator: None,
            prefix: text(&declared.prefix).unwrap_or_default(),
            encoding: declared.encoding.unwrap_or_default(),
            signed: signed.unwrap_or_else(|| vec![SignedPart::Body]).into_iter().map(part).collect(),
            timestamp: text(&declared.timestamp).map(Part::Header),
        }
    }

    fn decode(&self, signature: &str) -> Option<Vec<u8>> {
        match self.encoding {
            HmacEncoding::Hex => hex::decode(signature).ok(),
            HmacEncoding::Base64 => BASE64_STANDARD.decode(signature).ok(),
        }
    }
}

impl Signature {
    pub(super) fn new(declared: &Webhook, secrets: &[Text]) -> Result<Self> {
        let signer = match declared.algorithm.unwrap_or_default() {
            HmacAlgorithm::Sha1 => signer::<Sha1>,
            HmacAlgorithm::Sha256 => signer::<Sha256>,
            HmacAlgorithm::Sha512 => signer::<Sha512>,
        };
        let with_secret = |secret: &Text| match declared.scheme.value {
            WebhookScheme::Standard | WebhookScheme::Svix => standard_key(secret).map(signer),
            _ => Ok(signer(secret.as_bytes().into())),
        };
        Ok(Self {
            layout: Layout::of(declared),
            signers: secrets.iter().map(with_secret).collect::<Result<_>>()?,
            tolerance: declared.tolerance.map_or(TOLERANCE, |period| period.0),
        })
    }

    /// The one that carries it.
    pub fn header(&self) -> &str {
        &self.layout.header
    }

    pub fn check(&self, headers: &HeaderMap, body: &[u8], now: Time) -> Verdict {
        let Self { layout, signers, tolerance } = self;
        let header = |name: &Text| {
            headers
                .get(name.as_str())
                .ok_or_else(|| text!("the request is not signed: it has no header `{name}`"))
        };
        let written = header(&layout.header)?.to_str().unwrap_or_default();
        let items = || written.split(|character| Some(character) == layout.separator).map(str::trim);
        let mut resolved = Vec::with_capacity(layout.signed.len() + 1);
        for part in layout.signed.iter().chain(&layout.timestamp) {
            resolved.push(match part {
                Part::Text(text) => text.as_bytes(),
                Part::Body => body,
                Part::Header(name) => header(name)?.as_bytes(),
                Part::Item(start) => {
                    items().find_map(|item| item.strip_prefix(start)).unwrap_or_default().as_bytes()
                }
            });
        }
        let (signed, timestamp) = resolved.split_at(layout.signed.len());
        let offered: Vec<_> =
            items().filter_map(|item| layout.decode(item.strip_prefix(&*layout.prefix)?)).collect();
        let mut matches = Choice::from(0);
        for expected in signers.iter().map(|sign| sign(signed)) {
            offered.iter().for_each(|offered| matches |= offered.ct_eq(&expected));
        }
        if !bool::from(matches) {
            return Err(text!("the signature in `{}` does not fit the body and the secret", layout.header));
        }
        let is_fresh = |sent: Time| now.since(sent).max(sent.since(now)) <= *tolerance;
        timestamp.iter().all(|written| read_seconds(written).is_some_and(is_fresh)).ok_or_else(|| {
            text!("the signed timestamp is not within {} seconds of the server's clock", tolerance.as_secs())
        })
    }
}

fn signer<D: EagerHash + 'static>(key: Vec<u8>) -> Signer {
    Box::new(move |parts| {
        let mac = Hmac::<D>::new_from_slice(&key).expect("HMAC takes a key of any length");
        parts.iter().fold(mac, Mac::chain_update).finalize().into_bytes().to_vec()
    })
}

fn standard_key(secret: &str) -> Result<Vec<u8>> {
    let secret = secret.trim();
    let key = BASE64_STANDARD.decode(secret.strip_prefix("whsec_").unwrap_or(secret));
    let unfit = || Fault::input("its `secret` must be base64, with or without `whsec_` before it");
    key.ok().filter(|key| !key.is_empty()).ok_or_else(unfit)
}

fn read_seconds(written: &[u8]) -> Option<Time> {
    Some(Time::default().after(Duration::from_secs(str::from_utf8(written).ok()?.parse().ok()?)))
}
