//! An execution that breaks an obligation, explained for someone who has to mend the code.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::clients::thread_name;

/// What each thread did, and what links those steps.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Counterexample {
    /// Each thread's steps that touch or order shared memory.
    pub threads: Vec<Vec<Node>>,
    /// Between steps.
    pub edges: Vec<Edge>,
    /// Who waits for what, and which store they missed, in sentences.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub waits: Vec<String>,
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
    /// Such as `lock.c:12`, where the file has debug information.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<String>,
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
    line: Option<String>,
}

impl From<StoredNode> for Node {
    fn from(StoredNode { id, function, instruction, effect, access, line }: StoredNode) -> Self {
        let worded = [("loads ", AccessKind::Load), ("stores ", AccessKind::Store)];
        let worded = worded.into_iter().find(|(verb, _)| effect.starts_with(verb));
        Self {
            access: access.or(worded.map(|(_, kind)| kind)),
            id,
            function,
            instruction,
            effect,
            line,
        }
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
    /// What would give a missing order.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mend: Option<Mend>,
}

/// How to keep two steps in order.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Mend {
    /// The cheapest barrier that does, of those that the CPU has.
    pub instruction: String,
    /// The step in the function that lacks it.
    pub beside: Option<String>,
    /// Whether the machine has acquires and releases, which may do instead.
    pub has_marks: bool,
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

impl Counterexample {
    /// What a porter has to change, in sentences.
    pub fn advice(&self) -> Vec<String> {
        let advise = |Edge { from, to, mend, .. }: &Edge| {
            let (earlier, later) = (self.access_kind(from), self.access_kind(to));
            let mark = match (earlier, later) {
                _ if mend.as_ref().is_some_and(|mend| !mend.has_marks) => String::new(),
                (AccessKind::Load, AccessKind::Load) => format!(", or {from} must be an acquire"),
                (AccessKind::Load, _) => {
                    format!(", or {from} must be an acquire, or {to} a release")
                }
                (_, AccessKind::Store) => format!(", or {to} must be a release"),
                _ => String::new(),
            };
            let [earlier, later] = [earlier, later].map(|kind| ["load", "store"][kind as usize]);
            let barrier = mend.as_ref().map_or(format!("a {earlier}-{later} barrier"), |mend| {
                format!("`{}`", mend.instruction)
            });
            let beside = mend.as_ref().and_then(|mend| self.node(mend.beside.as_ref()?));
            let place = beside.map_or(String::new(), |node| format!(", in {}", node.place()));
            format!(
                "Missing: nothing keeps the {earlier} {from} before the {later} {to}.\n  \
                 It takes {barrier} between them{place}{mark}."
            )
        };
        let mut advice: Vec<_> = self.edges_of(EdgeKind::Missing).map(advise).collect();
        if advice.is_empty() {
            advice.push(
                "No barrier would help: this happens with every step in program order.".into(),
            );
        }
        self.waits.iter().cloned().chain(advice).collect()
    }

    /// What would mend it, if a barrier would.
    pub fn mend(&self) -> Option<&Mend> {
        self.edges_of(EdgeKind::Missing).find_map(|edge| edge.mend.as_ref())
    }

    /// The step to look at first: the one that lacks a barrier, or else where a thread stopped, or
    /// else the last store.
    pub fn culprit(&self) -> Option<&Node> {
        let has_line = |node: &&Node| node.line.is_some();
        let lacking = self.mend().and_then(|mend| self.node(mend.beside.as_ref()?));
        let stopped = || self.threads.iter().filter_map(|nodes| nodes.last()).rfind(has_line);
        let placed = || self.threads.iter().flatten().filter(has_line);
        let stored = || placed().rfind(|node| node.access == Some(AccessKind::Store));
        lacking.or_else(stopped).or_else(stored).or_else(|| placed().next_back())
    }

    fn edges_of(&self, kind: EdgeKind) -> impl Iterator<Item = &Edge> {
        self.edges.iter().filter(move |edge| edge.kind == kind)
    }

    fn node(&self, id: &str) -> Option<&Node> {
        self.threads.iter().flatten().find(|node| node.id == id)
    }

    fn access_kind(&self, id: &str) -> AccessKind {
        self.node(id).and_then(|node| node.access).unwrap_or(AccessKind::Store)
    }
}

impl Node {
    fn place(&self) -> String {
        let line = self.line.as_ref().map(|line| format!(" ({line})"));
        self.function.clone() + &line.unwrap_or_default()
    }
}

impl fmt::Display for Counterexample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width =
            |text: fn(&Node) -> usize| self.threads.iter().flatten().map(text).max().unwrap_or(0);
        let (functions, instructions) =
            (width(|node| node.place().len()), width(|node| node.instruction.len()));
        for (thread, nodes) in self.threads.iter().enumerate() {
            writeln!(f, "thread {}", thread_name(thread))?;
            for node @ Node { id, instruction, effect, access, .. } in nodes {
                let (function, stores) =
                    (node.place(), self.edges_of(EdgeKind::ReadBy).filter(|edge| edge.to == *id));
                let source = match &Vec::from_iter(stores.map(|edge| edge.from.as_str()))[..] {
                    stores @ [_, ..] => format!(", stored by {}", stores.join(" and ")),
                    [] if *access == Some(AccessKind::Load) => ", its initial value".to_owned(),
                    [] => String::new(),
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
