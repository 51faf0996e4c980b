/** Builds elements. A string child always becomes a text node, so no name can become markup. */

const SVG = "http://www.w3.org/2000/svg";
const DATE = /(-?\b\d{4,9}(?:-\d\d){0,2}(?:T\d\d(?::\d\d){0,2})?\b)/;

const RELEASE_MS = 60_000;

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === true) element.setAttribute(name, "");
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter((child) => child !== false && child != null));
  return element;
}

/** Attributes and children that are false or null are left out. */
export function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS(SVG, tag), attributes, children);
}

export function byId(id) {
  return document.getElementById(id);
}

/** Text in any script, kept from reordering what stands around it. */
export function isolated(text) {
  return html("bdi", { dir: "auto" }, text);
}

/** English whose dates are neither broken at a hyphen nor reordered by a right-to-left name. */
export function prose(text) {
  const date = (part) => html("bdi", { class: "time", dir: "ltr" }, part);
  return text.split(DATE).map((part, at) => (at % 2 ? date(part) : part));
}

export function button(content, onClick, attributes = {}) {
  const element = html("button", { type: "button", ...attributes }, content);
  element.addEventListener("click", onClick);
  return element;
}

/** A part that opens and closes. `build` runs when it first opens. */
export function folded(title, build, attributes = {}) {
  const details = html("details", attributes, html("summary", {}, title));
  const complete = () => details.append(html("div", {}, build()));
  if (details.open) complete();
  else details.addEventListener("toggle", complete, { once: true });
  return details;
}

/** A button for work that may fail. What went wrong, or the text that `work` gives, appears after it. */
export function attempt(content, work, attributes = {}) {
  const said = html("span", { class: "said", "aria-live": "polite" });
  const element = button(
    content,
    async () => {
      if (element.ariaBusy) return;
      element.ariaBusy = "true";
      said.replaceChildren();
      const failed = (error) => html("span", { class: "problem" }, error.message);
      said.replaceChildren((await work().catch(failed)) ?? "");
      element.ariaBusy = null;
    },
    attributes,
  );
  return [element, said];
}

/** @param {object | string[][]} options Each value with its text. */
export function choice(options, value, onChange, label = null) {
  const pairs = Array.isArray(options) ? options : Object.entries(options);
  const select = html(
    "select",
    { "aria-label": label },
    pairs.map(([own, text]) => html("option", { value: own }, text)),
  );
  select.value = value;
  select.addEventListener("change", () => onChange(select.value));
  return select;
}

export function labelled(text, control) {
  control.ariaLabel = text;
  return html("label", {}, html("span", { class: "quiet" }, text), control);
}

/** Tells the page as a whole. main.js listens. */
export function emit(type, detail) {
  dispatchEvent(new CustomEvent(type, { detail }));
}

/** A name, which shows its timeline and neighbours. An amount or a time is only text. */
export function named(name) {
  if (!/\p{L}/u.test(name.replace(/\dT\d/, ""))) return isolated(name);
  return button(isolated(name), () => emit("about", name), { class: "link name" });
}

/** A progress bar with a line of text. Its `report` takes a stage, the work done and the work in all. */
export function waiting(text) {
  const [meter, words] = [html("progress", { "aria-label": "Working" }), html("span", { "aria-live": "polite" }, text)];
  const report = (stage, done, total) => {
    if (words.textContent !== `${stage}…`) words.textContent = `${stage}…`;
    if (total > 1) meter.value = done / total;
    else meter.removeAttribute("value");
  };
  return Object.assign(html("p", { class: "waiting quiet" }, meter, words), { report });
}

export function save(name, blob) {
  const url = URL.createObjectURL(blob);
  html("a", { href: url, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(url), RELEASE_MS);
}

export function problem(message, onRetry) {
  return html(
    "div",
    { class: "failure" },
    html("p", { class: "problem", dir: "auto" }, message),
    button("Try again", onRetry),
  );
}

export function percent(share) {
  return `${(100 * share).toFixed(3)}%`;
}
