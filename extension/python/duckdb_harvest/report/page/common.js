// What the page's scripts share. Names from the data reach the page only as text nodes.

const data = JSON.parse(document.getElementById("data").textContent);
const socketsOf = grouped(data.sockets, (socket) => socket.node);
const lots = [...new Set(data.sockets.map((socket) => socket.lot))];
const kindOf = new Map(data.kinds.map((kind) => [kind.kind, kind]));
const counted = (number) => number.toLocaleString("en");

function grouped(rows, keyOf) {
  const groups = new Map();
  for (const row of rows) {
    const key = keyOf(row);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(row);
  }
  return groups;
}

function chunks(items, size) {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, index) => items.slice(index * size, (index + 1) * size));
}

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

const addressOf = (node) => `#${new URLSearchParams({ node })}`;

// `heading` gives the content of an event's first cell.
function eventTable(events, heading) {
  const rows = events.map((event) =>
    element("tr", "",
      element("th", "", ...heading(event)),
      element("td", "status", event.day === event.last_day ? event.day : `${event.day} to ${event.last_day}`),
      element("td", "wide", ...event.details.map((detail) => element("div", "", detail)))));
  return element("table", "stacked", element("tbody", "", ...rows));
}
