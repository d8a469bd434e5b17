use anyhow::{Context, Result};

use super::options::BuildOptions;
use crate::build::{Build, Code, Workshop};
use crate::project::Project;
use crate::stages::results::Verdict;
use crate::tools::Needs;

const MANIFEST: &str = "lock-core/costs/lock-matrix.toml";
/// Each way to hold a lock, as that project's functions and the table name it.
const HOLDS: [(&str, &str); 3] = [("mutex", "mutex"), ("read", "shared"), ("write", "exclusive")];
/// The last is only there to leave the lock free.
const CALLS: [&str; 4] = ["take", "free", "try", "free"];
const SHOWN: [usize; 3] = [0, 2, 1];

const INTRODUCTION: &str = "# Atomic instructions and barriers

`cargo xtask costs` makes this page. It steps through the machine code of each call on a lock that no
other thread wants, and lists the atomic, ordered and fence instructions that ran. A dash means plain
loads and stores only. The mutexes are `SpinLock` and `Mutex`. Shared and exclusive are the two ways
to hold an `LwLock` and an `RwLock`. [Performance](performance.md#barriers) explains the differences.

On `aarch64`, `std` calls helpers that choose at run time, and is shown as on a CPU with LSE. On `armv6`,
`mcr` is the barrier.
";

#[derive(clap::Args)]
pub struct Args {
    /// [default: all]
    #[arg(value_name = "ROW")]
    rows: Vec<String>,
    #[command(flatten)]
    build: BuildOptions,
}

impl Args {
    pub fn run(self) -> Result<Verdict> {
        let manifest = Project::of_checkout()?.root.join(MANIFEST);
        let project = Project::find(Some(&manifest))?.on_rows(&self.rows)?;
        let workshop = Workshop::open(project, self.build.setup(), Needs::OBJDUMP)?;
        let tables = workshop.each_row(table);
        let mut groups: Vec<(Vec<String>, String)> = Vec::new();
        for (target, table) in workshop.project.targets.iter().zip(tables) {
            let name = format!("`{}`", target.row.name);
            let table = table.with_context(|| target.row.name.to_string())?;
            match groups.iter_mut().find(|(_, known)| *known == table) {
                Some((names, _)) => names.push(name),
                None => groups.push((vec![name], table)),
            }
        }
        let sections =
            groups.iter().map(|(names, table)| format!("\n## {}\n\n{table}", names.join(", ")));
        super::print(&(INTRODUCTION.to_owned() + &String::from_iter(sections)))?;
        Ok(Verdict::Passed)
    }
}

fn table(build: &Build) -> Result<String> {
    let image = build.image(Code::WithStd)?;
    let mut text = "| | lock-core | `std` |\n|---|---|---|\n".to_owned();
    for (hold, title) in HOLDS {
        let costs = |whose| {
            asm_check::costs::of(image, &CALLS.map(|call| format!("{whose}_{hold}_{call}")))
        };
        let (own, std) = (costs("own")?, costs("std")?);
        for index in SHOWN {
            let (own, std) = (cell(&own[index]), cell(&std[index]));
            text += &format!("| {title}, {} | {own} | {std} |\n", CALLS[index]);
        }
    }
    Ok(text)
}

fn cell(instructions: &[String]) -> String {
    match instructions {
        [] => "–".to_owned(),
        some => format!("`{}`", some.join("; ").replace('|', "\\|")),
    }
}
