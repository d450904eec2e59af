//! `heartland user add`

use super::report;
use crate::host::data_folder::DataFolder;
use crate::services::{AvatarName, BadName, BadPassword, Password, embedded};
use crate::settings::Settings;
use anyhow::{Context, Result, ensure};
use std::io::{self, Read};
use std::path::Path;

const MAX_COUNT: i64 = 100_000;
/// Well above the longest password in any encoding.
const MAX_INPUT_BYTES: u64 = 4096;

#[derive(clap::Args)]
pub struct Args {
    /// First and last name, in quotes: "Ada Lake"
    name: AvatarName,
    /// Read the password from standard input instead of asking for it
    #[arg(long)]
    password_stdin: bool,
    /// Make N accounts with one password: "Ada Lake0", "Ada Lake1" and so on
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=MAX_COUNT))]
    count: Option<u32>,
    /// The account's level, up to 255. From 200 it is a god in every region
    #[arg(long, value_name = "N", default_value_t = 0)]
    level: u8,
}

pub fn run(args: Args, data: &Path) -> Result<()> {
    let names = match args.count {
        Some(count) => numbered(&args.name, count)?,
        None => vec![args.name],
    };
    let folder = DataFolder::open(data)?;
    ensure!(
        Settings::load(&folder.settings_file())?.grid.is_none(),
        "this world is on a grid, which keeps the accounts: use `create user` in ROBUST's console"
    );
    let password = if args.password_stdin { read_password(io::stdin())? } else { ask_password()? };
    let services = embedded::open(&folder.databases())?;
    match &services.accounts.create_at_level(&names, &password, args.level.into())?[..] {
        [] => {}
        [one] => report(&format!("Added {} ({}).", one.name, one.id)),
        [first, .., last] => {
            report(&format!("Added {} accounts, {} to {}.", names.len(), first.name, last.name));
        }
    }
    Ok(())
}

fn numbered(name: &AvatarName, count: u32) -> Result<Vec<AvatarName>, BadName> {
    (0..count).map(|n| AvatarName::new(name.first(), &format!("{}{n}", name.last()))).collect()
}

fn read_password(input: impl Read) -> Result<Password> {
    let mut bytes = Vec::new();
    let size = input.take(MAX_INPUT_BYTES).read_to_end(&mut bytes);
    ensure!(
        (size.context("cannot read standard input")? as u64) < MAX_INPUT_BYTES,
        BadPassword::TooLong
    );
    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(!malformed, "the password is not in UTF-8");
    Ok(Password::new(text.trim_end_matches(['\r', '\n']))?)
}

fn ask_password() -> Result<Password> {
    let ask = |prompt| {
        rpassword::prompt_password(prompt)
            .context("cannot ask for a password; without a terminal, use --password-stdin")
    };
    let typed = ask("Password: ")?;
    let password = Password::new(&typed)?;
    ensure!(ask("Password again: ")? == typed, "the two passwords differ");
    Ok(password)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_piped_password_loses_its_mark_and_line_ending_only() {
        let utf16: Vec<u8> = "\u{feff}é b \r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
        let expected = Password::new("é b ").unwrap();
        for input in ["é b ".as_bytes(), "\u{feff}é b \r\n\r\n".as_bytes(), &utf16] {
            assert_eq!(read_password(input).unwrap().digest(), expected.digest());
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
