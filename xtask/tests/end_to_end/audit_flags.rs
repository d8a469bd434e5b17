//! `audit`, given flags that make no sense. Each is refused before the file is read.

use crate::scratch::Scratch;

const LOCK: &str = "--lock take --unlock give";

#[track_caller]
fn refused(scratch: &Scratch, flags: &str, phrases: &[&str]) {
    let run = scratch.run(&format!("audit absent.o --target x86_64 --no-install {flags}"));
    let run = run.expect(2, &[]);
    // The usage that follows names every flag that was given.
    let error = run.stderr.split("Usage:").next().unwrap();
    assert!(phrases.iter().all(|phrase| error.contains(phrase)), "{flags}: {error}");
    assert_eq!(run.stdout, "", "{flags}");
}

#[test]
fn a_bad_value_is_named_with_what_it_may_be() {
    let scratch = Scratch::new();
    for (flags, phrases) in [
        ("--size 0", ["--size", "0 is not in 1..=32768"]),
        ("--size 32769", ["--size", "is not in 1..=32768"]),
        ("--size four", ["--size", "invalid value 'four'"]),
        ("--align 0", ["--align", "not a power of two"]),
        ("--align 12", ["--align", "not a power of two"]),
        ("--align 65536", ["--align", "up to 32768"]),
        ("--node 0", ["--node", "0 is not in 1..=32768"]),
        ("--threads 1", ["--threads", "1 is not in 2..=7"]),
        ("--threads 8", ["--threads", "8 is not in 2..=7"]),
        ("--atomic add32", ["--atomic", "not a kind, `=` and a symbol"]),
        ("--atomic fetch-mul=it", ["`fetch-mul` is none of", "fetch-add"]),
        ("--atomic exchange=it --order seq-cst", ["--order", "full, acq-rel, acquire"]),
    ] {
        refused(&scratch, &format!("{LOCK} {flags}"), &phrases);
    }
    refused(&scratch, "--program", &["a value is required for '--program"]);
}

#[test]
fn a_flag_that_means_nothing_alone_names_what_it_needs() {
    let scratch = Scratch::new();
    for (flags, needed) in [
        (format!("{LOCK} --read-lock share"), "--read-unlock"),
        (format!("{LOCK} --read-unlock unshare"), "--read-lock"),
        (format!("{LOCK} --init-node prepare"), "--node"),
        (format!("{LOCK} --order acquire"), "--atomic"),
        ("--read-lock share --read-unlock unshare".to_owned(), "--lock"),
        ("--init init".to_owned(), "--lock"),
        ("--node 8".to_owned(), "--lock"),
        ("--program main --threads 2".to_owned(), "--lock"),
        ("--size 4".to_owned(), "--atomic"),
        ("--align 4".to_owned(), "--atomic"),
    ] {
        refused(&scratch, &flags, &["required arguments were not provided", needed]);
    }
}
