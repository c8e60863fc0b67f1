// Reports which mark of a Plotly chart was clicked: the first entry of its `customdata`.

export default function ({ data, parentElement, setTriggerValue }) {
  const container = parentElement.closest(`.st-key-${data.container}`);

  // Plotly knows the mark under the pointer only some time after it has moved, and the click that
  // it makes of a tap has no place. So the place is taken from where the pointer went down.
  container.onpointerdown = (event) => (container.pressed = event);
  container.onclick = (event) => {
    const chart = event.target.closest(".js-plotly-plot");
    if (!chart || !container.pressed || event.target.closest(".modebar, .legend")) return;
    const place = markAt(chart, container.pressed.clientX, container.pressed.clientY);
    if (place !== undefined) setTriggerValue("mark", place);
  };
}

// A row of bars takes the click over its whole width, label included. Elsewhere, the nearest
// mark does: in a heat map however far it is, and among points only if it is near.
function markAt(chart, clientX, clientY) {
  const { xaxis, yaxis, hoverdistance } = chart._fullLayout;
  const box = chart.getBoundingClientRect();
  const x = clientX - box.left - xaxis._offset;
  const y = clientY - box.top - yaxis._offset;
  const trace = chart._fullData.find((each) => each.customdata);
  const isBars = trace?.type === "bar";
  if (!trace || y < 0 || y > yaxis._length || (!isBars && (x < -8 || x > xaxis._length + 8))) return;
  let nearest, least = isBars || hoverdistance < 0 ? Infinity : hoverdistance;
  trace.customdata.forEach((data, point) => {
    const across = isBars ? 0 : xaxis.d2p(trace.x[point]) - x;
    const distance = Math.hypot(across, yaxis.d2p(trace.y[point]) - y);
    if (distance < least) [nearest, least] = [data[0], distance];
  });
  return nearest;
}
