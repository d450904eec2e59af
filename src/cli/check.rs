//! `heartland check`

use super::print;
use super::tables::plain;
use crate::host::check::check;
use crate::host::data_folder::DataFolder;
use anyhow::{Result, ensure};
use std::path::Path;

#[derive(clap::Args)]
pub struct Args {
    /// Print the findings as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, data: &Path) -> Result<()> {
    let findings = check(&DataFolder::at(data));
    let [errors, warnings] = [(&findings.errors, "error"), (&findings.warnings, "warning")];
    let count = |(list, kind): (&Vec<_>, &str)| match list.len() {
        1 => format!("1 {kind}"),
        many => format!("{many} {kind}s"),
    };
    let summary = format!("{} has {} and {}", data.display(), count(errors), count(warnings));
    if args.json {
        print(&serde_json::to_string_pretty(&findings)?)?;
    } else {
        for (list, kind) in [errors, warnings] {
            for finding in list {
                let [place, message, fix] =
                    [&finding.place().to_string(), &finding.message, &finding.fix]
                        .map(|it| plain(it));
                print(&format!("{kind}: {place}: {message}\n  fix: {fix}"))?;
            }
        }
    }
    ensure!(findings.errors.is_empty(), summary);
    if args.json { Ok(()) } else { print(&summary) }
}
