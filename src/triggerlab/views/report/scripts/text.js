// Text: where long names may break, how wide they are, and the commands that messages mention.

// A ranking or a setting has no spaces. One that is wider than a whole line breaks between its constraints or values.
// An option such as --target is kept whole in the same way.
const LONG_NAME = /((?<!\S)\S*(?:>>|--\w|,[^\s\d])\S*)/;
const NAME_BREAKS = /(?<=>>|,(?=[^\s\d]))/;
const QUOTED_COMMAND = /`([a-z]+(?: [^`]*)?)`/;

function longName(name) {
  const span = Object.assign(document.createElement("span"), { className: "name" });
  span.append(...name.split(NAME_BREAKS).flatMap((piece, k) => (k ? [document.createElement("wbr"), piece] : piece)));
  return span;
}

const breakable = (text) => text.split(LONG_NAME).map((piece, k) => (k % 2 ? longName(piece) : piece));

// Messages are written for a terminal, where a command stands in backticks.
const withCommands = (message) =>
  message.split(QUOTED_COMMAND).map((piece, k) => (k % 2 ? html("code", {}, piece) : piece));

// Gives the text that Python wrote the same treatment as the text that scripts add.
function typeset(root) {
  for (const element of root.querySelectorAll("p, td, th, dt, dd, code")) {
    const isMessage = element.matches(".omission, .note");
    const children = [...element.childNodes].map((node) => (node instanceof Text ? node.data : node));
    fill(
      element,
      children.map((child) => (isMessage && typeof child === "string" ? withCommands(child) : child)),
    );
  }
}

const ruler = document.createElement("canvas").getContext("2d");

// In pixels, for bold lettering of this size.
function widthOfLongest(texts, size) {
  ruler.font = `600 ${size}px ${getComputedStyle(document.body).fontFamily}`;
  return Math.max(...texts.map((text) => ruler.measureText(text).width));
}
