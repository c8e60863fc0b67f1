// The list of examples: their tags and notes, the pager, and the keyboard shortcuts.
// Changes to tags and notes are sent to the server by outbox.js.
// The cards' HTML comes escaped from the server. Tags and notes are only ever set as text.

const TYPING_MS = 700;
const KEYED_TAGS = 9;
const lists = new WeakMap();

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function button(label, className, onclick, title = "") {
  return element("button", { type: "button", className, onclick, title }, label);
}

// Returns the tags and the note that an example will have once these changes are stored.
function applied(changes, { tags, note }) {
  for (const change of changes) {
    if ("note" in change) note = change.note;
    else if (!change.isOn) tags = tags.filter((tag) => tag !== change.tag);
    else if (!tags.includes(change.tag)) tags = [...tags, change.tag];
  }
  return { tags, note };
}

// Replays a key press that was held back.
function press(key) {
  const target = document.activeElement;
  if (!target.matches("input, textarea")) {
    return target.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  }
  if (key === "Backspace") document.execCommand("delete");
  else if (key === "Enter" && target.matches("textarea")) document.execCommand("insertLineBreak");
  else if ([...key].length === 1) document.execCommand("insertText", false, key);
  else target.dispatchEvent(new KeyboardEvent("keydown", { key }));
}

class Card {
  constructor(list, article, example) {
    Object.assign(this, { list, article, example });
    this.status = element("small", { className: "nl-status", role: "status" });
    this.tagsLabel = element("small", { className: "nl-tags-label", dir: "auto" });
    this.tagButtons = element("span", { className: "nl-tag-buttons" });
    this.newTag = element("input", {
      className: "nl-new-tag", hidden: true, dir: "auto",
      placeholder: "New tag", ariaLabel: "New tag",
      onkeydown: (event) => this.onTagKey(event), onblur: () => this.closeNewTag(),
    });
    this.note = element("textarea", {
      className: "nl-own-note", hidden: true, dir: "auto", rows: 1,
      placeholder: "Note", ariaLabel: "Note",
      oninput: () => this.onTyping(), onblur: () => this.sendNote(),
      onkeydown: (event) => this.onNoteKey(event),
    });
    article.tabIndex = -1;
    article.addEventListener("focusin", () => list.setCurrent(this));
    const actions = element("span", { className: "nl-actions" });
    if (list.data.canExplain) actions.append(button("why", "", () => this.explain(), "Explain its score (W)"));
    if (list.data.canAnnotate) {
      actions.append(
        button("+ tag", "", () => this.openNewTag(), "Add a tag (T)"),
        button("note", "", () => this.openNote(), "Write a note (N)"),
      );
    }
    if (actions.hasChildNodes()) article.prepend(actions);
    article.append(element("div", { className: "nl-annotation" }, this.tagsLabel, this.tagButtons, this.newTag, this.status, this.note));
  }

  get waiting() {
    return this.list.waiting.filter((change) => change.example === this.example);
  }

  get annotation() {
    return applied(this.waiting, this.list.stored.get(this.example) ?? { tags: [], note: "" });
  }

  draw() {
    const { tags, note } = this.annotation;
    const keyed = this.list.tags().slice(0, KEYED_TAGS);
    const buttons = [...new Set([...keyed, ...tags])].map((tag) => {
      const made = button(tag, "nl-tag-button", () => this.toggle(tag));
      made.ariaPressed = String(tags.includes(tag));
      made.dir = "auto";
      if (keyed.includes(tag)) made.dataset.key = keyed.indexOf(tag) + 1;
      return made;
    });
    const drawn = buttons.map((each) => each.outerHTML).join();
    if (drawn !== this.drawn) {
      const hadFocus = this.tagButtons.contains(document.activeElement);
      this.tagButtons.replaceChildren(...buttons);
      if (hadFocus) this.article.focus({ preventScroll: true });
      this.drawn = drawn;
    }
    this.tagsLabel.textContent = buttons.length || !this.newTag.hidden ? this.list.data.tagsLabel : "";
    const isWaiting = this.waiting.length > 0;
    if (!this.typing) this.showNote(note, isWaiting);
    const problem = isWaiting && window.nlpevalOutbox.problem;
    const state = isWaiting || this.typing ? "Saving" : this.list.touched.has(this.example) ? "Saved" : "";
    this.status.textContent = problem ? `Not saved. ${problem}` : state;
    this.status.classList.toggle("nl-failed", Boolean(problem));
  }

  // `seen` lists the texts that this box has shown, so the server can detect another tab's note.
  showNote(note, isWaiting) {
    if (this.note.value.trim() !== note.trim()) this.note.value = note;
    this.note.hidden = !note && document.activeElement !== this.note;
    this.seen = isWaiting ? (this.seen ?? this.waiting.find((change) => change.seen)?.seen ?? [note]) : [note];
  }

  explain() {
    this.list.trigger("why", this.example);
  }

  toggle(tag) {
    this.list.change({ example: this.example, tag, isOn: !this.annotation.tags.includes(tag) });
  }

  openNewTag() {
    this.newTag.hidden = false;
    this.draw();
    this.newTag.focus();
  }

  onTagKey(event) {
    if (event.key === "Escape") this.newTag.value = "";
    if (["Enter", "Escape"].includes(event.key) && !event.isComposing) this.article.focus();
  }

  // A semicolon separates tags, as it does in an export.
  closeNewTag() {
    const typed = this.newTag.value.split(";").map((tag) => tag.trim().replace(/\s+/g, " "));
    Object.assign(this.newTag, { value: "", hidden: true });
    for (const name of typed.filter(Boolean)) {
      const known = this.list.tags().find((tag) => tag.toLowerCase() === name.toLowerCase());
      this.list.change({ example: this.example, tag: known ?? name, isOn: true });
    }
    this.draw();
  }

  openNote() {
    this.note.hidden = false;
    this.note.focus();
    this.note.scrollIntoView({ block: "nearest" });
  }

  onNoteKey(event) {
    if (event.key === "Escape") this.article.focus();
  }

  onTyping() {
    clearTimeout(this.typing);
    this.typing = setTimeout(() => this.sendNote(), TYPING_MS);
    this.draw();
  }

  sendNote() {
    const wasTyped = this.typing;
    this.typing = clearTimeout(this.typing);
    if (!wasTyped) return this.draw();
    this.seen = [...this.seen, this.note.value];
    this.list.change({ example: this.example, note: this.note.value, seen: this.seen });
  }
}

class List {
  touched = new Set();
  cards = [];
  held = []; // Key presses for a page of cards that has not arrived yet.

  constructor(parent) {
    this.scroller = element("div", { className: "nl-cards", tabIndex: 0, ariaLabel: "Examples" });
    this.previous = button("Previous", "", () => this.turn(-1), "Previous page (←)");
    this.next = button("Next", "", () => this.turn(1), "Next page (→)");
    this.range = element("span");
    this.hint = element("small", { className: "nl-keys" });
    parent.append(this.scroller, element("div", { className: "nl-pager" }, this.previous, this.range, this.next, this.hint));
    this.listeners = new AbortController();
    const { signal } = this.listeners;
    document.addEventListener("keydown", (event) => this.onKey(event), { signal });
    document.addEventListener("pointerdown", () => this.stopHolding(), { signal });
    const listen = () => {
      window.nlpevalOutbox?.addEventListener("change", () => this.draw(), { signal });
      window.nlpevalOutbox?.addEventListener("leaving", () => this.sendTyping(), { signal });
    };
    window.addEventListener("nlpeval-outbox", listen, { signal });
    listen();
    for (const type of ["resize", "scroll"]) {
      window.addEventListener(type, () => this.fit(), { signal, capture: true });
    }
    this.layout = new ResizeObserver(() => this.fit());
    // The list also moves when the answer above it gains a line.
    for (const around of [".st-key-examples", "[data-testid=stMainBlockContainer]"]) {
      this.layout.observe(parent.closest(around) ?? parent);
    }
  }

  close() {
    this.sendTyping();
    this.listeners.abort();
    this.layout.disconnect();
  }

  // The list ends where the window does, so that the pager is always in view.
  fit() {
    const top = Math.max(0, this.scroller.getBoundingClientRect().top);
    requestAnimationFrame(() => this.scroller.style.setProperty("--top", `${Math.round(top)}px`));
  }

  get waiting() {
    const isInView = (change) => change.work === this.data.work && ("note" in change || change.system === this.data.system);
    return window.nlpevalOutbox?.changes.filter(isInView) ?? [];
  }

  sendTyping() {
    for (const card of this.cards) card.typing && card.sendNote();
  }

  update({ data, setTriggerValue }) {
    const old = this.data;
    if (data.html !== old?.html) this.sendTyping();
    Object.assign(this, { data, trigger: setTriggerValue, stored: new Map(data.annotations) });
    if (data.html !== old?.html) this.fill(data.list === old?.list, data.page !== old?.page);
    this.range.textContent = data.range;
    this.previous.disabled = data.page <= 1;
    this.next.disabled = data.page >= data.pages;
    this.draw();
    if (data.list !== old?.list || this.awaited > data.pages) this.stopHolding();
    else if (data.page === this.awaited) this.stopHolding().forEach(press);
  }

  stopHolding() {
    this.awaited = this.landing = undefined;
    return this.held.splice(0);
  }

  // Draws the cards. If a tag has only moved a card out of the list, the scroll position is kept.
  fill(isSameList, isNewPage) {
    const place = this.cards.indexOf(this.current);
    const hadFocus = this.scroller.contains(document.activeElement);
    const top = isSameList && !isNewPage ? this.scroller.scrollTop : 0;
    this.scroller.innerHTML = this.data.html;
    this.cards = [...this.scroller.children].map((article, n) => new Card(this, article, this.data.examples[n]));
    this.scroller.scrollTop = top;
    this.current = undefined;
    const follower = isNewPage ? this.cards.at(this.landing ?? 0) : this.cards[place];
    if (isSameList && (hadFocus || this.landing !== undefined)) follower?.article.focus();
  }

  draw() {
    for (const card of this.cards) card.draw();
    const numbers = this.tags().length ? " · 1–9 tag" : "";
    const annotating = this.data.canAnnotate ? `${numbers} · T new tag · N note` : "";
    this.hint.textContent = `J K move${this.data.canExplain ? " · W why" : ""}${annotating}`;
  }

  tags() {
    const added = this.waiting.filter((change) => change.isOn).map((change) => change.tag);
    // A tag keeps its key while the list is open, even after it is taken off every example.
    this.known = [...new Set([...(this.known ?? []), ...this.data.tags, ...added])];
    return this.known;
  }

  change(change) {
    if ("tag" in change) change = { ...change, system: this.data.system };
    const add = () => window.nlpevalOutbox.add({ ...change, work: this.data.work, analysis: this.data.analysis });
    this.touched.add(change.example);
    if (window.nlpevalOutbox) add();
    else window.addEventListener("nlpeval-outbox", add, { once: true });
  }

  turn(step, landing) {
    const page = this.data.page + step;
    if (page < 1 || page > this.data.pages) return;
    Object.assign(this, { landing, awaited: landing === undefined ? undefined : page });
    this.trigger("page", page);
  }

  setCurrent(card) {
    this.current?.article.classList.remove("nl-current");
    this.current = card;
    card.article.classList.add("nl-current");
  }

  move(step) {
    const card = this.current ? this.cards[this.cards.indexOf(this.current) + step] : this.cards[0];
    if (!card) return this.turn(step, step > 0 ? 0 : -1);
    card.article.focus({ preventScroll: true });
    card.article.scrollIntoView({ block: "nearest" });
  }

  // Handles the shortcuts. The arrow keys are left to any other control that has the focus.
  onKey(event) {
    const { target, key } = event;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (target.closest("input:not([type=radio]), textarea, select, [role=dialog], [role=listbox]")) return;
    if (this.awaited && /^(.|Enter|Escape|Backspace|Arrow\w+)$/u.test(key)) {
      event.preventDefault();
      return this.held.push(key);
    }
    const isInList = this.scroller.parentElement.contains(target);
    const arrows = { ArrowLeft: () => this.turn(-1), ArrowRight: () => this.turn(1) };
    const actions = {
      j: () => this.move(1),
      k: () => this.move(-1),
      ...(isInList || !target.closest("button, a, [role]") ? arrows : {}),
      ...(isInList ? { ArrowDown: () => this.move(1), ArrowUp: () => this.move(-1) } : {}),
    };
    if (this.current && this.data.canExplain) actions.w = () => this.current.explain();
    if (this.current && this.data.canAnnotate) {
      Object.assign(actions, { t: () => this.current.openNewTag(), n: () => this.current.openNote() });
      this.tags().slice(0, KEYED_TAGS).forEach((tag, n) => (actions[n + 1] = () => this.current.toggle(tag)));
    }
    const action = actions[key.length === 1 ? key.toLowerCase() : key];
    if (action) {
      event.preventDefault();
      action();
    }
  }
}

export default function (component) {
  const parent = component.parentElement;
  if (!parent.isConnected) return;
  if (!lists.has(parent)) lists.set(parent, new List(parent));
  lists.get(parent).update(component);
  // Streamlit also calls this when newer data overtakes a draw, and the list is then still in use.
  return () => {
    if (parent.isConnected) return;
    lists.get(parent)?.close();
    lists.delete(parent);
  };
}
