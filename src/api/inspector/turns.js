// One turn of a session: where its tokens went, and what was kept, condensed, recalled and dropped.

import { call, list, scopeOf, topicOf } from "./api.js";
import { layerBar, timeline } from "./charts.js";
import { badge, card, clip, el, empty, hint, link, number, paged, time } from "./dom.js";
import { fateLink, messageAt, messageRow, sourceLink, speaker, textOf } from "./messages.js";
import { WINDOW_KINDS, decisionBadge, isFrom, kindBadge, partsOf, promptRows, recalledRows } from "./prompt.js";
import { go, within } from "./route.js";
import { say } from "./words.js";

const QUESTION_CHARACTERS = 200;

export async function turnsView(asked) {
  const prompts = await list("ListPrompts", "prompts", topicOf(asked));
  if (!prompts.length) return empty(say("noPrompts"), say("noPromptsAdvice"));
  const placeOf = ({ epoch, prompt_number }) => ({ ...asked, epoch, prompt: prompt_number });
  const explained = await explain(asked.epoch ? asked : placeOf(prompts.at(-1)));
  const chosen = prompts.findIndex(
    (one) => one.epoch === explained.epoch && one.prompt_number === explained.prompt_number,
  );
  const place = placeOf(explained);
  const parts = partsOf(explained);
  const originalOf = ({ index }) => within(place, "output", { epoch: place.epoch, prompt: place.prompt, part: index });
  return [
    prompts.length > 1 &&
      card("over-time", say("overTime"), hint(say("overTimeAdvice")), timeline(prompts, chosen, placeOf)),
    turnCard(prompts, chosen, placeOf, parts.findLast(isFrom("ROLE_USER"))),
    explained.fate && (await fateCard(place, explained.fate)),
    el(
      "div.columns",
      card("prompt", say("prompt"), hint(say("promptAdvice")), promptRows(parts, originalOf)),
      el("div", await recalledCard(place, parts), condensedCard(parts, originalOf), await droppedCard(place, parts)),
    ),
  ];
}

export function explain(place) {
  const about = { message_id: place.message, message_session_id: place.from };
  return call("ExplainPrompt", { ...topicOf(place), epoch: place.epoch, prompt_number: place.prompt, ...about });
}

function turnCard(prompts, chosen, placeOf, question) {
  const prompt = prompts[chosen];
  const step = (id, to) => el("button", { id, disabled: !to, onclick: () => go(placeOf(to)) }, say(id));
  const heading = el(
    "div.heading",
    el("h2", say("turn", chosen + 1, prompts.length)),
    time(prompt.time),
    badge(say("epochNumber", prompt.epoch)),
    prompt.epoch_cause && badge(say(prompt.epoch_cause), "memory"),
    decisionBadge(prompt.decision),
    el("span.end", step("previous", prompts[chosen - 1]), step("next", prompts[chosen + 1])),
  );
  const asked =
    question && el("p.question", speaker(question.message), " ", clip(textOf(question.message), QUESTION_CHARACTERS));
  return el("section.card.turn", heading, asked, layerBar(prompt));
}

async function fateCard(place, { shown_as = [], absence, folded_at_epoch }) {
  const source = { session_id: place.from ?? place.session, message_id: place.message };
  const verdict = el(
    "p.verdict",
    shown_as.length ? [...new Set(shown_as)].map(kindBadge) : badge(say("leftOut"), "lost"),
    say(absence ?? "inWindow", folded_at_epoch),
    folded_at_epoch && link(within(place, "summaries", { epoch: folded_at_epoch }), say("seeSummary")),
  );
  const row = messageRow(await messageAt(place, source), sourceLink(place, source));
  return card("fate.sought", say("fate"), verdict, el("div.rows", row));
}

async function recalledCard(place, parts) {
  return card("recalled", say("recalled"), await recalledRows(place, parts));
}

function condensedCard(parts, originalOf) {
  const condensed = parts.filter(({ kind }) => kind === "ORIGIN_KIND_CONDENSED").reverse();
  const toolOf = ({ name, tool_call_id }) =>
    name ?? parts.flatMap(({ message }) => message.tool_calls ?? []).find(({ id }) => id === tool_call_id)?.name;
  const row = (part) =>
    el(
      "article",
      el(
        "div.meta",
        speaker({ ...part.message, name: toolOf(part.message) }),
        el("span.end", link(originalOf(part), say("compare"))),
      ),
    );
  return condensed.length > 0 && card("outputs", say("ORIGIN_KIND_CONDENSED"), paged(condensed, row));
}

async function droppedCard(place, parts) {
  const isOwn = ({ session_id }) => session_id === place.session;
  const idsIn = (...kinds) =>
    parts
      .filter(({ kind }) => kinds.includes(kind))
      .flatMap(({ sources }) => sources.filter(isOwn).map((own) => own.message_id));
  const stored = await list("ListMessages", "messages", { scope: scopeOf(place), include_abandoned: true });
  const dropped = missingFrom(new Set(idsIn(...WINDOW_KINDS)), stored);
  const quoting = ["ORIGIN_KIND_MEMORY", "ORIGIN_KIND_NOTE"].map((kind) => ({ kind, ids: new Set(idsIn(kind)) }));
  function row(message) {
    const badges = quoting.filter(({ ids }) => ids.has(message.id)).map(({ kind }) => kindBadge(kind));
    const fate = fateLink(place, { session_id: place.session, message_id: message.id });
    return messageRow({ ...message, time: undefined }, badges.length ? badges : badge(say("leftOut"), "lost"), fate);
  }
  const rows = dropped.length
    ? [hint(say("droppedAdvice", number(dropped.length))), paged(dropped, row)]
    : hint(say("nothingDropped"));
  return card("dropped", say("dropped"), rows);
}

/** The messages that led up to a window and are not in it, newest first. It follows the branch of that time. */
function missingFrom(window, stored) {
  const byId = new Map(stored.map((message) => [message.id, message]));
  const missing = [];
  for (let message = stored.findLast(({ id }) => window.has(id)); message; message = byId.get(message.parent_id)) {
    if (!window.has(message.id)) missing.push(message);
  }
  return missing;
}
