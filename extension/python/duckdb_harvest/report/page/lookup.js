// The look-up of a node. The page's address always names the node that it shows.

const nodeInput = document.getElementById("node");
const diesOf = grouped(data.dies, (die) => die.node);
const eventsOf = grouped(data.events, (event) => event.node);
const CORE_STATES = { 1: "active", 0: "disabled", x: "lost", "?": "unobserved" };

function drawDie(pattern) {
  const cores = [...pattern].map((letter, core) =>
    Object.assign(element("span", `core ${CORE_STATES[letter]}`, core), { title: `core ${core}: ${CORE_STATES[letter]}` }));
  const slices = chunks(cores, data.sliceCores).map((slice, index) => element("div", "slice", ...slice, `s${index}`));
  return element("div", "die", ...slices);
}

function drawSocket({ node, socket, pattern, caveat }) {
  const card = element("div", "socket", element("h3", "", `Socket ${socket}`));
  const stays = (diesOf.get(node) ?? []).filter((die) => die.socket === socket);
  for (const die of stays) card.append(element("p", "note", die.stay), drawDie(die.pattern));
  if (pattern === null) card.append(element("p", "missing", `No map: ${caveat}.`));
  else if (caveat !== null) card.append(element("p", "note", `Status of the map: ${caveat}.`));
  if (pattern !== null && !stays.length) card.append(drawDie(pattern));
  return card;
}

// Returns the node's name as the data spell it, if there is such a node.
function show(typed) {
  const found = document.getElementById("found");
  const sameLetters = (name) => name.toLowerCase() === typed.trim().toLowerCase();
  const node = socketsOf.has(typed) ? typed : [...socketsOf.keys()].find(sameLetters);
  if (node === undefined) {
    found.replaceChildren(element("p", "note", typed ? `No node is named “${typed}”.` : ""));
    return node;
  }
  const [{ rack, lot }] = socketsOf.get(node);
  const events = eventsOf.get(node);
  found.replaceChildren(
    element("h3", "", `Node ${node}, rack ${rack}${lots.length > 1 ? `, lot ${lot}` : ""}`),
    element("div", "dies", ...socketsOf.get(node).map(drawSocket)),
    events ? eventTable(events, ({ kind }) => [kindOf.get(kind).title]) : element("p", "note", "No incident on record."));
  return node;
}

function followAddress() {
  const node = new URLSearchParams(location.hash.slice(1)).get("node");
  if (!nodeInput || node === null) return;
  show(nodeInput.value = node);
  document.getElementById("lookup").scrollIntoView();
}

function goTo(address) {
  location.hash = address;
  followAddress(); // An address that stays the same raises no event.
}

if (nodeInput) {
  const names = document.getElementById("node-names");
  for (const node of socketsOf.keys()) names.append(new Option("", node));
  nodeInput.addEventListener("input", () => {
    const node = show(nodeInput.value);
    history.replaceState(null, "", node === undefined ? "#lookup" : addressOf(node));
  });
}
addEventListener("hashchange", followAddress);
addEventListener("click", ({ target }) => {
  if (target.closest("a[href^='#node=']")?.hash === location.hash) followAddress();
});
