// Keeping things in view: an answer beside the choice that asked for it, and a sign on whatever scrolls sideways.

const CLEARANCE = 12;

// On a phone, a panel lies over the foot of its figure, so the `chosen` part is scrolled out from under it.
function reveal(panel, chosen = null) {
  panel.classList.add("asked");
  panel.scrollTop = 0;
  const liesOver = getComputedStyle(panel).bottom === "0px";
  if (liesOver && chosen) {
    chosen.scrollIntoView({ block: "nearest", inline: "nearest" });
    const covered = chosen.getBoundingClientRect().bottom + CLEARANCE - (innerHeight - panel.offsetHeight);
    if (covered > 0) scrollBy(0, covered);
  }
  panel.scrollIntoView({ block: "nearest" });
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
function measureNavigation(bar) {
  const measure = () => document.documentElement.style.setProperty("--bar", `${bar.offsetHeight}px`);
  new ResizeObserver(measure).observe(bar);
  measure();
}
