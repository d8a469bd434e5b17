//! Writes a C file of functions with no undefined behaviour, and chooses their arguments.

use super::expressions::{TYPES, Type};
use super::statements::STATEMENTS;
use crate::driver::Call;
use crate::random::Random;

const CALLS_OF_EACH: usize = 10;
/// The length of each global array and table.
pub const ELEMENTS: usize = 8;

pub struct Program {
    pub source: String,
    pub calls: Vec<Call>,
}

pub struct Generator {
    pub random: Random,
    /// The types of the current function's `v0`, `v1` and so on.
    pub variables: Vec<Type>,
    /// How many more blocks may open inside the current one.
    pub nesting: usize,
    /// Earlier functions that are short enough to call.
    pub callable: Vec<String>,
    /// How many operators have been chosen: each comes in turn.
    pub operators_used: usize,
}

impl Program {
    pub fn generate(random: Random, functions: usize) -> Self {
        let (variables, callable) = (Vec::new(), Vec::new());
        let mut generator =
            Generator { random, variables, nesting: 0, callable, operators_used: 0 };
        let mut source = format!("#include \"prelude.h\"\n\n{}", generator.globals());
        let mut calls = Vec::new();
        for index in 0..functions {
            let function = format!("f{index}");
            source += &generator.function(&function, index);
            for _ in 0..CALLS_OF_EACH {
                calls.push(Call { function: function.clone(), arguments: generator.arguments() });
            }
        }
        Self { source, calls }
    }
}

impl Generator {
    /// Of each type a variable, an array, some atomics and a table; and `reset`.
    fn globals(&mut self) -> String {
        let (mut declared, mut reset) = (String::new(), String::new());
        for kind in TYPES {
            let linkage = self.random.pick(&["", "static "]);
            let values: Vec<_> = (0..ELEMENTS).map(|_| self.constant(kind)).collect();
            let (first, values) = (&values[0], values.join(", "));
            declared += &format!(
                "{linkage}const {kind} table_{kind}[] = {{{values}}};\n\
                 {linkage}{kind} global_{kind} = {first}, array_{kind}[{ELEMENTS}];\n\
                 {linkage}atomic_{kind} shared_{kind}[] = {{{values}}};\n"
            );
            reset += &format!(
                "    global_{kind} = {first};\n    for (int i = 0; i < {ELEMENTS}; i++) \
                 array_{kind}[i] = 0, shared_{kind}[i] = table_{kind}[i];\n"
            );
        }
        format!("{declared}\nvoid reset(void) {{\n{reset}}}\n")
    }

    /// Most are short, so that a wrong result points at few instructions, and they start with each
    /// kind of statement in turn. Some are long enough to run out of registers.
    fn function(&mut self, name: &str, index: usize) -> String {
        let is_long = index % 11 == 10;
        self.nesting = if is_long { 2 } else { 1 };
        self.variables = (0..if is_long { 12 } else { 3 }).map(|_| self.any_type()).collect();
        let mut body = String::from("word hash = 0;\n");
        for (number, kind) in self.variables.iter().enumerate() {
            let [low, high] = [number, number + 1].map(|argument| ["a", "b", "c"][argument % 3]);
            body += &format!("{kind} v{number} = WIDE({low}, {high}) + {};\n", number / 3);
        }
        body += &format!("{}\n", STATEMENTS[index % STATEMENTS.len()](self));
        for _ in 0..if is_long { 8 } else { 0 } {
            body += &format!("{}\n", self.statement());
        }
        for _ in 0..3 {
            body += &format!("{}\n", self.calculation());
        }
        if is_long {
            body.extend((0..self.variables.len()).map(|number| format!("MIX(v{number}); ")));
        } else if self.callable.len() < 4 {
            self.callable.push(name.to_owned());
        }
        let body = body.replace('\n', "\n    ");
        format!("\nAPART word {name}(word a, word b, word c) {{\n    {body}return hash;\n}}\n")
    }

    fn arguments(&mut self) -> [u64; 3] {
        let mut arguments = [(); 3].map(|()| match self.random.below(5) {
            0 | 1 => self.random.edge(),
            2 => self.random.below(20) as u64,
            _ => self.random.word(),
        });
        // Equal operands are the edge of every comparison.
        if self.random.one_in(4) {
            arguments[self.random.below(3)] = arguments[self.random.below(3)];
        }
        arguments
    }
}
