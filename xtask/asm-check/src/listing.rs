//! Functions as the text that snapshots hold.

use std::collections::BTreeMap;

use crate::Refusal;
use crate::image::{Code, Image, Pc};
use crate::interpret::survey;

/// One function.
pub struct Listing {
    /// The name that it was asked for by, or else its own.
    pub name: String,
    /// A line for each instruction.
    pub text: String,
    entry: Pc,
}

/// The functions in the files that some others can get to.
pub struct Reach {
    /// Those that a known path leads to.
    pub listings: Vec<Listing>,
    /// Whether a pointer may lead to others.
    pub may_have_more: bool,
}

impl Listing {
    /// The functions with these names.
    pub fn of_symbols(image: &Image, symbols: &[&str]) -> Result<Vec<Self>, Refusal> {
        let names = symbols.iter().map(|&symbol| symbol.to_owned());
        Self::all(image, names.zip(image.entries(symbols)?).collect())
    }

    /// What these can get to, themselves too.
    pub fn reached_from(image: &Image, symbols: &[&str]) -> Result<Reach, Refusal> {
        let code = Code::new(image, &|_| None)?;
        let flow = survey(&code).from(image.entries(symbols)?)?;
        let is_own = |pc: &Pc| !image.is_supplied(pc.pointer()) && !image.is_kernels(pc.pointer());
        let listings = Self::around(image, flow.reached().filter(is_own))?;
        Ok(Reach { listings, may_have_more: flow.has_unknown_targets })
    }

    /// Every function in the files.
    pub fn of_image(image: &Image) -> Result<Vec<Self>, Refusal> {
        Self::around(image, image.every_entry().into_iter())
    }

    /// Whether both are the same code, perhaps under two names.
    pub fn is_alias_of(&self, image: &Image, other: &Self) -> bool {
        image.body_around(self.entry) == image.body_around(other.entry)
    }

    /// Where its line with this index came from, as `file.c:12`, if the file says.
    pub fn source_line(&self, image: &Image, index: usize) -> Option<String> {
        let addresses = image.line_addresses(self.entry).ok()?;
        image.source_line_at(*addresses.get(index).or(addresses.last())?)
    }

    /// By name, which the compiler's order of functions does not change.
    fn around(image: &Image, places: impl Iterator<Item = Pc>) -> Result<Vec<Self>, Refusal> {
        let by_start = BTreeMap::from_iter(places.map(|pc| (image.body_around(pc).start, pc)));
        let named = by_start.into_iter().map(|(start, pc)| (image.function_name(start), pc));
        let mut listings = Self::all(image, named.collect())?;
        listings.sort_by(|a, b| (&a.name, &a.text).cmp(&(&b.name, &b.text)));
        Ok(listings)
    }

    fn all(image: &Image, named: Vec<(String, Pc)>) -> Result<Vec<Self>, Refusal> {
        let texts = image.render(&Vec::from_iter(named.iter().map(|(_, entry)| *entry)))?;
        let listing = |((name, entry), text)| Self { name, text, entry };
        Ok(named.into_iter().zip(texts).map(listing).collect())
    }
}
