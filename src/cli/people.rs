//! `heartland who`, `kick`, `alert`, `ban`, `unban`, `bans` and `logins`

use super::tables::{Output, table, time};
use super::{jobs, print, report};
use crate::admin::AdminClient;
use crate::host::jobs::bans::{self, Unban};
use crate::host::jobs::people::{Alert, Alerted, Kicked, Logins, PutOut, Visitor};
use crate::services::Ban;
use anyhow::Result;
use std::path::Path;

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the people who are in the running server's regions
    Who(Output),
    /// Log somebody out
    Kick(PutOut),
    /// Show a message to everybody
    Alert(Alert),
    /// Keep somebody out of every region, and log them out
    Ban(PutOut),
    /// Lift a ban
    Unban(Unban),
    /// List the bans
    Bans(Output),
    /// Turn the running server's logins on or off, or show which they are
    Logins { switch: Option<Switch> },
}

#[derive(clap::ValueEnum, Clone, Copy, PartialEq)]
pub enum Switch {
    On,
    Off,
}

pub fn run(command: Command, data: &Path) -> Result<()> {
    let server = AdminClient::new(data);
    match command {
        Command::Who(output) => {
            let header = ["NAME", "ID", "REGION", "POSITION", "VIEWER", "ADDRESS", "SINCE"];
            output.print(&server.get::<Vec<Visitor>>("/people")?, |all| {
                table(&header, &[0, 1, 2, 3, 4, 5, 6], all.iter().map(visitor_row))
            })?;
        }
        Command::Kick(request) => {
            let kicked: Kicked = server.post("/people/kick", &request)?;
            report(&format!("Logged {} out.", kicked.name));
        }
        Command::Alert(request) => match server.post("/people/alert", &request)? {
            Alerted { people: 1 } => report("Told 1 person."),
            Alerted { people } => report(&format!("Told {people} people.")),
        },
        Command::Ban(request) => {
            let ban = jobs::run(data, "/bans/add", bans::add, request)?;
            report(&format!("Banned {} ({}).", ban.name, ban.id));
        }
        Command::Unban(request) => {
            let ban = jobs::run(data, "/bans/remove", bans::remove, request)?;
            report(&format!("{} is no longer banned.", ban.name));
        }
        Command::Bans(output) => output.print(&jobs::ask(data, "/bans", bans::list)?, |all| {
            table(&["NAME", "ID", "SINCE", "MESSAGE"], &[0, 1, 2, 3], all.iter().map(ban_row))
        })?,
        Command::Logins { switch: None } => print(describe(server.get("/logins")?))?,
        Command::Logins { switch: Some(switch) } => {
            report(describe(server.post("/logins", &Logins { on: switch == Switch::On })?));
        }
    }
    Ok(())
}

fn visitor_row(it: &Visitor) -> Vec<String> {
    let position = it.position.map(|at| format!("{:.0},{:.0},{:.0}", at.x, at.y, at.z));
    vec![
        it.name.clone(),
        it.id.to_string(),
        it.region.clone(),
        position.unwrap_or_else(|| "-".into()),
        it.viewer.clone(),
        it.address.to_string(),
        time(it.since.into()),
    ]
}

fn ban_row(ban: &Ban) -> Vec<String> {
    let message = ban.message.clone().unwrap_or_default();
    vec![ban.name.clone(), ban.id.to_string(), time(ban.since.into()), message]
}

fn describe(logins: Logins) -> &'static str {
    match logins.on {
        true => "Logins are on.",
        false => "Logins are off, except for gods and for the estate's owner and managers.",
    }
}
