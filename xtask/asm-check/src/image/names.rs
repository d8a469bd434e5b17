//! A symbol's name as people read it.

/// Demangled, with no hash, and with no module path in front of a type.
pub fn readable_name(symbol: &str) -> String {
    let name = format!("{:#}", rustc_demangle::demangle(symbol));
    let is_path = |c: char| c.is_alphanumeric() || "_:".contains(c);
    let shorten = |piece: &str| {
        let type_start = piece
            .match_indices("::")
            .map(|(at, _)| at + 2)
            .find(|&at| piece[at..].starts_with(char::is_uppercase));
        piece[type_start.unwrap_or(0)..].to_owned()
    };
    let short: String = name.split_inclusive(|c| !is_path(c)).map(shorten).collect();
    // `<Type>::method`, but not `<Type as Trait>::method`.
    match short.strip_prefix('<').and_then(|rest| rest.split_once(">::")) {
        Some((owner, method)) if !owner.contains(" as ") => format!("{owner}::{method}"),
        _ => short,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_manglings_give_the_same_short_name() {
        for symbol in [
            "_ZN9some_lock13raw_spin_lock11TicketQueue14wait_your_turn17h4c982e27fd6bd76eE",
            "_RNvMNtCseZfCL9fvjZP_9some_lock13raw_spin_lockNtB2_11TicketQueue14wait_your_turn",
        ] {
            assert_eq!(readable_name(symbol), "TicketQueue::wait_your_turn");
        }
        assert_eq!(readable_name("pthread_spin_lock"), "pthread_spin_lock");
    }
}
