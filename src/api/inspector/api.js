// The RPCs, by HTTP/JSON. Answers leave out whatever is empty, zero or false.

import { say } from "./words.js";

const TOKEN_KEY = "memcar-token";
const PAGE_SIZE = 500;

export class RpcError extends Error {
  constructor({ status, reason, message }) {
    super(message);
    Object.assign(this, { status, reason });
  }
}

/** Kept for this tab alone, and never in an address. */
export const token = {
  get: () => sessionStorage.getItem(TOKEN_KEY),
  set: (value) => sessionStorage.setItem(TOKEN_KEY, value),
  forget: () => sessionStorage.removeItem(TOKEN_KEY),
};

export async function call(rpc, request) {
  const headers = { "Content-Type": "application/json" };
  if (token.get()) headers.Authorization = `Bearer ${token.get()}`;
  const options = { method: "POST", headers, body: JSON.stringify(request) };
  const response = await fetch(`memcar.v1.MemoryService/${rpc}`, options).catch(() => {
    throw new RpcError({ message: say("unreachable") });
  });
  if (response.ok) return response.json();
  // A proxy may answer in its own way.
  const { error } = await response.json().catch(() => ({}));
  throw new RpcError(error ?? { message: `HTTP ${response.status}` });
}

/** The `field` of every page. */
export async function list(rpc, field, request) {
  const items = [];
  let page = {};
  do {
    page = await call(rpc, { ...request, page_size: PAGE_SIZE, page_token: page.next_page_token });
    items.push(...(page[field] ?? []));
  } while (page.next_page_token);
  return items;
}

export const scopeOf = (place) => ({ tenant: place.tenant, user_id: place.user, session_id: place.session });

/** What every request about a session's prompts begins with. */
export const topicOf = (place) => ({ scope: scopeOf(place), topic: place.topic });
