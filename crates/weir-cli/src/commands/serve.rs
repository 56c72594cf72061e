//! `weir serve`

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use clap::{Args, ValueHint};
use weir_runtime::Deployment;
use weir_server::{DESIGNER_PATH, Home, Server, Setup, TOKEN_VARIABLE};

use super::Stop;
use crate::{log, render};

/// Serves a project: the triggers of its flows, the API and the designer.
#[derive(Args)]
#[command(
    after_help = "The token is WEIR_TOKEN, or else is made on the first start and kept in DIR/.weir/token."
)]
pub(crate) struct Serve {
    /// The project's folder.
    #[arg(default_value = ".", value_hint = ValueHint::DirPath)]
    dir: PathBuf,

    /// HOST:PORT, or a port of 127.0.0.1. Port 0 is any free one [default: 127.0.0.1:8080].
    #[arg(short, long, value_name = "ADDR")]
    listen: Option<String>,

    /// Where runs are recorded: a SQLite file, or a postgres:// URL that many nodes can share [default: WEIR_STORE,
    /// or DIR/.weir/store.db].
    #[arg(long, value_name = "STORE", value_hint = ValueHint::FilePath)]
    store: Option<PathBuf>,
}

impl Serve {
    pub(crate) fn execute(self) -> Result<(), Stop> {
        let Self { dir: root, listen, store } = self;
        let store = super::store_location(store)?;
        let deployment = root.read_dir().and_then(|_| Deployment::load(&root, None));
        let deployment = deployment.map_err(Stop::cannot("open the folder", &root))?;
        if deployment.has_broken_settings {
            deployment.reports.iter().for_each(render::report_in_log);
            return Err(Stop::Refused(None));
        }
        let token = match std::env::var_os(TOKEN_VARIABLE) {
            Some(_) => TOKEN_VARIABLE.into(),
            None => Home::of(&root).token_file().display().to_string(),
        };
        let (log, _backlog) = log::open(deployment.settings.log.format).map_err(Stop::failed)?;

        // The allocator asks for huge pages, which would double the memory of a server that has little to do.
        #[cfg(target_os = "linux")]
        let _ = rustix::thread::disable_transparent_huge_pages(true);
        let runtime = tokio::runtime::Runtime::new().map_err(Stop::failed)?;
        let served = runtime.block_on(async {
            let told_to_stop = told_to_stop().map_err(Stop::failed)?;
            let server = Server::start(Setup { root, deployment, listen, store, log }).await;
            let server = server.map_err(Stop::refused)?;
            // What is not a terminal may be a log, which must not get the token.
            let link = match io::stdout().is_terminal() {
                true => server.sign_in_link(),
                false => format!("{}{DESIGNER_PATH}/", server.url()),
            };
            // Nobody need be reading.
            let _ = writeln!(io::stdout(), "Listening on {} with the token in {token}", server.url());
            let _ = writeln!(io::stdout(), "The designer is at {link}");
            told_to_stop.await;
            server.stop().await;
            Ok(())
        });
        // Work that outlasted the grace is left to the next start.
        runtime.shutdown_background();
        served
    }
}

/// Ends at the first signal from now on. The second ends the process.
fn told_to_stop() -> io::Result<impl Future<Output = ()>> {
    super::flag_signals()?;
    #[cfg(unix)]
    let (mut interrupt, mut terminate) = {
        use tokio::signal::unix::{SignalKind, signal};
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?)
    };
    #[cfg(windows)]
    let (mut interrupt, mut terminate) =
        (tokio::signal::windows::ctrl_c()?, tokio::signal::windows::ctrl_shutdown()?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}
