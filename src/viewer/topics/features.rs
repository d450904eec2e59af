//! What a region tells viewers that it can do.

use super::materials::{MATERIALS_PER_REQUEST, REQUESTS_PER_SECOND};
use super::stats::FULL_SPEED;
use crate::physics::CEILING;
use crate::protocol::llsd::{Llsd, llsd_map};
use crate::viewer::caps::{Answer, Call, Capability, llsd_response};

pub const CAPABILITY: Capability = Capability::new("SimulatorFeatures", features);

fn features(call: &Call) -> Answer {
    let (settings, address) = (&call.simulator.settings, &call.session.server_uri);
    let mut extras = llsd_map! {
        "GridName" => &settings.grid_name,
        "GridURL" => address,
        "map-server-url" => address,
        "whisper-range" => settings.whisper_distance as i32,
        "say-range" => settings.say_distance as i32,
        "shout-range" => settings.shout_distance as i32,
        "MinPrimScale" => settings.min_prim_size,
        "MaxPrimScale" => settings.max_prim_size,
        "MinPhysPrimScale" => settings.min_physical_prim_size,
        "MaxPhysPrimScale" => settings.max_physical_prim_size,
        "MinSimHeight" => crate::scene::building::FLOOR,
        "MaxSimHeight" => CEILING,
        // The lag meter takes its thresholds from these four, or from none of them.
        "SimulatorFPS" => FULL_SPEED,
        "SimulatorFPSFactor" => 1.0,
        "SimulatorFPSWarnPercent" => 60,
        "SimulatorFPSCritPercent" => 40,
    };
    if let Llsd::Map(extras) = &mut extras {
        if let Some(grid) = &settings.grid {
            // These would take the place of the grid's own, which the viewer has from its login.
            extras.retain(|name, _| !["GridName", "GridURL", "map-server-url"].contains(&&**name));
            extras.extend(
                grid.login_url.iter().map(|url| ("GridURL".into(), format!("{url}/").into())),
            );
        }
        // The grid's word on exporting is left out, since nothing here acts on it.
        let features = call.simulator.services.grid.features()?;
        let features = features.iter().filter(|(name, _)| name != "ExportSupported");
        extras.extend(features.map(|(name, value)| (name.clone(), value.into())));
    }
    Ok(llsd_response(&llsd_map! {
        // Without these a viewer lets nobody wear or make an animated mesh. They are OpenSimulator's.
        "AnimatedObjects" => llsd_map! {
            "AnimatedObjectMaxTris" => 150_000, "MaxAgentAnimatedObjectAttachments" => 3,
        },
        "AvatarHoverHeightEnabled" => true,
        "BakesOnMeshEnabled" => true,
        "MaxMaterialsPerTransaction" => MATERIALS_PER_REQUEST,
        "RenderMaterialsCapability" => REQUESTS_PER_SECOND,
        "MaxTextureResolution" => 2048,
        "MeshRezEnabled" => true,
        "MeshUploadEnabled" => true,
        "PBRTerrainEnabled" => true,
        "PhysicsShapeTypes" => llsd_map! { "convex" => true, "none" => true, "prim" => true },
        "OpenSimExtras" => extras,
    }))
}
