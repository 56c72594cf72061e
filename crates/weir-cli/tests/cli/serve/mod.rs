//! `weir serve`, on loopback. [`Served`] starts one, and `client` talks to it.

mod access;
mod api;
mod approvals;
mod calling;
mod campaign;
mod client;
mod crash;
mod crm_sync;
mod editing;
mod far_folders;
mod inspection;
mod limits;
mod mail;
mod nats;
mod nexus;
mod onboarding;
mod openapi;
mod operation;
mod order_webhook;
mod partner_queue;
mod routes;
mod shell;
mod supplier_file;
mod telemetry;
mod webhooks;

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use weir_value::{Value, json};

pub(crate) use self::client::{Answer, Request};
use crate::folder::{Ended, Folder, WEIR};

pub(crate) const TOKEN: &str = "open-sesame";
/// Only keeps a failing test from hanging.
const PATIENCE: Duration = Duration::from_secs(60);
const LOG: &str = ".log";

/// A server with [`TOKEN`] on a port of its own. It is killed when dropped.
pub(crate) struct Served {
    pub folder: Folder,
    /// As it printed it.
    pub url: String,
    process: Process,
}

struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// `weir serve` as [`Served::start`] runs it.
pub(crate) fn serve(folder: &Folder) -> Command {
    let mut command = folder.command(WEIR, &["serve", "--listen", "127.0.0.1:0"]);
    command.env("WEIR_TOKEN", TOKEN).env_remove("OTEL_EXPORTER_OTLP_ENDPOINT");
    command.env_remove("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT");
    command
}

impl Served {
    pub(crate) fn start(folder: Folder) -> Self {
        Self::by(&mut serve(&folder), folder)
    }

    /// For a project that has only `flow.yaml`.
    pub(crate) fn flow(flow: &str) -> Self {
        Self::start(Folder::with_flow(flow))
    }

    pub(crate) fn by(command: &mut Command, folder: Folder) -> Self {
        let log = File::options().create(true).append(true).open(folder.path(LOG)).unwrap();
        Self::logging_to(log.into(), command, folder)
    }

    fn logging_to(log: Stdio, command: &mut Command, folder: Folder) -> Self {
        let mut process = Process(command.stdout(Stdio::piped()).stderr(log).spawn().unwrap());
        let mut line = String::new();
        BufReader::new(process.0.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let url = line.split(' ').find(|word| word.contains("://"));
        let url = url.unwrap_or_else(|| panic!("it did not start: {}", folder.read(LOG))).into();
        Self { folder, url, process }
    }

    /// With `SIGKILL`.
    pub(crate) fn kill(self) -> Folder {
        self.folder
    }

    /// Kills it and starts it again, on another port.
    pub(crate) fn restart(self) -> Self {
        Self::start(self.kill())
    }

    /// Sends `SIGTERM`, and waits until it has begun to stop.
    pub(crate) fn ask_to_stop(&self) {
        self.send_signal("TERM");
        self.await_log("stopping");
    }

    pub(crate) fn send_signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.process.0.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    pub(crate) fn await_exit(&mut self) -> Option<i32> {
        eventually("the server's exit", || self.process.0.try_wait().unwrap()).code()
    }

    /// Replaces a file whole, as editors do.
    pub(crate) fn save(&self, name: &str, content: &str) {
        fs::write(self.folder.path(".draft"), content).unwrap();
        fs::rename(self.folder.path(".draft"), self.folder.path(name)).unwrap();
    }

    /// Runs another command in its folder, with the token.
    pub(crate) fn weir(&self, arguments: &[&str]) -> Ended {
        Ended::of(self.folder.command(WEIR, arguments).env("WEIR_TOKEN", TOKEN))
    }

    /// With the token.
    pub(crate) fn request(&self, method: &str, target: &str) -> Request {
        self.anonymous(method, target).header("Authorization", &format!("Bearer {TOKEN}"))
    }

    pub(crate) fn anonymous(&self, method: &str, target: &str) -> Request {
        Request::new(self.address(), method, target)
    }

    pub(crate) fn address(&self) -> &str {
        self.url.split_once("://").unwrap().1
    }

    pub(crate) fn get(&self, target: &str) -> Answer {
        self.request("GET", target).send()
    }

    pub(crate) fn post(&self, target: &str, json: &str) -> Answer {
        self.request("POST", target).json(json).send()
    }

    /// Gives the id of the new run.
    #[track_caller]
    pub(crate) fn start_run(&self, flow: &str, input: &str) -> String {
        text(&self.post(&format!("/api/v1/flows/{flow}/runs"), input).expect(202), "id")
    }

    /// Gives the run.
    #[track_caller]
    pub(crate) fn await_status(&self, run: &str, status: &str) -> Value {
        eventually(&format!("run {run} to be {status}"), || {
            Some(self.get(&format!("/api/v1/runs/{run}")).expect(200))
                .filter(|run| text(run, "status") == status)
        })
    }

    /// The whole lines, those of earlier starts too.
    pub(crate) fn log(&self) -> Vec<Value> {
        let log = self.folder.read(LOG);
        log.split_inclusive('\n').filter(|line| line.ends_with('\n')).map(parse).collect()
    }

    /// In its log, its store and every other file of its folder.
    #[track_caller]
    pub(crate) fn assert_keeps_secret(&self, secret: &str) {
        let found = Ended::of(&mut self.folder.command("grep", &["-rlF", "-e", secret, "."]));
        assert_eq!(found.status, Some(1), "{found:#?}");
    }

    /// Gives the first line whose message has `part`.
    #[track_caller]
    pub(crate) fn await_log(&self, part: &str) -> Value {
        eventually(part, || self.log().into_iter().find(|line| text(line, "message").contains(part)))
    }
}

/// Looks until it finds.
#[track_caller]
pub(crate) fn eventually<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(began.elapsed() < PATIENCE, "waited in vain for {what}");
        sleep(Duration::from_millis(10));
    }
}

#[track_caller]
pub(crate) fn parse(json: &str) -> Value {
    json::parse(json.as_bytes()).unwrap_or_else(|error| panic!("{error} in {json:?}"))
}

/// What a path such as `runs.0.id` leads to.
#[track_caller]
pub(crate) fn at<'v>(value: &'v Value, path: &str) -> &'v Value {
    let step = |value: &'v Value, key: &str| match value.as_list() {
        Some(list) => list.get(key.parse::<usize>().ok()?),
        None => value.get(key),
    };
    path.split('.').try_fold(value, step).unwrap_or_else(|| panic!("no {path} in {value}"))
}

/// The same as a template shows it: text as it is, and anything else as JSON.
#[track_caller]
pub(crate) fn text(value: &Value, path: &str) -> String {
    at(value, path).to_text().unwrap().into()
}

/// The member `name` of each item of the list at `path`.
#[track_caller]
pub(crate) fn column(value: &Value, path: &str, name: &str) -> Vec<String> {
    at(value, path).as_list().unwrap().iter().map(|item| text(item, name)).collect()
}
