import { posix } from 'node:path';
import {
  commands,
  Disposable,
  EventEmitter,
  TabInputText,
  TabInputTextDiff,
  Uri,
  ViewColumn,
  window,
  workspace,
  type Tab,
  type TextDocumentShowOptions,
} from 'vscode';
import { page } from './layout';
import { complain } from './notices';
import type { Pending } from './pending';
import type { Approval, Diff } from './protocol';

const scheme = 'gatepost';

/** How many of a patch's files open by themselves. The page and the view have them all. */
const maxTabs = 8;

/**
 * Names a read-only document of an approval. The suffix gives it one of the
 * extension's own languages, which make diffs inline and show changes of white
 * space, and which no language server reads: one might fetch a URL that an agent wrote.
 */
function documentUri(id: string, name: string, part: string): Uri {
  const query = new URLSearchParams({ id, part }).toString();
  return Uri.from({ scheme, path: `${posix.join('/', name)}.gatepost`, query });
}

/** The id of the approval that a document belongs to. */
export function approvalOf(uri: Uri | undefined): string | undefined {
  return uri?.scheme === scheme ? (new URLSearchParams(uri.query).get('id') ?? undefined) : undefined;
}

/** The id of the approval that a tab shows. */
export function approvalIn(tab: Tab | undefined): string | undefined {
  const input = tab?.input;
  return approvalOf(
    input instanceof TabInputTextDiff ? input.modified : input instanceof TabInputText ? input.uri : undefined,
  );
}

/** A file with a note and no texts is binary, too large or cannot be patched. */
function hasTexts(file: Diff): boolean {
  return !file.note || file.before !== file.after;
}

function openTabs(): Tab[] {
  return window.tabGroups.all.flatMap((group) => group.tabs);
}

/** Shows approvals in editors, as diffs or as a page, and closes those when they are over. */
export class Previews implements Disposable {
  /** The approvals whose diffs have opened once. One that the user closed stays closed. */
  private readonly offered = new WeakSet<Approval>();
  private turn = Promise.resolve();
  private readonly subscriptions: Disposable;

  constructor(private readonly pending: Pending) {
    const changed = new EventEmitter<Uri>();
    this.subscriptions = Disposable.from(
      workspace.registerTextDocumentContentProvider(scheme, {
        onDidChange: changed.event,
        provideTextDocumentContent: (uri) => this.content(uri),
      }),
      pending.onDidChange((id) => {
        for (const { uri } of workspace.textDocuments) {
          if (approvalOf(uri) === id && pending.get(id)) {
            changed.fire(uri);
          }
        }
        this.arrange();
      }),
      window.tabGroups.onDidChangeTabs(({ closed }) => {
        if (closed.some(approvalIn)) {
          this.arrange();
        }
      }),
    );
    this.arrange(); // a reloaded window restores tabs of approvals that are over
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  /** Focuses an approval's diffs, or its page if it has none. */
  async show(approval: Approval): Promise<void> {
    await (approval.preview?.files.some(hasTexts) ? this.showDiffs(approval, false) : this.showPage(approval));
  }

  async showPage(approval: Approval): Promise<void> {
    await window.showTextDocument(documentUri(approval.id, 'Approval', 'page'), this.placement(approval, false));
  }

  async showFile(approval: Approval, index: number): Promise<void> {
    const file = approval.preview?.files[index];
    await (file && hasTexts(file)
      ? this.openDiff(approval, file, this.placement(approval, false))
      : this.showPage(approval));
  }

  private content(uri: Uri): string {
    const query = new URLSearchParams(uri.query);
    const approval = this.pending.get(query.get('id') ?? '');
    if (!approval) {
      return 'This approval is no longer pending.\n';
    }
    const [side, index] = (query.get('part') ?? '').split('-');
    return side === 'before' || side === 'after'
      ? (approval.preview?.files[Number(index)]?.[side] ?? '')
      : page(approval);
  }

  /** Closes what is over. Opens the next diff only when none is open, so that none replaces what is being read. */
  private arrange(): void {
    this.turn = this.turn
      .then(async () => {
        const over = openTabs().filter((tab) => {
          const id = approvalIn(tab);
          return id && !this.pending.get(id);
        });
        if (over.length > 0) {
          // The user may have closed one meanwhile.
          await window.tabGroups.close(over, !over.some((tab) => tab.group.isActive)).then(undefined, () => undefined);
        }
        const next = this.pending
          .all()
          .find((approval) => !this.offered.has(approval) && approval.preview?.files.some(hasTexts));
        const reading = openTabs().some((tab) => this.pending.get(approvalIn(tab) ?? ''));
        if (next && !reading && workspace.getConfiguration('gatepost').get<boolean>('openDiffs', true)) {
          await this.showDiffs(next, true);
        }
      })
      .catch(complain);
  }

  private async showDiffs(approval: Approval, preserveFocus: boolean): Promise<void> {
    this.offered.add(approval);
    const files = approval.preview?.files.filter(hasTexts).slice(0, maxTabs) ?? [];
    for (const [i, file] of files.entries()) {
      await this.openDiff(approval, file, { ...this.placement(approval, preserveFocus), background: i > 0 });
    }
  }

  private async openDiff(
    approval: Approval,
    file: Diff,
    options: TextDocumentShowOptions & { background?: boolean },
  ): Promise<void> {
    const files = approval.preview?.files ?? [];
    const index = files.indexOf(file);
    const [before, after] = ['before', 'after'].map((side) => documentUri(approval.id, file.path, `${side}-${index}`));
    const name = (file.oldPath ? `${posix.basename(file.oldPath)} → ` : '') + posix.basename(file.path);
    const count = files.length > 1 ? `, ${index + 1} of ${files.length}` : '';
    await commands.executeCommand(
      'vscode.diff',
      before,
      after,
      `${name} (${file.change}${count}) · ${approval.title}`,
      options,
    );
  }

  /** Beside the user's editor, never over it. */
  private placement(approval: Approval, preserveFocus: boolean): TextDocumentShowOptions {
    const active = window.tabGroups.activeTabGroup;
    const own = openTabs().find((tab) => approvalIn(tab) === approval.id)?.group;
    let viewColumn = active.activeTab && !approvalIn(active.activeTab) ? ViewColumn.Beside : ViewColumn.Active;
    // Naming a column would make it the active group even with preserveFocus.
    if (own && !preserveFocus) {
      viewColumn = own.viewColumn;
    }
    return { viewColumn, preserveFocus, preview: false };
  }
}
