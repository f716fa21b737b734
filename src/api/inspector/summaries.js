// The compaction log, and the memory block that each epoch began with.

import { list, topicOf } from "./api.js";
import { badge, card, choice, el, empty, hint, link, number, paged, time } from "./dom.js";
import { partsOf } from "./prompt.js";
import { within } from "./route.js";
import { explain } from "./turns.js";
import { say } from "./words.js";

export async function summariesView(place) {
  const log = (await list("ListCompactions", "compactions", topicOf(place))).reverse();
  if (!log.length) return empty(say("noCompactions"), say("noCompactionsAdvice"));
  const first = await explain({ ...place, epoch: place.epoch ?? log[0].epoch, prompt: 1 });
  const block = partsOf(first).find(({ kind }) => kind === "ORIGIN_KIND_MEMORY");
  const chosen = log.findIndex(({ epoch }) => epoch === first.epoch);
  const row = (entry) => choice({ ...place, epoch: entry.epoch }, entry === log[chosen], logEntry(entry));
  return el(
    "div.columns.reversed",
    card("log", say("compactionLog"), paged(log, row, chosen)),
    card(
      "summary",
      say("summaryOf", first.epoch),
      hint(say("summaryAdvice"), " ", link(within(place, "turns", { epoch: first.epoch, prompt: 1 }), say("seeTurn"))),
      block ? el("pre", block.message.content) : hint(say("noSummary")),
    ),
  );
}

function logEntry({ epoch, cause, time: at, tokens_before, tokens_after, folded_message_count }) {
  return [
    el("div.meta", el("b", say("epochNumber", epoch)), badge(say(cause), "memory"), el("span.end", time(at))),
    say("compacted", number(folded_message_count), number(tokens_before), number(tokens_after)),
  ];
}
