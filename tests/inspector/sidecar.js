// The memcar binary as a child process. MEMCAR_BIN names it; the default is the debug build.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

const BINARY = process.env.MEMCAR_BIN ?? fileURLToPath(new URL("../../target/debug/memcar", import.meta.url));

/** With `tokens`, the server needs one of them, and `call` sends the first. */
export async function startSidecar(tokens = []) {
  const folder = await mkdtemp(join(tmpdir(), "memcar-inspector-"));
  const flags = ["--listen", "127.0.0.1:0", "--admin-listen", "127.0.0.1:0", "--embedder", "none"];
  flags.push("--data-dir", join(folder, "data"));
  if (tokens.length) {
    const table = ({ token, tenant, rights }) =>
      `[[tokens]]\ntoken = "${token}"\ntenants = ["${tenant}"]\nrights = "${rights}"\n`;
    await writeFile(join(folder, "tokens.toml"), tokens.map(table).join(""));
    flags.push("--tokens", join(folder, "tokens.toml"));
  }
  const child = spawn(BINARY, ["serve", ...flags], { stdio: ["ignore", "ignore", "pipe"] });
  const closed = once(child, "close");
  const url = await new Promise((resolve, reject) => {
    let log = "";
    createInterface(child.stderr).on("line", (line) => {
      log += `${line}\n`;
      if (!line.includes('"serving"')) return;
      const event = JSON.parse(line);
      resolve(`http://${(event.fields ?? event).listen}/`);
    });
    closed.then(() => reject(new Error(`memcar did not start: ${log}`)), reject);
  });

  async function call(rpc, request) {
    const headers = { "Content-Type": "application/json" };
    if (tokens.length) headers.Authorization = `Bearer ${tokens[0].token}`;
    const response = await fetch(`${url}memcar.v1.MemoryService/${rpc}`, {
      method: "POST",
      headers,
      body: JSON.stringify(request),
    });
    if (!response.ok) throw new Error(`${rpc}: ${await response.text()}`);
    return response.json();
  }

  async function stop() {
    child.kill("SIGKILL");
    await closed;
    await rm(folder, { recursive: true, force: true });
  }

  return { url, call, stop };
}
