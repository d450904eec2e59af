//! `heartland backup`

use super::{jobs, report};
use crate::admin::AdminClient;
use crate::admin::regions::CopyTo;
use crate::host::copy::{Copied, copy_world};
use crate::host::data_folder::DataFolder;
use anyhow::Result;
use indicatif::HumanBytes;
use serde::de::IgnoredAny;
use std::path::{Path, PathBuf};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Write a snapshot of every region that has changed, and wait until they are on disk
    Now,
    /// Copy the whole world as it is at one instant, even while the server runs
    Copy {
        /// A folder that does not exist yet
        #[arg(value_name = "DEST")]
        destination: PathBuf,
    },
}

pub fn run(command: Command, data: &Path) -> Result<()> {
    match (command, AdminClient::if_running(data)?) {
        (Command::Now, Some(server)) => {
            server.post::<IgnoredAny>("/backup/now", &serde_json::json!({}))?;
            report("Every region is saved.");
        }
        (Command::Now, None) => report("No server is running, so there is nothing to save."),
        (Command::Copy { destination }, server) => {
            let destination = std::path::absolute(destination)?;
            let Copied { files, bytes } = match server {
                Some(server) => {
                    let request = CopyTo { destination: destination.clone() };
                    jobs::writing(&destination, || server.post("/backup/copy", &request))?
                }
                None => {
                    let folder = DataFolder::open(data)?;
                    let _lock = folder.lock()?;
                    copy_world(&folder, &destination, || ())?
                }
            };
            let (to, size) = (destination.display(), HumanBytes(bytes));
            report(&format!("Copied the world to {to}: {files} files, {size}."));
        }
    }
    Ok(())
}
