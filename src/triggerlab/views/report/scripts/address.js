// The reader's choices, kept in the address after its #, so that they can be linked to and survive Back.

const choices = new Map();

// `read` gives the choice as text, or null if it is the one that the page opens with. `restore` takes either,
// and says whether the page has what was asked for.
const keepInAddress = (key, read, restore) => choices.set(key, { read, restore });

const ownNames = new Map(data.aliases);
const ownNamesInAnyCase = new Map(data.aliases.map(([alias, name]) => [alias.toLowerCase(), name]));
const ownName = (name) => ownNames.get(name) ?? ownNamesInAnyCase.get(name.toLowerCase()) ?? name;

// The position among `names` of the grammar that the address means, by any of its names and in any case; or -1.
function positionOfGrammar(names, typed) {
  if (typed === null || names.includes(typed)) return names.indexOf(typed);
  const [owns, wanted] = [names.map(ownName), ownName(typed)];
  if (owns.includes(wanted)) return owns.indexOf(wanted);
  return owns.findIndex((own) => own.toLowerCase() === wanted.toLowerCase());
}

const addressed = () => new URLSearchParams(location.hash.slice(1));

// `section` is the part of the page that the address opens at.
function addressOf(section = addressed().get("at")) {
  const entries = [...choices].map(([key, { read }]) => [key, read()]);
  const made = [...entries, ["at", section]].filter(([, value]) => value !== null);
  return Object.assign(new URL(location.href), { hash: new URLSearchParams(made) }).href;
}

// In the order in which they were registered, since choosing a target resets what depends on it.
function restoreChoices() {
  const [wanted, missing] = [addressed(), []];
  for (const [key, { read, restore }] of choices) {
    const value = wanted.get(key);
    const isFound = read() === value || restore(value);
    if (!isFound && value !== null) missing.push(`${key}=${value}`);
  }
  const notice = `The address asks for ${missing.join(" and ")}, which this page does not have.`;
  fill(byId("address-notice"), missing.length > 0 && notice);
  measureBar();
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
  for (const kind of ["click", "change"]) document.addEventListener(kind, () => fill(byId("address-notice")));
  for (const link of document.querySelectorAll("a[href^='#']")) link.addEventListener("click", followLink);
  addEventListener("hashchange", () => (restoreChoices(), goToSection()));
  restoreChoices();
  // After Back or Reload, the browser itself returns to where the reader was.
  if (performance.getEntriesByType("navigation")[0]?.type === "navigate") goToSection();
}
