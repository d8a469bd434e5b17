//! Embeds every `<row>/target.toml`, so that a new row needs no Rust.

use std::path::PathBuf;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let mut rows = Vec::new();
    for entry in fs::read_dir(".")? {
        let entry = entry?;
        if let Ok(bytes) = fs::read(entry.path().join("target.toml")) {
            rows.push((entry.file_name(), String::from_utf8_lossy(&bytes).into_owned()));
        }
    }
    rows.sort();
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(out.join("rows.rs"), format!("&{rows:?}"))
}
