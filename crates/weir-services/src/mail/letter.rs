//! From a call's input to the bytes of a mail.

use lettre::Address;
use lettre::address::Envelope;
use lettre::message::header::{Cc, ReplyTo, To};
use lettre::message::{Mailbox, Mailboxes, MessageBuilder, MultiPart, SinglePart};
use weir_value::{Fault, Object, Result, Text, Value, text};

use super::attachment::Attachment;
use super::headers::{header, mailbox};

/// Those that have inputs of their own, or that say how the body is to be read.
const RESERVED: [&str; 8] = ["from", "to", "cc", "bcc", "reply-to", "subject", "message-id", "mime-version"];
/// With the `@` and a domain, it still fits a line.
const LONGEST_ID: usize = 200;

pub(super) struct Letter {
    pub id: Text,
    pub envelope: Envelope,
    head: MessageBuilder,
    text: Option<String>,
    html: Option<String>,
}

impl Letter {
    pub(super) fn read(input: &Object, key: &str, default_sender: Option<&Mailbox>) -> Result<Self> {
        let text_of = |name| input.get(name).and_then(Value::as_str);
        let list = |name| -> Result<Vec<_>> {
            input.get(name).unwrap_or(Value::NULL).items().map(|written| mailbox(name, written)).collect()
        };
        let (to, cc, bcc, reply_to) = (list("to")?, list("cc")?, list("bcc")?, list("replyTo")?);
        let sender = input.get("from").map(|written| mailbox("from", written)).transpose()?;
        let sender = sender.or_else(|| default_sender.cloned());
        let sender =
            sender.ok_or_else(|| Fault::input("neither the step nor the connection has a `from`"))?;
        let recipients = [&to, &cc, &bcc].into_iter().flatten().map(|recipient| recipient.email.clone());
        let envelope = Envelope::new(Some(sender.email.clone()), recipients.collect())
            .map_err(|_| Fault::input("the mail has no recipient in `to`, `cc` or `bcc`"))?;
        let id = message_id(text_of("id").unwrap_or(key), &sender.email)?;

        let mut head = MessageBuilder::new().envelope(envelope.clone()).from(sender);
        let named = |mailboxes: Vec<Mailbox>| (!mailboxes.is_empty()).then(|| Mailboxes::from(mailboxes));
        head = named(to).map(To::from).into_iter().fold(head, MessageBuilder::header);
        head = named(cc).map(Cc::from).into_iter().fold(head, MessageBuilder::header);
        head = named(reply_to).map(ReplyTo::from).into_iter().fold(head, MessageBuilder::header);
        head = head.raw_header(header("Subject", text_of("subject").unwrap_or_default())?);
        for (name, value) in
            input.get("headers").and_then(Value::as_object).into_iter().flat_map(Object::iter)
        {
            let lower = name.to_ascii_lowercase();
            if RESERVED.contains(&lower.as_str()) || lower.starts_with("content-t") {
                return Err(Fault::input(text!("`{name}` cannot be set in `headers`")));
            }
            if !value.is_null() {
                head = head.raw_header(header(name, &value.to_text()?)?);
            }
        }
        let (text, html) = (text_of("text").map(String::from), text_of("html").map(String::from));
        Ok(Self { head: head.message_id(Some(id.to_string())), id, envelope, text, html })
    }

    pub(super) fn compose(self, attachments: Vec<Attachment>) -> Result<Vec<u8>> {
        let body = match (self.text, self.html) {
            (Some(text), Some(html)) => Body::Both(MultiPart::alternative_plain_html(text, html)),
            (None, Some(html)) => Body::One(SinglePart::html(html)),
            (text, None) => Body::One(SinglePart::plain(text.unwrap_or_default())),
        };
        let mail = match body {
            Body::One(part) if attachments.is_empty() => self.head.singlepart(part),
            Body::Both(parts) if attachments.is_empty() => self.head.multipart(parts),
            Body::One(part) => self.head.multipart(attach(MultiPart::mixed().singlepart(part), attachments)),
            Body::Both(parts) => {
                self.head.multipart(attach(MultiPart::mixed().multipart(parts), attachments))
            }
        };
        mail.map(|mail| mail.formatted())
            .map_err(|error| Fault::input(text!("cannot write the mail: {error}")))
    }
}

enum Body {
    One(SinglePart),
    Both(MultiPart),
}

fn attach(body: MultiPart, attachments: Vec<Attachment>) -> MultiPart {
    attachments.into_iter().map(Attachment::encode).fold(body, MultiPart::singlepart)
}

fn message_id(own: &str, sender: &Address) -> Result<Text> {
    let is_atom = |part: &str| {
        !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_+".contains(&byte))
    };
    if own.len() > LONGEST_ID || !own.split('.').all(is_atom) {
        return Err(Fault::input(text!(
            "`id` may have up to {LONGEST_ID} letters, digits, `-`, `_` and `+`, with dots between them"
        )));
    }
    let domain = Some(sender.domain()).filter(|domain| domain.is_ascii()).unwrap_or("weir.invalid");
    Ok(text!("<{own}@{domain}>"))
}
