/** Starts the page, and loads the graph that is chosen. */

import { describeGraph, listModels } from "./api.js";
import { connectChat, restart, say, useGraph } from "./chat.js";
import { byId, html, problem } from "./dom.js";
import { overviewView } from "./overview.js";

const [chooser, overview] = ["model", "overview"].map(byId);

let loading = null;

async function load() {
  loading?.abort();
  loading = new AbortController();
  const { signal } = loading;
  overview.replaceChildren(html("p", { class: "quiet" }, "Loading the graph…"));
  try {
    if (!chooser.length) offer(await listModels(signal));
    useGraph(chooser.value);
    overview.replaceChildren(overviewView(await describeGraph(chooser.value, signal), say));
  } catch (error) {
    if (signal.aborted) return;
    overview.replaceChildren(html("div", { role: "alert" }, problem(error.message, load)));
  }
}

function offer(models) {
  chooser.replaceChildren(...models.map((name) => html("option", { value: name }, name)));
  byId("chooser").hidden = models.length < 2;
}

chooser.addEventListener("change", () => {
  restart();
  load();
});
byId("restart").addEventListener("click", () => {
  restart();
  byId("question").focus();
});
connectChat();
load();
