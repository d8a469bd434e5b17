//! Code that is written out by hand, and comes from no object file.

/// What objdump would print for `source`: `name:` starts a function, `1:` is a label, `@1` refers
/// to a label or function, and `;` separates instructions.
pub fn as_objdump(source: &str) -> String {
    let (mut names, mut instructions) = (Vec::new(), Vec::new());
    for mut piece in source.split(';').map(str::trim) {
        while let Some((name, rest)) = piece.split_once(": ") {
            names.push((name, 4 * instructions.len()));
            piece = rest;
        }
        instructions.push(piece);
    }
    let functions = || names.iter().filter(|(name, _)| name.len() > 1);
    let mut text = "source:     file format elf\n\nSYMBOL TABLE:\n".to_owned();
    text.extend(
        functions()
            .map(|(name, address)| format!("{address:08x} g     F .text\t00000000 {name}\n")),
    );
    text += "\nDisassembly of section .text:\n";
    for (address, instruction) in (0..).step_by(4).zip(instructions) {
        text.extend(
            functions()
                .filter(|(_, at)| *at == address)
                .map(|(name, _)| format!("{address:08x} <{name}>:\n")),
        );
        text += &match instruction.split_once('@') {
            Some((before, name)) => match names.iter().find(|(known, _)| *known == name) {
                Some((_, target)) => format!("{address:4x}:\t{before}{target:x} <{name}>\n"),
                None => format!("{address:4x}:\t{before}9000 <{name}@plt>\n"),
            },
            None => format!("{address:4x}:\t{instruction}\n"),
        };
    }
    text
}
