// Keeping things in view: an answer beside the choice that asked for it, and a sign on whatever scrolls sideways.

const CLEARANCE = 12;

// On a phone, a panel that has been asked something lies over the foot of its figure.
const liesOver = (panel) => getComputedStyle(panel).bottom === "0px";

// Scrolls as little as will bring an element out from under the navigation bar, and from under its figure's panel.
function uncover(element) {
  const panel = element.closest(".columns > figure")?.parentNode.querySelector(".panel");
  const top = document.querySelector("nav").offsetHeight + CLEARANCE;
  const bottom = innerHeight - (panel && liesOver(panel) ? panel.offsetHeight : 0) - CLEARANCE;
  const box = element.getBoundingClientRect();
  // The scrolls that would line up its top and its bottom. Any between them shows as much of it as can be shown.
  const [least, most] = [box.top - top, box.bottom - bottom].sort((a, b) => a - b);
  scrollBy(0, clamp(0, least, most));
}

function reveal(panel, chosen = null) {
  panel.classList.add("asked");
  panel.scrollTop = 0;
  if (chosen && liesOver(panel)) {
    chosen.scrollIntoView({ block: "nearest", inline: "nearest" });
    uncover(chosen);
  }
  panel.scrollIntoView({ block: "nearest" });
}

// The browser brings the focus into the window, but does not know what lies over it there.
function keepFocusInView() {
  const uncoverFocus = () => document.activeElement.closest("main") && uncover(document.activeElement);
  addEventListener("keydown", (event) => event.key === "Tab" && requestAnimationFrame(uncoverFocus));
}

// The style sheet puts the sign on a `.scroll` that `overflows`. A table's width can change while its frame's stays.
const overflowWatcher = new ResizeObserver((entries) => {
  for (const frame of entries.map(({ target }) => target.closest(".scroll")).filter(Boolean))
    requestAnimationFrame(() => frame.classList.toggle("overflows", frame.scrollWidth > frame.clientWidth + 1));
});

function watchOverflow(frame) {
  for (const element of [frame, frame.firstElementChild]) overflowWatcher.observe(element);
  return frame;
}

const scrolling = (label, child) =>
  watchOverflow(html("div", { class: "scroll", tabindex: 0, role: "group", "aria-label": label }, child));

// The bar grows when its links wrap, and what sticks or scrolls beneath it must know by how much.
function measureBar() {
  document.documentElement.style.setProperty("--bar", `${document.querySelector("nav").offsetHeight}px`);
}
