//! `weir runs save`

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};
use weir_model::{Source, case};
use weir_value::Value;

use super::lines::text;
use crate::commands::client::Client;
use crate::commands::{Stop, print};

/// Saves a run that has ended as a case for `weir test`, with its calls' answers as mocks.
#[derive(Args)]
pub(super) struct Save {
    run: String,

    /// The case's name [default: `run` and the run's id].
    #[arg(long)]
    name: Option<String>,

    /// The file of cases to add it to, or - to print it [default: NAME.test.yaml beside the flow].
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    to: Option<PathBuf>,
}

impl Save {
    pub(super) async fn execute(self, client: &Client, project: &Path) -> Result<(), Stop> {
        let saved = client.get(&["runs", &self.run, "case"], &[("name", self.name.as_deref())]).await?;
        let (case, flow) = (text(&saved, "case"), project.join(text(&saved, "file")));
        let path = match self.to {
            Some(to) if to == Path::new("-") => return print(|out| write!(out, "{case}")),
            Some(to) if case::tested_stem(&to).is_some() => to,
            Some(_) => return Err(Stop::refused("the name of a file of cases ends in .test.yaml")),
            // The server may be another's, and must not choose a place outside the project.
            None if is_within(&flow, project) => case::file_for(&flow),
            None => {
                return Err(Stop::refused(format_args!("the project has no {}; give --to", flow.display())));
            }
        };
        let (old, start) = match std::fs::read_to_string(&path) {
            Ok(old) => (old, String::new()),
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                (String::new(), heading(&path, &flow, &saved))
            }
            Err(error) => return Err(Stop::cannot("read", &path)(error)),
        };
        let addition =
            weir_cases::case_to_append(&Source::new(path.to_string_lossy(), &(old + &start)), &case)
                .map_err(|cause| Stop::refused(format_args!("cannot add to {}: {cause}", path.display())))?;
        let file = File::options().create(true).append(true).open(&path);
        file.and_then(|mut file| file.write_all((start + &addition).as_bytes()))
            .map_err(Stop::cannot("write", &path))?;
        print(|out| writeln!(out, "Added a case to {}", path.strip_prefix(".").unwrap_or(&path).display()))
    }
}

fn is_within(file: &Path, folder: &Path) -> bool {
    file.canonicalize().is_ok_and(|file| folder.canonicalize().is_ok_and(|folder| file.starts_with(folder)))
}

/// How a new file of cases begins.
fn heading(path: &Path, flow: &Path, saved: &Value) -> String {
    let name = match flow.file_name().filter(|name| path.with_file_name(name).is_file()) {
        Some(beside) => beside.to_string_lossy().into_owned(),
        None => text(saved, "flow").to_string(),
    };
    format!("flow: {}\ncases:\n", Value::from(name))
}
