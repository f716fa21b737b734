//! The RPCs on the knowledge graph.

use jiff::Timestamp;
use tonic::Status;

use super::{
    convert,
    field::{self, Invalid},
    page,
    service::Service,
    time,
};
use crate::{
    graph::{Edit, Entity, Kind, Relation},
    memory::{Occurrence, User},
    pb,
    session::Revision,
};

const DEEPEST: u32 = 3;
const NEIGHBOURS: usize = 200;
const RELATIONS: usize = 1_000;
const NAMES: usize = 100;
const KINDS: [(Kind, pb::EntityKind); 5] = [
    (Kind::Person, pb::EntityKind::Person),
    (Kind::Organisation, pb::EntityKind::Organisation),
    (Kind::Place, pb::EntityKind::Place),
    (Kind::Product, pb::EntityKind::Product),
    (Kind::Id, pb::EntityKind::Id),
];

impl Service {
    pub(super) async fn list_entities(
        &self,
        wire: pb::ListEntitiesRequest,
    ) -> Result<pb::ListEntitiesResponse, Status> {
        let user = convert::user(wire.scope)?;
        let listed = page::position(&wire.page_token)?;
        let size = page::size(wire.page_size);
        let kind = convert::from_wire(&KINDS, "kind", wire.kind)?;
        let list = |user: &mut User| {
            let entities = user.graph().entities().filter(|it| kind.is_none_or(|kind| it.kind == kind));
            page::numbered(entities, listed, size, |entity| Ok(entity.into()))
        };
        let (entities, next_page_token) = self.memory.with_user(&user, list).await?;
        Ok(pb::ListEntitiesResponse { entities, next_page_token })
    }

    pub(super) async fn get_neighbourhood(
        &self,
        wire: pb::GetNeighbourhoodRequest,
    ) -> Result<pb::GetNeighbourhoodResponse, Status> {
        let user = convert::user(wire.scope)?;
        let name = name("name", wire.name)?;
        if wire.depth > DEEPEST {
            return Err(Invalid::new("depth", format!("must be at most {DEEPEST}")).into());
        }
        let read = |user: &mut User| {
            let Some(centre) = user.graph().find(&name) else { return Ok(Default::default()) };
            let (entities, relations) =
                user.graph().neighbourhood(centre.keys[0], wire.depth.max(1) as usize, NEIGHBOURS);
            Ok(pb::GetNeighbourhoodResponse {
                entities: entities.into_iter().map(Into::into).collect(),
                relations: relations.into_iter().take(RELATIONS).map(|it| relation(user, it)).collect(),
            })
        };
        Ok(self.memory.with_user(&user, read).await?)
    }

    pub(super) async fn get_timeline(&self, wire: pb::GetTimelineRequest) -> Result<pb::GetTimelineResponse, Status> {
        let user = convert::user(wire.scope)?;
        let listed = page::position(&wire.page_token)?;
        let size = page::size(wire.page_size);
        let name = name("name", wire.name)?;
        let list = |user: &mut User| {
            let Some(entity) = user.graph().find(&name) else { return Ok(Default::default()) };
            page::numbered(user.timeline(&entity), listed, size, |Occurrence { time, source: at, relations }| {
                Ok(pb::Occurrence {
                    time: Some(time::to_wire(time)),
                    source: source(user, at),
                    text: user.sentence_about(&entity, at)?,
                    relations: relations.into_iter().map(|it| relation(user, it)).collect(),
                })
            })
        };
        let (occurrences, next_page_token) = self.memory.with_user(&user, list).await?;
        Ok(pb::GetTimelineResponse { occurrences, next_page_token })
    }

    pub(super) async fn find_path(&self, wire: pb::FindPathRequest) -> Result<pb::FindPathResponse, Status> {
        let user = convert::user(wire.scope)?;
        let (from, to) = (name("from", wire.from)?, name("to", wire.to)?);
        let find = |user: &mut User| {
            let graph = user.graph();
            let path =
                graph.find(&from).zip(graph.find(&to)).and_then(|(from, to)| graph.path(from.keys[0], to.keys[0]));
            let relations = path.iter().flatten().map(|it| relation(user, it)).collect();
            Ok(pb::FindPathResponse { found: path.is_some(), relations })
        };
        Ok(self.memory.with_user(&user, find).await?)
    }

    pub(super) async fn put_entity(&self, wire: pb::PutEntityRequest) -> Result<pb::PutEntityResponse, Status> {
        let request = convert::request_id("PutEntity", &wire.request_id, &wire)?;
        let user = convert::user(wire.scope)?;
        let entity = wire.entity.unwrap_or_default();
        let own = name("entity.name", entity.name)?;
        let kind = convert::from_wire(&KINDS, "entity.kind", entity.kind)?.unwrap_or_default();
        let roles = field::list("entity.roles", entity.roles, NAMES, |it| name("", it))?;
        let aliases = field::list("entity.aliases", entity.aliases, NAMES, |it| name("", it))?;
        let mut edits = vec![Edit::Entity { name: own.clone(), kind, role: None }];
        edits.extend(roles.into_iter().map(|role| Edit::Entity { name: own.clone(), kind, role: Some(role) }));
        edits.extend(aliases.into_iter().map(|alias| Edit::Alias { alias, of: own.clone() }));
        let put = |user: &mut User| user.edit_graph(edits, request).map(|()| user.graph().find(&own).map(Into::into));
        Ok(pb::PutEntityResponse { entity: self.memory.with_user(&user, put).await? })
    }

    pub(super) async fn put_relation(&self, wire: pb::PutRelationRequest) -> Result<pb::PutRelationResponse, Status> {
        let request = convert::request_id("PutRelation", &wire.request_id, &wire)?;
        let user = convert::user(wire.scope)?;
        let relation = wire.relation.unwrap_or_default();
        let time = field::time("relation.time", relation.time)?.unwrap_or_else(Timestamp::now);
        let [from, label, to] = triple(relation)?;
        self.memory
            .with_user(&user, |user| user.edit_graph(vec![Edit::Relation { from, label, to, time }], request))
            .await?;
        Ok(pb::PutRelationResponse {})
    }

    pub(super) async fn merge_entities(
        &self,
        wire: pb::MergeEntitiesRequest,
    ) -> Result<pb::MergeEntitiesResponse, Status> {
        let request = convert::request_id("MergeEntities", &wire.request_id, &wire)?;
        let user = convert::user(wire.scope)?;
        let (alias, into) = (name("from", wire.from)?, name("into", wire.into)?);
        let merge = |user: &mut User| {
            user.entity(&alias, "from").and(user.entity(&into, "into"))?;
            user.edit_graph(vec![Edit::Alias { alias, of: into.clone() }], request)?;
            Ok(user.graph().find(&into).map(Into::into))
        };
        Ok(pb::MergeEntitiesResponse { entity: self.memory.with_user(&user, merge).await? })
    }

    pub(super) async fn delete_entity(
        &self,
        wire: pb::DeleteEntityRequest,
    ) -> Result<pb::DeleteEntityResponse, Status> {
        let request = convert::request_id("DeleteEntity", &wire.request_id, &wire)?;
        let user = convert::user(wire.scope)?;
        let name = name("name", wire.name)?;
        Ok(pb::DeleteEntityResponse {
            deleted: self.memory.with_user(&user, |user| user.delete_entity(&name, request)).await?,
        })
    }

    pub(super) async fn delete_relation(
        &self,
        wire: pb::DeleteRelationRequest,
    ) -> Result<pb::DeleteRelationResponse, Status> {
        let request = convert::request_id("DeleteRelation", &wire.request_id, &wire)?;
        let user = convert::user(wire.scope)?;
        let [from, label, to] = triple(wire.relation.unwrap_or_default())?;
        let deleted = self.memory.with_user(&user, |user| user.delete_relation([&from, &label, &to], request)).await?;
        Ok(pb::DeleteRelationResponse { deleted })
    }
}

fn name(field: &str, name: String) -> Result<String, Invalid> {
    Ok(field::name(field, name)?.trim().to_owned())
}

fn triple(wire: pb::Relation) -> Result<[String; 3], Invalid> {
    let (from, to) = (name("relation.from", wire.from)?, name("relation.to", wire.to)?);
    if from.to_lowercase() == to.to_lowercase() {
        return Err(Invalid::new("relation.to", "must differ from relation.from"));
    }
    Ok([from, name("relation.label", wire.label)?, to])
}

fn source(user: &User, at: Revision) -> Option<pb::Source> {
    user.reference_to(at).map(Into::into)
}

fn relation(user: &User, relation: &Relation) -> pb::Relation {
    let [from, to] = user.graph().ends(relation).map(String::from);
    let (label, time) = (relation.label.to_string(), Some(time::to_wire(relation.time)));
    pb::Relation { from, label, to, time, source: source(user, relation.source) }
}

impl From<Entity<'_>> for pb::Entity {
    fn from(Entity { name, aliases, kind, roles, mentions, .. }: Entity) -> Self {
        let owned = |names: Vec<&str>| names.into_iter().take(NAMES).map(String::from).collect();
        let (kind, mention_count) = (convert::to_wire(&KINDS, kind), mentions.len() as u32);
        Self { name: name.into(), kind, aliases: owned(aliases), roles: owned(roles), mention_count }
    }
}
