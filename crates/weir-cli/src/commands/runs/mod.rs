//! `weir runs`

mod lines;
mod save;

use std::io::Write;
use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::{Args, Subcommand};
use weir_store::Status;
use weir_value::Value;

use self::lines::text;
use super::client::{self, Client, Query, Target};
use super::{Stop, input, print, print_json};

/// The most that the API gives at once.
const PAGE: usize = 1000;

/// Lists, shows and steers the runs of a server.
#[derive(Args)]
pub(crate) struct Runs {
    #[command(flatten)]
    target: Target,

    /// Prints lists and events as lines of JSON.
    #[arg(long, global = true)]
    json: bool,

    #[command(subcommand)]
    order: Option<Order>,
}

#[derive(Subcommand)]
enum Order {
    /// Lists runs, newest first. This is the default.
    List {
        /// Only this flow's.
        #[arg(long)]
        flow: Option<String>,
        /// Only those with this status.
        #[arg(long, value_parser = PossibleValuesParser::new(Status::ALL.map(Status::name)))]
        status: Option<String>,
        /// How many at most.
        #[arg(short = 'n', long, default_value_t = Order::LISTED)]
        limit: usize,
    },
    /// Prints a run as JSON, with its input and its output or error.
    Show {
        run: String,
    },
    /// Lists the steps of a run that have ended.
    Steps {
        run: String,
    },
    /// Prints what happens to a run until it ends, or to all runs until interrupted.
    Follow {
        run: Option<String>,
        /// Only this flow's runs.
        #[arg(long, conflicts_with = "run")]
        flow: Option<String>,
    },
    /// Sends a signal to a run.
    Signal {
        /// The run's id or, with --key, the `key` of its `receive` step.
        to: String,
        /// The `signal` of that step.
        name: String,
        /// Takes TO as a key.
        #[arg(long)]
        key: bool,
        /// The signal's data: JSON, @FILE, or - for standard input.
        #[arg(short, long, value_name = "JSON|@FILE|-", allow_negative_numbers = true)]
        input: Option<String>,
    },
    Save(save::Save),
    /// Cancels a run. Its `finally` and `undo` steps still run.
    Cancel {
        run: String,
    },
    /// Lets a failed run go on from the step that failed.
    Retry {
        run: String,
        /// Goes on in the flow as it is now, not as it was when the run began.
        #[arg(long)]
        latest: bool,
    },
    /// Lets failed runs start over with their input, on the flow as it is now.
    Replay {
        #[arg(required_unless_present = "flow")]
        run: Option<String>,
        /// All of this flow's failed runs, oldest first.
        #[arg(long, conflicts_with = "run")]
        flow: Option<String>,
    },
    /// Shows how far each `nats` trigger is behind.
    Backlog,
}

impl Order {
    const LISTED: usize = 20;
}

impl Runs {
    pub(crate) fn execute(self) -> Result<(), Stop> {
        let session = Session {
            project: self.target.project.clone(),
            client: Client::new(self.target)?,
            prints_json: self.json,
        };
        let order = self.order.unwrap_or(Order::List { flow: None, status: None, limit: Order::LISTED });
        client::block_on(session.obey(order))
    }
}

struct Session {
    project: PathBuf,
    client: Client,
    prints_json: bool,
}

impl Session {
    async fn obey(&self, order: Order) -> Result<(), Stop> {
        let client = &self.client;
        match order {
            Order::List { flow, status, limit } => {
                let filter = [("flow", flow.as_deref()), ("status", status.as_deref())];
                self.list(&["runs"], &filter, limit, lines::run).await
            }
            Order::Show { run } => print_json(&client.get(&["runs", &run], &[]).await?),
            Order::Steps { run } => self.list(&["runs", &run, "steps"], &[], usize::MAX, lines::step).await,
            Order::Follow { run, flow } => self.follow(run.as_deref(), flow.as_deref()).await,
            Order::Signal { to, name, key, input } => {
                let data = input.as_deref().map(input::read).transpose()?;
                match key {
                    true => client.post(&["signals", &name], &[("key", Some(&to))], data).await,
                    false => client.post(&["runs", &to, "signals", &name], &[], data).await,
                }
                .map(drop)
            }
            Order::Save(save) => save.execute(client, &self.project).await,
            Order::Cancel { run } => client.post(&["runs", &run, "cancel"], &[], None).await.map(drop),
            Order::Retry { run, latest } => {
                let version = [("version", latest.then_some("latest"))];
                client.post(&["runs", &run, "retry"], &version, None).await.map(drop)
            }
            Order::Replay { run: Some(run), .. } => {
                client.post(&["runs", &run, "replay"], &[], None).await.map(drop)
            }
            Order::Replay { flow, .. } => self.replay_all(&flow.unwrap_or_default()).await,
            Order::Backlog => {
                self.print_all(&client.get(&["backlogs"], &[]).await?, "backlogs", lines::backlog)
            }
        }
    }

    /// A page has its items under the last name of its `path`.
    async fn list(
        &self,
        path: &[&str],
        filter: &Query<'_>,
        mut left: usize,
        line: fn(&Value) -> String,
    ) -> Result<(), Stop> {
        let mut cursor = None::<String>;
        while left > 0 {
            let limit = left.min(PAGE).to_string();
            let query = [filter, &[("limit", Some(&limit)), ("cursor", cursor.as_deref())]].concat();
            let page = self.client.get(path, &query).await?;
            self.print_all(&page, path[path.len() - 1], line)?;
            cursor = page.get("next").and_then(Value::as_str).map(str::to_owned);
            left = if cursor.is_some() { left.saturating_sub(PAGE) } else { 0 };
        }
        Ok(())
    }

    fn print_all(&self, answer: &Value, name: &str, line: fn(&Value) -> String) -> Result<(), Stop> {
        let mut items = answer.get(name).unwrap_or(Value::NULL).items();
        print(|out| items.try_for_each(|item| writeln!(out, "{}", self.line(item, line))))
    }

    async fn replay_all(&self, flow: &str) -> Result<(), Stop> {
        let answer = self.client.post(&["flows", flow, "replay"], &[], None).await?;
        print(|out| writeln!(out, "{}", self.line(&answer, lines::replayed)))?;
        if !self.prints_json {
            self.print_all(&answer, "refused", lines::refusal)?;
        }
        if answer.get("refused").is_some_and(Value::is_true) { Err(Stop::Failed(None)) } else { Ok(()) }
    }

    async fn follow(&self, run: Option<&str>, flow: Option<&str>) -> Result<(), Stop> {
        let mut events = self.client.events(&[("run", run), ("flow", flow)]).await?;
        // Looked up only now, so that its end cannot fall between the two.
        let mut first = None;
        if let Some(run) = run {
            first = Some(("run".into(), lines::as_event(&self.client.get(&["runs", run], &[]).await?)));
        }
        loop {
            let (name, event) = match first.take() {
                Some(first) => first,
                None => events.next().await?,
            };
            let event = lines::named(&name, event);
            if writeln!(std::io::stdout(), "{}", self.line(&event, lines::event)).is_err() {
                return Ok(());
            }
            match text(&event, "status").parse().ok().filter(|_| run.is_some()) {
                Some(Status::Succeeded) => return Ok(()),
                Some(Status::Failed | Status::Cancelled) => return Err(Stop::Failed(None)),
                _ => {}
            }
        }
    }

    fn line(&self, item: &Value, line: fn(&Value) -> String) -> String {
        if self.prints_json { item.to_string() } else { crate::render::printable(&line(item)).into() }
    }
}
