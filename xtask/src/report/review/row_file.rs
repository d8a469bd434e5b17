//! How a `target.toml` came to check less. Any change counts that is not known to check more, so a
//! new key cannot slip through.

use std::collections::BTreeMap;

use toml::{Table, Value};

pub fn loosenings(old: &str, new: &str) -> Vec<String> {
    let [old, new] = [old, new].map(|text| settings("", text.parse().unwrap_or_default()));
    let mut found = Vec::new();
    for key in old.keys().chain(new.keys().filter(|key| !old.contains_key(*key))) {
        let (before, after) = (old.get(key), new.get(key));
        match (key.as_str(), after) {
            _ if before == after => {}
            // None at all means the default CPU, which any list drops.
            ("cpu.emulated", Some(list))
                if before.and_then(Value::as_array).is_none_or(Vec::is_empty) =>
            {
                found.push(format!("target.toml changes {key}: the default → {list}"));
            }
            ("forbid" | "require" | "cpu.emulated", _) => found.extend(
                only_in(before, after).map(|item| format!("target.toml drops {key} {item}")),
            ),
            ("survivor", _) => found.extend(
                only_in(after, before)
                    .map(|item| format!("target.toml excuses the survivor {item}")),
            ),
            (_, None) if key.starts_with("pending.") || key.starts_with("debug-spill.") => {}
            _ => {
                let show = |value: Option<&Value>| value.map_or("unset".into(), Value::to_string);
                found.push(format!(
                    "target.toml changes {key}: {} → {}",
                    show(before),
                    show(after)
                ));
            }
        }
    }
    found
}

/// By dotted key.
fn settings(prefix: &str, table: Table) -> BTreeMap<String, Value> {
    let flatten = |(key, value)| match value {
        Value::Table(inner) => settings(&format!("{prefix}{key}."), inner),
        value => BTreeMap::from([(format!("{prefix}{key}"), value)]),
    };
    table.into_iter().flat_map(flatten).collect()
}

/// The items of `list` that `other` lacks. A reworded reason makes no new item.
fn only_in<'a>(
    list: Option<&'a Value>,
    other: Option<&'a Value>,
) -> impl Iterator<Item = &'a Value> {
    let items = |list: Option<&'a Value>| list.and_then(Value::as_array).into_iter().flatten();
    let substance = |item: &Value| {
        let mut item = item.clone();
        item.as_table_mut().and_then(|table| table.remove("reason"));
        item
    };
    items(list).filter(move |item| items(other).all(|known| substance(known) != substance(item)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_checks_less_is_reported() {
        let strict = "[cpu]\nemulated = ['750', 'e500']\n[[forbid]]\ninstruction = 'lwsync'";
        let loose = "[cpu]\nemulated = ['750']\n[pending]\nmodel = 'soon'\n[[survivor]]\ncount = 1";
        assert_eq!(
            loosenings(strict, loose),
            [
                r#"target.toml drops cpu.emulated "e500""#,
                r#"target.toml drops forbid { instruction = "lwsync" }"#,
                r#"target.toml changes pending.model: unset → "soon""#,
                "target.toml excuses the survivor { count = 1 }",
            ]
        );
        assert_eq!(loosenings(loose, strict), [""; 0]);
        assert_eq!(loosenings("", "cpu.emulated = ['max']").len(), 1);
        assert_eq!(loosenings(strict, &format!("{strict}\nreason = 'reworded'")), [""; 0]);
        assert_eq!(
            loosenings("memory-model = 'power'", "memory-model = 'tso'"),
            [r#"target.toml changes memory-model: "power" → "tso""#]
        );
    }
}
