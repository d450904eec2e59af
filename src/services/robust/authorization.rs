//! A grid's own judge of who may enter a region.

use super::endpoint::{Endpoint, Repeat, XML};
use super::record::{self, Record};
use super::refuse;
use crate::protocol::xml::write_element;
use crate::services::{Authorization, AvatarName, RegionInfo, ServiceResult};
use region_format::AgentId;

pub struct Remote(pub Endpoint);

impl Authorization for Remote {
    fn check(&self, agent: AgentId, name: &AvatarName, region: &RegionInfo) -> ServiceResult<()> {
        let mut request = String::from(r#"<?xml version="1.0" encoding="utf-8"?>"#);
        request += "<AuthorizationRequest>";
        write_element(&mut request, "ID", &agent.to_string());
        write_element(&mut request, "FirstName", name.first());
        write_element(&mut request, "SurName", name.last());
        write_element(&mut request, "RegionName", &region.name);
        write_element(&mut request, "RegionID", &region.id.to_string());
        request += "</AuthorizationRequest>";
        let reply = self.0.post("", XML, request.as_bytes(), Repeat::Harmless)?;
        let reply = record::parse(&self.0.required(reply)?)?;
        match reply.text("Message").trim() {
            _ if reply.flag("IsAuthorized") => Ok(()),
            "" => refuse("The grid does not let you into this region."),
            reason => refuse(format!("The grid does not let you into this region: {reason}")),
        }
    }
}
