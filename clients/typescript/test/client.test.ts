import assert from "node:assert/strict";
import { AsyncLocalStorage } from "node:async_hooks";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { after, test } from "node:test";
import { Server, ServerCredentials, type handleUnaryCall } from "@grpc/grpc-js";
import { context, ROOT_CONTEXT, trace, type Context, type ContextManager } from "@opentelemetry/api";
import { Conversation, Format, Memcar, Role } from "memcar";
import { Sidecar } from "./servers.js";

const sidecar = await new Sidecar().start();
const client = new Memcar({ address: sidecar.address });
after(() => Promise.all([client.close(), sidecar.remove()]));

const saying = (userId: string, content: string) => ({
  scope: { userId, sessionId: "s" },
  messages: [{ role: Role.USER, content }],
});

test("an error has the stable reason and names the field", async () => {
  await assert.rejects(client.appendMessages(saying("", "Hello.")), {
    name: "MemcarError",
    code: "INVALID_ARGUMENT",
    reason: "INVALID_FIELD",
    message: /user_id/,
  });
});

test("a call waits for memcar to start, until its deadline or its signal", async (t) => {
  const late = await new Sidecar().start();
  await late.stop();
  const waiting = new Memcar({ address: late.address });
  t.after(() => Promise.all([waiting.close(), late.remove()]));
  await assert.rejects(waiting.getStatus({}, { timeoutMs: 100 }), { message: /no answer from memcar at 127/ });
  await assert.rejects(waiting.getStatus({}, { signal: AbortSignal.timeout(10) }), { name: /AbortError|TimeoutError/ });
  const [answer] = await Promise.all([waiting.appendMessages(saying("late", "Hello.")), late.start()]);
  assert.equal(answer.storedCount, 1);
});

test("a write whose answer is lost is stored once", async (t) => {
  let hasDropped = false;
  const [host, port] = sidecar.address.split(":");
  const relay = createServer((near) => {
    const far = connect(Number(port), host);
    near.on("close", () => far.destroy()).pipe(far);
    far.on("data", (data) => {
      if (hasDropped || !data.includes("msg_")) return void near.write(data);
      hasDropped = true;
      near.destroy();
    });
  }).listen(join(sidecar.directory, "relay"));
  await once(relay, "listening");
  const relayed = new Memcar({ address: `unix:${relay.address()}` });
  t.after(() => [relayed.close(), relay.close()]);
  const request = saying("retry", "Hello.");
  await relayed.appendMessages(request);
  assert.ok(hasDropped);
  assert.equal((await client.listMessages(request)).messages.length, 1);
});

test("a message over gRPC's usual limit comes back whole", async () => {
  const request = saying("large", "ferry ".repeat(800_000));
  request.messages[0].role = Role.SYSTEM;
  const [messageId] = (await client.appendMessages(request)).messageIds;
  assert.ok((await client.getMessage({ ...request, messageId })).message?.content === request.messages[0].content);
});

test("an export streams into an import", async (t) => {
  const other = await new Sidecar().start();
  const target = new Memcar({ address: other.address });
  t.after(() => Promise.all([target.close(), other.remove()]));
  const request = saying("moving", "Hello.");
  await client.appendMessages(request);
  await target.importMemory(client.exportMemory({ scope: { userId: "moving" } }));
  assert.equal((await target.listMessages(request)).messages[0].content, "Hello.");
  await assert.rejects(target.importMemory([{ data: Buffer.from("no\n") }]), { reason: "BAD_EXPORT" });
});

test("a conversation takes a provider's messages and gives the body to post", async () => {
  const chat = new Conversation({ user: "chat", session: "s", budget: 4000, format: Format.ANTHROPIC, client });
  const history = [{ role: "user", content: "Hello." }];
  await chat.prompt(history);
  await chat.store({ role: "assistant", content: "Hi." });
  history.push({ role: "assistant", content: "Hi." }, { role: "user", content: "Tea?" });
  const body = await chat.prompt<{ max_tokens: number; messages: object[] }>(
    { max_tokens: 5, messages: history },
    { wholeHistory: true },
  );
  assert.deepEqual([body.max_tokens, body.messages.length], [5, 3]);
  assert.match(JSON.stringify(body.messages[2]), /Tea\?.*cache_control/);
  assert.deepEqual((await chat.tools()).map((tool) => tool.name).sort(), ["memory_expand", "memory_search"]);
});

test("a call over TLS carries the token and the active span", async (t) => {
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => join(sidecar.directory, name));
  const flags = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost".split(" ");
  execFileSync("openssl", [...flags, "-keyout", key, "-out", cert], { stdio: "ignore" });
  const server = new Server();
  let headers: Record<string, unknown> = {};
  const record: handleUnaryCall<Buffer, Buffer> = (call, done) => {
    headers = call.metadata.getMap();
    done(null, Buffer.alloc(0));
  };
  server.register(
    "/memcar.v1.MemoryService/GetStatus",
    record,
    (bytes) => bytes,
    (bytes) => bytes,
    "unary",
  );
  const security = ServerCredentials.createSsl(null, [
    { private_key: readFileSync(key), cert_chain: readFileSync(cert) },
  ]);
  const port = await new Promise((resolve) => server.bindAsync("127.0.0.1:0", security, (_, port) => resolve(port)));
  const secure = new Memcar({ address: `localhost:${port}`, token: "secret", tls: { ca: readFileSync(cert) } });
  t.after(() => [secure.close(), server.forceShutdown()]);

  const storage = new AsyncLocalStorage<Context>();
  context.setGlobalContextManager({ active: () => storage.getStore() ?? ROOT_CONTEXT } as ContextManager);
  const span = { traceId: "a".repeat(32), spanId: "b".repeat(16), traceFlags: 1 };
  await storage.run(trace.setSpanContext(ROOT_CONTEXT, span), () => secure.getStatus({}));
  assert.deepEqual(
    [headers.authorization, headers.traceparent],
    ["Bearer secret", `00-${span.traceId}-${span.spanId}-01`],
  );
});
