//! `weir new`

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use clap::{Args, ValueHint};

use super::Stop;

const STARTER: [(&str, &str); 4] = [
    ("weir.yaml", include_str!("../../starter/weir.yaml")),
    ("flows/quote.yaml", include_str!("../../starter/flows/quote.yaml")),
    ("flows/quote.test.yaml", include_str!("../../starter/flows/quote.test.yaml")),
    ("flows/postage.yaml", include_str!("../../starter/flows/postage.yaml")),
];

/// Makes a starter project.
#[derive(Args)]
pub(crate) struct New {
    /// The project's folder. No file in it is overwritten.
    #[arg(value_hint = ValueHint::DirPath)]
    folder: PathBuf,
}

impl New {
    pub(crate) fn execute(self) -> Result<(), Stop> {
        let schema = format!("{:#}\n", weir_model::schema::flow_schema(weir_services::SERVICES));
        let files = STARTER.into_iter().chain([(".weir.schema.json", schema.as_str())]);
        let files: Vec<_> = files.map(|(name, text)| (self.folder.join(name), text)).collect();
        if let Some((path, _)) = files.iter().find(|(path, _)| path.exists()) {
            return Err(Stop::refused(format_args!("{} already exists", path.display())));
        }
        for (path, text) in &files {
            let made = path.parent().map_or(Ok(()), fs::create_dir_all);
            made.and_then(|()| fs::write(path, text)).map_err(Stop::cannot("write", path))?;
        }
        let example = r#"weir run shop:Quote --input '{"items": [{"qty": 3, "price": 1.10}]}'"#;
        super::print(|out| {
            writeln!(
                out,
                "Made a project in {}. In that folder, try:\n\n  {example}\n  weir test",
                self.folder.display()
            )
        })
    }
}
