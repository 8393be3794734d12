// Axes and line charts. Series differ in dash and marker as well as in colour.

const COLOURS = ["#0072b2", "#d55e00", "#009e73", "#b07800", "#b5568f", "#3b97cc", "#6a4fb3", "#767676", "#1c2330"];
const DASHES = ["", "7 4", "2 3", "9 3 2 3"];
const MARKERS = [
  [16, 4],
  [4, 5, 0.5],
  [3, 5.5],
  [4, 5.5],
  [3, 5.5, 0.5],
];
const MARGIN = { left: 52, right: 24, top: 30, bottom: 46 };

const asPercent = (share) => `${+(100 * share).toPrecision(6)}%`;
const asNumber = (value) =>
  value.toLocaleString("en", value >= 1e5 ? { notation: "compact" } : { maximumSignificantDigits: 6 });

function roundStep(span, count) {
  const unit = 10 ** Math.floor(Math.log10(span / count));
  return unit * [1, 2, 5, 10].find((factor) => span / (unit * factor) <= count + 1e-9);
}

// An axis has `ticks`, a way to `spell` them, and `place`, which maps a value to a share of its length.
function linearAxis(end, count, spell, { start = 0, whole = false } = {}) {
  const step = Math.max(roundStep(end - start, count), whole ? 1 : 0);
  const ticks = Array.from({ length: Math.floor((end - start) / step + 1e-9) + 1 }, (_, k) => start + k * step);
  return { place: (value) => (value - start) / (end - start), ticks, spell, start, end };
}

// The same, widened to round numbers.
function roundedAxis(largest, count, spell, { start = 0, whole = false } = {}) {
  const [low, high] = largest - start > 1e-6 ? [start, largest] : [0, largest || 1];
  const step = roundStep(high - low, count);
  const options = { start: Math.floor(low / step) * step, whole };
  return linearAxis(Math.ceil(high / step - 1e-9) * step, count + 1, spell, options);
}

function logarithmicAxis(start, end, count) {
  const scaled = (value) => Math.log10(Math.max(value, 0.5));
  const [low, high] = [scaled(start), scaled(end)];
  const powers = Array.from({ length: Math.floor(high) + 1 }, (_, k) => 10 ** k).filter((power) => power >= start);
  const ticks = powers.filter((_, k) => k % Math.ceil(powers.length / count) === 0);
  const place = (value) => (high > low ? (scaled(value) - low) / (high - low) : 0.5);
  return { place, ticks: ticks.length > 1 ? ticks : [start, end], spell: asNumber };
}

// Draws the axes, and then what `marks` makes from the functions that give pixels for x and y.
function plot(width, height, across, up, marks) {
  const [left, right, top, bottom] = [MARGIN.left, width - MARGIN.right, MARGIN.top, height - MARGIN.bottom];
  const x = (value) => left + across.place(value) * (right - left);
  const y = (value) => bottom - up.place(value) * (bottom - top);
  const axes = svg(
    "g",
    { class: "axis" },
    up.ticks.map((tick) => [
      svg("line", { x1: left, x2: right, y1: y(tick), y2: y(tick), class: tick === up.ticks[0] ? "base" : null }),
      svg("text", { x: left - 8, y: y(tick) + 4, "text-anchor": "end" }, up.spell(tick)),
    ]),
    across.ticks.map((tick) =>
      svg("text", { x: x(tick), y: bottom + 20, "text-anchor": "middle" }, across.spell(tick)),
    ),
    svg("text", { x: (left + right) / 2, y: height - 5, "text-anchor": "middle" }, across.title),
    svg("text", { x: 0, y: 12 }, up.title),
  );
  return drawing(
    width,
    height,
    { role: "img", "aria-label": `${up.title} against ${across.title}` },
    axes,
    marks(x, y),
  );
}

function lookOf(line, position) {
  if (line.bold) return { colour: line.colour ?? "#1c2330", dash: "", width: 3.5 };
  return {
    colour: line.colour ?? COLOURS[position % COLOURS.length],
    dash: DASHES[position % DASHES.length],
    width: 2,
    marker: MARKERS[position % MARKERS.length],
  };
}

function stroke(look, points, marked) {
  const pen = { fill: "none", stroke: look.colour, "stroke-width": look.width, "stroke-dasharray": look.dash };
  const mark = (point) =>
    svg("path", { d: polygon(...look.marker), transform: `translate(${point})`, fill: look.colour });
  return [
    svg("path", { d: `M${points.join("L")}`, "stroke-linejoin": "round", ...pen }),
    look.marker && marked.map(mark),
  ];
}

function lineChart(chart, width, overlay = () => null) {
  const [start, end, count] = [chart.x[0], chart.x.at(-1), width < 500 ? 5 : 10];
  const across = chart.logarithmic
    ? logarithmicAxis(start, end, count)
    : linearAxis(end || 1, count, chart.shares ? asPercent : asNumber, { whole: !chart.shares });
  const highest = Math.max(...chart.lines.flatMap((line) => line.high ?? line.values));
  const up = roundedAxis(highest > 0.5 || !highest ? 1 : Math.max(highest, chart.lowestTop ?? 0.00001), 5, asPercent);
  const spacing = Math.ceil(chart.x.length / 8);
  const marks = (x, y) => {
    const through = (values) => values.map((value, k) => [x(chart.x[k]), y(value)]);
    const lines = chart.lines.map((line, position) => {
      const [look, points] = [lookOf(line, position), through(line.values)];
      const band = line.low && [...through(line.low), ...through(line.high).reverse()];
      return [
        band && svg("path", { d: `M${band.join("L")}Z`, fill: look.colour, opacity: 0.14 }),
        stroke(
          look,
          points,
          points.filter((_, k) => k % spacing === (2 * position) % spacing),
        ),
      ];
    });
    return [lines, overlay(x, y)];
  };
  const key = (line, position) =>
    drawing(
      36,
      14,
      {},
      stroke(
        lookOf(line, position),
        [
          [0, 7],
          [36, 7],
        ],
        [[18, 7]],
      ),
    );
  return [
    plot(width, clamp(width * 0.5, 260, 380), { ...across, title: chart.across }, { ...up, title: chart.up }, marks),
    legend([...chart.lines.map((line, position) => [key(line, position), line.label]), ...(chart.keys ?? [])]),
  ];
}
