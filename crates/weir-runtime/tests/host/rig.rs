//! A project, a store and a host that can be replaced.

use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use tempfile::TempDir;
use tokio::sync::watch;
use weir_engine::Ending;
use weir_runtime::{Addressee, Deployment, Host, Launch, Listener, Notice, Policy, Version};
use weir_services::Services;
use weir_store::{RunId, Sqlite, Status};
use weir_value::{Duration, Value, json};

const PATIENCE: Duration = Duration::from_secs(60);

pub(crate) struct Rig {
    pub host: Host,
    pub folder: Arc<TempDir>,
    pub store: Arc<Sqlite>,
    news: watch::Receiver<()>,
    logged: Arc<Mutex<Vec<String>>>,
}

struct Bell(watch::Sender<()>);

impl Listener for Bell {
    fn hear(&self, notice: Notice<'_>) {
        if let Notice::Trouble(trouble) = notice {
            eprintln!("{trouble}");
        }
        self.0.send_replace(());
    }
}

pub(crate) fn parse(text: &str) -> Value {
    json::parse(text.as_bytes()).unwrap()
}

impl Rig {
    pub(crate) fn new() -> Self {
        Self::in_folder(Arc::new(tempfile::tempdir().unwrap()))
    }

    pub(crate) fn in_folder(folder: Arc<TempDir>) -> Self {
        let store = Arc::new(Sqlite::open(&folder.path().join("weir.db")).unwrap());
        Self::on(store, folder)
    }

    /// Shares the project and the store.
    pub(crate) fn another_node(&self) -> Self {
        Self::on(Arc::clone(&self.store), Arc::clone(&self.folder))
    }

    fn on(store: Arc<Sqlite>, folder: Arc<TempDir>) -> Self {
        let (logged, (bell, news)) = (Arc::<Mutex<Vec<_>>>::default(), watch::channel(()));
        let log = Arc::clone(&logged);
        let services =
            Services::new(Arc::new(move |line| log.lock().unwrap().push(line.message.to_string())));
        let services = services.confined_to([folder.path()]).unwrap();
        let policy = Policy { retention: None, ..Policy::default() };
        let host = Host::start(store.clone(), services, Arc::new(Bell(bell)), policy);
        Self { host, folder, store, news, logged }
    }

    /// Leaves the store closed.
    pub(crate) async fn stop(self) -> Arc<TempDir> {
        let Self { host, folder, mut store, .. } = self;
        host.stop(Duration::ZERO).await;
        drop(host);
        while let Err(shared) = Arc::try_unwrap(store) {
            store = shared;
            tokio::task::yield_now().await;
        }
        folder
    }

    pub(crate) async fn restart(self) -> Self {
        Self::in_folder(self.stop().await)
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(crate) fn deploy(&self, name: &str, flow: &str) -> Arc<Version> {
        fs::write(self.path(&format!("{name}.yaml")), flow).unwrap();
        let mut deployment = Deployment::load(self.folder.path(), None).unwrap();
        let reports: Vec<_> = deployment.reports.iter().map(|report| report.diagnostics()).collect();
        deployment.flows.remove(name).unwrap_or_else(|| panic!("{reports:?}"))
    }

    pub(crate) async fn launch(&self, version: &Arc<Version>, input: &str) -> RunId {
        self.host.launch(Launch::new(Arc::clone(version), parse(input))).await.unwrap().id
    }

    pub(crate) async fn signal(&self, run: RunId, data: &str) {
        self.host.signal(Addressee::Run(run), "go".into(), parse(data)).await.unwrap();
    }

    pub(crate) async fn status(&self, run: RunId) -> Status {
        self.host.run(run).await.unwrap().summary.status
    }

    pub(crate) async fn until(&self, is_reached: impl AsyncFn() -> bool) {
        let mut news = self.news.clone();
        let wait = async {
            while !is_reached().await {
                news.changed().await.unwrap();
            }
        };
        tokio::time::timeout(PATIENCE, wait).await.expect("it never happened");
    }

    pub(crate) async fn until_waiting(&self, run: RunId) {
        self.until(async || self.status(run).await == Status::Waiting).await;
    }

    /// The output as JSON, the code of the error, or `cancelled`.
    pub(crate) async fn ending(&self, run: RunId) -> String {
        self.until(async || self.status(run).await.has_ended()).await;
        match self.host.run(run).await.unwrap().ending.unwrap() {
            Ending::Succeeded(output) => output.to_string(),
            Ending::Failed(failure) => failure.fault().code().to_string(),
            Ending::Cancelled => "cancelled".into(),
        }
    }

    /// What the flows have logged since the last look.
    pub(crate) fn logged(&self) -> String {
        std::mem::take(&mut *self.logged.lock().unwrap()).join(" ")
    }
}

/// A step that logs `message`.
pub(crate) fn log(message: &str) -> String {
    format!("{{type: invoke, service: system.utils:Log, input: {{message: \"{message}\"}}}}")
}
