import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { follow, look, shows, startBrowser, visit } from "./browser.js";
import { startSidecar } from "./sidecar.js";
import { BUDGET, CHINESE, ENGLISH, play, said, toolRound } from "./stories.js";

let sidecar, browser;

before(async () => {
  sidecar = await startSidecar();
  browser = await startBrowser();
  await Promise.all([ENGLISH, CHINESE].map((story) => play(sidecar, story)));
});
after(() => Promise.all([sidecar?.stop(), browser?.close()]));

const tab = (page, at) => page.locator(".tabs a").nth(at);

for (const story of [ENGLISH, CHINESE]) {
  const scope = { user_id: story.user, session_id: story.sessions[1] };
  const open = (t, view, options) =>
    visit(t, browser, sidecar.url, { locale: story.locale, place: { user: story.user, view }, ...options });
  const picture = (page, name) => look(page, `${story.name}-${name}`);

  describe(`in ${story.locale}`, () => {
    test("a user's newest turn shows its layers, and what was recalled and dropped", async (t) => {
      const page = await visit(t, browser, sidecar.url, { locale: story.locale });
      await picture(page, "start");
      await follow(page.locator(".users").getByText(story.user));
      assert.deepEqual(await page.locator(".tabs a").allTextContents(), story.tabs);
      await shows(page, ".sessions [aria-current]", story.sessions[1]);

      const { prompts } = await sidecar.call("ListPrompts", { scope });
      const newest = prompts.at(-1);
      assert.equal(await page.locator(".timeline a").count(), prompts.length);
      const [bar, window] = await Promise.all([".bar", ".bar .window"].map((part) => page.locator(part).boundingBox()));
      assert.ok(Math.abs(window.width / bar.width - newest.layers.window / BUDGET) < 0.005);
      await shows(page, ".recalled article:has(.score)", /[01]\.\d\d.*4417/);
      await shows(page, ".dropped", story.move[0]);
      assert.equal(await page.locator(".dropped article").count(), newest.omitted_message_count);
      await picture(page, "turns");
      await page.locator(".prompt article").last().scrollIntoViewIfNeeded();
      await picture(page, "turns-end");

      await follow(page.locator(".timeline a").first());
      await shows(page, ".prompt", story.move[0]);
      assert.equal(await page.locator(".dropped article").count(), 0);
      await follow(page.locator("#next"));
      await page.reload();
      await page.locator(".timeline a:nth-of-type(2)[aria-current]").waitFor();
    });

    test("the transcript leads to why a message was forgotten, and on to the summary", async (t) => {
      const page = await open(t, "messages");
      await picture(page, "messages");
      await follow(page.locator("article", { hasText: story.move[0] }).getByRole("link"));
      await shows(page, ".fate", story.folded);
      await picture(page, "fate");

      await follow(page.locator(".verdict a"));
      const { compactions } = await sidecar.call("ListCompactions", { scope });
      assert.ok(compactions.length > 1);
      assert.equal(await page.locator(".log a").count(), compactions.length);
      await shows(page, ".log [aria-current]", String(compactions[0].tokens_after));
      await shows(page, ".summary pre", story.homes[1]);
      await picture(page, "summaries");
    });

    test("a condensed output stands beside its original", async (t) => {
      const page = await open(t, "turns");
      await shows(page, ".outputs", "list_shipments");
      await follow(page.locator(".outputs a"));
      await shows(page, ".shortened pre", "held at customs");
      await shows(page, ".original mark", "held at customs");
      await shows(page, ".original pre", "order=7150");
      assert.doesNotMatch(await page.locator(".shortened pre").textContent(), /order=7150/);
      await picture(page, "output");
    });

    test("a replaced fact shows its successor and its source", async (t) => {
      const page = await open(t, "facts");
      await shows(page, ".current .quote", story.homes[1]);
      const old = page.locator(".past article", { hasText: story.homes[0] });
      assert.match(await old.getByRole("link").last().textContent(), new RegExp(story.homes[1]));
      await picture(page, "facts");
      await follow(old.getByRole("link").first());
      await shows(page, "article.sought", story.opening[0][0]);
    });

    test("the graph is drawn, and an entity opens what was said of it", async (t) => {
      const page = await open(t, "graph");
      const [from, label] = story.relations[0];
      await shows(page, ".graph .relation", label);
      await picture(page, "graph");
      await follow(page.locator(".graph a", { hasText: from }).locator("circle"));
      await shows(page, ".entity .quote", from);
      await picture(page, "entity");
    });

    test("a query shows hits and a prompt, and stores nothing", async (t) => {
      const stored = await sidecar.call("ListMessages", { scope });
      const page = await open(t, "query");
      await page.locator("#question").fill(story.query);
      await follow(page.locator(".ask button"));
      const [employer] = story.relations[0];
      await shows(page, ".hits", employer);
      await shows(page, ".preview article:has(.score)", employer);
      await shows(page, ".preview .legend", BUDGET.toLocaleString("en"));
      await shows(page, ".preview .part:last-child", story.query);
      assert.deepEqual(await sidecar.call("ListMessages", { scope }), stored);
      await picture(page, "query");
    });

    test("the page follows a dark colour scheme", async (t) => {
      const page = await open(t, "turns", { colorScheme: "dark" });
      const colour = await page.locator("body").evaluate((body) => globalThis.getComputedStyle(body).backgroundColor);
      assert.ok(
        colour.match(/\d+/g).every((channel) => channel < 50),
        colour,
      );
      await picture(page, "dark");
    });
  });
}

describe("in any language", () => {
  test("the language can be switched, and stays so", async (t) => {
    const page = await visit(t, browser, sidecar.url, { place: { user: ENGLISH.user } });
    await follow(page.getByRole("button", { name: "中文" }));
    await page.reload();
    await page.locator("html[lang=zh-CN]").waitFor();
    assert.deepEqual(await page.locator(".tabs a").allTextContents(), CHINESE.tabs);
  });

  test("markup stays text in every view", async (t) => {
    const markup = (name) => `<img src=x onerror="alert(1)"><u>${name}</u>&amp;#=`;
    const scope = { tenant: markup("tenant"), user_id: markup("user"), session_id: markup("session") };
    const message = {
      ...said("USER", `Where is order 7291? ${markup("message")}`),
      id: markup("id"),
      name: markup("name"),
    };
    const messages = [message, ...toolRound(markup("tool"), `error ${markup("output")}`)];
    await sidecar.call("PutFact", { scope, text: markup("fact"), pinned: true, attribute: markup("attribute") });
    await sidecar.call("PutRelation", {
      scope,
      relation: { from: markup("entity"), label: markup("label"), to: "<u>to</u>" },
    });
    await sidecar.call("CompactSession", { prompt: { scope, messages, max_prompt_tokens: 2000 } });
    await sidecar.call("BuildPrompt", { scope, system: "Be brief.", max_prompt_tokens: 2000 });

    const page = await visit(t, browser, sidecar.url, { place: { tenant: scope.tenant } });
    async function hasAsText(selector, ...names) {
      for (const name of names) await shows(page, selector, markup(name));
      assert.equal(await page.locator("img, u").count(), 0);
    }
    await hasAsText("aside", "user", "session");
    await hasAsText(".prompt", "message", "name", "tool", "fact");
    await follow(page.locator(".part.condensed a"));
    await hasAsText(".original", "output");
    await follow(tab(page, 1));
    await hasAsText(".transcript", "message");
    await follow(page.locator("article a").first());
    await hasAsText(".fate", "message", "session");
    await follow(tab(page, 2));
    await hasAsText(".summary", "fact");
    await follow(tab(page, 3));
    await hasAsText(".current", "fact", "attribute");
    await follow(tab(page, 4));
    await shows(page, ".graph text", "<u>to</u>");
    await follow(page.locator(".entities a", { hasText: markup("entity") }));
    await hasAsText(".entity", "entity", "label");
    await look(page, "en-markup");
    await follow(tab(page, 5));
    await page.locator("#question").fill(`order 7291 ${markup("query")}`);
    await follow(page.locator(".ask button"));
    await hasAsText(".hits", "message");
    await hasAsText(".preview", "query");
  });

  test("a fact is deleted only on the second click", async (t) => {
    const scope = { user_id: "forgetful" };
    for (const text of ["Likes green.", "Owns a boat."]) await sidecar.call("PutFact", { scope, text });
    const stored = async () => (await sidecar.call("ListFacts", { scope })).facts.map(({ text }) => text);
    const page = await visit(t, browser, sidecar.url, { place: { user: scope.user_id, view: "facts" } });
    await page.locator("article", { hasText: "boat" }).getByRole("button", { name: "Delete" }).click();
    assert.equal((await stored()).length, 2);
    await look(page, "en-delete");
    await follow(page.getByRole("button", { name: "Delete for good" }));
    assert.deepEqual(await page.locator(".quote").allTextContents(), ["Likes green."]);
    assert.deepEqual(await stored(), ["Likes green."]);
  });

  test("each topic of a session has its own turns", async (t) => {
    const scope = { user_id: "busy", session_id: "both" };
    for (const topic of ["travel", "taxes"]) {
      const messages = [{ ...said("USER", `Help me with ${topic}.`), topic }];
      await sidecar.call("BuildPrompt", { scope, messages, max_prompt_tokens: BUDGET });
    }
    const page = await visit(t, browser, sidecar.url, { place: { user: scope.user_id } });
    await shows(page, ".question", "taxes");
    await follow(page.locator(".topics").getByText("travel"));
    await shows(page, ".question", "travel");
  });

  test("a link finds a message beyond the first page of a long session", async (t) => {
    const messages = Array.from({ length: 620 }, (_, at) => ({ ...said("ASSISTANT", `line ${at}`), id: `m${at}` }));
    await sidecar.call("AppendMessages", { scope: { user_id: "talkative", session_id: "long" }, messages });
    const page = await visit(t, browser, sidecar.url, {
      place: { user: "talkative", view: "messages", message: "m560" },
    });
    await shows(page, "article.sought", "line 560");
    await page.locator("main").getByRole("button", { name: "Show more" }).click();
    await shows(page, "article:last-child", "line 619");
  });

  test("an unknown user has empty views, and a stale link says what is wrong", async (t) => {
    const page = await visit(t, browser, sidecar.url, { place: { user: "nobody" }, statuses: [404] });
    for (const [at, text] of ["no sessions", "no sessions", "no sessions", "No facts", "graph is empty"].entries()) {
      await follow(tab(page, at));
      await shows(page, ".empty", text);
    }
    await look(page, "en-empty");
    await page.goto(`${sidecar.url}#user=${ENGLISH.user}&epoch=99`);
    await page.getByRole("alert").getByText("PROMPT_NOT_FOUND").waitFor();
    await look(page, "en-error");
  });
});
