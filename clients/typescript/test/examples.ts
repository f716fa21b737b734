// Type-checks and runs the manual's examples in the directory given, where the packed tarball is installed.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { promisify } from "node:util";
import { MockModel, ROOT, Sidecar } from "./servers.js";

const cwd = process.argv[2];
const tools = join(ROOT, "clients/typescript/node_modules");
const [sidecar, mock] = await Promise.all([new Sidecar().start(), MockModel.start()]);
after(() => Promise.all([mock.stop(), sidecar.remove()]));

const env = {
  PATH: process.env.PATH,
  MEMCAR_ADDRESS: sidecar.address,
  ANTHROPIC_BASE_URL: `${mock.url}/v1`,
  ANTHROPIC_API_KEY: "unused",
  OPENAI_BASE_URL: `${mock.url}/v1`,
};
const run = (tool: string, ...flags: string[]) => promisify(execFile)(join(tools, ".bin", tool), flags, { cwd, env });
const files: string[] = [];

for (const [page, printed] of [
  ["typescript", /OK\.\n.*Oslo/s],
  ["ai-sdk", /OK\./],
] as const) {
  test(`the examples of ${page}.md run`, async () => {
    const blocks = readFileSync(join(ROOT, `docs/${page}.md`), "utf8").matchAll(/^```ts\n(.*?)^```/gms);
    files.push(`${page}.mts`);
    writeFileSync(join(cwd, `${page}.mts`), Array.from(blocks, (block) => block[1]).join("\n"));
    await mock.script();
    assert.match((await run("tsx", `${page}.mts`)).stdout, printed);
    assert.match((await mock.bodies()).at(-1) ?? "", /Oslo/);
  });
}

test("the examples fit the package's types", async () => {
  const flags = "--noEmit --strict --skipLibCheck --module nodenext --types node --typeRoots".split(" ");
  await run("tsc", ...flags, join(tools, "@types"), ...files).catch((error) => assert.fail(error.stdout));
});
