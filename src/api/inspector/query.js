// Tries a question: what a search finds for it, and the prompt that it would get. Nothing is stored.

import { call, list, scopeOf, topicOf } from "./api.js";
import { layerBar } from "./charts.js";
import { badge, card, el, failure, field, form, hint, score, time } from "./dom.js";
import { quote, sourceLink, speaker, fateLink } from "./messages.js";
import { decisionBadge, partsOf, promptRows, recalledRows } from "./prompt.js";
import { go, within } from "./route.js";
import { say } from "./words.js";

const DEFAULT_BUDGET = 4000;
const HIT_CHARACTERS = 300;
/** A preview needs a session, even for a user who has none. */
const UNUSED_SESSION = "preview";

export async function queryView(place) {
  const budget = place.budget ?? (await lastBudget(place)) ?? DEFAULT_BUDGET;
  const ask = form(
    (typed) => go(within(place, "query", typed)),
    field(say("question"), { id: "question", name: "q", value: place.q, required: true }),
    field(say("budget"), { name: "budget", type: "number", min: 1, value: budget, required: true }),
    el("button.primary", say("try")),
  );
  // Each half fails alone: a token that may only read can still search.
  const halves = async () => [
    card("hits", say("hits"), await hits(place).catch(failure)),
    card("preview", say("preview"), await preview(place, budget).catch(failure)),
  ];
  return [card("ask", say("query"), hint(say("queryAdvice")), ask), place.q && el("div.columns.even", await halves())];
}

async function lastBudget(place) {
  return place.session ? (await list("ListPrompts", "prompts", topicOf(place))).at(-1)?.budget : undefined;
}

async function hits(place) {
  const { hits } = await call("Search", { scope: scopeOf(place), query: place.q, explain: true });
  return hits
    ? el(
        "div.rows",
        hits.map((hit) => hitRow(place, hit)),
      )
    : hint(say("noHits"));
}

function hitRow(place, hit) {
  const signals = Object.entries(hit.signals ?? {}).sort(([, a], [, b]) => b - a);
  const signal = ([name, weight]) => el("code", `${name} ${weight > 0 ? "+" : ""}${weight.toFixed(2)}`);
  return el(
    "article",
    el(
      "div.meta",
      score(hit.score),
      speaker(hit),
      hit.title,
      hit.outdated && badge(say("outdated"), "lost"),
      el("span.end", time(hit.time)),
    ),
    quote(hit.text, HIT_CHARACTERS),
    el("div.meta", sourceLink(place, hit.source), hit.source?.message_id && fateLink(place, hit.source)),
    signals.length > 0 && el("details", el("summary", say("signals")), el("div.meta", signals.map(signal))),
  );
}

async function preview(place, budget) {
  const prompt = await call("BuildPrompt", {
    scope: scopeOf({ ...place, session: place.session ?? UNUSED_SESSION }),
    messages: [{ role: "ROLE_USER", content: place.q, topic: place.topic }],
    max_prompt_tokens: budget,
    preview: true,
  });
  const about = el("p.meta", say("previewAdvice"), decisionBadge(prompt.decision));
  const parts = partsOf(prompt);
  const recalled = await recalledRows(place, parts);
  return [
    about,
    layerBar(prompt),
    el("h3", say("recalled")),
    recalled,
    el("h3", say("wholePrompt")),
    promptRows(parts),
  ];
}
