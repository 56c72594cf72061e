//! The other side of the calls that `flows/Ask.yaml` makes.
//!
//! It answers each request with a ticket of its own. So wherever a ticket turns up, it tells which request's
//! answer the server has kept.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, MutexGuard};

use super::super::{Request, Served, eventually, parse, text};
use crate::folder::Folder;
use crate::server::{Server, answer};

#[derive(Debug, Clone)]
pub(super) struct Call {
    pub job: String,
    /// With the job, it is what the flow means by one call.
    pub name: String,
    pub key: String,
    /// The tickets that the flow held when it called.
    pub tickets: Vec<usize>,
    /// How often the server had been killed.
    pub life: usize,
}

#[derive(Default)]
struct Book {
    /// The position of each is its ticket.
    calls: Vec<Call>,
    life: usize,
    /// Calls whose names start like this get no answer.
    held: Option<String>,
}

pub(super) struct Partner {
    server: Server,
    book: Arc<Mutex<Book>>,
    closed_connections: usize,
}

pub(super) fn tickets_in(text: &str) -> impl Iterator<Item = usize> {
    text.split("<<").skip(1).filter_map(|rest| rest.split_once(">>")?.0.parse().ok())
}

impl Partner {
    pub(super) fn start() -> Self {
        let book = Arc::<Mutex<Book>>::default();
        let shared = Arc::clone(&book);
        let server = Server::start(None, move |request, out| {
            if request.body.is_empty() {
                return out.write_all(&answer(200, &[], "")).and(Err(std::io::ErrorKind::Other.into()));
            }
            let (body, mut book) = (parse(str::from_utf8(&request.body).unwrap()), shared.lock().unwrap());
            let [job, name, key, got] = ["job", "call", "key", "got"].map(|member| text(&body, member));
            let is_held = book.held.as_ref().is_some_and(|held| name.starts_with(held));
            let (ticket, life) = (book.calls.len(), book.life);
            book.calls.push(Call { job, name, key, tickets: tickets_in(&got).collect(), life });
            if is_held { Ok(()) } else { out.write_all(&answer(200, &[], format!("<<{ticket}>>"))) }
        });
        Self { server, book, closed_connections: 0 }
    }

    /// Makes the folder a project that can call it.
    pub(super) fn project(&self, folder: Folder) -> Folder {
        let settings = format!("vars: {{partner: '{}'}}", self.server.origin);
        folder.with("weir.yaml", settings).with("Ask.yaml", include_str!("flows/Ask.yaml"))
    }

    pub(super) fn serve(&self, flow: &str) -> Served {
        Served::start(self.project(Folder::with_flow(flow)))
    }

    fn book(&self) -> MutexGuard<'_, Book> {
        self.book.lock().unwrap()
    }

    pub(super) fn calls(&self) -> Vec<Call> {
        self.book().calls.clone()
    }

    pub(super) fn count(&self) -> usize {
        self.book().calls.len()
    }

    pub(super) fn names(&self) -> Vec<String> {
        self.book().calls.iter().map(|call| call.name.clone()).collect()
    }

    /// Leaves the calls whose names start like this unanswered, until the server is killed.
    pub(super) fn hold(&self, start: &str) {
        self.book().held = Some(start.into());
    }

    #[track_caller]
    pub(super) fn await_held(&self) {
        eventually("the call that is held", || {
            let Book { calls, life, held } = &*self.book();
            let is_held = |call: &Call| call.life == *life && call.name.starts_with(held.as_deref().unwrap());
            calls.iter().any(is_held).then_some(())
        });
    }

    /// Kills the server in the middle of the call that is held, and starts it again, to be held at `next`.
    #[track_caller]
    pub(super) fn interrupt(&mut self, served: Served, next: Option<&str>) -> Served {
        self.await_held();
        let folder = self.kill(served);
        self.book().held = next.map(Into::into);
        Served::start(folder)
    }

    pub(super) fn kill(&mut self, served: Served) -> Folder {
        let folder = served.kill();
        self.hear_out();
        folder
    }

    /// Reads all that a server has sent before it was killed, so that none of it is put down to the next.
    pub(super) fn hear_out(&mut self) {
        // Connections are accepted in order, so this one tells how many there have been.
        Request::new(self.server.origin.trim_start_matches("http://"), "GET", "/").send();
        let last = self.server.requests().into_iter().map(|request| request.connection).max().unwrap();
        let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
        while self.closed_connections <= last {
            runtime.block_on(self.server.sees_a_connection_close());
            self.closed_connections += 1;
        }
        let mut book = self.book();
        (book.life, book.held) = (book.life + 1, None);
    }

    /// Checks what holds for all calls, and says how many were repeats. `shown` are tickets that the API has shown.
    #[track_caller]
    pub(super) fn check_calls(&self, shown: impl IntoIterator<Item = usize>) -> usize {
        let calls = self.calls();
        let (mut latest, mut by_key) = (BTreeMap::new(), BTreeMap::new());
        for (ticket, call) in calls.iter().enumerate() {
            let identity = (&call.job, &call.name);
            assert_eq!(
                *by_key.entry(&call.key).or_insert(identity),
                identity,
                "two calls share a key: {call:?}"
            );
            if let Some(earlier) = latest.insert(identity, ticket).map(|earlier| &calls[earlier]) {
                assert_eq!(earlier.key, call.key, "{call:?} has changed its key");
                assert_ne!(earlier.life, call.life, "{call:?} was repeated without a crash");
            }
        }
        let passed_on = calls.iter().flat_map(|call| call.tickets.iter().copied());
        for ticket in passed_on.chain(shown).collect::<BTreeSet<_>>() {
            let call = &calls[ticket];
            assert_eq!(latest[&(&call.job, &call.name)], ticket, "{call:?} was repeated after its commit");
        }
        calls.len() - latest.len()
    }
}
