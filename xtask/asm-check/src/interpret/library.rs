//! The functions that are known by their contracts, and the system calls.

use std::ops::Range;

use super::{
    Assumption, Fault, Halt, Provenance, Stepper, THREAD_BYTES, Value, World, atomic_calls,
};
use crate::Unsupported;
use crate::image::{Image, Opaque};
use crate::isa::{Access, Binary, Expr, Reg, SystemCall, mask};

/// From the thread pointer.
const ERRNO: u64 = THREAD_BYTES / 8;
/// Ids are multiples of this, so that a lock which keeps only 16 bits of one is seen to lose it.
const ID_SPACING: u64 = 0x1_0000;
/// Those that write nothing: wait, wake, the two that requeue, and wait and wake with a set of bits.
const FUTEX_OPERATIONS: [u64; 6] = [0, 1, 3, 4, 9, 10];
const MAX_COPIED: u64 = 0x1000;

#[derive(Clone, Copy)]
enum Contract {
    /// It touches no shared memory, and may fail. It may write a time where these arguments point.
    Waits(&'static [usize]),
    /// The same, if this argument counts no files, whose states it would write.
    WaitsOnNoFile(usize, &'static [usize]),
    /// It only computes something.
    Computes,
    Aborts,
    /// `syscall`, whose first argument says which.
    SystemCall,
    ErrnoAddress,
    ThreadPointer,
    ThreadId,
    ProcessId,
    ThreadVariable,
    Copies,
    Fills,
}

/// By name, less any underscores in front and any `64` behind.
const CONTRACTS: [(&str, Contract); 16] = [
    ("sched_yield pthread_yield thrd_yield sleep usleep", Contract::Waits(&[])),
    ("nanosleep thrd_sleep clock_gettime", Contract::Waits(&[1])),
    ("clock_nanosleep", Contract::Waits(&[3])),
    ("poll", Contract::WaitsOnNoFile(1, &[])),
    ("select", Contract::WaitsOnNoFile(0, &[4])),
    ("gettimeofday", Contract::Waits(&[0])),
    (
        "rand random sched_getcpu divdi3 udivdi3 moddi3 umoddi3 aeabi_ldivmod aeabi_uldivmod",
        Contract::Computes,
    ),
    (
        "abort exit Exit assert_fail stack_chk_fail stack_chk_fail_local Unwind_Resume",
        Contract::Aborts,
    ),
    ("syscall", Contract::SystemCall),
    ("errno_location", Contract::ErrnoAddress),
    ("pthread_self thrd_current", Contract::ThreadPointer),
    ("gettid", Contract::ThreadId),
    ("getpid", Contract::ProcessId),
    ("tls_get_addr tls_get_addr_opt", Contract::ThreadVariable),
    ("memcpy memmove", Contract::Copies),
    ("memset", Contract::Fills),
];

/// The globals in which the C and compiler libraries note what the CPU has.
const FEATURE_VARIABLES: [&str; 7] = [
    "__aarch64_have_lse_atomics",
    "__aarch64_cpu_features",
    "__cpu_model",
    "__cpu_features2",
    "_dl_hwcap",
    "_dl_hwcap2",
    "_dl_x86_cpu_features",
];

pub fn feature_variables(image: &Image) -> impl Iterator<Item = Range<u64>> {
    image.variables().filter(|(name, _)| FEATURE_VARIABLES.contains(name)).map(|(_, bytes)| bytes)
}

/// glibc has such names as `__nanosleep64` and `__clock_nanosleep_time64` for 64-bit time. A name
/// with no underscores is the program's own.
fn contract(function: &str) -> Option<Contract> {
    let name = match function.trim_start_matches('_') {
        name if name == function => name,
        name => name.trim_end_matches("64").trim_end_matches("_time"),
    };
    let listed = CONTRACTS.iter().find(|(names, _)| names.split(' ').any(|known| known == name));
    let waits_in_rust = function.starts_with("std::")
        && ["::yield_now", "::sleep"].iter().any(|end| function.ends_with(end));
    listed.map(|(_, contract)| *contract).or(waits_in_rust.then_some(Contract::Waits(&[])))
}

/// Whether a call to `function`, which is in no file, can be followed.
pub fn is_known(function: &str) -> bool {
    contract(function).is_some() || atomic_calls::parse(function).is_some()
}

/// Whether `function` is called with no save areas of its own, as GCC for MIPS calls this one.
pub fn is_frameless(function: &str) -> bool {
    matches!(contract(function), Some(Contract::ThreadVariable))
}

pub fn may_return(function: &str) -> bool {
    !matches!(contract(function), Some(Contract::Aborts))
}

impl<W: World> Stepper<'_, W> {
    pub(super) fn skip(&mut self, name: &str, opaque: Opaque) -> Result<(), Halt> {
        self.world.assume(Assumption::Opaque(name.to_owned()));
        match opaque {
            Opaque::Leaves => return Err(Halt::Left),
            Opaque::Aborts => return Err(self.fault(Fault::Crash)),
            Opaque::Returns => {}
        }
        // It may write to a variable of the thread's whose address it is given.
        let (machine, bits) = (self.machine, self.machine.word_bits());
        let top = self.thread.get(machine.code.architecture.abi.stack_pointer).bits;
        let own = top & mask(bits)..machine.thread_pointer(self.thread.number) + ERRNO;
        for position in 0..4 {
            if let Some(address) = self.argument(position).known(bits).filter(|at| own.contains(at))
            {
                self.thread.locals.memory.forget_variable(address);
            }
        }
        self.set(machine.code.architecture.abi.result, Value::UNKNOWN);
        Ok(())
    }

    pub(super) fn call_library(&mut self, name: &str) -> Result<(), Halt> {
        let result = match (contract(name), atomic_calls::parse(name)) {
            (Some(contract), _) => {
                let assumption = match contract {
                    Contract::Waits(_)
                    | Contract::WaitsOnNoFile(..)
                    | Contract::Aborts
                    | Contract::SystemCall => Assumption::Opaque,
                    _ => Assumption::Contract,
                };
                self.world.assume(assumption(name.to_owned()));
                let arguments = [0, 1, 2, 3, 4].map(|position| self.argument(position));
                self.keep(contract, &arguments, name.ends_with("64"))?
            }
            (None, Some(call)) => {
                self.world.assume(Assumption::Contract(name.to_owned()));
                self.call_atomic(call)?
            }
            (None, None) => return Err(self.refuse(Unsupported::OutsideCall(name.to_owned()))),
        };
        self.set(self.machine.code.architecture.abi.result, result);
        Ok(())
    }

    pub(super) fn known_argument(&self, argument: Value) -> Result<u64, Halt> {
        argument.known(self.machine.word_bits()).ok_or_else(|| match argument.provenance {
            Provenance::Garbage => self.fault(Fault::GarbagePointer),
            _ => self.refuse(Unsupported::UnknownArguments),
        })
    }

    /// Returns the call's result.
    fn keep(
        &mut self,
        contract: Contract,
        arguments: &[Value],
        has_wide_time: bool,
    ) -> Result<Value, Halt> {
        let (word, number) = (self.machine.code.architecture.word_bytes, self.thread.number);
        let thread_pointer = self.machine.thread_pointer(number);
        let at = |address: u64, bytes| Access::plain(Expr::Const(address), bytes);
        Ok(match contract {
            Contract::Waits(times) => {
                for &position in times {
                    let address = self.known_argument(arguments[position])?;
                    let field = if has_wide_time { 8 } else { word };
                    for offset in [0, field].into_iter().filter(|_| address != 0) {
                        self.store(
                            Value::UNKNOWN,
                            &at(address.wrapping_add(offset.into()), field),
                        )?;
                    }
                }
                self.thread.locals.memory.store(thread_pointer + ERRNO, 4, Value::UNKNOWN);
                // A status, which is no address.
                Value::garbage(self.site.pointer())
            }
            Contract::WaitsOnNoFile(count, times) => match arguments[count].known(32) {
                Some(0) => self.keep(Contract::Waits(times), arguments, has_wide_time)?,
                _ => return Err(self.refuse(Unsupported::Files)),
            },
            Contract::Computes => Value::UNKNOWN,
            Contract::Aborts => return Err(self.fault(Fault::Crash)),
            Contract::SystemCall => match self.system_call_numbered(arguments[0])? {
                SystemCall::Futex => match arguments[2].known(7) {
                    Some(operation) if FUTEX_OPERATIONS.contains(&operation) => {
                        self.keep(Contract::Waits(&[]), &[], false)?
                    }
                    _ => return Err(self.refuse(Unsupported::FutexOperation)),
                },
                call => self.keep_system_call(call, &arguments[1..])?,
            },
            Contract::ErrnoAddress => (thread_pointer + ERRNO).into(),
            Contract::ThreadPointer => thread_pointer.into(),
            Contract::ThreadId => (ID_SPACING * (2 + number as u64)).into(),
            Contract::ProcessId => ID_SPACING.into(),
            Contract::ThreadVariable => {
                let pair = self.known_argument(arguments[0])?;
                let module = self.load(&at(pair, word))?;
                let offset = self.load(&at(pair.wrapping_add(word.into()), word))?;
                let sum =
                    module.binary(Binary::Add, offset).binary(Binary::Add, thread_pointer.into());
                sum.low(8 * word)
            }
            Contract::Copies | Contract::Fills => {
                let [to, length] = [0, 2].map(|position| self.known_argument(arguments[position]));
                let (to, length) = (to?, length?);
                if length > MAX_COPIED {
                    return Err(
                        crate::Refusal::Limit(MAX_COPIED as usize, "bytes in one copy").into()
                    );
                }
                let mut bytes = vec![arguments[1]; length as usize];
                if let Contract::Copies = contract {
                    for (from, byte) in (self.known_argument(arguments[1])?..).zip(&mut bytes) {
                        *byte = self.load(&at(from, 1))?;
                    }
                }
                (to..).zip(bytes).try_for_each(|(to, byte)| self.store(byte, &at(to, 1)))?;
                arguments[0]
            }
        })
    }

    fn system_call_numbered(&self, number: Value) -> Result<SystemCall, Halt> {
        let (number, calls) = (number.known(32), self.machine.code.architecture.kernel.calls);
        let known = calls.iter().find(|(own, _)| Some(*own) == number);
        known.map(|(_, call)| *call).ok_or_else(|| self.refuse(Unsupported::SystemCall(number)))
    }

    fn keep_system_call(&mut self, call: SystemCall, arguments: &[Value]) -> Result<Value, Halt> {
        let contract = match call {
            SystemCall::SchedYield => Contract::Waits(&[]),
            SystemCall::Nanosleep | SystemCall::ClockGettime => Contract::Waits(&[1]),
            SystemCall::ClockNanosleep => Contract::Waits(&[3]),
            SystemCall::Getpid => Contract::ProcessId,
            SystemCall::Gettid => Contract::ThreadId,
            SystemCall::ExitGroup => Contract::Aborts,
            SystemCall::Futex => return Err(self.refuse(Unsupported::Futex)),
        };
        let result = self.keep(contract, arguments, false)?;
        // Linux's never fails.
        Ok(if call == SystemCall::SchedYield { 0.into() } else { result })
    }

    pub(super) fn system_call(&mut self) -> Result<(), Halt> {
        let kernel = &self.machine.code.architecture.kernel;
        let call = self.system_call_numbered(self.thread.get(kernel.number))?;
        let arguments: Vec<_> = kernel.arguments.iter().map(|&n| self.thread.get(Reg(n))).collect();
        let result = self.keep_system_call(call, &arguments)?;
        for &number in kernel.destroyed {
            self.set(Reg(number), Value::garbage(self.site.pointer() << 8 | u64::from(number)));
        }
        if let Some((flag, success)) = kernel.error {
            let either = Value::UNKNOWN.low(1);
            self.set(flag, if result.unknown == 0 { success.into() } else { either });
        }
        self.set(kernel.result, result);
        self.thread.reservation = None;
        Ok(())
    }
}
