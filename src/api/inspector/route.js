// A place is all that decides what the page shows. It lives in the hash, so every view has a link.

export const here = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

export function href(place) {
  return `#${new URLSearchParams(Object.entries(place).filter(([, value]) => value !== undefined))}`;
}

/** Another view of the same session, with none of this view's choices. */
export function within({ tenant, user, session, topic }, view, choices) {
  return { tenant, user, session, topic, view, ...choices };
}

/** Shows a place anew even if it is the present one. */
export function go(place) {
  if (href(place) === location.hash) refresh();
  else location.hash = href(place);
}

export const refresh = () => dispatchEvent(new Event("hashchange"));
