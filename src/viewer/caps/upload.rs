//! Uploads in two steps: a capability offers a URL, and the viewer posts the bytes to it, once.

use super::{Answer, Call, Capability, bad_request, llsd_response};
use crate::net::http::Response;
use crate::protocol::llsd::{Llsd, llsd_map};
use parking_lot::Mutex;
use std::collections::VecDeque;
use std::time::{Duration, Instant};
use uuid::Uuid;

/// Several times the largest texture or model that viewers make.
pub const MAX_UPLOAD_BYTES: usize = 32 << 20;
/// Viewers abandon offers freely, one for each price they ask, so past this the oldest gives way.
const MAX_OFFERS: usize = 64;
/// It includes the time that the bytes take to arrive.
const OFFER_LIFETIME: Duration = Duration::from_secs(600);

pub const UPLOADER: Capability =
    Capability { body_limit: MAX_UPLOAD_BYTES, ..Capability::new("uploader", receive) };

type Finish = Box<dyn FnOnce(&Call, Vec<u8>) -> Answer + Send>;

struct Offer {
    token: Uuid,
    expires: Instant,
    finish: Finish,
}

/// One session's open offers, oldest first.
#[derive(Default)]
pub struct UploadOffers(Mutex<VecDeque<Offer>>);

impl UploadOffers {
    fn add(&self, now: Instant, finish: Finish) -> Uuid {
        let (mut offers, token) = (self.0.lock(), Uuid::new_v4());
        offers.retain(|offer| now < offer.expires);
        if offers.len() == MAX_OFFERS {
            offers.pop_front();
        }
        offers.push_back(Offer { token, expires: now + OFFER_LIFETIME, finish });
        token
    }

    fn take(&self, now: Instant, token: Uuid) -> Option<Finish> {
        let mut offers = self.0.lock();
        offers.retain(|offer| now < offer.expires);
        let index = offers.iter().position(|offer| offer.token == token)?;
        offers.remove(index).map(|offer| offer.finish)
    }

    /// An offer may hold its own session, which would then never be freed.
    pub fn withdraw_all(&self) {
        self.0.lock().clear();
    }
}

impl Call {
    /// The first step's whole answer. `finish` is given the second request and its bytes.
    pub fn offer_upload(
        &self,
        finish: impl FnOnce(&Self, Vec<u8>) -> Answer + Send + 'static,
    ) -> Answer {
        let uploader = self.uploader(finish);
        Ok(llsd_response(&llsd_map! { "state" => "upload", "uploader" => uploader }))
    }

    /// Only the URL, for a first answer that has more to say.
    pub fn uploader(&self, finish: impl FnOnce(&Self, Vec<u8>) -> Answer + Send + 'static) -> Llsd {
        let token = self.session.upload_offers.add(Instant::now(), Box::new(finish));
        format!("{}/{token}", self.session.capability_url(UPLOADER.name)).into()
    }
}

fn receive(call: &Call) -> Answer {
    if call.request.method != "POST" {
        return Err(Response::text(405, "An upload must be posted.").header("Allow", "POST"));
    }
    let bytes = call.request.decoded_body(MAX_UPLOAD_BYTES).map_err(bad_request)?.into_owned();
    let token = call.request.path.trim_end_matches('/').rsplit('/').next();
    let token = token.and_then(|token| token.parse().ok());
    let finish = token.and_then(|token| call.session.upload_offers.take(Instant::now(), token));
    finish.ok_or_else(|| Response::text(404, "That upload is finished or has expired."))?(
        call, bytes,
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn offer(offers: &UploadOffers, now: Instant) -> Uuid {
        offers.add(now, Box::new(|_, _| Ok(Response::new(200))))
    }

    #[test]
    fn an_offer_is_good_once_and_not_for_ever() {
        let (offers, now) = (UploadOffers::default(), Instant::now());
        let (used, abandoned) = (offer(&offers, now), offer(&offers, now));
        assert!(offers.take(now, Uuid::new_v4()).is_none());
        assert!(offers.take(now, used).is_some());
        assert!(offers.take(now, used).is_none());
        assert!(offers.take(now + OFFER_LIFETIME, abandoned).is_none());
    }

    #[test]
    fn the_oldest_offer_gives_way() {
        let (offers, now) = (UploadOffers::default(), Instant::now());
        let tokens: Vec<_> = (0..=MAX_OFFERS).map(|_| offer(&offers, now)).collect();
        assert!(offers.take(now, tokens[0]).is_none());
        assert!(tokens[1..].iter().all(|token| offers.take(now, *token).is_some()));
    }
}
