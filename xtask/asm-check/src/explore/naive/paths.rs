//! Runs each thread alone, with every value that each of its loads could read.

use std::collections::BTreeSet;

use super::case::Subject;
use crate::explore::question::{Answer, Choice, Ending, Question};
use crate::explore::tree::{Gardener, Interruption, Node, Tree};
use crate::explore::{Knowledge, Notes};
use crate::memory_model::Event;

const MAX_PATHS: usize = 3000;
/// Every location is offered these from the start, so that values out of thin air are tried too.
const GUESSES: [u64; 4] = [0, 1, 2, 3];

#[derive(Clone)]
pub struct Step {
    pub event: Event,
    pub value: u64,
    site: u64,
    /// How many store-conditionals had failed for no reason.
    luck: usize,
}

#[derive(Clone, Default)]
pub struct Path {
    pub steps: Vec<Step>,
    /// None if it was cut short, in a round that begins at the step `last_round`.
    pub results: Option<Vec<Option<u64>>>,
    pub last_round: usize,
    luck: usize,
}

/// For each location.
type Domain = Vec<BTreeSet<u64>>;

/// Each thread's paths that end, or that might be the start of a hang. None if there are too many.
pub fn paths(subject: &Subject, jumps: u32, knowledge: &mut Knowledge) -> Option<Vec<Vec<Path>>> {
    let program = subject.unrolled(jumps);
    loop {
        let endured = Default::default();
        let tree = Tree::new(subject.machine, &program, knowledge, &endured);
        match closed_paths(subject, &tree) {
            Ok(paths) => return paths,
            Err(Interruption::Learn(lesson, ..)) => {
                drop(tree);
                knowledge.learn(lesson);
            }
            Err(Interruption::Refused(_)) => return None,
        }
    }
}

/// The values grow until no other is stored, and then shrink to those that are.
fn closed_paths<'t>(
    subject: &Subject,
    tree: &'t Tree<'t>,
) -> Result<Option<Vec<Vec<Path>>>, Interruption> {
    let mut gardener = Gardener { tree, machine: subject.machine, notes: Notes::default() };
    let roots = (0..tree.threads()).map(|thread| gardener.root(thread));
    let roots = roots.collect::<Result<Vec<_>, _>>()?;
    let locations = tree.knowledge.sharing.locations.iter();
    // The upper half of a word that is also accessed by bytes only ever holds 0.
    let guesses = |bytes| GUESSES.into_iter().filter(move |&guess| bytes != 2 || guess == 0);
    let mut domain = Domain::from_iter(locations.map(|at| guesses(at.end - at.start).collect()));
    let mut is_growing = true;
    loop {
        let (mut all, mut stored) = (Vec::new(), vec![BTreeSet::from([0]); domain.len()]);
        for root in &roots {
            let Some(paths) = walk(subject, &mut gardener, root, &domain)? else { return Ok(None) };
            let steps = paths.iter().flat_map(|path| &path.steps);
            for step in steps.filter(|step| step.event.is_store) {
                stored[usize::from(step.event.location)].insert(step.value);
            }
            all.push(paths);
        }
        is_growing &= stored.iter().zip(&domain).any(|(stored, own)| !stored.is_subset(own));
        if is_growing {
            domain.iter_mut().zip(stored).for_each(|(own, stored)| own.extend(stored));
        } else if stored == domain {
            return Ok(Some(all));
        } else {
            domain = stored;
        }
    }
}

fn walk<'t>(
    subject: &Subject,
    gardener: &mut Gardener<'t, '_>,
    root: &'t Node,
    domain: &Domain,
) -> Result<Option<Vec<Path>>, Interruption> {
    let (mut open, mut paths, mut ends) = (vec![(root, Path::default())], Vec::new(), 0);
    while let Some((node, mut path)) = open.pop() {
        let answers = match &node.question {
            Question::Load(load) => {
                let values = domain[usize::from(load.event.location)].iter();
                values.map(|&value| Answer::Value(value.into())).collect()
            }
            Question::Store(_) => vec![Answer::Done],
            &Question::Choice { count, kind: Choice::Luck, .. } => {
                (0..count).map(Answer::Option).collect()
            }
            Question::End(end) => {
                match &end.ending {
                    Ending::Finished => {
                        paths.push(Path { results: Some(end.results.clone()), ..path })
                    }
                    Ending::Bound(jump) => {
                        if let Some(start) = last_round(subject, &path, jump.pointer()) {
                            path.last_round = start;
                            paths.push(path);
                        }
                    }
                    other => panic!("{other:?} in {}", subject.case),
                }
                ends += 1;
                if ends > MAX_PATHS {
                    return Ok(None);
                }
                continue;
            }
            _ => panic!("a thread asks about more than memory in {}", subject.case),
        };
        for answer in answers {
            let mut path = path.clone();
            path.luck += usize::from(matches!(answer, Answer::Option(1..)));
            if let Some(access) = node.question.access() {
                let value = if let Answer::Value(value) = answer { value } else { access.value };
                path.steps.push(Step {
                    event: access.event.clone(),
                    value: value.known(64).expect("nothing is unknown"),
                    site: access.site.expect("it is an instruction's").pointer(),
                    luck: path.luck,
                });
            }
            open.push((gardener.child(node, answer)?, path));
        }
    }
    Ok(Some(paths))
}

/// The first step of the round that ends at `jump`, if that is a wait's and had no luck.
fn last_round(subject: &Subject, path: &Path, jump: u64) -> Option<usize> {
    let &(head, is_wait) = subject.heads.iter().rfind(|(head, _)| *head <= jump)?;
    let steps = &path.steps;
    // Loops are not nested, so the sites only rise within a round.
    let place = |step: &Step| (step.site, step.event.is_store, step.event.location);
    let is_first = |&at: &usize| {
        at == 0 || steps[at - 1].site < head || place(&steps[at - 1]) >= place(&steps[at])
    };
    (0..steps.len()).rfind(is_first).filter(|&first| is_wait && steps[first].luck == path.luck)
}
