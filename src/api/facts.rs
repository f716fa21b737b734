//! The RPCs on facts.

use jiff::Timestamp;
use tonic::Status;

use super::{
    convert,
    field::{self, Invalid, NAME_BYTES},
    page,
    service::Service,
    time,
};
use crate::{
    memory::{Error, Period, Put, Reference, Target, User},
    pb::{self, list_facts_request},
    profile::{Claim, Effect, Kind, Origin, Standing},
};

const FACT_BYTES: usize = 4 << 10;
const FACTS_ON_A_PAGE: usize = 500;
const KINDS: [(Kind, pb::FactKind); 9] = [
    (Kind::Identity, pb::FactKind::Identity),
    (Kind::Circumstance, pb::FactKind::Circumstance),
    (Kind::Preference, pb::FactKind::Preference),
    (Kind::Constraint, pb::FactKind::Constraint),
    (Kind::Goal, pb::FactKind::Goal),
    (Kind::Task, pb::FactKind::Task),
    (Kind::Choice, pb::FactKind::Choice),
    (Kind::Promise, pb::FactKind::Promise),
    (Kind::Report, pb::FactKind::Report),
];

impl Service {
    pub(super) async fn put_fact(&self, wire: pb::PutFactRequest) -> Result<pb::PutFactResponse, Status> {
        let request = convert::request_id("PutFact", &wire.request_id, &wire)?;
        let user = convert::user(wire.scope)?;
        let claim = Claim {
            text: field::at_most("text", field::required("text", wire.text)?, FACT_BYTES)?,
            kind: convert::from_wire(&KINDS, "kind", wire.kind)?.unwrap_or_default(),
            subject: field::at_most("subject", wire.subject, NAME_BYTES)?,
            attribute: field::at_most("attribute", wire.attribute, NAME_BYTES)?.to_lowercase(),
            value: field::at_most("value", wire.value, FACT_BYTES)?,
            confidence: 1.0,
            is_lasting: true,
            effect: if wire.single_valued { Effect::Sets } else { Effect::Adds },
        };
        let corrects = Some(wire.replaces_fact_id).filter(|id| !id.is_empty()).map(|id| id.parse()).transpose();
        let corrects = corrects.map_err(|_| Error::FactNotFound { field: "replaces_fact_id" })?;
        let time = field::time("time", wire.time)?.unwrap_or_else(Timestamp::now);
        let put = Put { claim, pinned: wire.pinned, time, corrects };
        let id = self.memory.with_user(&user, |user| user.put_fact(put, request)).await?;
        Ok(pb::PutFactResponse { fact_id: id.to_string() })
    }

    pub(super) async fn pin_fact(&self, wire: pb::PinFactRequest) -> Result<pb::PinFactResponse, Status> {
        let request = convert::request_id("PinFact", &wire.request_id, &wire)?;
        let user = convert::user(wire.scope)?;
        let id =
            field::required("fact_id", wire.fact_id)?.parse().map_err(|_| Error::FactNotFound { field: "fact_id" })?;
        self.memory.with_user(&user, |user| user.pin_fact(id, wire.pinned, request)).await?;
        Ok(pb::PinFactResponse {})
    }

    pub(super) async fn list_facts(&self, wire: pb::ListFactsRequest) -> Result<pb::ListFactsResponse, Status> {
        let (user, session) = convert::scope(wire.scope)?;
        let listed = page::position(&wire.page_token)?;
        let size = page::size(wire.page_size).min(FACTS_ON_A_PAGE);
        let period = period(wire.period)?;
        let list = |user: &mut User| page::numbered(user.facts(&session, period), listed, size, |it| Ok(to_wire(it)));
        let (facts, next_page_token) = self.memory.with_user(&user, list).await?;
        Ok(pb::ListFactsResponse { facts, next_page_token })
    }

    pub(super) async fn delete_fact(&self, wire: pb::DeleteFactRequest) -> Result<pb::DeleteFactResponse, Status> {
        let request = convert::request_id("DeleteFact", &wire.request_id, &wire)?;
        let user = convert::user(wire.scope)?;
        let erased = match field::required("fact_id", wire.fact_id)?.parse() {
            Ok(id) => self.memory.with_user(&user, |user| user.erase(Target::Fact(id), request)).await?,
            Err(_) => 0,
        };
        Ok(pb::DeleteFactResponse { deleted: erased > 0 })
    }
}

fn period(wire: Option<list_facts_request::Period>) -> Result<Period, Invalid> {
    Ok(match wire {
        Some(list_facts_request::Period::AsOfTime(time)) => {
            field::time("as_of_time", Some(time))?.map_or(Period::Now, Period::AsOf)
        }
        Some(list_facts_request::Period::IncludeHistory(true)) => Period::Ever,
        _ => Period::Now,
    })
}

fn to_wire((standing, reference): (Standing, Reference)) -> pb::Fact {
    let Standing { fact, is_pinned, ended_by, .. } = standing;
    let Claim { text, kind, subject, attribute, value, is_lasting, .. } = fact.claim.clone();
    let origin = match fact.origin {
        Origin::Rules => pb::FactOrigin::Rules,
        Origin::Model => pb::FactOrigin::Model,
        Origin::Caller => pb::FactOrigin::Caller,
    };
    let successor = ended_by.filter(|by| by.claim.effect != Effect::Completes);
    pb::Fact {
        id: fact.id.to_string(),
        text,
        pinned: is_pinned,
        time: Some(time::to_wire(fact.time)),
        source: Some(reference.into()),
        kind: convert::to_wire(&KINDS, kind),
        subject,
        attribute,
        value,
        confidence: standing.confidence(),
        origin: origin.into(),
        statement_count: standing.count(),
        session_only: !is_lasting,
        end_time: ended_by.map(|by| time::to_wire(by.time)),
        replaced_by_fact_id: successor.map(|by| by.id.to_string()).unwrap_or_default(),
    }
}
