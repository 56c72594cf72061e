// Positions in text, by its lines.

export function lineStart(text: string, at: number): number {
  return at === 0 ? 0 : text.lastIndexOf("\n", at - 1) + 1;
}

/** Before the line feed. */
export function lineEnd(text: string, at: number): number {
  const end = text.indexOf("\n", at);
  return end < 0 ? text.length : end;
}

export function column(text: string, at: number): number {
  return at - lineStart(text, at);
}

export function startsLine(text: string, at: number): boolean {
  return text.slice(lineStart(text, at), at).trim() === "";
}

/** The line before the one that `at` is on. */
export function lineAbove(text: string, at: number): string | undefined {
  const start = lineStart(text, at);
  return start === 0 ? undefined : text.slice(lineStart(text, start - 1), start - 1);
}

/** Where the comment lines begin that stand right above `at`, in its column. */
export function commentsStart(text: string, at: number): number {
  const above = startsLine(text, at) ? lineAbove(text, at) : undefined;
  const isAttached = above?.startsWith(`${" ".repeat(column(text, at))}#`);
  return above && isAttached ? commentsStart(text, at - above.length - 1) : at;
}

/** The end of the line that `at` is on, or of the comment lines after it that are indented by more than `width`. */
export function commentsEnd(text: string, at: number, width: number): number {
  const deeper = new RegExp(`(?:\\s*\\n {${width + 1},}#.*)*`, "y");
  deeper.lastIndex = lineEnd(text, at);
  return deeper.lastIndex + (deeper.exec(text)?.[0].length ?? 0);
}

/** Indents all lines but the first. */
export function hang(text: string, width: number): string {
  return text.replaceAll(/\n(?=[^\n])/g, `\n${" ".repeat(width)}`);
}

export function unhang(text: string, width: number): string {
  return text.replaceAll(new RegExp(`\\n {0,${width}}`, "g"), "\n");
}

export function splice(text: string, start: number, end: number, replacement = ""): string {
  return text.slice(0, start) + replacement + text.slice(end);
}
