import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { follow, look, shows, startBrowser, visit } from "./browser.js";
import { startSidecar } from "./sidecar.js";

const ADMIN = { token: "an-admin-token-for-tests", tenant: "*", rights: "admin" };
const READER = { token: "a-reader-token-for-tests", tenant: "shop", rights: "read" };

let sidecar, browser;

before(async () => {
  sidecar = await startSidecar([ADMIN, READER]);
  browser = await startBrowser();
  await sidecar.call("PutFact", { scope: { tenant: "shop", user_id: "u1" }, text: "Owns a boat." });
});
after(() => Promise.all([sidecar?.stop(), browser?.close()]));

async function signIn(page, token) {
  await page.locator("input[name=token]").fill(token);
  await follow(page.locator(".sign-in button"));
}

test("the page asks for a token, keeps it for the tab alone, and forgets it", async (t) => {
  const page = await visit(t, browser, sidecar.url, { place: { tenant: "shop", view: "facts" }, statuses: [401] });
  await signIn(page, "a-token-that-nobody-has");
  await shows(page, "[role=alert]", "does not know that token");
  await look(page, "en-token");
  await signIn(page, ADMIN.token);
  await shows(page, ".current", "Owns a boat.");
  assert.deepEqual(await page.context().storageState(), { cookies: [], origins: [] });
  assert.ok(!page.url().includes(ADMIN.token));

  await page.reload();
  await follow(page.getByRole("button", { name: "Forget token" }));
  await shows(page, "main", "needs a token");
  assert.doesNotMatch(await page.locator("body").textContent(), /boat|u1/);
});

test("a token that may only read opens a typed user, and cannot delete", async (t) => {
  const page = await visit(t, browser, sidecar.url, { locale: "zh-CN", statuses: [401, 403] });
  await look(page, "zh-token");
  await signIn(page, READER.token);
  await shows(page, ".users", "管理员权限");
  await page.getByLabel("租户").fill("shop");
  await page.getByLabel("用户 ID").fill("u1");
  await follow(page.getByRole("button", { name: "打开" }));
  await follow(page.getByRole("link", { name: "事实" }));
  await page.getByRole("button", { name: "删除" }).click();
  await page.getByRole("button", { name: "永久删除" }).click();
  await page.getByRole("alert").getByText("TOO_FEW_RIGHTS").waitFor();
  await shows(page, ".current", "Owns a boat.");
  await look(page, "zh-refused");
});
