//! A scratch folder to run `weir` in, and what came of a command.

use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStderr, Command, Output, Stdio};

use tempfile::TempDir;

pub(crate) const WEIR: &str = env!("CARGO_BIN_EXE_weir");

pub(crate) fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// The files of a folder in the repository that have this extension, in order.
pub(crate) fn files_in(folder: &str, extension: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(repository(folder)).unwrap().map(|entry| entry.unwrap().path());
    let mut paths: Vec<_> =
        paths.filter(|path| path.extension().is_some_and(|own| own == extension)).collect();
    paths.sort();
    paths
}

pub(crate) struct Folder {
    files: TempDir,
    /// `WEIR_STORE` for its commands.
    store: String,
}

impl Folder {
    pub(crate) fn new() -> Self {
        Self { files: TempDir::new().unwrap(), store: String::new() }
    }

    pub(crate) fn with_store(self, url: &str) -> Self {
        Self { store: url.into(), ..self }
    }

    /// A folder with `flow.yaml`.
    pub(crate) fn with_flow(flow: &str) -> Self {
        Self::new().with("flow.yaml", flow)
    }

    /// A copy of a project in `examples`, with an environment `test` that has the keys `changes`.
    pub(crate) fn example(name: &str, changes: &str) -> Self {
        let paths =
            fs::read_dir(repository("examples").join(name)).unwrap().map(|entry| entry.unwrap().path());
        let copy = |folder: Self, path: PathBuf| {
            folder.with(path.file_name().unwrap().to_str().unwrap(), fs::read(&path).unwrap())
        };
        let folder = paths.filter(|path| path.is_file()).fold(Self::new(), copy);
        let settings = format!("{}\nenvironments: {{test: {{{changes}}}}}", folder.read("weir.yaml"));
        folder.with("weir.yaml", settings)
    }

    pub(crate) fn with(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.files.path().join(name)
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub(crate) fn command(&self, program: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command
            .args(arguments)
            .current_dir(&self.files)
            .env("WEIR_STORE", &self.store)
            .env("NO_PROXY", "127.0.0.1")
            .env_remove("CLICOLOR_FORCE");
        command
    }

    pub(crate) fn weir(&self, arguments: &[&str]) -> Ended {
        Ended::of(&mut self.command(WEIR, arguments))
    }

    pub(crate) fn run(&self, input: &str) -> Ended {
        self.weir(&["run", "flow.yaml", "--input", input])
    }

    pub(crate) fn start(&self, arguments: &[&str]) -> Running {
        let mut command = self.command(WEIR, arguments);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        Running { stderr: BufReader::new(child.stderr.take().unwrap()), child }
    }
}

#[derive(Debug)]
pub(crate) struct Ended {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Ended {
    pub(crate) fn of(command: &mut Command) -> Self {
        let Output { status, stdout, stderr } = command.output().unwrap();
        let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: status.code(), stdout, stderr }
    }

    /// What a command printed that must have succeeded.
    #[track_caller]
    pub(crate) fn output(&self) -> &str {
        assert_eq!(self.status, Some(0), "{}", self.stderr);
        self.stdout.trim_end()
    }

    #[track_caller]
    pub(crate) fn assert_error(&self, status: i32, part: &str) {
        assert!(self.status == Some(status) && self.stderr.contains(part), "no {part:?} in {self:#?}");
    }
}

/// Killed when dropped, so that a failing test leaves nothing behind.
pub(crate) struct Running {
    pub child: Child,
    stderr: BufReader<ChildStderr>,
}

impl Running {
    pub(crate) fn await_log(&mut self, part: &str) {
        let found = (&mut self.stderr).lines().any(|line| line.unwrap().contains(part));
        assert!(found, "weir ended without saying {part:?}");
    }

    /// Its `stderr` is what has not been awaited.
    pub(crate) fn finish(mut self) -> Ended {
        let (mut stdout, mut stderr) = (String::new(), String::new());
        self.stderr.read_to_string(&mut stderr).unwrap();
        if let Some(mut open) = self.child.stdout.take() {
            open.read_to_string(&mut stdout).unwrap();
        }
        Ended { status: self.child.wait().unwrap().code(), stdout, stderr }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
