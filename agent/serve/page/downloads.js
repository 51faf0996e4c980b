/** The buttons that save a result or its evidence. The server runs the query again, so that nothing is cut. */

import { request } from "./api.js";
import { attempt, save } from "./dom.js";

const FORMATS = { csv: "CSV", xlsx: "Excel" };
const LONGEST_NAME = 60;

export function downloads({ answer, as_of, version, total }, model, part, what) {
  const { question, status, text, confidence, plan, sql, sparql } = answer;
  const canRun = version && (plan ?? sql ?? sparql) && !answer.predictions.length;
  if (total && !canRun && part === "result") return [];
  const sent = canRun ? { question, status, text, confidence, plan, sql, sparql } : answer;
  const words = question.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["result"];
  const name = [...words.join("-")].slice(0, LONGEST_NAME).join("") + (part === "evidence" ? "-evidence" : "");
  return Object.entries(FORMATS).map(([format, title]) => {
    const body = { answer: sent, format, part, model, as_of, version };
    const download = async () => save(`${name}.${format}`, await (await request("export", body)).blob());
    const attributes = { class: "download", "aria-label": `Download ${what.toLowerCase()} ${title}` };
    return attempt(`${what} ${title}`, download, attributes);
  });
}
