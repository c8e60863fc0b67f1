// Completes the address of a page that has just been opened, without another step for Back.

export default function ({ data }) {
  const waiting = setInterval(() => {
    if (!location.pathname.endsWith(`/${data.page}`)) return;
    history.replaceState(history.state, "", `${location.pathname}?${data.query}`);
    clearInterval(waiting);
  }, 20);
  return () => clearInterval(waiting);
}
