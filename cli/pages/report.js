// The page of `report`. It follows page.js.

const hasRanks = data.ranks.length > 1;
const hasDevice = data.timelines.length > 1;
const ROWS_AT_ONCE = 200;
const THINNEST_FRAME = 0.001;
const THINNEST_LABEL = 0.025;

const view = { query: "", zoom: data.root, sort: "Time", descending: true, rows: ROWS_AT_ONCE };

const percent = (fraction) => `${100 * fraction}%`;

/** Stretches `made` between two fractions of its parent's width. */
function span(made, from, to) {
  made.style.left = percent(from);
  made.style.width = percent(to - from);
  return made;
}

// ---- The tree ----

/** Gives each node its parent and the names of its regions, and returns the kernels. */
function linkTree(region, path = [], leaves = []) {
  for (const node of region.children) {
    node.parent = region;
    node.path = path;
    if (node.children) linkTree(node, [...path, node.name], leaves);
    else if (node.type === "kernel") leaves.push(node);
  }
  return leaves;
}

const leaves = linkTree(data.root);

// The golden angle keeps the longest kernels' hues far apart.
const hues = new Map(data.kernels.map((kernel, i) => [kernel.name, (28 + i * 137.5) % 360]));

function coloured(made, kernel) {
  made.style.setProperty("--hue", hues.get(kernel.name) ?? 210);
  return made;
}

function matches(node) {
  return [node.name, shortName(node.name), ...(node.path ?? [])].some((name) => name.toLowerCase().includes(view.query));
}

// ---- The tooltip ----

const count = (number) => number.toLocaleString("en");

/** The node's time on each timeline, or its own time where it is not a part of the tree. */
function describeTime(node) {
  const total = data.whole ? "wall time" : "kernel time";
  const line = (start, { time, share }) =>
    (time === "-" ? `${start}Never timed` : `${start}${time}, ${share} of ${total}`);
  const inTree = node.parent || node === data.root;
  if (!node.device) return [line("", inTree && node.type !== "kernel" ? node.tree : node.text)];
  return [inTree && line("Host: ", node.tree), line("Device: ", node.device)];
}

function describe(node) {
  const counted = data.whole && node.type !== "kernel" && node.parent ? "Calls" : "Launches";
  return [
    whole(node.name),
    node.kind,
    node.source,
    ...describeTime(node),
    node.bounds && `95% interval: ${node.bounds.text}`,
    node.launches && `${counted}: ${count(node.launches)}${node.samples ? `, samples: ${count(node.samples)}` : ""}`,
    node.spread?.text,
  ].filter(Boolean).join("\n");
}

// ---- The wall time ----

function ofPart(made, part) {
  made.dataset.part = part.key;
  return made;
}

function drawTimelines() {
  byId("wall-section").hidden = !data.whole;
  byId("wall-hint").textContent = `${data.root.text.time}${hasRanks ? ", summed over ranks" : ""}`;
  const text = (part) => `${part.label} ${part.time}, ${part.share}`;
  for (const { name, parts } of data.timelines) {
    const bars = parts.map((part) => {
      const made = ofPart(element("div"), part);
      made.style.width = percent(Math.min(part.width, 1));
      return withTooltip(made, () => text(part));
    });
    const keys = parts.map((part) => element("li", "", ofPart(element("span", "swatch"), part), text(part)));
    byId("timelines").append(element("div", "timeline",
      element("span", "", name), element("div", "parts", ...bars), element("ul", "keys", ...keys)));
  }
}

// ---- The history ----

/** One row of the chart: a label, a column for each window, and the top of its scale. */
function historyRow(className, { name, label: text = name, unit }, columns, scale = "") {
  const label = element("div", "label", element("div", "", text), element("div", "hint", unit));
  return element("div", `series ${className}`, withTooltip(label, () => whole(name)),
    element("div", "windows", ...columns), element("span", "hint", scale));
}

const alongRun = (seconds) => seconds / data.history.windows.at(-1).end;

function windowColumn(index, lines, ...bars) {
  const { start, end, name } = data.history.windows[index];
  const made = span(element("div", "window", ...bars), alongRun(start), alongRun(end));
  return withTooltip(made, () => [name, ...lines].filter(Boolean).join("\n"));
}

function raised(made, fraction) {
  made.style.height = percent(Math.min(fraction, 1));
  return made;
}

function breakdownRow() {
  const columns = data.history.windows.map(({ parts }, i) => windowColumn(i,
    parts.map((part) => `${part.label} ${part.share}`),
    ...parts.map((part) => raised(ofPart(element("div"), part), part.height))));
  return historyRow("stacked", { name: "Wall time", unit: "share of each part" }, columns, "100%");
}

function seriesRow(series) {
  // One extreme window, such as a warm-up, must not squeeze all the others.
  const [highest, second] = series.bars.filter((bar) => bar.value > 0).sort((a, b) => b.value - a.value);
  const top = second && highest.value > 5 * second.value ? second : highest;
  const columns = series.bars.map((bar, i) => {
    const value = raised(element("div", "value"), bar.value ? bar.value / top.value : 0);
    value.classList.toggle("rough", Boolean(bar.rough));
    value.classList.toggle("clipped", bar.value > top?.value);
    const made = windowColumn(i, [series.label ?? series.name, bar.value && bar.text, bar.detail], value);
    made.classList.toggle("unknown", bar.value === null);
    return made;
  });
  const marks = (series.changes ?? []).map((at) => span(element("div", "change"), alongRun(at), alongRun(at)));
  const row = historyRow(`of-${series.type}`, series, [...columns, ...marks], top?.text);
  row.classList.toggle("dim", series.type !== "rate" && !matches(series));
  return coloured(row, series);
}

function drawHistory() {
  byId("history-section").hidden = !data.history;
  if (!data.history) return;
  const ticks = data.history.ticks.map(({ at, text }) => {
    const made = element("span", "", text);
    made.style.left = percent(alongRun(at));
    return made;
  });
  byId("history").replaceChildren(breakdownRow(), ...data.history.series.map(seriesRow),
    element("div", "series", element("div", "ticks hint", ...ticks)));
}

// ---- The icicle ----

/** The node's width and time on the timeline that the icicle shows. */
const drawn = (node) => (byId("device").checked ? node.device ?? { width: 0, time: "-" } : node.tree);

function frame(node, depth, from, to) {
  const label = to - from < THINNEST_LABEL ? "" : `${shortName(node.name)} \u00b7 ${drawn(node).time}`;
  const made = span(element(node.children ? "button" : "div", `frame ${node.type}`, label), from, to);
  made.style.setProperty("--depth", depth);
  if (node.part) made.dataset.part = node.part;
  made.setAttribute("aria-label", shortName(node.name));
  made.classList.toggle("dim", !matches(node));
  if (node.children) {
    made.addEventListener("click", () => { view.zoom = node; drawIcicle(); });
  } else if (node.type === "kernel") {
    coloured(made, node);
  }
  return withTooltip(made, () => describe(node));
}

/** Draws a node and all below it, and returns the number of levels reached. */
function drawBranch(node, depth, from, to) {
  byId("icicle").append(frame(node, depth, from, to));
  let levels = depth + 1;
  let left = from;
  for (const child of node.children ?? []) {
    const width = drawn(node).width ? ((to - from) * drawn(child).width) / drawn(node).width : 0;
    if (width < THINNEST_FRAME) continue;
    levels = Math.max(levels, drawBranch(child, depth + 1, left, left + width));
    left += width;
  }
  return levels;
}

function drawIcicle() {
  const icicle = byId("icicle");
  const measure = byId("device").checked ? "device time" : data.whole ? "wall time on the host" : "kernel time";
  byId("width-hint").textContent = `Width is ${measure}.`;
  const above = [];
  for (let node = view.zoom.parent; node; node = node.parent) above.unshift(node);
  icicle.replaceChildren(...above.map((node, depth) => frame(node, depth, 0, 1)));
  for (const made of icicle.children) made.classList.add("above");
  icicle.style.setProperty("--levels", drawBranch(view.zoom, above.length, 0, 1));
}

// ---- The ranks ----

function drawRanks() {
  byId("rank-section").hidden = !hasRanks;
  const longest = data.ranks.reduce((a, b) => (b.max > a.max ? b : a));
  const hasMpi = "wall" in longest;
  const top = Math.max(...data.ranks.map((bar) => bar.wall ?? bar.max));
  const column = (className, seconds) => raised(element("div", className), seconds / top);
  for (const bar of data.ranks) {
    const made = element("div", "rank", column("mpi", bar.wall ?? 0), column("most", bar.max), column("least", bar.min));
    const text = hasMpi ? `Work: ${bar.text}\nMPI: ${bar.mpi}` : bar.text;
    byId("ranks").append(withTooltip(made, () => `Rank ${bar.ranks}\n${text}`));
  }
  byId("rank-title").textContent = hasMpi ? "Work and MPI by rank" : "Kernel time by rank";
  byId("rank-scale").textContent = hasMpi
    ? `Work is below, MPI above. Most work: ${longest.most}, rank ${longest.busiest}`
    : `Most: ${longest.text}, rank ${longest.ranks}`;
  byId("first-rank").textContent = `rank ${data.ranks[0].ranks}`;
  byId("last-rank").textContent = `rank ${data.ranks[data.ranks.length - 1].ranks}`;
}

// ---- The tables other than that of the kernels ----

function drawListings() {
  for (const [id, { titles, lines }] of Object.entries(data.listings)) {
    const found = lines.filter(matches);
    byId(id).hidden = found.length === 0;
    byId(id).replaceChildren(byId(id).firstChild, listingTable(titles, found));
  }
}

// ---- The table of kernels ----

function nameCell(node) {
  if (node.children) return node.name;
  const path = node.path ? element("span", "path", node.path.map(shortName).join(" / ")) : "";
  return element("span", "", coloured(element("span", "swatch"), node), shortName(node.name), path);
}

function timePlot(node, scale) {
  const track = element("div", "track");
  if (node.children || !node.seconds) return track;
  track.append(span(element("div", "bar"), 0, node.seconds / scale));
  if (node.bounds) {
    const high = node.bounds.high / scale;
    const bar = element("div", high > 1 ? "error cut" : "error");
    track.append(span(bar, node.bounds.low / scale, Math.min(high, 1)));
  }
  return track;
}

/** From the least to the most that a rank spent, on an axis from 0 to the most. */
function spreadPlot({ spread }) {
  if (!spread?.max) return "";
  const mean = spread.mean / spread.max;
  return element("div", "track", element("div", "whole"),
    span(element("div", "range"), spread.min / spread.max, 1), span(element("div", "mean"), mean, mean));
}

const seconds = (node) => node.seconds;
const imbalance = (node) => node.spread?.imbalance;
const relativeError = ({ bounds, seconds }) => bounds && (bounds.high - bounds.low) / seconds;
const perLaunch = (node) => node.perLaunch;

const columns = [
  { title: "Kernel", className: "name", key: (node) => shortName(node.name).toLowerCase(), cell: nameCell },
  { title: "Time", key: seconds, cell: (node) => node.text.time },
  ...(data.totals.length > 1 ? [
    { title: "Runs on", key: (node) => Boolean(node.device), cell: (node) => (node.device ? "device" : "host") },
  ] : []),
  { title: "Share", key: seconds, cell: (node) => node.text.share },
  { title: "Time with error bar", className: "plot", key: seconds, cell: timePlot },
  { title: "95% interval", key: relativeError, cell: (node) => node.text.interval },
  { title: "Launches", key: (node) => node.launches, cell: (node) => count(node.launches) },
  { title: "Per launch", key: perLaunch, cell: (node) => node.text.perLaunch },
  ...(hasRanks ? [
    { title: "Imbalance", key: imbalance, cell: (node) => node.text.imbalance },
    { title: "Ranks: least, mean, most", className: "plot", key: imbalance, cell: spreadPlot },
  ] : []),
  ...(data.kernels.some((node) => node.source) ? [
    { title: "Source", key: (node) => node.source, cell: (node) => node.source ?? "" },
  ] : []),
];

/** What is unknown comes last in either direction. */
function sorted(nodes) {
  const { key } = columns.find((column) => column.title === view.sort);
  const unknown = (value) => value === null || value === undefined || Number.isNaN(value);
  return nodes.map((node) => [key(node), node]).sort(([a], [b]) => {
    if (unknown(a) || unknown(b)) return unknown(a) - unknown(b);
    return ((a > b) - (a < b)) * (view.descending ? -1 : 1);
  }).map(([, node]) => node);
}

function titleCell({ title, className }) {
  const button = element("button", "", title);
  const made = element("th", className, button);
  button.addEventListener("click", () => {
    view.descending = view.sort === title ? !view.descending : className !== "name";
    view.sort = title;
    drawTable();
  });
  return made;
}

function tableRow(node, scale) {
  const cells = columns.map(({ className, cell }) => element("td", className, cell(node, scale)));
  return withTooltip(element("tr", "", ...cells), () => describe(node));
}

function drawTable() {
  const all = byId("split").checked ? leaves : data.kernels;
  const found = sorted(all.filter(matches));
  const shown = found.slice(0, view.rows);
  // One wild upper bound must not squeeze all the bars.
  const reach = (node) => Math.min(node.bounds?.high ?? node.seconds, 1.5 * node.seconds);
  const scale = found.reduce((most, node) => Math.max(most, reach(node)), 0);
  byId("rows").replaceChildren(...shown.map((node) => tableRow(node, scale)));
  byId("more").hidden = shown.length === found.length;
  byId("more").textContent = `Show more (${found.length - shown.length} left)`;
  byId("matches").textContent = view.query ? `${found.length} of ${all.length} rows` : "";
  columns.forEach(({ title }, i) => {
    const cell = byId("titles").children[i];
    if (title === view.sort) cell.setAttribute("aria-sort", view.descending ? "descending" : "ascending");
    else cell.removeAttribute("aria-sort");
  });
}

// ---- Advice ----

function drawAdvice() {
  const { changes, notes, minor } = data.advice;
  if (minor) byId("advice-title").textContent = "Small savings";
  byId("advice-section").hidden = changes.length === 0;
  changes.forEach(({ headline, saving, evidence, lines, action }, i) => {
    const summary = element("summary", "", `${headline} `, element("strong", "", saving));
    const change = element("details", "", summary, element("p", "", evidence),
      lines && element("p", "", `At ${lines}`), element("p", "", action));
    change.open = i === 0 && !minor;
    byId("advice").append(change);
  });
  byId("advice-notes").append(...notes.map((note) => element("li", "", note)));
}

// ---- The page ----

function start() {
  byId("title").textContent = whole(data.title);
  if (data.title) document.title = `${whole(data.title)} - ${document.title}`;
  for (const list of ["facts", "warnings", "legend"]) {
    byId(list).append(...data[list].map((text) => element("li", "", text)));
  }
  byId("diagnosis").textContent = data.diagnosis;
  if (data.history?.steady) {
    byId("steady").textContent = data.history.changes[0];
  } else if (data.history) {
    byId("history-details").open = true;
    byId("changes").append(...data.history.changes.map((text) => element("li", "", text)));
  }
  byId("titles").append(...columns.map(titleCell));
  byId("total").append(...data.totals.map((total) => tableRow(total)));
  byId("kernels").hidden = data.kernels.length === 0;
  byId("metadata-section").hidden = data.metadata.length === 0;
  for (const [key, value] of data.metadata) {
    byId("metadata").append(element("dt", "", whole(key)), element("dd", "", whole(value)));
  }
  byId("device-choice").hidden = !hasDevice;
  byId("device").addEventListener("change", drawIcicle);
  byId("search").addEventListener("input", (event) => {
    view.query = event.target.value.trim().toLowerCase();
    drawHistory();
    drawIcicle();
    drawListings();
    drawTable();
  });
  byId("split").addEventListener("change", drawTable);
  byId("more").addEventListener("click", () => { view.rows *= 4; drawTable(); });
  drawTimelines();
  drawAdvice();
  drawHistory();
  drawIcicle();
  drawRanks();
  drawListings();
  drawTable();
}

start();
