//! Times Weir's engine and dataflow-rs on the same messages and the same threads.
//!
//! With `NAME COUNT` it only gives one of them that many messages, for a profiler.

mod peer;
mod weir;

use std::hint::black_box;
use std::thread;
use std::time::Instant;

use serde_json::{Value, json};
use tokio::runtime::Builder;

use crate::peer::Peer;
use crate::weir::Weir;

const MESSAGES: usize = 500_000;
const ROUNDS: usize = 5;

fn main() {
    let (weir, usual, tuned) = (Weir::new(), Peer::new(true), Peer::new(false));
    let payload = person(12345, "john.doe@example.com", 25);
    for sample in [&payload, &person(250, "kim@example.com", 18), &person(0, "", 40), &person(-50, "a", 3)] {
        let ours = serde_json::from_str(&weir.process(&sample.to_string()).to_string()).unwrap();
        for peer in [&usual, &tuned] {
            assert_eq!(as_floats(&ours), as_floats(&peer::outcome(&block_on(peer.process(sample)))));
        }
    }

    let text = payload.to_string();
    let through = |peer: &Peer, count| {
        block_on(async {
            for _ in 0..count {
                black_box(peer.process(black_box(&payload)).await);
            }
        });
    };
    let engines: [(&str, &(dyn Fn(usize) + Sync)); 3] = [
        ("weir", &|count| (0..count).for_each(|_| drop(black_box(weir.process(black_box(&text)))))),
        ("dataflow-rs", &|count| through(&usual, count)),
        ("dataflow-rs-tuned", &|count| through(&tuned, count)),
    ];
    if let [name, count] = &std::env::args().skip(1).collect::<Vec<_>>()[..] {
        let (_, work) = engines.iter().find(|(known, _)| known == name).expect("the name of an engine");
        return work(count.parse().expect("a number of messages"));
    }

    println!("| Engine | Threads | Messages a second | Weir's are |\n| --- | ---: | ---: | ---: |");
    for threads in [1, thread::available_parallelism().unwrap().get()] {
        // They take turns, so that a change in the machine's load meets them all.
        let rounds: [_; ROUNDS] = std::array::from_fn(|_| engines.map(|(_, work)| rate(work, threads)));
        let median = |engine: usize| *rounds.map(|rates| rates[engine]).select_nth_unstable(ROUNDS / 2).1;
        for (engine, (name, _)) in engines.iter().enumerate() {
            let ratio = median(0) as f64 / median(engine) as f64;
            println!("| {name} | {threads} | {} | {ratio:.2} times |", median(engine));
        }
    }
}

fn person(id: i64, email: &str, age: i64) -> Value {
    json!({"id": id, "name": "John Doe", "email": email, "age": age, "department": "Engineering"})
}

/// The peer computes in floating point, and may write 26 as 26.0.
fn as_floats(value: &Value) -> Value {
    match value {
        Value::Number(number) => number.as_f64().into(),
        Value::Object(members) => members.iter().map(|(name, member)| (name, as_floats(member))).collect(),
        other => other.clone(),
    }
}

fn block_on<T>(work: impl Future<Output = T>) -> T {
    Builder::new_current_thread().build().unwrap().block_on(work)
}

fn rate(work: &(dyn Fn(usize) + Sync), threads: usize) -> u64 {
    let started = Instant::now();
    thread::scope(|scope| (0..threads).for_each(|_| drop(scope.spawn(|| work(MESSAGES)))));
    ((threads * MESSAGES) as f64 / started.elapsed().as_secs_f64()) as u64
}
