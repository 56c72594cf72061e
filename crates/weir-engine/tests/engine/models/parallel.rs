//! What links mean, as futures that a clock drives.
//!
//! Steps that are ready in the same instant may act in any order, and the model picks one by chance. The
//! engine is right if some such order gives exactly what it did.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::task::{Context, Poll, Waker};

use weir_engine::{Ending, StepStatus};
use weir_value::{Duration, Time, Value, object};

use super::graph::{Graph, Join, Kind};
use crate::dice::Dice;
use crate::project::Project;
use crate::sim::{Record, Sim};

const GRAPHS: u64 = 1000;
const ORDERS_OF_COMPLETION: u64 = 8;
const ORDERS_WITHIN_AN_INSTANT: u64 = 1000;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Outcome {
    Done,
    Skipped,
    Exited,
    Failed(&'static str),
    Cancelled,
}
use Outcome::*;

/// In milliseconds, and so far apart that no two things are due together.
struct Timing {
    takes: Vec<u64>,
    limits: Vec<u64>,
    cancel_at: Option<u64>,
}

/// When each step ended and how, and how the run did. A step that was cancelled is left out.
type History = (Vec<(u64, String, String)>, String);
/// Whether the work under way has to stop.
type Stop<'s> = &'s dyn Fn() -> bool;

struct Model<'m> {
    graph: &'m Graph,
    timing: &'m Timing,
    dice: RefCell<Dice>,
    now: Cell<u64>,
    alarms: RefCell<BTreeSet<u64>>,
    /// In one poll of all steps: whether any could go on, and whether one has.
    is_any_ready: Cell<bool>,
    has_moved: Cell<bool>,
    links: Vec<Cell<Option<bool>>>,
    ended: RefCell<Vec<(u64, String, String)>>,
}

/// Time.
impl Model<'_> {
    fn history(graph: &Graph, timing: &Timing, seed: u64) -> History {
        let (now, alarms, is_any_ready, has_moved, ended) = Default::default();
        let (dice, links) = (Dice(seed).into(), vec![Cell::default(); graph.links.len()]);
        let model = Model { graph, timing, dice, now, alarms, is_any_ready, has_moved, links, ended };
        let is_cancelled = model.alarm(timing.cancel_at);
        let mut run = pin!(model.step(0, &is_cancelled));
        loop {
            if let Poll::Ready(outcome) = run.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
                let mut ended = model.ended.take();
                ended.sort();
                return (ended, status(outcome).into());
            }
            model.has_moved.set(false);
            if !model.is_any_ready.take() {
                model.now.set(model.alarms.borrow_mut().pop_first().expect("the model hangs"));
            }
        }
    }

    fn alarm(&self, after: Option<u64>) -> impl Fn() -> bool {
        let due = after.map(|after| self.now.get() + after);
        self.alarms.borrow_mut().extend(due);
        move || due.is_some_and(|due| self.now.get() >= due)
    }

    /// Of the steps that could go on, one does in each poll.
    async fn until(&self, is_over: impl Fn() -> bool) {
        poll_fn(|_| {
            if self.has_moved.get() || !is_over() {
                return Poll::Pending;
            }
            self.is_any_ready.set(true);
            self.has_moved.set(!self.dice.borrow_mut().one_in(8));
            if self.has_moved.get() { Poll::Ready(()) } else { Poll::Pending }
        })
        .await;
    }
}

/// Steps.
impl Model<'_> {
    async fn step(&self, id: usize, stop: Stop<'_>) -> Outcome {
        let outcome = Box::pin(self.linked(id, stop)).await;
        if outcome != Cancelled {
            self.ended.borrow_mut().push((self.now.get(), format!("s{id}"), status(outcome).into()));
        }
        outcome
    }

    async fn linked(&self, id: usize, stop: Stop<'_>) -> Outcome {
        let (graph, step) = (self.graph, &self.graph.steps[id]);
        let values = || graph.entering(id).into_iter().map(|link| self.links[link].get());
        if values().any(|value| value.is_none()) {
            self.until(|| values().all(|value| value.is_some()) || stop()).await;
        }
        let (all, true_ones) = (values().count(), values().filter(|&value| value == Some(true)).count());
        let joins = match step.join {
            Join::Any => true_ones > 0 || all == 0,
            Join::All => true_ones == all,
            Join::None => true_ones == 0,
        };
        let suppresses = [id].into_iter().chain(graph.around(id)).find_map(|id| graph.steps[id].suppresses);
        let outcome = match joins {
            _ if stop() => Cancelled,
            true if step.condition => self.timed(id, stop).await,
            false if suppresses != Some(true) => Failed("joinFailure"),
            _ => Skipped,
        };
        // An inner `parallel` sets its links first.
        let mut leaving: Vec<_> =
            graph.links.iter().zip(&self.links).filter(|(link, _)| link.from == id).collect();
        leaving.sort_by_key(|(link, _)| std::cmp::Reverse(link.owner));
        for (link, value) in leaving.into_iter().filter(|_| outcome == Done) {
            let Some(condition) = link.condition else { return Failed("expression") };
            value.set(Some(condition));
        }
        if matches!(outcome, Done | Skipped) {
            self.bury(id);
        }
        outcome
    }

    /// Nothing within `id` will complete any more.
    fn bury(&self, id: usize) {
        for (link, value) in self.graph.links.iter().zip(&self.links) {
            if self.graph.is_within(link.from, id) {
                value.set(value.get().or(Some(false)));
            }
        }
    }

    async fn timed(&self, id: usize, stop: Stop<'_>) -> Outcome {
        let is_late = self.alarm(self.graph.steps[id].has_timeout.then(|| self.timing.limits[id]));
        match self.work(id, &|| stop() || is_late()).await {
            Cancelled if !stop() => Failed("timeout"),
            Skipped => Done,
            outcome => outcome,
        }
    }

    async fn work(&self, id: usize, stop: Stop<'_>) -> Outcome {
        let children = &self.graph.steps[id].children;
        let as_parent = |outcome| if outcome == Exited { Done } else { outcome };
        match self.graph.steps[id].kind {
            Kind::Map => Done,
            Kind::Exit => Exited,
            kind @ (Kind::Call | Kind::FailingCall) => {
                let is_answered = self.alarm(Some(self.timing.takes[id]));
                self.until(|| is_answered() || stop()).await;
                match kind {
                    _ if !is_answered() => Cancelled,
                    Kind::Call => Done,
                    _ => Failed("down"),
                }
            }
            Kind::Parallel => self.parallel(id, stop).await,
            Kind::Sequence(exit_on) => as_parent(self.sequence(children, exit_on, stop).await),
            Kind::Branch(taken) => {
                let taken = children.get(taken);
                children.iter().filter(|&case| Some(case) != taken).for_each(|&case| self.bury(case));
                let Some(&case) = taken else { return Done };
                as_parent(self.step(case, stop).await)
            }
            Kind::TryCatch => match self.step(children[0], stop).await {
                Failed(_) => {
                    self.bury(children[0]);
                    self.step(children[1], stop).await
                }
                outcome => outcome,
            },
            Kind::TryFinally => {
                match (self.step(children[0], stop).await, self.step(children[1], &|| false).await) {
                    (outcome @ Cancelled, _) | (outcome, Done | Skipped) | (_, outcome) => outcome,
                }
            }
            Kind::Loop => self.sequence(&[children[0]; 2], "FAILURE", stop).await,
        }
    }

    async fn sequence(&self, steps: &[usize], exit_on: &str, stop: Stop<'_>) -> Outcome {
        let mut verdict = Done;
        for &id in steps {
            match (self.step(id, stop).await, exit_on) {
                (Done, "SUCCESS") => return Done,
                (Done | Skipped, _) => {}
                (Failed(_), "DONE") => self.bury(id),
                (failed @ Failed(_), "SUCCESS") if Some(&id) != steps.last() => {
                    self.bury(id);
                    verdict = failed;
                }
                (outcome, _) => return outcome,
            }
        }
        verdict
    }

    async fn parallel(&self, id: usize, stop: Stop<'_>) -> Outcome {
        let own = self.graph.links.iter().zip(&self.links).filter(|(link, _)| link.owner == id);
        own.for_each(|(_, value)| value.set(None));
        let children = &self.graph.steps[id].children;
        let (verdict, unfinished) = &(Cell::new(None), Cell::new(children.len()));
        let decide = |outcome| verdict.set(verdict.get().or(Some(outcome)));
        let branch = |child| async move {
            self.until(|| true).await;
            let outcome = self.step(child, &|| verdict.get().is_some()).await;
            unfinished.update(|count| count - 1);
            self.until(|| true).await;
            if !matches!(outcome, Done | Skipped) {
                decide(outcome);
            }
        };
        let watch = async {
            self.until(|| stop() || unfinished.get() == 0).await;
            if unfinished.get() > 0 {
                decide(Cancelled);
            }
        };
        let mut running: Vec<Pin<Box<dyn Future<Output = ()>>>> = vec![Box::pin(watch)];
        children.iter().for_each(|&child| running.push(Box::pin(branch(child))));
        poll_fn(|context| {
            running.retain_mut(|branch| branch.as_mut().poll(context).is_pending());
            if running.is_empty() { Poll::Ready(()) } else { Poll::Pending }
        })
        .await;
        verdict.get().unwrap_or(Done)
    }
}

fn status(outcome: Outcome) -> &'static str {
    match outcome {
        Done | Exited => "succeeded",
        Skipped => "skipped",
        Failed(code) => code,
        Cancelled => "cancelled",
    }
}

fn history_of(record: &Record) -> History {
    let ended = record.trace().filter(|step| step.status != StepStatus::Cancelled).map(|step| {
        let status = step.failure.as_ref().map_or(step.status.name(), |failure| failure.fault().code());
        (step.ended.since(Time::default()).as_millis() as u64, step.place.label().to_string(), status.into())
    });
    let mut ended: Vec<_> = ended.collect();
    ended.sort();
    let ending = match &record.ending {
        Ending::Succeeded(_) => "succeeded",
        Ending::Failed(failure) => failure.fault().code(),
        Ending::Cancelled => "cancelled",
    };
    (ended, ending.into())
}

/// A graph with those of the links tried that the rules allow, and for each of the others a graph with it.
fn generate(dice: &mut Dice) -> (Graph, Vec<Graph>) {
    let (mut graph, mut forbidden) = (Graph::without_links(dice), Vec::new());
    for _ in 0..graph.steps.len() {
        let link = graph.any_link(dice);
        let mut with_link = graph.clone();
        with_link.links.push(link);
        if graph.allows(link) { graph = with_link } else { forbidden.push(with_link) }
    }
    (graph, forbidden)
}

#[test]
fn what_the_check_accepts_runs_as_the_model_does_in_every_order_of_completion() {
    let mut endings = BTreeMap::<String, u64>::new();
    for seed in 0..GRAPHS {
        let mut dice = Dice(seed);
        let (graph, _) = generate(&mut dice);
        let flow = graph.flow();
        let program =
            Project::parse(&[&flow]).compile().unwrap_or_else(|errors| panic!("{errors} in\n{flow}"));
        for order in 0..ORDERS_OF_COMPLETION {
            let mut duration = |longest: u64| 1 + dice.roll() % (longest << 32);
            let [takes, limits] =
                [1, 3].map(|longest| graph.steps.iter().map(|_| duration(longest)).collect());
            let timing = Timing { takes, limits, cancel_at: (order == 0).then(|| duration(2)) };
            let list = |all: &[u64]| all.iter().copied().map(Value::from).collect::<Vec<_>>();
            let sim = Sim {
                input: object! {"takes" => list(&timing.takes), "limits" => list(&timing.limits)},
                cancel_at: timing.cancel_at.map(Duration::from_millis),
                reloads: order == 1,
                ..Sim::new(&program)
            };
            let actual = history_of(&sim.run());
            let mut possible =
                (0..ORDERS_WITHIN_AN_INSTANT).map(|seed| Model::history(&graph, &timing, seed));
            if !possible.any(|history| history == actual) {
                assert_eq!(
                    actual,
                    Model::history(&graph, &timing, 0),
                    "seed {seed}, on {}:\n{flow}",
                    sim.input
                );
            }
            *endings.entry(actual.1).or_default() += 1;
        }
    }
    for ending in ["succeeded", "cancelled", "down", "timeout", "joinFailure", "expression"] {
        assert!(endings.get(ending) >= Some(&(GRAPHS / 10)), "too few runs end in {ending}: {endings:?}");
    }
}

#[test]
fn the_check_refuses_every_link_that_the_rules_forbid() {
    let mut codes = BTreeSet::new();
    for graph in (0..GRAPHS / 10).flat_map(|seed| generate(&mut Dice(seed)).1) {
        let flow = graph.flow();
        let Err(errors) = Project::parse(&[&flow]).compile() else { panic!("accepted:\n{flow}") };
        codes.extend(errors.lines().map(|error| error[..5].to_owned()));
    }
    assert_eq!(Vec::from_iter(codes), ["E0502", "E0503", "E0504"]);
}
