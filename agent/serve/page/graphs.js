/** The graphs that are served, and which one and which version of it are being asked. */

import { get } from "./api.js";
import { keep, recall } from "./store.js";

export const graphs = {
  /** @type {{id: string, writable: boolean}[]} */
  all: [],
  /** Null unless the server has a library. */
  maxUpload: null,
  /** @type {string | undefined} */
  model: undefined,
  /** @type {string | undefined} A version's number. Without one, the latest is asked. */
  knownAt: undefined,
  /** The names of the files that the chosen graph was read from. */
  sources: [],

  get writable() {
    return this.all.some(({ id, writable }) => id === this.model && writable);
  },

  async list(signal) {
    ({ data: this.all, max_upload_bytes: this.maxUpload } = await get("graphs", {}, signal));
  },

  /** Falls back on the graph that was chosen before a reload, and then on the first. */
  choose(name) {
    const before = recall("graph");
    this.model = [name, before?.model, this.all[0]?.id].find((own) => this.all.some(({ id }) => id === own));
    this.useVersion(this.model === before?.model ? before?.knownAt : undefined);
  },

  useVersion(number) {
    this.knownAt = number || undefined;
    keep("graph", { model: this.model, knownAt: this.knownAt });
  },
};
