//! Finds the two ends of each link, as the steps inside a `parallel` are compiled, and checks the
//! rules that keep links from hanging a run.

use std::collections::BTreeMap;

use weir_model::step::Link;
use weir_model::{Code, Name, Report, Span};
use weir_value::{Text, text};

use super::Compiler;
use super::order::{Order, Vertex};

/// A link as a step finds it at run time: in the `parallel` that is `up` further out than the nearest.
#[derive(Debug, Clone, Copy)]
pub(crate) struct LinkRef {
    pub up: usize,
    pub index: usize,
}

/// What a step can be inside, that matters to links.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fence {
    /// It may run any number of times, so no link may cross it. The text names it.
    Repeating(&'static str),
    Try,
    /// A handler or `finally` of the `Try` just outside it.
    Handler,
}

#[derive(Default)]
pub(crate) struct Links {
    /// The `parallel` steps around the step being compiled, outermost first.
    open: Vec<OpenParallel>,
    fences: Vec<(usize, Fence)>,
    fences_made: usize,
    /// Each link whose source has been compiled, as positions in `open` and in its list.
    sources: Vec<(usize, usize)>,
    pub order: Order,
}

struct OpenParallel {
    links: Vec<Link>,
    /// How many fences it stands in.
    fence_count: usize,
    /// By the name of a step: the links that leave it, and those that enter it.
    ends: BTreeMap<Text, [Vec<usize>; 2]>,
    steps: BTreeMap<Text, Vec<NamedStep>>,
}

struct NamedStep {
    span: Span,
    /// Those between the `parallel` and the step.
    fences: Vec<(usize, Fence)>,
    start: Vertex,
    end: Vertex,
}

/// The links of one step. Those of inner `parallel` steps come first.
#[derive(Default)]
pub(crate) struct Ends {
    pub outgoing: Vec<(LinkRef, Link)>,
    pub incoming: Vec<(LinkRef, Link)>,
}

impl Links {
    pub(crate) fn open(&mut self, links: &[Link]) {
        let mut ends = BTreeMap::<_, [Vec<_>; 2]>::new();
        for (index, link) in links.iter().enumerate() {
            ends.entry(link.from.value.clone()).or_default()[0].push(index);
            ends.entry(link.to.value.clone()).or_default()[1].push(index);
        }
        if self.open.is_empty() {
            self.order.forget();
        }
        let fence_count = self.fences.len();
        self.open.push(OpenParallel { links: links.to_vec(), fence_count, ends, steps: BTreeMap::new() });
    }

    /// Notes a step that has been compiled, and that ran from `start` to now.
    pub(crate) fn ends_of(&mut self, name: &Name, start: Vertex) -> Ends {
        let (mut found, end) = (Ends::default(), self.order.now());
        for (up, (level, parallel)) in self.open.iter_mut().enumerate().rev().enumerate() {
            let step = NamedStep {
                span: name.span,
                fences: self.fences[parallel.fence_count..].to_vec(),
                start,
                end,
            };
            parallel.steps.entry(name.value.clone()).or_default().push(step);
            let Some([outgoing, incoming]) = parallel.ends.get(&name.value) else { continue };
            let refer = |&index: &usize| (LinkRef { up, index }, parallel.links[index].clone());
            found.outgoing.extend(outgoing.iter().map(refer));
            found.incoming.extend(incoming.iter().map(refer));
            self.sources.extend(outgoing.iter().map(|&index| (level, index)));
        }
        found
    }

    pub(crate) fn source_count(&self) -> usize {
        self.sources.len()
    }

    /// The links that leave what was compiled after the first `skipped` sources.
    pub(crate) fn leaving_since(&self, skipped: usize) -> Vec<LinkRef> {
        let refer = |&(level, index): &(usize, usize)| {
            Some(LinkRef { up: self.open.len().checked_sub(level + 1)?, index })
        };
        self.sources[skipped..].iter().filter_map(refer).collect()
    }

    pub(crate) fn close(&mut self, report: &mut Report) {
        let Some(parallel) = self.open.pop() else { return };
        let (mut names, mut pairs) = (BTreeMap::new(), BTreeMap::new());
        for link in &parallel.links {
            if let Some(name) = &link.name
                && let Some(first) = names.insert(&name.value, name.span)
            {
                report
                    .add(Code::Duplicate, name.span, text!("two links are named `{name}`"))
                    .related(first, "the other");
            }
            if let Some(first) = pairs.insert((&link.from.value, &link.to.value), span_of(link)) {
                let message = text!("two links lead from `{}` to `{}`", link.from, link.to);
                report.add(Code::Duplicate, span_of(link), message).related(first, "the other");
            }
            if let [Some(source), Some(target)] =
                [&link.from, &link.to].map(|name| parallel.step(name, report))
            {
                match crossing(&source.fences, &target.fences) {
                    None => self.order.link(
                        source.end,
                        target.start,
                        span_of(link),
                        text!("`{}` waits for `{}`", link.to, link.from),
                    ),
                    Some(problem) => {
                        report
                            .add(
                                Code::LinkBoundary,
                                span_of(link),
                                text!("the link from `{}` to `{}` {problem}", link.from, link.to),
                            )
                            .related(source.span, "its source")
                            .related(target.span, "its target");
                    }
                }
            }
        }
        if self.open.is_empty() {
            self.order.report_cycles(report);
        }
    }
}

impl OpenParallel {
    fn step(&self, name: &Name, report: &mut Report) -> Option<&NamedStep> {
        match self.steps.get(&name.value).map(Vec::as_slice) {
            Some([only]) => return Some(only),
            Some(several) => {
                let diagnostic = report.add(
                    Code::Duplicate,
                    name.span,
                    text!("more than one step here is named `{name}`"),
                );
                several.iter().take(2).for_each(|step| _ = diagnostic.related(step.span, "this one"));
            }
            None => {
                let message = text!("this `parallel` has no step named `{name}`");
                report.add_unknown(Code::UnknownTarget, name, message, self.steps.keys());
            }
        }
        None
    }
}

fn span_of(link: &Link) -> Span {
    link.name.as_ref().map_or(link.from.span, |name| name.span)
}

/// What is wrong with a link between steps inside these fences.
fn crossing(source: &[(usize, Fence)], target: &[(usize, Fence)]) -> Option<Text> {
    let shared = source.iter().zip(target).take_while(|(a, b)| a == b).count();
    let (left, entered) = (&source[shared..], &target[shared..]);
    let repeating = |fences: &[(usize, Fence)]| {
        fences
            .iter()
            .find_map(|(_, fence)| if let Fence::Repeating(what) = fence { Some(*what) } else { None })
    };
    let enters_handler = entered.iter().any(|(_, fence)| *fence == Fence::Handler);
    let stays_in_own_try = matches!(left, [(_, Fence::Handler), ..]);
    // A link that outlived a pass would still be set in the next.
    let outlives = |what| text!("is declared outside {what} that holds both its ends");
    repeating(left)
        .map(|what| text!("leaves {what}"))
        .or_else(|| repeating(entered).map(|what| text!("enters {what}")))
        .or_else(|| repeating(&source[..shared]).map(outlives))
        .or_else(|| enters_handler.then(|| "enters a handler or `finally`".into()))
        .or_else(|| stays_in_own_try.then(|| "leads from a handler back into its own `try`".into()))
}

impl Compiler<'_, '_> {
    pub(crate) fn fenced<T>(&mut self, fence: Fence, compile: impl FnOnce(&mut Self) -> T) -> T {
        self.links.fences_made += 1;
        self.links.fences.push((self.links.fences_made, fence));
        let compiled = compile(self);
        self.links.fences.pop();
        compiled
    }

    /// Also gives the links that leave what `compile` compiles, to be turned false if it does not run.
    pub(crate) fn with_links_leaving<T>(
        &mut self,
        compile: impl FnOnce(&mut Self) -> T,
    ) -> (T, Vec<LinkRef>) {
        let before = self.links.source_count();
        let compiled = compile(self);
        (compiled, self.links.leaving_since(before))
    }

    /// Compiles items of which none has to wait for another.
    pub(crate) fn side_by_side<I, T>(
        &mut self,
        items: impl IntoIterator<Item = I>,
        mut compile: impl FnMut(&mut Self, I) -> T,
    ) -> Vec<T> {
        let fork = self.links.order.now();
        let (compiled, ends): (Vec<_>, Vec<_>) = items
            .into_iter()
            .map(|item| {
                self.links.order.return_to(fork);
                (compile(self, item), self.links.order.now())
            })
            .unzip();
        self.links.order.join(ends);
        compiled
    }
}
