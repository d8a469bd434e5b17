//! Arm's `wfe` and `sev`: Arm ARM (DDI 0487), "Wait for Event". Each thread's flag is a location
//! for each other thread, so that it shows what came before every `sev` that set it.

use super::{Halt, Hidden, Latch, Luck, Need, Origin, Passage, Stepper, Value, Wait, World};
use crate::isa::{Access, Binary, Expr};
use crate::memory_model::{Dependencies, Loads};

impl<W: World> Stepper<'_, W> {
    /// Only a `dsb` keeps earlier stores before the event, so that is where it takes its place.
    pub(super) fn send_event(&mut self) -> Result<(), Halt> {
        self.wait_for_loads()?;
        self.set_latch(Latch::Event, 1.into());
        for thread in (0..self.world.threads()).filter(|&other| other != self.thread.number) {
            let flag = self.hidden(Hidden::Event(self.thread.number), thread);
            if self.world.is_shared(flag, true)? {
                let site = Some(self.site);
                self.world.store_in(&mut self.thread.completed, site, flag, 1.into())?;
            }
        }
        Ok(())
    }

    pub(super) fn wait_for_event(&mut self, wakes_on_store: bool) -> Result<(), Halt> {
        self.wait_for_loads()?;
        let (since, is_set) = (self.world.moment(), self.latch(Latch::Event)?.bits != 0);
        if !is_set && self.world.luck(self.origin(), Luck::EarlyReturn, 1)?.is_some() {
            return Ok(());
        }
        self.set_latch(Latch::Event, 0.into());
        let is_watching =
            wakes_on_store && !is_set && self.latch(Latch::ReservedAddress)?.bits != 0;
        let cause = if is_watching && self.world.choose(2)? == 0 {
            self.watched_change()?
        } else {
            Some(self.take_event()?).filter(|flag| is_set || flag.bits != 0)
        };
        let Some(cause) = cause else {
            return Err(self.world.wait(Some(self.site), since, Wait::Event));
        };
        self.world.pass(Origin { control: cause.from, ..self.origin() }, Passage::Refetch)
    }

    /// Reads the flag, and clears it.
    fn take_event(&mut self) -> Result<Value, Halt> {
        let (own, mut any) = (self.thread.number, Value::from(0));
        for sender in (0..self.world.threads()).filter(|&other| other != own) {
            let flag = self.hidden(Hidden::Event(sender), own);
            if self.world.is_shared(flag, false)? {
                let value = self.world.load(self.origin(), flag)?;
                self.world.need(value, Need::Exactly)?;
                if value.bits != 0 {
                    self.world.store(self.origin(), flag, 0.into(), value.from.computed)?;
                    any = any.binary(Binary::Or, value);
                }
            }
        }
        Ok(any)
    }

    /// What the reserved bytes hold, if another thread has changed them.
    fn watched_change(&mut self) -> Result<Option<Value>, Halt> {
        let (address, bytes) =
            (self.latch(Latch::ReservedAddress)?, self.latch(Latch::ReservedBytes)?);
        let before = self.thread.locals.registers.latch(Latch::ReservedValue);
        let now = self.load(&Access::plain(Expr::Const(address.bits), bytes.bits as u32))?;
        self.set_latch(Latch::ReservedAddress, 0.into());
        Ok((!self.world.decide(self.site, now.binary(Binary::Equal, before), true)?).then_some(now))
    }

    /// Neither is run ahead of an earlier load.
    fn wait_for_loads(&mut self) -> Result<(), Halt> {
        self.world.need(Value::from(0).depending(Dependencies::on(Loads::MAX)), Need::Roughly)
    }
}
