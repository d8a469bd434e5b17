//! A buffered log. A request formats a line and appends it. Whoever fills the buffer sleeps with
//! the lock held, as a write to a disk would.

use std::fmt::Write;
use std::thread;
use std::time::Duration;

use super::{Program, Worker, checksum};
use crate::locks::Lock;

const BUFFER_BYTES: usize = 256 << 10;
const FLUSH: Duration = Duration::from_micros(100);

pub struct Log(String);

impl Default for Log {
    fn default() -> Self {
        Self(String::with_capacity(BUFFER_BYTES))
    }
}

impl Log {
    #[inline(never)]
    fn append(&mut self, line: &str) {
        if self.0.len() + line.len() > BUFFER_BYTES {
            thread::sleep(FLUSH);
            self.0.clear();
        }
        self.0 += line;
    }
}

impl Program for Log {
    type Own = String;

    fn serve(worker: &mut Worker<impl Lock<Self>>, line: &mut String) -> bool {
        write_line(line, worker.index, worker.random_below(u32::MAX));
        worker.write(|log| log.append(line));
        true
    }
}

#[inline(never)]
fn write_line(line: &mut String, thread: usize, request: u32) {
    line.clear();
    let millis = f64::from(request % 100_000) / 1000.0;
    write!(line, "thread={thread} request={request:08x} status=200 took={millis:.3}ms")
        .expect("a String takes it");
    let sum = checksum(line.as_bytes());
    writeln!(line, " sum={sum:016x}").expect("a String takes it");
}
