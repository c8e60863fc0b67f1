// Keeps the typed exercises in this tab, and hands an earlier session's to a new one.

const KEY = "nlpeval-exercises";

export default function ({ data, setTriggerValue }) {
  try {
    const { session, exercises = [] } = JSON.parse(sessionStorage.getItem(KEY)) ?? {};
    const earlier = session === data.session ? [] : exercises;
    sessionStorage.setItem(KEY, JSON.stringify({ ...data, exercises: [...earlier, ...data.exercises] }));
    if (earlier.length) setTriggerValue("earlier", earlier);
  } catch {
    // The browser allows no storage, so they last as long as the session.
  }
}
