import { window } from 'vscode';
import { errorText, label, message } from './text';

/** Says something in the status bar for a few seconds. */
export function whisper(text: string): void {
  window.setStatusBarMessage(label(`Gatepost: ${text}`), 8000);
}

export function inform(text: string): void {
  void window.showInformationMessage(message(text));
}

export function complain(error: unknown): void {
  void window.showErrorMessage(message(errorText(error)));
}

/** Asks in a dialog, which takes the focus: use it only in reply to the user's own action. */
export async function confirm(question: string): Promise<boolean> {
  return (await window.showWarningMessage(question, { modal: true }, 'Yes')) !== undefined;
}
