//! A host that answers every call and sends every signal that a run waits for, on a clock of its own.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU32, Ordering};

use weir_engine::{Call, Effect, Event, Moment, Program, Run, Signal, Start, Turn, Watch};
use weir_value::{Fault, Object, Time, Value, object};

/// The turn at which a run that has not ended is cancelled, and the one at which it is left.
const PATIENCE: u32 = 24;
const MOST_TURNS: u32 = 32;
/// The same, in slices of computing.
const SLICES: u32 = 3;

pub struct Host<'p> {
    program: &'p Program,
}

#[derive(Default)]
struct Clock {
    now: Time,
    slices: AtomicU32,
}

impl Watch for Clock {
    fn now(&self) -> Time {
        self.now
    }

    fn is_cancel_requested(&self) -> bool {
        self.slices.fetch_add(1, Ordering::Relaxed) >= SLICES
    }
}

impl<'p> Host<'p> {
    /// `None` for a program with scripts, since the fuzzer cannot see into the JavaScript engine.
    pub fn new(program: &'p Program) -> Option<Self> {
        (!program.has_scripts()).then_some(Self { program })
    }

    /// The flow's `vars` are its input too. Gives all that the run did.
    pub fn run(&self, mut between_turns: impl FnMut(&mut Run)) -> Vec<(Turn, Vec<Effect>)> {
        let vars = self.program.files().take(1).flat_map(|(file, _)| file.flow.vars.iter());
        let input = Object::from_iter(vars.map(|(name, node)| (&name.value, node.to_value()))).into();
        let start = Start { id: "run".into(), input, is_durable: true, ..Start::default() };
        let mut run = Run::new(self.program, start);
        let (mut clock, mut events, mut history) = (Clock::default(), VecDeque::new(), Vec::new());
        for number in 0..MOST_TURNS {
            let mut effects = Vec::new();
            let event = if number == PATIENCE { Some(Event::CancelRequested) } else { events.pop_front() };
            event.into_iter().for_each(|event| run.deliver(self.program, event, &mut effects));
            let moment = Moment { now: clock.now, seed: number.into(), watch: &clock, workers: None };
            let turn = run.turn(self.program, moment, &mut effects);
            events.extend(effects.iter().filter_map(|effect| match effect {
                Effect::StartCall(call) => Some(answer(call)),
                _ => None,
            }));
            match *history.push_mut((turn, effects)) {
                (Turn::Ended(_), _) => break,
                (Turn::GaveWay, _) if clock.slices.fetch_add(1, Ordering::Relaxed) >= SLICES => break,
                (Turn::Waiting { until }, _) if events.is_empty() => {
                    let signal = |name| Event::Signalled(Signal::new(name, object! {"n" => 1_i64}));
                    events.extend(run.awaited_signals().next().cloned().map(signal));
                    clock.now = until.filter(|_| events.is_empty() || number % 2 == 1).unwrap_or(clock.now);
                }
                _ => {}
            }
            between_turns(&mut run);
        }
        history
    }
}

fn answer(call: &Call) -> Event {
    let result = match call.input.get("fail").and_then(Value::as_str) {
        None | Some("") => Ok(Object::from_iter([("said", call.input.get("say").unwrap_or(Value::NULL))])),
        Some(code) => Err(Fault::new(code, "as asked")),
    };
    Event::CallFinished(call.id, result)
}
