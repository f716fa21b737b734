// The real memcar and the mock model, each as a child process.

import assert from "node:assert/strict";
import { spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../../..", import.meta.url));

export class Sidecar {
  readonly directory = mkdtempSync(join(tmpdir(), "memcar-"));
  address = "127.0.0.1:0";
  #process?: ChildProcess;

  /** After a stop, it starts again with the same address and data. */
  async start(): Promise<this> {
    const flags = ["--listen", this.address, "--admin-listen", "127.0.0.1:0", "--embedder", "none"];
    const binary = process.env.MEMCAR_BIN ?? join(ROOT, "target/debug/memcar");
    const child = spawn(binary, ["serve", ...flags, "--data-dir", join(this.directory, "data")], {
      stdio: ["ignore", "ignore", "pipe"],
    });
    this.#process = child;
    const log = [];
    for await (const line of createInterface(child.stderr)) {
      log.push(line);
      if (!line.includes('"serving"')) continue;
      const entry = JSON.parse(line);
      this.address = (entry.fields ?? entry).listen;
      setImmediate(() => child.stderr.resume());
      return this;
    }
    throw new Error(`memcar did not start: ${log.join("\n")}`);
  }

  async stop(): Promise<void> {
    if (this.#process?.kill("SIGKILL")) await once(this.#process, "exit");
  }

  async remove(): Promise<void> {
    await this.stop();
    rmSync(this.directory, { recursive: true });
  }
}

export interface Step {
  text?: string;
  calls?: { name: string; arguments: object }[];
  cut?: boolean;
}

export class MockModel {
  private constructor(
    readonly url: string,
    readonly stop: () => void,
  ) {}

  static async start(): Promise<MockModel> {
    const child = spawn("python3", ["-B", join(ROOT, "tests/interop/mock_model.py")], {
      stdio: ["ignore", "pipe", "inherit"],
    });
    const [url] = await once(createInterface(child.stdout), "line");
    return new MockModel(url, () => child.kill());
  }

  /** Also forgets the requests so far. */
  async script(...steps: Step[]): Promise<void> {
    await fetch(`${this.url}/requests`, { method: "DELETE" });
    await fetch(`${this.url}/script`, { method: "POST", body: JSON.stringify(steps) });
  }

  /** The body of each request, as JSON. All must have kept the provider's rules. */
  async bodies(): Promise<string[]> {
    const requests = (await (await fetch(`${this.url}/requests`)).json()) as { body: object; problems: string[] }[];
    assert.deepEqual(
      requests.flatMap((request) => request.problems),
      [],
    );
    return requests.map((request) => JSON.stringify(request.body));
  }
}
