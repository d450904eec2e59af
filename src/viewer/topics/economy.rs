//! Money, of which there is none: everything is free, and nobody can pay.

use crate::protocol::messages::*;
use crate::services::Refusal;
use crate::viewer::dispatch::Handlers;
use crate::viewer::{Handled, Region};
use region_format::{AgentId, Sale};

pub fn register(handlers: &mut Handlers) {
    handlers.on(balance);
    handlers.on(prices);
    handlers.on(pay_price);
    handlers.on(pay);
}

fn balance(region: &mut Region, agent: AgentId, request: MoneyBalanceRequest) -> Handled {
    let money_data = money_balance_reply::MoneyData {
        agent_id: agent,
        transaction_id: request.money_data.transaction_id,
        transaction_success: true,
        ..Default::default()
    };
    region.viewers.send(agent, &MoneyBalanceReply { money_data, ..Default::default() });
    Ok(())
}

fn prices(region: &mut Region, agent: AgentId, _: EconomyDataRequest) -> Handled {
    let info = economy_data::Info {
        object_capacity: region.scene.max_prims() as i32,
        object_count: region.scene.objects().prim_count() as i32,
        ..Default::default()
    };
    region.viewers.send(agent, &EconomyData { info });
    Ok(())
}

fn pay_price(region: &mut Region, agent: AgentId, request: RequestPayPrice) -> Handled {
    let (object_id, objects) = (request.object_data.object_id, region.scene.objects());
    let object = objects.slot_of_id(object_id).and_then(|slot| objects.get(slot));
    let stated = object.and_then(|it| Some(it.root().sale.as_ref()?.pay_prices));
    let [default_pay_price, buttons @ ..] = stated.unwrap_or(Sale::default().pay_prices);
    let object_data = pay_price_reply::ObjectData { object_id, default_pay_price };
    let button_data = buttons.map(|pay_button| pay_price_reply::ButtonData { pay_button }).into();
    region.viewers.send(agent, &PayPriceReply { object_data, button_data });
    Ok(())
}

fn pay(_: &mut Region, _: AgentId, _: MoneyTransferRequest) -> Handled {
    Err(Refusal("This world has no money, so nothing was paid.".into()))
}
