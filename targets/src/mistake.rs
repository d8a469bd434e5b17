use asm_check::text::did_you_mean;
use serde::de::DeserializeOwned;

/// What is wrong at one place of a TOML file. It reads on from the file's name and a colon.
#[derive(Debug, thiserror::Error)]
#[error("{line}: {message}")]
pub struct Mistake {
    /// From 1.
    pub line: usize,
    /// With the nearest name, if one is not known.
    pub message: String,
}

/// The line, from 1, of the byte at `offset`.
pub fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count()
}

impl Mistake {
    /// One at the byte `offset` of `text`.
    pub fn at(text: &str, offset: usize, message: String) -> Self {
        Self { line: line_at(text, offset), message }
    }

    /// Reads `text`, or says where it goes wrong.
    pub fn parse<T: DeserializeOwned>(text: &str) -> Result<T, Self> {
        toml::from_str(text).map_err(|cause| {
            let offset = cause.span().map_or(0, |span| span.start);
            Self::at(text, offset, with_suggestion(cause.message()))
        })
    }
}

/// serde says "unknown field `a`, expected one of `b`, `c`".
fn with_suggestion(message: &str) -> String {
    let mut quoted = message.split('`').skip(1).step_by(2);
    match quoted.next() {
        Some(given) if message.starts_with("unknown ") => {
            format!("{message}{}", did_you_mean(given, quoted))
        }
        _ => message.to_owned(),
    }
}
