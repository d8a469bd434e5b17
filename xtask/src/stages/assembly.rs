//! A row's functions as text, in the groups that are its snapshot files.

use std::collections::BTreeMap;

use anyhow::Result;
use asm_check::image::Image;
use asm_check::listing::Listing;

use super::Examination;
use super::results::Group;
use crate::build::Code;
use crate::project::Probes;

#[derive(Default)]
pub struct Assembly<'a> {
    /// Each with its file's name.
    pub groups: Vec<(String, Vec<Function<'a>>)>,
}

pub struct Function<'a> {
    pub listing: Listing,
    pub image: &'a Image,
}

impl<'a> Assembly<'a> {
    pub(super) fn of(examination: &Examination<'a>) -> Result<Self> {
        let build = examination.build;
        // The standard library is the compiler's, and no part of a review.
        let image = build.image(examination.scope()?.min(Code::WithDependencies))?;
        match &build.project.probes {
            Some(probes) => Self::of_probes(image, probes),
            None => Self::of_checks(image, examination),
        }
    }

    fn of_probes(image: &'a Image, probes: &Probes) -> Result<Self> {
        let mut assembly = Self::default();
        for group in &probes.groups {
            let own = Vec::from_iter(group.probes.iter().map(|name| probes.probe(name.get_ref())));
            let symbols = Vec::from_iter(own.iter().map(|probe| probe.symbol.as_str()));
            let mut listings = Listing::of_symbols(image, &symbols)?;
            listings.iter_mut().zip(&own).for_each(|(it, probe)| it.name = probe.name.clone());
            let functions = listings.into_iter().map(|listing| Function { listing, image });
            assembly.groups.push((group.name.get_ref().to_string(), functions.collect()));
        }
        Ok(assembly)
    }

    /// Each check has the functions that it names, and those that it is the first to reach.
    fn of_checks(image: &'a Image, examination: &Examination<'a>) -> Result<Self> {
        let (mut assembly, questions) = (Self::default(), Vec::from_iter(examination.questions()));
        for (check, question) in &questions {
            let named = Listing::of_symbols(image, &question.symbols())?;
            let functions = named.into_iter().map(|listing| Function { listing, image });
            assembly.groups.push((check.file_name(), functions.collect()));
        }
        let mut takes_the_rest = None;
        for (group, (_, question)) in questions.iter().enumerate() {
            let symbols = question.symbols();
            let reach = Listing::reached_from(image, &symbols)?;
            assembly.add(group, image, reach.listings);
            // A program reaches its threads through pointers.
            if symbols.is_empty() || !question.programs.is_empty() || reach.may_have_more {
                takes_the_rest.get_or_insert(group);
            }
        }
        if let Some(group) = takes_the_rest {
            let own = examination.build.image(Code::Own)?;
            assembly.add(group, own, Listing::of_image(own)?);
        }
        assembly.groups.retain(|(_, functions)| !functions.is_empty());
        Ok(assembly)
    }

    /// Adds those that no group has yet.
    fn add(&mut self, group: usize, image: &'a Image, listings: Vec<Listing>) {
        for mut listing in listings {
            let is_same = |Function { listing: other, image: its }: &Function| match std::ptr::eq(
                *its, image,
            ) {
                true => other.is_alias_of(image, &listing),
                false => (&other.name, &other.text) == (&listing.name, &listing.text),
            };
            if self.functions().any(is_same) {
                continue;
            }
            // Two files may each have a static function of one name.
            let numbered = (2..).map(|number| format!("{} ({number})", listing.name));
            let mut names = [listing.name.clone()].into_iter().chain(numbered);
            let free = names.find(|name| self.functions().all(|it| it.listing.name != *name));
            listing.name = free.expect("the numbers do not end");
            self.groups[group].1.push(Function { listing, image });
        }
    }

    pub fn functions(&self) -> impl Iterator<Item = &Function<'a>> {
        self.groups.iter().flat_map(|(_, functions)| functions)
    }

    pub fn by_name(&self) -> BTreeMap<String, String> {
        self.functions().map(|it| (it.listing.name.clone(), it.listing.text.clone())).collect()
    }

    pub fn contents(&self) -> Vec<Group> {
        let group = |(name, functions): &(String, Vec<Function>)| Group {
            name: name.clone(),
            functions: functions.iter().map(|it| it.listing.name.clone()).collect(),
        };
        self.groups.iter().map(group).collect()
    }
}
