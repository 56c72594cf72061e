//! `weir connections`

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use clap::{Args, ValueHint};
use weir_model::Report;
use weir_runtime::Project;
use weir_value::{Text, text};

use super::{Stop, count, print};
use crate::render;

/// Lists a project's connections, and tests each: reads its secrets, logs in, and changes nothing.
#[derive(Args)]
pub(crate) struct Connections {
    /// The project's folder, or one within it.
    #[arg(default_value = ".", value_hint = ValueHint::DirPath)]
    project: PathBuf,
}

impl Connections {
    pub(crate) fn execute(self) -> Result<(), Stop> {
        let root = self.project.read_dir().and_then(|_| Project::root_of(&self.project));
        let project = root.and_then(Project::open).map_err(Stop::cannot("open", &self.project))?;
        project.settings_reports().iter().for_each(render::report);
        if project.settings_reports().iter().any(Report::has_errors) {
            return Err(Stop::Refused(None));
        }
        let declared = &project.settings().connections;
        if declared.is_empty() {
            let root = project.root().display();
            return Err(Stop::refused(format_args!(
                "the project in {root} declares no `connections` in weir.yaml"
            )));
        }
        let connections = Arc::new(weir_services::connection::Connections::default());
        connections.declare(project.root(), declared);
        let runtime =
            tokio::runtime::Builder::new_multi_thread().enable_all().build().map_err(Stop::failed)?;
        let start = |name: &Text| {
            let (name, connections) = (name.clone(), Arc::clone(&connections));
            runtime.spawn(async move {
                let began = Instant::now();
                (connections.test(&name).await, began.elapsed())
            })
        };
        let tests: Vec<_> = declared.names().map(start).collect();
        let name_width = declared.names().map(|name| name.chars().count()).max().unwrap_or_default();
        let type_width =
            declared.iter().map(|(_, connection)| connection.type_name().len()).max().unwrap_or_default();
        let mut failed = 0;
        for ((name, connection), test) in declared.iter().zip(tests) {
            let (result, took) = runtime.block_on(test).map_err(Stop::failed)?;
            failed += usize::from(result.is_err());
            let (verdict, words) = match &result {
                Ok(reached) => ("ok", reached.as_str()),
                // The line names the connection already.
                Err(fault) => {
                    ("FAILED", fault.message().trim_start_matches(&*text!("connection `{name}`: ")))
                }
            };
            let (name, kind, ms) = (name.as_str(), connection.type_name(), took.as_millis());
            let line = format!("{name:name_width$}  {kind:type_width$}  {verdict:6} {ms:5} ms  {words}");
            print(|out| writeln!(out, "{}", render::printable(&line)))?;
        }
        // A name lookup cannot be interrupted, and is not worth waiting for.
        runtime.shutdown_background();
        print(|out| writeln!(out, "tested {}: {failed} failed", count(declared.len(), "connection")))?;
        if failed == 0 { Ok(()) } else { Err(Stop::Failed(None)) }
    }
}
