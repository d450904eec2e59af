//! The message table as data, for comparing it with the template that viewers are built from.

use super::MessageId;

#[derive(Clone, Copy, Debug)]
pub struct MessageSchema {
    pub name: &'static str,
    pub id: MessageId,
    pub zero_coded: bool,
    pub blocks: &'static [BlockSchema],
    /// Decodes a body and encodes the result.
    #[cfg(test)]
    pub recode: fn(&[u8]) -> Result<Vec<u8>, super::DecodeError>,
}

#[derive(Clone, Copy, Debug)]
pub struct BlockSchema {
    pub name: &'static str,
    /// A counted list, rather than exactly one.
    pub repeats: bool,
    pub fields: &'static [(&'static str, WireType)],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WireType {
    Bool,
    U8,
    U16,
    U32,
    U64,
    I8,
    I16,
    I32,
    F32,
    F64,
    Uuid,
    Vec3,
    DVec3,
    Vec4,
    Quat,
    Address,
    Port,
    /// So many bytes.
    Fixed(usize),
    /// Bytes after a length that itself takes so many bytes.
    Variable(usize),
}
