//! Writes C statements. Each mixes what it works out into the function's result.

use super::expressions::TYPES;
use super::program::{ELEMENTS, Generator};

/// Atomics are what the checker is for, so they come most often.
pub const STATEMENTS: &[fn(&mut Generator) -> String] = &[
    Generator::assignment,
    Generator::atomic_update,
    Generator::overflow,
    Generator::stack_array,
    Generator::compare_exchange,
    Generator::large_frame,
    Generator::odd_fields,
    Generator::structure,
    Generator::atomic_update,
    Generator::union_view,
    Generator::global,
    Generator::pointer,
    Generator::atomic_access,
    Generator::branch,
    Generator::bounded_loop,
    Generator::switch,
    Generator::atomic_update,
    Generator::call,
    Generator::overflow,
    Generator::compare_exchange,
    Generator::switch,
    Generator::call,
    Generator::byte_copy,
];

impl Generator {
    pub fn statement(&mut self) -> String {
        self.random.pick(STATEMENTS)(self)
    }

    /// Changes no variable, so that later statements still see the arguments' edges.
    pub fn calculation(&mut self) -> String {
        let kind = self.any_type();
        format!("MIX({});", self.expression(kind))
    }

    fn block(&mut self) -> String {
        if self.nesting == 0 {
            return format!("{{ MIX({}); }}", self.simple_expression());
        }
        self.nesting -= 1;
        let inner = if self.random.one_in(2) { self.statement() } else { self.assignment() };
        self.nesting += 1;
        format!("{{ {inner} }}")
    }

    fn assignment(&mut self) -> String {
        let number = self.random.below(self.variables.len());
        format!("v{number} = {}; MIX(v{number});", self.expression(self.variables[number]))
    }

    fn overflow(&mut self) -> String {
        let kind = self.any_type();
        let [x, y] = self.operands(kind);
        let result = if self.random.one_in(4) { self.any_type() } else { kind };
        let name = self.random.pick(&["add", "sub", "mul"]);
        let test = format!("__builtin_{name}_overflow({x}, {y}, &result)");
        let used = match self.random.one_in(2) {
            true => format!("MIX({test});"),
            false => format!("if ({test}) escape(0), MIX(1);"),
        };
        format!("{{ {result} result; {used} MIX(result); }}")
    }

    fn stack_array(&mut self) -> String {
        let (kind, length) = (self.random.pick(&TYPES), 2 + self.random.below(18));
        let [x, y] = self.operands(kind);
        let [written, read] = [(); 2].map(|()| self.index(length));
        format!(
            "{{ {kind} array[{length}] = {{{x}, {y}}}; array[{written}] = {}; MIX(array[{read}]); \
             MIX(hash_of_bytes(array, 2 * sizeof *array)); }}",
            self.simple_expression()
        )
    }

    /// Too large for a short offset, or of a size that only the running code knows.
    fn large_frame(&mut self) -> String {
        let (kind, value) = (self.random.pick(&TYPES), self.simple_expression());
        let length = match self.random.one_in(2) {
            true => (300 + self.random.below(400)).to_string(),
            false => format!("2 + {}", self.index(16)),
        };
        format!(
            "{{ word last = {length} - 1; {kind} array[{length}]; array[0] = 5; \
             array[last] = {value}; escape(array); MIX(array[0]); MIX(array[last]); }}"
        )
    }

    /// Bit fields, and fields that are not aligned.
    fn odd_fields(&mut self) -> String {
        let name = self.random.pick(&["fields", "packed"]);
        let values = [(); 7].map(|()| self.variable()).join(", ");
        let [set, toggled, read] = [(); 3].map(|()| self.random.below(7));
        format!(
            "{{ struct {name} s = {{{values}}}; escape(&s); s.f{set} = {}; s.f{toggled} ^= {}; \
             escape(&s); MIX(s.f{set}); MIX(s.f{toggled}); MIX(s.f{read}); }}",
            self.simple_expression(),
            self.variable()
        )
    }

    fn structure(&mut self) -> String {
        let name = self.random.pick(&["small", "pair", "large"]);
        let values = [(); 3].map(|()| self.variable()).join(", ");
        let copy = match self.random.one_in(2) {
            true => format!("pass_{name}(s, {})", self.variable()),
            false => "s".to_owned(),
        };
        format!(
            "{{ struct {name} s = {{{values}}}; escape(&s); struct {name} copy = {copy}; \
             escape(&copy); MIX(copy.f0); MIX(copy.f1); MIX(copy.f2); }}"
        )
    }

    fn union_view(&mut self) -> String {
        let [written, read] = [(); 2].map(|()| {
            let kind = self.random.pick(&TYPES);
            format!("view.as_{kind}[{}]", self.index(64 / kind.bits))
        });
        let [whole, part] = [(); 2].map(|()| self.simple_expression());
        format!(
            "{{ union view view = {{.as_u64 = {{{whole}}}}}; {written} = {part}; MIX({read}); \
             MIX(view.as_u64[0]); }}"
        )
    }

    /// At any alignment, and perhaps with the bytes reversed on the way.
    fn byte_copy(&mut self) -> String {
        let (kind, value) = (self.random.pick(&TYPES[2..]), self.simple_expression());
        let [to, from] = [(); 2].map(|()| self.index(8));
        let swap = format!("__builtin_bswap{}", kind.bits);
        let [going, coming] = [(); 2].map(|()| self.random.pick(&["", &swap]));
        format!(
            "{{ u8 bytes[] = \"sixteen bytes..\"; {kind} value = {going}({value}); escape(bytes); \
             __builtin_memcpy(bytes + {to}, &value, sizeof value); escape(bytes); \
             __builtin_memcpy(&value, bytes + {from}, sizeof value); MIX({coming}(value)); }}"
        )
    }

    fn global(&mut self) -> String {
        let kind = self.random.pick(&TYPES);
        let place = match self.random.one_in(2) {
            true => format!("global_{kind}"),
            false => format!("array_{kind}[{}]", self.index(ELEMENTS)),
        };
        let [x, y] = self.operands(kind);
        let (operator, relation) = (self.random.pick(&["+", "-", "|", "^", "&"]), self.relation());
        format!(
            "{place} ^= {x}; escape(0); {place} {operator}= ({}){y}; escape(0); MIX({place}); \
             escape(0); MIX({place} {relation} {y});",
            kind.wrapping()
        )
    }

    fn pointer(&mut self) -> String {
        let (kind, count) = (self.random.pick(&TYPES), self.index(ELEMENTS));
        let (value, condition) = (self.simple_expression(), self.condition());
        let body = match self.random.below(3) {
            0 => format!(
                "{kind} local = 3, *p = ({condition}) ? &local : &global_{kind}; escape(&p); \
                 *p ^= {value}; MIX(local); MIX(global_{kind});"
            ),
            1 => format!(
                "const {kind} *p = table_{kind} + {count}; \
                 while (p > table_{kind}) MIX(*--p);"
            ),
            _ => format!(
                "{kind} *to = array_{kind}; const {kind} *from = table_{kind}; escape(&to); \
                 while (to <= array_{kind} + {count}) *to++ = *from++ ^ {value}; \
                 MIX(to - array_{kind}); MIX(to[-1]);"
            ),
        };
        format!("{{ {body} }}")
    }

    /// `body` on an atomic `*p` with operands `x` and `y`; then a look at it and its neighbours.
    fn on_atomic(&mut self, body: &str) -> String {
        let (kind, index) = (self.random.pick(&TYPES), self.index(4));
        let [x, y] = self.operands(kind);
        format!(
            "{{ atomic_{kind} *p = shared_{kind} + 1 + {index}, x = {x}, y = {y}; {body} \
             MIX(p[-1]); MIX(*p); MIX(p[1]); }}"
        )
    }

    fn order(&mut self, among: &[&str]) -> String {
        format!("__ATOMIC_{}", self.random.pick(among))
    }

    fn any_order(&mut self) -> String {
        self.order(&["RELAXED", "ACQUIRE", "RELEASE", "ACQ_REL", "SEQ_CST"])
    }

    fn atomic_update(&mut self) -> String {
        let name = self.random.pick(&["add", "sub", "and", "or", "xor", "nand"]);
        let order = self.any_order();
        let body = match self.random.below(7) {
            0 => format!("MIX(__atomic_exchange_n(p, x, {order}));"),
            1 => format!("__atomic_fetch_{name}(p, y, {order});"),
            2 => format!("MIX(__atomic_{name}_fetch(p, x, {order}));"),
            3 => {
                format!("*p = x; MIX(__atomic_{name}_fetch(p, y, {order}) {} 0);", self.relation())
            }
            4 => {
                let bit = format!("(1u << {})", self.index(8));
                let (name, not) = self.random.pick(&[("or", ""), ("xor", ""), ("and", "~")]);
                format!("MIX((__atomic_fetch_{name}(p, {not}{bit}, {order}) & {bit}) != 0);")
            }
            _ => format!("MIX(__atomic_fetch_{name}(p, x, {order}));"),
        };
        self.on_atomic(&body)
    }

    fn compare_exchange(&mut self) -> String {
        let orders = format!("{}, __ATOMIC_RELAXED", self.any_order());
        let attempt = match self.random.below(4) {
            0 => "MIX(__sync_val_compare_and_swap(p, x, y));".to_owned(),
            // A weak one may fail for no reason, so only a loop has one result.
            1 => format!("while (!__atomic_compare_exchange_n(p, &x, x ^ y, 1, {orders})) {{}}"),
            _ => format!("MIX(__atomic_compare_exchange_n(p, &x, y, 0, {orders}));"),
        };
        let matches = self.variable();
        self.on_atomic(&format!("if ({matches} & 1) *p = x; {attempt} MIX(x);"))
    }

    fn atomic_access(&mut self) -> String {
        let store = self.order(&["RELAXED", "RELEASE", "SEQ_CST"]);
        let load = self.order(&["RELAXED", "ACQUIRE", "SEQ_CST"]);
        let order = self.any_order();
        self.on_atomic(&format!(
            "__atomic_store_n(p, x, {store}); __atomic_thread_fence({order}); \
             MIX(__atomic_load_n(p, {load})); atomic_u8 flag = 0; \
             MIX(TEST_AND_SET(&flag, {order})); MIX(TEST_AND_SET(&flag, {order}));"
        ))
    }

    fn branch(&mut self) -> String {
        let [first, second] = [(); 2].map(|()| self.condition());
        format!("if ({first}) {} else if ({second}) {}", self.block(), self.block())
    }

    fn bounded_loop(&mut self) -> String {
        let (kind, rounds) = (self.any_type(), self.index(5));
        let (condition, leave) = (self.condition(), self.random.pick(&["break", "continue"]));
        let body = format!("{{ MIX(i); {} if ({condition}) {leave}; MIX(1); }}", self.block());
        match self.random.below(3) {
            0 => format!("for ({kind} i = 0, end = {rounds}; i < end; i++) {body}"),
            1 => format!("{{ {kind} i = 1 + {rounds}; do {body} while (--i); }}"),
            _ => format!("for (u8 i = {}; i; i >>= 2) {body}", self.variable()),
        }
    }

    fn switch(&mut self) -> String {
        let (count, first) = (6 + self.random.below(5), self.random.pick(&[0, 0, 3, -4]));
        let (is_sparse, is_lookup) = (self.random.one_in(3), self.random.one_in(4));
        // Squares are too far apart for a table.
        let label = |n: i64| if is_sparse { n * n * 1021 - 3000 } else { n + first };
        let (kind, chosen) = (self.random.pick(&["i32", "i64"]), self.index(count + 2));
        let value = match is_sparse {
            true => format!("n * n * 1021 - 3000 + ({} % 8 == 1)", self.variable()),
            false => format!("n + {first} - 1"),
        };
        let mut cases = String::new();
        for n in 0..count as i64 {
            let action = match is_lookup {
                true => format!("chosen = {}; break;", self.random.below(70_000)),
                false => {
                    let end = self.random.pick(&["break;", "break;", "break;", ""]);
                    format!("chosen += {}; {end}", self.simple_expression())
                }
            };
            cases += &format!("\n    case {}: {action}", label(n));
        }
        format!(
            "{{ {kind} n = {chosen}; u64 chosen = 0; escape(&n); switch ({value}) {{{cases}\n    \
             default: chosen = 9; }} MIX(chosen); }}"
        )
    }

    fn call(&mut self) -> String {
        let [x, y, z] = [(); 3].map(|()| self.variable());
        let call = match self.random.below(6) {
            0 => format!("operations[{}]({x}, {y})", self.index(3)),
            1 => format!("tail_call_through(operations[{}], {x})", self.index(3)),
            2 => format!("recursive({}, {x})", self.index(4)),
            3 => {
                let pair = |_| format!("(i32){}, (u64){}", self.variable(), self.variable());
                format!("variadic(5, {})", [(); 5].map(pair).join(", "))
            }
            4 if !self.callable.is_empty() => {
                let callee = self.random.below(self.callable.len());
                format!("{}({x}, {y}, {z})", self.callable[callee])
            }
            _ => format!("many({})", [(); 12].map(|()| self.variable()).join(", ")),
        };
        format!("MIX({call});")
    }
}
