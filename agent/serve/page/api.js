/** The server's routes. URLs are relative, so the page works under any path prefix. */

import { askForKey, authorization } from "./key.js";

/** With `mayAsk` false, a refused key is an error, for a request that the user did not make. */
export async function get(route, query, signal, mayAsk = true) {
  const given = new URLSearchParams(Object.entries(query).filter(([, value]) => value !== undefined));
  return (await call(`v1/${route}?${given}`, { signal }, mayAsk)).json();
}

export function request(route, body, signal) {
  const headers = { "Content-Type": "application/json" };
  return call(`v1/${route}`, { method: "POST", headers, body: JSON.stringify(body), signal });
}

export async function post(route, body) {
  return (await request(route, body)).json();
}

/** Builds or syncs a graph. Only XMLHttpRequest tells how much of the body has been sent. */
export async function putGraph(name, files, fields, signal, onProgress) {
  const [form, sending] = [new FormData(), new XMLHttpRequest()];
  for (const [field, value] of Object.entries({ ...fields, stream: true })) form.append(field, value);
  for (const file of files) form.append("files", file);
  signal.throwIfAborted();
  signal.addEventListener("abort", () => sending.abort());
  sending.open("PUT", `v1/graphs/${encodeURIComponent(name)}`);
  for (const header of Object.entries(authorization())) sending.setRequestHeader(...header);
  const said = () =>
    sending.status === 200
      ? sending.responseText
          .split("\n")
          .slice(0, -1)
          .map((line) => JSON.parse(line))
      : [];
  sending.upload.onprogress = ({ loaded, total }) =>
    onProgress(loaded < total ? "Sending" : "Starting", loaded, total * (loaded < total));
  sending.onprogress = () => {
    const { stage, done, total } = said().findLast((line) => line.stage) ?? {};
    if (stage) onProgress(stage, done, total);
  };
  await new Promise((resolve) => {
    sending.onloadend = resolve;
    sending.send(form);
  });
  if (sending.status === 401 && (await askForKey())) return putGraph(name, files, fields, signal, onProgress);
  if (sending.status && sending.status !== 200) throw new Error(errorMessage(sending, sending.responseText));
  const { result, error } = said().at(-1) ?? {};
  if (result) return result;
  throw new Error(error?.message ?? "The connection was cut, or a file changed while it was sent.");
}

/**
 * The answer, with every cell of its `table` as a string, and the `history` and `pick` for the next message.
 * @param {(step: string) => void} onStep Told of each step that a model takes.
 */
export async function ask(question, signal, onStep) {
  for await (const line of lines(await request("ask", { ...question, stream: true }, signal))) {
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

async function call(url, options, mayAsk = true) {
  for (;;) {
    const headers = { ...options.headers, ...authorization() };
    const response = await fetch(url, { ...options, headers }).catch(unreachable);
    if (response.ok) return response;
    if (response.status !== 401) throw new Error(errorMessage(response, await response.text().catch(unreachable)));
    if (!mayAsk || !(await askForKey())) throw new Error("This server needs a key.");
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
