// Reports which mark of a Plotly chart was clicked, and frames the marks that are selected.
// A mark is identified by the first entry of its `customdata`. Plotly's own selection would go stale
// when ours changes by other means, and a redraw takes longer than all the rest of a click.

const POINT_RADIUS = 9;

function marksOf(chart) {
  return chart._fullLayout && chart._fullData.find((trace) => trace.customdata);
}

// Returns each mark's clickable box, in pixels from the chart's corner. For a bar it is the whole
// row with its label, and for a point on a curve it is a vertical strip.
function boxes(chart) {
  const { xaxis, yaxis, width } = chart._fullLayout;
  const trace = marksOf(chart);
  const unit = (axis) => Math.abs(axis.d2p(1) - axis.d2p(0));
  const column = { y: yaxis._offset + yaxis._length / 2, ry: yaxis._length / 2 };
  return trace.customdata.map(([place], point) => {
    const y = yaxis._offset + yaxis.d2p(trace.y[point]);
    if (trace.type === "bar") return { place, x: width / 2, y, rx: width / 2, ry: unit(yaxis) / 2, kind: "row" };
    const x = xaxis._offset + xaxis.d2p(trace.x[point]);
    if (trace.mode.includes("lines")) return { place, x, rx: xaxis._length, ...column, kind: "column" };
    if (chart._fullData[0].type === "heatmap") return { place, x, y, rx: unit(xaxis) / 2, ry: unit(yaxis) / 2, kind: "cell" };
    return { place, x, y, rx: POINT_RADIUS, ry: POINT_RADIUS, kind: "point" };
  });
}

// Returns the nearest mark, if the pointer is on it or just beside it.
function markAt(chart, { clientX, clientY, pointerType }) {
  // Where points overlap, use the one whose tooltip Plotly shows.
  const hovered = pointerType === "mouse" && chart._fullData[0].type === "scatter" && chart._hoverdata?.[0];
  if (hovered?.customdata) return hovered.customdata[0];
  const corner = chart.getBoundingClientRect();
  let nearest, least = Infinity;
  for (const box of boxes(chart)) {
    const dx = Math.abs(clientX - corner.left - box.x);
    const dy = Math.abs(clientY - corner.top - box.y);
    const distance = { row: dy, column: dx }[box.kind] ?? Math.hypot(dx, dy);
    const isNear = dx <= box.rx + POINT_RADIUS && dy <= box.ry + POINT_RADIUS;
    if (isNear && distance < least) [nearest, least] = [box.place, distance];
  }
  return nearest;
}

function frame(container, lit) {
  const chart = container.querySelector(".js-plotly-plot");
  if (!chart || !marksOf(chart)) return;
  const frames = boxes(chart).filter((box) => lit.includes(box.place)).map(({ x, y, rx, ry, kind }) => {
    const made = Object.assign(document.createElement("div"), { className: `nl-lit nl-lit-${kind}` });
    made.style.cssText = `left:${x - rx}px; top:${y - ry}px; width:${2 * rx}px; height:${2 * ry}px`;
    return made;
  });
  for (const old of chart.querySelectorAll(".nl-lit")) old.remove();
  chart.append(...frames);
}

const watchers = new WeakMap();

export default function ({ data, parentElement, setTriggerValue }) {
  watchers.get(parentElement)?.();
  const find = () => document.querySelector(`.st-key-${data.container}`);
  const listeners = new AbortController();
  const options = { signal: listeners.signal, capture: true };
  let pressed, drawn;

  // The click that Plotly generates for a tap has no coordinates, so use those of the press.
  document.addEventListener("pointerdown", (event) => (pressed = event), options);
  document.addEventListener("click", (event) => {
    const chart = event.target.closest?.(`.st-key-${data.container} .js-plotly-plot`);
    if (!chart || !pressed || !marksOf(chart) || event.target.closest(".modebar, .legend")) return;
    const place = markAt(chart, pressed);
    pressed = undefined; // Plotly's click and the browser's own may both come.
    if (!Number.isInteger(place)) return;
    setTriggerValue("mark", place);
    // On a phone, the examples are below the chart. Without examples, a click opens a new view.
    const examples = document.querySelector(".st-key-examples");
    if (!examples) {
      document.querySelector('[data-testid="stMain"]').scrollTo({ top: 0 });
    } else if (examples.getBoundingClientRect().top >= chart.getBoundingClientRect().bottom) {
      examples.scrollIntoView({ behavior: "smooth" });
    }
  }, options);

  // The chart is drawn, and redrawn, some time after this runs. Plotly then has new `_fullData`.
  const keepUp = () => {
    const chart = find()?.querySelector(".js-plotly-plot");
    const state = chart?._fullLayout && [chart._fullData, chart._fullLayout.xaxis._offset, chart._fullLayout.width];
    if (!state || state.every((part, n) => part === drawn?.[n])) return;
    drawn = state;
    frame(find(), data.lit);
  };
  keepUp();
  const timer = data.lit.length && setInterval(keepUp, 100);
  const stop = () => {
    listeners.abort();
    clearInterval(timer);
  };
  watchers.set(parentElement, stop);
  return stop;
}
