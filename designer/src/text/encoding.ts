// How a file's text differs from the one that is edited, and the server's positions from ours.

const BYTE_ORDER_MARK = "\uFEFF";

/** Mixed line ends are left as they are, since they could not be put back. */
function lineEndOf(stored: string): string {
  const [only = "\n", other] = new Set(stored.match(/\r\n?|\n/g));
  return other ? "\n" : only;
}

export function forEditing(stored: string): string {
  const text = stored.startsWith(BYTE_ORDER_MARK) ? stored.slice(1) : stored;
  return text.replaceAll(lineEndOf(text), "\n");
}

/** `text` with the byte order mark and the line ends of `stored`. */
export function forStoring(text: string, stored: string): string {
  const mark = stored.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : "";
  return mark + text.replaceAll("\n", lineEndOf(stored));
}

/** Turns offsets in bytes of UTF-8 into positions in `text`. */
export function positionsIn(text: string): (offset: number) => number {
  const bytes = new TextEncoder().encode(text);
  if (bytes.length === text.length) return (offset) => Math.min(offset, text.length);
  return (offset) => new TextDecoder().decode(bytes.subarray(0, offset)).length;
}
