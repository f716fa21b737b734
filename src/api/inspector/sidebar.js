// Whose memory is shown: the tenant, its users, their sessions and a session's topics.

import { list, scopeOf } from "./api.js";
import { choice, el, field, form, hint, number, paged, time } from "./dom.js";
import { go } from "./route.js";
import { say } from "./words.js";

/** A tenant can have very many users, so they are listed once and not for every view. */
let listed;

export function forgetUsers() {
  listed = undefined;
}

/** The ids, or null if the token may not list them. */
async function usersOf(tenant = "") {
  if (listed?.tenant !== tenant) {
    const ids = await list("ListUsers", "user_ids", { scope: { tenant } }).catch((error) => {
      if (error.status === "PERMISSION_DENIED") return null;
      throw error;
    });
    listed = { tenant, ids: ids?.sort() ?? null };
  }
  return listed.ids;
}

/** Lists users and sessions. A place that names none gets the only user and the newest session. */
export async function survey(asked) {
  const users = await usersOf(asked.tenant);
  const user = asked.user || (users?.length === 1 ? users[0] : undefined);
  const sessions = user ? await list("ListSessions", "sessions", { scope: scopeOf({ ...asked, user }) }) : [];
  sessions.reverse().sort((a, b) => new Date(b.last_time) - new Date(a.last_time));
  return { users, sessions, place: { ...asked, user, session: asked.session || sessions[0]?.id } };
}

export function sidebar({ place, users, sessions = [] }) {
  const { tenant, user, view } = place;
  const userRow = (id) => choice({ tenant, user: id, view: tabOf(view) }, id === user, id);
  const chosenSession = sessions.findIndex(({ id }) => id === place.session);
  return [
    form(
      (typed) => go({ tenant: typed.tenant || undefined, user: typed.user || undefined }),
      field(say("tenant"), { name: "tenant", value: tenant, placeholder: say("default") }),
      field(say("userId"), { name: "user", value: user }),
      el("button", say("open")),
    ),
    users !== undefined && el("nav.users", el("h2", say("users")), userList(users, userRow, user)),
    sessions.length > 0 &&
      el(
        "nav.sessions",
        el("h2", say("sessions")),
        paged(sessions, (one) => sessionRow(place, one), chosenSession),
      ),
    topics(place, sessions[chosenSession]),
  ];
}

/** An output belongs to one prompt, so it cannot be shown for another session. */
const tabOf = (view) => (view === "output" ? undefined : view);

function userList(users, row, chosen) {
  if (users === null) return hint(say("cannotListUsers"));
  return users.length ? paged(users, row, users.indexOf(chosen)) : hint(say("noUsers"));
}

function sessionRow({ tenant, user, view, session }, { id, message_count, last_time }) {
  const details = el("small", say("messageCount", number(message_count)), " · ", time(last_time));
  return choice({ tenant, user, session: id, view: tabOf(view) }, id === session, id, details);
}

function topics({ tenant, user, session, view, topic }, { topics = [], current_topic = "" } = {}) {
  const row = ({ name = "" }) =>
    choice(
      { tenant, user, session, topic: name, view: tabOf(view) },
      name === (topic ?? current_topic),
      name || say("default"),
    );
  return topics.length > 1 && el("nav.topics", el("h2", say("topics")), paged(topics, row));
}
