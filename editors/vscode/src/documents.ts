// The names of the extension's own documents.
import { posix } from 'node:path';
import { TabInputText, TabInputTextDiff, Uri, window, type Tab } from 'vscode';
import type { Diff } from './protocol';

export const schemes = {
  /** An approval's page, or one side of its diff. */
  approval: 'gatepost',
  /** The user's version of a call, which they can edit. */
  draft: 'gatepost-draft',
  /** One side of the diff of a change that was made. */
  change: 'gatepost-change',
  /** A text that is held in the query. */
  text: 'gatepost-text',
} as const;

/**
 * The suffix gives a document one of the extension's own languages, which make diffs inline and show changes of
 * white space, and which no language server reads: one might fetch a URL that an agent wrote.
 */
export function documentUri(scheme: string, name: string, fields: Record<string, string>): Uri {
  return Uri.from({ scheme, path: `${posix.join('/', name)}.gatepost`, query: new URLSearchParams(fields).toString() });
}

export function field(uri: Uri, name: string): string | undefined {
  return new URLSearchParams(uri.query).get(name) ?? undefined;
}

/** The id of the approval that a document belongs to. */
export function approvalOf(uri: Uri | undefined): string | undefined {
  return uri?.scheme === schemes.approval || uri?.scheme === schemes.draft ? field(uri, 'id') : undefined;
}

/** The document that a tab shows, or for a diff its new side. */
export function documentIn(tab: Tab | undefined): Uri | undefined {
  const input = tab?.input;
  return input instanceof TabInputTextDiff ? input.modified : input instanceof TabInputText ? input.uri : undefined;
}

/** The id of the approval that a tab shows. */
export function approvalIn(tab: Tab | undefined): string | undefined {
  return approvalOf(documentIn(tab));
}

export function openTabs(): Tab[] {
  return window.tabGroups.all.flatMap((group) => group.tabs);
}

/** A file with a note and no texts is binary, too large or cannot be patched. */
export function hasTexts(file: Diff): boolean {
  return !file.note || file.before !== file.after;
}
