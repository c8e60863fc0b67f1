// Tells the server which candidate's box the visitor is in.

const ROW = /st-key-text-row-(ref|cand)-(\d+)/;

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
  return () => listening.abort();
}
