// The state diagram. A state's fate is its shape as well as its colour.

// For each of data.fates: the sides, size and turn of its polygon.
const SHAPES = [
  [6, 1.12, 0],
  [40, 1, 0],
  [4, 1.3, 0],
  [4, 1.25, 0.5],
  [8, 1.1, 0.5],
];
const MOST_ROOMY_STATES = 16;
const MOST_LABELLED_ARROWS = 26;
const NARROWEST_COLUMN = 44;
const NARROWEST_LABELLED_COLUMN = 75;

function fateShape(fate, radius) {
  const [sides, size, turn] = SHAPES[fate];
  return svg("path", { class: `shape fate-${fate}`, d: polygon(sides, size * radius, turn) });
}

function fateKey(fate) {
  return drawing(24, 24, {}, svg("g", { transform: "translate(12,12)" }, fateShape(fate, 8)));
}

// Pixels for the positions that Python chose in the unit square.
function diagramLayout(diagram, available) {
  const columns = new Map();
  for (const { at } of diagram.states) columns.set(at[0], (columns.get(at[0]) ?? 0) + 1);
  const roomy = diagram.states.length <= MOST_ROOMY_STATES;
  const width = Math.max(available, diagram.edges.length ? 0 : NARROWEST_COLUMN * columns.size);
  const radius = !roomy ? 14 : width < 450 ? 17 : 23;
  // A name goes inside its shape or else under it. If it fits neither place, the states are numbered.
  const names = diagram.states.map((state) => state.name);
  const lettering = radius > 20 ? 16 : roomy ? 13 : 11;
  const [inside, room] = [widthOfLongest(names, lettering) < 1.8 * radius, widthOfLongest(names, 13)];
  const outside = !inside && room + 10 < width / (diagram.edges.length ? 3 : columns.size);
  const padding = [Math.max(1.3 * radius + 7, outside ? room / 2 + 8 : 0), radius + (outside ? 34 : 16)];
  const rows = Math.max(...columns.values());
  const height = diagram.edges.length
    ? clamp(width * 0.76, 330, 520)
    : rows * (2 * radius + (roomy ? 50 : outside ? 30 : 14)) + 40;
  const points = diagram.states.map(({ at }) => [
    padding[0] + at[0] * (width - 2 * padding[0]),
    height - padding[1] - at[1] * (height - 2 * padding[1]),
  ]);
  const tight = !diagram.edges.length && width / columns.size < NARROWEST_LABELLED_COLUMN;
  return { width, height, radius, lettering, points, outside, roomy, tight, numbered: !inside && !outside };
}

function towards(from, to, distance) {
  const length = Math.hypot(to[0] - from[0], to[1] - from[1]) || 1;
  return from.map((value, k) => value + ((to[k] - value) * distance) / length);
}

function arrowElement(arrow, layout, bend, strength) {
  const [from, to] = arrow.ends.map((state) => layout.points[state]);
  const control = [(from[0] + to[0]) / 2 + bend * (to[1] - from[1]), (from[1] + to[1]) / 2 - bend * (to[0] - from[0])];
  const [gap, size] = [layout.radius * 1.3, layout.roomy ? 12 : 8];
  const [start, tip, neck] = [towards(from, control, gap), towards(to, control, gap), towards(to, control, gap + size)];
  const barb = [0.42 * (tip[1] - neck[1]), -0.42 * (tip[0] - neck[0])];
  // The label is off centre, clear of the crossings in a cube.
  const middle = [0, 1].map((k) => 0.49 * start[k] + 0.42 * control[k] + 0.09 * neck[k]);
  const d = `M${start}Q${control} ${neck}`;
  return svg(
    "g",
    { class: "arrow" },
    svg("path", { class: "reach", d }),
    svg("path", { class: "shaft", d, "stroke-width": (layout.roomy ? 1.2 : 0.7) + 1.6 * strength }),
    svg("path", { class: "head", d: `M${tip}L${neck.map((v, k) => v + barb[k])}L${neck.map((v, k) => v - barb[k])}Z` }),
    svg("text", { x: middle[0], y: middle[1] }, arrow.label),
  );
}

// An arrow bends to pass its reverse, or any state that stands in its way.
function bendOf(arrow, diagram, layout) {
  const [source, destination] = arrow.ends;
  const [from, to] = arrow.ends.map((state) => layout.points[state]);
  const length = Math.hypot(to[0] - from[0], to[1] - from[1]);
  const blocks = (point, state) =>
    !arrow.ends.includes(state) &&
    Math.hypot(point[0] - from[0], point[1] - from[1]) + Math.hypot(point[0] - to[0], point[1] - to[1]) < length + 1;
  if (layout.points.some(blocks)) return Math.min(0.5, (4 * layout.radius) / length);
  return diagram.arrows.some(({ ends }) => ends[0] === destination && ends[1] === source)
    ? Math.min(0.2, 34 / length)
    : 0;
}

function stateElement(state, position, layout) {
  const label = layout.outside
    ? svg("text", { class: "outside", y: layout.radius * 1.3 + (layout.roomy ? 17 : 11), "font-size": 13 }, state.name)
    : svg("text", { "font-size": layout.lettering }, layout.numbered ? position + 1 : state.name);
  return svg(
    "g",
    { class: "state", transform: `translate(${layout.points[position]})` },
    svg("title", {}, state.title),
    svg("circle", { class: "halo", r: layout.radius * 1.3 + 4 }),
    fateShape(state.fate, layout.radius),
    label,
  );
}

// Gives the `parts` to show, and the elements of the `states` and `arrows` in the diagram's order.
// `withNumber` adds to a state's name the number that it is drawn with, if it is.
function drawDiagram(diagram, available) {
  const layout = diagramLayout(diagram, available);
  const strongest = Math.max(...diagram.arrows.map((arrow) => arrow.chance));
  const arrows = diagram.arrows.map((arrow) =>
    arrowElement(arrow, layout, bendOf(arrow, diagram, layout), arrow.chance / strongest),
  );
  const states = diagram.states.map((state, k) => stateElement(state, k, layout));
  const edges = diagram.edges.map((ends) =>
    svg("path", { class: "edge", d: `M${ends.map((k) => layout.points[k]).join("L")}` }),
  );
  const crowded = arrows.length > MOST_LABELLED_ARROWS;
  const picture = drawing(
    layout.width,
    layout.height,
    {
      class: [crowded && "crowded", (crowded || layout.tight) && "unlabelled"].filter(Boolean).join(" "),
      role: "group",
      "aria-label": "State diagram",
      style: layout.width > available ? `min-width:${layout.width}px` : null,
    },
    edges,
    arrows,
    states,
  );
  const fates = [...new Set(diagram.states.map((state) => state.fate))].sort();
  const key = legend([
    ...fates.map((fate) => [fateKey(fate), data.fates[fate]]),
    ...(edges.length ? [[lineKey("edge"), "neighbours, one parameter apart"]] : []),
  ]);
  const names =
    layout.numbered &&
    html(
      "ol",
      { class: "names" },
      diagram.states.map((state) => html("li", {}, state.name)),
    );
  const frame = watchOverflow(html("div", { class: "graph scroll" }, picture));
  // One that is too wide opens on the learner, if it shows one, and otherwise on the target's end.
  requestAnimationFrame(() => {
    const learner = frame.querySelector(".state.chosen:not([role])");
    frame.scrollLeft = learner ? layout.points[states.indexOf(learner)][0] - available / 2 : layout.width;
  });
  const withNumber = (state, name) => (layout.numbered ? `${name} (state ${state + 1})` : name);
  return { parts: [frame, key, names], states, arrows, crowded, withNumber };
}

// For a chain too large to draw: a bar for each distance from the target, with a shape on each fate's part.
function drawFateBars(fateBars, width) {
  const count = fateBars.counts.length;
  const across = {
    place: (k) => (k + 0.5) / count,
    ticks: [...fateBars.counts.keys()],
    spell: String,
    title: "parameters set wrongly",
  };
  across.ticks = across.ticks.filter((k) => k % Math.ceil((count * 26) / width) === 0);
  const tallest = Math.max(...fateBars.counts.map((counts) => counts.reduce((sum, each) => sum + each)));
  const up = { ...roundedAxis(tallest, 5, asNumber, { whole: true }), title: "states" };
  const marks = (x, y) =>
    fateBars.counts.map((counts, distance) => {
      const [half, centre] = [0.42 * (x(1) - x(0)), x(distance)];
      let below = 0;
      return counts.map((states, fate) => {
        const [bottom, top] = [y(below), y((below += states))];
        return (
          states > 0 && [
            svg(
              "rect",
              {
                class: `shape fate-${fate}`,
                style: "stroke-width:0.7",
                x: centre - half,
                y: top,
                width: 2 * half,
                height: bottom - top,
              },
              svg("title", {}, `${data.fates[fate]}: ${asNumber(states)}`),
            ),
            bottom - top > 13 &&
              svg("g", { transform: `translate(${centre},${(top + bottom) / 2})` }, fateShape(fate, 4)),
          ]
        );
      });
    });
  const keys = fateBars.totals.map((total, fate) => total !== "0" && [fateKey(fate), `${data.fates[fate]} (${total})`]);
  return [
    plot(width, clamp(width * 0.6, 280, 420), across, up, marks),
    legend(keys.filter(Boolean)),
    html("p", { class: "note" }, fateBars.note),
  ];
}
