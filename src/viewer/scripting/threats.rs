//! Whose scripts may call which OSSL functions. The lists follow OpenSimulator's defaults.

use super::context::Reading;
use crate::script::table::{Function, Threat};

/// Harmless, whatever their level says.
const FOR_ANYONE: [&str; 11] = [
    "osFormatString",
    "osGetGridName",
    "osGetGridNick",
    "osGetPhysicsEngineType",
    "osGetScriptEngineName",
    "osGetSimulatorVersion",
    "osGetWindParam",
    "osListenRegex",
    "osMatchString",
    "osRegexIsMatch",
    "osReplaceString",
];

/// Not even for the estate's managers, unless their level is allowed.
const FOR_NOBODY: [&str; 8] = [
    "osAvatarPlayAnimation",
    "osAvatarStopAnimation",
    "osConsoleCommand",
    "osForceAttachToOtherAvatarFromInventory",
    "osForceDetachFromAvatar",
    "osForceOtherSit",
    "osSetContentType",
    "osSetRot",
];

/// Of a low level, but with an effect on the whole region or on other people. They count as `Low`.
const UNDERRATED: [&str; 21] = [
    "osEjectFromGroup",
    "osForceBreakAllLinks",
    "osForceBreakLink",
    "osForceCreateLink",
    "osGetAgents",
    "osGetAvatarList",
    "osGetNPCList",
    "osInviteToGroup",
    "osNpcGetOwner",
    "osSetDynamicTextureData",
    "osSetDynamicTextureDataBlend",
    "osSetDynamicTextureDataBlendFace",
    "osSetDynamicTextureDataFace",
    "osSetEstateSunSettings",
    "osSetParcelMediaURL",
    "osSetParcelMusicURL",
    "osSetParcelSIPAddress",
    "osSetRegionSunSettings",
    "osSetSunParam",
    "osSetWindParam",
    "osTeleportOwner",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Callers {
    Anyone,
    Managers,
    Nobody,
}

pub fn callers(&Function { name, threat, .. }: &Function, allowed: Threat) -> Callers {
    let least = if UNDERRATED.contains(&name) { Threat::Low } else { Threat::None };
    match threat.map(|threat| threat.max(least)) {
        Some(threat) if threat > allowed && FOR_NOBODY.contains(&name) => Callers::Nobody,
        Some(threat) if threat > allowed && !FOR_ANYONE.contains(&name) => Callers::Managers,
        _ => Callers::Anyone,
    }
}

pub fn permits(me: &Reading, function: &Function) -> bool {
    match callers(function, me.settings.os_threat_level) {
        Callers::Anyone => true,
        Callers::Managers => me.scene.manages_estate(me.prim().owner),
        Callers::Nobody => false,
    }
}
