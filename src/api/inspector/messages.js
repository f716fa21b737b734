// Stored messages: how one is shown and linked to, and a session's transcript.

import { call, list, scopeOf } from "./api.js";
import { badge, button, card, clip, el, empty, hint, link, paged, time } from "./dom.js";
import { within } from "./route.js";
import { say } from "./words.js";

const CHARACTERS_AT_FIRST = 700;

export function textOf({ content, tool_calls = [], parts = [] }) {
  const calls = tool_calls.map((call) => `${call.name ?? ""}(${call.arguments ?? ""})`);
  return [content, ...calls, ...parts.map(({ kind }) => `[${say(kind)}]`)].filter(Boolean).join("\n");
}

/** Users' text, cut short until it is asked for. */
export function quote(text = "", length = CHARACTERS_AT_FIRST) {
  const start = clip(text, length);
  const block = el("div.quote", start);
  if (start !== text) block.append(button(say("showAll"), () => block.replaceChildren(text)));
  return block;
}

export const speaker = ({ role, name }) => role && el("b", say(role), name && ` · ${name}`);

export function messageRow(message, ...notes) {
  return el("article", el("div.meta", speaker(message), time(message.time), notes), quote(textOf(message)));
}

export async function messageAt(place, { session_id, message_id }) {
  return (await call("GetMessage", { scope: scopeOf({ ...place, session: session_id }), message_id })).message;
}

export function sourceLink(place, { session_id, message_id, fact_id, document_id } = {}) {
  const inTranscript = within(place, "messages", { session: session_id, topic: undefined, message: message_id });
  if (message_id) return link(inTranscript, say("saidIn", session_id));
  if (fact_id) return link(within(place, "facts", { fact: fact_id }), say("seeFact"));
  return document_id && el("span", say("document", document_id));
}

/** Leads to what the place's prompt, or else the session's latest, did with a message. */
export function fateLink(place, { session_id, message_id }) {
  const choices = { epoch: place.epoch, prompt: place.prompt, message: message_id, from: session_id };
  return el("span.end", link(within(place, "turns", choices), say("askFate")));
}

export async function messagesView(place) {
  const messages = await list("ListMessages", "messages", { scope: scopeOf(place) });
  if (!messages.length) return empty(say("noMessages"));
  function row(message) {
    const fate = fateLink(place, { session_id: place.session, message_id: message.id });
    const node = messageRow(message, message.topic && badge(message.topic), fate);
    node.classList.toggle("sought", message.id === place.message);
    return node;
  }
  const sought = messages.findIndex(({ id }) => id === place.message);
  return card("transcript", say("transcript"), hint(say("transcriptAdvice")), paged(messages, row, sought));
}
