//! Telling a viewer about the parcel that its avatar is on.

use crate::protocol::llsd::{Llsd, llsd_map};
use crate::scene::{Land, Presence, Scene};
use crate::viewer::caps::EventQueue;
use glam::{UVec2, Vec3};
use region_format::Parcel;

/// Prims for each 256 m square of land, before the region's object bonus.
const PRIMS_PER_STANDARD_REGION: f32 = 15_000.0;

/// The parcel that a viewer believes it is on.
#[derive(Default)]
pub struct ToldParcel {
    told: Option<(i32, Land)>,
    /// A viewer ignores news of its own parcel unless this has risen.
    sequence: i32,
}

impl ToldParcel {
    /// Viewers do not ask, so they are told on arrival and whenever the parcel is another.
    pub fn follow(&mut self, scene: &Scene, presence: &Presence, events: &EventQueue) {
        let (Some(avatar), land) = (presence.avatar(), scene.land()) else { return };
        let told = self.told.as_ref().filter(|(id, _)| *id == avatar.parcel);
        if told.is_some_and(|(_, then)| then.is_same(land)) {
            return;
        }
        let Some(parcel) = land.parcel(avatar.parcel) else { return };
        if told.is_none_or(|(_, then)| then.parcel(avatar.parcel) != Some(parcel)) {
            events.push("ParcelProperties", properties(scene, parcel, self.sequence));
            self.sequence = self.sequence.saturating_add(1);
        }
        self.told = Some((avatar.parcel, land.clone()));
    }
}

#[derive(Default)]
struct PrimCounts {
    owner: i32,
    group: i32,
    other: i32,
}

fn count_prims(scene: &Scene, parcel: &Parcel) -> PrimCounts {
    let mut counts = PrimCounts::default();
    let objects = scene.objects().table().iter().map(|(_, object)| object);
    for object in objects.filter(|o| scene.land().at(o.position()).local_id == parcel.local_id) {
        let root = object.root();
        let count = match () {
            () if root.owner == parcel.owner => &mut counts.owner,
            () if parcel.group.non_nil() == Some(root.group) => &mut counts.group,
            () => &mut counts.other,
        };
        *count += object.prims().len() as i32;
    }
    counts
}

/// The south-west and north-east corners, on the ground.
fn corners(scene: &Scene, parcel: &Parcel) -> [Vec3; 2] {
    let across = scene.land().cells_across();
    let (mut low, mut high) = (UVec2::splat(across), UVec2::ZERO);
    for (index, &byte) in (0..).zip(&parcel.bitmap).filter(|(_, byte)| **byte != 0) {
        let first = UVec2::new(index * 8 % across, index * 8 / across);
        low = low.min(first + UVec2::X * byte.trailing_zeros());
        high = high.max(first + UVec2::new(8 - byte.leading_zeros(), 1));
    }
    [low.min(high), high].map(|cell| {
        let at = (cell * Parcel::CELL_METRES).as_vec2();
        at.extend(scene.terrain().height_at(at.x, at.y))
    })
}

fn properties(scene: &Scene, parcel: &Parcel, sequence: i32) -> Llsd {
    let (prims, [low, high]) = (count_prims(scene, parcel), corners(scene, parcel));
    let total = prims.owner + prims.group + prims.other;
    let bonus = scene.settings().object_bonus;
    let capacity = (parcel.area() as f32 / 65_536.0 * PRIMS_PER_STANDARD_REGION * bonus) as i32;
    let media = &parcel.media;
    let data = llsd_map! {
        "RequestResult" => 0, "SequenceID" => sequence, "SnapSelection" => false,
        "SelfCount" => 0, "OtherCount" => 0, "PublicCount" => 0,
        "LocalID" => parcel.local_id, "Name" => &parcel.name, "Desc" => &parcel.description,
        "OwnerID" => parcel.owner, "GroupID" => parcel.group, "IsGroupOwned" => parcel.group_owned,
        "AuctionID" => Llsd::u32(parcel.auction_id), "ClaimDate" => parcel.claim_date,
        "ClaimPrice" => parcel.claim_price, "RentPrice" => 0, "SalePrice" => parcel.sale_price,
        "AuthBuyerID" => parcel.authorized_buyer, "Status" => parcel.status,
        "AABBMin" => low, "AABBMax" => high, "Bitmap" => parcel.bitmap.clone(),
        "Area" => parcel.area() as i32, "Category" => parcel.category,
        "SimWideMaxPrims" => capacity, "SimWideTotalPrims" => total, "MaxPrims" => capacity,
        "TotalPrims" => total, "OwnerPrims" => prims.owner, "GroupPrims" => prims.group,
        "OtherPrims" => prims.other, "SelectedPrims" => 0, "ParcelPrimBonus" => bonus,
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
        "RegionAllowAccessBlock" => [llsd_map! { "RegionAllowAccessOverride" => true }],
        "ParcelEnvironmentBlock" => [llsd_map! {
            "ParcelEnvironmentVersion" => -1, "RegionAllowEnvironmentOverride" => false,
        }],
    }
}
