//! `heartland serve`

use super::print;
use crate::admin::{AdminServer, EtcdPublisher};
use crate::host::config::Config;
use crate::host::data_folder::DataFolder;
use crate::host::membership::{open_services, settle_estates};
use crate::host::{Server, notify};
use crate::services::{AvatarName, Password, Services};
use anyhow::{Context, Result};
use crossbeam::channel::{Receiver, bounded};
use rand::RngExt;
use std::path::Path;

const FIRST_ACCOUNT: &str = "Estate Owner";

#[derive(clap::Args)]
pub struct Args {
    /// The HTTP port that viewers log in to; 0 takes any that is free [default: port in heartland.toml, or 9000]
    #[arg(long)]
    port: Option<u16>,
    /// The port of /status, on loopback only; 0 takes any that is free [default: admin_port in heartland.toml, or 9090]
    #[arg(long, value_name = "PORT")]
    admin_port: Option<u16>,
    #[command(flatten)]
    log: super::logging::Args,
}

pub fn run(args: Args, data: &Path) -> Result<()> {
    args.log.start();
    let stop = stop_signals()?;
    // Unnamed, they would show in a profile under the name of whichever thread needed them first.
    rayon::ThreadPoolBuilder::new().thread_name(|index| format!("frame-{index}")).build_global()?;

    let folder = DataFolder::open(data)?;
    let _lock = folder.lock()?;
    let config = Config::load(folder, args.port, args.admin_port)?;
    let services = open_services(&config.folder, &config.settings)?;
    if let Some(grid) = &config.settings.grid {
        let cannot_join = || format!("cannot join the grid at {}", grid.private_url);
        services.grid.features().with_context(cannot_join)?;
        if !settle_estates(&services, grid, &config.regions).with_context(cannot_join)? {
            tracing::warn!("nobody on the grid owns the estate: set estate_owner under [grid]");
        }
    }

    let server = Server::start(&config, services.clone())?;
    // It outlasts the regions, so that monitoring sees them stop.
    let mut admin = None;
    let served = AdminServer::start(config.admin_port, server.control().clone())
        .and_then(|started| serve_until(&stop, &server, admin.insert(started), &config, &services));
    server.control().begin_shutdown();
    admin.iter().for_each(AdminServer::finish_jobs);
    let stopped = server.shutdown();
    stopped.and(served)
}

fn serve_until(
    stop: &Receiver<()>,
    server: &Server,
    admin: &AdminServer,
    config: &Config,
    services: &Services,
) -> Result<()> {
    let etcd = config.settings.etcd.as_ref();
    let _etcd =
        etcd.map(|etcd| EtcdPublisher::start(etcd, server.control().clone())).transpose()?;
    let login_uri = server.login_uri();
    if let Some(grid) = &config.settings.grid {
        let login =
            grid.login_url.as_ref().map_or("its own address".into(), |url| format!("{url}/"));
        print(&format!("Joined the grid at {}. People log in at {login}", grid.private_url))?;
    } else {
        print(&format!("In your viewer, add this grid and log in:\n  Grid address  {login_uri}"))?;
        if services.estates.of_region(config.regions[0].id)?.owner.is_none() {
            make_first_account(services)?;
        }
    }
    if config.settings.public_address.ip.is_loopback() {
        let settings = config.folder.settings_file();
        let advice = format!("To let others in, set public_address in {}.", settings.display());
        print(&format!("Only this machine can log in. {advice}"))?;
    }
    server.open_logins();
    print(&format!("ready login {login_uri} admin http://{}/", admin.address()))?;
    notify::service_manager("READY=1");
    stop.recv()?;
    notify::service_manager("STOPPING=1");
    server.control().begin_shutdown();
    tracing::info!("stopping");
    Ok(())
}

/// Shows the password before it makes the account, so that none exists whose password nobody saw.
fn make_first_account(services: &Services) -> Result<()> {
    let (name, password) = (FIRST_ACCOUNT.parse::<AvatarName>()?, random_password());
    print(&format!("  Name          {name}\n  Password      {password}"))?;
    print("This first account owns the estate. Keep its password: it is not shown again.")?;
    let made = services.accounts.create(&[name], &Password::new(&password)?);
    made.map(drop).context("cannot make the first account")
}

/// 59 bits, in three groups of characters that are hard to mistake for one another.
fn random_password() -> String {
    const ALPHABET: &[u8] = b"abcdefghjkmnpqrstuvwxyz23456789";
    let mut random = rand::rng();
    let mut character = || char::from(ALPHABET[random.random_range(..ALPHABET.len())]);
    [(); 3].map(|()| (0..4).map(|_| character()).collect::<String>()).join("-")
}

/// Gives a message for Ctrl-C, SIGTERM and, unless started under `nohup`, SIGHUP.
fn stop_signals() -> Result<Receiver<()>> {
    let (sender, receiver) = bounded(1);
    let under_nohup = ignore_hangup();
    ctrlc::set_handler(move || _ = sender.try_send(())).context("cannot handle signals")?;
    if under_nohup {
        ignore_hangup();
    }
    Ok(receiver)
}

/// Returns whether it was ignored already.
#[allow(unsafe_code)]
fn ignore_hangup() -> bool {
    // SAFETY: SIG_IGN installs no code, and the old handler is only compared.
    unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) == libc::SIG_IGN }
}
