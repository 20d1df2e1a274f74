// Draws the charts that the gateway prepared. Chart.js loads with the first one.

import { h } from "./dom.js";

const drawn = new Map();

const TYPES = { line: "line", area: "line", pie: "pie" };
const typeOf = ({ form }) => TYPES[form] ?? "bar";

export function figure(stored) {
  // A chart that an earlier release left in this browser has no form.
  const chart = { form: stored.kind === "trend" ? "line" : "bar", ...stored };
  const label = `${chart.form === "area" ? "An" : "A"} ${chart.form} chart of ${chart.title}. The CSV has its figures.`;
  const canvas = h("canvas", { role: "img", "aria-label": label });
  const frame = h("div", { class: "frame" }, canvas);
  const bars = chart.labels.length * (14 + 14 * (chart.form === "stacked bar" ? 1 : chart.series.length));
  frame.style.height = `${(liesFlat(chart) ? bars + 36 : 210) + (chart.series.length > 1 ? 36 : 0)}px`;
  import("./vendor/chart.umd.min.js").then(() => draw(canvas, chart));
  const unit = ["percent", "percentage points", "count", "ratio", ""].includes(chart.unit) ? "" : ` (${chart.unit})`;
  const note = [
    chart.unfinished && "The last period is not over.",
    floorOf(chart) && "The axis does not start at zero.",
    chart.note,
  ]
    .filter(Boolean)
    .join(" ");
  return h("figure", { class: chart.kind }, h("figcaption", {}, chart.title + unit, note && h("span", {}, note)), frame);
}

/** A ranking's bars lie flat, so that there is room for their names. */
function liesFlat({ kind, form }) {
  return kind === "ranking" && ["bar", "stacked bar", "waterfall"].includes(form);
}

/** Where each of a waterfall's bars starts and ends. */
function spans(values) {
  let level = 0;
  return values.map((value, index) => (index === values.length - 1 ? [0, value] : [level, (level += value)]));
}

/** Beside the whole amount a waterfall's steps would be slivers, so its axis starts a little below them. */
function floorOf({ form, series }) {
  if (form !== "waterfall") return undefined;
  const levels = spans(series[0].values).map(([, end]) => end);
  const floor = 2 * Math.min(...levels) - Math.max(...levels);
  const step = 10 ** Math.floor(Math.log10(Math.max(...levels) - Math.min(...levels)));
  return floor > step ? Math.floor(floor / step) * step : undefined;
}

/** Frees the charts that have left the page. */
export function sweep() {
  for (const canvas of drawn.keys()) {
    if (canvas.isConnected) continue;
    Chart.getChart(canvas).destroy();
    drawn.delete(canvas);
  }
}

matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
  for (const [canvas, chart] of drawn) draw(canvas, chart);
});

function draw(canvas, chart) {
  if (!canvas.isConnected) return;
  const style = getComputedStyle(document.body);
  const colour = (name) => style.getPropertyValue(`--${name}`);
  const type = typeOf(chart);
  const isFlat = liesFlat(chart);
  const stacked = chart.form === "stacked bar";
  Object.assign(Chart.defaults, { color: colour("muted"), locale: "en", animation: false, maintainAspectRatio: false });
  Chart.defaults.font.family = style.fontFamily;

  const percent = ["percent", "percentage points"].includes(chart.unit) ? { style: "percent" } : {};
  const ticks = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 6, ...percent });
  const figures = {
    // An amount is seen against zero. A rate's movement would vanish there.
    beginAtZero: chart.form !== "line" || !["percent", "ratio"].includes(chart.unit),
    min: floorOf(chart),
    stacked,
    border: { display: false },
    grid: { color: colour("line"), drawTicks: false },
    ticks: { maxTicksLimit: 6, maxRotation: 0, padding: 8, callback: (value) => ticks.format(value) },
  };
  const names = {
    border: { color: colour("edge") },
    grid: { display: false },
    stacked,
    ticks: nameTicks(chart, colour("ink")),
  };
  const tooltip = {
    filter: (item) => item.raw !== null,
    callbacks: {
      label: ({ datasetIndex, dataIndex }) => {
        const { name, shown } = chart.series[datasetIndex];
        return ` ${name && `${name}: `}${shown[dataIndex]}`;
      },
    },
  };
  const legend = {
    display: type === "pie" || chart.series.length > 1,
    position: type === "pie" ? "right" : "top",
    align: "start",
    labels: { boxWidth: 10, boxHeight: 10 },
  };
  const axes = {
    indexAxis: isFlat ? "y" : "x",
    interaction: { mode: "index", axis: isFlat ? "y" : "x", intersect: false },
    scales: isFlat ? { x: figures, y: names } : { x: names, y: figures },
  };
  const seriesColour = (index) => colour(`series-${index}`);

  Chart.getChart(canvas)?.destroy();
  drawn.set(canvas, chart);
  new Chart(canvas, {
    type,
    data: {
      labels: chart.labels,
      datasets: chart.series.map((series, index) => {
        if (chart.form === "waterfall") return steps(series, seriesColour, colour("muted"));
        return type === "pie" ? slices(series, seriesColour) : dataset(chart, series, seriesColour(index));
      }),
    },
    options: { ...(type === "pie" ? {} : axes), plugins: { legend, tooltip } },
  });
}

/** A reader can fill in a skipped date, but not a skipped name. */
function nameTicks(chart, ink) {
  if (chart.kind === "trend") return { maxRotation: 0, autoSkipPadding: chart.form === "bar" ? 8 : 28 };
  return { autoSkip: false, color: ink, callback: fitted };
}

function slices({ values }, colourOf) {
  return { data: values, backgroundColor: values.map((_, index) => colourOf(index)), borderWidth: 0 };
}

function steps({ values }, colourOf, levelColour) {
  const isLevel = (index) => index === 0 || index === values.length - 1;
  const colours = values.map((value, index) => (isLevel(index) ? levelColour : colourOf(value < 0 ? 1 : 0)));
  return { data: spans(values), backgroundColor: colours, categoryPercentage: 0.76, minBarLength: 2 };
}

function dataset(chart, { name, values }, colour) {
  const common = { label: name, data: values, backgroundColor: colour, borderColor: colour };
  if (chart.form === "histogram") return { ...common, categoryPercentage: 1, barPercentage: 0.98 };
  if (typeOf(chart) === "bar") return { ...common, borderRadius: 3, categoryPercentage: 0.76 };
  const isAlone = (index) => values[index - 1] == null && values[index + 1] == null;
  return {
    ...common,
    ...(chart.form === "area" ? { fill: "origin", backgroundColor: `${colour}40` } : {}),
    borderWidth: 2,
    pointRadius: ({ dataIndex }) => (values.length <= 24 || isAlone(dataIndex) ? 2 : 0),
    segment: { borderDash: ({ p1DataIndex }) => (chart.unfinished && p1DataIndex === values.length - 1 ? [3, 4] : []) },
  };
}

/** A long name must leave room for its bar. The tooltip has all of it. */
function fitted(index) {
  const name = this.getLabelForValue(index);
  const room = Math.floor(this.chart.width / 16);
  return name.length > room ? `${name.slice(0, room - 1)}…` : name;
}
