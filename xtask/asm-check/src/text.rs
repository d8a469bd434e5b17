//! Small helpers for text that people write.

/// `text`, less the byte-order mark that some editors put first.
pub fn without_bom(text: &str) -> &str {
    text.strip_prefix('\u{feff}').unwrap_or(text)
}

/// "; did you mean `x`?" for the names nearest to `given`, or nothing if none is near.
pub fn did_you_mean<'a>(given: &str, names: impl IntoIterator<Item = &'a str>) -> String {
    let score = |name| (strsim::jaro_winkler(given, name), name);
    let mut scored: Vec<_> =
        names.into_iter().map(score).filter(|(score, _)| *score > 0.7).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
    scored.dedup();
    let Some(&(best, _)) = scored.first() else { return String::new() };
    let nearest = scored.iter().take(3).take_while(|(score, _)| *score > best - 0.02);
    let quoted: Vec<_> = nearest.map(|(_, name)| format!("`{name}`")).collect();
    format!("; did you mean {}?", quoted.join(" or "))
}
