//! The default outfit, in the text that viewers keep wearables in.

use super::content::{CLOTH, DefaultItem, HAIR_STRANDS, IRIS};
use crate::services::LIBRARY_OWNER;
use region_format::{AssetId, GroupId};

/// Parameters go by their ids in the viewer's `avatar_lad.xml`. Those left out keep their defaults.
pub struct Design {
    parameters: &'static [(u16, f32)],
    /// With its slot among the avatar's textures.
    texture: Option<(u8, AssetId)>,
}

/// In the order of [`OUTFIT`](super::OUTFIT).
pub const DESIGNS: [Design; 6] = [SHAPE, SKIN, HAIR, EYES, SHIRT, TROUSERS];

const SHAPE: Design = Design {
    parameters: &[
        (33, -0.1),  // height
        (34, -0.1),  // thickness
        (36, -0.4),  // shoulders
        (80, 0.0),   // male
        (105, 0.4),  // breast size
        (505, 0.55), // lip thickness
        (637, 0.08), // body fat
        (649, 0.42), // torso muscles
        (659, 0.65), // corners of the mouth
        (682, 0.55), // head size
        (690, 0.55), // eye size
        (692, 0.15), // leg length
        (693, 0.7),  // arm length
        (795, 0.32), // seat
    ],
    texture: None,
};

const SKIN: Design = Design {
    parameters: &[
        (110, 0.02), // ruddiness
        (111, 0.38), // pigment
        (116, 0.2),  // rosy cheeks
        (117, 0.35), // pink lips
        (150, 0.2),  // body definition
        (162, 0.1),  // facial definition
    ],
    texture: None,
};

const HAIR: Design = Design {
    parameters: &[
        (113, 0.12), // red
        (114, 0.36), // blonde
        (119, 0.4),  // eyebrow size
        (130, 0.35), // front fringe
        (134, 0.55), // sides
        (135, 0.6),  // back
        (142, 0.7),  // parted on the left
        (182, 0.2),  // big on top
        (750, 0.65), // eyebrow density
        (763, 0.35), // volume
    ],
    texture: Some((4, HAIR_STRANDS.asset)),
};

const EYES: Design = Design {
    // Lightness and colour.
    parameters: &[(98, 0.1), (99, 0.42)],
    texture: Some((3, IRIS.asset)),
};

const SHIRT: Design = Design {
    parameters: &[
        (781, 0.85), // back of the collar
        (800, 0.6),  // sleeve length
        (801, 1.0),  // length
        (802, 0.8),  // front of the collar
        (803, 0.72), // red
        (804, 0.3),  // green
        (805, 0.22), // blue
        (828, 0.2),  // looseness
        (868, 0.25), // wrinkles
    ],
    texture: Some((1, CLOTH.asset)),
};

const TROUSERS: Design = Design {
    parameters: &[
        (625, 0.1),  // flare
        (806, 0.2),  // red
        (807, 0.28), // green
        (808, 0.43), // blue
        (814, 1.0),  // waist height
        (815, 0.92), // length
        (816, 0.2),  // looseness
        (869, 0.3),  // wrinkles
    ],
    texture: Some((2, CLOTH.asset)),
};

impl Design {
    pub fn text(&self, item: DefaultItem) -> String {
        let mut text = format!("LLWearable version 22\n{}\n\n\tpermissions 0\n\t{{\n", item.name);
        let all = i32::MAX;
        for (who, mask) in
            [("base", all), ("owner", all), ("group", 0), ("everyone", 0), ("next_owner", all)]
        {
            text += &format!("\t\t{who}_mask\t{mask:08x}\n");
        }
        for who in ["creator", "owner", "last_owner"] {
            text += &format!("\t\t{who}_id\t{LIBRARY_OWNER}\n");
        }
        text += &format!("\t\tgroup_id\t{}\n\t}}\n", GroupId::NIL);
        text += "\tsale_info\t0\n\t{\n\t\tsale_type\tnot\n\t\tsale_price\t0\n\t}\n";
        text += &format!("type {}\nparameters {}\n", item.subtype, self.parameters.len());
        text.extend(self.parameters.iter().map(|(id, weight)| format!("{id} {weight}\n")));
        text += &format!("textures {}\n", self.texture.iter().len());
        text.extend(self.texture.map(|(slot, id)| format!("{slot} {id}\n")));
        text
    }
}
