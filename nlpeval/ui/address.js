// Writes the page's address without another step for Back.

export default function ({ data }) {
  // A page that has just been opened still has the last one's path.
  const waiting = setInterval(() => {
    if (!location.pathname.endsWith(`/${data.page}`)) return;
    history.replaceState(history.state, "", location.pathname + (data.query && `?${data.query}`));
    clearInterval(waiting);
  }, 20);
  return () => clearInterval(waiting);
}
