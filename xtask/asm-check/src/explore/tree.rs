//! Each thread's ways to run, as a tree of its questions that grows as they are answered.
//!
//! A thread's steps depend only on the answers, and far fewer paths than executions have different
//! ones. So the search walks these trees, and each path is interpreted once.

use std::hash::BuildHasher;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxBuildHasher;

use super::endurance;
use super::question::{Answer, Checkpoint, Effect, Onset, Passed, Question, Stretch};
use super::runner::{Context, Notes, Snapshot};
use super::{Knowledge, Lesson, Program};
use crate::Refusal;
use crate::interpret::{Machine, Moment, Value};
use crate::memory_model::Loads;

const MAX_NODES: usize = 1_000_000;
const REHEARSED: usize = 8;

pub struct Node {
    pub question: Question,
    pub moment: Moment,
    /// What the thread passed since its last question.
    pub passed: Vec<Passed>,
    pub checkpoint: Option<Box<Checkpoint>>,
    pub onset: Option<Arc<Onset>>,
    pub is_detour: OnceLock<bool>,
    /// For the end of a round: whether its wait comes to a loop that nothing can end.
    pub is_endless: OnceLock<bool>,
    /// The loads so far that let a conditional step happen. Had they not, less might wait for them.
    pub enabling: Loads,
    /// The same for two threads that had the same answers.
    pub history: u64,
    /// To its parent's question.
    pub answer: Answer,
    index: usize,
    parent: Option<usize>,
    /// The thread, at some instruction before the question.
    resume: Arc<Snapshot>,
    child: OnceLock<usize>,
    sibling: OnceLock<usize>,
}

/// Why a search cannot go on as it is.
pub enum Interruption {
    /// With the thread that showed it, and the answers that it had had.
    Learn(Lesson, usize, Vec<Answer>),
    Refused(Refusal),
}

impl From<Refusal> for Interruption {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

pub struct Tree<'p> {
    pub program: &'p Program,
    pub knowledge: &'p Knowledge,
    /// By location.
    pub initial: Vec<Value>,
    pub endured: &'p endurance::Memo,
    nodes: boxcar::Vec<Node>,
}

/// One worker's way into a tree.
pub struct Gardener<'t, 'm> {
    pub tree: &'t Tree<'t>,
    pub machine: &'m Machine<'m>,
    pub notes: Notes,
}

impl<'p> Tree<'p> {
    pub fn new(
        machine: &Machine,
        program: &'p Program,
        knowledge: &'p Knowledge,
        endured: &'p endurance::Memo,
    ) -> Self {
        let locations = knowledge.sharing.locations.iter();
        let initial =
            locations.map(|at| program.ground.load(machine, at.start, (at.end - at.start) as u32));
        Self {
            program,
            knowledge,
            initial: initial.map(Value::shared).collect(),
            endured,
            nodes: boxcar::Vec::new(),
        }
    }

    pub fn threads(&self) -> usize {
        self.knowledge.threads(self.program)
    }

    pub fn parent(&self, node: &Node) -> Option<&Node> {
        node.parent.map(|index| &self.nodes[index])
    }

    /// The questions on the way to `node`, with their answers, latest first.
    pub fn history<'t>(&'t self, node: &'t Node) -> impl Iterator<Item = (&'t Question, Answer)> {
        self.ancestors(node).filter_map(|node| Some((&self.parent(node)?.question, node.answer)))
    }

    /// From `node` up to its root.
    pub fn ancestors<'t>(&'t self, node: &'t Node) -> impl Iterator<Item = &'t Node> {
        std::iter::successors(Some(node), |node| self.parent(node))
    }
}

impl<'t, 'm> Gardener<'t, 'm> {
    pub fn context(&self) -> Context<'t, 'm>
    where
        'm: 't,
    {
        let Tree { program, knowledge, .. } = self.tree;
        Context { machine: self.machine, program, knowledge }
    }

    pub fn root(&mut self, thread: usize) -> Result<&'t Node, Interruption> {
        let start = Arc::new(Snapshot::new(self.machine, thread));
        self.grow(None, Answer::Done, &start).and_then(|root| self.unless_lesson(root))
    }

    pub fn child(&mut self, parent: &'t Node, answer: Answer) -> Result<&'t Node, Interruption> {
        let (mut link, mut grown) = (&parent.child, None);
        loop {
            if link.get().is_none() && grown.is_none() {
                grown = Some(self.grow(Some(parent), answer, &parent.resume)?.index);
            }
            // Another worker may have got there first.
            let node = &self.tree.nodes[*link.get_or_init(|| grown.expect("it was empty"))];
            if node.answer == answer {
                return self.unless_lesson(node);
            }
            link = &node.sibling;
        }
    }

    fn unless_lesson(&self, node: &'t Node) -> Result<&'t Node, Interruption> {
        let Question::Learn(lesson) = &node.question else { return Ok(node) };
        let mut answers = Vec::from_iter(self.tree.history(node).map(|(_, answer)| answer));
        answers.reverse();
        Err(Interruption::Learn(lesson.clone(), node.resume.thread_number(), answers))
    }

    /// Gives a thread `answers`, and then for a while what it last saw. One lesson about a loop
    /// leads to the next, and the search may take long to get there again.
    pub fn rehearse(&mut self, thread: usize, answers: &[Answer]) -> Result<(), Interruption> {
        let (mut node, mut seen) = (self.root(thread)?, self.tree.initial.clone());
        for given in answers.iter().copied().map(Some).chain([None; REHEARSED]) {
            let answer = match (&node.question, given) {
                (Question::Load(_), Some(answer @ Answer::Value(_))) => answer,
                (Question::Load(load), None) => {
                    Answer::Value(seen[usize::from(load.event.location)])
                }
                (&Question::Choice { count, .. }, Some(Answer::Option(option)))
                    if option < count =>
                {
                    Answer::Option(option)
                }
                (Question::Fact(_), Some(answer @ Answer::Option(0 | 1))) => answer,
                (
                    Question::Store(_) | Question::Enter(..) | Question::Leave,
                    Some(Answer::Done) | None,
                ) => Answer::Done,
                (Question::Round(round), Some(Answer::Done))
                    if !round.is_last && round.effect != Effect::None =>
                {
                    Answer::Done
                }
                _ => break,
            };
            if let Some(access) = node.question.access() {
                let value = if let Answer::Value(value) = answer { value } else { access.value };
                seen[usize::from(access.event.location)] = value;
            }
            node = self.child(node, answer)?;
        }
        Ok(())
    }

    fn grow(
        &mut self,
        parent: Option<&'t Node>,
        answer: Answer,
        from: &Arc<Snapshot>,
    ) -> Result<&'t Node, Interruption> {
        let tree = self.tree;
        if tree.nodes.count() >= MAX_NODES {
            return Err(Refusal::Limit(MAX_NODES, "different steps of the threads").into());
        }
        let latest = parent.map(|parent| (&parent.question, answer));
        let earlier = parent.into_iter().flat_map(|parent| tree.history(parent));
        let mut history = Vec::from_iter(latest.into_iter().chain(earlier));
        history.reverse();
        let (question, Stretch { passed, checkpoint, onset, enabling }, resume) =
            self.context().resume(from, &history, &mut self.notes);
        let key = match answer {
            Answer::Value(value) => value.bits,
            Answer::Option(option) => option.into(),
            Answer::Done | Answer::Pending => !0,
        };
        let index = tree.nodes.push_with(|index| Node {
            question,
            moment: history.len(),
            passed,
            checkpoint,
            onset,
            is_detour: OnceLock::new(),
            is_endless: OnceLock::new(),
            enabling,
            history: FxBuildHasher.hash_one((parent.map(|parent| parent.history), key)),
            answer,
            index,
            parent: parent.map(|parent| parent.index),
            resume,
            child: OnceLock::new(),
            sibling: OnceLock::new(),
        });
        Ok(&tree.nodes[index])
    }
}
