//! Reads a `[[check]]` by handing its keys to the parser of `audit`'s flags, so that the two
//! cannot come to differ.

use std::collections::BTreeMap;
use std::error::Error;

use asm_check::text::did_you_mean;
use clap::error::{ContextKind, ErrorKind};
use clap::{ArgAction, Args, Command, FromArgMatches};
use lock_targets::{Mistake, line_at};
use toml::{Spanned, Value};

use super::check::readable;
use super::{Check, CheckOptions};

pub type Table = Spanned<BTreeMap<Spanned<String>, Spanned<Value>>>;

const OWN_KEYS: [&str; 2] = ["name", "rows"];

pub fn read(text: &str, table: &Table) -> Result<Check, Mistake> {
    let at_key = |key: &str, message: String| {
        let own = table.get_ref().get_key_value(key).map(|(key, _)| key.span());
        Mistake::at(text, own.unwrap_or(table.span()).start, message)
    };
    let command = CheckOptions::augment_args(Command::new("check").no_binary_name(true));
    let mut command = command.disable_help_flag(true);
    command.build();
    let (mut flags, mut lines) = (Vec::new(), BTreeMap::new());
    for (key, value) in table.get_ref() {
        let (key, span) = (key.get_ref().as_str(), value.span());
        let words = words(value.get_ref()).map_err(|why| at_key(key, format!("`{key}` {why}")))?;
        for word in &words {
            let symbol = word.rsplit('=').next().unwrap_or(word);
            let quoted = ['"', '\''].map(|quote| format!("{quote}{symbol}{quote}"));
            let offset = quoted.iter().filter_map(|it| text[span.start..].find(it)).min();
            let line = line_at(text, span.start + offset.unwrap_or(0));
            lines.extend((key != "name").then(|| (readable(symbol), line)));
        }
        if OWN_KEYS.contains(&key) {
            continue;
        }
        let Some(option) = command.get_arguments().find(|it| it.get_long() == Some(key)) else {
            let keys = command.get_arguments().filter_map(|it| it.get_long()).chain(OWN_KEYS);
            return Err(at_key(key, format!("unknown key `{key}`{}", did_you_mean(key, keys))));
        };
        match (option.get_action(), value.get_ref()) {
            (ArgAction::SetTrue, &Value::Boolean(is_set)) => {
                flags.extend(is_set.then(|| format!("--{key}")));
            }
            (ArgAction::SetTrue, _) => {
                return Err(at_key(key, format!("`{key}` is true or false")));
            }
            (ArgAction::Set, Value::Array(_) | Value::Table(_)) => {
                return Err(at_key(key, format!("`{key}` takes one value")));
            }
            _ => flags.extend(words.iter().map(|word| format!("--{key}={word}"))),
        }
    }
    let parsed = command.try_get_matches_from(flags);
    let options = parsed.and_then(|it| CheckOptions::from_arg_matches(&it)).map_err(|error| {
        let (key, message) = reworded(&error);
        at_key(&key, message)
    })?;
    if let Some((key, why)) = options.contradiction() {
        return Err(at_key(key, why.to_owned()));
    }
    let own = |key: &str| table.get_ref().get(key).map(Spanned::get_ref);
    let name = own("name").and_then(Value::as_str);
    let name =
        name.filter(|it| it.contains(char::is_alphanumeric) && !it.contains(char::is_control));
    Ok(Check {
        name: name.ok_or_else(|| at_key("name", "a check needs a `name`".to_owned()))?.to_owned(),
        rows: own("rows").map(|rows| words(rows).unwrap_or_default()),
        options,
        line: line_at(text, table.span().start),
        lines,
    })
}

/// As a command line has them. An empty list would check less in silence.
fn words(value: &Value) -> Result<Vec<String>, &'static str> {
    let word = |value: &Value| match value {
        Value::String(text) => Ok(text.clone()),
        Value::Integer(_) | Value::Boolean(_) => Ok(value.to_string()),
        _ => Err("has a value that is no text, whole number, true or false"),
    };
    let words = match value {
        Value::Array(items) => items.iter().map(word).collect::<Result<Vec<_>, _>>()?,
        Value::Table(pairs) => {
            let mut all = Vec::new();
            for (key, value) in pairs {
                all.extend(words(value)?.iter().map(|word| format!("{key}={word}")));
            }
            all
        }
        one => vec![word(one)?],
    };
    if words.is_empty() { Err("is empty; leave it out") } else { Ok(words) }
}

/// The key at fault, and the complaint in terms of keys.
fn reworded(error: &clap::Error) -> (String, String) {
    let context = |kind| error.get(kind).map(ToString::to_string).unwrap_or_default();
    // Such as `<--lock <SYMBOL>|--try-lock <SYMBOL>>, --unlock <SYMBOL>`.
    let keys = |flags: &str| -> Vec<String> {
        let key = |rest: &str| rest.split([' ', '|', '>', ',']).next().map(str::to_owned);
        flags.split("--").skip(1).filter_map(key).collect()
    };
    let either = |flags: &str| format!("`{}`", keys(flags).join("` or `"));
    let (flags, given) = (context(ContextKind::InvalidArg), context(ContextKind::InvalidValue));
    let key = keys(&flags).into_iter().next().unwrap_or_default();
    let message = match (error.kind(), error.source()) {
        (ErrorKind::MissingRequiredArgument, _) => {
            let needed = Vec::from_iter(flags.split(", ").map(either));
            format!("this check also needs {}", needed.join(", and "))
        }
        (ErrorKind::ArgumentConflict, _) => {
            format!("`{key}` does not go with {}", either(&context(ContextKind::PriorArg)))
        }
        (_, Some(why)) => format!("`{key}` cannot be `{given}`: {why}"),
        (_, None) => {
            let valid = context(ContextKind::ValidValue);
            let nearest = did_you_mean(&given, valid.split(", "));
            format!("`{key}` cannot be `{given}`, only {valid}{nearest}")
        }
    };
    (key, message)
}
