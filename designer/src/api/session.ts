// Who is signed in, and whether the server answers.
//
// The token travels in a header and never in a cookie, so no other site can make the browser send it.

import { create } from "zustand";

const KEY = "weir.token";

export const useSession = create(() => ({
  token: sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY),
  wasRefused: false,
  isOffline: false,
}));

export function signIn(token: string, isLasting: boolean): void {
  (isLasting ? localStorage : sessionStorage).setItem(KEY, token);
  useSession.setState({ token, wasRefused: false });
}

export function signOut(wasRefused: boolean): void {
  for (const storage of [sessionStorage, localStorage]) storage.removeItem(KEY);
  useSession.setState({ token: null, wasRefused });
}

/** The link that `weir serve` prints has the token in its fragment, which is sent nowhere. */
export function signInByLink(): void {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!token) return;
  history.replaceState(null, "", "#/");
  signIn(token, false);
}
