//! Fetching assets, and textures a little at a time.

use super::{Checked, Firestorm, require};
use crate::harness::World;
use hayro_jpeg2000::{DecodeSettings, DecoderContext, Image};
use heartland::net::http::{Request, Response};
use region_format::{AgentId, AssetId};

const FIRST_BYTES: usize = 600;
/// Past this the viewer asks for all the rest.
const OPEN_ENDED_FROM: usize = 20_000;

impl Firestorm {
    pub fn get(&self, world: &mut World, query: &str, range: Option<String>) -> Checked<Response> {
        let mut request = Request::new("GET", &format!("{}/?{query}", self.url("ViewerAsset")?));
        if let Some(range) = range {
            request.headers.push("Range", &range);
        }
        Ok(world.http(request))
    }

    /// `None` if the server says that there is no such texture, which settles the matter.
    pub fn texture(&self, world: &mut World, id: AssetId) -> Checked<Option<Vec<u8>>> {
        let (mut data, mut wanted) = (Vec::new(), Some(FIRST_BYTES));
        loop {
            // Each range overlaps the last by a byte, so that it cannot lie beyond the end.
            let first = data.len().saturating_sub(1);
            let last = wanted.map(|size| (size - 1).to_string()).unwrap_or_default();
            let range = Some(format!("bytes={first}-{last}"));
            let part = self.get(world, &format!("texture_id={id}"), range)?;
            if part.status == 404 {
                return Ok(None);
            }
            let stated = format!("bytes {first}-{}/", (first + part.body.len()).max(1) - 1);
            let is_exact =
                part.headers.get("Content-Range").is_some_and(|it| it.starts_with(&stated));
            require(part.status == 206 && is_exact, "a range was not honoured")?;
            data.truncate(first);
            data.extend_from_slice(&part.body);
            if wanted != Some(data.len()) {
                return check_codestream(&data).map(|()| Some(data));
            }
            wanted = (data.len() < OPEN_ENDED_FROM).then_some(data.len() * 4);
        }
    }

    pub fn fetch_ground(&mut self, world: &mut World) -> Checked {
        let handshake = self.heard.handshake.as_ref().filter(|_| !self.heard.ground_is_textured);
        let Some(info) = handshake.map(|it| &it.region_info) else { return Ok(()) };
        let layers = [
            info.terrain_detail0,
            info.terrain_detail1,
            info.terrain_detail2,
            info.terrain_detail3,
        ];
        for id in layers {
            require(self.texture(world, id)?.is_some(), "the ground is grey")?;
            let material = self.get(world, &format!("material_id={id}"), None)?;
            require(material.status == 404, "a texture passes for a material")?;
        }
        self.heard.ground_is_textured = true;
        Ok(())
    }

    pub fn fetch_bakes(&mut self, world: &mut World) -> Checked {
        let named = self.heard.avatars.values().filter_map(|avatar| avatar.body_bakes());
        for id in named.flatten().collect::<Vec<_>>() {
            if !self.wardrobe.textures.contains_key(&id) {
                let bake = self.texture(world, id)?.ok_or("an avatar is grey")?;
                self.wardrobe.textures.insert(id, bake);
            }
        }
        Ok(())
    }

    /// The bakes and parameters in which it draws someone who is neither a cloud nor frozen.
    pub fn sight_of(&self, agent: AgentId) -> Option<(Vec<Vec<u8>>, Vec<u8>)> {
        let avatar = self.heard.avatars.get(&agent).filter(|avatar| avatar.is_animated)?;
        let bakes = avatar.body_bakes()?.map(|id| self.wardrobe.textures.get(&id).cloned());
        Some((bakes.into_iter().collect::<Option<_>>()?, avatar.params.clone()))
    }
}

/// It must be whole, and its start must show at five halvings.
fn check_codestream(data: &[u8]) -> Checked {
    let is_whole = data.starts_with(b"\xff\x4f\xff\x51") && data.ends_with(b"\xff\xd9");
    require(is_whole, "a texture is not a whole codestream")?;
    let side = |at: usize| u32::from_be_bytes(data[at..at + 4].try_into().unwrap());
    require(side(8).is_power_of_two() && side(12).is_power_of_two(), "a texture has odd sides")?;
    let target_resolution = Some((side(8) >> 5, side(12) >> 5));
    let settings = DecodeSettings { target_resolution, strict: false, ..Default::default() };
    let start = Image::new(&data[..data.len().min(FIRST_BYTES)], &settings);
    let shows = start.is_ok_and(|image| image.decode(&mut DecoderContext::default()).is_ok());
    require(shows, "the start of a texture does not decode")
}
