/** The server's key: asked for in a dialog, and kept only as long as the tab. */

import { byId } from "./dom.js";

const NAME = "tkgqa-key";

let key = withStorage((storage) => storage.getItem(NAME));
let asking = null;

/** A browser may forbid storage. The key then lasts until the page is reloaded. */
function withStorage(use) {
  try {
    return use(sessionStorage);
  } catch {
    return null;
  }
}

export function authorization() {
  return key ? { Authorization: `Bearer ${key}` } : {};
}

/** @returns {Promise<boolean>} Whether a key was given. Requests refused together share one dialog. */
export function askForKey() {
  asking ??= prompt().finally(() => (asking = null));
  return asking;
}

async function prompt() {
  const [dialog, field] = [byId("key-dialog"), byId("key")];
  byId("key-refused").textContent = key ? "The server refused that key." : "";
  key = null;
  withStorage((storage) => storage.removeItem(NAME));

  dialog.returnValue = "";
  dialog.showModal();
  await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  const given = field.value.trim();
  field.value = "";
  if (!dialog.returnValue) return false;
  key = given;
  withStorage((storage) => storage.setItem(NAME, key));
  return true;
}
