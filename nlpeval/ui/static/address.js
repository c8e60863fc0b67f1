// Writes the page's address without another step for Back.

export default function ({ data, setTriggerValue }) {
  // Streamlit does not hear of these addresses. So after a restart, or once a phone has slept, it
  // starts the new session on an older one. A reload starts it on the right one.
  if (data.isNewSession && (window.nlpevalQuery ?? data.query) !== data.query) {
    location.reload();
    return;
  }
  // A page that has just been opened still has the last one's path.
  const waiting = setInterval(() => {
    if (!location.pathname.endsWith(`/${data.page}`)) return;
    history.replaceState(history.state, "", location.pathname + (data.query && `?${data.query}`));
    window.nlpevalQuery = data.query;
    clearInterval(waiting);
  }, 20);
  // Streamlit would start that session at the next key press, and the reload would lose it.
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
