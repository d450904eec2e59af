//! Uploads, by capability and by transaction.

use super::{bytes, visit};
use crate::harness::{Guest, World, post};
use crossbeam::channel::{Receiver, unbounded};
use heartland::net::http::Response;
use heartland::protocol::llsd::Llsd;
use heartland::protocol::messages::*;
use heartland::viewer::caps::{Call, MAX_UPLOAD_BYTES};
use md5::{Digest, Md5};
use region_format::{AssetId, AssetType};
use uuid::Uuid;

#[test]
fn v57_an_uploader_takes_one_body_within_the_limit_and_dies_with_the_session() {
    let (mut world, guest) = visit();
    let agent = world[guest].agent;
    let session = world.region().session(agent).unwrap().clone();
    let call = Call { simulator: world.wiring.simulator.clone(), session, request: post("/", "") };
    let [used, unused] = [(); 2].map(|()| {
        let offer = call.offer_upload(|_, bytes| Ok(Response::new(200).body(bytes))).unwrap();
        let offer = Llsd::from_xml(&offer.body).unwrap();
        assert_eq!(offer["state"].as_str(), "upload");
        offer["uploader"].to_text()
    });
    assert_eq!(world.http(post(&used, vec![0; MAX_UPLOAD_BYTES + 1])).status, 413);
    assert!(*world.http(post(&used, bytes(1 << 20))).body == bytes(1 << 20));
    assert_eq!(world.http(post(&used, "again")).status, 404);
    world[guest].log_out();
    world.run(1.0);
    assert_eq!(world.http(post(&unused, "late")).status, 404);
}

struct Upload {
    guest: Guest,
    transaction: Uuid,
    asset: AssetId,
}

impl Upload {
    fn new(world: &World, guest: Guest) -> Self {
        let (transaction, secret) =
            (Uuid::new_v4(), world[guest].login["secure_session_id"].as_uuid());
        let hash = Md5::digest([transaction.into_bytes(), secret.into_bytes()].concat());
        Self { guest, transaction, asset: AssetId(Uuid::from_bytes(hash.into())) }
    }

    fn begin(&self, world: &mut World, kind: AssetType, data: &[u8]) {
        let asset_block = asset_upload_request::AssetBlock {
            transaction_id: self.transaction,
            r#type: kind.0,
            asset_data: data.into(),
            ..Default::default()
        };
        world[self.guest].messages.clear();
        world[self.guest].send(&AssetUploadRequest { asset_block });
        world.run(0.2);
    }

    fn send(&self, world: &mut World, packet: u32, data: &[u8]) {
        let asked = world[self.guest].last::<RequestXfer>().unwrap().xfer_id;
        assert_eq!(asked.vfile_id, self.asset.0);
        world[self.guest].send(&SendXferPacket {
            xfer_id: send_xfer_packet::XferID { id: asked.id, packet },
            data_packet: send_xfer_packet::DataPacket { data: data.into() },
        });
        world.run(0.2);
    }

    /// As an item that names the transaction does. It is given what is stored at that moment.
    fn claim(&self, world: &mut World) -> Receiver<Vec<u8>> {
        let (agent, (sender, stored)) = (world[self.guest].agent, unbounded());
        let claimed = world.region().with_upload(
            agent,
            self.transaction,
            |services, id, _| Ok(services.assets.get(id)?.unwrap().data),
            move |_, data| {
                sender.send(data).unwrap();
                Ok(())
            },
        );
        claimed.unwrap();
        world.run(0.2);
        stored
    }

    fn succeeded(&self, world: &World) -> bool {
        let outcome = world[self.guest].last::<AssetUploadComplete>().unwrap().asset_block;
        assert_eq!(outcome.uuid, self.asset);
        outcome.success
    }
}

const LAST: u32 = 1 << 31;

fn sized(size: u32, data: &[u8]) -> Vec<u8> {
    [&size.to_le_bytes(), data].concat()
}

#[test]
fn v93_a_transaction_and_its_item_may_come_in_either_order() {
    let (mut world, guest) = visit();
    let small = Upload::new(&world, guest);
    small.begin(&mut world, AssetType::CLOTHING, b"shirt");
    assert!(small.succeeded(&world));
    for _again in 0..2 {
        assert_eq!(small.claim(&mut world).try_recv().unwrap(), b"shirt");
    }

    let (large, data) = (Upload::new(&world, guest), bytes(2100));
    let stored = large.claim(&mut world);
    large.begin(&mut world, AssetType::BODY_PART, b"");
    large.send(&mut world, 0, &sized(2100, &data[..1000]));
    for _resent in 0..2 {
        large.send(&mut world, 1, &data[1000..2000]);
    }
    assert!(stored.is_empty());
    large.send(&mut world, 2 | LAST, &data[2000..]);
    assert!(large.succeeded(&world));
    assert_eq!(stored.try_recv().unwrap(), data);
    let confirmed = world[guest].all::<ConfirmXferPacket>();
    assert!(confirmed.iter().map(|confirmation| confirmation.xfer_id.packet).eq(0..3));
}

#[test]
fn a_refused_transaction_stores_nothing_and_says_so() {
    let (mut world, guest) = visit();
    for (kind, packet) in [
        (AssetType::OBJECT, None),
        (AssetType::SOUND, Some((0, sized(u32::MAX, b"too large")))),
        (AssetType::SOUND, Some((0, sized(2, b"longer than it said")))),
        (AssetType::SOUND, Some((LAST, sized(99, b"shorter")))),
    ] {
        let upload = Upload::new(&world, guest);
        let stored = upload.claim(&mut world);
        upload.begin(&mut world, kind, b"");
        packet.into_iter().for_each(|(number, data)| upload.send(&mut world, number, &data));
        assert!(!upload.succeeded(&world) && world[guest].last::<AlertMessage>().is_some());
        assert!(stored.is_empty() && !world.services().assets.exists(upload.asset).unwrap());
    }
}

#[test]
fn waiting_transactions_are_bounded_and_abandoned_ones_are_dropped() {
    let (mut world, guest) = visit();
    let uploads: Vec<_> = (0..66).map(|_| Upload::new(&world, guest)).collect();
    for (index, upload) in uploads[..65].iter().enumerate() {
        upload.begin(&mut world, AssetType::NOTECARD, b"unclaimed");
        assert_eq!(upload.succeeded(&world), index < 64);
    }
    let stalled = &uploads[65];
    stalled.begin(&mut world, AssetType::NOTECARD, b"");
    let stored = stalled.claim(&mut world);
    world.run(61.0);
    assert!(world[guest].last::<AbortXfer>().is_some());
    assert!(world[guest].last::<AlertMessage>().is_some() && stored.is_empty());
    assert!(uploads[0].claim(&mut world).is_empty());
    assert!(!world.services().assets.exists(uploads[0].asset).unwrap());
}

#[test]
fn bakes_that_come_over_the_circuit_are_served_and_do_not_pile_up() {
    let (mut world, guest) = visit();
    let uploads: Vec<_> = (0..30).map(|_| Upload::new(&world, guest)).collect();
    for upload in &uploads {
        let asset_block = asset_upload_request::AssetBlock {
            transaction_id: upload.transaction,
            r#type: AssetType::TEXTURE.0,
            store_local: true,
            asset_data: b"baked".into(),
            ..Default::default()
        };
        world[guest].send(&AssetUploadRequest { asset_block });
        world.run(0.2);
        assert!(upload.succeeded(&world));
    }
    let is_kept = |upload: &Upload| world.services().assets.get(upload.asset).unwrap().is_some();
    assert!(uploads.iter().map(is_kept).eq((0..30).map(|number| number >= 30 - 22)));
}
