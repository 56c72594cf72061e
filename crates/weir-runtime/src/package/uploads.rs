//! The packages that have been uploaded. The store has them, so every node and every later start serves them too.

use std::collections::BTreeMap;
use std::sync::Arc;

use sha2::{Digest, Sha256};
use tokio::sync::{Mutex, MutexGuard, watch};
use tokio::task::{block_in_place, spawn_blocking};
use weir_model::{Code, Report};
use weir_value::{Duration, Text, Value, encode, object, text};

use super::{Contents, Package, about_all};
use crate::roster::Roster;
use crate::{Deployment, Host, Refusal};

/// Before a package's name: the name of the mark that has its zip.
const POINTER: &str = "package:";
/// How soon an upload to another node is served by this one, if no word of it has come.
const POLL: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub struct Packages(Arc<Shared>);

struct Shared {
    host: Host,
    roster: Option<Roster>,
    deployed: watch::Sender<Arc<Deployment>>,
    /// Held while the store is changed, so that the two never disagree for long.
    served: Mutex<Served>,
}

struct Served {
    project: Arc<Deployment>,
    /// By name, each with the mark that it came from. One that this version of Weir cannot build has its reports.
    uploads: BTreeMap<Text, (Text, Built)>,
}

type Built = Result<Arc<Package>, Vec<Report>>;

#[derive(Debug)]
pub enum Rejection {
    Broken(Vec<Report>),
    NoSuchPackage,
    Refused(Refusal),
}

impl From<Refusal> for Rejection {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

impl Packages {
    pub(crate) fn new(host: Host, roster: Option<Roster>, project: Arc<Deployment>) -> Self {
        let deployed = watch::Sender::new(Arc::clone(&project));
        Self(Arc::new(Shared {
            host,
            roster,
            deployed,
            served: Mutex::new(Served { project, uploads: BTreeMap::new() }),
        }))
    }

    /// The project together with the uploads: as they are served now, and after each change.
    pub fn deployments(&self) -> watch::Receiver<Arc<Deployment>> {
        self.0.deployed.subscribe()
    }

    /// Takes the place of any package of that name. A rejected one changes nothing.
    pub async fn upload(&self, name: Text, zip: Vec<u8>, is_open: bool) -> Result<Arc<Package>, Rejection> {
        let upload = object! {"zip" => Value::Bytes(zip.into()), "open" => is_open};
        let package = build(name.clone(), upload.clone()).await.map_err(Rejection::Broken)?;
        let served = self.0.served.lock().await;
        served.require_not_in_project(&name)?;
        if let Some(id) = package.flows.keys().find(|id| served.project.flows.contains_key(*id)) {
            return Err(Refusal::Conflict(text!("the project has a flow `{id}` already")).into());
        }
        let mark = text!("upload:{name} {} {is_open}", package.version);
        self.0.host.set_mark(mark.clone(), upload).await?;
        self.change(served, &name, Some((mark, Ok(Arc::clone(&package))))).await?;
        Ok(package)
    }

    /// The files of an upload.
    pub async fn contents(&self, name: &Text) -> Result<Contents, Rejection> {
        let served = self.0.served.lock().await;
        served.require_not_in_project(name)?;
        let (mark, _) = served.uploads.get(name).ok_or(Rejection::NoSuchPackage)?;
        let upload = self.0.host.mark(mark).await?;
        block_in_place(|| unzip(name, &upload)).map_err(Rejection::Broken)
    }

    /// Its runs go on, but no message reaches them until a package has its name again.
    pub async fn remove(&self, name: &Text) -> Result<(), Rejection> {
        let served = self.0.served.lock().await;
        if !served.uploads.contains_key(name) {
            served.require_not_in_project(name)?;
            return Err(Rejection::NoSuchPackage);
        }
        Ok(self.change(served, name, None).await?)
    }

    /// Returns when every node serves the change.
    async fn change(
        &self,
        mut served: MutexGuard<'_, Served>,
        name: &Text,
        new: Option<(Text, Built)>,
    ) -> Result<(), Refusal> {
        let (host, mark) = (&self.0.host, new.as_ref().map(|(mark, _)| mark.clone()));
        host.set_mark(text!("{POINTER}{name}"), mark.clone().into()).await?;
        let old = match new {
            Some(new) => served.uploads.insert(name.clone(), new),
            None => served.uploads.remove(name),
        };
        self.publish(&served);
        if let Some((old, _)) = old.filter(|(old, _)| Some(old) != mark.as_ref()) {
            host.set_mark(old, Value::Null).await.unwrap_or_else(|refusal| host.report_trouble(&refusal));
        }
        drop(served);
        if let Some(roster) = &self.0.roster {
            roster.await_agreement().await;
        }
        Ok(())
    }

    pub(crate) async fn set_project(&self, project: Arc<Deployment>) {
        let mut served = self.0.served.lock().await;
        served.project = project;
        self.publish(&served);
    }

    /// Serves what the store has.
    pub(crate) async fn catch_up(&self) -> Result<(), Refusal> {
        let (host, mut served) = (&self.0.host, self.0.served.lock().await);
        let mut uploads = BTreeMap::new();
        for (name, mark) in host.marks(POINTER).await? {
            let mark = Text::from(mark.as_str().unwrap_or_default());
            let built = match served.uploads.get(&name) {
                Some((known, built)) if *known == mark => built.clone(),
                _ => build(name.clone(), host.mark(&mark).await?).await,
            };
            uploads.insert(name, (mark, built));
        }
        if !uploads.values().map(|(mark, _)| mark).eq(served.uploads.values().map(|(mark, _)| mark)) {
            served.uploads = uploads;
            self.publish(&served);
        }
        Ok(())
    }

    pub(crate) async fn follow_store(self) {
        let mut notes = self.0.roster.as_ref().map(Roster::changes);
        loop {
            tokio::select! {
                Some(()) = async { notes.as_mut()?.changed().await.ok() } => {}
                () = tokio::time::sleep(POLL) => {}
            }
            // The host tells of a store that is in trouble.
            _ = self.catch_up().await;
        }
    }

    fn publish(&self, Served { project, uploads }: &Served) {
        let mut deployment = Deployment::clone(project);
        for (_, (_, built)) in uploads.iter().filter(|(name, _)| !project.packages.contains_key(*name)) {
            match built {
                Ok(package) => deployment.include(Arc::clone(package)),
                Err(reports) => deployment.reports.extend_from_slice(reports),
            }
        }
        self.0.deployed.send_replace(Arc::new(deployment));
        if let Some(roster) = &self.0.roster {
            let marks: Vec<_> = uploads.values().map(|(mark, _)| mark).collect();
            let digest = (!marks.is_empty()).then(|| hex::encode(&Sha256::digest(encode(&marks))[..10]));
            roster.change_note(|note| note.uploads = digest.unwrap_or_default().into());
        }
    }
}

impl Served {
    fn require_not_in_project(&self, name: &Text) -> Result<(), Refusal> {
        match self.project.packages.contains_key(name) {
            true => Err(Refusal::Conflict(text!(
                "the package `{name}` lies in the project's folder; change it there"
            ))),
            false => Ok(()),
        }
    }
}

fn unreadable(name: &str, cause: impl std::fmt::Display) -> Vec<Report> {
    vec![about_all(name, Code::Syntax, text!("the package cannot be read: {cause}"))]
}

fn unzip(name: &str, upload: &Value) -> Result<Contents, Vec<Report>> {
    let zip = if let Some(Value::Bytes(zip)) = upload.get("zip") { &zip[..] } else { &[] };
    Contents::from_zip(zip).map_err(|error| unreadable(name, error))
}

async fn build(name: Text, upload: Value) -> Built {
    let folder = name.clone();
    let work = move || {
        let package = Package::build(&name, &name, &unzip(&name, &upload)?)?;
        Ok(Arc::new(Package { is_open: upload.get("open").is_some_and(Value::is_true), ..package }))
    };
    spawn_blocking(work).await.unwrap_or_else(|panic| Err(unreadable(&folder, panic)))
}
