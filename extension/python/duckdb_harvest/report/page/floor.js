// Every socket's latest map, rack beside rack as on a machine room's floor. It is laid out for the page's width.

// Past this a browser labours, and the page shows each rack's rates alone.
const MOST_CELLS = 150_000;
// A larger rack continues in the next block.
const BLOCK_SOCKETS = 48;
const GAP_CELLS = 2;
const PIXELS = { leastCell: 4.4, mostCell: 14, leastBlock: 56, mostLabel: 150, letter: 7.5, band: 150, labels: 46 };
const SLICE_STATES = ["active", "unknown", "partly disabled", "disabled", "has a lost core"];

// Plotly reads labels as a subset of HTML.
const plain = (text) => String(text).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

function sliceState(cores) {
  if (cores.includes("x")) return "has a lost core";
  if (cores.includes("1")) return cores.includes("0") ? "partly disabled" : "active";
  return cores.includes("?") ? "unknown" : "disabled";
}

// Names tend to differ at their ends.
const shortened = (name, letters) => (name.length <= letters ? name : `…${name.slice(1 - letters)}`);

// The blocks side by side, with empty cells between them and below the short ones.
function floorHeatmap(blocks, { slices, lines, pitch }, colour) {
  const [z, text, nodes] = [0, 1, 2].map(() => Array.from({ length: lines }, () => Array(pitch * blocks.length).fill(null)));
  blocks.forEach((block, place) => block.forEach(({ node, socket, pattern }, line) => {
    const states = pattern === null ? Array(slices).fill("unknown") : chunks(pattern, data.sliceCores).map(sliceState);
    states.forEach((state, slice) => {
      const cell = place * pitch + slice;
      z[line][cell] = SLICE_STATES.indexOf(state);
      text[line][cell] = `node ${plain(node)}, socket ${socket}<br>slice ${slice}: ${state}`;
      nodes[line][cell] = node;
    });
  }));
  const tint = `rgb(${chunks(colour.slice(1), 2).map((channel) => (parseInt(channel, 16) + 255) >> 1)})`;
  const colours = ["#eef1f5", "#8a929d", tint, colour, data.palette.ink];
  return {
    type: "heatmap", z, text, meta: { nodes }, zmin: 0, zmax: colours.length - 1, showscale: false,
    colorscale: colours.map((shade, index) => [index / (colours.length - 1), shade]), hoverinfo: "text", hoverongaps: false,
  };
}

function lostCoreRings({ z, x0, y0, dy }) {
  const lost = SLICE_STATES.indexOf("has a lost core");
  return z.flatMap((states, line) => states.flatMap((state, cell) => (state === lost ? [{ x: x0 + cell, y: y0 + line * dy }] : [])));
}

// Null if the fleet is too large.
function floorFigure(width) {
  const slices = Math.ceil(data.sockets.find(({ pattern }) => pattern).pattern.length / data.sliceCores);
  if (data.sockets.length * slices > MOST_CELLS) return null;
  const blocks = [...grouped(data.sockets, (socket) => socket.rack).values()].flatMap((rack) => chunks(rack, BLOCK_SOCKETS));
  const lines = blocks.reduce((most, block) => Math.max(most, block.length), 0), pitch = slices + GAP_CELLS;
  const label = blocks.reduce((most, [{ rack }]) => Math.max(most, (rack.length + 1) * PIXELS.letter), 0);
  const leastBlock = Math.max(PIXELS.leastBlock, pitch * PIXELS.leastCell, Math.min(label, PIXELS.mostLabel));
  const bands = Math.ceil(blocks.length / Math.max(1, Math.floor(width / leastBlock)));
  const across = Math.ceil(blocks.length / bands);
  const cellsAcross = Math.max(across * pitch, width / PIXELS.mostCell) + GAP_CELLS;
  const letters = Math.floor(width * pitch / cellsAcross / PIXELS.letter);
  // The y axis counts pixels, so that labels keep their room whatever the size of a rack.
  const linePixels = Math.min(14, Math.max(4, Math.floor(PIXELS.band / lines)));
  const bandPixels = lines * linePixels + PIXELS.labels;

  const heatmaps = [], labels = [], annotations = [], shapes = [];
  // A browser draws a few large heat maps much faster than many small ones.
  const runs = grouped(blocks.keys(), (index) => `${Math.floor(index / across)} ${blocks[index][0].lot}`);
  for (const indices of runs.values()) {
    const [first] = indices, run = indices.map((index) => blocks[index]), { lot } = run[0][0];
    const left = first % across * pitch, top = Math.floor(first / across) * bandPixels + PIXELS.labels;
    const colour = data.palette.lots[lots.indexOf(lot) % data.palette.lots.length];
    heatmaps.push({ ...floorHeatmap(run, { slices, lines, pitch }, colour), x0: left + 0.5, y0: top + linePixels / 2, dy: linePixels });
    run.forEach(([{ rack }], place) => {
      const name = left + place === 0 && /^\d{1,2}$/.test(rack) ? `rack ${rack}` : shortened(rack, letters);
      labels.push({ x: left + place * pitch + slices / 2, y: top - 9, text: plain(name) });
    });
    if (lots.length > 1) {
      annotations.push({ text: `<b>Lot ${plain(lot)}</b>`, font: { color: colour }, x: left, y: top - 28, xanchor: "left", showarrow: false });
    }
    if (first > 0 && lot !== blocks[first - 1][0].lot) {
      const x = left - GAP_CELLS / 2;
      shapes.push({ type: "line", line: { color: data.palette.ink, width: 2 }, x0: x, x1: x, y0: top - 36, y1: top + lines * linePixels + 4 });
    }
  }
  const points = (places) => ({ type: "scatter", hoverinfo: "skip", x: places.map(({ x }) => x), y: places.map(({ y }) => y) });
  const ring = { symbol: "circle-open", size: 12 + 1.5 * linePixels, color: data.palette.ink, line: { width: 2 } };
  const height = bands * bandPixels + 10;
  return {
    data: [
      ...heatmaps,
      { ...points(labels), mode: "text", text: labels.map(({ text }) => text), textfont: { color: data.palette.muted } },
      { ...points(heatmaps.flatMap(lostCoreRings)), mode: "markers", marker: ring },
    ],
    layout: {
      height, annotations, shapes, showlegend: false, margin: { l: 0, r: 0, t: 0, b: 0 },
      xaxis: { visible: false, range: [-GAP_CELLS, cellsAcross - GAP_CELLS] },
      yaxis: { visible: false, range: [height, 0] },
    },
  };
}
