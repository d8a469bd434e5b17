//! Small random programs, which lean towards load buffering and towards few locations.

use super::case::{Case, WORD_SPACING};
use super::dialects::{DIALECTS, Dialect};

#[derive(Clone, Copy)]
pub struct Shape {
    /// How many accesses each thread has, more or less. One list is picked.
    pub sizes: &'static [&'static [usize]],
    pub has_loops: bool,
    /// Whether the first thread's code is run by a second, or by a third too.
    pub has_twins: bool,
}

struct Writer {
    seed: u64,
    dialect: &'static Dialect,
    is_mixed: bool,
    /// Whether the next value is sure to depend on a result.
    is_dependent: bool,
    labels: usize,
    /// How many results the thread has so far.
    loaded: usize,
    text: Vec<String>,
}

pub fn generate(seed: u64, shape: Shape) -> Case {
    let dialect = &DIALECTS[seed as usize % DIALECTS.len()];
    let mut writer = Writer {
        seed,
        dialect,
        is_mixed: false,
        is_dependent: false,
        labels: 0,
        loaded: 0,
        text: Vec::new(),
    };
    writer.is_mixed = writer.one_in(6);
    let sizes = writer.pick(shape.sizes);
    let words = writer.pick(&[1, 2, 2, 2, sizes.len().clamp(2, 3)]);
    let is_ring = !writer.one_in(3);
    let mut routines = Vec::new();
    for (thread, &size) in sizes.iter().enumerate() {
        writer.loaded = 0;
        // It passes a value through memory, where it may read its own store before others can.
        let relay = (size >= 4 && writer.one_in(2)).then(|| writer.below(3));
        let piece = |index: usize| {
            let mut word = writer.below(words);
            let mut is_store = writer.one_in(2);
            // Each thread first loads what the one before it stores last.
            if is_ring && (index == 0 || index + 1 == size) && !writer.one_in(8) {
                (word, is_store) = ((thread + index.min(1)) % words, index > 0);
            }
            if let Some(relay) = relay.filter(|_| (size - 3..size - 1).contains(&index)) {
                (word, is_store) = (relay, index == size - 3);
            }
            writer.is_dependent = relay.is_some() && index + 1 == size;
            match shape.has_loops && !is_store && !writer.one_in(3) {
                true => writer.wait(word),
                false => writer.access(word, is_store),
            }
            std::mem::take(&mut writer.text).join("; ")
        };
        routines.push((0..size).map(piece).collect());
    }
    let copies = if shape.has_twins { 1 + usize::from(sizes == [2]) } else { 0 };
    let mut roles = Vec::from_iter((0..sizes.len()).chain(std::iter::repeat_n(0, copies)));
    roles.rotate_left(writer.below(sizes.len()));
    Case { dialect, routines, roles }
}

impl Writer {
    /// SplitMix64.
    fn below(&mut self, limit: usize) -> usize {
        self.seed = self.seed.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.seed ^ self.seed >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ mixed >> 31) % limit as u64) as usize
    }

    fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())]
    }

    fn label(&mut self) -> usize {
        self.labels += 1;
        self.labels
    }

    fn place(&mut self, label: usize) {
        self.text.push(format!("{label}: nop"));
    }

    /// `S` is the latest result, and `R` the next.
    fn write(&mut self, template: &str, number: usize, label: usize) {
        let mut text = template.to_owned();
        while let Some((start, end)) = text.find('<').zip(text.find('>')) {
            let option = self.pick(&Vec::from_iter(text[start + 1..end].split('|'))).to_owned();
            text.replace_range(start..=end, &option);
        }
        let result = |index: usize| self.dialect.results[index % self.dialect.results.len()];
        let text = text.replace('R', result(self.loaded));
        let text = text.replace('S', result(self.loaded.saturating_sub(1)));
        self.text.push(text.replace('N', &number.to_string()).replace('L', &label.to_string()));
    }

    fn plain(&mut self, template: &str) {
        self.write(template, 0, 0);
    }

    fn any(&mut self, templates: &[&str]) {
        let template = self.pick(templates);
        self.plain(template);
    }

    fn mostly_first(&mut self, templates: &[&str]) {
        if self.one_in(2) { self.plain(templates[0]) } else { self.any(templates) }
    }

    /// Writes `template` with `S` as the latest result or, at times, an older one.
    fn depend(&mut self, template: &str, number: usize, label: usize) {
        let (loaded, older) = (self.loaded, 1 + self.below(self.loaded));
        self.loaded = self.pick(&[loaded, older]);
        self.write(template, number, label);
        self.loaded = loaded;
    }

    fn prepare(&mut self, word: usize) {
        let dialect = self.dialect;
        if self.one_in(6) {
            self.plain(dialect.fence);
        }
        self.write(dialect.address, word * WORD_SPACING as usize, 0);
        let value = self.pick(&[1, 1, 1, 2, 2, 0]) * if self.is_mixed { 0x101 } else { 1 };
        self.write(dialect.value, value, 0);
        if self.loaded > 0 && self.one_in(6) {
            let template = self.pick(&dialect.address_from);
            self.depend(template, 0, 0);
        }
        if self.loaded > 0 && (self.is_dependent || self.one_in(3)) {
            let template = self.pick(dialect.value_from);
            self.depend(template, 0, 0);
        }
    }

    fn access(&mut self, word: usize, is_store: bool) {
        let (dialect, end) = (self.dialect, self.label());
        self.prepare(word);
        if self.loaded > 0 && self.one_in(6) {
            let (number, next) = (self.below(2), self.label());
            let label = self.pick(&[next, end]);
            self.depend(dialect.jump_unless, number, label);
            self.place(next);
            self.any(&["nop", dialect.refetch]);
        }
        let mut has_result = true;
        match (self.below(14), dialect.pair, dialect.compare_and_swap) {
            (0 | 1, ..) if !dialect.updates.is_empty() => self.any(dialect.updates),
            (2, Some([load, store, retry]), _) => {
                self.plain(load);
                self.loaded += 1;
                self.any(&["nop", dialect.value_from[0]]);
                self.plain(store);
                let template = self.pick(&["nop", retry]);
                self.write(template, 0, end);
                has_result = false;
            }
            (3, _, Some(swap)) => {
                let expected = self.below(3);
                self.write(dialect.set_result, expected, 0);
                self.write(swap, 0, end);
            }
            (4 | 5, ..) if !dialect.conditional.is_empty() => self.any(dialect.conditional),
            _ => {
                match (is_store, self.is_mixed && self.one_in(2)) {
                    (true, true) => self.plain(dialect.byte_store),
                    (true, false) => self.mostly_first(dialect.stores),
                    (false, true) => self.plain(dialect.byte_load),
                    (false, false) => self.mostly_first(dialect.loads),
                }
                has_result = !is_store;
            }
        }
        self.loaded += usize::from(has_result);
        self.place(end);
    }

    /// No round leaves anything to the next but a count.
    fn wait(&mut self, word: usize) {
        let (dialect, end) = (self.dialect, self.label());
        let (kind, awaited) = (self.below(8), self.pick(&[0, 0, 1, 1, 2]));
        self.prepare(word);
        self.plain(dialect.reset_count);
        let head = self.label() + if kind == 0 { Case::ATTEMPT } else { Case::WAIT };
        self.place(head);
        match (kind, dialect.pair, dialect.compare_and_swap) {
            (0 | 1, ..) => {
                let again = self.label();
                self.mostly_first(dialect.loads);
                self.loaded += 1;
                self.write(dialect.jump_unless, awaited, again);
                // No result is 7, so this always jumps.
                self.write(dialect.jump_unless, 7, end);
                self.place(again);
                self.write(dialect.count, if kind == 0 { 2 } else { 100 }, head);
                if kind == 1 {
                    self.plain(dialect.reset_count);
                    self.write(dialect.jump_unless, 7, head);
                }
            }
            (2, ..) if !dialect.updates.is_empty() => {
                self.plain(dialect.updates[0]);
                self.loaded += 1;
                self.write(dialect.jump_unless, awaited, head);
            }
            (3, _, Some(swap)) => {
                self.write(dialect.set_result, awaited, 0);
                self.write(swap, 0, head);
                self.loaded += 1;
            }
            (4, _, Some(swap)) => {
                self.mostly_first(dialect.loads);
                self.plain(&dialect.value_from[0].replace('S', "R"));
                self.write(swap, 0, head);
                self.loaded += 1;
            }
            (2..=5, Some([load, store, retry]), _) => {
                self.plain(load);
                self.loaded += 1;
                match kind {
                    3 => self.write(dialect.jump_unless, awaited, head),
                    4 => self.plain(dialect.value_from[0]),
                    _ => {}
                }
                self.plain(store);
                self.write(retry, 0, head);
                if kind == 2 {
                    self.write(dialect.jump_unless, awaited, head);
                }
            }
            _ => {
                self.mostly_first(dialect.loads);
                self.loaded += 1;
                self.any(&["nop", "nop", dialect.fence]);
                self.write(dialect.jump_unless, awaited, head);
            }
        }
        self.place(end);
    }
}
