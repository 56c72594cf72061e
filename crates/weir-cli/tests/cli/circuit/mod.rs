//! Zoho circuits, both as they are and as `weir convert` prints them.

mod calls;
mod damage;
mod files;
mod tables;

use crate::folder::{Ended, Folder};

/// A folder with `main.json`.
fn with_circuit(circuit: impl AsRef<[u8]>) -> Folder {
    Folder::new().with("main.json", circuit)
}

fn run_both_ways(folder: Folder, others: &[&str], input: &str) -> [Ended; 2] {
    crate::vendor::run_both_ways(folder, "json", others, input)
}
