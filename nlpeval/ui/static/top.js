// Scrolls to the top of the page, where what was just clicked has opened.

export default function () {
  document.querySelector('[data-testid="stMain"]').scrollTo({ top: 0 });
}
