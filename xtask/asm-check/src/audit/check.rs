//! What to judge, and the obligations that follow from it.

use super::known::Known;
use crate::clients::{
    self, Accessors, Acquire, Argument, Atomic, FenceKind, Lock, Obligation, Operation, Order,
    SUBJECT, Setting, Subject, Ways,
};
use crate::explore::Returns;
use crate::image::{Image, Opaque};
use crate::interpret::is_fatal_in_glibc;
use crate::rules::Shape;
use crate::text::did_you_mean;
use crate::{BadSymbol, Refusal};

/// What to judge, by symbol. With no function, only the rules are checked, on the whole file.
#[derive(Clone)]
pub struct Check<'a> {
    /// Each way to take the lock.
    pub acquires: Vec<(&'a str, Acquire)>,
    /// Needed if there is any.
    pub release: Option<&'a str>,
    /// Each way to take its shared side.
    pub shared_acquires: Vec<(&'a str, Acquire)>,
    /// Needed if there is any.
    pub shared_release: Option<&'a str>,
    /// Whether an attempt fails only if the lock was held.
    pub is_strong: bool,
    /// What an attempt must do first.
    pub shape: Option<Shape>,
    /// The lock's value when free.
    pub free: i128,
    /// The bytes of the lock or atomic. Those around it are someone else's.
    pub size: Option<u32>,
    /// What its address is a multiple of.
    pub align: Option<u32>,
    /// Runs once on the zeroed lock.
    pub init: Option<&'a str>,
    /// The bytes that each thread has for itself.
    pub node: Option<u32>,
    /// Runs once on each of those.
    pub init_node: Option<&'a str>,
    /// How many take the lock.
    pub threads: usize,
    /// Whether each takes it only once, and the larger clients are left out.
    pub is_once: bool,
    /// Whether a store-conditional may fail, and a wait return, for no reason.
    pub has_luck: bool,
    /// What each does, and its symbol.
    pub atomics: Vec<(Operation, &'a str)>,
    /// What they promise.
    pub order: Order,
    /// Whether they return the old value.
    pub has_result: bool,
    /// The bytes of the atomic's value, where it has more than that.
    pub width: Option<u32>,
    /// What loads and stores that value.
    pub accessors: Accessors<'a>,
    /// Functions like `main`.
    pub programs: Vec<&'a str>,
    /// A fence, and what it promises.
    pub fence: Option<(&'a str, FenceKind)>,
    /// Functions that only wait, and are not followed.
    pub opaque: Vec<&'a str>,
    /// Functions that a thread is not followed into or out of.
    pub slow_paths: Vec<&'a str>,
    /// Failures that do not cut the search of the rest short.
    pub known: Vec<Known<'a>>,
}

impl Default for Check<'_> {
    fn default() -> Self {
        Self {
            acquires: Vec::new(),
            release: None,
            shared_acquires: Vec::new(),
            shared_release: None,
            is_strong: false,
            shape: None,
            free: 0,
            size: None,
            align: None,
            init: None,
            node: None,
            init_node: None,
            threads: 3,
            is_once: false,
            has_luck: true,
            atomics: Vec::new(),
            order: Order::Full,
            has_result: true,
            width: None,
            accessors: Accessors::default(),
            programs: Vec::new(),
            fence: None,
            opaque: Vec::new(),
            slow_paths: Vec::new(),
            known: Vec::new(),
        }
    }
}

/// Why a check makes no sense for a file.
#[derive(Debug, thiserror::Error)]
pub enum BadCheck {
    /// Every name that is wrong, a line each.
    #[error("{}", Vec::from_iter(.0.iter().map(ToString::to_string)).join("\n"))]
    Names(Vec<BadName>),
    /// With the lock's size in bytes.
    #[error("--free {0} does not fit the {1}-byte word that the lock uses")]
    FreeValue(i128, u32),
    /// With that size.
    #[error("an atomic has 1, 2, 4 or 8 bytes, and --size says {0}")]
    AtomicSize(u32),
    /// With its name.
    #[error(
        "`{0}` is weak in one member, and another overrides it only if a program takes that too; link it first"
    )]
    Override(String),
    /// There is nothing to check.
    #[error("it has no function")]
    Empty,
    /// There is nothing to start from.
    #[error("it is stripped, and nothing says where its functions are")]
    Stripped,
}

/// A name in a check that does not suit the file.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct BadName {
    /// As it was given.
    pub name: String,
    /// With the nearest names.
    pub message: String,
}

impl BadName {
    /// Why `name` is not that of one function in `image`, if it is not.
    pub fn of_function(image: &Image, name: &str) -> Option<Self> {
        let why: BadSymbol = image.entry(name).err()?;
        Some(Self { name: name.to_owned(), message: why.to_string() })
    }
}

/// The code may be beyond the checker, or the check may not suit it.
type Obligations = Result<Result<Vec<Obligation>, BadCheck>, Refusal>;

impl<'a> Check<'a> {
    /// The functions to judge.
    pub fn symbols(&self) -> Vec<&'a str> {
        let first = |ways: &[(&'a str, Acquire)]| Vec::from_iter(ways.iter().map(|way| way.0));
        let mut all = first(&self.acquires);
        all.extend(self.release);
        all.extend(first(&self.shared_acquires));
        all.extend([self.shared_release, self.init, self.init_node].into_iter().flatten());
        all.extend([self.accessors.read, self.accessors.write].into_iter().flatten());
        all.extend(self.atomics.iter().map(|(_, symbol)| symbol));
        all.extend(self.fence.map(|(symbol, _)| symbol));
        all.extend(&self.programs);
        let is_first = |&(index, symbol): &(usize, &&str)| !all[..index].contains(symbol);
        all.iter().enumerate().filter(is_first).map(|(_, symbol)| *symbol).collect()
    }

    /// Each name that `image` does not have, or that cannot mean what it is given for.
    pub fn bad_names(&self, image: &Image) -> Vec<BadName> {
        let (symbols, known) = (self.symbols(), || image.names().chain(image.outside_names()));
        let mut bad =
            Vec::from_iter(symbols.iter().filter_map(|name| BadName::of_function(image, name)));
        for (flag, names) in [("opaque", &self.opaque), ("slow-path", &self.slow_paths)] {
            for &name in names {
                let fault = if symbols.contains(&name) {
                    "a function that is to be judged".to_owned()
                } else if !known().any(|known| known == name) {
                    format!("nothing that the file has or calls{}", did_you_mean(name, known()))
                } else {
                    continue;
                };
                let message = format!("--{flag} `{name}` names {fault}");
                bad.push(BadName { name: name.to_owned(), message });
            }
        }
        bad.dedup();
        bad
    }

    /// How a function is treated, if it is not followed.
    pub(crate) fn treatment(&self, image: &Image, function: &str) -> Option<Opaque> {
        if self.slow_paths.contains(&function) {
            Some(Opaque::Leaves)
        } else if self.opaque.contains(&function) {
            Some(Opaque::Returns)
        } else {
            // Only the language can define these, and their type says that they do not return.
            (function.starts_with("core::panicking::") || is_fatal_in_glibc(image, function))
                .then_some(Opaque::Aborts)
        }
    }

    /// What the functions must guarantee.
    pub(super) fn obligations(&self, subject: &Subject) -> Obligations {
        let mut all = Vec::new();
        for part in [self.of_lock(subject)?, self.of_atomics(subject)?] {
            match part {
                Ok(obligations) => all.extend(obligations),
                Err(bad) => return Ok(Err(bad)),
            }
        }
        let of_fence = |(symbol, kind)| clients::of_fence(symbol, symbol, kind);
        all.extend(self.fence.into_iter().flat_map(of_fence));
        all.extend(self.programs.iter().map(|symbol| clients::of_program(symbol)));
        for obligation in &mut all {
            let names = obligation.names();
            obligation.has_luck = self.has_luck;
            obligation.is_tolerated = self.known.iter().any(|known| known.describes(&names));
        }
        Ok(Ok(all))
    }

    /// What it asks to be left out of the search, which its verdict must admit.
    pub(super) fn shortcuts(&self) -> impl Iterator<Item = String> {
        let symbol = self.symbols().first().copied().unwrap_or_default();
        let once =
            format!("{} threads show the faults of {symbol}, with one turn each", self.threads);
        let no_luck = "no store-conditional fails, and no wait returns, for no reason".to_owned();
        self.is_once.then_some(once).into_iter().chain((!self.has_luck).then_some(no_luck))
    }

    fn setting(&self) -> Setting {
        Setting { size: self.size, node: self.node, ..Setting::default() }
    }

    /// The lock as it starts.
    pub(super) fn lock_setting(
        &self,
        subject: &Subject,
    ) -> Result<Result<Setting, BadCheck>, Refusal> {
        let first = self.acquires[0].0;
        // 0 is the same in any size.
        let word = if self.free == 0 { 1 } else { subject.word_bytes(first, self.node)? };
        let bytes = self.size.map_or(word, |size| word.min(1 << size.ilog2()));
        if !(-1 << (8 * bytes - 1)..1 << (8 * bytes)).contains(&self.free) {
            return Ok(Err(BadCheck::FreeValue(self.free, bytes)));
        }
        let call = |symbol, second| clients::call(symbol, &[SUBJECT, second], Returns::Nothing);
        Ok(Ok(Setting {
            initial: (self.free as u64, bytes),
            // Such as `pthread_mutex_init`'s attributes.
            init: self.init.map(|symbol| call(symbol, Argument::Number(0))),
            init_node: self.init_node.map(|symbol| call(symbol, Argument::Node)),
            ..self.setting()
        }))
    }

    fn of_lock(&self, subject: &Subject) -> Obligations {
        if self.release.is_none() || self.acquires.is_empty() {
            return Ok(Ok(Vec::new()));
        }
        let locks = |acquires: &[(&'a str, Acquire)], release: Option<&'a str>| {
            let lock = |&(acquire, kind): &(&'a str, Acquire)| {
                let is_cut = kind == Acquire::Waits && !self.slow_paths.is_empty();
                let kind = if is_cut { Acquire::FastPath } else { kind };
                let is_strong = self.is_strong;
                Some(Lock { name: acquire, acquire, kind, is_strong, release: release? })
            };
            Vec::from_iter(acquires.iter().filter_map(lock))
        };
        let ways = Ways {
            exclusive: locks(&self.acquires, self.release),
            shared: locks(&self.shared_acquires, self.shared_release),
        };
        let pointer_bytes = if subject.image.header().is_64_bit { 8 } else { 4 };
        Ok(self.lock_setting(subject)?.map(|setting| {
            if self.is_once {
                return ways.once_each(self.threads, &setting);
            }
            ways.obligations(self.threads, &setting, &setting.variants(self.align, pointer_bytes))
        }))
    }

    fn of_atomics(&self, subject: &Subject) -> Obligations {
        let (mut all, setting) = (Vec::new(), self.setting());
        // No CPU has an atomic instruction for 8 bytes that are not aligned so.
        let elsewhere = &setting.variants(self.align, 8);
        let accessor = self.accessors.write.or(self.accessors.read).map(|symbol| (None, symbol));
        let updates = self.atomics.iter().map(|&(operation, symbol)| (Some(operation), symbol));
        for (operation, symbol) in accessor.into_iter().chain(updates) {
            let bytes = self.width.or(self.size);
            let bytes = bytes.map_or_else(|| subject.word_bytes(symbol, None), Ok)?;
            if ![1, 2, 4, 8].contains(&bytes) {
                return Ok(Err(BadCheck::AtomicSize(bytes)));
            }
            let atomic = Atomic { bytes, accessors: self.accessors, setting: &setting, elsewhere };
            all.extend(match operation {
                Some(operation) => {
                    atomic.of_update((operation, symbol), self.order, self.has_result)
                }
                None => atomic.of_accessors(),
            });
        }
        Ok(Ok(all))
    }
}
