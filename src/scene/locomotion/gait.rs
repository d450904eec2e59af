//! The ways in which an avatar moves, and the animation of each.

use region_format::AssetId;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Gait {
    #[default]
    Stand,
    Walk,
    Run,
    Crouch,
    CrouchWalk,
    TurnLeft,
    TurnRight,
    PreJump,
    Jump,
    Fall,
    Land,
    /// A harder landing than `Land`, despite the name that scripts know it by.
    SoftLand,
    /// Getting up after a long fall.
    StandUp,
    Hover,
    HoverUp,
    HoverDown,
    Fly,
    FlySlow,
    Sit,
    SitOnGround,
}

/// As scripts name them, and as simulators do to each other.
const STATE_NAMES: [(Gait, &str, &str); 20] = [
    (Gait::Stand, "Standing", "STAND"),
    (Gait::Walk, "Walking", "WALK"),
    (Gait::Run, "Running", "RUN"),
    (Gait::Crouch, "Crouching", "CROUCH"),
    (Gait::CrouchWalk, "CrouchWalking", "CROUCHWALK"),
    (Gait::TurnLeft, "Turning Left", "TURNLEFT"),
    (Gait::TurnRight, "Turning Right", "TURNRIGHT"),
    (Gait::PreJump, "PreJumping", "PREJUMP"),
    (Gait::Jump, "Jumping", "JUMP"),
    (Gait::Fall, "Falling Down", "FALLDOWN"),
    (Gait::Land, "Landing", "LAND"),
    (Gait::SoftLand, "Soft Landing", "SOFT_LAND"),
    (Gait::StandUp, "Standing Up", "STANDUP"),
    (Gait::Hover, "Hovering", "HOVER"),
    (Gait::HoverUp, "Hovering Up", "HOVER_UP"),
    (Gait::HoverDown, "Hovering Down", "HOVER_DOWN"),
    (Gait::Fly, "Flying", "FLY"),
    (Gait::FlySlow, "FlyingSlow", "FLYSLOW"),
    (Gait::Sit, "Sitting", "SIT"),
    (Gait::SitOnGround, "Sitting on Ground", "SITGROUND"),
];

impl Gait {
    /// By a script's name for the state, such as "Falling Down", in any letter case.
    pub fn named(state: &str) -> Option<Self> {
        STATE_NAMES.iter().find(|row| row.1.eq_ignore_ascii_case(state)).map(|row| row.0)
    }

    pub fn name(self) -> &'static str {
        STATE_NAMES.iter().find(|row| row.0 == self).map_or("", |row| row.1)
    }

    /// By a simulator's name for the state, such as "FALLDOWN".
    pub fn from_code(code: &str) -> Option<Self> {
        STATE_NAMES.iter().find(|row| row.2 == code).map(|row| row.0)
    }

    pub fn code(self) -> &'static str {
        STATE_NAMES.iter().find(|row| row.0 == self).map_or("", |row| row.2)
    }

    /// The animation that viewers have built in for it.
    pub const fn animation(self) -> AssetId {
        AssetId::from_u128(match self {
            Self::Stand => 0x2408fe9e_df1d_1d7d_f4ff_1384fa7b350f,
            Self::Walk => 0x6ed24bd8_91aa_4b12_ccc7_c97c857ab4e0,
            Self::Run => 0x05ddbff8_aaa9_92a1_2b74_8fe77a29b445,
            Self::Crouch => 0x201f3fdf_cb1f_dbec_201f_7333e328ae7c,
            Self::CrouchWalk => 0x47f5f6fb_22e5_ae44_f871_73aaaf4a6022,
            Self::TurnLeft => 0x56e0ba0d_4a9f_7f27_6117_32f2ebbf6135,
            Self::TurnRight => 0x2d6daa51_3192_6794_8e2e_a15f8338ec30,
            Self::PreJump => 0x7a4e87fe_de39_6fcb_6223_024b00893244,
            Self::Jump => 0x2305bd75_1ca9_b03b_1faa_b176b8a8c49e,
            Self::Fall => 0x666307d9_a860_572d_6fd4_c3ab8865c094,
            Self::Land => 0x7a17b059_12b2_41b1_570a_186368b6aa6f,
            Self::SoftLand => 0xf4f00d6e_b9fe_9292_f4cb_0ae06ea58d57,
            Self::StandUp => 0x3da1d753_028a_5446_24f3_9c9b856d9422,
            Self::Hover => 0x4ae8016b_31b9_03bb_c401_b1ea941db41d,
            Self::HoverUp => 0x62c5de58_cb33_5743_3d07_9e4cd4352864,
            Self::HoverDown => 0x20f063ea_8306_2562_0b07_5c853b37b31e,
            Self::Fly => 0xaec4610c_757f_bc4e_c092_c6e9caf18daf,
            Self::FlySlow => 0x2b5a38b2_5e00_3a97_a495_4c826bc443e6,
            Self::Sit => 0x1a5fe8ac_a804_8a5d_7cbd_56bd83184568,
            Self::SitOnGround => 0x1a2bd58e_87ff_0df8_0b4c_53e047b0bb6e,
        })
    }
}
