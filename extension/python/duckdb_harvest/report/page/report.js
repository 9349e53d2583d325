"use strict";
// Names from the data reach the page only as text nodes.

const data = JSON.parse(document.getElementById("data").textContent);
const input = document.getElementById("node");
const STATES = { 1: "active", 0: "disabled", "?": "unobserved" };

function byNode(rows) {
  const groups = new Map();
  for (const row of rows) (groups.get(row.node) ?? groups.set(row.node, []).get(row.node)).push(row);
  return groups;
}

const sockets = byNode(data.sockets);
const dies = byNode(data.dies);
const events = byNode(data.events);

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function drawDie(pattern) {
  const cores = [...pattern].map((state, core) =>
    Object.assign(element("span", `core ${STATES[state]}`, core), { title: `core ${core}: ${STATES[state]}` }));
  const slices = [];
  while (cores.length) slices.push(element("div", "slice", ...cores.splice(0, data.sliceCores), `s${slices.length}`));
  return element("div", "die", ...slices);
}

function drawSocket({ node, socket, pattern, status }) {
  const card = element("div", "socket", element("h3", "", `Socket ${socket}`));
  const stays = (dies.get(node) ?? []).filter((die) => die.socket === socket);
  for (const die of stays) card.append(element("p", "note", die.stay), drawDie(die.pattern));
  if (pattern === null) card.append(element("p", "missing", `No map: ${status}.`));
  else if (status !== "ok") card.append(element("p", "note", `Status of the map: ${status}.`));
  if (pattern !== null && !stays.length) card.append(drawDie(pattern));
  return card;
}

function drawEvents(rows) {
  if (!rows) return element("p", "note", "No incident on record.");
  const lines = rows.toSorted((a, b) => a.day.localeCompare(b.day)).map(({ day, last_day, kind, detail }) =>
    element("tr", "",
      element("td", "status", day === last_day ? day : `${day} to ${last_day}`),
      element("th", "status", kind),
      element("td", "", detail ?? "")));
  return element("div", "scroll", element("table", "", ...lines));
}

function show(typed) {
  const found = document.getElementById("found");
  const sameLetters = (name) => name.toLowerCase() === typed.trim().toLowerCase();
  const node = sockets.has(typed) ? typed : [...sockets.keys()].find(sameLetters);
  if (node === undefined) {
    found.replaceChildren(element("p", "note", typed ? `No node is named “${typed}”.` : ""));
    return;
  }
  const [{ rack, lot }] = sockets.get(node);
  found.replaceChildren(
    element("h3", "", `Node ${node}, rack ${rack}${lot ? `, lot ${lot}` : ""}`),
    element("div", "dies", ...sockets.get(node).map(drawSocket)),
    drawEvents(events.get(node)));
}

function goTo(node) {
  show(input.value = node);
  document.getElementById("lookup").scrollIntoView();
}

function followLink() {
  const node = new URLSearchParams(location.hash.slice(1)).get("node");
  if (input && node !== null) goTo(node);
}

async function plot(chart) {
  const { data: traces, layout } = data.figures[chart.dataset.figure];
  const config = { responsive: true, displaylogo: false, modeBarButtons: [["resetScale2d", "toImage"]] };
  await Plotly.newPlot(chart, traces, layout, config);
  chart.on("plotly_click", ({ points: [{ data: trace, pointIndex }] }) => {
    // A heat map's index is a row and a column.
    const node = [pointIndex].flat().reduce((nodes, index) => nodes?.[index], trace.meta?.nodes);
    if (typeof node !== "string") return;
    location.hash = new URLSearchParams({ node });
    goTo(node);
  });
}

if (input) {
  const names = document.getElementById("node-names");
  for (const node of sockets.keys()) names.append(new Option("", node));
  input.addEventListener("input", () => show(input.value));
  show(input.value = data.events[0]?.node ?? data.sockets[0].node);
}
addEventListener("hashchange", followLink);
Promise.all([...document.querySelectorAll(".chart")].map(plot)).then(() => {
  followLink();
  document.body.dataset.drawn = "true";
});
