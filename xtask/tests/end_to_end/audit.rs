//! `audit`, on what C compilers emit and on each row's C library.

use std::fs;
use std::path::Path;
use std::process::Command;

use lock_targets::Row;

use crate::scratch::{Run, Scratch};

/// The first attempt and the wait loop acquire separately, so that either can be wrong alone.
const SOURCE: &str = "
    extern int sched_yield(void);
    void lock(int *word) {
        if (!__atomic_exchange_n(word, 1, __ATOMIC_ACQUIRE)) return;
        do {
            while (__atomic_load_n(word, __ATOMIC_RELAXED)) sched_yield();
        } while (__atomic_exchange_n(word, 1, WAITED));
    }
    void unlock(int *word) { __atomic_store_n(word, 0, RELEASED); }";

const SYMBOLS: &str = "--lock lock --unlock unlock";

fn row(name: &str) -> Row {
    lock_targets::built_in().unwrap().into_iter().find(|row| *row.name == *name).unwrap()
}

/// Builds the file `out`, with these orderings after a wait and in `unlock`.
fn compile(scratch: &Scratch, row: &Row, options: &str, [waited, released]: [&str; 2]) {
    fs::write(scratch.path("lock.c"), SOURCE).unwrap();
    let mut gcc = Command::new(format!("{}-gcc", row.tools.gnu_triple));
    gcc.current_dir(scratch.path("")).args(options.split(' ')).args(["lock.c", "-o", "out"]);
    gcc.args([format!("-DWAITED=__ATOMIC_{waited}"), format!("-DRELEASED=__ATOMIC_{released}")]);
    Run::of(&mut gcc).expect(0, &[]);
}

#[test]
#[ignore = "needs the cross tools"]
fn a_c_lock_is_judged_on_its_wait_loop_and_its_release() {
    let scratch = Scratch::new();
    for name in ["aarch64", "armv7", "mips", "mips64el", "powerpc64", "riscv64"] {
        for options in ["-O0 -c", "-O2 -c", "-O2 -fPIC -shared"] {
            for (orderings, code, verdict) in [
                (["ACQUIRE", "RELEASE"], 0, "sound, within"),
                (["RELAXED", "RELEASE"], 1, "Missing: "),
                (["ACQUIRE", "RELAXED"], 1, "Missing: "),
            ] {
                println!("{name} {options} {orderings:?}");
                compile(&scratch, &row(name), options, orderings);
                let run = scratch.run(&format!("audit out --target {name} {SYMBOLS}"));
                run.expect(code, &[verdict]);
            }
        }
    }
}

#[test]
#[ignore = "needs the cross tools"]
fn an_instruction_that_the_oldest_cpu_lacks_breaks_a_rule() {
    let scratch = Scratch::new();
    compile(&scratch, &row("aarch64"), "-O2 -c -march=armv8.1-a", ["ACQUIRE", "RELEASE"]);
    scratch.run(&format!("audit out --target aarch64-lse {SYMBOLS}")).expect(0, &[]);
    scratch.run(&format!("audit out --target aarch64 {SYMBOLS}")).expect(1, &["swpa", "LSE"]);
}

#[test]
#[ignore = "needs the cross tools"]
fn a_file_that_cannot_be_judged_gets_one_line() {
    let scratch = Scratch::new();
    compile(&scratch, &row("aarch64"), "-O2 -c", ["ACQUIRE", "RELEASE"]);
    fs::write(scratch.path("short"), &fs::read(scratch.path("out")).unwrap()[..300]).unwrap();
    for (arguments, cause) in [
        ("out --target mips --lock lock", "for another architecture than mips"),
        ("lock.c --target aarch64 --lock lock", "is not an ELF"),
        ("short --target aarch64 --lock lock", "is cut short"),
        ("absent --target aarch64 --lock lock", "cannot read absent"),
        ("out --target aarch64 --lock lok", "did you mean `lock`?"),
    ] {
        let run = scratch.run(&format!("audit {arguments} --unlock unlock")).expect(2, &[cause]);
        assert_eq!(run.stderr.lines().count(), 1, "{}", run.stderr);
    }
}

#[test]
#[ignore = "needs the cross tools"]
fn glibc_gets_a_verdict_on_every_row() {
    let scratch = Scratch::new();
    for row in lock_targets::built_in().unwrap() {
        let triple = &row.tools.gnu_triple;
        let places = [format!("/usr/{triple}/lib/libc.so.6"), format!("/lib/{triple}/libc.so.6")];
        let library = places.iter().find(|place| Path::new(place).exists()).unwrap();
        let (name, free) = (&row.name, u8::from(*row.backend == *"x86"));
        let run = scratch.run(&format!(
            "audit {library} --target {name} --free {free} --lock pthread_spin_lock \
             --try-lock pthread_spin_trylock --success 0 --unlock pthread_spin_unlock"
        ));
        // Built by GCC 12 or older, it has this fault: see docs/audit.md.
        if **name == *"riscv64" && run.stdout.contains("sc.w.aq") {
            run.expect(1, &["Missing: "]);
        } else {
            run.expect(0, &["sound, within"]);
        }
    }
}
