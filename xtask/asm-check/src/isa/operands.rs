//! Operand syntax that several architectures share.

/// Splits at the commas that are outside brackets.
pub fn split(operands: &str) -> Vec<&str> {
    let mut depth = 0;
    let is_separator = |c| {
        depth += i32::from("([{".contains(c)) - i32::from(")]}".contains(c));
        c == ',' && depth == 0
    };
    operands.split(is_separator).map(str::trim).filter(|operand| !operand.is_empty()).collect()
}

/// Decimal or hexadecimal, with or without `#` or `$` in front.
pub fn number(text: &str) -> Option<i64> {
    let text = text.trim().trim_start_matches(['#', '$']);
    let (digits, sign) = text.strip_prefix('-').map_or((text, 1), |digits| (digits, -1));
    let magnitude = match digits.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16),
        None => digits.parse(),
    };
    Some((magnitude.ok()? as i64).wrapping_mul(sign))
}

/// The number in a name such as `r12`, if it is below `count`.
pub fn numbered(name: &str, prefix: &str, count: u8) -> Option<u8> {
    let digits = name.strip_prefix(prefix).filter(|digits| !digits.starts_with('+'))?;
    digits.parse().ok().filter(|&number| number < count)
}

/// The place of `name` in a list of names with spaces between them.
pub fn position_in(names: &str, name: &str) -> Option<u8> {
    names.split(' ').position(|known| known == name).map(|position| position as u8)
}

/// `-8(inner)` as the offset and `inner`. The offset may be absent.
pub fn offset_and_base(operand: &str) -> Option<(i64, &str)> {
    let (offset, inner) = operand.strip_suffix(')')?.split_once('(')?;
    Some((if offset.trim().is_empty() { 0 } else { number(offset)? }, inner.trim()))
}

/// The bytes that `b`, `h`, `w` or `d` stands for.
pub fn width(letter: &str) -> Option<u32> {
    position_in("b h w d", letter).map(|position| 1 << position)
}
