//! What a person wears, as the pairs of name and value that OpenSimulator's avatar service keeps.

use super::{Worn, WornObject};
use std::collections::BTreeMap;
use uuid::Uuid;

#[derive(Default)]
pub struct AvatarPairs(pub BTreeMap<String, String>);

impl AvatarPairs {
    /// Followed by the type and the layer: `Wearable 4:0` is `item:asset`.
    pub const WEARABLE: &str = "Wearable ";
    /// Followed by the point: `_ap_2` is `item,item`.
    pub const ATTACHMENT: &str = "_ap_";

    /// The visual parameters and the height.
    pub fn shape(&self) -> (Vec<u8>, f32) {
        let value = |name: &str| self.0.get(name).map_or("", |value| value.trim());
        let params = value("VisualParams").split(',').map(|it| it.trim().parse().ok());
        let height = value("AvatarHeight").replace(',', ".").parse().ok();
        let height = height.filter(|metres: &f32| metres.is_finite());
        (params.collect::<Option<_>>().unwrap_or_default(), height.unwrap_or_default())
    }

    pub fn wearables(&self) -> Vec<Worn> {
        let worn = self.0.iter().filter_map(|(name, value)| {
            let (kind, layer) = name.strip_prefix(Self::WEARABLE)?.split_once(':')?;
            let (item, asset) = value.split_once(':')?;
            let worn = Worn { kind: kind.parse().ok()?, item: id(item)?, asset: id(asset)? };
            Some(((worn.kind, layer.parse::<u32>().ok()?), worn))
        });
        worn.collect::<BTreeMap<_, _>>().into_values().collect()
    }

    pub fn attachments(&self) -> Vec<WornObject> {
        let mut worn = Vec::new();
        for (name, items) in &self.0 {
            if let Some(point) = name.strip_prefix(Self::ATTACHMENT).and_then(|it| it.parse().ok())
            {
                worn.extend(items.split(',').filter_map(id).map(|item| WornObject { point, item }));
            }
        }
        worn.sort_by_key(|it| it.point);
        worn
    }
}

fn id<T: From<Uuid>>(text: &str) -> Option<T> {
    Uuid::try_parse(text.trim()).ok().map(T::from)
}
