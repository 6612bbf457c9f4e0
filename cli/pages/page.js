"use strict";
// Names come from the profiled program. They reach the page as text nodes only, never as markup.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const LONGEST_TEXT = 3000;
const shortNames = new Map(data.shortNames);
const shortName = (name) => shortNames.get(name) ?? name;

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/** A whole text, unless it would not fit on a screen. */
function whole(text) {
  const half = LONGEST_TEXT / 2;
  return text.length > LONGEST_TEXT ? `${text.slice(0, half)}...${text.slice(-half)}` : text;
}

function withTooltip(made, text) {
  const tooltip = byId("tooltip");
  made.addEventListener("mousemove", (event) => {
    tooltip.textContent = text();
    tooltip.hidden = false;
    const within = (at, size, room) => `${Math.max(0, at + 14 + size > room ? at - 14 - size : at + 14)}px`;
    tooltip.style.left = "0";
    tooltip.style.left = within(event.clientX, tooltip.offsetWidth, window.innerWidth);
    tooltip.style.top = within(event.clientY, tooltip.offsetHeight, window.innerHeight);
  });
  for (const type of ["mouseleave", "click"]) {
    made.addEventListener(type, () => { tooltip.hidden = true; });
  }
  return made;
}

function listingTable(titles, lines) {
  const row = ({ name, indent, cells }) => {
    const first = element("td", "name", shortName(name));
    first.style.setProperty("--indent", indent);
    const rest = titles.slice(1).map((_, i) => element("td", "", cells[i] ?? ""));
    return element("tr", "", withTooltip(first, () => whole(name)), ...rest);
  };
  const head = element("tr", "", ...titles.map((title, i) => element("th", i ? "" : "name", title)));
  const table = element("table", "", element("thead", "", head), element("tbody", "", ...lines.map(row)));
  return element("div", "scroll", table);
}
