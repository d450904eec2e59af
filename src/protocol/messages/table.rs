//! The macro that turns a table of messages into structs, codecs and a schema.
//!
//! ```text
//! Name in module = Frequency(number), ZERO_CODED or PLAIN, from block(agent, session) {
//!     one field: Block { name: Type, text: String as Short, bytes: Vec<u8> as Long };
//! }
//! ```
//!
//! `from` names the fields by which a viewer identifies itself. A block is [`one`], [`many`] or
//! [`late`]; with no fields listed it is the common `AgentData`. `Short` and `Long` are lengths
//! of one byte and of two.

pub(super) use crate::protocol::field::{Field, Long, Network, Short};
pub(super) use crate::protocol::schema::{BlockSchema, MessageSchema, WireType};
pub(super) use crate::protocol::{Block, CircuitCode, DecodeError, Message, MessageId};
pub(super) use glam::{DVec3, Quat, Vec3, Vec4};
pub(super) use region_format::{
    AgentId, AssetId, FolderId, GroupId, ItemId, LocalId, ParcelId, PrimId, RegionHandle, RegionId,
    SessionId,
};
pub(super) use uuid::Uuid;

pub(super) const ZERO_CODED: bool = true;
pub(super) const PLAIN: bool = false;

/// Exactly one block.
pub(super) mod one {
    use super::{Block, DecodeError};

    pub type Of<B> = B;
    pub const REPEATS: bool = false;

    pub fn write(block: &impl Block, out: &mut Vec<u8>) {
        block.write(out);
    }

    pub fn read<B: Block>(input: &mut &[u8]) -> Result<B, DecodeError> {
        B::read(input)
    }
}

/// One block that was added to its message later, so that older clients end before it.
pub(super) mod late {
    pub use super::one::{Of, REPEATS, write};
    use super::{Block, DecodeError};

    pub fn read<B: Block + Default>(input: &mut &[u8]) -> Result<B, DecodeError> {
        if input.is_empty() { Ok(B::default()) } else { B::read(input) }
    }
}

/// A count, and so many blocks.
pub(super) mod many {
    use super::{Block, DecodeError};
    use crate::protocol::MAX_BLOCKS;

    pub type Of<B> = Vec<B>;
    pub const REPEATS: bool = true;

    pub fn write(blocks: &[impl Block], out: &mut Vec<u8>) {
        let count = blocks.len().min(MAX_BLOCKS);
        out.push(count as u8);
        for block in &blocks[..count] {
            block.write(out);
        }
    }

    pub fn read<B: Block>(input: &mut &[u8]) -> Result<Vec<B>, DecodeError> {
        let count = input.split_off_first().copied().unwrap_or(0);
        let mut blocks = Vec::with_capacity(count.into());
        for _ in 0..count {
            blocks.push(B::read(input)?);
        }
        Ok(blocks)
    }
}

// `#[inline]` throughout means that code is generated only for the messages a binary uses.
macro_rules! block {
    (AgentData) => {
        pub use $crate::protocol::messages::AgentData;
    };
    ($block:ident { $($field:ident: $type:ty $(as $form:ident)?),* $(,)? }) => {
        #[derive(Clone, Debug, Default, PartialEq)]
        pub struct $block {
            $(pub $field: $type,)*
        }

        impl $block {
            pub(in $crate::protocol) const FIELDS: &[(&str, WireType)] =
                &[$((stringify!($field), <$type as Field<$($form)?>>::WIRE)),*];
        }

        impl Block for $block {
            #[inline]
            fn write(&self, out: &mut Vec<u8>) {
                $(<$type as Field<$($form)?>>::put(&self.$field, out);)*
            }

            #[inline]
            fn read(input: &mut &[u8]) -> Result<Self, DecodeError> {
                // The compiler checks a `match` much faster than a `?`.
                Ok(Self {$(
                    $field: match <$type as Field<$($form)?>>::take(input) {
                        Ok(value) => value,
                        Err(error) => return Err(error),
                    },
                )*})
            }
        }
    };
}

macro_rules! messages {
    ($(
        $name:ident in $module:ident = $frequency:ident($number:literal), $coding:ident
        $(, from $sender:ident($agent:ident $(, $session:ident)?))?
        { $($kind:ident $field:ident: $block:ident $({ $($fields:tt)* })?;)* }
    )*) => {
        use super::table::*;

        pub(super) const SCHEMAS: &[MessageSchema] = &[$(MessageSchema {
            name: $name::NAME,
            id: $name::ID,
            zero_coded: $name::ZERO_CODED,
            blocks: &[$(BlockSchema {
                name: stringify!($block),
                repeats: $kind::REPEATS,
                fields: $module::$block::FIELDS,
            }),*],
            #[cfg(test)]
            recode: super::tests::recode::<$name>,
        }),*];

        $(
            pub mod $module {
                // Unused where a message has no block of its own.
                #[allow(unused_imports)]
                use super::super::table::*;
                $(block!($block $({ $($fields)* })?);)*
            }

            #[derive(Clone, Debug, Default, PartialEq)]
            pub struct $name {
                $(pub $field: $kind::Of<$module::$block>,)*
            }

            impl Message for $name {
                const ID: MessageId = MessageId::$frequency($number);
                const NAME: &'static str = stringify!($name);
                const ZERO_CODED: bool = $coding;

                #[inline]
                fn encode(&self, _out: &mut Vec<u8>) {
                    $($kind::write(&self.$field, _out);)*
                }

                #[inline]
                fn decode(mut _body: &[u8]) -> Result<Self, DecodeError> {
                    Ok(Self { $($field: $kind::read(&mut _body)?,)* })
                }

                $(
                    #[inline]
                    fn claimed_agent(&self) -> Option<AgentId> {
                        Some(self.$sender.$agent)
                    }

                    $(
                        #[inline]
                        fn claimed_session(&self) -> Option<SessionId> {
                            Some(self.$sender.$session)
                        }
                    )?
                )?
            }
        )*
    };
}
