//! Writes obligations as litmus tests, for herd7 to judge.
//!
//! herd7 cannot run compiled code with its calls and stack. So each test is one path per thread
//! that would be a violation, reduced to its accesses, fences and branches. Its condition pins
//! every value, and the verdict must be `Never`.

use std::fmt::Write;

use super::dialect::Dialect;
use crate::clients::{Obligation, Subject};
use crate::explore::{Atomicity, Candidate, Counters, Notes, Program, Trace};
use crate::memory_model::{Event, Kind, Marks, members};
use crate::{MemoryModel, Refusal};

/// Names and texts: each obligation's shortest faulty path, and its longest if that differs. One
/// with no faulty path at all, whatever the machine reorders, has no test.
pub fn export(
    subject: &Subject,
    obligations: &[Obligation],
) -> Result<Vec<(String, String)>, Refusal> {
    let (machine, mut tests) = (subject.machine(obligations)?, Vec::new());
    for obligation in obligations {
        let words: Vec<_> =
            obligation.name.split([' ', ':', ',']).filter(|word| !word.is_empty()).collect();
        let mut paths: [Option<(usize, String)>; 2] = [None, None];
        let exploration =
            subject.explore(&machine, obligation, Counters::Forgotten, &mut Notes::default())?;
        // Where atomicity alone rules the fault out, that is what herd7 is asked.
        for atomicity in [Atomicity::Enforced, Atomicity::Ignored] {
            let keep = |thread, trace: &Trace| {
                obligation.keeps(thread, trace) && !trace.has_failed_store()
            };
            exploration.search(atomicity, keep, |candidate| {
                let length = candidate.traces.iter().map(|trace| trace.events.len()).sum::<usize>();
                for (best, score) in paths.iter_mut().zip([usize::MAX - length, length]) {
                    if best.as_ref().is_none_or(|(best, _)| score > *best)
                        && (obligation.fault)(candidate)
                        && let Some(body) =
                            body(subject.memory_model, &exploration.program, candidate)
                    {
                        *best = Some((score, body));
                    }
                }
                // Without atomicity there are too many candidates to look for the longest.
                paths[0].as_ref().filter(|_| atomicity == Atomicity::Ignored).map(drop)
            })?;
            if paths[0].is_some() {
                break;
            }
        }
        let mut bodies: Vec<_> = paths.into_iter().flatten().map(|(_, body)| body).collect();
        bodies.dedup();
        for (body, suffix) in bodies.into_iter().zip(["", "+long"]) {
            let (dialect, name) =
                (Dialect::for_model(subject.memory_model).name, words.join("-") + suffix);
            tests.push((
                name.clone(),
                format!(
                    "{dialect} {name}\n\"Must be Never, or else {}\"\n{body}",
                    obligation.fault_text
                ),
            ));
        }
    }
    Ok(tests)
}

/// `None` if a thread needs more registers than the dialect has.
fn body(model: MemoryModel, program: &Program, candidate: &Candidate) -> Option<String> {
    let events = || {
        candidate.traces.iter().flat_map(|trace| &trace.events).filter(|event| event.is_access())
    };
    // Values become small numbers, with 0 for the initial one.
    let mut values: Vec<_> = program.memory.iter().map(|location| vec![location.initial]).collect();
    for event in events() {
        if !values[event.location].contains(&event.value) {
            values[event.location].push(event.value);
        }
    }
    let mut writer = Writer {
        dialect: Dialect::for_model(model),
        model,
        program,
        values,
        initial: String::new(),
        facts: Vec::new(),
    };
    let columns =
        candidate.traces.iter().enumerate().map(|(thread, trace)| writer.thread(thread, trace));
    let columns: Vec<Vec<String>> = columns.collect::<Option<_>>()?;
    for (location, &value) in candidate.memory.iter().enumerate() {
        if events().any(|event| event.is_store() && event.location == location) {
            writer.facts.push(format!(
                "{}={}",
                writer.name(location),
                writer.number(location, value)
            ));
        }
    }

    let mut text = format!("{{\n{}}}\n", writer.initial);
    let width = columns.iter().flatten().map(String::len).max()?;
    for row in 0..columns.iter().map(Vec::len).max()? {
        let cells = columns
            .iter()
            .map(|column| format!("{:width$}", column.get(row).map_or("", String::as_str)));
        let _ = writeln!(text, " {} ;", cells.collect::<Vec<_>>().join(" | "));
    }
    Some(format!("{text}exists ({})\n", writer.facts.join(" /\\ ")))
}

struct Writer<'a> {
    dialect: &'static Dialect,
    model: MemoryModel,
    program: &'a Program,
    /// By location.
    values: Vec<Vec<u64>>,
    initial: String,
    facts: Vec<String>,
}

impl Writer<'_> {
    fn name(&self, location: usize) -> String {
        self.program.memory[location].name.replace('+', "")
    }

    fn number(&self, location: usize, value: u64) -> usize {
        self.values[location].iter().take_while(|&&other| other != value).count()
    }

    fn thread(&mut self, thread: usize, trace: &Trace) -> Option<Vec<String>> {
        let dialect = self.dialect;
        let spelt = |name: String| {
            if dialect.operand.starts_with(char::is_uppercase) { name.to_uppercase() } else { name }
        };
        let operand = |name: &str| format!("{}{}", dialect.operand, &name[1..]);
        let mut free = dialect.registers().map(spelt);
        let scratch = free.next()?;
        let mut addresses = vec![None; self.values.len()];
        let mut results = vec![String::new(); trace.events.len()];
        let (mut lines, mut branched, end) =
            (vec![format!("P{thread}")], 0, format!("End{thread}"));
        let mut emit = |template: &str, address: &str, result: &str, number: usize, label: &str| {
            let text = template
                .replace("{a}", address)
                .replace("{v}", &operand(&scratch))
                .replace("{r}", result);
            let text = text.replace("{n}", &number.to_string()).replace("{l}", label);
            lines.extend(text.split(';').filter(|line| !line.is_empty()).map(str::to_owned));
        };
        for (position, event) in trace.events.iter().enumerate() {
            let is_branch_credited = !dialect.branch.is_empty() && self.model != MemoryModel::Weak;
            for load in members(event.control.picked & !branched)
                .filter(|&load| is_branch_credited && trace.events[load].is_load())
            {
                emit(
                    &format!("{};{{l}}:", dialect.branch),
                    "",
                    &results[load],
                    0,
                    &format!("L{thread}x{load}"),
                );
            }
            branched |= event.control.picked;
            if event.is_access() && addresses[event.location].is_none() {
                let name = self.name(event.location);
                addresses[event.location] = Some(if dialect.names_locations {
                    self.initial += &Some(format!(" uint64_t {name};\n"))
                        .filter(|line| !self.initial.contains(line))
                        .unwrap_or_default();
                    name
                } else {
                    let register = free.next()?;
                    let _ = writeln!(self.initial, " {thread}:{register}={name};");
                    register
                });
            }
            if event.is_load() {
                let register = free.next()?;
                self.facts.push(format!(
                    "{thread}:{register}={}",
                    self.number(event.location, event.value)
                ));
                results[position] = operand(&register);
            }
            let result = &results[event.partner.filter(|_| event.is_store()).unwrap_or(position)];
            let address = addresses[event.location].as_deref().unwrap_or_default();
            emit(
                &self.template(event),
                address,
                result,
                self.number(event.location, event.value),
                &end,
            );
        }
        if trace.stores().any(|store| store.marks.contains(Marks::EXCLUSIVE)) {
            // A failed store-conditional skips this.
            let done = free.next()?;
            emit(
                &format!("{};{end}:", dialect.constant.replace("{v}", "{r}")),
                "",
                &operand(&done),
                1,
                "",
            );
            self.facts.push(format!("{thread}:{done}=1"));
        }
        Some(lines)
    }

    fn template(&self, event: &Event) -> String {
        let dialect = self.dialect;
        let with_constant = |store: &str| format!("{};{store}", dialect.constant);
        match event.kind {
            // An update of any kind is written, at its store, as a swap of the value it left.
            Kind::Load if event.marks.contains(Marks::ATOMIC) && event.partner.is_some() => {
                String::new()
            }
            Kind::Store if event.marks.contains(Marks::ATOMIC) => {
                with_constant((dialect.swap)(event.marks))
            }
            Kind::Store if event.partner.is_some() => {
                with_constant((dialect.store_conditional)(event.marks))
            }
            Kind::Store => with_constant((dialect.store)(event.marks)),
            Kind::Load => (dialect.load)(event.marks).to_owned(),
            Kind::Fence(orders) => (dialect.fence)(orders),
            Kind::Refetch => dialect.refetch.to_owned(),
            Kind::FailedStore => String::new(),
        }
    }
}
