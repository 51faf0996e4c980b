/** The server's routes. URLs are relative, so the page works under any path prefix. */

import { askForKey, authorization } from "./key.js";

export async function listModels(signal) {
  return JSON.parse(await call("v1/models", { signal })).data.map(({ id }) => id);
}

export async function describeGraph(model, signal) {
  return JSON.parse(await call(`v1/graph?${new URLSearchParams({ model })}`, { signal }));
}

/** The answer object, with every cell of its `table` as a string. */
export async function ask(request, signal) {
  const headers = { "Content-Type": "application/json" };
  const text = await call("v1/ask", { method: "POST", headers, body: JSON.stringify(request), signal });
  const answer = JSON.parse(text);
  return answer.table ? { ...answer, table: JSON.parse(text, asSpelled).table } : answer;
}

/** Keeps the server's own digits, which JavaScript would round or respell. */
function asSpelled(_, value, context) {
  return typeof value === "number" ? (context?.source ?? String(value)) : value;
}

async function call(url, options) {
  for (;;) {
    const { response, text } = await send(url, options);
    if (response.ok) return text;
    if (response.status !== 401) throw new Error(errorMessage(response, text));
    if (!(await askForKey())) throw new Error("This server needs a key.");
  }
}

async function send(url, options) {
  try {
    const response = await fetch(url, { ...options, headers: { ...options.headers, ...authorization() } });
    return { response, text: await response.text() };
  } catch (cause) {
    throw new Error("The server could not be reached.", { cause });
  }
}

/** A proxy's error need not be JSON. */
function errorMessage(response, text) {
  const plain = `The server answered with status ${response.status}.`;
  try {
    return JSON.parse(text).error.message ?? plain;
  } catch {
    return plain;
  }
}
