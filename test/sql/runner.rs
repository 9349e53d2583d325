//! Runs every `.test` file under `test/sql` through the stock DuckDB shell, with the extension loaded.
//!
//! Each file gets a shell of its own in an empty scratch folder, so it may write files by relative paths.

use std::io::{self, BufRead, BufReader, PipeReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use libtest_mimic::{Arguments, Failed, Trial};
use sqllogictest::{DB, DBOutput, DefaultColumnType, Runner};

const REPOSITORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
/// Printed after each statement, so that we know its output is over.
const END: &str = "-- end of output --";
/// What the shell puts between values and after each row. No error message has either.
const SEPARATOR: &str = "\x1f";
const ROW_END: char = '\x1e';

struct Shell {
    process: Child,
    /// Standard output and standard error, in the order written.
    output: BufReader<PipeReader>,
}

impl Shell {
    fn start(folder: &Path) -> io::Result<Self> {
        let (output, sink) = io::pipe()?;
        let process = Command::new(format!("{REPOSITORY}/build/venv/bin/duckdb-shell"))
            .args([
                "-unsigned",
                "-no-init",
                "-no-agent",
                "-batch",
                "-list",
                "-noheader",
                "-nullvalue",
                "NULL",
            ])
            .args(["-separator", SEPARATOR, "-newline", &format!("{ROW_END}\n"), "-cmd", ".bail off"])
            .current_dir(folder)
            .stdin(Stdio::piped())
            .stdout(sink.try_clone()?)
            .stderr(sink)
            .spawn()?;
        let mut shell = Self { process, output: BufReader::new(output) };
        let build = std::env::var("HARVEST_BUILD").unwrap_or_else(|_| "release".to_owned());
        let extension = format!("{REPOSITORY}/build/{build}/harvest.duckdb_extension");
        shell.run(&format!("LOAD '{}'", extension.replace('\'', "''")))?;
        Ok(shell)
    }
}

impl DB for Shell {
    type Error = io::Error;
    type ColumnType = DefaultColumnType;

    fn run(&mut self, sql: &str) -> io::Result<DBOutput<DefaultColumnType>> {
        writeln!(self.process.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?, "{sql}\n;\n.print {END}")?;
        let mut text = String::new();
        while !text.ends_with(&format!("{END}\n")) {
            if self.output.read_line(&mut text)? == 0 {
                panic!("the shell died: {text}");
            }
        }
        let mut rows: Vec<_> = text[..text.len() - END.len() - 1].split(&format!("{ROW_END}\n")).collect();
        // Whatever follows the last row is an error message.
        if let Some(error) = rows.pop().filter(|rest| !rest.trim().is_empty()) {
            return Err(io::Error::other(error.trim()));
        }
        let cell = |value: &str| if value.is_empty() { "(empty)".to_owned() } else { value.to_owned() };
        let rows = rows.iter().map(|row| row.split(SEPARATOR).map(cell).collect()).collect();
        Ok(DBOutput::Rows { types: Vec::new(), rows })
    }
}

impl Drop for Shell {
    fn drop(&mut self) {
        // Waiting closes its input first, which ends it.
        let _ = self.process.wait();
    }
}

fn run_file(path: &Path) -> Result<(), Failed> {
    let scratch = tempfile::tempdir()?;
    let mut runner = Runner::new(|| std::future::ready(Shell::start(scratch.path())));
    Ok(runner.run_file(path).map_err(|error| error.display(false).to_string())?)
}

fn test_files(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in folder.read_dir()? {
        let path = entry?.path();
        if path.is_dir() {
            files.extend(test_files(&path)?);
        } else if path.extension().is_some_and(|extension| extension == "test") {
            files.push(path);
        }
    }
    files.sort();
    Ok(files)
}

fn main() -> io::Result<()> {
    let root = Path::new(REPOSITORY).join("test/sql");
    let trials = test_files(&root)?.into_iter().map(|path| {
        let name = path.strip_prefix(&root).unwrap_or(&path).display().to_string();
        Trial::test(name, move || run_file(&path))
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit()
}
