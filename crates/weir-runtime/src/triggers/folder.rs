//! `folder`: looking at the folder, and starting a run for each file.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::time::Instant;

use weir_model::Intake;
use weir_value::{Duration, Text, Value, text};

use super::inbox::{Inbox, Listing, print};
use super::{Armed, Setback, complain, joined};
use crate::polling::rest_after;
use crate::stamp::Stamp;
use crate::{Host, Launch, Refusal};

pub(super) struct Watcher {
    /// With a file's name after it: of the mark that holds the file's print, for as long as it lies there.
    prefix: Text,
    inbox: Inbox,
    has_read_marks: bool,
    /// The names that are not UTF-8, and have been complained of.
    illegible: BTreeSet<Text>,
}

impl Watcher {
    pub(super) fn new(flow: &str, folder: &Path) -> Self {
        let (inbox, has_read_marks, illegible) = Default::default();
        let prefix = text!("file {} ", joined([flow, &folder.to_string_lossy()]));
        Self { prefix, inbox, has_read_marks, illegible }
    }

    /// Says when to look again.
    pub(super) async fn start_due(&mut self, host: &Host, armed: &Armed) -> Result<Duration, Setback> {
        let intake = armed.read(Intake::read).expect("the task belongs to a folder trigger");
        let Found { listing, illegible, took } = self.look(host, &intake).await?;
        for name in illegible.difference(&self.illegible).filter(|name| intake.wants(name)) {
            complain(host, armed, format_args!("`{name}` is left alone, since its name is not UTF-8"));
        }
        self.illegible = illegible;
        for name in self.inbox.gone(&listing) {
            host.set_mark(self.mark(&name), Value::Null).await?;
            self.inbox.taken.remove(&name);
        }
        let (began, rest) = (Instant::now(), rest_after(took));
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
        let (services, folder) = (host.services().clone(), intake.folder.clone());
        let found = tokio::task::spawn_blocking(move || list(&services.locate(&folder)?, may_make)).await;
        let found = found.unwrap_or_else(|panic| Err(panic.into()));
        found.map_err(|error| Setback::Folder(intake.folder.to_string_lossy().into(), error))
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
        let key = text!("{mark} {print} {}", file.touched.as_micros());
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
fn list(folder: &Path, may_make: bool) -> io::Result<Found> {
    if may_make {
        fs::create_dir_all(folder)?;
    }
    let (began, mut found) = (Instant::now(), Found::default());
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        match (entry.metadata(), entry.file_name().into_string()) {
            (Ok(file), Ok(name)) if file.is_file() => {
                _ = found.listing.insert(name.into(), Stamp::of(&file)?)
            }
            (Ok(file), Err(name)) if file.is_file() => {
                _ = found.illegible.insert(name.to_string_lossy().into())
            }
            // Leaving out a file that is there would forget that it was taken.
            (Err(error), _) if error.kind() != ErrorKind::NotFound => return Err(error),
            _ => {}
        }
    }
    Ok(Found { took: began.elapsed(), ..found })
}
