// Asking for the token.

import { request } from "../core/api.js";
import { card, field, input, note } from "../core/controls.js";
import { h } from "../core/dom.js";
import { form } from "../core/forms.js";

const REFUSED = "#login/refused"; // where the daemon sends a bad login link

export function loginView() {
  const token = input("", { type: "password", required: true, autocomplete: "current-password", autofocus: true });
  async function logIn() {
    const typed = token.value.trim();
    const inLink = typed.match(/\/login\?(token=.*)/)?.[1];
    const bearer = inLink ? new URLSearchParams(inLink).get("token") : typed;
    if (/[^ -~]/.test(bearer)) throw new Error("wrong token");
    await request("login", { method: "POST", headers: { Authorization: `Bearer ${bearer}` } });
    if (location.hash === REFUSED) history.replaceState(null, "", location.pathname);
    location.reload();
  }
  const hint = [
    "The installer printed the link. To see it again, run ",
    h("code", "handcue link"),
    " where handcue runs.",
  ];
  return h(
    ".narrow.stack",
    h("h1", "Log in"),
    location.hash === REFUSED && note("bad", "That login link is wrong or out of date."),
    card(null, form(field("Login link or token", token, hint), "Log in", logIn, { isUnsaved: () => false })),
  );
}
