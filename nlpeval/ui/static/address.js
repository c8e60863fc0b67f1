// Writes the page's address without adding an entry to the browser's history.

export default function ({ data, setTriggerValue }) {
  // Streamlit is not told about these addresses. So after a restart, or after a phone has slept,
  // it starts the new session with an older address. A reload gives it the right one.
  if (data.isNewSession && (window.nlpevalQuery ?? data.query) !== data.query) {
    location.reload();
    return;
  }
  // A page that has just been opened still has the previous page's path.
  const waiting = setInterval(() => {
    if (!location.pathname.endsWith(`/${data.page}`)) return;
    history.replaceState(history.state, "", location.pathname + (data.query && `?${data.query}`));
    window.nlpevalQuery = data.query;
    clearInterval(waiting);
  }, 20);
  // Start the new session on reconnecting. Otherwise a key press would, and the reload would lose it.
  const app = document.querySelector('[data-testid="stApp"]');
  const connection = new MutationObserver(() => {
    if (app.dataset.testConnectionState === "CONNECTED") setTriggerValue("reconnected", true);
  });
  connection.observe(app, { attributeFilter: ["data-test-connection-state"] });
  return () => {
    clearInterval(waiting);
    connection.disconnect();
  };
}
