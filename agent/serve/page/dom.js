/** Builds elements. A string child always becomes a text node, so no name can become markup. */

const SVG = "http://www.w3.org/2000/svg";
const DATE = /(-?\b\d{4,9}(?:-\d\d){0,2}(?:T\d\d(?::\d\d){0,2})?\b)/;

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === true) element.setAttribute(name, "");
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  element.append(...children.flat().filter((child) => child !== false && child != null));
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
