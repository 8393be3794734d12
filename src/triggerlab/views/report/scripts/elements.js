// Making elements. Strings always become text nodes, so a user's names and forms stay text.

const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);

function withAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== null && value !== undefined) element.setAttribute(name, value);
  }
  return element;
}

function fill(element, ...children) {
  const present = children.flat(Infinity).filter((child) => child || child === 0);
  const wraps = element instanceof HTMLElement;
  element.replaceChildren(
    ...present.flatMap((child) => (wraps && typeof child === "string" ? breakable(child) : child)),
  );
  return element;
}

const html = (tag, attributes = {}, ...children) =>
  fill(withAttributes(document.createElement(tag), attributes), children);
const svg = (tag, attributes = {}, ...children) =>
  fill(withAttributes(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes), children);

function drawing(width, height, attributes, ...children) {
  return svg("svg", { viewBox: `0 0 ${width} ${height}`, width, height, ...attributes }, children);
}

function legend(entries) {
  return html(
    "ul",
    { class: "legend" },
    entries.map(([mark, label]) => html("li", {}, mark, html("span", {}, label))),
  );
}

// For a legend: a short line of a kind that the style sheet names.
const lineKey = (kind) => drawing(36, 14, {}, svg("line", { class: kind, x1: 0, x2: 36, y1: 7, y2: 7 }));

const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

// The corners of a regular polygon, the first of them `turn` of a side clockwise from the top.
function polygon(sides, radius, turn = 0) {
  const angles = Array.from({ length: sides }, (_, corner) => (2 * Math.PI * (corner + turn)) / sides);
  return `M${angles.map((angle) => [radius * Math.sin(angle), -radius * Math.cos(angle)]).join("L")}Z`;
}

// A figure is drawn at the width that it has, so that its lettering is the same size on a phone.
const painters = new Map();
const resizes = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    const painter = painters.get(target);
    if (target.clientWidth && target.clientWidth !== painter.width)
      requestAnimationFrame(() => paint(target, painter.draw));
  }
});

function paint(figure, draw) {
  if (!painters.has(figure)) resizes.observe(figure);
  painters.set(figure, { draw, width: figure.clientWidth });
  const zoom = Math.max(1, parseFloat(getComputedStyle(document.documentElement).fontSize) / 17);
  fill(figure, draw(Math.max(280, figure.clientWidth / zoom)));
  for (const each of figure.querySelectorAll("svg[width]")) each.style.width = `${each.getAttribute("width") * zoom}px`;
}

// The chosen target, as a position in data.targets.
const targetListeners = [];
const onTarget = (listener) => targetListeners.push(listener);
const chooseTarget = (position) => targetListeners.forEach((listener) => listener(data.targets[position], position));
