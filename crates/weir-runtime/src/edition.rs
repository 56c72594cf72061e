//! One project for all the nodes of a store, whatever each has on its disk.
//!
//! A node puts its project into the store and offers it. All [elect](crate::roster::elect) the same offer.

use std::sync::Arc;

use sha2::{Digest, Sha256};
use tokio::sync::Mutex;
use tokio::task::block_in_place;
use tokio::time::timeout;
use weir_model::Report;
use weir_value::{Duration, List, Object, Text, Value, encode, object, text};

use crate::roster::{Offer, Roster, elect};
use crate::{Contents, Deployment, Host, Package, Packages, Refusal};

/// When to try again, if the store has failed.
const RETRY: Duration = Duration::from_secs(1);

pub(crate) struct Editions {
    host: Host,
    roster: Roster,
    packages: Packages,
    own: Arc<Deployment>,
    /// The last that has been offered.
    offered: Option<(Arc<Deployment>, Offer)>,
    /// The digest of what is served, and this node's own project at the time.
    served: Option<(Text, Arc<Deployment>)>,
    is_in_trouble: bool,
}

impl Editions {
    pub(crate) fn new(host: Host, roster: Roster, packages: Packages, own: Arc<Deployment>) -> Self {
        Self { host, roster, packages, own, offered: None, served: None, is_in_trouble: false }
    }

    pub(crate) async fn follow(shared: Arc<Mutex<Self>>) {
        let mut notes = shared.lock().await.roster.changes();
        loop {
            shared.lock().await.catch_up().await;
            if let Ok(Err(_store_has_gone)) = timeout(RETRY, notes.changed()).await {
                return;
            }
        }
    }

    pub(crate) async fn set_own(&mut self, project: Arc<Deployment>) {
        self.own = project;
        self.catch_up().await;
    }

    /// Trouble is told of once, however long it lasts.
    pub(crate) async fn catch_up(&mut self) {
        let outcome = self.serve_elected().await;
        if let (false, Err(refusal)) = (std::mem::replace(&mut self.is_in_trouble, outcome.is_err()), outcome)
        {
            self.host.report_trouble(&refusal);
        }
    }

    async fn serve_elected(&mut self) -> Result<(), Refusal> {
        let own = Arc::clone(&self.own);
        self.offer(&own).await?;
        let notes = self.roster.notes();
        let Some(Offer { digest, .. }) = elect(&notes) else { return Ok(()) };
        if !self.served.as_ref().is_some_and(|(served, then)| served == digest && Arc::ptr_eq(then, &own)) {
            let is_own = self.offered.as_ref().is_some_and(|(_, offer)| offer.digest == *digest);
            let project = if is_own { Arc::clone(&own) } else { self.fetch(digest, &own).await?.into() };
            self.packages.set_project(project).await;
            self.served = Some((digest.clone(), own));
        }
        Ok(())
    }

    /// A node that has never had a flow offers nothing, and serves what the others do.
    async fn offer(&mut self, own: &Arc<Deployment>) -> Result<(), Refusal> {
        let connections = own.settings.connections.iter().map(|(name, _)| name.value.clone()).collect();
        let has_no_news =
            self.offered.as_ref().map_or(own.flows.is_empty(), |(known, _)| Arc::ptr_eq(known, own));
        if !has_no_news {
            let digest = self.keep(own).await?;
            let before = self.offered.as_ref().map(|(_, offer)| offer);
            // A flow that is broken by an edit keeps its last good version.
            let is_whole =
                before.is_some_and(|offer| offer.is_whole) || !own.reports.iter().any(Report::has_errors);
            let rank = self.rank(&digest, before.is_some_and(|offer| offer.digest != digest)).await?;
            self.offered = Some((Arc::clone(own), Offer { is_whole, rank, digest }));
        }
        let offer = self.offered.as_ref().map(|(_, offer)| offer.clone());
        self.roster.change_note(|note| (note.offer, note.connections) = (offer, connections));
        Ok(())
    }

    /// A project keeps the rank that it had when it was first seen, unless an edit has brought it back.
    async fn rank(&self, digest: &str, is_edited: bool) -> Result<i64, Refusal> {
        let above_all = self.roster.notes().into_iter().filter_map(|note| Some(note.offer?.rank + 1));
        let (mark, newest) = (text!("rank:{digest}"), above_all.fold(self.host.now().as_micros(), i64::max));
        if is_edited {
            self.host.set_mark(mark.clone(), newest.into()).await?;
        }
        let rank = self.host.establish_mark(&mark, newest.into()).await?;
        Ok(rank.to_number().and_then(|rank| rank.as_i64()).unwrap_or(newest))
    }

    /// Puts a project into the store, and gives its digest.
    async fn keep(&self, project: &Deployment) -> Result<Text, Refusal> {
        let is_packaged = |id| project.packages.values().any(|package| package.flows.contains_key(id));
        let flows: Vec<_> =
            project.flows.iter().filter(|(id, _)| !is_packaged(*id)).map(|(_, flow)| flow).collect();
        let list = object! {
            "flows" => flows.iter().map(|version| Value::from(version.id())).collect::<List>(),
            "packages" => project.packages.iter().map(|(name, package)| (name, &package.version)).collect::<Object>(),
        };
        let digest = Text::from(hex::encode(&Sha256::digest(encode(&list))[..10]));
        if self.host.mark(&text!("project:{digest}")).await?.is_null() {
            for version in flows {
                self.host.keep_version(version).await?;
            }
            for package in project.packages.values() {
                let zip = block_in_place(|| package.contents.to_zip()).map_err(Refusal::damaged)?;
                self.host.set_mark(text!("zip:{}", package.version), Value::Bytes(zip.into())).await?;
            }
            self.host.set_mark(text!("project:{digest}"), list).await?;
        }
        Ok(digest)
    }

    /// Another node's flows and packages, with this node's settings and mistakes.
    async fn fetch(&self, digest: &str, own: &Deployment) -> Result<Deployment, Refusal> {
        let list = self.host.mark(&text!("project:{digest}")).await?;
        let (flows, packages) = Default::default();
        let mut project = Deployment { flows, packages, is_borrowed: true, ..own.clone() };
        for id in list.get("flows").into_iter().flat_map(Value::items).filter_map(Value::as_str) {
            let version = self.host.version(id).await?;
            project.flows.insert(version.flow_id().clone(), version);
        }
        for (name, version) in
            list.get("packages").and_then(Value::as_object).into_iter().flat_map(Object::iter)
        {
            let zip = self.host.mark(&text!("zip:{}", version.as_str().unwrap_or_default())).await?;
            let zip = if let Value::Bytes(zip) = &zip { &zip[..] } else { &[] };
            let contents = block_in_place(|| Contents::from_zip(zip)).map_err(Refusal::damaged)?;
            match block_in_place(|| Package::build(name, name, &contents)) {
                Ok(package) => project.include(Arc::new(Package { is_in_project: true, ..package })),
                Err(reports) => project.reports.extend(reports),
            }
        }
        Ok(project)
    }
}
