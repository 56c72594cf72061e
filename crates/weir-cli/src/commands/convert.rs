//! `weir convert`

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use clap::{Args, ValueHint};
use weir_model::{Field, document};
use weir_runtime::Project;

use super::Stop;
use crate::render;

/// Prints another product's flow file as a Weir flow.
#[derive(Args)]
pub(crate) struct Convert {
    /// The file to convert. It is left as it is.
    #[arg(value_hint = ValueHint::FilePath)]
    file: PathBuf,
}

impl Convert {
    pub(crate) fn execute(self) -> Result<(), Stop> {
        let file = Arc::new(weir_runtime::read_flow(&self.file).map_err(Stop::cannot("read", &self.file))?);
        let folder = self.file.parent().unwrap_or(&self.file);
        let project =
            Project::root_of(folder).and_then(Project::open).map_err(Stop::cannot("open", folder))?;
        // What is wrong in the flows that it calls is no obstacle to printing this one.
        let report = &weir_engine::compile(Arc::clone(&file), &project).reports[0];
        render::report(report);
        if report.has_errors() {
            return Err(Stop::Refused(None));
        }
        super::print(|out| out.write_all(document::to_yaml(&file.flow.write()).as_bytes()))
    }
}
