// The knowledge graph as a picture, and what was said of one entity.

import { call, list, scopeOf } from "./api.js";
import { badge, card, choice, clip, el, empty, hint, link, number, paged, svg, time } from "./dom.js";
import { layOut } from "./layout.js";
import { quote, sourceLink } from "./messages.js";
import { href, within } from "./route.js";
import { say } from "./words.js";

const MOST_NODES = 40;
/** More labels would hide the names, so they are then shown on hover alone. */
const MOST_LABELLED_EDGES = 20;
const LABEL_CHARACTERS = 22;
const RADIUS = 9;
const FRAME = { width: 960, height: 460, marginX: 100, marginY: 36 };

const kindOf = ({ kind = "ENTITY_KIND_UNSPECIFIED" }) => kind;
const toneOf = (kind) => kind.replace("ENTITY_KIND_", "").toLowerCase();

export async function graphView(place) {
  const entities = await list("ListEntities", "entities", { scope: scopeOf(place) });
  if (!entities.length) return empty(say("noEntities"), say("noEntitiesAdvice"));
  entities.sort((a, b) => (b.mention_count ?? 0) - (a.mention_count ?? 0));
  const chosen = entities.find(({ name }) => name === place.entity);
  const { nodes, relations } = await (chosen ? gather(place, [chosen], 2) : gather(place, entities, 1));
  const key = (kind) => el("span", el(`i.swatch.${toneOf(kind)}`), say(kind));
  const row = (entity) =>
    choice(
      placeOf(place, entity),
      entity === chosen,
      el("div.meta", el("b", entity.name), el("span.end", say("mentions", number(entity.mention_count)))),
    );
  return [
    card(
      "picture",
      chosen ? say("around", chosen.name) : say("knowledgeGraph"),
      hint(
        say("graphAdvice", nodes.length, number(entities.length)),
        " ",
        chosen && link(within(place, "graph"), say("wholeGraph")),
      ),
      picture(place, nodes, relations),
      el("div.legend", [...new Set(nodes.map(kindOf))].map(key)),
    ),
    el(
      "div.columns.reversed",
      card("entities", say("entities"), paged(entities, row, entities.indexOf(chosen))),
      chosen ? await entityCard(place, chosen) : empty(say("chooseEntity")),
    ),
  ];
}

const placeOf = (place, { name }) => within(place, "graph", { entity: name });

/** No RPC lists all relations, so they are put together from neighbourhoods. */
async function gather(place, centres, depth) {
  const [nodes, relations] = [new Map(), new Map()];
  for (const { name } of centres.slice(0, MOST_NODES)) {
    const near = await call("GetNeighbourhood", { scope: scopeOf(place), name, depth });
    for (const entity of near.entities ?? []) if (nodes.size < MOST_NODES) nodes.set(entity.name, entity);
    for (const one of near.relations ?? []) relations.set(JSON.stringify([one.from, one.label, one.to]), one);
  }
  const isDrawn = ({ from, to }) => from !== to && nodes.has(from) && nodes.has(to);
  return { nodes: [...nodes.values()], relations: [...relations.values()].filter(isDrawn) };
}

function picture(place, nodes, relations) {
  const spots = layOut(
    nodes.map(({ name }) => name),
    relations,
    FRAME,
  );
  const pairOf = ({ from, to }) => JSON.stringify([from, to].sort());
  function edge(relation, at) {
    const [from, to] = [spots.get(relation.from), spots.get(relation.to)];
    const share = 1 - (RADIUS + 3) / (Math.hypot(to.x - from.x, to.y - from.y) || 1);
    const tip = `${from.x + (to.x - from.x) * share} ${from.y + (to.y - from.y) * share}`;
    // The labels of one pair stand under each other.
    const line = relations.slice(0, at).filter((other) => pairOf(other) === pairOf(relation)).length;
    const middle = { x: (from.x + to.x) / 2, y: (from.y + to.y) / 2 + 4 + 13 * line };
    return [
      svg("path.edge", { d: `M${from.x} ${from.y}L${tip}`, "marker-end": "url(#arrow)" }, svg("title", relation.label)),
      relations.length <= MOST_LABELLED_EDGES && svg("text.relation", middle, clip(relation.label, LABEL_CHARACTERS)),
    ];
  }
  function node(entity) {
    const { x, y } = spots.get(entity.name);
    // The name stands on the side that has fewer arrowheads to hide.
    const arrivals = relations.filter(({ to }) => to === entity.name);
    const isAbove = arrivals.reduce((sum, { from }) => sum + Math.sign(spots.get(from).y - y), 0) > 0;
    return svg(
      "a",
      { href: href(placeOf(place, entity)), "aria-current": entity.name === place.entity },
      svg("title", entity.name),
      svg(`circle.${toneOf(kindOf(entity))}`, { cx: x, cy: y, r: RADIUS }),
      svg("text", { x, y: isAbove ? y - RADIUS - 7 : y + RADIUS + 15 }, clip(entity.name, LABEL_CHARACTERS)),
    );
  }
  const shape = { id: "arrow", markerWidth: 7, markerHeight: 6, refX: 7, refY: 3, orient: "auto" };
  const arrow = svg("marker", shape, svg("path", { d: "M0 0L7 3L0 6z" }));
  return svg(
    "svg.graph",
    { viewBox: `0 0 ${FRAME.width} ${FRAME.height}` },
    arrow,
    relations.map(edge),
    nodes.map(node),
  );
}

async function entityCard(place, entity) {
  const occurrences = await list("GetTimeline", "occurrences", { scope: scopeOf(place), name: entity.name });
  const row = ({ time: at, source, text, relations = [] }) =>
    el(
      "article",
      el("div.meta", time(at), el("span.end", sourceLink(place, source))),
      text && quote(text),
      el(
        "div.meta",
        relations.map(({ from, label, to }) => el("code", `${from} → ${label} → ${to}`)),
      ),
    );
  const traits = el(
    "p.meta",
    badge(say(kindOf(entity)), toneOf(kindOf(entity))),
    entity.roles?.map((role) => badge(role)),
    entity.aliases && say("aliases", entity.aliases.join(", ")),
  );
  return card("entity", entity.name, traits, paged(occurrences, row));
}
