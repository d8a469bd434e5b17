//! An execution, as a client's conditions see it and as a counterexample keeps it.

use std::ops::Range;

use super::question::{Access, End, Ending, Question};
use super::search::{State, Waiting};
use super::tree::Tree;
use super::{MAX_THREADS, Side};
use crate::image::Pc;
use crate::interpret::{Ground, Passage, Private, Value, Wait, lane_shift};
use crate::isa::Binary;
use crate::memory_model::{Dependencies, Event, Position, Rank};

pub struct Outcome<'s, 't> {
    pub(super) tree: &'t Tree<'t>,
    pub(super) state: &'s State<'t>,
    /// By thread.
    pub(super) waits: &'s [Option<Waiting<'t>>],
    pub(super) is_big_endian: bool,
}

/// A load or a store.
#[derive(Clone)]
pub struct Transfer {
    /// Empty for data that a critical section is imagined to hold.
    pub bytes: Range<u64>,
    pub value: Value,
    /// Each with its place in its location's order.
    pub pieces: Vec<(Event, Rank)>,
}

#[derive(Clone)]
pub enum Doing {
    Transfer(Transfer),
    Passage(Passage),
    Enter(Side),
    Leave,
}

/// One step of a thread.
#[derive(Clone)]
pub struct Act {
    pub position: Position,
    /// None for a client's own.
    pub site: Option<Pc>,
    /// What the branches before it depended on.
    pub control: Dependencies,
    pub doing: Doing,
}

#[derive(Clone)]
pub struct Trace {
    pub acts: Vec<Act>,
    /// None if it had not got that far.
    pub ending: Option<Ending>,
    /// Where it waits or went wrong.
    pub site: Option<Pc>,
    /// From here on it repeats its acts for ever.
    pub round: Option<Position>,
    /// The idle rounds before those, which are not among its acts.
    pub rounds_before: u128,
    pub results: Vec<Option<u64>>,
}

/// An execution that outlives its search.
#[derive(Clone)]
pub struct Witness {
    pub traces: Vec<Trace>,
    pub ground: Ground,
}

impl Transfer {
    pub fn event(&self) -> &Event {
        &self.pieces[0].0
    }
}

impl Trace {
    pub fn transfers(&self) -> impl Iterator<Item = &Transfer> {
        self.acts.iter().filter_map(|act| match &act.doing {
            Doing::Transfer(transfer) => Some(transfer),
            _ => None,
        })
    }
}

impl<'t> Outcome<'_, 't> {
    pub fn threads(&self) -> Range<usize> {
        0..self.tree.threads()
    }

    fn end(&self, thread: usize) -> Option<&'t End> {
        match &self.state.cursors[thread].question {
            Question::End(end) => Some(end),
            _ => None,
        }
    }

    pub fn wait(&self, thread: usize) -> Option<Wait> {
        match self.waits.get(thread).copied().flatten()?.round.question {
            Question::Round(round) => Some(round.wait),
            _ => None,
        }
    }

    pub fn ending(&self, thread: usize) -> Option<Ending> {
        self.wait(thread).map(Ending::Waiting).or_else(|| Some(self.end(thread)?.ending.clone()))
    }

    pub fn finished(&self, thread: usize) -> bool {
        self.end(thread).is_some_and(|end| matches!(end.ending, Ending::Finished))
    }

    pub fn gave_up(&self, thread: usize) -> bool {
        self.end(thread).is_some_and(|end| matches!(end.ending, Ending::GaveUp))
    }

    pub fn had_luck(&self, thread: usize) -> bool {
        self.end(thread).is_some_and(|end| end.had_luck)
    }

    /// Whether every thread was followed to its end, or into a wait.
    pub fn is_whole(&self) -> bool {
        self.threads().all(|own| {
            self.finished(own)
                || self.gave_up(own)
                || self.wait(own).is_some()
                || self.tree.is_unstarted(self.state, own as u8)
        })
    }

    /// None where one is not known.
    pub fn results(&self, thread: usize) -> &'t [Option<u64>] {
        self.end(thread).map_or(&[], |end| &end.results)
    }

    /// What a thread that ran alone has left behind.
    pub fn left_behind(&self) -> Option<Private> {
        self.end(0).filter(|_| self.finished(0)).map(|end| end.memory.clone())
    }

    /// What a client's own memory holds in the end.
    pub fn memory(&self, address: u64, bytes: u32) -> Option<u64> {
        let (sharing, ground) = (&self.tree.knowledge.sharing, &self.tree.program.ground);
        let byte = |at: u64| match sharing.within(&(at..at + 1)).next() {
            Some(location) => {
                let Range { start, end } = sharing.locations[location];
                let shift = lane_shift(at - start, 1, (end - start) as u32, self.is_big_endian);
                self.state.last_value(self.tree, location as u16).binary(Binary::Shr, shift.into())
            }
            None => ground.stored.load(at, 1, self.is_big_endian, |_| 0.into()),
        };
        Private::default().load(address, bytes, self.is_big_endian, byte).known(8 * bytes)
    }

    fn add_piece(&self, acts: &mut Vec<Act>, access: &Access, value: Value, rank: Rank) {
        let locations = &self.tree.knowledge.sharing.locations;
        let own = locations.get(usize::from(access.event.location)).cloned().unwrap_or(0..0);
        let (position, piece) = (access.event.position, (access.event.clone(), rank));
        let bytes = match own.is_empty() {
            true => 0..0,
            false => {
                locations[usize::from(access.span.start)].start
                    ..locations[usize::from(access.span.end) - 1].end
            }
        };
        let size = |range: &Range<u64>| (range.end - range.start) as u32;
        let shift =
            lane_shift(own.start - bytes.start, size(&own), size(&bytes), self.is_big_endian);
        let value = if shift == 0 { value } else { value.binary(Binary::Shl, shift.into()) };
        let same = acts.iter_mut().find_map(|act| match &mut act.doing {
            Doing::Transfer(transfer) if act.position == position => Some(transfer),
            _ => None,
        });
        match same {
            Some(transfer) => {
                transfer.value = transfer.value.binary(Binary::Or, value);
                transfer.pieces.push(piece);
            }
            None => {
                let doing = Doing::Transfer(Transfer { bytes, value, pieces: vec![piece] });
                acts.push(Act {
                    position,
                    site: access.site,
                    control: access.event.control,
                    doing,
                });
            }
        }
    }

    pub fn trace(&self, thread: usize) -> Trace {
        let (graph, mut acts) = (&self.state.graph, Vec::new());
        let waiting = self.waits.get(thread).copied().flatten();
        let (cursor, wait) = (self.state.cursors.get(thread).copied(), waiting.map(|it| it.round));
        let cursor = cursor.filter(|_| {
            thread < self.tree.threads() && !self.tree.is_unstarted(self.state, thread as u8)
        });
        let mut path =
            Vec::from_iter(wait.or(cursor).into_iter().flat_map(|last| self.tree.ancestors(last)));
        path.reverse();
        let mut position = 0;
        for node in &path {
            let passed = node.passed.iter().filter(|it| it.passage != Passage::Completion);
            acts.extend(passed.map(|it| Act {
                position: it.position,
                site: it.site,
                control: it.control,
                doing: Doing::Passage(it.passage),
            }));
            position = node.passed.last().map_or(position, |last| last.position);
            let is_done = cursor.is_some_and(|cursor| node.moment < cursor.moment);
            match &node.question {
                Question::Enter(side, accesses) if is_done => {
                    position = accesses[0].event.position;
                    acts.push(Act {
                        position,
                        site: None,
                        control: Dependencies::NONE,
                        doing: Doing::Enter(*side),
                    });
                }
                Question::Leave if is_done => acts.push(Act {
                    position: position + 1,
                    site: None,
                    control: Dependencies::NONE,
                    doing: Doing::Leave,
                }),
                // The round that it would go on repeating.
                Question::Load(load) if !is_done && wait.is_some() => {
                    let location = load.event.location;
                    let rank = graph.last_store(location).map_or(0, |id| graph.nodes[id].rank) + 1;
                    self.add_piece(
                        &mut acts,
                        load,
                        self.state.last_value(self.tree, location),
                        rank,
                    );
                }
                _ => {}
            }
        }
        for (id, node) in
            graph.nodes.iter().enumerate().filter(|(_, node)| node.thread == thread as u8)
        {
            let is_imagined = usize::from(node.location) == self.tree.initial.len();
            let value = if is_imagined {
                u64::from(node.rank / 2).into()
            } else {
                self.state.value(self.tree, id)
            };
            self.add_piece(&mut acts, node.access, value, node.rank);
        }
        acts.sort_by_key(|act| act.position);

        let round = wait.and_then(|wait| {
            if let Question::Round(round) = wait.question { Some(round) } else { None }
        });
        let first = round
            .and_then(|round| path[round.since..].iter().find_map(|node| node.question.access()));
        let ending = cursor.and_then(|_| self.ending(thread));
        let site = if let Some(Ending::Faulted(site, _)) = ending {
            Some(site)
        } else {
            round.and_then(|it| it.site)
        };
        let results = cursor.map(|_| self.results(thread).to_vec()).unwrap_or_default();
        let round = first.map(|access| access.event.position);
        let rounds_before = waiting.map_or(0, |it| it.rounds_before);
        Trace { acts, ending, site, round, rounds_before, results }
    }

    pub fn witness(&self) -> Witness {
        let has_outsider =
            self.state.graph.nodes.iter().any(|node| usize::from(node.thread) == MAX_THREADS);
        let threads = self.threads().chain(has_outsider.then_some(MAX_THREADS));
        Witness {
            traces: threads.map(|thread| self.trace(thread)).collect(),
            ground: self.tree.program.ground.clone(),
        }
    }
}
