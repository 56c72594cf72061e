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

/// Runs `main.json`. Then it puts the conversions of that and of `others` in their place, and runs again.
fn run_both_ways(mut folder: Folder, others: &[&str], input: &str) -> [Ended; 2] {
    let original = folder.weir(&["run", "main.json", "--input", input]);
    for stem in ["main"].iter().chain(others) {
        let file = format!("{stem}.json");
        let converted = folder.weir(&["convert", &file]);
        folder = folder.with(&format!("{stem}.yaml"), converted.output());
        std::fs::remove_file(folder.path(&file)).unwrap();
    }
    [original, folder.weir(&["run", "main.yaml", "--input", input])]
}
