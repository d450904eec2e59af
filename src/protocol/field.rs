//! How each type of field lies in a message body.

use super::schema::WireType;
use super::{CircuitCode, DecodeError};
use glam::{DVec3, Quat, Vec3, Vec4};
use region_format::{
    AgentId, AssetId, FolderId, GroupId, ItemId, LocalId, ParcelId, PrimId, RegionHandle, RegionId,
    SessionId,
};
use uuid::Uuid;

/// The form of a type that has only one: little-endian, of fixed size.
pub(super) struct Plain;
/// Big-endian, as addresses and ports are.
pub(super) struct Network;
/// Preceded by its length in `WIDTH` bytes.
pub(super) struct Prefixed<const WIDTH: usize>;
pub(super) type Short = Prefixed<1>;
pub(super) type Long = Prefixed<2>;

pub(super) trait Field<Form = Plain>: Sized {
    const WIRE: WireType;
    fn put(&self, out: &mut Vec<u8>);
    fn take(input: &mut &[u8]) -> Result<Self, DecodeError>;
}

fn take_array<const N: usize>(input: &mut &[u8]) -> Result<[u8; N], DecodeError> {
    let (bytes, rest) = input.split_first_chunk().ok_or(DecodeError::Truncated)?;
    *input = rest;
    Ok(*bytes)
}

/// Reads a field of the plain form.
pub(super) fn take<T: Field>(input: &mut &[u8]) -> Result<T, DecodeError> {
    T::take(input)
}

macro_rules! fields {
    ($($type:ty $(as $form:ty)?: $wire:ident,
        |$value:ident, $out:ident| $put:expr, |$input:ident| $take:expr;)*) => {$(
        impl Field<$($form)?> for $type {
            const WIRE: WireType = WireType::$wire;

            #[inline]
            fn put(&self, $out: &mut Vec<u8>) {
                let $value = *self;
                $put
            }

            #[inline]
            fn take($input: &mut &[u8]) -> Result<Self, DecodeError> {
                $take
            }
        }
    )*};
}

macro_rules! integers {
    ($($type:ty: $wire:ident),*) => { fields! {$(
        $type: $wire, |n, out| out.extend_from_slice(&n.to_le_bytes()),
            |input| take_array(input).map(Self::from_le_bytes);
    )*}};
}

macro_rules! floats {
    ($($type:ty: $wire:ident),*) => { fields! {$(
        $type: $wire, |x, out| out.extend_from_slice(&x.to_le_bytes()), |input| {
            let x = Self::from_le_bytes(take_array(input)?);
            if x.is_finite() { Ok(x) } else { Err(DecodeError::NotFinite) }
        };
    )*}};
}

macro_rules! newtypes {
    ($wire:ident, $inner:ty: $($type:ty),*) => { fields! {$(
        $type: $wire, |id, out| <$inner as Field>::put(&id.0, out), |input| take(input).map(Self);
    )*}};
}

integers!(u8: U8, u16: U16, u32: U32, u64: U64, i8: I8, i16: I16, i32: I32);
floats!(f32: F32, f64: F64);
newtypes!(U32, u32: LocalId, CircuitCode);
newtypes!(U64, u64: RegionHandle);
newtypes!(Uuid, Uuid: AgentId, AssetId, FolderId, GroupId, ItemId, ParcelId, PrimId, RegionId);
newtypes!(Uuid, Uuid: SessionId);

fields! {
    bool: Bool, |flag, out| out.push(flag.into()), |input| Ok(take::<u8>(input)? != 0);
    Uuid: Uuid, |id, out| out.extend_from_slice(id.as_bytes()),
        |input| take_array(input).map(Self::from_bytes);
    Vec3: Vec3, |v, out| v.to_array().iter().for_each(|x| x.put(out)),
        |input| Ok(Self::new(take(input)?, take(input)?, take(input)?));
    DVec3: DVec3, |v, out| v.to_array().iter().for_each(|x| x.put(out)),
        |input| Ok(Self::new(take(input)?, take(input)?, take(input)?));
    Vec4: Vec4, |v, out| v.to_array().iter().for_each(|x| x.put(out)),
        |input| Ok(Self::new(take(input)?, take(input)?, take(input)?, take(input)?));
    Quat: Quat, |rotation, out| canonical(rotation).xyz().put(out),
        |input| take(input).map(rotation_from_xyz);
    [u8; 4] as Network: Address, |octets, out| out.extend(octets), |input| take_array(input);
    u16 as Network: Port, |port, out| out.extend(port.to_be_bytes()),
        |input| take_array(input).map(Self::from_be_bytes);
}

/// The same rotation at unit length with W >= 0, which lets the wire leave W out.
pub(super) fn canonical(rotation: Quat) -> Quat {
    let unit = Quat::from_vec4(Vec4::from(rotation).normalize_or(Vec4::W));
    if unit.w < 0.0 { -unit } else { unit }
}

fn rotation_from_xyz(xyz: Vec3) -> Quat {
    // In double precision no finite input overflows when squared.
    let xyz = xyz.as_dvec3().clamp_length_max(1.0);
    let w = (1.0 - xyz.length_squared()).max(0.0).sqrt();
    Quat::from_vec4(xyz.extend(w).as_vec4())
}

impl<const N: usize> Field for [u8; N] {
    const WIRE: WireType = WireType::Fixed(N);

    fn put(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(self);
    }

    fn take(input: &mut &[u8]) -> Result<Self, DecodeError> {
        take_array(input)
    }
}

impl<const WIDTH: usize> Prefixed<WIDTH> {
    const MAX_LENGTH: usize = (1 << (8 * WIDTH)) - 1;

    /// Writes what `fill` appends, cut to the most that the prefix can count, after its length.
    pub(super) fn put_with(out: &mut Vec<u8>, fill: impl FnOnce(&mut Vec<u8>)) {
        out.extend([0; WIDTH]);
        let start = out.len();
        fill(out);
        out.truncate(start + Self::MAX_LENGTH);
        let length = out.len() - start;
        out[start - WIDTH..start].copy_from_slice(&length.to_le_bytes()[..WIDTH]);
    }

    pub(super) fn put_bytes(out: &mut Vec<u8>, bytes: &[u8]) {
        Self::put_with(out, |out| out.extend_from_slice(bytes));
    }

    /// As in the viewer, empty text is no bytes at all rather than a lone NUL.
    pub(super) fn put_text(out: &mut Vec<u8>, text: &str) {
        Self::put_with(out, |out| {
            if !text.is_empty() {
                put_terminated(out, text, Self::MAX_LENGTH);
            }
        });
    }

    pub(super) fn take_bytes<'a>(input: &mut &'a [u8]) -> Result<&'a [u8], DecodeError> {
        let prefix: [u8; WIDTH] = take_array(input)?;
        let length = prefix.iter().rfold(0, |length, &byte| length << 8 | usize::from(byte));
        input.split_off(..length).ok_or(DecodeError::Truncated)
    }
}

/// Writes text and a NUL in at most `room` bytes. A NUL within the text ends it, since a reader
/// would take whatever follows for the next field.
pub(super) fn put_terminated(out: &mut Vec<u8>, text: &str, room: usize) {
    let end = text.find('\0').unwrap_or(text.len()).min(room - 1);
    out.extend_from_slice(&text.as_bytes()[..text.floor_char_boundary(end)]);
    out.push(0);
}

impl<const WIDTH: usize> Field<Prefixed<WIDTH>> for Vec<u8> {
    const WIRE: WireType = WireType::Variable(WIDTH);

    fn put(&self, out: &mut Vec<u8>) {
        Prefixed::<WIDTH>::put_bytes(out, self);
    }

    fn take(input: &mut &[u8]) -> Result<Self, DecodeError> {
        Prefixed::<WIDTH>::take_bytes(input).map(Vec::from)
    }
}

impl<const WIDTH: usize> Field<Prefixed<WIDTH>> for String {
    const WIRE: WireType = WireType::Variable(WIDTH);

    fn put(&self, out: &mut Vec<u8>) {
        Prefixed::<WIDTH>::put_text(out, self);
    }

    fn take(input: &mut &[u8]) -> Result<Self, DecodeError> {
        let bytes = Prefixed::<WIDTH>::take_bytes(input)?;
        let text = bytes.split(|&byte| byte == 0).next().unwrap_or_default();
        Ok(String::from_utf8_lossy(text).into_owned())
    }
}
