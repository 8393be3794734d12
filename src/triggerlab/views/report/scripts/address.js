// The reader's choices, kept in the address after its #, so that they can be linked to and survive Back.

const choices = new Map();

// `read` gives the choice as text, or null if it is the one that the page opens with. `restore` takes either.
const keepInAddress = (key, read, restore) => choices.set(key, { read, restore });

const addressed = () => new URLSearchParams(location.hash.slice(1));

// `section` is the part of the page that the address opens at.
function addressOf(section = addressed().get("at")) {
  const entries = [...choices].map(([key, { read }]) => [key, read()]);
  const made = [...entries, ["at", section]].filter(([, value]) => value !== null);
  return Object.assign(new URL(location.href), { hash: new URLSearchParams(made) }).href;
}

// In the order in which they were registered, since choosing a target resets what depends on it.
function restoreChoices() {
  const wanted = addressed();
  for (const [key, { read, restore }] of choices) if (read() !== wanted.get(key)) restore(wanted.get(key));
}

function followLink(event) {
  const section = byId(event.currentTarget.getAttribute("href").slice(1));
  event.preventDefault();
  history.pushState(null, "", addressOf(section.id));
  section.scrollIntoView();
  withAttributes(section, { tabindex: -1 }).focus({ preventScroll: true });
}

function followAddress() {
  const remember = () => addressOf() === location.href || history.replaceState(null, "", addressOf());
  const goToSection = () => byId(addressed().get("at"))?.scrollIntoView();
  for (const kind of ["click", "change", "keyup"]) document.addEventListener(kind, remember);
  for (const link of document.querySelectorAll("a[href^='#']")) link.addEventListener("click", followLink);
  addEventListener("hashchange", () => (restoreChoices(), goToSection()));
  restoreChoices();
  // After Back or Reload, the browser itself returns to where the reader was.
  if (performance.getEntriesByType("navigation")[0]?.type === "navigate") goToSection();
}
