//! Code as text that holds no address, hash or path.

use std::collections::BTreeSet;
use std::ops::Range;

use super::{Listing, TARGET, Target};

/// The instruction on one line of a rendered function.
pub fn without_label(line: &str) -> &str {
    let line = line.trim();
    match line.split_once(": ") {
        Some((label, instruction)) if label.bytes().all(|byte| byte.is_ascii_digit()) => {
            instruction
        }
        _ => line,
    }
}

impl Listing {
    /// The function that contains `index`, with its branch targets numbered from the top.
    pub(crate) fn render_function(&self, index: usize) -> String {
        let body = self.without_padding(self.function_at(index).body.clone());
        let labels = self.labels(&body);
        let line = |index| {
            let label = labels.iter().position(|&target| target == index);
            let label = label.map(|position| format!("{}:", position + 1)).unwrap_or_default();
            format!("{label:>4} {}\n", self.render_with(index, &labels))
        };
        body.map(line).collect()
    }

    /// One instruction, as [`render_function`](Self::render_function) shows it.
    pub(crate) fn render_instruction(&self, index: usize) -> String {
        self.render_with(index, &self.labels(&self.function_at(index).body))
    }

    fn labels(&self, body: &Range<usize>) -> Vec<usize> {
        let local = |index: usize| match self.instructions[index].target {
            Some(Target::Code(target)) if body.contains(&target) => Some(target),
            _ => None,
        };
        body.clone().filter_map(local).collect::<BTreeSet<_>>().into_iter().collect()
    }

    fn render_with(&self, index: usize, labels: &[usize]) -> String {
        let instruction = &self.instructions[index];
        let name = match &instruction.target {
            None => return instruction.text.clone(),
            Some(Target::Code(target)) => match labels.iter().position(|label| label == target) {
                Some(position) => {
                    format!("{}{}", position + 1, if *target > index { 'f' } else { 'b' })
                }
                None => self.function_at(*target).name.clone(),
            },
            Some(Target::External(name)) => name.clone(),
            Some(Target::Data) => "data".to_owned(),
        };
        if instruction.text.contains(TARGET) {
            instruction.text.replace(TARGET, &name)
        } else {
            format!("{}  ; {name}", instruction.text)
        }
    }

    /// 64-bit PowerPC ends each function with a table of zeros.
    fn without_padding(&self, mut body: Range<usize>) -> Range<usize> {
        while body.len() > 1 && self.instructions[body.end - 1].text == ".long 0x0" {
            body.end -= 1;
        }
        body
    }
}
