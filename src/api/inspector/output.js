// A condensed message beside its original.

import { call, scopeOf } from "./api.js";
import { button, card, el, empty, failure, hint, link, number } from "./dom.js";
import { messageAt, textOf } from "./messages.js";
import { partsOf } from "./prompt.js";
import { within } from "./route.js";
import { explain } from "./turns.js";
import { say } from "./words.js";

const TOKENS_AT_ONCE = 20_000;
/** A shorter line, such as a brace, would be found in any condensed text. */
const SHORTEST_MARKED_LINE = 8;

export async function outputView(place) {
  const part = partsOf(await explain(place))[Number(place.part)];
  if (part?.kind !== "ORIGIN_KIND_CONDENSED") return empty(say("notCondensed"));
  const condensed = textOf(part.message);
  return [
    el("p.back", link(within(place, "turns", { epoch: place.epoch, prompt: place.prompt }), say("backToTurn"))),
    el(
      "div.columns.even",
      card("shortened", say("condensed"), hint(say("condensedAdvice", number(part.token_count))), el("pre", condensed)),
      card("original", say("original"), hint(say("originalAdvice")), await original(place, part.sources[0], condensed)),
    ),
  ];
}

async function original(place, source, condensed) {
  const isKept = (line) => line.trim().length >= SHORTEST_MARKED_LINE && condensed.includes(line.trim());
  const marked = (text) =>
    el(
      "span",
      text.split(/(?<=\n)/).map((line) => (isKept(line) ? el("mark", line) : line)),
    );
  if (!source.handle) return el("pre", marked(textOf(await messageAt(place, source))));

  const text = el("pre");
  const more = button(say("more"), () => readOn().catch((error) => more.replaceWith(failure(error))));
  let page = {};
  async function readOn() {
    more.disabled = true;
    const request = { scope: scopeOf(place), handle: source.handle, max_tokens: TOKENS_AT_ONCE };
    page = await call("Expand", { ...request, page_token: page.next_page_token });
    text.append(marked(page.content ?? ""));
    Object.assign(more, { disabled: false, hidden: !page.next_page_token });
  }
  await readOn();
  return el("div.paged", text, more);
}
