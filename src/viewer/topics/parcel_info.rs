//! Telling a viewer about parcels, above all the one that its avatar is on.

use super::environment;
use crate::protocol::llsd::{Llsd, llsd_map};
use crate::scene::{Barrier, Land, Presence, Scene};
use crate::viewer::caps::EventQueue;
use glam::Vec2;
use region_format::{EstateFlags, Parcel};
use std::time::{Duration, Instant};

/// A viewer shows ban lines for a second after it hears of them.
const BAN_LINE_REMINDER: Duration = Duration::from_millis(900);

/// Why a viewer is told of a parcel.
#[derive(Clone, Copy, Default)]
pub struct Asked {
    /// From zero up, it is the parcel that the avatar is on. Others have special meanings.
    pub sequence: i32,
    /// The selection is to grow to the whole parcel.
    pub snap: bool,
    /// The selection reaches into other parcels too.
    pub several: bool,
    /// The square metres of it that are the person's own, and that are others'.
    pub selected: [u32; 2],
}

impl Asked {
    pub const SELECTED: Self =
        Self { sequence: -10_000, snap: true, several: false, selected: [0; 2] };

    fn colliding_with(barrier: Barrier) -> Self {
        let sequence = match barrier {
            Barrier::NotInGroup => -20_000,
            Barrier::Banned => -30_000,
            Barrier::NotOnList => -40_000,
        };
        Self { sequence, ..Self::default() }
    }
}

/// The parcel that a viewer believes it is on.
#[derive(Default)]
pub struct ToldParcel {
    told: Option<(i32, Land)>,
    /// Some of them are among a parcel's properties.
    estate_flags: EstateFlags,
    /// A viewer ignores news of its own parcel unless this has risen.
    sequence: i32,
    warned_at: Option<Instant>,
}

impl ToldParcel {
    /// Has the viewer draw the ban line that its avatar is up against.
    pub fn warn(&mut self, now: Instant, scene: &Scene, presence: &Presence, events: &EventQueue) {
        if let Some(line) = presence.avatar().and_then(|avatar| avatar.ban_line)
            && self.warned_at.is_none_or(|then| now >= then + BAN_LINE_REMINDER)
            && let Some(parcel) = scene.land().parcel(line.parcel)
        {
            self.warned_at = Some(now);
            tell(events, scene, parcel, Asked::colliding_with(line.barrier));
        }
    }

    /// Viewers do not ask, so they are told on arrival and whenever the parcel is another.
    pub fn follow(&mut self, scene: &Scene, presence: &Presence, events: &EventQueue) {
        let (Some(avatar), land) = (presence.avatar(), scene.land()) else { return };
        if std::mem::replace(&mut self.estate_flags, scene.estate().flags) != scene.estate().flags {
            self.told = None;
        }
        let told = self.told.as_ref().filter(|(id, _)| *id == avatar.parcel);
        if told.is_some_and(|(_, then)| then.is_same(land)) {
            return;
        }
        let Some(parcel) = land.parcel(avatar.parcel) else { return };
        if told.is_none_or(|(_, then)| then.parcel(avatar.parcel) != Some(parcel)) {
            tell(events, scene, parcel, Asked { sequence: self.sequence, ..Asked::default() });
            self.sequence = self.sequence.saturating_add(1);
        }
        self.told = Some((avatar.parcel, land.clone()));
    }
}

pub fn tell(events: &EventQueue, scene: &Scene, parcel: &Parcel, asked: Asked) {
    events.push("ParcelProperties", properties(scene, parcel, asked));
}

fn properties(scene: &Scene, parcel: &Parcel, asked: Asked) -> Llsd {
    let (prims, extent) = (scene.prim_counts(parcel), scene.land().extent(parcel));
    let on_the_ground = |at: Vec2| at.extend(scene.terrain().height_at(at.x, at.y));
    let [low, high] = extent.bounds.corners().map(on_the_ground);
    let count = |count: u32| i32::try_from(count).unwrap_or(i32::MAX);
    let lists_count = scene.estate().flags.contains(EstateFlags::PARCELS_LIMIT_ACCESS);
    let media = &parcel.media;
    let data = llsd_map! {
        "RequestResult" => i32::from(asked.several), "SequenceID" => asked.sequence,
        "SnapSelection" => asked.snap, "SelfCount" => count(asked.selected[0]),
        "OtherCount" => count(asked.selected[1]), "PublicCount" => 0,
        "LocalID" => parcel.local_id, "Name" => &parcel.name, "Desc" => &parcel.description,
        "OwnerID" => parcel.owner, "GroupID" => parcel.group, "IsGroupOwned" => parcel.group_owned,
        "AuctionID" => Llsd::u32(parcel.auction_id), "ClaimDate" => parcel.claim_date,
        "ClaimPrice" => parcel.claim_price, "RentPrice" => 0, "SalePrice" => parcel.sale_price,
        "AuthBuyerID" => parcel.authorized_buyer, "Status" => parcel.status,
        "AABBMin" => low, "AABBMax" => high, "Bitmap" => parcel.bitmap.clone(),
        "Area" => count(extent.square_metres), "Category" => parcel.category,
        "SimWideMaxPrims" => count(prims.pooled_capacity), "MaxPrims" => count(prims.capacity),
        "SimWideTotalPrims" => count(prims.pooled), "SelectedPrims" => 0,
        "TotalPrims" => count(prims.owner + prims.group + prims.other),
        "OwnerPrims" => count(prims.owner), "GroupPrims" => count(prims.group),
        "OtherPrims" => count(prims.other), "ParcelPrimBonus" => scene.settings().object_bonus,
        "OtherCleanTime" => parcel.auto_return_minutes,
        "ParcelFlags" => Llsd::u32(parcel.flags.bits()),
        "MusicURL" => &parcel.music_url, "MediaURL" => &media.url, "MediaID" => media.texture,
        "MediaAutoScale" => u8::from(media.auto_scale), "SnapshotID" => parcel.snapshot,
        "PassPrice" => parcel.pass_price, "PassHours" => parcel.pass_hours,
        "UserLocation" => parcel.landing_point, "UserLookAt" => parcel.landing_look_at,
        "LandingType" => parcel.landing_type,
        "RegionPushOverride" => scene.settings().restrict_pushing,
        "RegionDenyAnonymous" => false, "RegionDenyIdentified" => false,
        "RegionDenyTransacted" => false,
        "SeeAVs" => parcel.see_avatars, "AnyAVSounds" => parcel.any_avatar_sounds,
        "GroupAVSounds" => parcel.group_avatar_sounds,
    };
    llsd_map! {
        "ParcelData" => [data],
        "MediaData" => [llsd_map! {
            "MediaDesc" => &media.description, "MediaType" => &media.mime_type,
            "MediaWidth" => media.width, "MediaHeight" => media.height,
            "MediaLoop" => media.looping, "ObscureMedia" => false, "ObscureMusic" => false,
        }],
        "ParcelExtendedFlags" => [llsd_map! { "Flags" => Llsd::u32(media.obscure_prim_media.into()) }],
        "AgeVerificationBlock" => [llsd_map! { "RegionDenyAgeUnverified" => false }],
        "RegionAllowAccessBlock" => [llsd_map! { "RegionAllowAccessOverride" => lists_count }],
        "ParcelEnvironmentBlock" => [llsd_map! {
            "ParcelEnvironmentVersion" => environment::parcel_version(scene, parcel),
            "RegionAllowEnvironmentOverride" => environment::parcels_may_override(scene),
        }],
    }
}
