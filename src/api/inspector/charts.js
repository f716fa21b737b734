// Tokens by layer: one prompt against its budget, and a session's prompts over time.

import { el, number, svg } from "./dom.js";
import { href } from "./route.js";
import { say } from "./words.js";

const LAYERS = ["system", "tools", "memory", "window", "notes"];
const PLOT = { width: 960, height: 128, left: 48, top: 16, bottom: 20 };
const MOST_COLUMNS = 120;
const WIDEST_COLUMN = 64;
const TICKS = 12;

export function layerBar({ layers = {}, token_count = 0, budget = 0 }) {
  const whole = Math.max(budget, token_count);
  const used = LAYERS.filter((layer) => layers[layer]);
  const segment = (layer) =>
    el(`i.${layer}`, { title: say(`layer.${layer}`), style: { width: `${(100 * layers[layer]) / whole}%` } });
  const key = (layer, tokens) => el("span", el(`i.swatch.${layer}`), say(`layer.${layer}`), el("b", number(tokens)));
  const total = say("ofBudget", number(token_count), number(budget), Math.round((100 * token_count) / (budget || 1)));
  return [
    el("div.bar", { role: "img", "aria-label": total }, used.map(segment)),
    el(
      "div.legend",
      LAYERS.filter((layer) => layer !== "tools" || layers.tools).map((layer) => key(layer, layers[layer])),
      key("free", whole - token_count),
      el("strong", total),
    ),
  ];
}

/** A column for each prompt around the chosen one, which links to `placeOf(prompt)`. */
export function timeline(prompts, chosen, placeOf) {
  const start = Math.max(0, Math.min(chosen - MOST_COLUMNS / 2, prompts.length - MOST_COLUMNS));
  const shown = prompts.slice(start, start + MOST_COLUMNS);
  const most = Math.max(1, ...shown.flatMap(({ budget = 0, token_count = 0 }) => [budget, token_count]));
  const step = Math.min(WIDEST_COLUMN, (PLOT.width - PLOT.left) / shown.length);
  const floor = PLOT.top + PLOT.height;
  const xOf = (at) => PLOT.left + at * step;
  const yOf = (tokens = 0) => floor - (PLOT.height * tokens) / most;

  function column(prompt, at) {
    const [x, middle, turn] = [xOf(at), xOf(at + 0.5), start + at + 1];
    let below = 0;
    const blocks = LAYERS.map((layer) => {
      const tokens = prompt.layers?.[layer] ?? 0;
      below += tokens;
      return svg(`rect.${layer}`, {
        x: x + step * 0.14,
        y: yOf(below),
        width: step * 0.72,
        height: floor - yOf(tokens),
      });
    });
    return svg(
      "a",
      { href: href(placeOf(prompt)), "aria-current": start + at === chosen },
      svg("title", `${say("turn", turn, prompts.length)}: ${say("tokenCount", number(prompt.token_count))}`),
      svg("rect.backdrop", { x, y: 0, width: step, height: floor + PLOT.bottom, rx: 3 }),
      blocks,
      prompt.epoch_cause && turn > 1 && svg("path.epoch", { d: `M${middle - 4} 3h8l-4 7z` }),
      at % Math.ceil(shown.length / TICKS) === 0 && svg("text.tick", { x: middle, y: floor + 14 }, turn),
    );
  }

  const gridLine = (tokens) => [
    svg("path.grid", { d: `M${PLOT.left} ${yOf(tokens)}H${PLOT.width}` }),
    svg("text.scale", { x: PLOT.left - 6, y: yOf(tokens) + 4 }, number(tokens)),
  ];
  const budgets = shown.map(({ budget }, at) => `${at ? "L" : "M"}${xOf(at)} ${yOf(budget)}h${step}`);
  return svg(
    "svg.timeline",
    { viewBox: `0 0 ${PLOT.width} ${floor + PLOT.bottom}` },
    [0, Math.round(most / 2), most].map(gridLine),
    shown.map(column),
    svg("path.budget", { d: budgets.join("") }),
  );
}
