//! Money, of which there is none.

use crate::viewer::scripting::agenda::{event, post};
use crate::viewer::scripting::library::Library;
use crate::viewer::scripting::library::outcome::mistake;
use crate::viewer::scripting::library::permissions::{DEBIT, granter};
use uuid::Uuid;

const HIDDEN: i32 = -1;

pub(super) fn register(library: &mut Library) {
    library.raises(&["transaction_result"]);
    library.read("llGiveMoney", |me, _| match (granter(me, !0), granter(me, DEBIT)) {
        (None, _) => Ok(0),
        (_, None) => mistake("it has no permission to give money"),
        _ => mistake("this world has no money, so nothing was paid"),
    });
    library.act("llTransferLindenDollars", |me, given| {
        let cause = if given.integer(1) > 0 { "TRANSFERS_DISABLED" } else { "INVALID_AMOUNT" };
        let id = Uuid::new_v4();
        let result = event("transaction_result", [id.to_string().into(), 0.into(), cause.into()]);
        post(me.region, me.id, result);
        id
    });
    library.act("llSetPayPrice", |me, given| {
        let mut prices = [given.integer(0), HIDDEN, HIDDEN, HIDDEN, HIDDEN];
        prices[1..].iter_mut().zip(given.list(1)).for_each(|(price, it)| *price = it.integer());
        if me.place.link == 0 {
            me.edit(|prim| prim.sale.get_or_insert_default().pay_prices = prices);
        }
    });
}
