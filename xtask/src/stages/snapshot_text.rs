//! Functions as the text of a row's snapshot files, and back.

use std::collections::BTreeMap;

use asm_check::listing::Listing;

/// No instruction starts so.
const SAME_AS: &str = "    same as ";

pub fn render<'a>(listings: impl Iterator<Item = &'a Listing>) -> String {
    join(listings.map(|it| (it.name.as_str(), it.text.clone())))
}

fn join<'a>(functions: impl Iterator<Item = (&'a str, String)>) -> String {
    Vec::from_iter(functions.map(|(name, text)| format!("{name}:\n{text}"))).join("\n")
}

/// Renders one file after another, and shows the same code only once.
#[derive(Default)]
pub struct Folder<'a> {
    /// By text, the first function that had it.
    shown: BTreeMap<&'a str, &'a str>,
}

impl<'a> Folder<'a> {
    pub fn render(&mut self, listings: impl Iterator<Item = &'a Listing>) -> String {
        join(listings.map(|it| (it.name.as_str(), self.fold(&it.name, &it.text))))
    }

    fn fold(&mut self, name: &'a str, text: &'a str) -> String {
        match *self.shown.entry(text).or_insert(name) {
            first if first == name => text.to_owned(),
            first => format!("{SAME_AS}{first}\n"),
        }
    }
}

/// Each function's code, from all of a row's files, with or without their headers.
pub fn by_function(files: &[String]) -> BTreeMap<String, String> {
    let written = BTreeMap::from_iter(files.iter().flat_map(|file| as_written(file)));
    let unfolded = |(name, text): (&&str, &String)| {
        let first = text.strip_prefix(SAME_AS).and_then(|first| written.get(first.trim_end()));
        (name.to_string(), first.unwrap_or(text).clone())
    };
    written.iter().map(unfolded).collect()
}

fn as_written(file: &str) -> Vec<(&str, String)> {
    let body = file.strip_prefix("---\n").and_then(|rest| rest.split_once("\n---\n"));
    let mut functions = Vec::<(_, String)>::new();
    for line in body.map_or(file, |(_, body)| body).lines().filter(|line| !line.is_empty()) {
        match (line.strip_suffix(':').filter(|name| !name.starts_with(' ')), functions.last_mut()) {
            (Some(name), _) => functions.push((name, String::new())),
            (None, Some((_, text))) => text.extend([line, "\n"]),
            (None, None) => {}
        }
    }
    functions
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_that_another_file_shows_is_named_and_read_back() {
        let all = [("give", "    sync\n"), ("take", "    isync\n"), ("drop", "    sync\n")];
        let mut folder = Folder::default();
        let files = all.map(|(name, text)| join([(name, folder.fold(name, text))].into_iter()));
        assert_eq!(files[2], "drop:\n    same as give\n");
        let whole = all.map(|(name, text)| (name.to_owned(), text.to_owned()));
        assert_eq!(by_function(&files), BTreeMap::from(whole));
    }
}
