//! A look with its attachments: as an avatar has it, as OpenSimulator's appearance notecards hold
//! it, and made ready for an NPC.

use crate::protocol::llsd::{Llsd, llsd_map};
use crate::protocol::texture_entry::{self, CLASSIC_SLOTS, UNBAKED};
use crate::scene::{AttachmentPoint, Look, MAX_ATTACHMENTS, Scene, changes_hands};
use crate::services::{Refusal, ServiceResult, Services};
use crate::viewer::topics::appearance::MAX_TEXTURE_ENTRY_BYTES;
use crate::viewer::topics::handover::renew;
use region_format::{AgentId, AssetId, AssetType, ItemId, Object, xml};

/// OpenSimulator writes this many, all empty, and indexes them unchecked.
const WEARABLE_LISTS: usize = 15;
/// As many as a message can count.
const MAX_VISUAL_PARAMS: usize = 255;
/// The range of a viewer's own slider.
const MAX_HOVER_METRES: f32 = 2.0;

#[derive(Default)]
pub struct Outfit {
    look: Look,
    worn: Vec<Worn>,
    /// The person whom it was taken from, who has its bakes and items.
    model: Option<AgentId>,
}

struct Worn {
    point: Option<AttachmentPoint>,
    item: ItemId,
    asset: AssetId,
}

/// An outfit with its objects fetched.
pub struct Costume {
    pub look: Look,
    pub pieces: Vec<Piece>,
}

pub struct Piece {
    pub(super) point: Option<AttachmentPoint>,
    pub(super) asset: AssetId,
    pub(super) object: Object,
}

impl Outfit {
    /// Of an avatar that is here, less its temporary attachments.
    pub fn of(scene: &Scene, agent: AgentId, with_huds: bool) -> Option<Self> {
        let presence = scene.presences.get(agent).filter(|it| it.avatar().is_some())?;
        let sources = scene.npc(agent).map_or(&[][..], |npc| &npc.sources);
        let worn = scene.attachments(agent).iter();
        let worn = worn.filter(|it| !it.is_temporary && (with_huds || !it.point.is_hud()));
        let worn = worn.map(|it| {
            let asset = sources.iter().find(|(item, _)| *item == it.item).map(|&(_, asset)| asset);
            Worn { point: Some(it.point), item: it.item, asset: asset.unwrap_or_default() }
        });
        let model = (!presence.is_npc()).then_some(agent);
        Some(Self { look: Look::clone(&presence.look), worn: worn.collect(), model })
    }

    /// Makes it hold whatever its model does next: their bakes become lasting assets, and each
    /// attachment is named by its asset. It belongs on a worker.
    pub fn fix(mut self, services: &Services) -> ServiceResult<Self> {
        if let Some(model) = self.model.take() {
            let shown = texture_entry::textures(&self.look.textures);
            for id in services.bakes.list(model)? {
                if shown.is_some_and(|shown| shown.contains(&id))
                    && let Some(bake) = services.assets.get(id)?
                {
                    services.assets.store(&bake)?;
                }
            }
            for worn in &mut self.worn {
                let item = services.inventory.item(model, worn.item)?;
                worn.asset = item.map_or(AssetId::NIL, |item| item.asset);
            }
        }
        self.worn.retain(|worn| !worn.asset.is_nil());
        Ok(self)
    }

    /// An attachment whose asset is missing or damaged is left out. It belongs on a worker.
    pub fn fetch(self, services: &Services, npc: AgentId) -> ServiceResult<Costume> {
        let Self { look, worn, .. } = self.fix(services)?;
        let mut pieces = Vec::new();
        for Worn { point, asset, .. } in worn {
            let found = services.assets.get(asset)?.filter(|it| it.kind == AssetType::OBJECT);
            let objects = found.and_then(|it| xml::read_asset(&it.data).ok()).unwrap_or_default();
            let Ok([mut object]) = <[Object; 1]>::try_from(objects) else {
                tracing::debug!(%asset, "an NPC's attachment is missing or damaged");
                continue;
            };
            changes_hands(&mut object, npc);
            renew(std::slice::from_mut(&mut object), npc);
            pieces.push(Piece { point, asset, object });
        }
        Ok(Costume { look, pieces })
    }

    pub fn read(text: &str) -> Result<Self, Refusal> {
        let refusal = |cause: &str| Refusal(format!("the notecard holds no appearance: {cause}"));
        let packed = Llsd::from_xml(text.trim_start_matches('\u{feff}').trim().as_bytes());
        let packed = packed.map_err(|error| refusal(&error.to_string()))?;
        let mut textures = packed["te8"].as_binary().to_vec();
        if textures.is_empty() {
            let listed = packed["textures"].as_array().iter().take(CLASSIC_SLOTS);
            textures = texture_entry::of_avatar(listed.map(Llsd::as_uuid));
        }
        if textures.len() > MAX_TEXTURE_ENTRY_BYTES || texture_entry::textures(&textures).is_none()
        {
            return Err(refusal("its textures are unreadable"));
        }
        let visual_params: Vec<u8> = match &packed["visualparams"] {
            Llsd::Binary(bytes) => bytes.clone(),
            Llsd::Array(numbers) => numbers.iter().map(|it| it.as_i32() as u8).collect(),
            _ => return Err(refusal("it has no shape")),
        };
        let attachments = packed["attachments"].as_array();
        if visual_params.len() > MAX_VISUAL_PARAMS || attachments.len() > MAX_ATTACHMENTS {
            return Err(refusal("it has too many attachments or visual parameters"));
        }
        let real = |name: &str| Some(packed[name].as_f64() as f32).filter(|it| it.is_finite());
        let height = real("height").filter(|it| *it > 0.0).unwrap_or(Look::default().height);
        let hover = real("aphz").unwrap_or(0.0).clamp(-MAX_HOVER_METRES, MAX_HOVER_METRES);
        let worn = attachments.iter().map(|it| Worn {
            point: u8::try_from(it["point"].as_i32()).ok().and_then(AttachmentPoint::new),
            item: it["item"].as_uuid().into(),
            asset: it["asset"].as_uuid().into(),
        });
        let look = Look { textures, visual_params, height, hover };
        Ok(Self { look, worn: worn.collect(), model: None })
    }

    pub fn write(&self) -> String {
        let Look { textures, visual_params, height, hover } = &self.look;
        let slots = texture_entry::textures(textures).unwrap_or([UNBAKED; texture_entry::FACES]);
        let attachment = |it: &Worn| {
            let point = i32::from(it.point.map_or(0, AttachmentPoint::number));
            llsd_map! { "point" => point, "item" => it.item.0, "asset" => it.asset.0 }
        };
        let mut packed = llsd_map! {
            "serial" => 1,
            "height" => f64::from(*height),
            "aphz" => f64::from(*hover),
            "wearables" => Llsd::Array(vec![Llsd::Array(Vec::new()); WEARABLE_LISTS]),
            "textures" => slots[..CLASSIC_SLOTS].iter().map(|it| it.0).collect::<Llsd>(),
            "visualparams" => Llsd::Binary(visual_params.clone()),
            "attachments" => self.worn.iter().map(attachment).collect::<Llsd>(),
        };
        // Archives find assets by the ids in a notecard's text, and so miss those in `te8`.
        let later =
            slots[CLASSIC_SLOTS..].iter().filter(|it| ![UNBAKED, AssetId::NIL].contains(it));
        if let Llsd::Map(entries) = &mut packed
            && later.clone().next().is_some()
        {
            entries.insert("te8".into(), Llsd::Binary(textures.clone()));
            entries.insert("later_textures".into(), later.map(|it| it.0).collect());
        }
        // Scripts copy these notecards line by line, and are given only the start of a long line.
        packed.to_xml().replace("<key>", "\n<key>").replace("</uuid><uuid>", "</uuid>\n<uuid>")
    }
}
