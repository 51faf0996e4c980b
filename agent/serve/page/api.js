/** The server's routes. URLs are relative, so the page works under any path prefix. */

import { askForKey, authorization } from "./key.js";

export async function listModels(signal) {
  return (await (await call("v1/models", { signal })).json()).data.map(({ id }) => id);
}

export async function describeGraph(model, signal) {
  return (await call(`v1/graph?${new URLSearchParams({ model })}`, { signal })).json();
}

/**
 * The answer, with every cell of its `table` as a string, and the `history` and `pick` for the next message.
 * @param {(step: string) => void} onStep Told of each step that a model takes.
 */
export async function ask(request, signal, onStep) {
  const headers = { "Content-Type": "application/json" };
  const body = JSON.stringify({ ...request, stream: true });
  for await (const line of lines(await call("v1/ask", { method: "POST", headers, body, signal }))) {
    const { step, error, answer, ...dialogue } = JSON.parse(line);
    if (error) throw new Error(error.message);
    if (step) onStep(step);
    if (answer?.table) answer.table = JSON.parse(line, asSpelled).answer.table;
    if (answer) return { answer, ...dialogue };
  }
  throw new Error("The server stopped before it had answered.");
}

async function* lines(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (;;) {
    const { done, value } = await reader.read().catch(unreachable);
    if (done) return;
    const [end, ...others] = value.split("\n");
    const pieces = [rest + end, ...others];
    rest = pieces.pop();
    yield* pieces;
  }
}

/** Keeps the server's own digits, which JavaScript would round, and writes them out as its CSV does. */
function asSpelled(_, value, context) {
  if (typeof value !== "number") return value;
  const source = context?.source ?? String(value);
  const [, sign, first, rest, exponent] = /^(-?)(\d)\.?(\d*)e([+-]\d+)$/.exec(source) ?? [];
  if (!exponent) return source.replace(/\.0$/, "");
  if (exponent < 0) return `${sign}0.${"0".repeat(-exponent - 1)}${first}${rest}`;
  const whole = rest.slice(0, Number(exponent)).padEnd(Number(exponent), "0");
  return `${sign}${first}${whole}.${rest.slice(Number(exponent))}`.replace(/\.$/, "");
}

async function call(url, options) {
  for (;;) {
    const headers = { ...options.headers, ...authorization() };
    const response = await fetch(url, { ...options, headers }).catch(unreachable);
    if (response.ok) return response;
    if (response.status !== 401) throw new Error(errorMessage(response, await response.text().catch(unreachable)));
    if (!(await askForKey())) throw new Error("This server needs a key.");
  }
}

function unreachable(cause) {
  throw new Error("The server could not be reached.", { cause });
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
