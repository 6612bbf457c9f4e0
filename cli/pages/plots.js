// The page of `scaling` and `survey`: one of several plots, and tables. It follows page.js.

const AREA = { left: 80, right: 860, top: 16, bottom: 310 };

function shape(tag, attributes, ...children) {
  const made = document.createElementNS(byId("plot").namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** Maps a value to its place. The first and the last tick are the ends of the axis. */
function axis({ ticks, logarithmic }, from, to) {
  const level = logarithmic ? Math.log : (value) => value;
  const [low, high] = [ticks[0].at, ticks.at(-1).at].map(level);
  return (value) => from + (to - from) * (high > low ? (level(value) - low) / (high - low) : 0.5);
}

function drawPlot({ x, y, series }) {
  const across = axis(x, AREA.left, AREA.right);
  const up = axis(y, AREA.bottom, AREA.top);
  const label = (text, left, top, anchor) => shape("text", { x: left, y: top, "text-anchor": anchor }, text);
  const grid = [
    ...y.ticks.flatMap(({ at, text }) => [
      shape("line", { class: "grid", x1: AREA.left, x2: AREA.right, y1: up(at), y2: up(at) }),
      label(text, AREA.left - 8, up(at) + 4, "end")]),
    ...x.ticks.map(({ at, text }) => label(text, across(at), AREA.bottom + 20, "middle")),
    label(x.title, (AREA.left + AREA.right) / 2, AREA.bottom + 42, "middle"),
  ];
  const coloured = (made, { ideal }, i) => {
    made.style.setProperty("--colour", ideal ? "var(--faint)" : `hsl(${(210 + i * 137.5) % 360} 65% 48%)`);
    return made;
  };
  const curves = series.map((one, i) => {
    const places = one.points.map((point) => `${across(point.x)},${up(point.y)}`);
    const marks = one.ideal ? [] : one.points.flatMap((point) => [
      shape("line", { x1: across(point.x), x2: across(point.x), y1: up(point.low), y2: up(point.high) }),
      withTooltip(shape("circle", { cx: across(point.x), cy: up(point.y), r: 4 }), () => point.text)]);
    const line = shape("polyline", { points: places.join(" ") });
    return coloured(shape("g", { class: one.ideal ? "curve ideal" : "curve" }, line, ...marks), one, i);
  });
  byId("plot").replaceChildren(...grid, ...curves);
  byId("series").replaceChildren(...series.map((one, i) =>
    element("li", "", coloured(element("span", "swatch"), one, i), one.name)));
}

byId("title").textContent = whole(data.title);
byId("diagnosis").textContent = data.conclusion;
byId("legend").append(...data.notes.map((note) => element("li", "", note)));
for (const { titles, lines } of data.listings) {
  if (lines.length > 0) byId("listings").append(element("section", "listing", listingTable(titles, lines)));
}
byId("plot-section").hidden = data.plots.length === 0;
byId("choice").append(...data.plots.map((plot) => element("option", "", plot.title)));
byId("choice").addEventListener("change", () => drawPlot(data.plots[byId("choice").selectedIndex]));
if (data.plots.length > 0) drawPlot(data.plots[0]);
