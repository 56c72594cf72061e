//! Broadway flows, both as they are and as `weir convert` prints them.

mod actors;
mod damage;
mod files;
mod outside;
mod tables;

use crate::folder::{Ended, Folder};

/// A folder with `main.flow`.
fn with_flow(flow: impl AsRef<[u8]>) -> Folder {
    Folder::new().with("main.flow", flow)
}

fn run_both_ways(folder: Folder, others: &[&str], input: &str) -> [Ended; 2] {
    crate::vendor::run_both_ways(folder, "flow", others, input)
}
