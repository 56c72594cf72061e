//! `folder`: looking at the folder, and starting a run for each file.

use std::collections::BTreeSet;
use std::time::Instant;

use weir_model::Intake;
use weir_services::{Kind, Services};
use weir_value::{Duration, Fault, Text, Value, text};

use super::inbox::{Inbox, Listing, print};
use super::{Armed, Setback, complain, joined};
use crate::polling::{SHORTEST_REST, rest_after};
use crate::stamp::Stamp;
use crate::{Host, Launch, Refusal};

pub(super) struct Watcher {
    /// With a file's name after it: of the mark that holds the file's print, for as long as it lies there.
    prefix: Text,
    inbox: Inbox,
    has_read_marks: bool,
    /// A server does not tell when a file was touched. This stands in: when a file last left the folder.
    departure: Option<i64>,
    /// The names that are not UTF-8, and have been complained of.
    illegible: BTreeSet<Text>,
}

impl Watcher {
    pub(super) fn new(flow: &str, folder: &str) -> Self {
        let (inbox, has_read_marks, departure, illegible) = Default::default();
        let prefix = text!("file {} ", joined([flow, folder]));
        Self { prefix, inbox, has_read_marks, departure, illegible }
    }

    /// Says when to look again.
    pub(super) async fn start_due(&mut self, host: &Host, armed: &Armed) -> Result<Duration, Setback> {
        let intake = armed.read(Intake::read).expect("the task belongs to a folder trigger");
        let Found { listing, illegible, took } = self.look(host, &intake).await?;
        for name in illegible.difference(&self.illegible).filter(|name| intake.wants(name)) {
            complain(host, armed, format_args!("`{name}` is left alone, since its name is not UTF-8"));
        }
        self.illegible = illegible;
        let gone = self.inbox.gone(&listing);
        if intake.connection.is_some() && !gone.is_empty() {
            host.set_mark(self.departure_mark(), host.now().as_micros().into()).await?;
        }
        for name in gone {
            host.set_mark(self.mark(&name), Value::Null).await?;
            self.inbox.taken.remove(&name);
        }
        let (began, rest) =
            (Instant::now(), intake.every.map_or(rest_after(took), |every| every.max(SHORTEST_REST)));
        for (name, file) in self.inbox.ready(&intake, &listing, host.now()) {
            match self.take(host, armed, &intake, &name, &file).await {
                Ok(()) => {}
                Err(refusal @ Refusal::Input(_)) => {
                    complain(host, armed, format_args!("no run for `{name}`: {refusal}"));
                }
                Err(refusal) => return Err(refusal.into()),
            }
            self.inbox.taken.insert(name, print(&file));
            // The rest of a backlog must not be started from an old listing, or on an old version.
            if began.elapsed() > rest {
                return Ok(Duration::ZERO);
            }
        }
        Ok(rest)
    }

    async fn look(&mut self, host: &Host, intake: &Intake) -> Result<Found, Setback> {
        // A folder that has been there and is missing may be on a share that is away, so none is made then.
        let mut may_make = false;
        if !self.has_read_marks {
            let marks = host.marks(&self.prefix).await?.into_iter();
            self.inbox.taken =
                marks.filter_map(|(name, print)| Some((name, print.as_str()?.into()))).collect();
            (self.has_read_marks, may_make) = (true, self.inbox.taken.is_empty());
        }
        if intake.connection.is_some() {
            let departure = host.mark(&self.departure_mark()).await?;
            self.departure = departure.to_number().and_then(|micros| micros.as_i64());
        }
        let (services, intake) = (host.services().clone(), intake.clone());
        let found = tokio::task::spawn_blocking(move || list(&services, &intake, may_make)).await;
        found.unwrap_or_else(|panic| Err(Fault::input(text!("{panic}")))).map_err(Setback::Outside)
    }

    fn departure_mark(&self) -> Text {
        text!("left {}", self.prefix)
    }

    fn mark(&self, name: &str) -> Text {
        text!("{}{name}", self.prefix)
    }

    async fn take(
        &self,
        host: &Host,
        armed: &Armed,
        intake: &Intake,
        name: &Text,
        file: &Stamp,
    ) -> Result<(), Refusal> {
        let (mark, print) = (self.mark(name), print(file));
        // Another node, or another trigger of the flow, may have been first.
        if host.mark(&mark).await?.as_str() == Some(&print) {
            return Ok(());
        }
        let path = intake.folder.join(name.as_str());
        let facts =
            [path.to_string_lossy().into(), name.into(), file.size.into(), Value::from(file.modified)];
        let mut input = armed.trigger().fixed_input();
        Intake::FIELDS.into_iter().zip(facts).for_each(|(field, fact)| input.insert(field, fact));
        // A file that was archived and is put back has been touched, and so gets a new run.
        let key = text!("{mark} {print} {}", self.departure.unwrap_or(file.touched.as_micros()));
        let launch = armed.launch(input, host.now(), key, (mark, print.into()));
        host.launch(Launch { must_run: true, ..launch }).await.map(drop)
    }
}

#[derive(Default)]
struct Found {
    listing: Listing,
    illegible: BTreeSet<Text>,
    took: Duration,
}

/// Only plain files count: a link could lead out of the folders that flows may use.
fn list(services: &Services, intake: &Intake, may_make: bool) -> Result<Found, Fault> {
    let folder = services.place(intake.connection.as_deref(), &intake.folder.to_string_lossy())?;
    // A partner's folders are not for Weir to make.
    if may_make && intake.connection.is_none() {
        folder.make_folder()?;
    }
    let (began, mut found) = (Instant::now(), Found::default());
    for (name, file) in folder.entries()?.into_iter().filter(|(_, it)| it.kind == Kind::File && !it.is_link) {
        match name.into_string() {
            Ok(name) => _ = found.listing.insert(name.into(), Stamp::of(&file)),
            Err(name) => _ = found.illegible.insert(name.to_string_lossy().into()),
        }
    }
    Ok(Found { took: began.elapsed(), ..found })
}
