//! The obligation of a whole program.

use super::client::{Argument, Obligation, Stopping, call};
use crate::explore::{Ending, Returns};

/// `symbol` is called as `main` is, with no arguments to read.
pub fn of_program(symbol: &str) -> Obligation {
    let main = call(symbol, &[Argument::Number(0), Argument::Subject(0)], Returns::Nothing);
    let name = format!("{symbol}: no failed assertion, crash or hang");
    let ends = Obligation::never(name, vec![vec![main]], "", |_| false).shown_by(
        "does the program end",
        |run| {
            run.finished(0)
                || run.threads().any(|thread| matches!(run.ending(thread), Some(Ending::Exited)))
        },
    );
    Obligation { stopping: Stopping::Unawaited, ..ends }
}
