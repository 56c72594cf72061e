//! `weir deploy`

use std::io::Write;
use std::path::{Path, PathBuf};

use clap::{Args, ValueHint};
use weir_value::Value;

use super::client::{self, Client, Target};
use super::{Stop, open_package, print};

/// Deploys a package of WS-BPEL processes or flows to a server. With no package, lists those that it has.
#[derive(Args)]
pub(crate) struct Deploy {
    /// A zip or a folder.
    #[arg(value_hint = ValueHint::AnyPath)]
    package: Option<PathBuf>,

    /// What the server calls it. It replaces any package of that name [default: the file's name].
    #[arg(long, requires = "package")]
    name: Option<String>,

    /// Lets anyone call its endpoints, without the server's token.
    #[arg(long, requires = "package")]
    open: bool,

    /// Removes the package of this name instead.
    #[arg(long, value_name = "NAME", conflicts_with = "package")]
    remove: Option<String>,

    #[command(flatten)]
    target: Target,
}

impl Deploy {
    pub(crate) fn execute(self) -> Result<(), Stop> {
        // Checked here first, where its mistakes can be shown in their place.
        let zipped = self.package.as_deref().map(|path| zip(path, self.name.as_deref())).transpose()?;
        let client = Client::new(self.target)?;
        let packages = client::block_on(async {
            match (zipped, &self.remove) {
                (Some((name, zip)), _) => {
                    let query = [("name", Some(name.as_str())), ("auth", self.open.then_some("none"))];
                    client.upload(&["packages"], &query, zip).await.map(|package| vec![package])
                }
                (None, Some(name)) => client.delete(&["packages", name]).await.map(|_| Vec::new()),
                (None, None) => Ok(items(&client.get(&["packages"], &[]).await?, "packages").to_vec()),
            }
        })?;
        print(|out| {
            packages.iter().try_for_each(|package| {
                writeln!(out, "{} {}", text(package, "name"), text(package, "version"))?;
                let endpoints = items(package, "endpoints").iter();
                endpoints
                    .map(|endpoint| client.address(text(endpoint, "url")))
                    .try_for_each(|url| writeln!(out, "  {url}?wsdl"))
            })
        })
    }
}

/// With its name.
fn zip(path: &Path, name: Option<&str>) -> Result<(String, Vec<u8>), Stop> {
    let (package, contents) = open_package(path, name)?;
    Ok((package.name.into(), contents.to_zip().map_err(Stop::cannot("pack", path))?))
}

fn text<'v>(value: &'v Value, name: &str) -> &'v str {
    value.get(name).and_then(Value::as_str).unwrap_or_default()
}

fn items<'v>(value: &'v Value, name: &str) -> &'v [Value] {
    value.get(name).and_then(Value::as_list).map_or(&[], |list| list)
}
