//! `heartland user`

use super::tables::{Output, table, time};
use super::{jobs, report};
use crate::host::data_folder::DataFolder;
use crate::host::jobs::accounts::{self, Add, SetLevel, SetPassword, User};
use crate::services::{BadPassword, Password};
use crate::settings::Settings;
use anyhow::{Context, Result, ensure};
use std::io::{self, Read};
use std::path::Path;

/// Well above the longest password in any encoding.
const MAX_INPUT_BYTES: u64 = 4096;

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the accounts
    List(Output),
    /// Make an account. The first one owns the estate
    Add {
        #[command(flatten)]
        request: Add,
        #[command(flatten)]
        source: Source,
    },
    /// Give an account a new password
    Password {
        #[command(flatten)]
        request: SetPassword,
        #[command(flatten)]
        source: Source,
    },
    /// Change an account's level
    Level(SetLevel),
}

#[derive(clap::Args)]
pub struct Source {
    /// Read the password from standard input instead of asking for it
    #[arg(long)]
    password_stdin: bool,
}

pub fn run(command: Command, data: &Path) -> Result<()> {
    match command {
        Command::List(output) => output
            .print(&jobs::ask(data, "/users", accounts::list)?, |all| {
                table(&["NAME", "ID", "LEVEL", "CREATED"], &[0, 1, 3], all.iter().map(row))
            })?,
        Command::Add { request, source } => {
            request.names()?;
            let request = Add { password: source.password(data)?, ..request };
            match &jobs::run(data, "/users/add", accounts::add, request)?[..] {
                [] => {}
                [one] => report(&format!("Added {} ({}).", one.name, one.id)),
                all @ [first, .., last] => {
                    let (count, first, last) = (all.len(), &first.name, &last.name);
                    report(&format!("Added {count} accounts, {first} to {last}."));
                }
            }
        }
        Command::Password { request, source } => {
            let request = SetPassword { password: source.password(data)?, ..request };
            let user = jobs::run(data, "/users/password", accounts::set_password, request)?;
            report(&format!("Changed the password of {}.", user.name));
        }
        Command::Level(request) => {
            let user = jobs::run(data, "/users/level", accounts::set_level, request)?;
            report(&format!("{} is at level {}.", user.name, user.level));
        }
    }
    Ok(())
}

fn row(user: &User) -> Vec<String> {
    vec![user.name.clone(), user.id.to_string(), user.level.to_string(), time(user.created)]
}

impl Source {
    fn password(&self, data: &Path) -> Result<String> {
        // So that nobody types a password in vain. The job reports a file that cannot be read.
        if let Ok(settings) = Settings::load(&DataFolder::at(data).settings_file()) {
            accounts::check_are_ours(&settings)?;
        }
        if self.password_stdin { read_password(io::stdin()) } else { ask_password() }
    }
}

fn read_password(input: impl Read) -> Result<String> {
    let mut bytes = Vec::new();
    let size = input.take(MAX_INPUT_BYTES).read_to_end(&mut bytes);
    ensure!(
        (size.context("cannot read standard input")? as u64) < MAX_INPUT_BYTES,
        BadPassword::TooLong
    );
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(!malformed, "the password is not in UTF-8");
    let typed = text.trim_end_matches(['\r', '\n']);
    Password::new(typed)?;
    Ok(typed.into())
}

fn ask_password() -> Result<String> {
    let ask = |prompt| {
        rpassword::prompt_password(prompt)
            .context("cannot ask for a password; without a terminal, use --password-stdin")
    };
    let typed = ask("Password: ")?;
    Password::new(&typed)?;
    ensure!(ask("Password again: ")? == typed, "the two passwords differ");
    Ok(typed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_piped_password_loses_its_mark_and_line_ending_only() {
        let utf16: Vec<u8> = "\u{feff}é b \r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
        for input in ["é b ".as_bytes(), "\u{feff}é b \r\n\r\n".as_bytes(), &utf16] {
            assert_eq!(read_password(input).unwrap(), "é b ");
        }
    }

    #[test]
    fn input_that_is_not_one_password_is_refused() {
        let refusal = |input: &mut dyn Read| read_password(input).err().unwrap().to_string();
        assert!(refusal(&mut &b"\n"[..]).contains("empty"));
        assert!(refusal(&mut &b"a\nb\n"[..]).contains("'\\n'"));
        assert!(refusal(&mut &b"caf\xe9"[..]).contains("UTF-8"));
        assert!(refusal(&mut io::repeat(b'a')).contains("at most"));
    }
}
