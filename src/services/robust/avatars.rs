//! What people wear, as the grid's pairs of name and value. It has no place for baked textures.

use super::endpoint::Endpoint;
use super::memo::Memo;
use super::record::{Form, Record};
use crate::services::{Appearance, AvatarPairs, Avatars, ServiceResult, Worn, WornObject};
use region_format::AgentId;
use std::collections::BTreeMap;
use std::sync::Arc;

type Pairs = BTreeMap<String, String>;

pub struct Remote {
    endpoint: Endpoint,
    local: Arc<dyn Avatars>,
    /// Each region in a person's view asks for it.
    shapes: Memo<AgentId, (Vec<u8>, f32)>,
}

impl Remote {
    pub fn new(endpoint: Endpoint, local: Arc<dyn Avatars>) -> Self {
        Self { endpoint, local, shapes: Memo::new(15) }
    }

    fn pairs(&self, agent: AgentId) -> ServiceResult<Pairs> {
        let reply = self.endpoint.ask(&Form::new("getavatar").with("UserID", agent))?;
        let fields = reply.record("result").into_iter().flat_map(|it| &it.children);
        // XML names cannot hold these two as they are.
        let name = |escaped: &str| escaped.replace("_x0020_", " ").replace("_x003A_", ":");
        Ok(fields.map(|field| (name(&field.name), field.text.clone())).collect())
    }

    /// `setavatar` would first delete all that is stored.
    fn set(&self, agent: AgentId, mut pairs: Pairs) -> ServiceResult<()> {
        pairs.insert("AvatarType".into(), "1".into());
        let form = Form::new("setitems").with("UserID", agent).with_list("Names", pairs.keys());
        self.endpoint.order(&form.with_list("Values", pairs.values()))
    }

    fn replace(&self, agent: AgentId, prefix: &str, pairs: Pairs) -> ServiceResult<()> {
        let mut gone = self.pairs(agent)?;
        gone.retain(|name, _| name.starts_with(prefix) && !pairs.contains_key(name));
        self.set(agent, pairs)?;
        if gone.is_empty() {
            return Ok(());
        }
        let form = Form::new("removeitems").with("UserID", agent);
        self.endpoint.order(&form.with_list("Names", gone.keys()))
    }
}

impl Avatars for Remote {
    fn appearance(&self, agent: AgentId) -> ServiceResult<Option<Appearance>> {
        let (visual_params, height) =
            self.shapes.get(agent, || Ok(AvatarPairs(self.pairs(agent)?).shape()))?;
        let seen_here = self.local.appearance(agent)?;
        if visual_params.is_empty() {
            return Ok(seen_here);
        }
        Ok(Some(Appearance { visual_params, height, ..seen_here.unwrap_or_default() }))
    }

    fn set_appearance(&self, agent: AgentId, appearance: &Appearance) -> ServiceResult<()> {
        self.local.set_appearance(agent, appearance)?;
        let Appearance { visual_params, height, .. } = appearance;
        // The grid's login cannot read an empty list.
        if visual_params.is_empty() {
            return Ok(());
        }
        self.shapes.put(agent, (visual_params.clone(), *height));
        let params = visual_params.iter().map(u8::to_string).collect::<Vec<_>>().join(",");
        let pairs = [("VisualParams".into(), params), ("AvatarHeight".into(), height.to_string())];
        self.set(agent, pairs.into())
    }

    fn wearables(&self, agent: AgentId) -> ServiceResult<Vec<Worn>> {
        Ok(AvatarPairs(self.pairs(agent)?).wearables())
    }

    fn set_wearables(&self, agent: AgentId, wearables: &[Worn]) -> ServiceResult<()> {
        let mut layers = BTreeMap::<u8, u32>::new();
        let pairs = wearables.iter().map(|Worn { kind, item, asset }| {
            let layer = layers.entry(*kind).and_modify(|layer| *layer += 1).or_default();
            (format!("{}{kind}:{layer}", AvatarPairs::WEARABLE), format!("{item}:{asset}"))
        });
        self.replace(agent, AvatarPairs::WEARABLE, pairs.collect())
    }

    fn attachments(&self, agent: AgentId) -> ServiceResult<Vec<WornObject>> {
        Ok(AvatarPairs(self.pairs(agent)?).attachments())
    }

    fn set_attachments(&self, agent: AgentId, attachments: &[WornObject]) -> ServiceResult<()> {
        let mut pairs = Pairs::new();
        for WornObject { point, item } in attachments {
            let items = pairs.entry(format!("{}{point}", AvatarPairs::ATTACHMENT));
            items.and_modify(|items| *items += &format!(",{item}")).or_insert(item.to_string());
        }
        self.replace(agent, AvatarPairs::ATTACHMENT, pairs)
    }
}
