//! The server's log: one line on standard error for each event, whatever the event holds.

use std::backtrace::{Backtrace, BacktraceStatus};
use std::fmt;
use std::panic::PanicHookInfo;
use tracing::field::Field;
use tracing_subscriber::field::MakeExt;
use tracing_subscriber::fmt::format::{Writer, debug_fn};

#[derive(clap::Args)]
#[group(id = "logging")]
pub struct Args {
    /// How the log is written to standard error
    #[arg(long, value_name = "FORMAT", default_value = "text", ignore_case = true)]
    log_format: Format,
    /// The least that is logged
    #[arg(long, value_name = "LEVEL", default_value = "info", ignore_case = true)]
    log_level: Level,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Level {
    Error,
    Warn,
    Info,
    Debug,
}

impl Args {
    pub fn start(&self) {
        let level = match self.log_level {
            Level::Error => tracing::Level::ERROR,
            Level::Warn => tracing::Level::WARN,
            Level::Info => tracing::Level::INFO,
            Level::Debug => tracing::Level::DEBUG,
        };
        // It reports its own failures with a macro that panics once standard error is closed.
        let log = tracing_subscriber::fmt().with_writer(std::io::stderr).log_internal_errors(false);
        let log = log.with_max_level(level);
        match self.log_format {
            Format::Text => log.fmt_fields(debug_fn(write_field).delimited(" ")).init(),
            Format::Json => log.json().flatten_event(true).init(),
        }
        std::panic::set_hook(Box::new(log_panic));
    }
}

/// An error may quote what a peer sent, so nothing in a field may end the line or steer a terminal.
fn write_field(out: &mut Writer, field: &Field, value: &dyn fmt::Debug) -> fmt::Result {
    if field.name() != "message" {
        write!(out, "{field}=")?;
    }
    out.write_str(&crate::admin::text::plain(&format!("{value:?}")))
}

fn log_panic(panic: &PanicHookInfo) {
    let (thread, backtrace) = (std::thread::current(), Backtrace::capture());
    let is_captured = backtrace.status() == BacktraceStatus::Captured;
    tracing::error!(
        thread = thread.name(),
        at = panic.location().map(ToString::to_string),
        cause = panic.payload_as_str(),
        backtrace = is_captured.then(|| backtrace.to_string()),
        "panicked"
    );
}
