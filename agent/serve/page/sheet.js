/** The one dialog in which files, schemas and names are shown. */

import { byId } from "./dom.js";

const dialog = byId("sheet");
let open = new AbortController();

byId("sheet-close").addEventListener("click", closeSheet);
// The event comes late, when the next sheet may be open already.
dialog.addEventListener("close", () => dialog.open || open.abort());

/** @returns {{signal: AbortSignal, show: (...content: any[]) => void}} The signal fires when the sheet goes. */
export function openSheet(title) {
  open.abort();
  open = new AbortController();
  const { signal } = open;
  const show = (...content) => {
    if (signal.aborted) return;
    byId("sheet-body").replaceChildren(...content.flat(Infinity).filter(Boolean));
    (dialog.querySelector("[autofocus]") ?? byId("sheet-title")).focus({ preventScroll: true });
  };
  byId("sheet-title").replaceChildren(title);
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
  show();
  return { signal, show };
}

export function closeSheet() {
  open.abort();
  dialog.close();
}
