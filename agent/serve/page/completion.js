/** Offers names and columns while a question is typed. Enter takes one only after an arrow key has. */

import { get } from "./api.js";
import { byId, html, isolated } from "./dom.js";
import { graphs } from "./graphs.js";

const PAUSE_MS = 150;
const LONGEST_TAIL = 200;
const [field, list] = ["question", "completions"].map(byId);

let offers = [];
let active = -1;
let timer;
let fetching = null;

export function connectCompletion() {
  field.addEventListener("input", () => {
    close();
    timer = setTimeout(look, PAUSE_MS);
  });
  field.addEventListener("keydown", onKey, { capture: true });
  field.addEventListener("blur", close);
  byId("composer").addEventListener("submit", close);
  // The question box keeps the focus through a click on an offer.
  list.addEventListener("mousedown", (event) => event.preventDefault());
}

/** Puts text at the cursor, in place of the last `words` before it. */
export function insert(text, words = 0) {
  const typed = field.value.slice(0, field.selectionStart);
  const kept = words
    ? typed.replace(new RegExp(`(?<!\\S)(?:\\S+\\s+){${words - 1}}\\S+$`), (tail) => /^[("“']*/.exec(tail)[0])
    : typed;
  const gap = words || !/\S$/.test(kept) ? "" : " ";
  field.setRangeText(`${gap}${text} `, kept.length, field.selectionEnd, "end");
  close();
  field.focus();
}

async function look() {
  const text = field.value.slice(0, field.selectionStart).slice(-LONGEST_TAIL);
  if (!graphs.model || !/[\p{L}\p{N}]$/u.test(text)) return;
  fetching = new AbortController();
  const found = await get("names", { model: graphs.model, text }, fetching.signal, false).catch(() => null);
  if (found) show(found.data.filter(({ name }) => !text.endsWith(name)));
}

function close() {
  clearTimeout(timer);
  fetching?.abort();
  show([]);
}

function show(found) {
  offers = found;
  const option = ({ name, kind, words }, at) => {
    const about = html("span", { class: "tag" }, isolated(kind));
    const item = html("li", { id: `completion-${at}`, role: "option" }, isolated(name), " ", about);
    item.addEventListener("click", () => insert(name, words));
    return item;
  };
  list.replaceChildren(...offers.map(option));
  list.hidden = !offers.length;
  field.setAttribute("aria-expanded", offers.length > 0);
  activate(-1);
}

function activate(at) {
  active = at;
  [...list.children].forEach((item, own) => item.setAttribute("aria-selected", own === at));
  if (at < 0) field.removeAttribute("aria-activedescendant");
  else field.setAttribute("aria-activedescendant", list.children[at].id);
}

function onKey(event) {
  if (!offers.length || event.isComposing) return;
  if (event.key === "ArrowDown") activate((active + 1) % offers.length);
  else if (event.key === "ArrowUp") activate((active < 1 ? offers.length : active) - 1);
  else if (event.key === "Escape") close();
  else if (active >= 0 && ["Enter", "Tab"].includes(event.key)) insert(offers[active].name, offers[active].words);
  else return;
  event.preventDefault();
  event.stopImmediatePropagation();
}
