//! The seed, and what is asked of its capabilities before there is a circuit.

use super::{Checked, Firestorm, Withheld, require};
use crate::harness::{World, post};
use heartland::net::http::Request;
use heartland::protocol::llsd::Llsd;

const ASKED: &str = "\
    AbuseCategories AcceptFriendship AcceptGroupInvite AgentExperiences AgentPreferences \
    AgentProfile AgentState AttachmentResources AvatarPickerSearch AvatarRenderInfo \
    CharacterProperties ChatSessionRequest CopyInventoryFromNotecard CreateInventoryCategory \
    DeclineFriendship DeclineGroupInvite DirectDelivery DispatchOpenRegionSettings \
    DispatchRegionInfo EnvironmentSettings EstateAccess EstateChangeInfo EventQueueGet \
    ExperiencePreferences ExperienceQuery ExtEnvironment FetchInventory2 \
    FetchInventoryDescendents2 FetchLib2 FetchLibDescendents2 FindExperienceByName \
    GetAdminExperiences GetCreatorExperiences GetDisplayNames GetExperienceInfo GetExperiences \
    GetMesh GetMesh2 GetMetadata GetObjectCost GetObjectPhysicsData GetTexture GroupAPIv1 \
    GroupExperiences GroupMemberData GroupProposalBallot HomeLocation IncrementCOFVersion \
    InterestList InventoryAPIv3 InventoryThumbnailUpload IsExperienceAdmin \
    IsExperienceContributor LSLSyntax LandResources LibraryAPIv3 MapLayer MapLayerGod \
    MeshUploadFlag ModifyMaterialParams ModifyRegion NavMeshGenerationStatus \
    NewFileAgentInventory ObjectAnimation ObjectMedia ObjectMediaNavigate \
    ObjectNavMeshProperties ParcelPropertiesUpdate ParcelVoiceInfoRequest ProductInfoRequest \
    ProvisionVoiceAccountRequest ReadOfflineMsgs RegionExperiences RegionObjects RegionSchedule \
    RemoteParcelRequest RenderMaterials RequestTaskInventory RequestTextureDownload \
    ResourceCostSelected RetrieveNavMeshSrc SearchStatRequest SearchStatTracking SendPostcard \
    SendUserReport SendUserReportWithScreenshot ServerReleaseNotes SetDisplayName \
    SimConsoleAsync SimulatorFeatures SpatialVoiceModerationRequest StartGroupProposal \
    TerrainNavMeshProperties TextureStats UntrustedSimulatorMessage UpdateAgentInformation \
    UpdateAgentLanguage UpdateAvatarAppearance UpdateExperience UpdateGestureAgentInventory \
    UpdateGestureTaskInventory UpdateMaterialAgentInventory UpdateMaterialTaskInventory \
    UpdateNotecardAgentInventory UpdateNotecardTaskInventory UpdateScriptAgent UpdateScriptTask \
    UpdateSettingsAgentInventory UpdateSettingsTaskInventory UploadAgentProfileImage \
    UploadBakedTexture UserInfo VETPBR ViewerAsset ViewerBenefits ViewerMetrics \
    ViewerStartAuction ViewerStats VoiceSignalingRequest";

const NEEDED: &str = "EventQueueGet ViewerAsset FetchInventoryDescendents2 FetchInventory2 \
    FetchLibDescendents2 FetchLib2 UploadBakedTexture SimulatorFeatures";

/// Each would take the viewer off the path that is followed here.
const DIVERTING: [&str; 3] = ["InventoryAPIv3", "LibraryAPIv3", "UpdateAvatarAppearance"];

impl Firestorm {
    pub fn ask_seed(&mut self, world: &mut World) -> Checked {
        let seed = world[self.guest].login["seed_capability"].to_text();
        let request = post(&seed, Llsd::from_iter(ASKED.split(' ')).to_xml());
        self.granted = exchange(world, request.clone())?;
        require(exchange(world, request)? == self.granted, "a second seed gave other URLs")?;
        NEEDED.split(' ').try_for_each(|name| self.url(name).map(drop))?;
        for name in DIVERTING {
            require(self.url(name).is_err(), &format!("{name} is granted"))?;
        }
        world[self.guest].event_queue = Some(self.url("EventQueueGet")?);

        let features = exchange(world, Request::new("GET", &self.url("SimulatorFeatures")?))?;
        require(features["BakesOnMeshEnabled"] == Llsd::Bool(true), "no bakes on mesh")?;
        let Ok(url) = self.url("ExtEnvironment") else { return Ok(()) };
        let day = &exchange(world, Request::new("GET", &url))?["environment"]["day_cycle"];
        for (track, kind) in ["water", "sky"].into_iter().enumerate() {
            let keys = day["tracks"][track].as_array();
            let fits =
                |key: &Llsd| day["frames"][key["key_name"].as_str()]["type"].as_str() == kind;
            require(!keys.is_empty() && keys.iter().all(fits), &format!("the day has no {kind}"))?;
        }
        Ok(())
    }

    pub fn url(&self, name: &'static str) -> Checked<String> {
        let url = self.granted[name].to_text();
        let is_granted = !url.is_empty() && self.withheld != Some(Withheld::Capability(name));
        require(is_granted, &format!("{name} is not granted")).map(|()| url)
    }

    pub fn call(&self, world: &mut World, name: &'static str, body: Llsd) -> Checked<Llsd> {
        exchange(world, post(&self.url(name)?, body.to_xml()))
    }
}

pub fn exchange(world: &mut World, request: Request) -> Checked<Llsd> {
    let (path, response) = (request.path.clone(), world.http(request));
    require(response.status == 200, &format!("{path} answered {}", response.status))?;
    let body = Llsd::from_xml(&response.body).map_err(|error| format!("{path}: {error}"))?;
    require(body["error"].is_undef(), &format!("{path} answered with an error")).map(|()| body)
}
