// The messages of a prompt, each with where it came from.

import { list, scopeOf } from "./api.js";
import { badge, clip, el, hint, link, number, paged, score } from "./dom.js";
import { messageAt, quote, sourceLink, speaker, textOf } from "./messages.js";
import { say } from "./words.js";

const SNIPPET_CHARACTERS = 160;
const TONES = {
  ORIGIN_KIND_SYSTEM: "system",
  ORIGIN_KIND_MEMORY: "memory",
  ORIGIN_KIND_VERBATIM: "window",
  ORIGIN_KIND_STRAY_RESULT: "window",
  ORIGIN_KIND_CONDENSED: "condensed",
  ORIGIN_KIND_NOTE: "notes",
  ORIGIN_KIND_CONTEXT: "notes",
};
export const WINDOW_KINDS = ["ORIGIN_KIND_VERBATIM", "ORIGIN_KIND_CONDENSED", "ORIGIN_KIND_STRAY_RESULT"];

export const kindBadge = (kind) => badge(say(kind), TONES[kind]);

export function partsOf({ messages = [], origins = [] }) {
  return messages.map((message, index) => ({ message, index, sources: [], ...origins[index] }));
}

export function decisionBadge({ mode, reason } = {}) {
  return mode && badge(`${say(mode)} · ${say(reason)}`);
}

/** `originalOf(part)` is the place where a condensed part stands beside its original, if there is one. */
export function promptRows(parts, originalOf) {
  function row(part) {
    const original = part.kind === "ORIGIN_KIND_CONDENSED" && originalOf?.(part);
    const meta = el(
      "div.meta",
      kindBadge(part.kind),
      WINDOW_KINDS.includes(part.kind) && speaker(part.message),
      original && link(original, say("compare")),
      el("span.end", say("tokenCount", number(part.token_count))),
    );
    return el(`article.part.${TONES[part.kind] ?? "plain"}`, meta, quote(textOf(part.message)));
  }
  return paged(parts, row);
}

export const isFrom = (role) => (part) => WINDOW_KINDS.includes(part.kind) && part.message.role === role;

/** What was recalled for the newest turn, best first. Earlier turns' notes stay in a prompt, and are passed over. */
export async function recalledRows(place, parts) {
  const question = parts.findLastIndex(isFrom("ROLE_USER"));
  const before = parts.findLastIndex(({ kind, index }) => index < question && WINDOW_KINDS.includes(kind));
  const sources = parts
    .slice(before + 1)
    .filter(({ kind }) => kind === "ORIGIN_KIND_NOTE")
    .flatMap((note) => note.sources);
  const hasNotes = parts.some(({ kind }) => kind === "ORIGIN_KIND_NOTE");
  if (!sources.length) return hint(say(hasNotes ? "nothingNew" : "nothingRecalled"));
  const quotesFacts = sources.some(({ fact_id }) => fact_id);
  const facts = quotesFacts ? await list("ListFacts", "facts", { scope: scopeOf(place), include_history: true }) : [];
  const rows = [];
  for (const source of sources.toSorted((a, b) => (b.score ?? 0) - (a.score ?? 0))) {
    const fact = facts.find(({ id }) => id === source.fact_id);
    // A tool's output may be huge, and its start is seldom the passage that was recalled.
    const message = !fact && !source.handle && source.message_id && (await messageAt(place, source));
    const text = fact?.text ?? (message && textOf(message));
    const meta = el(
      "div.meta",
      source.score ? score(source.score) : badge(say("unranked")),
      fact && el("b", say("fact")),
      message && speaker(message),
      source.handle && el("b", say("ROLE_TOOL")),
      el("span.end", sourceLink(place, source)),
    );
    rows.push(el("article", meta, text ? el("div.quote", clip(text, SNIPPET_CHARACTERS)) : hint(say("seeNote"))));
  }
  return el("div.rows", rows);
}
