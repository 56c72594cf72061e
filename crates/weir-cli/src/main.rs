//! The `weir` command.

mod backlog;
mod commands;
mod log;
mod meter;
mod render;
mod trace;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand, ValueHint};

use crate::commands::{
    Stop, backup, check, connections, convert, copy_store, deploy, new, run, runs, serve, test,
};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Runs integration flows.
#[derive(Parser)]
#[command(
    name = "weir",
    version,
    after_help = "Exit status: 0 done, 1 the flow failed, 2 the flow or the command is wrong."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Run(run::Run),
    Check(check::Check),
    Test(test::Test),
    Connections(connections::Connections),
    Serve(serve::Serve),
    Runs(runs::Runs),
    Deploy(deploy::Deploy),
    Backup(backup::Backup),
    CopyStore(copy_store::CopyStore),
    Convert(convert::Convert),
    New(new::New),
    /// Prints the JSON Schema of a flow file, for editors.
    Schema,
    /// Prints a script that completes weir's commands in a shell.
    Completions {
        shell: clap_complete::Shell,
    },
    /// Writes a manual page for weir, and one for each of its commands.
    Man {
        /// Where to put them, such as ~/.local/share/man/man1.
        #[arg(value_hint = ValueHint::DirPath)]
        folder: PathBuf,
    },
}

fn main() -> ExitCode {
    let done = match Cli::parse().command {
        Command::Run(run) => run.execute(),
        Command::Check(check) => check.execute(),
        Command::Test(test) => test.execute(),
        Command::Connections(connections) => connections.execute(),
        Command::Serve(serve) => serve.execute(),
        Command::Runs(runs) => runs.execute(),
        Command::Deploy(deploy) => deploy.execute(),
        Command::Backup(backup) => backup.execute(),
        Command::CopyStore(copy) => copy.execute(),
        Command::Convert(convert) => convert.execute(),
        Command::New(new) => new.execute(),
        Command::Schema => commands::print(|out| {
            writeln!(out, "{:#}", weir_model::schema::flow_schema(weir_services::SERVICES))
        }),
        Command::Completions { shell } => commands::print(|out| completions(shell, out)),
        Command::Man { folder } => std::fs::create_dir_all(&folder)
            .and_then(|()| clap_mangen::generate_to(Cli::command(), &folder))
            .map_err(Stop::cannot("write to", &folder)),
    };
    done.map_or_else(Stop::announce, |()| ExitCode::SUCCESS)
}

fn completions(shell: clap_complete::Shell, out: &mut impl Write) -> io::Result<()> {
    // Into memory first, because the generator panics if a write fails.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "weir", &mut script);
    out.write_all(&script)
}
