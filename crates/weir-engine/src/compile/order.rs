//! What must happen before what. A cycle in this graph is a run that would wait for ever.

use weir_model::{Code, Report, Span};
use weir_value::Text;

/// The start or the end of a step.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Vertex(usize);

#[derive(Default)]
pub(crate) struct Order {
    edges: Vec<Edge>,
    last_vertex: usize,
    now: Vertex,
}

struct Edge {
    from: usize,
    to: usize,
    /// `None` for the order that the steps have by themselves, which has no cycle.
    link: Option<(Span, Text)>,
}

const REPORTED_CYCLES: usize = 10;
const SHOWN_LINKS: usize = 20;

impl Order {
    pub(crate) fn now(&self) -> Vertex {
        self.now
    }

    /// Moves on to a new vertex.
    pub(crate) fn advance(&mut self) -> Vertex {
        self.join([self.now]);
        self.now
    }

    pub(super) fn return_to(&mut self, vertex: Vertex) {
        self.now = vertex;
    }

    /// Moves on to a new vertex that follows all of `ends`.
    pub(super) fn join(&mut self, ends: impl IntoIterator<Item = Vertex>) {
        self.last_vertex += 1;
        let to = self.last_vertex;
        self.edges.extend(ends.into_iter().chain([self.now]).map(|end| Edge { from: end.0, to, link: None }));
        self.now = Vertex(to);
    }

    pub(super) fn link(&mut self, from: Vertex, to: Vertex, span: Span, description: Text) {
        self.edges.push(Edge { from: from.0, to: to.0, link: Some((span, description)) });
    }

    /// No cycle can pass through what came before the outermost `parallel`.
    pub(super) fn forget(&mut self) {
        self.edges.clear();
    }

    /// Reports the cycles among the edges so far, and forgets those edges.
    pub(super) fn report_cycles(&mut self, report: &mut Report) {
        let mut edges = std::mem::take(&mut self.edges);
        for _ in 0..REPORTED_CYCLES {
            let mut links: Vec<_> =
                find_cycle(&edges).into_iter().filter(|&edge| edges[edge].link.is_some()).collect();
            links.sort_unstable();
            let mut described: Vec<_> = links.iter().filter_map(|&edge| edges[edge].link.as_ref()).collect();
            described.sort_unstable();
            let mut described = described.into_iter();
            let Some((span, description)) = described.next() else { return };
            let diagnostic =
                report.add(Code::LinkCycle, *span, "these steps would wait for each other for ever");
            diagnostic
                .related(*span, description)
                .hint("the order of steps, and a step's wait for those inside it, count too");
            described
                .take(SHOWN_LINKS - 1)
                .for_each(|(span, description)| _ = diagnostic.related(*span, description));
            links.iter().rev().for_each(|&edge| _ = edges.swap_remove(edge));
        }
    }
}

/// The edges of some cycle, by a depth-first search that needs no recursion.
fn find_cycle(edges: &[Edge]) -> Vec<usize> {
    #[derive(Clone, Copy)]
    enum Mark {
        New,
        /// How many edges of the path lead to it.
        OnPath(usize),
        Done,
    }
    let vertices = edges.iter().flat_map(|edge| [edge.from, edge.to]);
    let (Some(first), Some(last)) = (vertices.clone().min(), vertices.max()) else { return Vec::new() };
    let mut untried = vec![Vec::new(); last - first + 1];
    edges.iter().enumerate().for_each(|(position, edge)| untried[edge.from - first].push(position));
    let mut marks = vec![Mark::New; untried.len()];
    for root in 0..marks.len() {
        let mut path: Vec<usize> = Vec::new();
        loop {
            let here = path.last().map_or(root, |&edge| edges[edge].to - first);
            marks[here] = Mark::OnPath(path.len());
            let Some(edge) = untried[here].pop() else {
                marks[here] = Mark::Done;
                if path.pop().is_none() { break } else { continue }
            };
            match marks[edges[edge].to - first] {
                Mark::New => path.push(edge),
                Mark::OnPath(start) => return [&path[start..], &[edge]].concat(),
                Mark::Done => {}
            }
        }
    }
    Vec::new()
}
