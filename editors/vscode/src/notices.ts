import { window, workspace, type Disposable } from 'vscode';
import { documentUri, field, schemes } from './documents';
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

/** Opens a short text that a row has no room for. */
export async function showText(name: string, text: string): Promise<void> {
  await window.showTextDocument(documentUri(schemes.text, name, { text }));
}

export function provideTexts(): Disposable {
  return workspace.registerTextDocumentContentProvider(schemes.text, {
    provideTextDocumentContent: (uri) => `${field(uri, 'text') ?? ''}\n`,
  });
}
