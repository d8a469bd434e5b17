//! A table of sessions. A request formats a name, and looks it up, or one time in five opens or
//! closes it.

use std::collections::HashMap;
use std::fmt::Write;

use super::{Program, Worker, checksum};
use crate::locks::Lock;

const USERS: u32 = 8192;

/// Each name has its own checksum.
pub struct Sessions(HashMap<String, u64>);

impl Default for Sessions {
    fn default() -> Self {
        let (mut sessions, mut name) = (Self(HashMap::new()), String::new());
        for user in (0..USERS).step_by(2) {
            let sum = write_name(&mut name, user);
            sessions.toggle(&name, sum);
        }
        sessions
    }
}

impl Sessions {
    #[inline(never)]
    fn get(&self, name: &str) -> Option<u64> {
        self.0.get(name).copied()
    }

    #[inline(never)]
    fn toggle(&mut self, name: &str, sum: u64) {
        if self.0.remove(name).is_none() {
            self.0.insert(name.to_owned(), sum);
        }
    }
}

impl Program for Sessions {
    type Own = String;

    fn serve(worker: &mut Worker<impl Lock<Self>>, name: &mut String) -> bool {
        let sum = write_name(name, worker.random_below(USERS));
        if worker.random_below(5) == 0 {
            worker.write(|sessions| sessions.toggle(name, sum));
        } else {
            let found = worker.read(|sessions| sessions.get(name));
            worker.tally.faults += u64::from(found.is_some_and(|found| found != sum));
        }
        true
    }
}

/// Returns its checksum.
#[inline(never)]
fn write_name(name: &mut String, user: u32) -> u64 {
    name.clear();
    write!(name, "tenant-{:02}/user-{user:06}/session", user % 17).expect("a String takes it");
    checksum(name.as_bytes())
}
