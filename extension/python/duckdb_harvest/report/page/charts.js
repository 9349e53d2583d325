// Draws the charts, and again whenever the page's width changes.

const DOUBLE_CLICK_MILLISECONDS = 400;
const MOST_SQUARE_PIXELS = 470;
// A finger, unlike a mouse, drags to scroll.
const isTouched = () => matchMedia("(pointer: coarse), (max-width: 640px)").matches;

// A click looks up a node, unless it turns out to be half of a double click, which zooms out.
function linkToNodes(chart) {
  let pending, zoomedOutAt = -Infinity;
  chart.on("plotly_doubleclick", () => {
    clearTimeout(pending);
    zoomedOutAt = performance.now();
  });
  chart.on("plotly_click", ({ points: [{ data: trace, pointIndex: [line, cell] }] }) => {
    clearTimeout(pending);
    if (performance.now() - zoomedOutAt < DOUBLE_CLICK_MILLISECONDS) return;
    pending = setTimeout(() => goTo(addressOf(trace.meta.nodes[line][cell])), DOUBLE_CLICK_MILLISECONDS);
  });
}

async function plot(chart) {
  const name = chart.dataset.figure, width = chart.clientWidth;
  const figure = name === "floor" ? floorFigure(width) : structuredClone(data.figures[name]);
  if (!figure) return chart.replaceWith(element("p", "missing", "The fleet is too large to draw every socket."));
  const layout = { ...data.layout, height: Math.min(width, MOST_SQUARE_PIXELS), ...figure.layout, dragmode: isTouched() ? false : "zoom" };
  await Plotly.newPlot(chart, figure.data, layout, {
    displaylogo: false, showTips: false, showAxisDragHandles: false, doubleClick: "reset", doubleClickDelay: DOUBLE_CLICK_MILLISECONDS,
    displayModeBar: isTouched() ? false : "hover", modeBarButtons: [["resetScale2d", "toImage"]],
  });
  if (name === "floor") linkToNodes(chart);
}

let drawnWidth;

async function drawAll() {
  const width = document.querySelector("main").clientWidth;
  if (width === drawnWidth) return;
  drawnWidth = width;
  drawTimeline();
  await Promise.all([...document.querySelectorAll(".chart")].map(plot));
  document.body.dataset.drawn = width;
}

let resizing;
addEventListener("resize", () => {
  clearTimeout(resizing);
  resizing = setTimeout(drawAll, 100);
});
drawAll().then(followAddress);
