// Keeps text from becoming VS Code markup. The server has already spelled out
// control and invisible characters.

/** VS Code cuts a notification at 1,000 UTF-16 units without saying what it left out. */
const messageLength = 900;

/** For notifications and prompts, where `[a](command:b)` would be a link. */
export function message(text: string): string {
  const plain = text.replace(/\]\((?=[a-z]+:)/gi, '] (');
  return plain.length > messageLength ? `${plain.slice(0, messageLength)}… (cut short)` : plain;
}

/** For buttons, rows and the status bar, where `$(name)` would be an icon. A word joiner parts it. */
export function label(text: string): string {
  return text.replaceAll('$(', '$\u2060(');
}

export function errorText(error: unknown): string {
  const text = error instanceof Error ? error.message : String(error);
  return text.charAt(0).toUpperCase() + text.slice(1);
}
