//! `type: webhook`

use weir_value::text;

use super::Given;
use crate::record::{choice, record};
use crate::{Code, Field, Name, Node, OneOrMore, Period, Report, Shape, Spanned};

record! {
    /// Somebody who calls a trigger, and how their requests are told from a stranger's. See
    /// [Webhooks](webhooks.md).
    pub struct Webhook {
        /// How they sign a request, or which credential they send.
        required "scheme" => scheme: Spanned<WebhookScheme>,
        /// The key, token or password. Of a list, any one will do, so that it can be replaced without a gap.
        required "secret" => secret: OneOrMore<Given>,
        /// How far a signed timestamp may be from the server's clock. Default: `5m`.
        optional "tolerance" => tolerance: Option<Period>,
        /// `basic`: the user's name.
        optional "username" => username: Option<Given>,
        /// `hmac`: the header with the signature. `apiKey`: the one with the key. Default: `X-API-Key`.
        optional "header" => header: Option<Name>,
        /// `apiKey`: the query's parameter with the key, for a sender that can set no header.
        optional "query" => query: Option<Name>,
        /// `hmac`: Default: `sha256`.
        optional "algorithm" => algorithm: Option<HmacAlgorithm>,
        /// `hmac`: how the signature is written. Default: `hex`.
        optional "encoding" => encoding: Option<HmacEncoding>,
        /// `hmac`: what stands before it in the header, such as `sha256=`.
        optional "prefix" => prefix: Option<Name>,
        /// `hmac`: what is signed. `{body}` is the body, and any other `{name}` a header. Default: `{body}`.
        optional "signed" => signed: Option<Name>,
        /// `hmac`: the signed header that says when the request was sent, in seconds since 1970.
        optional "timestamp" => timestamp: Option<Name>,
    }
}

choice! {
    pub enum WebhookScheme: "a scheme" {
        Standard = "standard", Svix = "svix", GitHub = "github", Stripe = "stripe", Hmac = "hmac",
        Bearer = "bearer", Basic = "basic", ApiKey = "apiKey",
    }
    pub enum HmacAlgorithm: "an algorithm" { Sha256 = "sha256", Sha1 = "sha1", Sha512 = "sha512", }
    pub enum HmacEncoding: "an encoding" { Hex = "hex", Base64 = "base64", }
}

/// A part of what is signed.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum SignedPart<'a> {
    Text(&'a str),
    Body,
    Header(&'a str),
}

impl<'a> SignedPart<'a> {
    /// `None` if a brace has no partner.
    pub fn all_in(signed: &'a str) -> Option<Vec<Self>> {
        let mut pieces = signed.split('{');
        let mut parts = Vec::from_iter(pieces.next().map(Self::Text));
        for piece in pieces {
            let (name, text) = piece.split_once('}').filter(|(name, _)| is_header(name))?;
            parts.extend([if name == "body" { Self::Body } else { Self::Header(name) }, Self::Text(text)]);
        }
        Some(parts)
    }
}

impl WebhookScheme {
    /// The key that it cannot do without, and its other keys.
    fn keys(self) -> (Option<&'static str>, &'static [&'static str]) {
        match self {
            Self::Standard | Self::Svix | Self::Stripe => (None, &["tolerance"]),
            Self::GitHub | Self::Bearer => (None, &[]),
            Self::Hmac => {
                (Some("header"), &["algorithm", "encoding", "prefix", "signed", "timestamp", "tolerance"])
            }
            Self::Basic => (Some("username"), &[]),
            Self::ApiKey => (None, &["header", "query"]),
        }
    }
}

impl Webhook {
    /// What can be wrong beyond the kinds of its values.
    pub(crate) fn check(&self, report: &mut Report) {
        let Spanned { value: scheme, span } = self.scheme;
        if span.is_nowhere() {
            return;
        }
        let (members, (needed, others)) = (self.write_members(), scheme.keys());
        let is_own =
            |key: &str| matches!(key, "scheme" | "secret") || needed == Some(key) || others.contains(&key);
        for (key, value) in members.iter().filter(|(key, _)| !is_own(key)) {
            let at = if value.span.is_nowhere() { span } else { value.span };
            report.add(Code::UnknownKey, at, text!("the scheme `{}` has no `{key}`", scheme.word()));
        }
        if let Some(needed) = needed.filter(|needed| members.iter().all(|(key, _)| key.value != *needed)) {
            report.add(Code::MissingKey, span, text!("the scheme `{}` needs `{needed}`", scheme.word()));
        }
        if let (Some(_), Some(query)) = (&self.header, &self.query) {
            report.add(Code::Conflict, query.span, "the key is either in a `header` or in the `query`");
        }
        for header in self.header.iter().chain(&self.timestamp).filter(|name| !is_header(name)) {
            report.add(Code::WrongValue, header.span, text!("`{header}` is not the name of a header"));
        }
        if scheme == WebhookScheme::Hmac {
            self.check_signed(report);
        }
    }

    /// Whatever is not signed can be changed by anybody who has seen one request.
    fn check_signed(&self, report: &mut Report) {
        let parts = self.signed.as_ref().and_then(|signed| SignedPart::all_in(signed)).unwrap_or_default();
        if let Some(signed) = self.signed.as_ref().filter(|_| !parts.contains(&SignedPart::Body)) {
            report
                .add(Code::WrongValue, signed.span, "expected text with `{body}`, and headers as `{name}`")
                .hint("such as `v0:{X-Request-Timestamp}:{body}`");
        }
        let is_signed = |header: &str| {
            parts
                .iter()
                .any(|part| matches!(part, SignedPart::Header(name) if name.eq_ignore_ascii_case(header)))
        };
        match &self.timestamp {
            Some(header) if !is_signed(header) => {
                let message = text!("a timestamp proves nothing unless `signed` has `{{{header}}}`");
                report.add(Code::Conflict, header.span, message);
            }
            None if self.tolerance.is_some() => {
                report.add(Code::MissingKey, self.scheme.span, "`tolerance` needs a `timestamp`");
            }
            _ => {}
        }
    }
}

fn is_header(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
}

/// It stands nowhere if it could not be read, and then says nothing about the other keys.
impl Field for Spanned<WebhookScheme> {
    fn shape() -> Shape {
        WebhookScheme::shape()
    }

    fn read(node: &Node, report: &mut Report) -> Self {
        let scheme = WebhookScheme::read(node, report);
        let is_known = node.spelling().is_some_and(|word| word.value == scheme.word());
        if is_known { Self::new(scheme, node.span) } else { Self::default() }
    }

    fn write(&self) -> Node {
        self.value.write()
    }
}
