//! The links by which people answer a run's questions.
//!
//! A link names a run, a question and its expiry, and is signed with a key that the store keeps for all nodes.
//! The question and its one answer are documents of the run, and go when it does.

use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;
use weir_engine::Signal;
use weir_model::Trigger;
use weir_services::{Question, Reply};
use weir_store::{Addressee, Document, Posted, RunId};
use weir_value::{Fault, Object, Result, Text, Time, Value, encode, object, text};

use super::journal::Journal;
use super::messages::Envelope;
use super::{Host, Refusal};

const KEY_ENTRY: &str = "key of links";
const SIGNATURE_BYTES: usize = 16;

/// One whose signature is right.
#[derive(Debug, Clone, Copy)]
pub struct Link {
    run: RunId,
    number: u64,
    pub expires: Time,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Standing {
    Open(Question),
    /// With the data of the signal.
    Answered(Question, Value),
    Expired,
    /// The run has ended without the answer.
    Closed,
}

impl Link {
    fn claim(self) -> Text {
        text!("{}.{:x}.{:x}", self.run, self.number, self.expires.as_micros())
    }

    fn from_claim(claim: &str) -> Option<Self> {
        let (run, rest) = claim.split_once('.')?;
        let (number, expires) = rest.split_once('.')?;
        Some(Self {
            run: run.parse().ok()?,
            number: u64::from_str_radix(number, 16).ok()?,
            expires: Time::from_micros(i64::from_str_radix(expires, 16).ok()?),
        })
    }
}

impl Host {
    /// The question goes into the run's next commit, and so is there before anybody can get the link.
    pub(super) fn ask(&self, input: Object, journal: Option<&mut Journal>) -> Result<Reply> {
        let question = Question::read(&input)?;
        let journal =
            journal.ok_or_else(|| Fault::input("a link needs a recorded run, and this one is not"))?;
        let server = self.0.policy.public_url.clone().ok_or_else(|| {
            Fault::input("the server listens on all addresses, so links need `server.publicUrl` in weir.yaml")
        })?;
        let (number, expires) = (rand::random::<u64>() >> 16, self.now().after(question.valid_for));
        let claim = Link { run: journal.run(), number, expires }.claim();
        journal.add_document(Document::Question(number), &input.into());
        let host = self.clone();
        Ok(Reply::Later(Box::pin(async move {
            let mac = host.outwait(|| host.mac_of(&claim)).await;
            let signature = hex::encode(&mac.finalize().into_bytes()[..SIGNATURE_BYTES]);
            Ok(Question::results(text!("{server}{}/{claim}.{signature}", Trigger::APPROVALS)))
        })))
    }

    /// `token` is the last segment of a link's path.
    pub async fn verify_link(&self, token: &str) -> Result<Option<Link>, Refusal> {
        let ((claim, written), mut signature) =
            (token.rsplit_once('.').unwrap_or_default(), [0; SIGNATURE_BYTES]);
        let is_genuine = hex::decode_to_slice(written, &mut signature).is_ok()
            && self.mac_of(claim).await?.verify_truncated_left(&signature).is_ok();
        Ok(Link::from_claim(claim).filter(|_| is_genuine))
    }

    pub async fn standing(&self, Link { run, number, expires }: Link) -> Result<Standing, Refusal> {
        if expires <= self.now() {
            return Ok(Standing::Expired);
        }
        // In this order, so that a run which is answered and ends meanwhile is not taken for one that only ended.
        let is_live = self.0.store.summary(run).await?.is_some_and(|run| !run.status.has_ended());
        let answer: Option<Envelope> = self.document(run, Document::Answer(number)).await?;
        let input: Option<Value> = self.document(run, Document::Question(number)).await?;
        let question = input.and_then(|input| Question::read(input.as_object()?).ok());
        Ok(match (question, answer) {
            (Some(question), Some(answer)) => Standing::Answered(question, answer.signal.data),
            (Some(question), None) if is_live => Standing::Open(question),
            _ => Standing::Closed,
        })
    }

    /// Says whether this is the answer that counts.
    pub async fn answer(
        &self,
        link: Link,
        question: Question,
        choice: Text,
        comment: Text,
    ) -> Result<bool, Refusal> {
        let Question { signal, recipient, .. } = question;
        let data = object! {"choice" => choice, "comment" => comment, "recipient" => recipient, "time" => self.now()};
        let letter = encode(&Envelope::around(Signal::new(signal.clone(), data)));
        match self.post(Addressee::Once(link.run, Document::Answer(link.number)), Some(signal), letter).await
        {
            Ok(posted) => Ok(posted != Posted::Repeated),
            Err(Refusal::Conflict(_) | Refusal::NoSuchRun) => Ok(false),
            Err(other) => Err(other),
        }
    }

    async fn mac_of(&self, claim: &str) -> weir_store::Result<Hmac<Sha256>> {
        let establish = || self.0.store.establish(KEY_ENTRY.into(), rand::random::<[u8; 32]>().into());
        let key = self.0.link_key.get_or_try_init(establish).await?;
        Ok(Hmac::<Sha256>::new_from_slice(key).expect("HMAC takes a key of any length").chain_update(claim))
    }
}
