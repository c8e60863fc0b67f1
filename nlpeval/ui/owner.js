// Keeps the visitor's id for a year from their last visit.

const YEAR = 365 * 24 * 3600;

export default function ({ data, setTriggerValue }) {
  const [, known] = new RegExp(`(?:^|; )${data.cookie}=([0-9a-f]{32})(?:;|$)`).exec(document.cookie) ?? [];
  // Another tab may have set it since this one connected.
  if (known && known !== data.id) setTriggerValue("known", known);
  document.cookie = `${data.cookie}=${known ?? data.id}; path=/; max-age=${YEAR}; samesite=lax`;
}
