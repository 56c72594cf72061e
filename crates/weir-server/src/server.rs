//! Starting a server, and stopping it.

use std::fmt::Display;
use std::fs::File;
use std::net::{SocketAddr, ToSocketAddrs};
use std::path::{Path, PathBuf};
use std::sync::{Arc, RwLock};

use tokio::sync::watch;
use tokio::task::JoinHandle;
use tokio::time::{Instant, timeout, timeout_at};
use weir_model::Settings;
use weir_runtime::{Deployment, Host, Policy, Serving};
use weir_services::Services;
use weir_store::Location;
use weir_value::{Duration, Value, object};

use crate::app::App;
use crate::connections::{self, Door};
use crate::cors::Cors;
use crate::request::Intake;
use crate::site::Site;
use crate::telemetry::{Level, Log, Telemetry, Traces};
use crate::token::Token;
use crate::{DESIGNER_PATH, Home, LogSink, shared_files, tls};

/// For the last answers and spans, once the runs are safe.
const LAST_WORDS: Duration = Duration::from_secs(1);
const SHORTEST_LEASE: Duration = Duration::from_secs(1);

pub struct Setup {
    /// The project's folder.
    pub root: PathBuf,
    pub deployment: Deployment,
    /// `HOST:PORT`, or a port of the loopback address. It overrides the settings.
    pub listen: Option<String>,
    /// Default: in the project's [`Home`].
    pub store: Option<Location>,
    pub log: Arc<dyn LogSink>,
}

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct StartError(String);

impl StartError {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }

    pub(crate) fn cannot<E: Display>(verb: impl Display) -> impl FnOnce(E) -> Self {
        move |error| Self(format!("cannot {verb}: {error}"))
    }

    pub(crate) fn at<E: Display>(verb: &str, path: &Path) -> impl FnOnce(E) -> Self {
        Self::cannot(format!("{verb} {}", path.display()))
    }
}

pub struct Server {
    url: String,
    app: Arc<App>,
    serving: Serving,
    door: JoinHandle<()>,
    closing: watch::Sender<bool>,
    grace: Duration,
    _ledger_lock: Option<File>,
}

impl Server {
    /// Needs a multi-threaded Tokio runtime. No run is resumed or started unless this succeeds.
    pub async fn start(Setup { root, deployment, listen, store, log }: Setup) -> Result<Self, StartError> {
        let (settings, home) = (deployment.settings.clone(), Home::of(&root));
        let log = Log::new(log, settings.log.level);
        let tls = settings.server.tls.as_ref().map(|files| tls::acceptor(&root, files)).transpose()?;
        let traces = Traces::start(settings.traces.as_ref(), &log)?;
        let token = home.token_or_new().map_err(StartError::at("use the token in", &home.token_file()))?;
        let token = Token::new(token)
            .ok_or(StartError::new("the token must be ASCII with no spaces, and not empty"))?;
        let location = match store {
            Some(location) => location,
            None => Location::File(
                home.make().map(|()| home.store()).map_err(StartError::at("make", home.path()))?,
            ),
        };
        if settings.server.lease() < SHORTEST_LEASE {
            return Err(StartError::new("`server.lease` must be at least 1s"));
        }
        let (shown, store_file) = (location.to_string(), location.file().map(Path::to_owned));
        let store = location.open(settings.server.lease()).await;
        let store = store.map_err(StartError::cannot(format!("open the store {shown}")))?;
        let (peers, mut ledger, mut ledger_lock) = (store.peers().cloned(), None, None);
        if let Some(file) = &store_file {
            ledger = Some(file.with_added_extension("drafts"));
        } else if let Some(roots) = &settings.files.roots {
            for written in roots {
                shared_files::check_root(&*store, &root, written).await?;
            }
            let own = shared_files::own_ledger(&home).map_err(StartError::at("use", home.path()))?;
            (ledger, ledger_lock) = (Some(own.0), Some(own.1));
        }
        let services = services(&root, &settings, store_file.as_deref(), ledger.as_deref(), log.clone())?;

        let wanted = listen.as_deref().unwrap_or(settings.server.listen());
        let listener = resolve(wanted).and_then(connections::listen);
        let listener = listener.map_err(StartError::cannot(format!("listen on {wanted}")))?;
        let address = listener.local_addr().map_err(StartError::cannot("learn the address"))?;
        let url = format!("{}://{address}", if tls.is_some() { "https" } else { "http" });
        // Many systems start a process with room for 1024 files, and let it ask for more.
        let _ = rlimit::increase_nofile_limit(u64::MAX);
        // A project that is read-only does without.
        let _ = home.leave_address(&url);

        let telemetry = Arc::new(Telemetry::new(log, traces, peers.clone()));
        let public_url = settings.server.public_url.as_ref().map(|url| url.trim_end_matches('/'));
        let policy = Policy {
            runs_in_memory: settings.limits.runs(),
            retention: settings.retention(),
            public_url: public_url.or((!address.ip().is_unspecified()).then_some(&url)).map(Into::into),
        };
        let connections = Arc::clone(services.connections());
        let host = Host::start(store, services, Arc::clone(&telemetry) as _, policy);
        let serving = Serving::start(root.clone(), host.clone(), deployment).await;
        let mut deployments = serving.deployments();
        let site = Site::new(Arc::clone(&deployments.borrow_and_update()));
        telemetry.deployed(&site, None);
        telemetry.log.write(Level::Info, "started", || {
            object! {"address" => url.as_str(), "flows" => site.deployment.flows.len(), "store" => shown}
        });
        if tls.is_none() && !address.ip().is_loopback() {
            let message =
                "other machines can connect, and without `server.tls` the token travels in the clear";
            telemetry.log.write(Level::Warn, message, Value::default);
        }

        let app = Arc::new(App {
            root,
            url: url.clone(),
            packages: serving.packages().clone(),
            host,
            token,
            connections,
            cors: settings.server.cors.as_ref().map(Cors::new),
            intake: Intake::new(settings.limits.body()),
            telemetry,
            site: RwLock::new(Arc::new(site)),
            reloader: serving.reloader(),
            // An edit that lies on one node alone would go with that node.
            allows_editing: settings.server.editing.unwrap_or(peers.is_none()),
            editing: Default::default(),
            deploying: Default::default(),
        });
        tokio::spawn(follow(Arc::clone(&app), deployments, settings.clone()));
        let closing = watch::Sender::new(false);
        let door = Door {
            app: Arc::clone(&app),
            tls,
            limit: settings.limits.connections(),
            patience: settings.limits.client_timeout(),
            closing: closing.subscribe(),
        };
        let door = tokio::spawn(door.serve(listener));
        Ok(Self {
            url,
            app,
            serving,
            door,
            closing,
            grace: settings.server.shutdown_grace(),
            _ledger_lock: ledger_lock,
        })
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    /// The designer's address with the token in its fragment, which a browser sends nowhere.
    pub fn sign_in_link(&self) -> String {
        format!("{}{DESIGNER_PATH}/#token={}", self.url, self.app.token.for_link())
    }

    /// Requests under way get half of the grace, and then the calls of runs get what is left.
    pub async fn stop(self) {
        let Self { app, serving, mut door, closing, grace, .. } = self;
        let (telemetry, began) = (&app.telemetry, Instant::now());
        telemetry.log.write(Level::Info, "stopping", Value::default);
        drop(serving);
        closing.send_replace(true);
        telemetry.feed.close();
        let is_drained = timeout(grace / 2, &mut door).await.is_ok();
        let _ = Home::of(&app.root).remove_address();
        app.host.stop(grace.saturating_sub(began.elapsed())).await;

        let deadline = Instant::now() + LAST_WORDS;
        if !is_drained {
            let _ = timeout_at(deadline, door).await;
        }
        if let Some(traces) = &telemetry.traces {
            let _ = timeout_at(deadline, traces.flush()).await;
        }
        _ = tokio::task::spawn_blocking(weir_services::await_uploads).await;
        telemetry.log.write(Level::Info, "stopped", Value::default);
    }
}

fn resolve(wanted: &str) -> std::io::Result<SocketAddr> {
    let mut found = match wanted.parse::<u16>() {
        Ok(port) => ("127.0.0.1", port).to_socket_addrs(),
        Err(_) => wanted.to_socket_addrs(),
    }?;
    found.next().ok_or(std::io::ErrorKind::AddrNotAvailable.into())
}

/// A flow that could write to the project or read the store would hand a stranger the whole server.
fn services(
    root: &Path,
    settings: &Settings,
    store: Option<&Path>,
    ledger: Option<&Path>,
    log: Log,
) -> Result<Services, StartError> {
    let mut roots: Vec<_> = settings.files.roots().map(|folder| root.join(folder)).collect();
    if settings.files.roots.is_none() {
        // The default is made if it can be. A project that is read-only does without files, and so do
        // nodes, each of which would have its own.
        roots.retain(|folder| store.is_some() && std::fs::create_dir_all(folder).is_ok());
    }
    let key = settings.server.tls.as_ref().map(|tls| root.join(tls.key.as_str()));
    let own =
        [root.to_owned(), Home::of(root).token_file()].into_iter().chain(store.map(Into::into)).chain(key);
    for own in own.filter_map(|own| own.canonicalize().ok()) {
        if let Some(open) =
            roots.iter().find(|open| open.canonicalize().is_ok_and(|open| own.starts_with(open)))
        {
            let (open, own) = (open.display(), own.display());
            return Err(StartError(format!("flows may use the files in {open}, so it must not hold {own}")));
        }
    }
    let services = Services::new(Arc::new(move |line| log.write_for_flow(line)));
    // The runs that the host resumes at once may need them.
    services.connections().declare(root, &settings.connections);
    let services = match ledger {
        Some(ledger) => services.with_ledger_in(ledger).map_err(StartError::at("use", ledger))?,
        None => services,
    };
    services.confined_to(roots).map_err(StartError::cannot("use the folders of `files.roots`"))
}

/// Keeps the site up to date, and the feed alive, until the deployments end.
async fn follow(app: Arc<App>, mut deployments: watch::Receiver<Arc<Deployment>>, started_with: Settings) {
    let redeploy = async {
        while deployments.changed().await.is_ok() {
            let deployment = Arc::clone(&deployments.borrow_and_update());
            if deployment.settings.of_server() != started_with.of_server() {
                let message = "the server's settings in weir.yaml have changed, and wait for its next start";
                app.telemetry.log.write(Level::Warn, message, Value::default);
            }
            app.deploy();
        }
    };
    tokio::select! {
        () = redeploy => {}
        _ = app.telemetry.feed.keep_alive() => {}
        _ = app.telemetry.feed.follow_peers() => {}
    }
}
