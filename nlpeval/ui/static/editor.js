// Tells the server which candidate's box the user is in, and puts the cursor in a new box.

const ROW = /st-key-text-row-(ref|cand)-(\d+)/;
const ADD = '[class*="st-key-add-text-"]';

// If the focus stayed on the button, typing would be lost and each space would add another box.
function moveToNewBox({ target }) {
  const button = target.closest(`${ADD} button:enabled`);
  if (!button) return;
  const [, kind] = /add-text-(\w+)/.exec(button.closest(ADD).className);
  const boxes = () => document.querySelectorAll(`[class*="st-key-text-row-${kind}-"] input`);
  const place = boxes().length;
  const waiting = new MutationObserver(() => {
    if (!boxes()[place]) return;
    boxes()[place].focus();
    waiting.disconnect();
  });
  waiting.observe(document.body, { childList: true, subtree: true });
  button.blur();
}

export default function ({ data, setTriggerValue }) {
  const follow = ({ target }) => {
    const [, kind, place] = ROW.exec(target.closest('[class*="st-key-text-row-"]')?.className) ?? [];
    if (kind !== "cand" || target.closest("button") || Number(place) === data.focus) return;
    setTriggerValue("focus", Number(place));
  };
  // The second half of a double click would land on the row that has moved up.
  const ignoreSecondClick = (event) => {
    if (event.detail > 1 && event.target.closest('[class*="st-key-remove-text-"]')) event.stopPropagation();
  };
  const listening = new AbortController();
  const options = { capture: true, signal: listening.signal };
  document.addEventListener("focusin", follow, options);
  document.addEventListener("click", follow, options);
  document.addEventListener("click", ignoreSecondClick, options);
  document.addEventListener("click", moveToNewBox, options);
  return () => listening.abort();
}
