//! Grid mode, against a double for ROBUST.

mod contract;
pub mod double;
mod goods;
mod inworld;
mod joining;
mod outages;

use double::Robust;
use heartland::services::{Services, embedded, robust};
use heartland::settings::GridSettings;
use region_format::AgentId;
use std::time::Duration;
use tempfile::TempDir;

/// A grid with two people, and our services joined to it.
pub struct Joined {
    pub robust: Robust,
    pub services: Services,
    pub ann: AgentId,
    pub bob: AgentId,
    pub folder: TempDir,
}

impl Joined {
    pub fn start() -> Self {
        Self::with_patience(robust::PATIENCE)
    }

    pub fn with_patience(patience: Duration) -> Self {
        let (robust, folder) = (Robust::start(), tempfile::tempdir().unwrap());
        let [ann, bob] = ["Ann Test", "Bob Test"].map(|name| robust.add_account(name));
        let services = open(&robust.settings(), &folder, patience);
        Self { robust, services, ann, bob, folder }
    }

    /// As after a restart: it remembers only what is on disk.
    pub fn reopened(&self) -> Services {
        open(&self.robust.settings(), &self.folder, robust::PATIENCE)
    }
}

pub fn open(settings: &GridSettings, folder: &TempDir, patience: Duration) -> Services {
    robust::open(settings, folder.path(), embedded::in_memory().unwrap(), patience).unwrap()
}

/// Waits for what another thread is to do.
#[track_caller]
fn eventually(holds: impl Fn() -> bool) {
    let pause = |_: &u32| std::thread::sleep(Duration::from_millis(50));
    assert!((0..2400).inspect(pause).any(|_| holds()), "it never happened");
}

/// Runs each check against the embedded services, and against the grid's.
macro_rules! on_both {
    ($($check:ident),* $(,)?) => {
        mod embedded {
            use heartland::services::{Password, embedded};
            $(#[test]
            fn $check() {
                let services = embedded::in_memory().unwrap();
                let names = ["Ann Test", "Bob Test"].map(|name| name.parse().unwrap());
                let made = services.accounts.create(&names, &Password::new("secret").unwrap());
                let made = made.unwrap();
                super::$check(&services, made[0].id, made[1].id);
            })*
        }

        mod on_a_grid {
            $(#[test]
            fn $check() {
                let grid = crate::robust::Joined::start();
                super::$check(&grid.services, grid.ann, grid.bob);
            })*
        }
    };
}
use on_both;

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(outcome: heartland::services::ServiceResult<T>, why: &str) {
    let refused = |it: &_| matches!(it, heartland::services::ServiceError::Refused(text) if text.contains(why));
    assert!(outcome.as_ref().is_err_and(refused), "{outcome:?} is no refusal with {why:?}");
}
