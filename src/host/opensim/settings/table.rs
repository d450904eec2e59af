//! What becomes of each of OpenSimulator's settings. `docs/opensim-settings.md` shows this table.

use Fate::{Becomes, Ignored, Unenforced};
use Form::{
    Distance, FrameTime, List, Milliseconds, Name, Number, OwnList, Path, Scheme, Secret, Switch,
    Threat, Url,
};

pub struct Rule {
    /// Patterns with `*`, between spaces. Of those that are carried, the first one set counts.
    pub sections: &'static str,
    pub keys: &'static str,
    pub fate: Fate,
}

pub enum Fate {
    /// A key of `heartland.toml`, by its dotted name. Those under `grid` are for a grid only.
    Becomes(&'static str, Form),
    Ignored(&'static str),
    /// It kept people out and will not here, which is worth a warning. The text is the remedy.
    Unenforced(&'static str),
}

/// How a value is turned into ours.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Switch,
    Number,
    /// OpenSimulator culls by distance only if asked, so its usual "off" is not a choice.
    Distance,
    FrameTime,
    Milliseconds,
    Name,
    /// Of names, between commas.
    List,
    /// The same, unless it comes from OpenSimulator's file of defaults.
    OwnList,
    Scheme,
    Path,
    Url,
    Secret,
    Threat,
}

/// A setting that OpenSimulator heeds only while another has a certain value: our key, then that
/// other's section, key and pattern.
pub const CONDITIONS: &[(&str, [&str; 3])] = &[
    ("grid.user", ["Network", "AuthType", "BasicHttpAuthentication"]),
    ("grid.password", ["Network", "AuthType", "BasicHttpAuthentication"]),
    ("grid.services.groups", ["Groups", "Module", "Groups Module V2"]),
    ("grid.services.offline_messages", ["Messaging", "OfflineMessageModule", "*V2"]),
    ("grid.services.authorization", ["Modules", "AuthorizationServices", "Remote*"]),
];

const fn to(sections: &'static str, keys: &'static str, ours: &'static str, form: Form) -> Rule {
    Rule { sections, keys, fate: Becomes(ours, form) }
}

const fn no(sections: &'static str, keys: &'static str, reason: &'static str) -> Rule {
    Rule { sections, keys, fate: Ignored(reason) }
}

const fn opens(sections: &'static str, keys: &'static str, remedy: &'static str) -> Rule {
    Rule { sections, keys, fate: Unenforced(remedy) }
}

const NO_SCRIPTS: &str = "Heartland has its own script engine";
pub const NO_HYPERGRID: &str = "Hypergrid is not supported";

/// The first rule that fits a key is its rule.
#[rustfmt::skip]
pub const RULES: &[Rule] = &[
    to("GridInfoService", "gridname", "grid_name", Name),
    to("Network", "http_listener_port", "port", Number),
    to("Startup", "FrameTime", "frames_per_second", FrameTime),
    to("Startup", "physical_prim", "physical_prims", Switch),
    to("Startup", "collidable_prim", "collidable_prims", Switch),
    to("Startup", "NonPhysicalPrimMin", "min_prim_size", Number),
    to("Startup", "NonPhysicalPrimMax", "max_prim_size", Number),
    to("Startup", "PhysicalPrimMin", "min_physical_prim_size", Number),
    to("Startup", "PhysicalPrimMax", "max_physical_prim_size", Number),
    to("Startup", "MaxDrawDistance", "max_draw_distance", Number),
    to("Startup", "MinimumTimeBeforePersistenceConsidered", "snapshot_min_seconds", Number),
    to("Startup", "MaximumTimeBeforePersistenceConsidered", "snapshot_max_seconds", Number),
    to("Chat", "whisper_distance", "whisper_distance", Number),
    to("Chat", "say_distance", "say_distance", Number),
    to("Chat", "shout_distance", "shout_distance", Number),
    to("OSSL YEngine XEngine", "OSFunctionThreatLevel", "os_threat_level", Threat),
    to("Network", "OutboundDisallowForUserScriptsExcept", "script_http_allow", List),
    to("Network", "OutboundDisallowForUserScripts", "script_http_deny", OwnList),
    to("AccessControl Startup", "AllowedClients", "allowed_viewers", List),
    to("AccessControl Startup", "DeniedClients BannedClients", "denied_viewers", List),
    to("LibraryService", "DefaultLibrary", "default_library", Path),
    to("LibraryModule LibraryService", "LibraryName", "library_name", Name),

    to("InterestManagement", "UpdatePrioritizationScheme", "interest.prioritization", Scheme),
    to("InterestManagement", "ReprioritizationEnabled", "interest.reprioritization", Switch),
    to("InterestManagement", "ReprioritizationInterval", "interest.reprioritization_seconds", Milliseconds),
    to("InterestManagement", "RootReprioritizationDistance", "interest.root_reprioritization_distance", Number),
    to("InterestManagement", "ChildReprioritizationDistance", "interest.child_reprioritization_distance", Number),
    to("InterestManagement", "ObjectsCullingByDistance", "interest.cull_by_distance", Distance),

    to("EntityTransfer", "AllowAvatarCrossing", "travel.allow_avatar_crossing", Switch),
    to("EntityTransfer", "DisableObjectTransfer", "travel.disable_object_transfer", Switch),
    to("EntityTransfer", "DisableInterRegionTeleportCancellation", "travel.disable_teleport_cancel", Switch),
    to("EntityTransfer", "wait_for_callback", "travel.wait_for_callback", Switch),

    to("GridService", "GridServerURI", "grid.private_url", Url),
    to("GridInfo", "GridInfoURI", "grid.login_url", Url),
    to("Network", "HttpAuthUsername", "grid.user", Secret),
    to("Network", "HttpAuthPassword", "grid.password", Secret),
    to("Estates", "DefaultEstateOwnerName", "grid.estate_owner", Name),
    to("UserAccountService", "UserAccountServerURI", "grid.services.accounts", Url),
    to("AgentPreferencesService", "AgentPreferencesServerURI", "grid.services.agent_preferences", Url),
    to("AssetService", "AssetServerURI", "grid.services.assets", Url),
    to("AuthorizationService", "AuthorizationServerURI", "grid.services.authorization", Url),
    to("AvatarService", "AvatarServerURI", "grid.services.avatars", Url),
    to("FriendsService", "FriendsServerURI", "grid.services.friends", Url),
    to("GridUserService", "GridUserServerURI", "grid.services.grid_users", Url),
    to("Groups", "GroupsServerURI", "grid.services.groups", Url),
    to("InventoryService", "InventoryServerURI", "grid.services.inventory", Url),
    to("MapImageService", "MapImageServerURI", "grid.services.map", Url),
    to("MuteListService", "MuteListServerURI", "grid.services.mutes", Url),
    to("Messaging", "OfflineMessageURL", "grid.services.offline_messages", Url),
    to("PresenceService", "PresenceServerURI", "grid.services.presence", Url),
    to("UserProfiles", "ProfileServiceURL", "grid.services.profiles", Url),

    no("Const Environment", "*", "it is put in where other settings refer to it"),
    no("*", "ConnectionString EstateConnectionString StorageProvider", "Heartland has stores of its own, which the import fills"),
    no("Startup", "regionload_regionsdir region_info_source allow_regionless", "region files are in the data folder's Regions/"),
    no("Startup", "CombineContiguousRegions", "there are no mega-regions, and the import refuses one"),
    no("Startup", "DefaultDrawDistance M??RegionsViewDistance see_into_region", "people see into each region within their draw distance"),
    no("Startup", "LegacySitOffsets", "sit targets work as with OpenSimulator's default"),
    no("Startup", "ClampPrimSize", "imported prims keep their size until they are resized"),
    no("Startup", "LinksetPrims LinksetPhysPrims", "a linkset has up to 256 prims"),
    no("Startup", "MaxPrimUndos", "each person can undo 8,192 prim poses"),
    no("Startup", "UseTrashOnDelete", "deleted objects go to their owner's trash"),
    no("Startup", "physics meshing", "there is one physics engine, which physics_enabled turns off"),
    no("Startup", "UseSceneBackup UpdateStorageEveryNFrames", "every change is on disk within a second"),
    no("Startup", "UpdateCoarseLocationsEveryNFrames UpdateTerrainEveryNFrames Update*EveryN*", "these periods are fixed, and a frame costs only what changed"),
    no("Startup", "FrameTime*Percent Normalized55FPS", "the lag meter's scale is fixed"),
    no("Startup", "SpawnPointRouting TelehubAllowLandmark", "a telehub sends people to its nearest spawn point"),
    no("Startup", "StrictAccessControl SeeIntoBannedRegion", "an estate's bans and access lists always apply"),
    no("Startup", "StartDisabled", "logins open once every region has started"),
    no("Startup", "DefaultScriptEngine TrustBinaries", NO_SCRIPTS),
    no("Startup", "AllowScriptCrossing", "scripts always cross, with their state"),
    no("Startup Network", "*Cert* http_listener_ssl* http_listener_cn https_*", "TLS is for a proxy in front; see public_url"),
    no("Startup Network", "*Console* PIDFile timer_*", "there is no console; use the commands"),
    no("Startup", "*Pool* async_call_method JobEngineEnabled", "threads follow the number of cores"),
    no("Network", "ExternalHostNameForLSL", "scripts' URLs begin with the server's public address"),
    no("Network", "shard user_agent", NO_SCRIPTS),
    no("Network", "AuthType", "HTTP Basic is used when [grid] has a user"),
    no("InterestManagement", "*UpdateTolerance *TerseUpdatePeriod", "an avatar is sent when a viewer's forecast of it is wrong, by a margin that grows with distance"),
    no("EntityTransfer", "max_distance", "a teleport may go any distance"),
    no("Modules", "LandServices SimulationServices", "regions of this server are tried first, then other simulators"),
    no("Hypergrid HG* GatekeeperService UserAgentService", "*", NO_HYPERGRID),
    no("*", "*HG* Gatekeeper* SRV_* AccountForAppearance", NO_HYPERGRID),
    no("?Engine OSSL", "Allow_* Creators_* AllowOSFunctions", "os_threat_level alone says whose scripts may call an OSSL function"),
    no("?Engine OSSL LightShare", "AllowLightShareFunctions enable_windlight", "LightShare is always on, for the estate's managers"),
    no("?Engine LL-Functions", "MinTimerInterval Script*Factor max_listens_*", "scripts' limits and delays are fixed"),
    no("?Engine OSSL LL-Functions NPC XMLRPC SMTP Scripts* JsonStore", "*", NO_SCRIPTS),
    no("BulletSim ODEPhysicsSettings", "*", "it tunes a physics engine that Heartland does not use"),
    no("ClientStack.*", "*", "capabilities and throttles need no setting up"),
    no("Permissions", "*", "permissions always apply, and accounts from level 200 are gods"),
    no("Estates EstateService", "*", "estates are kept by this server, and changed in a viewer"),
    opens("AuthorizationService", "Region_*", "to keep a region closed, make its estate private or restrict its parcels"),
    opens("LoginService", "MinLoginLevel", "an account with a negative level cannot log in; to stop others, use heartland ban"),
    opens("LoginService", "DeniedMacs DeniedID0s", "machines cannot be banned; ban their accounts with heartland ban"),
    opens("LoginService", "AllowedClients DeniedClients", "set allowed_viewers or denied_viewers"),
    no("GridService", "Region_*", "on a standalone the first region is the default one"),
    no("GridInfoService LoginService", "*", "viewers are told grid_name and this server's address"),
    no("Map", "*", "map tiles are drawn as regions change"),
    no("RemoteAdmin", "*", "the admin port takes its place"),
    no("Etcd", "*", "it is for etcd's retired version 2 interface; set [etcd] anew"),
    no("AssetCache", "*", "on a grid, asset_cache_gigabytes sets the cache's size"),
    no("Economy", "*", "there is no money"),
    no("*Voice Freeswitch*", "*", "there is no voice"),
    no("Modules Groups Messaging UserProfiles* XBakes *Service", "*", "Heartland has no modules to choose or tune"),
    no("*", "*", "Heartland has no such setting"),
];
