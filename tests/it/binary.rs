//! Runs the real `heartland` command on a temporary world.

use heartland::host::status::ServerStatus;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use tempfile::{NamedTempFile, TempDir};

/// Keeps the world, and whatever else the command writes, in one temporary folder.
pub struct World(TempDir);

/// What a command wrote: standard output if it succeeded, standard error if it was refused.
pub type Outcome<T = String> = Result<T, String>;

impl Default for World {
    fn default() -> Self {
        Self(tempfile::tempdir().unwrap())
    }
}

impl World {
    pub fn with_regions(ini: &str) -> Self {
        let world = Self::default();
        fs::create_dir_all(world.path("Regions")).unwrap();
        fs::write(world.path("Regions/Regions.ini"), ini).unwrap();
        world
    }

    pub fn path(&self, within: &str) -> PathBuf {
        self.0.path().join("world").join(within)
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_heartland"));
        command.args(args).arg("--data").arg(self.path("")).env("TMPDIR", self.0.path());
        command.stdin(Stdio::null());
        command
    }

    pub fn run(&self, args: &[&str]) -> Outcome {
        outcome(&mut self.command(args))
    }

    pub fn add_user(&self, name_and_flags: &[&str], password: &str) -> Outcome {
        self.run_with_input(
            &[&["user", "add", "--password-stdin"], name_and_flags].concat(),
            password,
        )
    }

    pub fn run_with_input(&self, args: &[&str], text: &str) -> Outcome {
        let mut input = NamedTempFile::new_in(self.0.path()).unwrap();
        input.write_all(text.as_bytes()).unwrap();
        outcome(self.command(args).stdin(input.reopen().unwrap()))
    }

    pub fn serve(&self) -> Outcome<Running> {
        self.serve_on(0, 0)
    }

    pub fn serve_on(&self, port: u16, admin_port: u16) -> Outcome<Running> {
        self.serve_with(&[&format!("--port={port}"), &format!("--admin-port={admin_port}")])
    }

    /// Returns once the server is ready or has ended.
    pub fn serve_with(&self, flags: &[&str]) -> Outcome<Running> {
        let (log, log_file) = NamedTempFile::new_in(self.0.path()).unwrap().keep().unwrap();
        let mut command = self.command(&[&["serve"], flags].concat());
        command.stdout(Stdio::piped()).stderr::<File>(log);
        let child = command.spawn().unwrap();
        let mut running = Running { child, printed: String::new(), log_file };
        for line in BufReader::new(running.child.stdout.take().unwrap()).lines() {
            let line = line.unwrap();
            running.printed += &format!("{line}\n");
            if line.starts_with("ready") {
                return Ok(running);
            }
        }
        let status = running.child.wait().unwrap();
        Err(refusal(status, fs::read(&running.log_file).unwrap()))
    }
}

fn outcome(command: &mut Command) -> Outcome {
    let output = command.output().unwrap();
    if output.status.success() {
        Ok(String::from_utf8(output.stdout).unwrap())
    } else {
        Err(refusal(output.status, output.stderr))
    }
}

fn refusal(status: ExitStatus, stderr: Vec<u8>) -> String {
    let message = String::from_utf8(stderr).unwrap();
    assert!(matches!(status.code(), Some(1 | 2)), "{status} is no orderly refusal: {message}");
    message
}

/// A server that is ready. Dropping it kills it.
#[derive(Debug)]
pub struct Running {
    child: Child,
    /// Its standard output, up to the `ready` line.
    pub printed: String,
    /// Its standard error.
    pub log_file: PathBuf,
}

impl Running {
    /// The rest of the printed line that starts with `label`.
    pub fn shown(&self, label: &str) -> Option<&str> {
        self.printed.lines().find_map(|line| line.trim().strip_prefix(label)).map(str::trim)
    }

    pub fn admin_address(&self) -> SocketAddr {
        let (_, admin) = self.shown("ready").unwrap().split_once(" admin http://").unwrap();
        admin.trim_end_matches('/').parse().unwrap()
    }

    pub fn status(&self) -> ServerStatus {
        let mut reply =
            ureq::get(format!("http://{}/status", self.admin_address())).call().unwrap();
        serde_json::from_reader(reply.body_mut().as_reader()).unwrap()
    }

    /// Sends a signal, such as `TERM`, and waits for the end.
    pub fn stop(mut self, signal: &str) -> ExitStatus {
        let kill = format!("kill -{signal} {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        self.child.wait().unwrap()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
