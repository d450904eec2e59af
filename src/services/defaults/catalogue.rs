//! Which ids are answered with what. Apart from our own, they are ids that viewers ask for
//! unprompted or that content from OpenSimulator names, and what they get is a stand-in.

use super::content::*;
use super::textures::plants::{self, Foliage, Species};
use super::textures::{Picture, avatar, building, bumps, ground, sky};
use super::{Entry, environment, sounds, wearables};
use crate::protocol::llsd::Llsd;
use glam::Vec4;
use region_format::{AssetId, AssetType, RegionSettings};

/// The textures that skies and water name.
pub const MOON: u128 = 0xd07f6eed_b96a_47cd_b51d_400ad4a1c428;
pub const CLOUDS: u128 = 0x1dc1368f_e8fe_f02d_a08d_9d9f11c1af6b;
pub const BLOOM: u128 = 0x3c59f7fe_9dc8_47f9_8aaf_a9dd1fbc3bef;
pub const RAINBOW: u128 = 0x11b4c57c_56b3_04ed_1f82_2004363882e4;
pub const HALO: u128 = 0x12149143_f599_91a7_77ac_b52a3c0f59cd;
pub const RIPPLES: u128 = 0x822ded49_9a6c_f61c_cb89_6df54f42cdf4;
pub const CLEAR_WATER: u128 = 0x2bfd3884_7e27_69b9_ba3a_3e673f680004;

pub fn entries() -> Vec<Entry> {
    let mut all = Catalogue(Vec::new());
    all.add_ground();
    all.add_surfaces();
    all.add_sky();
    all.add_plants();
    all.add_outfit();
    all.add_environment();
    for (id, height) in bumps::ALL {
        all.texture(&[id], move || bumps::paint(height));
    }
    for (id, sound) in sounds::all() {
        all.add(&[id.0.as_u128()], AssetType::SOUND, move || Ok(sound.to_vec()));
    }
    all.0
}

struct Catalogue(Vec<Entry>);

fn own(item: DefaultItem) -> u128 {
    item.asset.0.as_u128()
}

impl Catalogue {
    fn add(
        &mut self,
        ids: &[u128],
        kind: AssetType,
        make: impl Fn() -> std::io::Result<Vec<u8>> + Send + Sync + 'static,
    ) {
        let ids = ids.iter().copied().map(AssetId::from_u128).collect();
        self.0.push(Entry { ids, kind, make: Box::new(make), made: None.into() });
    }

    fn texture(&mut self, ids: &[u128], paint: impl Fn() -> Picture + Send + Sync + 'static) {
        self.add(ids, AssetType::TEXTURE, move || paint().encode());
    }

    fn flat(&mut self, ids: &[u128], colour: [f32; 4]) {
        self.texture(ids, move || Picture::paint(32, |_| Vec4::from(colour)));
    }

    fn document(
        &mut self,
        ids: &[u128],
        kind: AssetType,
        llsd: impl Fn() -> Llsd + Send + Sync + 'static,
    ) {
        self.add(ids, kind, move || {
            Ok(format!("<? llsd/notation ?>\n{}", llsd().to_notation()).into())
        });
    }

    fn add_ground(&mut self) {
        // What a viewer takes for a region that names none.
        let fallbacks = [
            0x0bc58228_74a0_7e83_89bc_5c23464bcec5,
            0x63338ede_0037_c4fd_855b_015d77112fc8,
            0x303cd381_8560_7579_23f1_f0a880799740,
            0x53a2f406_4895_1d13_d541_d2e3b86bc19c,
        ];
        let painters = [ground::dirt, ground::grass, ground::mountain, ground::rock];
        for (layer, paint) in painters.into_iter().enumerate() {
            let usual = RegionSettings::DEFAULT_TERRAIN_TEXTURES[layer].0.as_u128();
            self.texture(&[own(TERRAIN[layer]), usual, fallbacks[layer]], paint);
        }
    }

    fn add_surfaces(&mut self) {
        self.texture(&[own(PLYWOOD), 0x89556747_24cb_43ed_920b_47caed15465f], building::plywood);
        self.texture(&[own(BRICKS)], building::bricks);
        self.texture(&[own(PLANKS)], building::planks);
        self.texture(&[own(CLOTH)], avatar::cloth);
        self.texture(&[own(HAIR_STRANDS), 0x7ca39b4c_bd19_4699_aff7_f93fd03d3e7b], avatar::hair);
        self.texture(&[own(IRIS), 0x6522e74d_1660_4e7f_b601_6f48c1659a77], avatar::iris);
        self.flat(&[own(BLANK), 0x5748decc_f629_461c_9a36_a35a221fe21f], [1.0; 4]);
        let invisible = 0x3a367d1c_bef1_6d43_7595_e88c1e3aadb3;
        let clear = [own(TRANSPARENT), invisible, 0x8dcd4a48_2d37_4909_9f78_f7a9eb4ef903];
        self.flat(&clear, [1.0, 1.0, 1.0, 0.0]);
        let unbaked_avatar = 0xc228d1cf_4b5d_4ba8_84f4_899a0796aa97;
        self.flat(&[unbaked_avatar], [0.62, 0.6, 0.58, 1.0]);
    }

    fn add_sky(&mut self) {
        let suns = [0x32bfbcea_24b1_fb9d_1ef9_48a28a63730f, 0xcce0f112_878f_4586_a2e2_a8f104bba271];
        self.texture(&suns, sky::sun);
        self.texture(&[MOON], sky::moon);
        self.texture(&[CLOUDS], sky::clouds);
        self.texture(&[RAINBOW], sky::rainbow);
        self.texture(&[HALO], sky::halo);
        self.texture(&[RIPPLES], sky::ripples);
        // A soft dot serves as the stars' bloom and as the particles of smoke, a puff and a spark.
        let dots = [
            BLOOM,
            0xb4ba225c_373f_446d_9f7e_6cb7b5cf9b3d,
            0x1e63e323_5fe0_452e_92f8_b98bd0f764e3,
            0xd2e75ac1_d0fb_4532_820e_a20034ac814d,
        ];
        self.texture(&dots, sky::glow);
        self.flat(&[CLEAR_WATER], [0.1, 0.3, 0.4, 0.6]);
        self.flat(&[0x43c32285_d658_1793_c123_bf86315de055], [0.1, 0.3, 0.4, 1.0]);
    }

    fn add_plants(&mut self) {
        let mut trees = |foliage, bark, leaf, ids: &[u128]| {
            self.texture(ids, move || plants::tree(Species { foliage, bark, leaf }));
        };
        let pines_and_cypresses = [
            0x0187babf_6c0d_5891_ebed_4ecab1426683,
            0xd691a01c_13b7_578d_57c0_5caef0b4e7e1,
            0xfb2ae204_3fd1_df33_594f_c9f882830e66,
            0x30047cec_269d_408e_0c30_b2603b887268,
        ];
        trees(Foliage::Needles, 0x6b4a34, 0x2f5a2c, &pines_and_cypresses);
        let winter_pines =
            [0x10d2a01a_0818_84b9_4b96_c2eb63256519, 0x67931331_0c02_4876_1255_28770896c6a2];
        trees(Foliage::Needles, 0x5e4c40, 0xa9c2b8, &winter_pines);
        let oak_bushes_and_eucalyptus = [
            0x8a515889_eac9_fb55_8eba_d2dc09eb32c8,
            0x5bc11cd6_2f40_071e_a8da_0903394204f9,
            0xcdd9a9fc_6d0b_f90d_8416_c72b6019bca8,
            0xa6162133_724b_54df_a12f_51cd070ad6f3,
        ];
        trees(Foliage::Leaves, 0x6a5a48, 0x4c7c2c, &oak_bushes_and_eucalyptus);
        let dogwood_and_plumeria =
            [0x64367bd1_697e_b3e6_0b65_3f862a577366, 0x6de37e4e_7029_61f5_54b8_f5e63f983f58];
        trees(Foliage::Blossom, 0x75675a, 0x5a8836, &dogwood_and_plumeria);
        let winter_aspen = [0x7c0cf89b_44b1_1ce2_dd74_07102a98ac2a];
        trees(Foliage::Leaves, 0xc4bfb0, 0xc9a544, &winter_aspen);
        let palms_and_fern = [
            0xca4e8c27_473c_eb1c_2f5d_50ee3f07d85c,
            0x2d784476_d0db_9979_0cff_9408745a7cf3,
            0x8872f2b8_31db_42d8_580a_b3e4a91262de,
        ];
        trees(Foliage::Fronds, 0x8c7454, 0x44802e, &palms_and_fern);
        let weeds_and_beach_grass = [
            0x96b4de31_f4fa_337d_ec78_451e3609769e,
            0x5894e2e7_ab8d_edfa_e61c_18cf16854ba3,
            0x2caf1179_7861_6ff3_4b7d_46e17780bdfa,
            0x2a4880b6_b7a3_690a_2049_bfbe38eafb9f,
            0x18fb888b_e8f1_dce7_7da7_321d651ea6b0,
        ];
        trees(Foliage::Blades, 0x55602e, 0x6c8438, &weeds_and_beach_grass);
        let grasses = [
            0x6c4727b8_ac79_ba44_3b81_f9aa887b47eb,
            0x79504bf5_c3ec_0763_6563_d843de66d0a1,
            0x99bd60a2_3250_efc9_2e39_2fbcadefbecc,
            0x7a2b3a4a_53c2_53ac_5716_aac7d743c020,
            0x8f458549_173b_23ff_d4ff_bfaa5ea2371b,
        ];
        self.texture(&grasses, plants::tuft);
    }

    fn add_outfit(&mut self) {
        let usual = [
            0x66c41e39_38f9_f75a_024e_585989bfab73,
            0x77c41e39_38f9_f75a_024e_585989bbabbb,
            0xd342e6c0_b9d2_11dc_95ff_0800200c9a66,
            0x4bb6fa4d_1cd2_498a_a84c_95c1a0e745a7,
            0x00000000_38f9_1111_024e_222222111110,
            0x00000000_38f9_1111_024e_222222111120,
        ];
        for ((item, usual), design) in OUTFIT.into_iter().zip(usual).zip(wearables::DESIGNS) {
            self.add(&[own(item), usual], item.asset_type, move || Ok(design.text(item).into()));
        }
    }

    fn add_environment(&mut self) {
        let kind = AssetType::SETTINGS;
        let day = [own(DAY), 0x5646d39e_d3d7_6aff_ed71_30fc87d64a91];
        self.document(&day, kind, environment::day_cycle);
        let water = [own(WATER), 0x59d1a851_47e7_0e5f_1ed7_6b715154f41a];
        self.document(&water, kind, environment::water);
        // The presets of the viewer's menu. Midday is also its legacy midday and its default sky.
        let presets: [&[u128]; 4] = [
            &[0x01e41537_ff51_2f1f_8ef7_17e4df760bfb],
            &[
                0xc46226b4_0e43_5a56_9708_d27ca1df3292,
                0x6c83e853_e7f8_cad7_8ee6_5f31c453721c,
                0x651510b8_5f4d_8991_1592_e7eeab2a5a06,
            ],
            &[0x084e26cd_a900_28e8_08d0_64a9de5c15e2],
            &[0x8a01b97a_cb20_c1ea_ac63_f7ea84ad0090],
        ];
        for ((item, ids), hour) in SKIES.into_iter().zip(presets).zip(environment::PRESETS) {
            self.document(&[&[own(item)], ids].concat(), kind, move || hour.sky());
        }
        let blank_material = [0x968cbad0_4dad_d64e_71b5_72bf13ad051a];
        self.document(&blank_material, AssetType::MATERIAL, environment::blank_material);
    }
}
