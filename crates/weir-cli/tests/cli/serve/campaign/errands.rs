//! The clients: they start jobs of every kind, send what those wait for, and note what they are told.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::{Condvar, Mutex, MutexGuard};
use std::time::Duration;

use weir_value::Value;

use super::super::{Answer, Request, TOKEN, at, parse, text};

const JOBS_AT_ONCE: usize = 300;

pub(super) struct Errands {
    books: Mutex<Books>,
    changed: Condvar,
}

#[derive(Default)]
pub(super) struct Books {
    /// The flows that take turns, and `bpel`.
    pub kinds: &'static [&'static str],
    pub jobs_made: usize,
    jobs_allowed: usize,
    is_closed: bool,
    queue: VecDeque<Errand>,
    /// Jobs that have not made their last call.
    pub open: BTreeSet<String>,
    /// Jobs that got a 2xx, each with its run if the answer named it.
    pub accepted: BTreeMap<String, Option<String>>,
    /// What a caller that waited was told.
    pub outputs: BTreeMap<String, Value>,
    /// Answers that no fault can excuse.
    pub wrong_answers: Vec<String>,
}

enum Errand {
    /// These two have no key, so they are not sent again if no answer comes.
    Route(String),
    Open(String),
    Start(String),
    Await(String),
    Signal(String),
    Close(String),
}

pub(super) fn kind_of(job: &str) -> &str {
    job.split('-').next().unwrap()
}

pub(super) fn envelope(operation: &str, text: &str) -> String {
    format!(
        r#"<s:Envelope xmlns:s="http://schemas.xmlsoap.org/soap/envelope/"><s:Body><d:{operation} xmlns:d="urn:desk"><text>{text}</text></d:{operation}></s:Body></s:Envelope>"#
    )
}

impl Errands {
    pub(super) fn of(kinds: &'static [&'static str]) -> Self {
        Self { books: Books { kinds, ..Books::default() }.into(), changed: Condvar::new() }
    }

    pub(super) fn books(&self) -> MutexGuard<'_, Books> {
        self.books.lock().unwrap()
    }

    pub(super) fn allow(&self, jobs: usize) {
        self.books().jobs_allowed = jobs;
        self.changed.notify_all();
    }

    pub(super) fn close(&self) {
        self.books().is_closed = true;
        self.changed.notify_all();
    }

    /// What the partner has heard decides what comes next, whether or not the job's start was answered.
    pub(super) fn follow_up(&self, job: &str, call: &str) {
        let mut books = self.books();
        match call {
            "end" => _ = books.open.remove(job),
            "visit 1" => books.queue.extend([1, 2].map(|visit| Errand::Signal(format!("{job}.{visit}")))),
            "open" => books.queue.push_back(Errand::Close(job.into())),
            _ => return,
        }
        self.changed.notify_one();
    }

    /// One client. `address` says where its node listens now.
    pub(super) fn work(&self, address: impl Fn() -> String) {
        while let Some(errand) = self.next() {
            let answer = errand.request(&address()).try_send().ok();
            let is_whole = |answer: &Answer| {
                answer.header("content-length").unwrap_or("0") == answer.body.len().to_string()
            };
            match answer.filter(is_whole) {
                Some(answer) if answer.status < 300 => self.books().note(errand, &answer),
                answer => {
                    self.books().note_failure(errand, answer);
                    self.changed.notify_one();
                    std::thread::sleep(Duration::from_millis(300));
                }
            }
        }
    }

    fn next(&self) -> Option<Errand> {
        let mut books = self.books();
        while !books.is_closed {
            if let Some(errand) = books.queue.pop_front().or_else(|| books.make_job()) {
                self.changed.notify_one();
                return Some(errand);
            }
            books = self.changed.wait(books).unwrap();
        }
        None
    }
}

impl Books {
    fn make_job(&mut self) -> Option<Errand> {
        if self.jobs_made >= self.jobs_allowed || self.open.len() >= JOBS_AT_ONCE {
            return None;
        }
        let (number, kind) = (self.jobs_made, self.kinds[self.jobs_made % self.kinds.len()]);
        let job = format!("{kind}-{number}");
        self.jobs_made += 1;
        self.open.insert(job.clone());
        Some(match (kind, number % 3) {
            ("bpel", _) => Errand::Open(job),
            ("parallel" | "stages" | "stream", 0) => Errand::Await(job),
            (_, 1) => Errand::Route(job),
            _ => Errand::Start(job),
        })
    }

    fn note(&mut self, errand: Errand, answer: &Answer) {
        let run = || parse(&answer.body);
        match errand {
            Errand::Route(job) | Errand::Start(job) => {
                _ = self.accepted.insert(job, Some(text(&run(), "id")))
            }
            Errand::Await(job) => {
                self.outputs.insert(job.clone(), at(&run(), "output").clone());
                self.accepted.insert(job, Some(text(&run(), "id")));
            }
            Errand::Open(job) => _ = self.accepted.insert(job, None),
            Errand::Signal(_) | Errand::Close(_) => {}
        }
    }

    fn note_failure(&mut self, errand: Errand, answer: Option<Answer>) {
        // A SOAP answer is not stored, so a fault can leave its caller with a timeout.
        let wrong =
            answer.filter(|answer| answer.status != 503 && !answer.body.contains("<faultstring>timeout:"));
        self.wrong_answers.extend(wrong.map(|answer| format!("{} {}", answer.status, answer.body)));
        match errand {
            Errand::Route(job) | Errand::Open(job) => _ = self.open.remove(&job),
            errand => self.queue.push_back(errand),
        }
    }
}

impl Errand {
    fn request(&self, address: &str) -> Request {
        let post = |target: &str| {
            Request::new(address, "POST", target).header("Authorization", &format!("Bearer {TOKEN}"))
        };
        let input = |job: &str| format!(r#"{{"job":"{job}"}}"#);
        let start = |job: &str, query: &str| {
            let target = format!("/api/v1/flows/{}/runs{query}", kind_of(job));
            post(&target).header("Idempotency-Key", job).json(&input(job))
        };
        let soap = |operation, job| post("/soap/desk/Desk").body("text/xml", envelope(operation, job));
        match self {
            Self::Route(job) => post(&format!("/{}", kind_of(job))).json(&input(job)),
            Self::Start(job) => start(job, ""),
            Self::Await(job) => start(job, "?wait=true"),
            Self::Signal(key) => post(&format!("/api/v1/signals/go?key={key}")).json(&key[key.len() - 1..]),
            Self::Open(job) => soap("open", job),
            Self::Close(job) => soap("close", job),
        }
    }
}
