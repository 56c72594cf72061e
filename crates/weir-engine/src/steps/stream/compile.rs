//! Checks a stream, and works out what each component is and which can run together.

use weir_model::step::{self, Constraint, Kind};
use weir_model::{Code, Name, Rate, Role, Service, Span, Step};
use weir_value::{Duration, Key, Projection, text};

use super::control::Control;
use super::graph::Graph;
use super::sink::Sink;
use super::source::Source;
use super::{Component, Stream, Work};
use crate::compile::{Compiler, Fence, Part, Setting, Within};
use crate::limits::COMPONENTS;
use crate::program::NodeId;
use crate::steps::invoke::ServiceCall;
use crate::steps::{Block, compile_step, with_policies};

impl Stream {
    pub(in crate::steps) fn compile(compiler: &mut Compiler<'_, '_>, stream: &step::Stream) -> Self {
        let into = stream.into.as_ref().map(|into| compiler.result_path(into));
        let breather = compiler.add("breather", Block::new(Vec::new()));
        if let Some((name, _)) = stream.components.get(COMPONENTS) {
            compiler.report.add(
                Code::OverLimit,
                name.span,
                text!("a stream may have at most {COMPONENTS} components"),
            );
            return Self { components: Vec::new(), into, breather };
        }
        let graph = Graph::read(stream, &mut compiler.report);
        let controls: Vec<_> =
            stream.components.iter().map(|(_, component)| as_control(&component.step)).collect();
        let emits_outside = compiler.usage.emits;
        let (mut components, reads): (Vec<_>, Vec<_>) =
            compiler.fenced(Fence::Repeating("a `stream`"), |compiler| {
                let compile = |(position, (name, model)): (usize, &(Name, step::Component))| {
                    let wiring = Wiring { graph: &graph, controls: &controls, position };
                    compiler.on_messages(name, &model.step, |compiler| {
                        Component::compile(compiler, name, model, &wiring)
                    })
                };
                stream.components.iter().enumerate().map(compile).unzip()
            });
        compiler.usage.emits = emits_outside;
        for position in 0..components.len() {
            plan(&mut components, &reads, &graph, position);
            if !graph.ancestors(position).iter().chain([&position]).any(|&other| components[other].is_entry) {
                let (name, _) = &stream.components[position];
                compiler
                    .report
                    .add(Code::NoEffect, name.span, text!("no message can reach `{name}`"))
                    .hint("only a component that no wire enters gets a first message");
            }
        }
        Self { components, into, breather }
    }
}

fn as_control(step: &Step) -> Option<&step::Control> {
    if let Kind::Control(control) = &step.kind { Some(control) } else { None }
}

struct Wiring<'a> {
    graph: &'a Graph<'a>,
    controls: &'a [Option<&'a step::Control>],
    position: usize,
}

/// What a `map` needs of its message.
struct Reads {
    paths: Vec<Vec<Key>>,
    /// Whether nothing else of the message goes on.
    replaces: bool,
}

impl Component {
    fn compile(
        compiler: &mut Compiler<'_, '_>,
        name: &Name,
        model: &step::Component,
        wiring: &Wiring<'_>,
    ) -> (Self, Option<Reads>) {
        let step::Component { step, pacing } = model;
        let is_cyclic = wiring.graph.share_cycle(wiring.position, wiring.position);
        let before = compiler.usage;
        compiler.paths_read = Some(Vec::new());
        let (node, work) = match (&step.kind, compiler.streaming_service(step)) {
            (Kind::Control(_), _) => compile_control(compiler, model, wiring),
            (Kind::Invoke(invoke), Some(service @ Service { role: Role::Sink(_), .. })) => {
                compile_sink(compiler, model, invoke, service)
            }
            (Kind::Invoke(invoke), Some(service @ &Service { role: Role::Source(decode), .. })) => {
                let node = with_policies(compiler, step, |compiler| {
                    Source(ServiceCall::compile_streaming(compiler, service, invoke)).into()
                });
                (compiler.traced(node), Work::Source { decode, wanted: None })
            }
            _ => {
                let node = compile_step(compiler, step);
                // Laps are counted one message at a time, and the other two need the stream to decide when to start.
                let is_paced = is_cyclic || pacing.batch.is_some() || pacing.rate_limit.is_some();
                let never_waits = !is_paced && compiler.usage.is_self_contained_since(&before);
                (
                    compiler.traced(node),
                    Work::Step { emits: compiler.usage.emits > before.emits, never_waits },
                )
            }
        };
        if !matches!(work, Work::Source { .. }) {
            refuse_keys(compiler, model, "a component that is no source", &["mustFinish"]);
        }
        let paths = compiler.paths_read.take().filter(|_| compiler.usage.whole_reads == before.whole_reads);
        let reads = match &step.kind {
            Kind::Map(map) => paths.map(|paths| Reads { paths, replaces: map.replace.is_some() }),
            _ => None,
        };
        let [wires, error_wires] = wiring.graph.wires(wiring.position);
        let batch = pacing.batch.as_ref().filter(|_| !matches!(work, Work::Sink(_)));
        let component = Self {
            name: name.value.clone(),
            node,
            batch: batch.map(|batch| compiler.setting(&batch.0)),
            concurrency: pacing.concurrency.as_ref().map(|limit| compiler.setting(&limit.0)),
            spacing: pacing.rate_limit.as_ref().and_then(|rate| compile_rate(compiler, rate)),
            work,
            must_finish: pacing.must_finish,
            are_errors_handled: !error_wires.is_empty(),
            wires,
            error_wires,
            slowed_by: wiring.graph.slowing(wiring.position),
            is_entry: wiring.graph.inlets(wiring.position).is_empty(),
            fused: Vec::new(),
            feeders: Default::default(),
        };
        (component, reads)
    }

    fn never_waits(&self) -> bool {
        matches!(self.work, Work::Step { never_waits: true, .. })
    }
}

fn compile_control(
    compiler: &mut Compiler<'_, '_>,
    model: &step::Component,
    wiring: &Wiring<'_>,
) -> (NodeId, Work) {
    refuse_keys(
        compiler,
        model,
        "a Control",
        &["condition", "retry", "undo", "join", "batch", "concurrency", "rateLimit"],
    );
    let delay = model.step.common.timeout.as_ref().map_or(Duration::ZERO, |timeout| {
        match compiler.setting(&timeout.0) {
            Setting::Fixed(delay) => delay,
            Setting::Computed(formula) => {
                compiler.report.add(
                    Code::Unsupported,
                    formula.span,
                    "the `timeout` of a Control cannot be computed",
                );
                Duration::ZERO
            }
        }
    });
    let control = Control::compile(compiler, wiring.graph, wiring.controls, wiring.position, delay);
    (compiler.add_traced(Block::new(Vec::new())), Work::Control(control))
}

fn compile_sink(
    compiler: &mut Compiler<'_, '_>,
    model: &step::Component,
    invoke: &step::Invoke,
    service: &'static Service,
) -> (NodeId, Work) {
    refuse_keys(
        compiler,
        model,
        "a component that writes records",
        &["timeout", "retry", "undo", "join", "rateLimit"],
    );
    for count in model.pacing.batch.iter().chain(&model.pacing.concurrency) {
        compiler.report.add(
            Code::NoEffect,
            count.0.span,
            "records are always written in order, as many at once as have come",
        );
    }
    let before = compiler.usage;
    let call = ServiceCall::compile_streaming(compiler, service, invoke);
    let is_partitioned = compiler.usage.reads_pipeline_since(&before);
    let condition = model.step.common.condition.as_ref().map(|condition| compiler.expression(condition));
    (compiler.add_traced(Block::new(Vec::new())), Work::Sink(Sink { call, condition, is_partitioned }))
}

fn refuse_keys(compiler: &mut Compiler<'_, '_>, model: &step::Component, what: &str, keys: &[&str]) {
    let written = weir_model::Field::write(model);
    for key in keys.iter().filter(|key| written.get(key).is_some()) {
        let span = written
            .get(key)
            .map(|value| value.span)
            .filter(|span| *span != Span::NOWHERE)
            .unwrap_or(model.step.span);
        compiler.report.add(Code::Misplaced, span, text!("{what} cannot have `{key}`"));
    }
}

/// The time between starts, from `10/s` or `5/200ms`.
fn compile_rate(compiler: &mut Compiler<'_, '_>, rate: &Name) -> Option<Duration> {
    let spacing = Rate::spacing(rate);
    if spacing.is_none() {
        compiler.report.add(
            Code::WrongValue,
            rate.span,
            "expected a rate, such as `10/s`, `100/m` or `5/200ms`",
        );
    }
    spacing
}

/// Fills in what depends on the other components.
fn plan(components: &mut [Component], reads: &[Option<Reads>], graph: &Graph<'_>, position: usize) {
    let follower = |&link: &usize| match components[link].wires[..] {
        [only] if components[only.to].never_waits() && graph.inlets(only.to).len() == 1 => Some(only.to),
        _ => None,
    };
    let first = match components[position].work {
        Work::Source { .. } => follower(&position),
        _ => Some(position).filter(|&head| components[head].never_waits()),
    };
    let fused: Vec<usize> = std::iter::successors(first, follower).collect();
    let projection = project(components, reads, &fused);

    let component = &mut components[position];
    component.fused = fused;
    if component.batch.is_some() {
        let (in_cycle, outside) =
            graph.ancestors(position).iter().partition(|&&other| graph.share_cycle(position, other));
        component.feeders = [outside, in_cycle];
    }
    match &mut component.work {
        Work::Source { wanted, .. } => *wanted = projection,
        Work::Control(control) if control.constraint == Constraint::Failure => {
            control
                .watched
                .clone()
                .into_iter()
                .for_each(|watched| components[watched].are_errors_handled = true);
        }
        _ => {}
    }
}

/// What a chain needs of a record, if it replaces the record before anything could pass it on whole.
fn project(components: &[Component], reads: &[Option<Reads>], chain: &[usize]) -> Option<Projection> {
    let mut projection = Projection::default();
    for &link in chain {
        let Reads { paths, replaces } =
            reads[link].as_ref().filter(|_| components[link].error_wires.is_empty())?;
        for path in paths {
            let [Key::Member(name), rest @ ..] = &path[..] else { return None };
            projection.add(name, rest);
        }
        if *replaces {
            return Some(projection);
        }
    }
    None
}

impl Compiler<'_, '_> {
    /// Compiles a component. Its pipeline is a message, so its names are not the flow's.
    fn on_messages<T>(&mut self, name: &Name, step: &Step, compile: impl FnOnce(&mut Self) -> T) -> T {
        let start_afresh = |within: &mut Within| {
            *within = Within {
                a_component: true,
                an_undo: within.an_undo,
                suppressed_join_failure: within.suppressed_join_failure,
                ..Within::default()
            };
        };
        let outer = self.component.replace(name.value.clone());
        self.names.foreign_pipelines += 1;
        let key = format_args!("components[{:?}]", name.as_str());
        let compiled = self.part(key, Part::of(step), |compiler| compiler.inside(start_afresh, compile));
        self.names.foreign_pipelines -= 1;
        self.component = outer;
        compiled
    }
}
