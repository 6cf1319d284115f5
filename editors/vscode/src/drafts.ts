import {
  Disposable,
  EventEmitter,
  FileSystemError,
  FileType,
  workspace,
  type FileChangeEvent,
  type FileSystemProvider,
  type TextDocument,
  type Uri,
} from 'vscode';
import { approvalOf, documentUri, field, schemes } from './documents';
import type { Pending } from './pending';
import type { Amendment, Approval } from './protocol';

/** The documents in which the user writes their own version of a call. They exist only in memory. */
export class Drafts implements Disposable {
  private readonly saved = new Map<string, Uint8Array>();
  private readonly subscriptions: Disposable;

  constructor(private readonly pending: Pending) {
    const refuse = () => {
      throw FileSystemError.NoPermissions();
    };
    const readFile = (uri: Uri) => this.saved.get(uri.toString()) ?? Buffer.from(this.proposed(uri));
    const provider: FileSystemProvider = {
      onDidChangeFile: new EventEmitter<FileChangeEvent[]>().event,
      watch: () => Disposable.from(),
      stat: (uri) => ({ type: FileType.File, ctime: 0, mtime: 0, size: readFile(uri).length }),
      readFile,
      writeFile: (uri, content) => void this.saved.set(uri.toString(), content),
      readDirectory: () => [],
      createDirectory: refuse,
      delete: refuse,
      rename: refuse,
    };
    this.subscriptions = Disposable.from(
      workspace.registerFileSystemProvider(schemes.draft, provider, { isCaseSensitive: true }),
      workspace.onDidCloseTextDocument(({ uri }) => this.saved.delete(uri.toString())),
    );
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  /** Names the draft of one of an approval's files, or without an index of its command. */
  uri({ id, preview }: Approval, index?: number): Uri {
    return index === undefined
      ? documentUri(schemes.draft, 'command.sh', { id })
      : documentUri(schemes.draft, preview?.files[index]?.path ?? '', { id, file: String(index) });
  }

  /** What the user has changed in an approval's drafts, if anything. */
  amendment(approval: Approval): Amendment | undefined {
    const edited = this.documents().filter(
      (draft) => approvalOf(draft.uri) === approval.id && draft.getText() !== this.proposed(draft.uri),
    );
    if (!edited[0]) {
      return undefined;
    }
    return approval.amend?.command
      ? { command: edited[0].getText().replaceAll('\r\n', '\n') }
      : { files: edited.map((draft) => ({ file: Number(field(draft.uri, 'file')), text: draft.getText() })) };
  }

  /** Saves the drafts of approvals that are over, so that their tabs close without a question. */
  async release(): Promise<void> {
    for (const draft of this.documents()) {
      if (draft.isDirty && !this.pending.get(approvalOf(draft.uri) ?? '')) {
        await draft.save();
      }
    }
  }

  private documents(): TextDocument[] {
    return workspace.textDocuments.filter(({ uri }) => uri.scheme === schemes.draft);
  }

  private proposed(uri: Uri): string {
    const approval = this.pending.get(approvalOf(uri) ?? '');
    return approval?.amend?.command ?? approval?.preview?.files[Number(field(uri, 'file'))]?.after ?? '';
  }
}
