//! Moving the people in a region elsewhere before it stops.

use super::Control;
use super::runs::POLL;
use crate::services::Place;
use crate::viewer::travel::Target;
use crate::viewer::{LocalRegion, restart};
use glam::Vec3;
use region_format::{AgentId, SessionId};
use std::collections::HashMap;
use std::time::{Duration, Instant};

/// Whoever is still there after this is disconnected.
const PATIENCE: Duration = Duration::from_secs(30);
/// For the last steps of trips, and for objects at the border, once everybody has gone.
const LAST_STEPS: Duration = Duration::from_secs(2);
const NEWS_PATIENCE: Duration = Duration::from_secs(5);
/// Of this server's regions, so many of the nearest are tried.
const NEAREST_TRIED: usize = 3;

impl Control {
    /// For a region that has left the grid. It admits nobody more, and ends up closed.
    pub(super) fn evacuate(&self, local: &LocalRegion, reason: &'static str) {
        let (mailbox, refuges) = (&local.mailbox, self.refuges(local));
        let began = mailbox.ask(move |region| {
            region.is_emptying = true;
            region.alert_everyone(reason);
            region.viewers.iter().map(|viewer| viewer.session.id).collect::<Vec<_>>()
        });
        let mut untried = HashMap::new();
        let (deadline, mut last_seen) = (Instant::now() + PATIENCE, Instant::now());
        while began.is_ok() && Instant::now() < deadline && !self.is_stopping() {
            let Ok((people, staying, is_idle)) = mailbox.ask(|region| {
                let mut people = restart::people(region);
                let count = people.len();
                people.retain(|&agent| restart::is_staying(region, agent));
                (count, people, region.travel.is_idle())
            }) else {
                break;
            };
            if people > 0 {
                last_seen = Instant::now();
            } else if is_idle || last_seen.elapsed() > LAST_STEPS {
                break;
            }
            for agent in staying {
                let choices = || self.home_of(agent).into_iter().chain(refuges.iter().copied());
                let next = untried.entry(agent).or_insert_with(choices).next();
                let _ = mailbox.post(move |region| restart::send_away(region, agent, next, reason));
            }
            std::thread::sleep(POLL);
        }
        let _ = mailbox.ask(move |region| region.close(reason));
        self.await_whereabouts(local, began.unwrap_or_default());
    }

    /// Whomever the grid still has in the region when it has stopped is logged out, and news of an
    /// arrival elsewhere may be on its way.
    fn await_whereabouts(&self, left: &LocalRegion, sessions: Vec<SessionId>) {
        let (presence, deadline) =
            (&self.simulator.services.presence, Instant::now() + NEWS_PATIENCE);
        let is_here = |id| {
            presence.by_session(id).ok().flatten().and_then(|it| it.region) == Some(left.info.id)
        };
        for session in sessions {
            while Instant::now() < deadline && is_here(session) {
                std::thread::sleep(POLL);
            }
        }
    }

    /// If it is in a region that is running.
    fn home_of(&self, agent: AgentId) -> Option<Target> {
        let services = &self.simulator.services;
        let home = services.grid_users.get(agent).ok()?.home?;
        services.grid.by_id(home.region).ok()?.map(|_| Target::Home)
    }

    /// The nearest of this server's regions, and then the grid's default.
    fn refuges(&self, from: &LocalRegion) -> Vec<Target> {
        let mut others = self.simulator.regions();
        others.retain(|other| !*other.has_left_grid.lock());
        let (x, y) = from.info.handle.metres();
        others.sort_by_key(|other| {
            let (east, north) = other.info.handle.metres();
            east.abs_diff(x).max(north.abs_diff(y))
        });
        let nearest = others.iter().take(NEAREST_TRIED);
        let mut regions: Vec<_> = nearest.map(|it| (it.info.clone(), it.default_landing)).collect();
        let default = self.simulator.services.grid.default_region().ok().flatten();
        let is_new = |id| id != from.info.id && regions.iter().all(|(known, _)| known.id != id);
        regions.extend(default.filter(|it| is_new(it.id)).map(|region| (region, None)));
        let targets = regions.into_iter().map(|(region, landing)| {
            let middle = region.size.metres() as f32 / 2.0;
            let position = landing.unwrap_or(Vec3::new(middle, middle, 0.0));
            Target::Place(Place { region: region.id, position, look_at: Vec3::X })
        });
        targets.collect()
    }
}
