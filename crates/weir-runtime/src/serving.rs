//! A project while it is served: its edits are deployed, and its triggers start runs.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use tokio::sync::{Mutex, mpsc, oneshot, watch};
use tokio::task::{JoinSet, spawn_blocking};
use tokio::time::timeout;
use weir_value::Duration;

use crate::edition::Editions;
use crate::polling::rest_after;
use crate::roster::Roster;
use crate::stamp::Survey;
use crate::{Deployment, Host, Packages, triggers};

/// How long the files must lie still before they are loaded, since a save is often several writes.
const SETTLING: Duration = Duration::from_millis(50);
/// The same if a file has gone, which editors and deployments often do just before they bring the new one.
const MOURNING: Duration = Duration::from_secs(1);
/// A file that never lies still holds the others up only for this long.
const PATIENCE: Duration = Duration::from_secs(3);

/// Dropping it ends the reloading and the triggers. The runs are the host's, and go on.
pub struct Serving {
    reloader: Reloader,
    packages: Packages,
    _tasks: JoinSet<()>,
}

/// For whoever has changed a file, and must know when the change is served.
#[derive(Clone)]
pub struct Reloader {
    deployments: watch::Receiver<Arc<Deployment>>,
    requests: mpsc::UnboundedSender<Request>,
}

/// Dropping it answers it.
type Request = oneshot::Sender<()>;

impl Reloader {
    /// Returns when the project has been loaded again.
    pub async fn reload(&self) {
        let (request, answer) = oneshot::channel();
        _ = self.requests.send(request);
        _ = answer.await;
    }

    pub fn latest(&self) -> Arc<Deployment> {
        Arc::clone(&self.deployments.borrow())
    }
}

impl Serving {
    /// `deployment` has been loaded from `root`. The packages that are in the store are added to it.
    pub async fn start(root: PathBuf, host: Host, deployment: Deployment) -> Self {
        let (project, mut tasks) = (Arc::new(deployment), JoinSet::new());
        let roster = host.peers().cloned().map(Roster::new);
        let packages = Packages::new(host.clone(), roster.clone(), Arc::clone(&project));
        packages.catch_up().await.unwrap_or_else(|refusal| host.report_trouble(&refusal));
        let outlet = match roster {
            None => Outlet::Alone(packages.clone()),
            Some(roster) => {
                let mut editions =
                    Editions::new(host.clone(), roster, packages.clone(), Arc::clone(&project));
                editions.catch_up().await;
                let editions = Arc::new(Mutex::new(editions));
                tasks.spawn(Editions::follow(Arc::clone(&editions)));
                Outlet::Shared(editions)
            }
        };
        tasks.spawn(triggers::supervise(host.clone(), packages.deployments()));
        tasks.spawn(packages.clone().follow_store());
        let (requests, requested) = mpsc::unbounded_channel();
        tasks.spawn(follow_edits(root.into(), host, project, outlet, requested));
        Self { reloader: Reloader { deployments: packages.deployments(), requests }, packages, _tasks: tasks }
    }

    pub fn packages(&self) -> &Packages {
        &self.packages
    }

    /// The one that is served now, and each that follows.
    pub fn deployments(&self) -> watch::Receiver<Arc<Deployment>> {
        self.reloader.deployments.clone()
    }

    pub fn reloader(&self) -> Reloader {
        self.reloader.clone()
    }
}

/// Where the project on the disk goes when it has changed.
enum Outlet {
    Alone(Packages),
    Shared(Arc<Mutex<Editions>>),
}

impl Outlet {
    async fn deploy(&self, project: Arc<Deployment>) {
        match self {
            Self::Alone(packages) => packages.set_project(project).await,
            Self::Shared(editions) => editions.lock().await.set_own(project).await,
        }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("the project cannot be read, so its flows stay as they were: {0}")]
struct Unreadable(io::Error);

async fn follow_edits(
    root: Arc<Path>,
    host: Host,
    mut loaded: Arc<Deployment>,
    outlet: Outlet,
    mut requested: mpsc::UnboundedReceiver<Request>,
) {
    let (mut took, mut is_readable) = (Duration::ZERO, true);
    loop {
        let request = timeout(rest_after(took), requested.recv()).await.ok().flatten();
        let look = if request.is_some() { load } else { look };
        let (folder, last) = (Arc::clone(&root), Arc::clone(&loaded));
        let looked = spawn_blocking(move || look(&folder, &last)).await;
        match looked.unwrap_or_else(|panic| Err(panic.into())) {
            Ok(Look::Unchanged(spent)) => (took, is_readable) = (spent, true),
            Ok(Look::Changed(next)) => {
                if !next.is_like(&loaded) {
                    host.services().connections().declare(&root, &next.settings.connections);
                    outlet.deploy(Arc::clone(&next)).await;
                }
                (loaded, is_readable) = (next, true);
            }
            Err(error) if std::mem::take(&mut is_readable) => host.report_trouble(&Unreadable(error)),
            Err(_) => {}
        }
    }
}

enum Look {
    /// With the time that it took to see that.
    Unchanged(Duration),
    Changed(Arc<Deployment>),
}

/// A change that is announced is complete, and needs no time to settle.
fn load(root: &Path, last: &Deployment) -> io::Result<Look> {
    Deployment::load(root, Some(last)).map(|next| Look::Changed(Arc::new(next)))
}

fn look(root: &Path, last: &Deployment) -> io::Result<Look> {
    let began = Instant::now();
    let mut seen = Survey::of(root, &last.settings)?;
    if seen == last.survey {
        return Ok(Look::Unchanged(began.elapsed()));
    }
    loop {
        std::thread::sleep(if seen.lacks_any_of(&last.survey) { MOURNING } else { SETTLING });
        let next = Deployment::load(root, Some(last))?;
        let before = std::mem::replace(&mut seen, Survey::of(root, &last.settings)?);
        if (next.survey == before && next.survey == seen) || began.elapsed() > PATIENCE {
            return Ok(Look::Changed(Arc::new(next)));
        }
    }
}
