//! Writes one shape as litmus tests.

use super::dialects::{Dialect, Word};

/// What fills the first `~` and the second. A shape with only one has [`NO_LINK`] as its second.
pub type Links<'a> = [&'a str; 2];
pub const NO_LINK: &str = "-";

pub struct Case {
    pub shape: &'static str,
    pub links: Links<'static>,
    pub name: String,
    pub text: String,
}

/// One test for each choice of links that fits.
pub fn cases(dialect: &Dialect, (shape, pattern): (&'static str, &str)) -> Vec<Case> {
    let links: Vec<_> = dialect.links.split_whitespace().collect();
    let seconds = if pattern.matches('~').count() == 2 { &links[..] } else { &[NO_LINK] };
    let choices = links.iter().flat_map(|&first| seconds.iter().map(move |&next| [first, next]));
    let case = |links: Links<'static>| {
        let filled =
            links.iter().fold(pattern.to_owned(), |text, link| text.replacen('~', link, 1));
        // herd7 wants each name once, and from a small alphabet.
        let name = format!("{shape}_{}", links.join("_"));
        let name = name.replace('<', "[").replace('>', "]").replace(',', ".");
        Some(Case { shape, links, text: test(dialect, &name, &filled)?, name })
    };
    choices.filter_map(case).collect()
}

struct Access<'a> {
    is_load: bool,
    location: &'a str,
    value: &'a str,
    /// The word that says how it is made.
    form: Option<&'a str>,
    /// The words between it and the access before.
    after: Vec<&'a str>,
}

/// `None` if two links both say how one access is made.
fn accesses(thread: &str) -> Option<Vec<Access<'_>>> {
    let (mut accesses, mut form, mut after) = (Vec::<Access>::new(), None, Vec::new());
    for word in thread.split([' ', '+']).filter(|word| !word.is_empty() && !word.contains('=')) {
        if word.starts_with(['R', 'W']) {
            accesses.push(Access {
                is_load: word.starts_with('R'),
                location: &word[1..2],
                value: &word[2..],
                form: form.take(),
                after: std::mem::take(&mut after),
            });
        } else if let Some(word) = word.strip_prefix('<') {
            if accesses.last_mut()?.form.replace(word).is_some() {
                return None;
            }
        } else if let Some(word) = word.strip_suffix('>') {
            form = Some(word);
        } else if word != "po" {
            after.push(word);
        }
    }
    Some(accesses)
}

/// The code that leads up to an access and makes it. `None` if some word does not fit.
fn templates(dialect: &Dialect, access: &Access, follows_load: bool) -> Option<Vec<&'static str>> {
    let code = |name: &str| {
        let mut meanings = dialect.words.iter().filter(|(own, _)| *own == name);
        meanings.find_map(|&(_, word)| match word {
            Word::Load(code) => access.is_load.then_some(code),
            Word::Store(code) => (!access.is_load).then_some(code),
            Word::Between(code) => Some(code),
            Word::Dependency(code) => follows_load.then_some(code),
            Word::Data(code) => (follows_load && !access.is_load).then_some(code),
        })
    };
    access.after.iter().copied().chain([access.form.unwrap_or("plain")]).map(code).collect()
}

fn test(dialect: &Dialect, name: &str, filled: &str) -> Option<String> {
    let (mut initial, mut columns, register) = (String::new(), Vec::new(), dialect.register);
    let mut facts: Vec<_> =
        filled.split(' ').filter(|word| word.contains('=')).map(str::to_owned).collect();
    for (thread, text) in filled.split('|').enumerate() {
        let (mut column, mut follows_load) = (vec![format!("P{thread}")], false);
        for (position, access) in accesses(text)?.iter().enumerate() {
            let (address, value) = (1 + position, 8 + position);
            if dialect.is_load_store {
                initial += &format!("{thread}:{register}{address}={}; ", access.location);
            }
            let holds_value = format!("{thread}:{register}{value}={}", access.value);
            if access.is_load {
                facts.push(holds_value);
            } else {
                initial += &format!("{holds_value}; ");
            }
            for template in templates(dialect, access, follows_load)? {
                let code = template
                    .replace("{x}", access.location)
                    .replace("{a}", &address.to_string())
                    .replace("{v}", &value.to_string())
                    .replace("{p}", &(value - 1).to_string())
                    .replace("{l}", &format!("L{thread}x{}", column.len()));
                column.extend(code.split(';').map(str::to_owned));
            }
            follows_load = access.is_load;
        }
        if dialect.is_load_store {
            facts.push(format!("{thread}:{register}6=0"));
        }
        columns.push(column);
    }
    let row = |row| {
        let cells = columns.iter().map(|column| column.get(row).map_or("", String::as_str));
        cells.collect::<Vec<_>>().join(" | ") + " ;\n"
    };
    let rows: String = (0..columns.iter().map(Vec::len).max()?).map(row).collect();
    Some(format!(
        "{} {name}\n{{ {initial}}}\n{rows}exists ({})\n",
        dialect.name,
        facts.join(r" /\ ")
    ))
}
