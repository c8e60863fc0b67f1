// Keeps a list of items in this tab, and hands an earlier session's items to a new session.

export default function ({ data, setTriggerValue }) {
  const key = `nlpeval-${data.name}`;
  try {
    const { session, items = [] } = JSON.parse(sessionStorage.getItem(key)) ?? {};
    const earlier = session === data.session ? [] : items;
    sessionStorage.setItem(key, JSON.stringify({ ...data, items: [...earlier, ...data.items] }));
    if (earlier.length) setTriggerValue("earlier", earlier);
  } catch {
    // The browser allows no storage, so they last as long as the session.
  }
}
