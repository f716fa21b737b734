// What memcar holds true of a user, and what it once did.

import { call, list, scopeOf } from "./api.js";
import { badge, button, card, el, empty, failure, fill, hint, link, paged, time } from "./dom.js";
import { quote, sourceLink } from "./messages.js";
import { refresh, within } from "./route.js";
import { say } from "./words.js";

export async function factsView(place) {
  const facts = (await list("ListFacts", "facts", { scope: scopeOf(place), include_history: true })).reverse();
  if (!facts.length) return empty(say("noFacts"), say("noFactsAdvice"));
  function section(name, own) {
    const sought = own.findIndex(({ id }) => id === place.fact);
    const rows = own.length ? paged(own, (fact) => factRow(place, fact, facts), sought) : hint(say("none"));
    return card(name, say(`${name}Facts`), rows);
  }
  return el(
    "div.columns",
    section(
      "current",
      facts.filter((fact) => !fact.end_time),
    ),
    section(
      "past",
      facts.filter((fact) => fact.end_time),
    ),
  );
}

function factRow(place, fact, facts) {
  const successor = facts.find(({ id }) => id === fact.replaced_by_fact_id);
  const actions = el("span.end");
  offerDeletion(actions, place, fact);
  return el(
    fact.id === place.fact ? "article.sought" : "article",
    el(
      "div.meta",
      badge(say(fact.kind), fact.end_time ? "plain" : "memory"),
      fact.pinned && badge(say("pinned"), "notes"),
      fact.session_only && badge(say("sessionOnly")),
      fact.attribute &&
        el("code", [fact.subject, fact.attribute].filter(Boolean).join(" · "), fact.value && ` = ${fact.value}`),
      actions,
    ),
    quote(fact.text),
    el(
      "div.meta",
      time(fact.time),
      el("span", say(fact.origin)),
      el("span", say("confidence", (fact.confidence ?? 0).toFixed(2))),
      fact.statement_count > 1 && el("span", say("statedTimes", fact.statement_count)),
      fact.source?.message_id && sourceLink(place, fact.source),
    ),
    fact.end_time &&
      el(
        "div.meta",
        el("span", say(successor ? "replaced" : "ended"), " ", time(fact.end_time)),
        successor && link(within(place, "facts", { fact: successor.id }), successor.text),
      ),
  );
}

/** Deleting cannot be undone, so it takes two clicks. */
function offerDeletion(actions, place, fact) {
  const erase = () =>
    call("DeleteFact", { scope: scopeOf(place), fact_id: fact.id }).then(refresh, (error) => {
      actions.closest("article").append(failure(error));
      actions.remove();
    });
  function ask() {
    const cancel = button(say("cancel"), () => offerDeletion(actions, place, fact));
    fill(actions, el("button.danger", { onclick: erase }, say("deleteForGood")), cancel);
    cancel.focus();
  }
  fill(actions, button(say("delete"), ask));
}
