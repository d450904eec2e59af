//! The start-up states: what each waits for, and what it sends on leaving.

use super::{Checked, Firestorm, State, require};
use crate::harness::World;
use heartland::protocol::llsd::{Llsd, llsd_map};
use heartland::protocol::messages::*;
use region_format::RegionHandle;
use std::net::Ipv4Addr;

/// Resend, land, wind, cloud, task, texture and asset, in bits a second.
const THROTTLES: [f32; 7] = [100e3, 100e3, 20e3, 20e3, 310e3, 310e3, 140e3];

impl Firestorm {
    pub fn start_up(&mut self, world: &mut World) -> Checked {
        let waited = (world.now - self.since).as_secs_f32();
        let has_body = self.heard.avatars.contains_key(&world[self.guest].agent);
        let next = match self.state {
            State::LoginResponse => {
                self.region = read_login(&world[self.guest].login)?;
                State::SeedWait
            }
            State::SeedWait => {
                self.ask_seed(world)?;
                // Events could arrive here, while the viewer has yet to register their handlers.
                world.run(0.2);
                require(world[self.guest].events.is_empty(), "an event came before the circuit")?;
                world[self.guest].open_circuit();
                State::WorldWait
            }
            State::WorldWait if self.heard.circuit_is_acked => {
                world[self.guest].complete_movement();
                self.send(world, &EconomyDataRequest {});
                State::AgentWait
            }
            State::WorldWait => return require(waited < 20.0, "UseCircuitCode was never acked"),
            State::AgentWait if self.heard.movement_is_complete => {
                self.ask_after_arrival(world)?;
                State::InventorySkeleton
            }
            // Firestorm itself waits four minutes, which no person does.
            State::AgentWait => return require(waited < 20.0, "the movement never completed"),
            State::InventorySkeleton => {
                self.load_skeleton(world)?;
                State::InventoryCallbacks
            }
            State::InventoryCallbacks => {
                self.create_system_folders(world)?;
                self.fetch_inventory(world)?;
                State::Precache
            }
            State::Precache if waited > 6.0 && has_body || waited > 60.0 => State::WearablesWait,
            State::WearablesWait if self.wardrobe.is_loaded => State::Started,
            // Its time limit starts only once there is an avatar to dress.
            State::WearablesWait if has_body => {
                return require(waited < 10.0, "the clothing is still loading");
            }
            State::Precache | State::WearablesWait | State::Started => return Ok(()),
        };
        (self.state, self.since) = (next, world.now);
        Ok(())
    }

    fn ask_after_arrival(&mut self, world: &mut World) -> Checked {
        let viewer = &mut world[self.guest];
        let (agent_id, session_id, circuit_code) = (viewer.agent, viewer.session, viewer.code);
        let throttles = THROTTLES.into_iter().flat_map(f32::to_le_bytes).collect();
        viewer.send(&AgentThrottle {
            agent_data: agent_throttle::AgentData { agent_id, session_id, circuit_code },
            throttle: agent_throttle::Throttle { gen_counter: 0, throttles },
        });
        viewer.send(&MuteListRequest { agent_data: viewer.agent_data(), ..Default::default() });
        viewer.send(&MoneyBalanceRequest { agent_data: viewer.agent_data(), ..Default::default() });
        viewer.send(&AgentDataUpdateRequest { agent_data: viewer.agent_data() });
        if self.url("UpdateAgentLanguage").is_ok() {
            let language = llsd_map! { "language" => "en", "language_is_public" => 1 };
            self.call(world, "UpdateAgentLanguage", language)?;
        }
        Ok(())
    }
}

/// Gives the handle of the first region.
fn read_login(reply: &Llsd) -> Checked<RegionHandle> {
    for key in ["agent_id", "session_id", "secure_session_id"] {
        require(!reply[key].as_uuid().is_nil(), &format!("no {key}"))?;
    }
    for key in ["circuit_code", "sim_port", "region_x", "region_y", "region_size_x"] {
        require(reply[key].as_i32() != 0, &format!("no {key}"))?;
    }
    require(reply["sim_ip"].as_str().parse::<Ipv4Addr>().is_ok(), "no dotted sim_ip")?;
    require(reply["seed_capability"].as_str().starts_with("http"), "no seed_capability")?;
    require(!reply["inventory-root"][0]["folder_id"].as_uuid().is_nil(), "no inventory-root")?;
    let is_known = reply["login-flags"][0]["ever_logged_in"].as_str() == "Y";
    require(is_known, "the login-flags have it skip the Current Outfit")?;
    require(reply["region_size_x"] == reply["region_size_y"], "region_size_y is not square")?;
    let [x, y] = ["region_x", "region_y"].map(|key| u64::from(reply[key].as_i32() as u32));
    Ok(RegionHandle(x << 32 | y))
}
