//! Where we differ from the recordings on purpose. One that no longer occurs fails its case.
//!
//! `+` is a field that only we have, `-` one that we lack, `~` another type, `=` another value.

use super::verdict::Side;

/// The captures, the differences, and the reason.
type Difference = (&'static [u8], &'static str, &'static str);

const TO_SIMULATORS: &[Difference] = &[
    (&[24, 28, 30, 34, 36, 38, 39, 44], "+heartland_tick", "orders calls; peers ignore it"),
    (&[27, 43, 46], "+heartland_ticket", "makes a repeat harmless; peers ignore it"),
    (&[24, 34, 38], "+heartland_look_at", "the protocol has no field for it"),
    (&[29, 42, 47], "+viaTeleport", "OpenSimulator takes its absence for true"),
    (&[29, 33, 37, 42, 45, 47], "-agent_home_uri", "only Hypergrid needs it"),
    (&[24, 34, 38], "-packed_appearance.wearables.#", "a placeholder; the peer fills in its own"),
    (&[24], "-packed_appearance.textures", "the same"),
    (&[34, 38], "-packed_appearance.te8", "the same"),
    (&[34, 38], "+far", "optional, and recorded for a child agent"),
    (&[36], "+cb_uri", "she lands too far from Birch to see it, so Birch wants its release"),
    (&[28], "-god_data", "its absence means the same as its being empty"),
    (&[30, 39, 44], "-agent_access", "always 0, and passed on only if it came with her"),
    (&[30, 39, 44], "-attach_objects.#.state", "no script has run since she logged in here"),
    (
        &[30, 39, 44],
        "+attach_objects.#.sog.#.TaskInventory.TaskInventoryItem.HeartlandScriptRezzed",
        "its source is not recorded, so its on_rez is still owed; peers ignore the note",
    ),
    (
        &[30],
        "+packed_appearance.bakedcache.#.textureid +packed_appearance.bc8.#.textureid",
        "as in the later recordings",
    ),
    (&[44], "-packed_appearance.aphz", "she has set no hover height here"),
    (&[30, 36, 44], "-animation_state.object_id -default_animation.object_id", "optional"),
    (&[30, 36, 39, 44], "-packed_appearance.attachments.#.asset", "optional, as at a login"),
    (&[40, 53], "+@content-type", "harmless with no body"),
];

const IN_OBJECTS: &[Difference] = &[
    (
        &[27, 43, 46],
        "+sog.#.Bounce +sog.#.Density +sog.#.Friction +sog.#.GravityModifier",
        DEFAULTS,
    ),
    (&[27, 43, 46], "-sog.#.RegionHandle", "the receiver sets it"),
    (&[27, 43, 46], "~sog.#.Flags", "a number, which the peer reads as it does names"),
    (
        &[30, 36, 39, 44],
        "+attach_objects.#.sog.#.Bounce +attach_objects.#.sog.#.Density \
         +attach_objects.#.sog.#.Friction +attach_objects.#.sog.#.GravityModifier \
         -attach_objects.#.sog.#.RegionHandle ~attach_objects.#.sog.#.Flags",
        "as in any object",
    ),
];
const DEFAULTS: &str = "OpenSimulator writes them only where they are not the defaults";

const TO_ROBUST: &[Difference] = &[
    (
        &[1, 14, 15, 17, 18, 26, 51, 52, 61, 65, 66, 67, 68, 69, 70],
        "-VERSIONMIN -VERSIONMAX",
        "ROBUST reads them only in a registration",
    ),
    (&[15, 65, 66], "-ScopeID", "nil is its default"),
    (&[4], "+METHOD +SCOPE", "the one is ignored, and the other is the default"),
    (&[5, 6], "=regionSecret", "random"),
    (&[26], "=METHOD -Serial", "setavatar would first delete all that is stored"),
    (&[3, 84], "-AssetBase.UploadAttempts", "the sender's own count"),
    (&[3], "=AssetBase.Flags", "Maptile lets a region delete it later, which we never do"),
    (&[87], "=ArrayOfString.string", "we ask about one at a time"),
    (&[73], "=LanguageIsPublic", "read in any letter case"),
    (&[81, 82], "=GroupOwned", "read in any letter case"),
];

const TO_CALLERS: &[Difference] = &[
    (&[10, 21, 27, 43, 46, 59, 89, 90, 91], "~@content-type", "we name what the body is"),
    (&[41, 48], "-@content-type", "there is no body"),
    (&[13, 24, 38], "-reason", "a success needs none, and the recorded teleport's has none"),
    (&[45, 47, 56, 57, 58], "=reason", "our own words"),
    (
        &[57],
        "+version +negotiated_inbound_version +negotiated_outbound_version +features",
        "as in the other recorded refusals",
    ),
    (&[32], "=AABBMin =AABBMax", "they have no height, which would take the terrain"),
];

const TO_VIEWERS: &[Difference] = &[
    (
        &[21],
        "-AttachmentResources -DispatchRegionInfo -EnvironmentSettings -GroupMemberData -LSLSyntax \
         -LandResources -MapLayer -ResourceCostSelected \
         -SimConsoleAsync -UntrustedSimulatorMessage -UpdateGestureTaskInventory",
        "what is not served is not granted",
    ),
    (
        &[22],
        "~events.#.body.ParcelData.#.AuctionID ~events.#.body.ParcelData.#.ClaimDate \
         ~events.#.body.ParcelData.#.MediaAutoScale",
        "ours are the types of the message template",
    ),
    (
        &[89],
        "-MaxAgentAttachments -MaxProfilePicks -MaxAgentGroups -MaxAgentGroupsBasic \
         -MaxAgentGroupsPremium -MaxEstateAccessIds -MaxEstateManagers -MeshXferEnabled \
         -PhysicsMaterialsEnabled -OpenSimExtras.AnimationSet -OpenSimExtras.AvatarSkeleton \
         -OpenSimExtras.MinHeightmap -OpenSimExtras.MaxHeightmap",
        "Firestorm does not read them, or assumes our limit",
    ),
    (
        &[89],
        "-LSLSyntaxId -MirrorsEnabled -OpenSimExtras.ExportSupported -OpenSimExtras.currency-base-uri",
        "we do not offer these",
    ),
    (&[89], "-OpenSimExtras.GridURL -OpenSimExtras.GridURLAlias", "no login_url is set here"),
    (&[89], "+PBRTerrainEnabled", "we offer it"),
    (&[89], "~RenderMaterialsCapability", "a rate, which viewers read as a real"),
    (&[90], "+bad_folders", "viewers read it, and it is empty"),
];

const OF_THE_DOUBLE: &[Difference] = &[
    (&[4, 20, 85], "~@content-type", "it has one type, and our client reads none"),
    (&[2], "=GridName =GridNick =map-server-url", "it is another grid"),
    (&[15, 65], "=result.Created", "it has no clock"),
    (&[68], "=result.Login =result.Logout", "it has no clock"),
];

pub fn of(side: Side, number: u8) -> impl Iterator<Item = &'static str> {
    let all = match side {
        Side::Sent => [TO_SIMULATORS, IN_OBJECTS, TO_ROBUST],
        Side::Answered => [TO_CALLERS, TO_VIEWERS, OF_THE_DOUBLE],
    };
    all.into_iter()
        .flatten()
        .filter(move |it| it.0.contains(&number))
        .flat_map(|it| it.1.split_whitespace())
}
