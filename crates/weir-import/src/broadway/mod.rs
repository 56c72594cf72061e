//! K2View Broadway's `.flow` files.
//!
//! A flow becomes one `stages` step. Its arguments are the pipeline, and each actor's outputs are the
//! members of a scope variable that has the actor's name.

mod actors;
mod call;
mod diagram;
mod java;
mod javascript;
mod links;
mod loops;
mod nashorn;
mod project;
mod read;
mod sharing;
mod term;
mod translate;
mod variables;

use weir_model::{Flow, FlowFile, Report};

use self::project::Project;
use crate::Neighbours;

pub(crate) const EXTENSION: &str = "flow";

/// The names of the built-in actor types that Weir runs.
pub fn actor_types() -> impl Iterator<Item = &'static str> {
    actors::all().map(|built_in| built_in.name)
}

pub(crate) fn import(mut report: Report, neighbours: &dyn Neighbours) -> FlowFile {
    let mut project = Project::new(neighbours);
    let flow = match project.load(&mut report) {
        Some(diagram) => translate::flow(&diagram, &mut project, &mut report),
        None => Flow::default(),
    };
    FlowFile { flow, report }
}
