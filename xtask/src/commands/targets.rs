use anyhow::Result;
use lock_targets::Row;

use crate::render::{markdown, terminal};
use crate::results::Verdict;
use crate::{checkout, files};

#[derive(clap::Args)]
pub struct Args {
    /// Print an array with one object per row: its name, and its target.toml
    #[arg(long)]
    json: bool,
    /// Print the table that docs/targets.md holds
    #[arg(long, conflicts_with = "json")]
    markdown: bool,
}

impl Args {
    pub fn run(self) -> Result<Verdict> {
        let rows = checkout::rows_anywhere()?;
        let text = if self.json {
            files::json(&rows)?
        } else if self.markdown {
            markdown::table(&cells(&rows))
        } else {
            terminal::table(&cells(&rows))
        };
        super::print(&text)?;
        Ok(Verdict::Passed)
    }
}

fn cells(rows: &[Row]) -> Vec<Vec<String>> {
    let heading = ["row", "triple", "backend", "oldest CPU", "emulated CPU", "memory model"];
    let line = |row: &Row| {
        let emulated = Vec::from_iter(row.cpu.emulated.iter().map(|cpu| &**cpu)).join(", ");
        vec![
            row.name.to_string(),
            row.triple.to_string(),
            row.backend.to_string(),
            row.cpu.oldest.clone(),
            if emulated.is_empty() { "default".to_owned() } else { emulated },
            row.memory_model.map_or("pending".to_owned(), |model| model.to_string()),
        ]
    };
    [heading.map(str::to_owned).to_vec()].into_iter().chain(rows.iter().map(line)).collect()
}
