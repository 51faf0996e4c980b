/** Starts the page, and loads the graph that is chosen. */

import { showAbout } from "./about.js";
import { get } from "./api.js";
import { connectChat, restart, resume, say } from "./chat.js";
import { connectCompletion, insert } from "./completion.js";
import { byId, html, problem } from "./dom.js";
import { graphs } from "./graphs.js";
import { overviewView, welcomeView } from "./overview.js";
import { panelView } from "./panel.js";
import { showSchema } from "./schema.js";
import { connectUploads } from "./upload.js";

const [chooser, versions, overview, panel, toggle] = ["model", "version", "overview", "panel", "toggle"].map(byId);

let loading = null;
let revision = null;

/** @returns {Promise<void>} Settles once it is known which graph is asked, or that the server does not say. */
async function load(name = graphs.model) {
  loading?.abort();
  loading = new AbortController();
  const { signal } = loading;
  const failed = (error) => {
    if (!signal.aborted) overview.replaceChildren(html("div", { role: "alert" }, problem(error.message, () => load())));
  };
  if (name !== graphs.model || !name) {
    overview.replaceChildren(html("p", { class: "quiet" }, "Loading the graph…"));
    panel.replaceChildren();
  }
  try {
    await graphs.list(signal);
  } catch (error) {
    return failed(error);
  }
  graphs.choose(name);
  chooser.replaceChildren(...graphs.all.map(({ id }) => html("option", { value: id }, id)));
  chooser.value = graphs.model;
  byId("chooser").hidden = graphs.all.length < 2;
  byId("add").hidden = !graphs.maxUpload;
  document.body.classList.toggle("empty", !graphs.model);
  resume();
  if (graphs.model) describe(signal).catch(failed);
  else overview.replaceChildren(welcomeView());
}

async function describe(signal) {
  const query = { model: graphs.model };
  const contents = await get("contents", query, signal);
  revision = contents.revision;
  graphs.sources = contents.sources;
  offerVersions(contents.versions);
  const graph = await get("graph", query, signal);
  const onCheck = () => showSchema([], load);
  overview.replaceChildren(overviewView(graph, { onAsk: say, onCheck }));
  panel.replaceChildren(panelView(graph, contents, { onAsk: say, onInsert: insert, onCheck, onChange: load }));
}

function offerVersions(listed) {
  const earlier = listed.slice(0, -1).reverse();
  const option = ({ version, time }) => html("option", { value: version }, `${version}, of ${time.slice(0, 10)}`);
  versions.replaceChildren(html("option", { value: "" }, "Latest"), ...earlier.map(option));
  if (!earlier.some(({ version }) => String(version) === graphs.knownAt)) graphs.useVersion();
  versions.value = graphs.knownAt ?? "";
  byId("versions").hidden = !earlier.length;
}

/** The index may be changed from elsewhere while the page is open. */
async function refresh() {
  if (!graphs.model) return;
  const now = await get(`models/${encodeURIComponent(graphs.model)}`, {}, loading.signal, false).catch(() => null);
  if (now && revision && now.revision !== revision) load();
}

function showPanel(isShown) {
  toggle.setAttribute("aria-expanded", isShown);
  document.body.classList.toggle("browsing", isShown);
  if (isShown) panel.focus({ preventScroll: true });
  // On a narrow screen the panel takes the place of the conversation.
  if (isShown && toggle.checkVisibility()) scrollTo(0, 0);
}

chooser.addEventListener("change", () => load(chooser.value));
versions.addEventListener("change", () => graphs.useVersion(versions.value));
toggle.addEventListener("click", () => showPanel(toggle.getAttribute("aria-expanded") === "false"));
byId("restart").addEventListener("click", () => {
  restart();
  byId("question").focus();
});
addEventListener("focus", refresh);
addEventListener("about", ({ detail }) => showAbout(detail));
addEventListener("browse", () => showPanel(true));
connectChat({
  onAsk: () => {
    showPanel(false);
    return graphs.model || load();
  },
  onAnswer: refresh,
});
connectCompletion();
connectUploads(load);
load();
