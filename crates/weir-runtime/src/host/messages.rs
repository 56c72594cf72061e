//! Messages that come through a flow's trigger. Each finds its run by key, or starts one.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use weir_engine::{Event, Signal};
use weir_store::{Addressee, Keys, Letter, Opening, Posted, RunId};
use weir_value::{Duration, Object, Text, Value, encode, text};

use super::inspection::CONTINUE;
use super::lookout::Lookout;
use super::records::decode;
use super::{Answer, Host, Launch, Refusal, Until};
use crate::Version;

pub struct Message {
    pub version: Arc<Version>,
    /// The position of its trigger.
    pub trigger: usize,
    pub data: Value,
    /// Members of `$$.trigger`, if it starts a run.
    pub origin: Object,
    /// For a request: how long its sender waits. A run that has not taken it by then never will.
    pub patience: Option<Duration>,
}

/// What a letter holds.
#[derive(Serialize, Deserialize)]
pub(super) struct Envelope {
    pub signal: Signal,
    /// If it may start a run: the version, and `$$.trigger`.
    start: Option<(Text, Value)>,
}

impl Envelope {
    pub(super) fn around(signal: Signal) -> Self {
        Self { signal, start: None }
    }
}

pub(super) fn open_letter(
    signal: Option<Text>,
    data: &[u8],
    subscription: Option<u64>,
) -> Result<Event, rmp_serde::decode::Error> {
    Ok(match signal {
        None => Event::CancelRequested,
        Some(name) if name == CONTINUE => Event::Continued(rmp_serde::from_slice(data)?),
        Some(name) => {
            Event::Signalled(Signal { name, subscription, ..rmp_serde::from_slice::<Envelope>(data)?.signal })
        }
    })
}

impl Host {
    /// Returns when the message is recorded or, for a request, answered. A request has no answer if its
    /// patience runs out, or the host stops.
    pub async fn send(&self, message: Message) -> Result<Option<Answer>, Refusal> {
        let Message { version, trigger, data, mut origin, patience } = message;
        let now = self.now();
        let declared = &version.file().flow.triggers[trigger];
        let found = version.program().keys_of(trigger, &data, Lookout::new(None).moment(now));
        let keys = found.iter().filter_map(|(name, key)| Some((name, key.as_ref().ok()?)));
        origin.insert("keys", keys.clone().collect::<Object>());
        let keys: Vec<_> = keys.map(|(_, key)| key.clone()).collect();
        if let Some((_, Err(failure))) = found.first().filter(|_| keys.is_empty() && !declared.start) {
            return Err(Refusal::Input(failure.clone()));
        }
        // It needs only to be unique, and waiting for it is then like waiting for a run.
        let request = patience.map(|_| RunId::new(now, rand::random()));
        let waiting = request.map(|request| self.0.callers.wait_for(request, Until::Answered));
        let name = declared.signal_name().cloned().unwrap_or_default();
        let signal = Signal { keys, request: request.map(|id| text!("{id}")), ..Signal::new(name, data) };
        let start = declared.start.then(|| (version.id().clone(), origin.into()));
        let to = Keys {
            keys: stored_keys(&version, &signal),
            may_start: declared.start,
            expires: patience.map(|patience| now.after(patience)),
        };
        self.deliver(&version, Envelope { signal, start }, to).await?;
        let Some((waiting, patience)) = waiting.zip(patience) else { return Ok(None) };
        Ok(tokio::time::timeout(patience, waiting.answer()).await.ok().flatten())
    }

    /// Goes round again only if another run has come to want the message between the two attempts.
    async fn deliver(&self, version: &Arc<Version>, envelope: Envelope, to: Keys) -> Result<(), Refusal> {
        loop {
            if !to.keys.is_empty() {
                self.keep_version(version).await?;
                let (to, name) = (Addressee::Keys(to.clone()), envelope.signal.name.clone());
                if self.post(to, Some(name), encode(&envelope)).await? != Posted::Unwanted {
                    return Ok(());
                }
            }
            if self.open_run(Arc::clone(version), &envelope, None).await? {
                return Ok(());
            }
        }
    }

    /// Starts the run of a message that was kept for one which never took it.
    pub(super) async fn adopt(&self, stray: Letter) -> Result<(), Refusal> {
        let envelope: Envelope = decode(&stray.data)?;
        let version = self.version(envelope.start.as_ref().map_or("", |(version, _)| version)).await?;
        self.open_run(version, &envelope, Some(stray.number)).await.map(drop)
    }

    /// Says whether a run was made.
    async fn open_run(
        &self,
        version: Arc<Version>,
        envelope: &Envelope,
        stray: Option<u64>,
    ) -> Result<bool, Refusal> {
        let Envelope { signal, start } = envelope;
        let opening = Opening { signal: signal.name.clone(), keys: stored_keys(&version, signal), stray };
        let trigger = start.as_ref().map(|(_, trigger)| trigger.clone()).unwrap_or_default();
        // A stray has been accepted already, so it cannot be skipped.
        let launch =
            Launch { trigger, must_run: stray.is_some(), ..Launch::new(version, Object::new().into()) };
        Ok(self.launch_with(launch, Some((signal.clone(), opening))).await?.is_new)
    }
}

fn stored_keys(version: &Version, signal: &Signal) -> Vec<Text> {
    signal.keys.iter().map(|key| version.stored_key(&signal.name, key)).collect()
}
