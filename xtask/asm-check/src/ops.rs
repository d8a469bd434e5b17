//! The one small set of operations that every instruction is decoded into.

use std::ops;

/// A register. Each decoder numbers its own from 0, below [`Reg::ARCHITECTURAL`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reg(pub u8);

impl Reg {
    pub const ARCHITECTURAL: u8 = 68;
    pub const COUNT: usize = 76;
    /// Takes what is written to a zero register.
    pub const SINK: Self = Self(68);
}

/// Scratch registers, which live for one instruction.
pub const T: [Reg; 7] = [Reg(69), Reg(70), Reg(71), Reg(72), Reg(73), Reg(74), Reg(75)];

/// A 64-bit value. Narrower arithmetic is written with [`Expr::low`] and [`Expr::signed`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Expr {
    Const(u64),
    Reg(Reg),
    /// Any value, such as an address that the linker chooses.
    Unknown,
    /// The address of what the instruction refers to.
    Target,
    /// Where a call from this instruction returns to.
    ReturnAddress,
    Binary(Binary, Box<[Expr; 2]>),
    LeadingZeros(Box<Expr>),
    /// A condition, then the values if it is and is not met.
    Select(Box<[Expr; 3]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    ShrSigned,
    Equal,
    Below,
}

impl From<Reg> for Expr {
    fn from(register: Reg) -> Self {
        Self::Reg(register)
    }
}

impl From<i64> for Expr {
    fn from(value: i64) -> Self {
        Self::Const(value as u64)
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident $operator:ident),*) => {$(
        impl<R: Into<Expr>> ops::$trait<R> for Expr {
            type Output = Expr;
            fn $method(self, right: R) -> Expr {
                Expr::Binary(Binary::$operator, Box::new([self, right.into()]))
            }
        }
    )*};
}
operators!(Add add Add, Sub sub Sub, Mul mul Mul, BitAnd bitand And, BitOr bitor Or, BitXor bitxor Xor, Shl shl Shl, Shr shr Shr);

impl ops::Not for Expr {
    type Output = Self;

    fn not(self) -> Self {
        self ^ -1
    }
}

pub fn mask(bits: u32) -> u64 {
    u64::MAX.checked_shr(64u32.saturating_sub(bits)).unwrap_or(0)
}

impl Reg {
    pub fn get(self) -> Expr {
        self.into()
    }
}

impl Expr {
    fn binary(self, operator: Binary, right: impl Into<Self>) -> Self {
        Self::Binary(operator, Box::new([self, right.into()]))
    }

    /// The low bits, zero-extended.
    pub fn low(self, bits: u32) -> Self {
        if bits >= 64 { self } else { self & Self::Const(mask(bits)) }
    }

    /// The low bits, sign-extended.
    pub fn signed(self, bits: u32) -> Self {
        let spare = 64 - i64::from(bits);
        if spare <= 0 { self } else { (self << spare).shr_signed(spare) }
    }

    pub fn shr_signed(self, by: impl Into<Self>) -> Self {
        self.binary(Binary::ShrSigned, by)
    }

    /// Shifts by 64 or more give 0, which makes a rotation by 0 come out right.
    pub fn rotate_left(self, by: impl Into<Self>, bits: u32) -> Self {
        let (value, by) = (self.low(bits), by.into() & i64::from(bits - 1));
        ((value.clone() << by.clone()) | (value >> (Self::Const(bits.into()) - by))).low(bits)
    }

    pub fn leading_zeros(self, bits: u32) -> Self {
        Self::LeadingZeros(Box::new(self.low(bits))) - i64::from(64 - bits)
    }

    pub fn bit(self, position: u32) -> Self {
        (self >> i64::from(position)) & 1
    }

    /// `self`, with the bits of `field` taken from `new`.
    pub fn with(self, field: u64, new: Self) -> Self {
        (self & Self::Const(!field)) | (new & Self::Const(field))
    }

    /// 1 or 0, as are the other comparisons.
    pub fn equals(self, other: impl Into<Self>) -> Self {
        self.binary(Binary::Equal, other)
    }

    pub fn equals_zero(self) -> Self {
        self.equals(0)
    }

    pub fn differs(self, other: impl Into<Self>) -> Self {
        self.equals(other).equals_zero()
    }

    /// Unsigned.
    pub fn below(self, other: impl Into<Self>) -> Self {
        self.binary(Binary::Below, other)
    }

    /// Signed.
    pub fn less(self, other: impl Into<Self>) -> Self {
        (self ^ i64::MIN).below(other.into() ^ i64::MIN)
    }

    pub fn select(self, if_met: impl Into<Self>, if_not: impl Into<Self>) -> Self {
        Self::Select(Box::new([self, if_met.into(), if_not.into()]))
    }

    pub fn reads(&self, register: Reg) -> bool {
        match self {
            Self::Reg(read) => *read == register,
            Self::Binary(_, operands) => operands.iter().any(|operand| operand.reads(register)),
            Self::Select(operands) => operands.iter().any(|operand| operand.reads(register)),
            Self::LeadingZeros(operand) => operand.reads(register),
            Self::Const(_) | Self::Unknown | Self::Target | Self::ReturnAddress => false,
        }
    }
}

bitflags::bitflags! {
    /// What is special about an access.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Marks: u8 {
        const ACQUIRE = 1;
        /// An acquire that may pass an earlier release, such as `ldapr`.
        const WEAK_ACQUIRE = 2;
        const RELEASE = 4;
        /// Load-linked or store-conditional.
        const EXCLUSIVE = 8;
        /// Half of a one-instruction atomic update.
        const ATOMIC = 16;
        /// An AArch64 update whose result goes to the zero register.
        const NO_RETURN = 32;
    }

    /// The pairs of an earlier and a later access that a fence keeps in order.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Orders: u8 {
        const LOAD_LOAD = 1;
        const LOAD_STORE = 2;
        const STORE_LOAD = 4;
        const STORE_STORE = 8;
    }
}

impl Orders {
    pub const AFTER_LOADS: Self = Self::LOAD_LOAD.union(Self::LOAD_STORE);
    pub const ALL_BUT_STORE_LOAD: Self = Self::AFTER_LOADS.union(Self::STORE_STORE);

    pub fn between(earlier_is_store: bool, later_is_store: bool) -> Self {
        Self::from_bits_retain(1 << (2 * u8::from(earlier_is_store) + u8::from(later_is_store)))
    }
}

#[derive(Clone, Debug)]
pub struct Access {
    pub address: Expr,
    pub bytes: u32,
    pub marks: Marks,
}

impl Access {
    pub fn plain(address: impl Into<Expr>, bytes: u32) -> Self {
        Self::marked(address, bytes, Marks::empty())
    }

    pub fn marked(address: impl Into<Expr>, bytes: u32, marks: Marks) -> Self {
        Self { address: address.into(), bytes, marks }
    }
}

#[derive(Clone, Debug)]
pub enum Op {
    Set(Reg, Expr),
    /// Zero-extends.
    Load(Reg, Access),
    Store(Expr, Access),
    /// Sets `failed` to 1 or 0.
    StoreConditional {
        value: Expr,
        access: Access,
        failed: Reg,
    },
    /// One atomic step: loads `old`, and stores `new` if `old` equals `expected` or that is absent.
    Update {
        old: Reg,
        new: Expr,
        expected: Option<Expr>,
        access: Access,
    },
    Fence(Orders),
    /// `isync` or `isb`.
    Refetch,
    /// The rest of the instruction happens only if this is not 0.
    Only(Expr),
    Jump {
        to: Expr,
        is_call: bool,
    },
    Trap,
}

impl Op {
    pub fn access(&self) -> Option<&Access> {
        match self {
            Self::Load(_, access)
            | Self::Store(_, access)
            | Self::StoreConditional { access, .. }
            | Self::Update { access, .. } => Some(access),
            _ => None,
        }
    }

    pub fn written(&self) -> Option<Reg> {
        match *self {
            Self::Set(register, _)
            | Self::Load(register, _)
            | Self::StoreConditional { failed: register, .. }
            | Self::Update { old: register, .. } => Some(register),
            _ => None,
        }
    }
}

/// When the instruction after a jump runs, before the jump takes effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DelaySlot {
    Always,
    IfTaken,
    Never,
}

/// What one instruction does.
#[derive(Clone, Debug, Default)]
pub struct Decoded {
    pub ops: Vec<Op>,
    pub delay_slot: Option<DelaySlot>,
}

impl Decoded {
    pub fn push(&mut self, op: Op) {
        self.ops.push(op);
    }

    pub fn set(&mut self, register: Reg, value: impl Into<Expr>) {
        self.push(Op::Set(register, value.into()));
    }

    /// Loads into a scratch register, and returns that.
    pub fn load(&mut self, access: Access) -> Expr {
        self.push(Op::Load(T[0], access));
        T[0].get()
    }

    pub fn store(&mut self, value: impl Into<Expr>, access: Access) {
        self.push(Op::Store(value.into(), access));
    }

    /// Returns 1 if it failed, and 0 if not.
    pub fn store_conditional(&mut self, value: Expr, mut access: Access) -> Expr {
        access.marks |= Marks::EXCLUSIVE;
        self.push(Op::StoreConditional { value, access, failed: T[0] });
        T[0].get()
    }

    /// Returns the old value, which `new` is also given.
    pub fn update(
        &mut self,
        access: Access,
        new: impl FnOnce(Expr) -> Option<Expr>,
    ) -> Option<Expr> {
        self.push(Op::Update { old: T[0], new: new(T[0].get())?, expected: None, access });
        Some(T[0].get())
    }

    /// Returns the old value.
    pub fn compare_and_swap(&mut self, access: Access, expected: Expr, new: Expr) -> Expr {
        let expected = Some(expected.low(8 * access.bytes));
        self.push(Op::Update { old: T[0], new, expected, access });
        T[0].get()
    }

    pub fn fence(&mut self, orders: Orders) {
        self.push(Op::Fence(orders));
    }

    pub fn only(&mut self, condition: Expr) {
        self.push(Op::Only(condition));
    }

    pub fn jump(&mut self, to: impl Into<Expr>) {
        self.push(Op::Jump { to: to.into(), is_call: false });
    }

    pub fn branch(&mut self, condition: Expr) {
        self.only(condition);
        self.jump(Expr::Target);
    }

    pub fn call(&mut self, to: impl Into<Expr>, link: Reg) {
        self.set(T[1], to);
        self.set(link, Expr::ReturnAddress);
        self.push(Op::Jump { to: T[1].get(), is_call: true });
    }

    pub fn jumps(&self) -> bool {
        self.ops.iter().any(|op| matches!(op, Op::Jump { .. }))
    }
}
