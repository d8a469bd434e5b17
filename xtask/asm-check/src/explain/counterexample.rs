//! An execution that breaks an obligation, explained for someone who has to mend the code.

use std::collections::VecDeque;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::MemoryModel;
use crate::clients::Subject;
use crate::explore::{Ending, Trace, Witness};
use crate::image::Pc;
use crate::memory_model::{Event, Execution, Kind, Relation, members};

/// What each thread did, and what links those steps.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Counterexample {
    /// Each thread's steps that touch or order shared memory.
    pub threads: Vec<Vec<Node>>,
    /// Between steps.
    pub edges: Vec<Edge>,
}

/// One step of one thread.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(from = "StoredNode")]
pub struct Node {
    /// Such as `B3`, the third step of the second thread.
    pub id: String,
    /// The function that it is in, or "caller".
    pub function: String,
    /// Empty for a step of the caller's.
    pub instruction: String,
    /// Such as "stores 1 to lock".
    pub effect: String,
    /// Absent for a fence, or the end of a thread.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub access: Option<AccessKind>,
}

/// What a step does to memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs)]
pub enum AccessKind {
    Load,
    Store,
}

/// A node as JSON has it. The first release stored the kind of access only in words.
#[derive(Deserialize)]
struct StoredNode {
    id: String,
    function: String,
    instruction: String,
    effect: String,
    access: Option<AccessKind>,
}

impl From<StoredNode> for Node {
    fn from(StoredNode { id, function, instruction, effect, access }: StoredNode) -> Self {
        let worded = [("loads ", AccessKind::Load), ("stores ", AccessKind::Store)];
        let worded = worded.into_iter().find(|(verb, _)| effect.starts_with(verb));
        Self { access: access.or(worded.map(|(_, kind)| kind)), id, function, instruction, effect }
    }
}

/// A link from one step to another.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Edge {
    /// A node's id.
    pub from: String,
    /// A node's id.
    pub to: String,
    /// What it means.
    pub kind: EdgeKind,
}

/// What an edge says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum EdgeKind {
    /// The load read this store.
    ReadBy,
    /// The second is a store that came later, to the same place.
    Before,
    /// The two are in program order, and nothing keeps them so.
    Missing,
}

fn thread_name(thread: usize) -> char {
    char::from(b'A' + thread as u8)
}

impl Counterexample {
    pub(crate) fn new(subject: &Subject, witness: &Witness) -> Self {
        let id =
            |(thread, position): (usize, usize)| format!("{}{}", thread_name(thread), position + 1);
        let Witness { names, traces, accesses, execution } = witness;
        let edge = |from: usize, to: usize, kind| Edge {
            from: id(accesses[from]),
            to: id(accesses[to]),
            kind,
        };

        let reads = |load| members(execution.rf.sources[load]).map(move |store| (store, load));
        let mut edges: Vec<_> = members(execution.loads)
            .flat_map(reads)
            .map(|(s, l)| edge(s, l, EdgeKind::ReadBy))
            .collect();
        let cycle = shortest_cycle(
            execution.po | execution.rf | execution.co | execution.fr,
            accesses.len(),
        );
        let (local, across): (Vec<_>, Vec<_>) =
            cycle.into_iter().partition(|&(a, b)| execution.po.relates(a, b));
        let overtaken = across.into_iter().filter(|&(a, b)| !execution.rf.relates(a, b));
        edges.extend(overtaken.map(|(a, b)| edge(a, b, EdgeKind::Before)));
        edges.extend(
            unordered(subject.memory_model, execution, local)
                .into_iter()
                .map(|(a, b)| edge(a, b, EdgeKind::Missing)),
        );

        let describe = |(thread, trace): (usize, &Trace)| {
            let node = |position, site: Option<Pc>, effect, access| {
                let quote = site.map(|site| subject.image.quote(site));
                let (function, instruction) = quote
                    .map_or(("caller".to_owned(), String::new()), |q| (q.function, q.instruction));
                Node { id: id((thread, position)), function, instruction, effect, access }
            };
            let of_event = |(position, (event, &site)): (usize, (&Event, _))| {
                let access = match event.kind {
                    Kind::Load => Some(AccessKind::Load),
                    Kind::Store => Some(AccessKind::Store),
                    _ => None,
                };
                node(position, site, effect(&names[event.location], event), access)
            };
            let mut nodes: Vec<_> =
                trace.events.iter().zip(&trace.sites).enumerate().map(of_event).collect();
            let ending = match trace.ending {
                Ending::Finished if trace.results.is_empty() => "gets to its end".to_owned(),
                Ending::Finished => format!(
                    "gets to its end, with {}",
                    trace.results.iter().map(|&v| number(v)).collect::<Vec<_>>().join(", ")
                ),
                Ending::GaveUp => "is told that the attempt failed".to_owned(),
                Ending::Waiting => "is still waiting".to_owned(),
                Ending::Left => "is not followed further".to_owned(),
                Ending::Faulted => "breaks a rule".to_owned(),
            };
            nodes.push(node(nodes.len(), None, ending, None));
            nodes
        };
        Self { threads: traces.iter().enumerate().map(describe).collect(), edges }
    }

    /// What a porter has to change, in sentences.
    pub fn advice(&self) -> Vec<String> {
        let advise = |Edge { from, to, .. }: &Edge| {
            let (earlier, later) = (self.access_kind(from), self.access_kind(to));
            let mark = match (earlier, later) {
                (AccessKind::Load, AccessKind::Load) => format!(", or {from} must be an acquire"),
                (AccessKind::Load, _) => {
                    format!(", or {from} must be an acquire, or {to} a release")
                }
                (_, AccessKind::Store) => format!(", or {to} must be a release"),
                _ => String::new(),
            };
            let [earlier, later] = [earlier, later].map(|kind| ["load", "store"][kind as usize]);
            format!(
                "Missing: nothing keeps the {earlier} {from} before the {later} {to}.\n  \
                 It takes a {earlier}-{later} barrier between them{mark}."
            )
        };
        let mut advice: Vec<_> = self.edges_of(EdgeKind::Missing).map(advise).collect();
        if advice.is_empty() {
            advice.push(
                "No barrier would help: this happens with every step in program order.".into(),
            );
        }
        advice
    }

    fn edges_of(&self, kind: EdgeKind) -> impl Iterator<Item = &Edge> {
        self.edges.iter().filter(move |edge| edge.kind == kind)
    }

    fn access_kind(&self, id: &str) -> AccessKind {
        let node = self.threads.iter().flatten().find(|node| node.id == id);
        node.and_then(|node| node.access).unwrap_or(AccessKind::Store)
    }
}

fn number(value: u64) -> String {
    if value < 1000 { value.to_string() } else { format!("{value:#x}") }
}

fn effect(place: &str, event: &Event) -> String {
    let value = number(event.value);
    match event.kind {
        Kind::Load => format!("loads {value} from {place}"),
        Kind::Store => format!("stores {value} to {place}"),
        Kind::FailedStore => "fails, and stores nothing".to_owned(),
        Kind::Refetch => "holds later accesses back until earlier branches are decided".to_owned(),
        Kind::Fence(orders) if orders.is_all() => "orders everything".to_owned(),
        Kind::Fence(orders) if orders.is_empty() => "orders nothing between CPUs".to_owned(),
        Kind::Fence(orders) => {
            let pairs = orders.iter_names().map(|(name, _)| name.to_lowercase().replace('_', "-"));
            format!("orders only {}", pairs.collect::<Vec<_>>().join(", "))
        }
    }
}

/// As edges. There is none if the execution is a plain interleaving.
fn shortest_cycle(relation: Relation, size: usize) -> Vec<(usize, usize)> {
    let through = |start: usize| {
        let (mut next, mut queue) = (vec![None; size], VecDeque::from([start]));
        while let Some(node) = queue.pop_front() {
            for source in members(relation.sources[node]) {
                if next[source].is_none() {
                    next[source] = Some(node);
                    queue.push_back(source);
                }
            }
        }
        let onwards =
            |&(_, node): &(usize, usize)| Some((node, next[node]?)).filter(|_| node != start);
        Some(std::iter::successors(Some((start, next[start]?)), onwards).collect::<Vec<_>>())
    };
    (0..size).filter_map(through).min_by_key(Vec::len).unwrap_or_default()
}

/// A fence in each of a cycle's `pairs` rules the execution out. These are the ones that it takes.
fn unordered(
    model: MemoryModel,
    execution: &Execution,
    mut pairs: Vec<(usize, usize)>,
) -> Vec<(usize, usize)> {
    for pair in pairs.clone() {
        let mut fenced = execution.clone();
        pairs
            .iter()
            .filter(|&&other| other != pair)
            .for_each(|&(_, later)| fenced.add_fence_before(later));
        if !model.allows(&fenced) {
            pairs.retain(|&other| other != pair);
        }
    }
    pairs
}

impl fmt::Display for Counterexample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = |text: fn(&Node) -> &str| {
            self.threads.iter().flatten().map(|node| text(node).len()).max().unwrap_or(0)
        };
        let (functions, instructions) =
            (width(|node| &node.function), width(|node| &node.instruction));
        for (thread, nodes) in self.threads.iter().enumerate() {
            writeln!(f, "thread {}", thread_name(thread))?;
            for Node { id, function, instruction, effect, access } in nodes {
                let source = match self.edges_of(EdgeKind::ReadBy).find(|edge| edge.to == *id) {
                    Some(edge) => format!(", stored by {}", edge.from),
                    None if *access == Some(AccessKind::Load) => ", its initial value".to_owned(),
                    None => String::new(),
                };
                writeln!(
                    f,
                    "  {id:3} {function:functions$}  {instruction:instructions$}  {effect}{source}"
                )?;
            }
        }
        for Edge { from, to, .. } in self.edges_of(EdgeKind::Before) {
            writeln!(f, "{from} takes effect before {to}.")?;
        }
        self.advice().iter().try_for_each(|advice| writeln!(f, "{advice}"))
    }
}
