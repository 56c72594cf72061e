//! `weir run`

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::{Args, ValueHint};
use weir_engine::{ComponentProgress, Ending, Failure, Program, Reply, Signal, StepEnded};
use weir_model::{Callee, FlowFile, Report, TriggerKind};
use weir_runtime::{Driver, Endpoint, Inlet, Observer, Project, Version};
use weir_value::{Object, Time, Value, nearest};

use super::{Stop, input, soap};
use crate::meter::Meter;
use crate::render;
use crate::trace::TraceFile;

/// Runs a flow and prints its output as JSON.
#[derive(Args)]
pub(crate) struct Run {
    /// A flow file, or the id of a flow in the project: namespace:Name.
    #[arg(value_hint = ValueHint::FilePath)]
    flow: PathBuf,

    /// The flow's input: JSON, @FILE, or - for standard input. For a WS-BPEL process it is XML.
    #[arg(short, long, value_name = "JSON|@FILE|-", allow_negative_numbers = true)]
    input: Option<String>,

    /// A signal for the flow to receive, with its data. It may be repeated.
    #[arg(long = "signal", value_name = "NAME[=JSON|@FILE]")]
    signals: Vec<String>,

    /// Writes a line of JSON to FILE for each step as it ends.
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,

    /// The project's folder [default: the nearest with weir.yaml or named flows].
    #[arg(short, long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    project: Option<PathBuf>,
}

impl Run {
    pub(crate) fn execute(self) -> Result<(), Stop> {
        let project = self.open_project()?;
        if super::is_zip(&self.flow) {
            let (package, _) = super::open_package(&self.flow, Some("package"))?;
            return self.run_from_message(&project, &package.endpoints);
        }
        let program = self.compile(&project)?;
        let is_soap =
            |file: &FlowFile| file.flow.triggers.iter().any(|trigger| trigger.kind == TriggerKind::Soap);
        if !program.files().next().is_some_and(|(file, _)| is_soap(file)) {
            let input = self.input.as_deref().map_or(Ok(Object::new().into()), input::read)?;
            return self.run(&project, &program, input, None);
        }
        let version = Arc::new(Version::new(program));
        let mut report = Report::new(Arc::clone(version.file().source()));
        let endpoints = Endpoint::beside(&version, &mut report);
        render::report(&report);
        if report.has_errors() {
            Err(Stop::Refused(None))
        } else {
            self.run_from_message(&project, &endpoints)
        }
    }

    fn run_from_message(&self, project: &Project, endpoints: &soap::Endpoints) -> Result<(), Stop> {
        let (inlet, signal) = soap::read(endpoints, self.input.as_deref())?;
        self.run(project, inlet.version.program(), Object::new().into(), Some((inlet, signal)))
    }

    fn run(
        &self,
        project: &Project,
        program: &Program,
        input: Value,
        message: Option<(&Inlet, Signal)>,
    ) -> Result<(), Stop> {
        let (inlet, first) = message.unzip();
        let signals = first.map(Ok).into_iter().chain(self.signals.iter().map(|signal| read_signal(signal)));
        let signals = signals.collect::<Result<_, _>>()?;
        let trace = self.trace.as_deref().map(|path| self.create_trace(path));
        let mut console =
            Console { program, trace: trace.transpose()?, meter: Meter::default(), answer: None };

        let mut driver =
            Driver::new(Arc::new(render::log_line), super::flag_signals().map_err(Stop::failed)?);
        driver.services().connections().declare(project.root(), &project.settings().connections);
        let ending = driver.run(program, input, signals, &mut console).map_err(Stop::failed)?;
        render::status("");
        let traced = console.trace.map_or(Ok(()), TraceFile::finish);
        let answered =
            inlet.zip(console.answer).map(|(inlet, reply)| soap::print(inlet, &reply)).transpose()?;
        match ending {
            Ending::Succeeded(_) if answered.is_some() || driver.has_written_stdout() => {}
            // The process is about to end, and freeing a large value takes as long as printing it.
            Ending::Succeeded(output) => super::print_json(&std::mem::ManuallyDrop::new(output))?,
            Ending::Cancelled => return Err(Stop::Failed(Some("the run was cancelled".into()))),
            Ending::Failed(failure) => {
                render::failure(&failure, program);
                return Err(Stop::Failed(None));
            }
        }
        traced.map_err(|error| Stop::Failed(Some(format!("cannot write the trace: {error}"))))
    }

    fn create_trace(&self, path: &Path) -> Result<TraceFile, Stop> {
        let read = [Some(&*self.flow), self.input.as_deref().and_then(input::file)];
        let is_read = |real: PathBuf| {
            read.iter().flatten().flat_map(|read| read.canonicalize()).any(|read| read == real)
        };
        if path.canonicalize().is_ok_and(is_read) {
            return Err(Stop::refused(format_args!("the trace would overwrite {}", path.display())));
        }
        TraceFile::create(path).map_err(Stop::cannot("write", path))
    }

    fn open_project(&self) -> Result<Project, Stop> {
        if self.flow.is_dir() {
            return Err(Stop::refused(format_args!(
                "{} is a folder; name a flow file in it",
                self.flow.display()
            )));
        }
        if weir_model::case::tested_stem(&self.flow).is_some() {
            return Err(Stop::refused(format_args!(
                "{} holds cases, which `weir test` runs",
                self.flow.display()
            )));
        }
        let home = self.flow.parent().filter(|_| self.flow.exists()).unwrap_or(Path::new("."));
        let root =
            self.project.clone().map_or_else(|| Project::root_of(home), |root| root.read_dir().map(|_| root));
        root.and_then(Project::open).map_err(Stop::cannot("open", self.project.as_deref().unwrap_or(home)))
    }

    fn compile(&self, project: &Project) -> Result<Program, Stop> {
        let file = match self.flow.exists() {
            true => Arc::new(weir_runtime::read_flow(&self.flow).map_err(Stop::cannot("read", &self.flow))?),
            false => find_by_id(project, &self.flow.to_string_lossy())?,
        };
        let compiled = weir_engine::compile(file, project);
        project.settings_reports().iter().chain(&compiled.reports).for_each(render::report);
        let are_settings_sound = !project.settings_reports().iter().any(Report::has_errors);
        compiled.program.filter(|_| are_settings_sound).ok_or(Stop::Refused(None))
    }
}

fn read_signal(written: &str) -> Result<Signal, Stop> {
    let (name, data) = written.split_once('=').unwrap_or((written, "null"));
    Ok(Signal::new(name, input::read(data)?))
}

fn find_by_id(project: &Project, id: &str) -> Result<Arc<FlowFile>, Stop> {
    match project.find_flow(id) {
        Some(Callee::Flow(file)) => Ok(file),
        Some(Callee::Ambiguous(files)) => {
            Err(Stop::refused(format_args!("more than one file defines `{id}`: {}", files.join(", "))))
        }
        _ => {
            let near = nearest(id, project.flow_ids()).map(|near| format!("; did you mean `{near}`?"));
            Err(Stop::refused(format_args!("no file or flow named `{id}`{}", near.unwrap_or_default())))
        }
    }
}

struct Console<'p> {
    program: &'p Program,
    trace: Option<TraceFile>,
    meter: Meter,
    /// To the message that has started the run.
    answer: Option<Reply>,
}

impl Observer for Console<'_> {
    fn wants_trace(&self) -> bool {
        self.trace.is_some()
    }

    fn step_ended(&mut self, step: &StepEnded) {
        self.trace.iter_mut().for_each(|trace| trace.record(step));
    }

    fn cleanup_failed(&mut self, failure: &Failure) {
        render::cleanup_failure(failure, self.program);
    }

    fn replied(&mut self, reply: &Reply) {
        match reply.request {
            Some(_) => self.answer = Some(reply.clone()),
            None => {
                render::note(&format!("the flow replies {} {}", reply.status, reply.body.abridged(1 << 10)))
            }
        }
    }

    fn stranded(&mut self, signal: &str) {
        render::note(&format!(
            "the run waits for the signal {signal:?}; give it with --signal, or use `weir serve`"
        ));
    }

    fn cancelling(&mut self) {
        render::note("cancelling: `finally` and `undo` steps will finish; interrupt again to stop at once");
    }

    fn progress(&mut self, components: &[ComponentProgress], now: Time) {
        if io::stderr().is_terminal() {
            render::status(&self.meter.describe(components, now));
        }
    }

    fn idle(&mut self) {
        self.trace.iter_mut().for_each(TraceFile::flush);
    }
}
