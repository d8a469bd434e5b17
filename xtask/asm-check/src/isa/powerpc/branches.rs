//! Every branch. Power ISA book I, section 2.4, and appendix C.2 for the extended mnemonics.

use super::registers::{BRANCH_TARGET, COUNT, Field, LINK, condition_bit};
use crate::isa::{Decoded, Expr, Op, Parts, Reg, T};

/// The BO field's bits.
const IGNORES_BIT: i64 = 0b10000;
const IF_SET: i64 = 0b01000;
const KEEPS_COUNT: i64 = 0b00100;
const IF_COUNT_IS_ZERO: i64 = 0b00010;
const ALWAYS: i64 = IGNORES_BIT | KEEPS_COUNT;

/// How a mnemonic finds its BO and BI fields.
#[derive(Clone, Copy)]
enum Test {
    /// Both are operands.
    Raw,
    /// BO, with any BI as an operand.
    Options(i64),
    /// BO, and the bit of a field that may be an operand.
    InField(i64, usize),
}

const TESTS: [(&str, Test); 22] = [
    ("", Test::Options(ALWAYS)),
    ("c", Test::Raw),
    ("t", Test::Options(KEEPS_COUNT | IF_SET)),
    ("f", Test::Options(KEEPS_COUNT)),
    ("dnz", Test::Options(IGNORES_BIT)),
    ("dz", Test::Options(IGNORES_BIT | IF_COUNT_IS_ZERO)),
    ("dnzt", Test::Options(IF_SET)),
    ("dnzf", Test::Options(0)),
    ("dzt", Test::Options(IF_COUNT_IS_ZERO | IF_SET)),
    ("dzf", Test::Options(IF_COUNT_IS_ZERO)),
    ("lt", Test::InField(KEEPS_COUNT | IF_SET, 0)),
    ("gt", Test::InField(KEEPS_COUNT | IF_SET, 1)),
    ("eq", Test::InField(KEEPS_COUNT | IF_SET, 2)),
    ("so", Test::InField(KEEPS_COUNT | IF_SET, 3)),
    ("un", Test::InField(KEEPS_COUNT | IF_SET, 3)),
    ("ge", Test::InField(KEEPS_COUNT, 0)),
    ("nl", Test::InField(KEEPS_COUNT, 0)),
    ("le", Test::InField(KEEPS_COUNT, 1)),
    ("ng", Test::InField(KEEPS_COUNT, 1)),
    ("ne", Test::InField(KEEPS_COUNT, 2)),
    ("ns", Test::InField(KEEPS_COUNT, 3)),
    ("nu", Test::InField(KEEPS_COUNT, 3)),
];

/// What a branch's mnemonic says.
pub struct Branch {
    test: Test,
    /// The register that holds its target.
    pub through: Option<Reg>,
    links: bool,
}

impl Branch {
    pub fn named(mnemonic: &str) -> Option<Self> {
        let name = mnemonic.strip_suffix(['+', '-']).unwrap_or(mnemonic).strip_prefix('b')?;
        TESTS.iter().find_map(|&(prefix, test)| {
            let (through, links) = match name.strip_prefix(prefix)? {
                "" | "a" => (None, false),
                "l" | "la" => (None, true),
                "lr" => (Some(LINK), false),
                "lrl" => (Some(LINK), true),
                "ctr" => (Some(COUNT), false),
                "ctrl" => (Some(COUNT), true),
                "tar" => (Some(BRANCH_TARGET), false),
                "tarl" => (Some(BRANCH_TARGET), true),
                _ => return None,
            };
            Some(Self { test, through, links })
        })
    }

    /// BO, and the condition bit unless that is ignored.
    fn options_and_bit(&self, parts: &Parts) -> Option<(i64, Option<Reg>)> {
        let with_bit = |options: i64, index| match options & IGNORES_BIT {
            0 => Some((options, Some(condition_bit(parts.operand(index)?)?))),
            _ => Some((options, None)),
        };
        match self.test {
            Test::Raw => with_bit(parts.number(0)?, 1),
            Test::Options(options) => with_bit(options, 0),
            Test::InField(options, bit) => {
                Some((options, Some(Field::leading(&parts.operands).0.bits()[bit])))
            }
        }
    }
}

pub fn decode(parts: &Parts, out: &mut Decoded) -> Option<()> {
    let branch = Branch::named(parts.mnemonic)?;
    let (options, bit) = branch.options_and_bit(parts)?;
    let mut target = branch.through.map(Reg::get).or_else(|| parts.target())?;
    let mut condition =
        bit.map(|bit| bit.get().equals(i64::from(options & IF_SET != 0))).into_iter().collect();
    if options & KEEPS_COUNT == 0 {
        count_down(&branch, options, parts.bits, &mut condition, out);
    }
    // The link is written whether or not the branch is taken.
    if branch.links {
        out.set(T[1], target);
        out.set(LINK, Expr::Const(parts.instruction.end()));
        target = T[1].get();
    }
    if let Some(condition) = condition.into_iter().reduce(|all, next| all & next) {
        out.only(condition);
    }
    // Position-independent code reads its own address in these two ways.
    let only_reads_address = parts.instruction.target == Some(parts.instruction.end())
        || matches!(branch.test, Test::Raw)
            && branch.through.is_none()
            && (options, parts.operand(1)) == (ALWAYS, Some("4*cr7+so"));
    out.push(Op::Jump { to: target, is_call: branch.links && !only_reads_address });
    Some(())
}

fn count_down(branch: &Branch, options: i64, bits: u32, tests: &mut Vec<Expr>, out: &mut Decoded) {
    if branch.through == Some(COUNT) {
        out.illegal("a branch to the count register cannot also count it down");
    }
    out.set(COUNT, COUNT.get() - 1);
    let left = COUNT.get().low(bits);
    tests.push(if options & IF_COUNT_IS_ZERO == 0 { left.differs(0) } else { left.equals_zero() });
}
