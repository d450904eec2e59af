//! Targets for the codecs of what viewers send.

use super::{fields, packed_mesh, parts, text};
use glam::Vec3;
use heartland::admin::gate;
use heartland::net::http::{Connection, Handler, Request, Responder, Response};
use heartland::net::{Category, Circuit, Gate, LiveStats};
use heartland::physics::{Purpose, Recipe};
use heartland::protocol::llsd::{Llsd, LlsdError};
use heartland::protocol::mesh::MeshAsset;
use heartland::protocol::messages::{AgentThrottle, LayerData};
use heartland::protocol::object_update::{self, PrimUpdate, Summary, Terse, Transform};
use heartland::protocol::texture_entry::{self, Property, TextureEntry};
use heartland::protocol::{CircuitCode, Message, notecard, pbr, terrain};
use heartland::settings::{Interfaces, Settings};
use heartland::viewer::Addresses;
use region_format::{AgentId, AssetId, LocalId, PhysicsShapeType, Prim, PrimFlags, SessionId};
use std::sync::{Arc, LazyLock};
use std::task::Waker;
use std::time::{Duration, Instant};

/// Each part is a datagram, for a circuit that has packets in flight.
pub fn datagrams(input: &[u8]) -> bool {
    let (mut now, mut gate, mut taken) = (Instant::now(), Gate::default(), false);
    let (mut circuit, mut scratch, mut sent) = (Circuit::new(now), Vec::new(), Vec::new());
    gate.expect(CircuitCode(0), SessionId::NIL, AgentId::NIL);
    for datagram in parts(input) {
        now += Duration::from_millis(20) * datagram.len() as u32;
        circuit.send(Category::Task, &LayerData::default());
        circuit.flush(now, &mut sent);
        circuit.finish(now, &mut sent);
        gate.judge(now, ([127, 0, 0, 1], 1).into(), datagram);
        if let Ok(Some((_, blocks))) = circuit.receive(now, datagram, &mut scratch) {
            taken = true;
            if let Ok(throttle) = AgentThrottle::decode(blocks) {
                circuit.set_throttles(&throttle.throttle.throttles);
            }
            _ = LayerData::decode(blocks).map(|layer| terrain::decode(&layer));
            _ = (Terse::decode(blocks), Summary::of_compressed(blocks));
            _ = Transform::decode(datagram[4], blocks);
        }
        while circuit.poll_outcome().is_some() {}
        circuit.health(now);
    }
    taken
}

struct Echo;

impl Handler for Echo {
    fn handle(&self, request: Request, responder: Responder) {
        static BEHIND_PROXY: LazyLock<Addresses> = LazyLock::new(|| {
            let settings = Settings { public_url: "http://a".parse().ok(), ..Settings::default() };
            Addresses::new(&settings, 1, Interfaces::default())
        });
        BEHIND_PROXY.visitor(&request);
        assert!(request.body.len() <= self.body_limit(&request));
        let body = request.decoded_body(1000).map(|body| body.into_owned());
        responder.respond(Response::new(200).body(body.unwrap_or_default()));
    }

    fn body_limit(&self, _: &Request) -> usize {
        1000
    }
}

/// Each part is what one read of a socket gives. The replies must not depend on the parting.
/// The admin port's gate gets them too, and must pass on nothing but its own few lines.
pub fn http(input: &[u8]) -> bool {
    let replies = |reads: &[&[u8]]| {
        let (now, stats, mut said) = (Instant::now(), LiveStats::default(), Vec::new());
        let peer = ([127, 0, 0, 1], 1).into();
        let mut connection = Connection::new(now, peer, Arc::new(Echo), Waker::noop().clone());
        for bytes in reads {
            connection.receive(bytes);
            connection.advance(now, usize::MAX, &stats);
            while let Some(reply) = connection.output().map(|pieces| pieces.concat()) {
                connection.wrote(now, reply.len());
                connection.advance(now, usize::MAX, &stats);
                if reply.starts_with(b"HTTP/1.1 200") {
                    said.push(reply.len() - super::find(&reply, b"\r\n\r\n").unwrap());
                }
            }
        }
        connection.advance(connection.deadline(), usize::MAX, &stats);
        said
    };
    let reads = parts(input);
    if let Ok(passed) = gate::read_request(&mut &reads.concat()[..]) {
        let head = &passed[..super::find(&passed, b"\r\n\r\n").unwrap()];
        assert!(head.split(|&byte| byte == b'\n').count() <= 3);
    }
    let whole = replies(&[&reads.concat()]);
    assert_eq!(replies(&reads), whole);
    !whole.is_empty()
}

/// What any form reads, every form must be able to write and read again.
pub fn llsd(input: &[u8]) -> bool {
    type Form = (fn(&[u8]) -> Result<Llsd, LlsdError>, fn(&Llsd) -> Vec<u8>);
    let forms: [Form; 3] = [
        (Llsd::from_xml, |value| value.to_xml().into()),
        (Llsd::from_notation, |value| value.to_notation().into()),
        (Llsd::from_binary, Llsd::to_binary),
    ];
    let values: Vec<_> = forms.iter().filter_map(|(read, _)| read(input).ok()).collect();
    for value in &values {
        forms.iter().for_each(|(read, write)| _ = read(&write(value)).unwrap());
        for it in value.as_array().iter().chain([value]) {
            _ = (it.as_i32(), it.as_u32(), it.as_u64(), it.as_uuid(), it.as_vec3(), it.to_text());
        }
    }
    !values.is_empty()
}

fn plain_prim() -> Prim {
    Prim::new_box(LocalId(1), AgentId::NIL, Vec3::ZERO, Vec3::ONE)
}

/// A texture entry, extra parameters, stored overrides, a glTF override and a notecard.
pub fn assets(input: &[u8]) -> bool {
    let [faces, params, overrides, gltf, card] = fields(input);
    let mut prim =
        Prim { texture_entry: faces.into(), extra_params: params.into(), ..plain_prim() };
    prim.extras.get_or_insert_default().material_overrides = overrides.into();
    _ = (texture_entry::textures(faces), object_update::sculpt_of(params));
    let entry = TextureEntry::read(faces).map(|mut entry| {
        entry.set(Property::Material, Some(3), &[7; 16]);
        assert!(TextureEntry::read(&entry.to_bytes()).is_some());
    });
    tell_of(&prim);
    pbr::set_material(&mut prim, 1, AssetId::from_u128(1));
    let change = pbr::override_of(&text(gltf)).map(|it| pbr::set_override(&mut prim, 1, &it));
    tell_of(&prim);
    notecard::embedded(card).is_some() && entry.is_some() && change.is_ok()
}

/// Encodes all that viewers are told of a prim, whatever it holds.
pub fn tell_of(prim: &Prim) {
    let (update, mut out) = (PrimUpdate::new(prim, None), Vec::new());
    _ = update.write_compressed(&mut out);
    update.write_full_block(PrimFlags::empty(), &mut out);
    pbr::overrides_message(prim);
}

/// A sculpt type with flags, then a sculpt map, a mesh, or a mesh's blocks in notation.
pub fn shapes(input: &[u8]) -> bool {
    let Some((&kind, asset)) = input.split_first() else { return false };
    let blocks = Llsd::from_notation(asset).map(|blocks| packed_mesh(blocks.as_map()));
    let asset = blocks.as_deref().unwrap_or(asset);
    _ = MeshAsset::new(asset).and_then(|mesh| mesh.check());
    let mut prim = plain_prim();
    prim.extra_params = object_update::mesh_params(AssetId::from_u128(1));
    *prim.extra_params.last_mut().unwrap() = kind;
    if kind & 0x10 != 0 {
        prim.physics_shape_type = PhysicsShapeType::Convex;
    }
    let purpose = if kind & 0x20 != 0 { Purpose::Body } else { Purpose::Fixed };
    Recipe::of(&prim, purpose).build(asset).is_ok()
}
