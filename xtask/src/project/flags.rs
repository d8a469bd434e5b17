//! The compiler flags that a manifest may not give. Each flag is one argument, and no shell sees
//! it; these would make the compiler itself run a program, or write outside the build.

pub fn objection_to_c(flag: &str) -> Option<&'static str> {
    let name = flag.trim_start_matches('-');
    let is_only_text = ["-D", "-U", "-I"].iter().any(|start| flag.starts_with(start));
    let names_a_program = ["wrapper", "spec", "pref", "B"].iter().any(|it| name.starts_with(it))
        || ["-fplugin", "-plugin", ",@", "compare-debug"].iter().any(|part| flag.contains(part));
    if flag.starts_with('-') && !is_only_text && names_a_program {
        Some("would make the compiler run another program")
    } else if ["-o", "--out", "-M", "-Wp,-M"].iter().any(|start| flag.starts_with(start)) {
        Some("names an output, which is for the matrix to choose")
    } else {
        objection(flag)
    }
}

pub fn objection_to_rust(flag: &str) -> Option<&'static str> {
    let (name, cargos) = (flag.replace('_', "-"), ["--features", "--all-features", "--release"]);
    let programs = ["linker", "link-arg", "pre-link-arg", "codegen-backend", "llvm-plugins"];
    let option = ["-C", "-Z", "--codegen="].iter().find_map(|start| name.strip_prefix(start));
    if programs.iter().any(|it| option.unwrap_or(&name).trim_start().starts_with(it)) {
        Some("would make the compiler run another program")
    } else if flag.len() > 2 && ["-g", "-O", "-v", "-h", "-V"].iter().any(|it| flag.starts_with(it))
    {
        Some("joins several flags; give each apart")
    } else if cargos.iter().any(|it| flag.starts_with(it)) {
        Some("is cargo's, and these are rustc's; there is a `features` key")
    } else {
        objection(flag)
    }
}

fn objection(flag: &str) -> Option<&'static str> {
    if flag.starts_with('@') {
        Some("reads more flags from a file; give them here")
    } else {
        (flag.is_empty() || flag.contains(char::is_control)).then_some("is not one flag")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_runs_a_program_or_writes_elsewhere_is_refused() {
        for flag in [
            "-wrapper",
            "-fplugin=a.so",
            "-Wp,-fplugin=a",
            "--specs=a",
            "-B.",
            "@a",
            "-oa",
            "-MF",
            "-fcompare-debug=-B.",
        ] {
            assert!(objection_to_c(flag).is_some(), "{flag}");
        }
        for flag in ["-O2", "-DX=$(id)", "-Imy-plugin", "-include", "Base.h", "-pthread"] {
            assert_eq!(objection_to_c(flag), None, "{flag}");
        }
        for flag in [
            "-Clinker=sh",
            "linker=sh",
            "-Clink_args=x",
            "--cfg=a\x1f-Clinker=sh",
            "@a",
            "-gClinker=sh",
        ] {
            assert!(objection_to_rust(flag).is_some(), "{flag}");
        }
        for flag in ["--cfg=linker", "-Ctarget-feature=+lse", "-C", "opt-level=1"] {
            assert_eq!(objection_to_rust(flag), None, "{flag}");
        }
    }
}
