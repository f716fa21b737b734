// The frame of the page: it turns the place in the hash into a sidebar and one view.

import { token } from "./api.js";
import { button, card, choice, el, empty, failure, field, fill, form, hint } from "./dom.js";
import { factsView } from "./facts.js";
import { graphView } from "./graph.js";
import { messagesView } from "./messages.js";
import { outputView } from "./output.js";
import { queryView } from "./query.js";
import { here, refresh, within } from "./route.js";
import { forgetUsers, sidebar, survey } from "./sidebar.js";
import { summariesView } from "./summaries.js";
import { turnsView } from "./turns.js";
import { language, say, switchLanguage } from "./words.js";

const VIEWS = [
  { name: "turns", draw: turnsView, needsSession: true },
  { name: "output", draw: outputView, needsSession: true, under: "turns" },
  { name: "messages", draw: messagesView, needsSession: true },
  { name: "summaries", draw: summariesView, needsSession: true },
  { name: "facts", draw: factsView },
  { name: "graph", draw: graphView },
  { name: "query", draw: queryView },
];

const [header, aside, main] = ["header", "aside", "main"].map((tag) => document.querySelector(tag));
let newestRender = 0;
let shownView;

async function render() {
  const thisRender = ++newestRender;
  main.setAttribute("aria-busy", "true");
  const { side, content } = await page();
  if (thisRender !== newestRender) return;

  const focused = document.activeElement.id;
  document.documentElement.lang = language();
  document.title = `memcar ${say("inspector")}`;
  fill(header, banner());
  fill(aside, side);
  fill(main, content);
  document.getElementById(focused)?.focus({ preventScroll: true });
  if (shownView !== here().view) main.scrollTo(0, 0);
  shownView = here().view;
  main.querySelector("mark")?.scrollIntoView({ block: "center" });
  main.querySelector(".sought")?.scrollIntoView({ block: "nearest" });
  main.setAttribute("aria-busy", "false");
}

async function page() {
  let found = { place: here() };
  let content;
  try {
    found = await survey(found.place);
    content = await view(found.place);
  } catch (error) {
    if (error.status === "UNAUTHENTICATED") return { content: signIn() };
    content = failure(error);
  }
  return { side: sidebar(found), content: [found.place.user && tabs(found.place), content] };
}

const viewOf = (place) => VIEWS.find(({ name }) => name === place.view) ?? VIEWS[0];

function view(place) {
  const { draw, needsSession } = viewOf(place);
  if (!place.user) return empty(say("chooseUser"), say("chooseUserAdvice"));
  return needsSession && !place.session ? empty(say("noSessions"), say("noSessionsAdvice")) : draw(place);
}

function tabs(place) {
  const open = viewOf(place);
  const tab = ({ name }) => choice(within(place, name), name === (open.under ?? open.name), say(name));
  return el("nav.tabs", VIEWS.filter(({ under }) => !under).map(tab));
}

function reload(change) {
  change?.();
  forgetUsers();
  refresh();
}

function banner() {
  return [
    el("h1", el("a", { href: "#" }, "memcar"), el("span", say("inspector"))),
    button(say("refresh"), () => reload()),
    token.get() && button(say("forgetToken"), () => reload(token.forget)),
    button(say("otherLanguage"), () => reload(switchLanguage)),
  ];
}

function signIn() {
  const input = field(say("token"), { name: "token", type: "password", required: true, pattern: "\\s*[!-~]+\\s*" });
  return card(
    "sign-in",
    say("tokenNeeded"),
    hint(say("tokenAdvice")),
    token.get() && el("p.failure", { role: "alert" }, say("tokenRefused")),
    form((values) => reload(() => token.set(values.token.trim())), input, el("button.primary", say("continue"))),
  );
}

addEventListener("hashchange", render);
render();
