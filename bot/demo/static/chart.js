// Draws a `data_visualization` block as SVG.

import { el, svg } from "./dom.js";

const WIDTH = 520;
const PLOT_HEIGHT = 170;
const TOP = 10;
const MARGIN = 42;
const CHARACTER = 6.2;
const LINE = 13;
const TILT = 35;
const short = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const exact = new Intl.NumberFormat("en", { maximumFractionDigits: 4 });

export function drawChart(title, chart) {
  const { width, height, shapes, names } = plot(chart);
  const picture = { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": describe(title, chart) };
  return el("figure", { class: "chart", "data-testid": "chart" },
    el("figcaption", {}, title),
    svg("svg", picture, shapes),
    el("ul", { class: "legend" }, names.map((name, index) => el("li", { class: hue(index) }, name))));
}

const hue = (index) => `hue-${index}`;
const reading = ({ label, value }) => `${label}: ${exact.format(value)}`;
const tooltip = (point, name) => svg("title", {}, `${name} · `, reading(point));

function describe(title, { type, series }) {
  const readings = series.map(({ name, data }) => `${name}: ${data.map(reading).join(", ")}.`);
  return [`${title}, a ${type} chart.`, ...readings].join(" ");
}

/** Round values, from zero or below, that span all the data. */
function ticksFor(values) {
  const low = Math.min(0, ...values);
  const high = Math.max(0, ...values) || Number(low === 0);
  const rough = (high - low) / 5;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 2.5, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.floor(low / step);
  return Array.from({ length: Math.ceil(high / step) - first + 1 }, (_, i) => (first + i) * step);
}

function wrap(label, room) {
  const space = label.lastIndexOf(" ", room);
  return label.length > room && space > 0 ? [label.slice(0, space), label.slice(space + 1)] : [label];
}

function frameFor({ series, axis_config: { categories } }) {
  const ticks = ticksFor(series.flatMap(({ data }) => data.map(({ value }) => value)));
  const longest = Math.max(...categories.map((label) => label.length)) * CHARACTER;
  const room = ((WIDTH - MARGIN) / categories.length - 6) / CHARACTER;
  const lines = categories.map((label) => wrap(label, room));
  const tilted = lines.flat().some((line) => line.length > room);
  const extra = tilted ? longest * 0.5 : lines.some(({ length }) => length > 1) * LINE;
  const overhang = tilted ? categories[0].length * CHARACTER * 0.82 - WIDTH / categories.length / 2.5 : 0;
  const left = Math.max(MARGIN, overhang);
  const band = (WIDTH - left) / categories.length;
  return {
    ticks, lines, tilted, left, band,
    height: TOP + PLOT_HEIGHT + 24 + extra,
    x: (label) => left + band * (categories.indexOf(label) + 0.5),
    y: (value) => TOP + (PLOT_HEIGHT * (ticks.at(-1) - value)) / (ticks.at(-1) - ticks[0]),
  };
}

function plot(chart) {
  const frame = frameFor(chart);
  const marks = chart.series.map((one, index) =>
    svg("g", { class: hue(index) },
      chart.type === "bar" ? bars(one, index, chart.series.length, frame) : line(one, frame)));
  const names = chart.series.map(({ name }) => name);
  return { width: WIDTH, height: frame.height, shapes: [axes(chart.axis_config, frame), marks], names };
}

function axes({ categories }, { ticks, lines, tilted, left, x, y }) {
  const text = (words, place, anchor = "middle") =>
    words && svg("text", { transform: place, "text-anchor": anchor }, words);
  return [
    ticks.map((tick) => [
      svg("line", { class: tick ? "grid" : "zero", x1: left, x2: WIDTH, y1: y(tick), y2: y(tick) }),
      text(short.format(tick), `translate(${left - 8} ${y(tick) + 4})`, "end"),
    ]),
    categories.map((label, index) => {
      const place = (row) => `translate(${x(label)} ${TOP + PLOT_HEIGHT + 16 + row * LINE})`;
      if (tilted) return text(label, `${place(0)} rotate(${-TILT})`, "end");
      return lines[index].map((words, row) => text(words, place(row)));
    }),
  ];
}

function bars({ name, data }, index, count, { band, x, y }) {
  const width = Math.min(44, (band * 0.72) / count);
  return data.map((point) =>
    svg("rect", {
      x: x(point.label) + width * (index - count / 2),
      y: y(Math.max(0, point.value)),
      width: width * 0.92,
      height: Math.abs(y(point.value) - y(0)),
      rx: 2,
    }, tooltip(point, name)));
}

function line({ name, data }, { x, y }) {
  const points = data.toSorted((a, b) => x(a.label) - x(b.label));
  const path = points.map(({ label, value }) => `${x(label)},${y(value)}`).join(" ");
  return [
    svg("polyline", { points: path }),
    points.map((point) => svg("circle", { cx: x(point.label), cy: y(point.value), r: 3 }, tooltip(point, name))),
  ];
}
