/** A figure as a PNG image, painted from where the browser has laid out its shapes and words. */

import { attempt, save } from "./dom.js";

const SCALE = 2;
const MARGIN = 20;
const LINE = 22;
const LONGEST_SIDE = 16_000;

export function imageButton(figure, title) {
  return attempt("Save image", async () => save("chart.png", await picture(figure, title)), { class: "download" });
}

function picture(figure, title) {
  const box = figure.getBoundingClientRect();
  const canvas = document.createElement("canvas");
  const [pen, style] = [canvas.getContext("2d"), getComputedStyle(figure)];
  const font = (pen.font = `16px ${style.fontFamily}`);
  const lines = wrapped(pen, title.charAt(0).toUpperCase() + title.slice(1), box.width);
  const top = 1.5 * MARGIN + LINE * lines.length;
  const [width, height] = [box.width + 2 * MARGIN, top + box.height + MARGIN];
  const scale = Math.min(SCALE, LONGEST_SIDE / height);
  Object.assign(canvas, { width: scale * width, height: scale * height });
  pen.scale(scale, scale);
  pen.fillStyle = style.getPropertyValue("--surface");
  pen.fillRect(0, 0, width, height);
  pen.fillStyle = style.color;
  pen.font = font;
  lines.forEach((line, at) => pen.fillText(line, MARGIN, MARGIN + 16 + LINE * at, box.width));
  pen.translate(MARGIN - box.left, top - box.top);
  paint(pen, figure);
  return new Promise((resolve) => canvas.toBlob(resolve));
}

function wrapped(pen, text, width) {
  const lines = [];
  for (const word of text.split(" ")) {
    const longer = `${lines.at(-1)} ${word}`;
    if (lines.length && pen.measureText(longer).width <= width) lines[lines.length - 1] = longer;
    else lines.push(word);
  }
  return lines;
}

function paint(pen, element) {
  const [style, box] = [getComputedStyle(element), element.getBoundingClientRect()];
  if (style.display === "none" || element.matches(".actions button, .readout")) return;
  pen.save();
  pen.font = `${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
  if (element instanceof SVGGeometryElement) paintShape(pen, element, style);
  if (element instanceof HTMLElement) {
    pen.fillStyle = style.backgroundColor;
    pen.fillRect(box.x, box.y, box.width, box.height);
    if (style.overflow === "hidden") pen.clip(rectangle(box));
  }
  for (const child of element.childNodes) {
    pen.fillStyle = element instanceof SVGElement ? style.fill : style.color;
    if (child instanceof Element) paint(pen, child);
    else if (element instanceof SVGTextElement) paintText(pen, child.data, box);
    else paintWords(pen, child);
  }
  pen.restore();
}

function rectangle({ x, y, width, height }) {
  const path = new Path2D();
  path.rect(x, y, width, height);
  return path;
}

function outline(shape) {
  if (shape instanceof SVGRectElement) return rectangle(shape.getBBox());
  if (shape instanceof SVGPathElement) return new Path2D(shape.getAttribute("d"));
  const [x1, y1, x2, y2] = ["x1", "y1", "x2", "y2"].map((name) => shape[name].baseVal.value);
  return new Path2D(`M${x1} ${y1}L${x2} ${y2}`);
}

function paintShape(pen, shape, style) {
  const path = new Path2D();
  path.addPath(outline(shape), shape.getScreenCTM());
  Object.assign(pen, { fillStyle: style.fill, strokeStyle: style.stroke, lineWidth: parseFloat(style.strokeWidth) });
  Object.assign(pen, { lineCap: style.strokeLinecap, lineJoin: style.strokeLinejoin });
  pen.setLineDash(style.strokeDasharray.match(/[\d.]+/g)?.map(Number) ?? []);
  if (style.fill !== "none") pen.fill(path);
  if (style.stroke !== "none") pen.stroke(path);
}

/** Word by word, since a text may be wrapped. One that is itself broken goes letter by letter. */
function paintWords(pen, node, pattern = /\S+/gu, [from, to] = [0, node.length]) {
  const range = new Range();
  for (const { 0: word, index } of node.data.slice(from, to).matchAll(pattern)) {
    const place = [from + index, from + index + word.length];
    range.setStart(node, place[0]);
    range.setEnd(node, place[1]);
    const boxes = [...range.getClientRects()];
    if (boxes.length > 1 && [...word].length > 1) paintWords(pen, node, /./gu, place);
    else if (boxes.length) paintText(pen, word, boxes.at(-1));
  }
}

function paintText(pen, text, box) {
  pen.fillText(text, box.x, box.y + pen.measureText(text).fontBoundingBoxAscent);
}
