//! What only 32-bit Arm has, and generated C seldom reaches.

mod blocks;
mod rules;

use crate::driver::{Call, Driver};
use crate::failures::Failures;
use crate::random::Random;
use crate::rows;
use crate::tools::{Bench, Target};

const CALLS: usize = 16;

/// The row with this name, unless `ROWS` leaves it out. Its emulated CPU has every instruction.
fn target(name: &str) -> Option<Target> {
    let mut row = rows::chosen().into_iter().find(|row| &*row.name == name)?;
    row.cpu.emulated = vec!["cortex-a15".to_owned().try_into().unwrap()];
    Some(Target::plain(row))
}

/// Builds `file` in each of these ways, and calls every function whose name starts with `form_`.
fn compare_with_qemu(row: &str, (file, source): (&str, &str), builds: &[&str]) {
    let Some(target) = target(row) else { return };
    let test = format!("arm-{file}");
    let failures =
        rows::in_parallel(&Vec::from_iter(builds.iter().enumerate()), |(index, flags)| {
            Failures::of(flags, |failures| {
                let bench = Bench::new(&test, &target, &index.to_string());
                bench.write(file, source);
                bench.gcc(&format!("{flags} -Wa,--noexecstack -c {file} -o forms.o"))?;
                let driver = Driver::compile(&bench, &calls(&bench.run("nm", "-j forms.o")?))?;
                bench.gcc("-no-pie driver.o forms.o -o program")?;
                let image = bench.load(&["forms.o"])?;
                for difference in driver.compare("program", &image, flags, failures)?.wrong {
                    failures.add(format!("{flags}: wrong results"), difference.to_string());
                }
                Ok(())
            })
        });
    Failures::from_iter(failures).assert_none(&test);
}

fn calls(symbols: &str) -> Vec<Call> {
    let mut random = Random::seeded();
    let mut calls = Vec::new();
    for function in symbols.lines().filter(|name| name.starts_with("form_")) {
        for _ in 0..CALLS {
            let argument = |()| if random.one_in(3) { random.word() } else { random.edge() };
            calls.push(Call { function: function.to_owned(), arguments: [(); 3].map(argument) });
        }
    }
    assert!(!calls.is_empty(), "there is nothing to call");
    calls
}

#[test]
#[ignore = "needs the cross tools"]
fn each_arm_instruction_does_what_it_does_under_qemu() {
    let builds =
        ["-marm -Wa,--defsym,THUMB=0", "-Wa,-mthumb,-mimplicit-it=always,--defsym,THUMB=1"];
    compare_with_qemu("armv7", ("forms.s", include_str!("forms.s")), &builds);
}

#[test]
#[ignore = "needs the cross tools"]
fn arm_and_thumb_code_reach_each_other_as_when_linked() {
    compare_with_qemu("armv7", ("interworking.s", include_str!("interworking.s")), &["-marm"]);
}

#[test]
#[ignore = "needs the cross tools"]
fn arm_stand_ins_give_what_libgcc_and_the_kernel_give() {
    let builds = ["-march=armv5te -marm -O2 -w", "-march=armv5te -mthumb -Os -w"];
    compare_with_qemu("armv6", ("helpers.c", include_str!("helpers.c")), &builds);
}
