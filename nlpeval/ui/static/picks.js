// Draws HTML that comes escaped from the server, and reports a click on a button or a drag.

const drawn = new WeakMap();

// Scrolls a row into view within its list, without scrolling the page.
function reveal(list, row) {
  if (!row) return;
  const [outer, inner] = [list, row].map((each) => each.getBoundingClientRect());
  list.scrollTop += Math.max(0, inner.bottom - outer.bottom) - Math.max(0, outer.top + inner.height - inner.top);
}

// Replaces the HTML, and keeps the keyboard focus and the scroll position.
function draw(box, html) {
  const place = [...box.querySelectorAll("button")].indexOf(document.activeElement);
  const { scrollTop = 0, scrollLeft = 0 } = box.firstElementChild ?? {};
  box.innerHTML = html;
  box.firstElementChild.scrollTo(scrollLeft, scrollTop);
  reveal(box.firstElementChild, box.querySelector('tbody [aria-pressed="true"]'));
  box.querySelectorAll("button")[place]?.focus({ preventScroll: true });
}

export default function ({ parentElement, data, setTriggerValue }) {
  const box = parentElement.querySelector(".nl-picks") ?? parentElement.appendChild(document.createElement("div"));
  box.className = "nl-picks";
  if (drawn.get(box) !== data.html) draw(box, data.html);
  drawn.set(box, data.html);

  let dragged;
  box.onclick = ({ target }) => {
    const pick = target.closest("[data-pick]")?.dataset.pick;
    if (pick !== undefined) setTriggerValue("pick", pick);
  };
  box.ondragstart = ({ target }) => (dragged = target.closest?.("[data-item]"));
  box.ondragover = (event) => dragged && event.preventDefault();
  box.ondrop = (event) => {
    const items = [...box.querySelectorAll("[data-item]")];
    const [from, to] = [dragged, event.target.closest("[data-item]")].map((item) => items.indexOf(item));
    if (from < 0 || to < 0) return;
    event.preventDefault();
    items.splice(to, 0, ...items.splice(from, 1));
    setTriggerValue("pick", items.map((item) => item.dataset.item).join());
  };
}
