//! Relations over the accesses of one execution, with the operators of a `cat` model.

use std::ops::{BitAnd, BitOr, Sub};

pub const MAX_ACCESSES: usize = 64;

/// A set of accesses, as bits.
pub type Set = u64;

pub fn members(mut set: Set) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let member = (set != 0).then_some(set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(member)
    })
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Relation {
    size: usize,
    /// For each access, those that are related to it.
    pub sources: [Set; MAX_ACCESSES],
}

impl Relation {
    pub fn empty(size: usize) -> Self {
        Self { size, sources: [0; MAX_ACCESSES] }
    }

    fn map(mut self, sources: impl Fn(usize, Set) -> Set) -> Self {
        for (target, row) in self.sources[..self.size].iter_mut().enumerate() {
            *row = sources(target, *row);
        }
        self
    }

    pub fn relates(&self, source: usize, target: usize) -> bool {
        self.sources[target] >> source & 1 == 1
    }

    /// `self ; next`
    pub fn then(self, next: Self) -> Self {
        next.map(|_, middles| members(middles).fold(0, |all, middle| all | self.sources[middle]))
    }

    /// `[set] ; self`
    pub fn from(self, set: Set) -> Self {
        self.map(|_, sources| sources & set)
    }

    /// `self ; [set]`
    pub fn to(self, set: Set) -> Self {
        self.map(|target, sources| if set >> target & 1 == 1 { sources } else { 0 })
    }

    /// `self?`
    pub fn optional(self) -> Self {
        self.map(|target, sources| sources | 1 << target)
    }

    /// `self*`
    pub fn repeated(self) -> Self {
        self.transitive().optional()
    }

    /// `self+`
    pub fn transitive(mut self) -> Self {
        for middle in 0..self.size {
            let through = self.sources[middle];
            for row in &mut self.sources[..self.size] {
                *row |= through * (*row >> middle & 1);
            }
        }
        self
    }

    pub fn inverse(self) -> Self {
        self.map(|target, _| {
            (0..self.size)
                .fold(0, |all, other| all | Set::from(self.relates(target, other)) << other)
        })
    }

    /// Everything that something is related to.
    pub fn range(self) -> Set {
        (0..self.size).fold(0, |all, target| all | Set::from(self.sources[target] != 0) << target)
    }

    pub fn is_irreflexive(self) -> bool {
        (0..self.size).all(|access| !self.relates(access, access))
    }

    pub fn is_acyclic(self) -> bool {
        self.transitive().is_irreflexive()
    }
}

impl BitOr for Relation {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.map(|target, sources| sources | other.sources[target])
    }
}

impl BitAnd for Relation {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        self.map(|target, sources| sources & other.sources[target])
    }
}

impl Sub for Relation {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.map(|target, sources| sources & !other.sources[target])
    }
}
