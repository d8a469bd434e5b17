//! Builds C and assembly with the row's GCC.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use tempfile::TempDir;
use xshell::{Cmd, cmd};

use super::{Code, Failure, Test, TestRun, file, get_or_try, sources};
use crate::project::{Project, Target};
use crate::tools::{Cpu, Job, Mount, Output, Toolbox, git, shell};

/// What may come before a path in one flag.
const PATH_OPTIONS: [&str; 7] = ["-I", "-L", "-isystem", "-iquote", "-idirafter", "-include", ""];

pub struct Compiler<'a> {
    project: &'a Project,
    target: &'a Target,
    toolbox: Toolbox,
    pub sources: &'a [PathBuf],
    tests: &'a [PathBuf],
    scratch: OnceCell<(TempDir, Mount)>,
    objects: OnceCell<Vec<PathBuf>>,
    programs: OnceCell<Vec<PathBuf>>,
}

impl<'a> Compiler<'a> {
    pub fn new(
        project: &'a Project,
        target: &'a Target,
        toolbox: Toolbox,
        sources: &'a [PathBuf],
        tests: &'a [PathBuf],
    ) -> Self {
        let (scratch, objects, programs) = Default::default();
        Self { project, target, toolbox, sources, tests, scratch, objects, programs }
    }

    pub fn objects(&self, code: Code) -> Result<Vec<Vec<u8>>> {
        let objects = match code {
            Code::Debug => &self.compile("debug", Some("-O0"))?,
            _ => self.optimised()?,
        };
        if let [only] = &objects[..] {
            return Ok(vec![file::read(only)?]);
        }
        // The linker settles which weak definition stands, and refuses two strong ones.
        let (gcc, own) = (self.toolbox.gnu("gcc"), &self.target.row.c_flags);
        let whole = &self.scratch()?.path.join("whole.o");
        self.run(cmd!(shell(), "{gcc} -r -nostdlib {own...} {objects...} -o {whole}"))?;
        Ok(vec![file::read(whole)?])
    }

    pub fn tests(&self) -> Result<Vec<Test>> {
        self.programs()?;
        let test = |path: &PathBuf| Test { name: path.display().to_string(), has_harness: false };
        Ok(self.tests.iter().map(test).collect())
    }

    pub fn run_test(
        &self,
        index: usize,
        cpu: Cpu,
        run: TestRun,
        variables: &[(String, String)],
    ) -> Result<Output> {
        let job = self.toolbox.launch(cpu, &self.programs()?[index], &[]).envs(variables);
        self.toolbox.wrap(job.time_limit(run.timeout), &[self.scratch()?.clone()])?.run()
    }

    fn scratch(&self) -> Result<&Mount> {
        let made =
            get_or_try(&self.scratch, || self.toolbox.prepare().and_then(|()| Toolbox::scratch()));
        Ok(&made?.1)
    }

    fn optimised(&self) -> Result<&Vec<PathBuf>> {
        get_or_try(&self.objects, || self.compile("optimised", None))
    }

    fn compile(&self, kind: &str, last_flag: Option<&str>) -> Result<Vec<PathBuf>> {
        let (gcc, own, flags) =
            (self.toolbox.gnu("gcc"), &self.target.row.c_flags, &self.target.flags);
        let one = |(index, source): (usize, &PathBuf)| {
            let (object, source) =
                (self.scratch()?.path.join(format!("{kind}-{index}.o")), operand(source));
            // With LTO, an object holds no machine code. In a section of its own, a function has
            // no padding that depends on the next.
            self.run(cmd!(
                shell(),
                "{gcc} -c {source} -o {object} {own...} -g -ffunction-sections {flags...}
                 -fno-lto {last_flag...}"
            ))?;
            Ok(object)
        };
        self.sources.iter().enumerate().map(one).collect()
    }

    fn programs(&self) -> Result<&Vec<PathBuf>> {
        get_or_try(&self.programs, || {
            if self.tests.is_empty() {
                return Ok(Vec::new());
            }
            // From an archive, a test takes only what it lacks: it may include a source itself.
            let (folder, objects) = (&self.scratch()?.path, self.optimised()?);
            let (archive, ar) = (folder.join("sources.a"), self.toolbox.gnu("ar"));
            self.run(cmd!(shell(), "{ar} rcs {archive} {objects...}"))?;
            let (gcc, own, flags) =
                (self.toolbox.gnu("gcc"), &self.target.row.c_flags, &self.target.flags);
            let link = |(index, test): (usize, &PathBuf)| {
                let (program, test) = (folder.join(format!("test-{index}")), operand(test));
                // A test with no assertions would pass whatever happened.
                self.run(cmd!(
                    shell(),
                    "{gcc} {test} {archive} -o {program} -pthread {own...} {flags...} -UNDEBUG"
                ))?;
                Ok(program)
            };
            self.tests.iter().enumerate().map(link).collect()
        })
    }

    fn run(&self, command: Cmd) -> Result<()> {
        let job = Job::new(command).in_folder(&self.project.root);
        let program = job.command().get_program().display().to_string();
        let mounts = Vec::from_iter(self.inputs().chain([self.scratch()?.clone()]));
        let Output { status, stderr, .. } = self.toolbox.wrap(job, &mounts)?.run()?;
        match status.and_then(|status| status.code()) {
            Some(0) => Ok(()),
            // GCC's own statuses. Those of a container engine, and of a signal, are higher.
            Some(1..=4) if !stderr.contains("No space left on device") => {
                let names = sources::Names::new(self.project);
                let mut errors = stderr.lines().filter(|it| it.to_lowercase().contains("error: "));
                bail!(Failure::to_build(&stderr, errors.find_map(|line| names.first_in(line))))
            }
            _ => bail!("{program} could not run\n{}", stderr.trim_end()),
        }
    }

    /// The folders that a container must see: the repository, and those that the manifest names.
    fn inputs(&self) -> impl Iterator<Item = Mount> {
        let root = self.project.root.as_path();
        let in_flag = |flag: &'a String| PATH_OPTIONS.iter().find_map(|it| flag.strip_prefix(it));
        let named = self.target.flags.iter().filter_map(in_flag).map(Path::new);
        let files = self.sources.iter().chain(self.tests).map(PathBuf::as_path);
        let all = named.chain(files).chain([root]).chain(git::work_tree(root));
        let folders: BTreeSet<_> =
            (all.filter_map(|path| root.join(path).canonicalize().ok()))
                .map(|path| {
                    if path.is_dir() {
                        path
                    } else {
                        path.with_file_name("").components().collect()
                    }
                })
                // They would hide the image's own tools and headers.
                .filter(|folder| {
                    ["/usr/include", "/usr/lib"].iter().all(|it| !Path::new(it).starts_with(folder))
                })
                .collect();
        let is_outermost =
            |it: &&PathBuf| it.ancestors().skip(1).all(|outer| !folders.contains(outer));
        let outermost = Vec::from_iter(folders.iter().filter(is_outermost).cloned());
        outermost.into_iter().map(|path| Mount { path, is_writable: false })
    }
}

/// `path`, such that GCC cannot take it for an option or a file of options.
fn operand(path: &Path) -> PathBuf {
    let is_plain = !path.to_string_lossy().starts_with(['-', '@']);
    if is_plain { path.to_owned() } else { Path::new(".").join(path) }
}
