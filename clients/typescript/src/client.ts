// Every RPC becomes a method here, from the generated definition, so a new one needs no code.

import { randomUUID } from "node:crypto";
import type { Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { Client, credentials, Metadata, type ServiceError } from "@grpc/grpc-js";
import { fromStatus, MemcarError } from "./error.js";
import { MemoryServiceDefinition } from "./generated/memcar/v1/service.js";
import { addTraceContext } from "./trace.js";

const DEFAULT_ADDRESS = "127.0.0.1:7411";
const DEFAULT_TIMEOUT_MS = 30_000;
const FIRST_PAUSE_MS = 50;
const LONGEST_PAUSE_MS = 1_000;
const PASSING_FAULTS = ["UNAVAILABLE", "WRITE_CONFLICT"];

export interface ConnectionOptions {
  /** `HOST:PORT` or `unix:PATH`. The default is MEMCAR_ADDRESS, or else 127.0.0.1:7411. */
  address?: string;
  /** A bearer token. The default is MEMCAR_TOKEN. */
  token?: string;
  /** `true` trusts Node's certificate authorities. Certificates and keys are PEM. */
  tls?: boolean | { ca?: Buffer; cert?: Buffer; key?: Buffer };
  /** How long a call may take, with its retries and the wait for memcar to start. The default is 30 seconds. */
  timeoutMs?: number;
}

export interface CallOptions {
  timeoutMs?: number;
  signal?: AbortSignal;
}

/** A message in which every field may be left out. */
export type Plain<T> = T extends Date | Uint8Array
  ? T
  : T extends (infer Item)[]
    ? Plain<Item>[]
    : T extends object
      ? { [K in keyof T]?: Plain<T[K]> }
      : T;

interface Codec<T> {
  encode(message: T): { finish(): Uint8Array };
  decode(bytes: Uint8Array): T;
  fromPartial(message: object): T;
}

interface Definition {
  name: string;
  requestType: Codec<object>;
  requestStream: boolean;
  responseType: Codec<object>;
  responseStream: boolean;
}

type Many<T> = Iterable<T> | AsyncIterable<T>;
type Sent<D extends Definition> = Plain<ReturnType<D["requestType"]["decode"]>>;
type Received<D extends Definition> = ReturnType<D["responseType"]["decode"]>;
type Method<D extends Definition> = (
  request: D["requestStream"] extends true ? Many<Sent<D>> : Sent<D>,
  options?: CallOptions,
) => D["responseStream"] extends true ? AsyncIterable<Received<D>> : Promise<Received<D>>;
type Definitions = typeof MemoryServiceDefinition.methods;
type Methods = { readonly [Name in keyof Definitions]: Method<Definitions[Name]> };

class Connection {
  readonly address: string;
  readonly #grpc: Client;
  readonly #token: string | undefined;
  readonly #timeoutMs: number;

  constructor({ address, token, tls, timeoutMs }: ConnectionOptions = {}) {
    this.address = address ?? (process.env.MEMCAR_ADDRESS || DEFAULT_ADDRESS);
    this.#token = token ?? process.env.MEMCAR_TOKEN;
    this.#timeoutMs = timeoutMs ?? DEFAULT_TIMEOUT_MS;
    const pem = typeof tls === "object" ? tls : {};
    const security = tls ? credentials.createSsl(pem.ca, pem.key, pem.cert) : credentials.createInsecure();
    this.#grpc = new Client(this.address, security, {
      "grpc.max_receive_message_length": -1,
      "grpc.initial_reconnect_backoff_ms": FIRST_PAUSE_MS,
      "grpc.max_reconnect_backoff_ms": LONGEST_PAUSE_MS,
      // A proxy that is set for the model's provider must not carry calls to a sidecar.
      "grpc.enable_http_proxy": 0,
    });
    for (const [name, method] of Object.entries<Definition>(MemoryServiceDefinition.methods)) {
      const call: (method: Definition, sent: object, options?: CallOptions) => unknown = method.responseStream
        ? this.#download
        : method.requestStream
          ? this.#upload
          : this.#unary;
      Object.assign(this, { [name]: (sent: object, options?: CallOptions) => call.call(this, method, sent, options) });
    }
  }

  close(): void {
    this.#grpc.close();
  }

  /** Every write has a request id and a read changes nothing, so any call can be sent again. */
  async #unary(method: Definition, request: object, options: CallOptions = {}): Promise<object> {
    const message = method.requestType.fromPartial(request);
    if ("requestId" in message) message.requestId ||= randomUUID();
    const bytes = asBuffer(method.requestType.encode(message).finish());
    const deadline = this.#deadline(options);
    for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
      try {
        return await this.#answer(options, (done) =>
          this.#grpc.makeUnaryRequest(
            path(method),
            () => bytes,
            decoder(method),
            message,
            this.#metadata(),
            { deadline },
            done,
          ),
        );
      } catch (error) {
        const mayPass = error instanceof MemcarError && PASSING_FAULTS.includes(error.reason);
        if (!mayPass || Date.now() + pause >= deadline) throw error;
        await sleep(pause, undefined, { signal: options.signal });
      }
    }
  }

  async #upload(method: Definition, requests: object, options: CallOptions = {}): Promise<object> {
    const limits = await this.#streamLimits(options);
    const failed = new AbortController();
    const signal = AbortSignal.any(options.signal ? [options.signal, failed.signal] : [failed.signal]);
    return this.#answer({ signal }, (done) => {
      const call = this.#grpc.makeClientStreamRequest(
        path(method),
        encoder(method),
        decoder(method),
        this.#metadata(),
        limits,
        done,
      );
      pipeline(requests as Many<object>, call as Writable).catch((error: unknown) => failed.abort(error));
      return call;
    });
  }

  async *#download(method: Definition, request: object, options: CallOptions = {}): AsyncIterable<object> {
    const limits = await this.#streamLimits(options);
    options.signal?.throwIfAborted();
    const call = this.#grpc.makeServerStreamRequest(
      path(method),
      encoder(method),
      decoder(method),
      request,
      this.#metadata(),
      limits,
    );
    const cancel = (): void => call.cancel();
    options.signal?.addEventListener("abort", cancel);
    try {
      yield* call;
    } catch (error) {
      options.signal?.throwIfAborted();
      throw fromStatus(error as ServiceError, this.address);
    } finally {
      options.signal?.removeEventListener("abort", cancel);
      call.on("error", () => {}).cancel();
    }
  }

  #answer(
    { signal }: CallOptions,
    start: (done: (error: ServiceError | null, response?: object) => void) => { cancel(): void },
  ): Promise<object> {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const cancel = (): void => call.cancel();
      const call = start((error, response) => {
        signal?.removeEventListener("abort", cancel);
        if (error) reject(signal?.aborted ? signal.reason : fromStatus(error, this.address));
        else resolve(response as object);
      });
      signal?.addEventListener("abort", cancel);
    });
  }

  /** A stream may be as long as the store, so the default timeout bounds only the wait for memcar. */
  async #streamLimits(options: CallOptions): Promise<{ deadline?: number }> {
    const deadline = this.#deadline(options);
    await this.#unary(MemoryServiceDefinition.methods.getStatus, {}, options).catch((error: unknown) => {
      // A refusal is an answer too.
      if (!(error instanceof MemcarError) || ["UNAVAILABLE", "DEADLINE_EXCEEDED"].includes(error.code)) throw error;
    });
    return options.timeoutMs === undefined ? {} : { deadline };
  }

  #deadline({ timeoutMs }: CallOptions): number {
    return Date.now() + (timeoutMs ?? this.#timeoutMs);
  }

  #metadata(): Metadata {
    const metadata = new Metadata();
    if (this.#token) metadata.set("authorization", `Bearer ${this.#token}`);
    addTraceContext(metadata);
    return metadata;
  }
}

/** A connection to memcar, with a method for each RPC. One serves a whole process. */
export type Memcar = Connection & Methods;
export const Memcar = Connection as new (options?: ConnectionOptions) => Memcar;

function path(method: Definition): string {
  return `/${MemoryServiceDefinition.fullName}/${method.name}`;
}

function encoder({ requestType }: Definition): (request: object) => Buffer {
  return (request) => asBuffer(requestType.encode(requestType.fromPartial(request)).finish());
}

function decoder({ responseType }: Definition): (bytes: Buffer) => object {
  return (bytes) => responseType.decode(bytes);
}

export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}
