// Added to a report by page_test.cpp: what a user can do and see, for a test's own few lines.
const all = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((found) => found.textContent);
const names = () => texts("#rows td.name");
const frames = (kind = "") => all(`.frame${kind}`).map((found) => found.ariaLabel);
const frameNamed = (name) => all(".frame").find((found) => found.ariaLabel === name);
const sortBy = (title) => all("th button").find((found) => found.textContent === title).click();

/** Where an element is drawn, in percent of its parent's width. */
function extent(found) {
  const own = found.getBoundingClientRect();
  const whole = found.parentElement.getBoundingClientRect();
  return [own.left, own.right].map((x) => Math.round((100 * (x - whole.left)) / whole.width));
}

function search(text) {
  const box = document.getElementById("search");
  box.value = text;
  box.dispatchEvent(new Event("input"));
}

function hover(found) {
  found.dispatchEvent(new MouseEvent("mousemove"));
  return document.getElementById("tooltip").textContent;
}

/** Hands a value to the test, as one line. */
function see(value) {
  const bytes = new TextEncoder().encode(JSON.stringify(value));
  const hex = [...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join("");
  document.body.dataset.seen = `${document.body.dataset.seen ?? ""}${hex}0a`;
}
