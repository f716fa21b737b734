import { Memcar, type CallOptions, type Plain } from "./client.js";
import type { BuildPromptRequest, CallToolResponse, ProviderMessages, Scope } from "./generated/index.memcar.v1.js";
import { Format } from "./generated/memcar/v1/message.js";

export interface ConversationOptions {
  user: string;
  session: string;
  tenant?: string;
  /** The most tokens that a prompt may take. It can be left out for a model whose window memcar knows. */
  budget?: number;
  /** The provider's format. The default is OpenAI's Chat Completions. */
  format?: Format;
  /** Further fields for every BuildPrompt, such as `timeZone` or `collections`. */
  request?: Plain<BuildPromptRequest>;
  /** The default is one connection for the process, set up from the environment. */
  client?: Memcar;
}

let sharedClient: Memcar | undefined;

/** One session of one user, in a provider's format. It holds no state, so it can be made anew for each request. */
export class Conversation {
  readonly client: Memcar;
  readonly scope: Scope;
  /** What every BuildPrompt of this conversation starts from. */
  readonly request: Plain<BuildPromptRequest>;
  readonly #format: Format;

  constructor({ user, session, tenant = "", budget, format, request, client }: ConversationOptions) {
    this.client = client ?? (sharedClient ??= new Memcar());
    this.scope = { tenant, userId: user, sessionId: session };
    this.request = { maxPromptTokens: budget, ...request, scope: this.scope };
    this.#format = format ?? Format.OPENAI_CHAT;
  }

  /**
   * Takes the body of a request, or only its messages, and returns the body to post. The messages are the new ones,
   * or with `wholeHistory` the whole transcript.
   */
  async prompt<Body = Record<string, unknown>>(
    body: object | string,
    request: Plain<BuildPromptRequest> = {},
    options?: CallOptions,
  ): Promise<Body> {
    const providerMessages = this.#messages(body);
    const { providerJson } = await this.client.buildPrompt({ ...this.request, ...request, providerMessages }, options);
    return JSON.parse(providerJson);
  }

  /** Stores the model's reply: the body of a response, or messages. Returns their ids. */
  async store(
    reply: object | string,
    { interrupted = false, ...options }: CallOptions & { interrupted?: boolean } = {},
  ): Promise<string[]> {
    const providerMessages = { ...this.#messages(reply), interrupted };
    return (await this.client.appendMessages({ scope: this.scope, providerMessages }, options)).messageIds;
  }

  /** The definitions of memory_expand and memory_search, as items of the provider's `tools`. */
  async tools<Tool = Record<string, unknown>>(format: Format = this.#format): Promise<Tool[]> {
    const { tools } = await this.client.getToolDefinitions({ format });
    return tools.map((tool) => JSON.parse(tool.json));
  }

  /** Runs the model's call of one of those tools. */
  callTool(name: string, input: unknown, options?: CallOptions): Promise<CallToolResponse> {
    const { scope, model, encoding, now, timeZone, collections } = this.request;
    return this.client.callTool(
      { scope, model, encoding, now, timeZone, collections, name, arguments: asJson(input) },
      options,
    );
  }

  #messages(body: object | string): Plain<ProviderMessages> {
    return { format: this.#format, json: asJson(body) };
  }
}

export function asJson(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value ?? {});
}
