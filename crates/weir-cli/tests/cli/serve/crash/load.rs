//! A client that keeps the server busy with jobs of every shape, and notes all that it is told.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use weir_value::Value;

use super::super::{Answer, Request, TOKEN, text};
use super::has_ended;
use super::partner::tickets_in;

pub(super) const SHAPES: [&str; 5] = ["structured", "states", "parallel", "stages", "stream"];
const JOBS_AT_ONCE: usize = 10;
const JOBS_IN_A_LIFE: usize = 30;

#[derive(Default)]
pub(super) struct Load {
    jobs_made: usize,
    errands: VecDeque<Errand>,
    /// The run of each job that got a 2xx.
    pub accepted: BTreeMap<String, String>,
    /// How the run of a job looked when it was first seen to have ended.
    pub endings: BTreeMap<String, Value>,
    pub shown_tickets: BTreeSet<usize>,
}

enum Errand {
    /// With no key, so it is not sent again if no answer comes.
    Route(String),
    /// With a key.
    Start(String),
    Signal(String),
}

pub(super) fn shape_of(job: &str) -> &str {
    job.split('-').next().unwrap()
}

fn request(address: &str, method: &str, target: &str) -> Request {
    Request::new(address, method, target).header("Authorization", &format!("Bearer {TOKEN}"))
}

impl Load {
    /// An error means that the server has gone.
    pub(super) fn work(&mut self, address: &str, is_over: &AtomicBool) -> io::Result<()> {
        let most = self.jobs_made + JOBS_IN_A_LIFE;
        while !is_over.load(Ordering::SeqCst) {
            self.run_errands(address)?;
            if self.jobs_made < most && self.accepted.len() - self.endings.len() < JOBS_AT_ONCE {
                self.make_job();
            } else {
                self.look(address, is_over)?;
            }
        }
        Ok(())
    }

    pub(super) fn make_job(&mut self) {
        let job = format!("{}-{}", SHAPES[self.jobs_made % SHAPES.len()], self.jobs_made);
        let signal = (shape_of(&job) == "states").then(|| Errand::Signal(job.clone()));
        self.errands.push_back(if self.jobs_made.is_multiple_of(2) {
            Errand::Route(job)
        } else {
            Errand::Start(job)
        });
        self.errands.extend(signal);
        self.jobs_made += 1;
    }

    pub(super) fn run_errands(&mut self, address: &str) -> io::Result<()> {
        while let Some(errand) = self.errands.pop_front() {
            let (Errand::Route(job) | Errand::Start(job) | Errand::Signal(job)) = &errand;
            let post =
                |target: String| request(address, "POST", &target).json(&format!(r#"{{"job":"{job}"}}"#));
            let request = match errand {
                Errand::Route(_) => post(format!("/{}", shape_of(job))),
                Errand::Start(_) => {
                    post(format!("/api/v1/flows/{}/runs", shape_of(job))).header("Idempotency-Key", job)
                }
                Errand::Signal(_) => post(format!("/api/v1/signals/go?key={job}")),
            };
            match (self.send(request), errand) {
                (Ok(answer), Errand::Signal(_)) => _ = answer.expect(202),
                (Ok(answer), Errand::Route(job) | Errand::Start(job)) => {
                    self.accepted.insert(job, text(&answer.expect(202), "id"));
                }
                (Err(error), Errand::Route(_)) => return Err(error),
                (Err(error), errand) => {
                    self.errands.push_front(errand);
                    return Err(error);
                }
            }
        }
        Ok(())
    }

    fn look(&mut self, address: &str, is_over: &AtomicBool) -> io::Result<()> {
        std::thread::sleep(Duration::from_millis(5));
        let open: Vec<_> =
            self.accepted.clone().into_iter().filter(|(job, _)| !self.endings.contains_key(job)).collect();
        for (job, run) in open.into_iter().take_while(|_| !is_over.load(Ordering::SeqCst)) {
            self.send(match shape_of(&job) {
                "stream" => request(address, "POST", "/api/v1/flows/Tally/runs?wait=true")
                    .json(&format!(r#"{{"list":"{job}"}}"#)),
                _ => request(address, "GET", &format!("/api/v1/runs/{run}/steps")),
            })?;
            let run = self.send(request(address, "GET", &format!("/api/v1/runs/{run}")))?.expect(200);
            self.endings.extend(has_ended(&run).then_some((job, run)));
        }
        Ok(())
    }

    fn send(&mut self, request: Request) -> io::Result<Answer> {
        let answer = request.try_send()?;
        assert!((200..300).contains(&answer.status), "{answer:#?}");
        if answer.header("content-length") != Some(&answer.body.len().to_string()) {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        self.shown_tickets.extend(tickets_in(&answer.body));
        Ok(answer)
    }
}
