import { Disposable, EventEmitter, Uri, ViewColumn, window, workspace } from 'vscode';
import type { Server } from './server';

const instructionsUri = Uri.from({ scheme: 'gatepost-instructions', path: '/Instructions.md.gatepost' });

/** The file that the user last worked in. A preview or an output pane does not replace it. */
export class CurrentFile implements Disposable {
  private uri: Uri | undefined;
  private readonly instructionsChanged = new EventEmitter<Uri>();
  private readonly subscriptions: Disposable;

  constructor(server: Server) {
    const follow = () => {
      const uri = window.activeTextEditor?.document.uri;
      this.uri = uri?.scheme === 'file' ? uri : this.uri;
    };
    follow();
    this.subscriptions = Disposable.from(
      window.onDidChangeActiveTextEditor(follow),
      workspace.registerTextDocumentContentProvider(instructionsUri.scheme, {
        onDidChange: this.instructionsChanged.event,
        provideTextDocumentContent: async () =>
          (await server.request('instructions', this.place)).text || 'No instructions apply here.\n',
      }),
      server.on('didReload', () => {
        this.instructionsChanged.fire(instructionsUri);
      }),
    );
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  /** Empty before any file was open, which to the server is the first folder. */
  get place(): { uri?: string } {
    return this.uri ? { uri: this.uri.toString() } : {};
  }

  get name(): string {
    return this.uri ? workspace.asRelativePath(this.uri) : '';
  }

  /** Opens the assembled text of the instructions that apply to it. */
  async showInstructions(): Promise<void> {
    this.instructionsChanged.fire(instructionsUri);
    await window.showTextDocument(instructionsUri, { viewColumn: ViewColumn.Beside });
  }
}
