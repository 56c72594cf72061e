//! The other side of every call. It gives each request a ticket of its own, so wherever a ticket turns up, it
//! tells which request's answer was committed.

use std::sync::{Arc, Mutex};
use std::time::Instant;

use super::errands::{Errands, envelope};
use crate::server::{Server, answer};

pub(super) struct Call {
    pub at: Instant,
    /// A process has one address for its partner on all nodes, so its calls do not tell.
    pub node: Option<usize>,
    pub job: String,
    /// With the job, it is what the flow means by one call.
    pub name: String,
    pub key: String,
    /// Those that the flow held when it called.
    pub tickets: Vec<usize>,
}

pub(super) struct Partner {
    server: Server,
    /// The position of each is its ticket.
    calls: Arc<Mutex<Vec<Call>>>,
}

pub(super) fn tickets_in(text: &str) -> impl Iterator<Item = usize> {
    text.split('~').skip(1).step_by(2).map(|ticket| ticket.parse().unwrap())
}

impl Partner {
    pub(super) fn start(errands: Arc<Errands>) -> Self {
        let calls = Arc::<Mutex<Vec<Call>>>::default();
        let book = Arc::clone(&calls);
        let server = Server::start(None, move |request, out| {
            let fields: Vec<_> = str::from_utf8(&request.body).unwrap().split('|').collect();
            let [job, name, key, got] = [1, 2, 3, 4].map(|field| fields[field].to_owned());
            let node = request.target.split('/').nth(1).and_then(|node| node.parse().ok());
            errands.follow_up(&job, &name);
            let ticket = {
                let (tickets, mut book) = (tickets_in(&got).collect(), book.lock().unwrap());
                book.push(Call { at: Instant::now(), node, job, name, key, tickets });
                format!("~{}~", book.len() - 1)
            };
            out.write_all(&match node {
                Some(_) => answer(200, &[], ticket),
                None => answer(200, &["Content-Type: text/xml"], envelope("askResponse", &ticket)),
            })
        });
        Self { server, calls }
    }

    /// `caller` is the number of a node, or anything else for a process.
    pub(super) fn url_for(&self, caller: impl std::fmt::Display) -> String {
        self.server.url(&format!("/{caller}/"))
    }

    /// The server's own copies would fill the memory.
    pub(super) fn forget_requests(&mut self) {
        self.server.requests();
    }

    pub(super) fn take_calls(&self) -> Vec<Call> {
        std::mem::take(&mut self.calls.lock().unwrap())
    }
}
