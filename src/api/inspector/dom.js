// The pieces that views are made of. A string only ever becomes a text node, so users' text cannot be markup.

import { href } from "./route.js";
import { language, say } from "./words.js";

const ITEMS_AT_ONCE = 50;

export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

function build(create, selector, children) {
  const [tag, ...classes] = selector.split(".");
  const node = create(tag);
  if (classes.length) node.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(node.style, value);
    else if (value !== undefined && value !== false) node.setAttribute(name, value);
  }
  return fill(node, children);
}

/** `el("p.hint", { title }, "text", node)`. The attributes may be left out. */
export const el = (selector, ...children) => build((tag) => document.createElement(tag), selector, children);

export function svg(selector, ...children) {
  return build((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag), selector, children);
}

export const link = (place, ...children) => el("a", { href: href(place) }, children);
export const button = (label, onclick) => el("button", { type: "button", onclick }, label);
export const badge = (label, tone = "plain") => el(`span.badge.${tone}`, label);
export const hint = (...children) => el("p.hint", children);
export const empty = (title, advice) => el("div.empty", el("h2", title), advice && hint(advice));
export const field = (label, attributes) => el("label", label, el("input", { autocomplete: "off", ...attributes }));

export function choice(place, isChosen, ...children) {
  return el("a", { href: href(place), "aria-current": isChosen }, children);
}

export function card(name, title, ...children) {
  return el(`section.card.${name}`, el("div.heading", el("h2", title)), children);
}

export function form(submit, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    submit(Object.fromEntries(new FormData(event.target)));
  };
  return el("form", { onsubmit }, children);
}

export function failure(error) {
  return el(
    "div.failure",
    { role: "alert" },
    el("strong", say("failed")),
    el("code", error.reason),
    el("p", error.message),
  );
}

export const number = (value = 0) => value.toLocaleString(language());

export function time(text) {
  const format = { dateStyle: "medium", timeStyle: "short" };
  return text && el("time", { datetime: text, title: text }, new Date(text).toLocaleString(language(), format));
}

export function clip(text, length) {
  const start = [...text.slice(0, 2 * length + 1)];
  return start.length > length ? `${start.slice(0, length).join("")}…` : text;
}

export function score(value = 0) {
  const level = el("i", { style: { width: `${100 * value}%` } });
  return el("span.score", { title: say("score") }, el("span.track", level), value.toFixed(2));
}

/** Draws a long list a part at a time, beginning with the part that holds the item at `first`. */
export function paged(items, draw, first = 0) {
  let start = Math.max(0, first - (first % ITEMS_AT_ONCE));
  let end = start;
  const rows = el("div.rows");
  const earlier = button(say("earlier"), () => extend(Math.max(0, start - ITEMS_AT_ONCE), end));
  const later = button(say("more"), () => extend(start, end + ITEMS_AT_ONCE));
  function extend(from, to) {
    rows.prepend(...items.slice(from, start).map(draw));
    rows.append(...items.slice(end, to).map(draw));
    [start, end] = [from, to];
    earlier.hidden = start === 0;
    later.hidden = end >= items.length;
  }
  extend(start, start + ITEMS_AT_ONCE);
  return el("div.paged", earlier, rows, later);
}
