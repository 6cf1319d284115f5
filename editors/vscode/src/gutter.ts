import {
  commands,
  Disposable,
  OverviewRulerLane,
  Range,
  ThemeColor,
  Uri,
  window,
  workspace,
  type LogOutputChannel,
  type TextEditor,
} from 'vscode';
import { hunkSpans, type SeenHunk } from './changes';
import type { ChangeSelector } from './protocol';
import type { Server } from './server';
import { errorText } from './text';

/** Lets a burst of changes end before the marks are fetched. */
const settleMs = 150;

/** The changes to one file that nobody has reviewed. */
export function unreviewedIn(uri: Uri): ChangeSelector {
  return { span: 'unreviewed', paths: [uri.toString()] };
}

/** Marks the lines that agents changed and nobody has reviewed, in the files on screen. */
export class Gutter implements Disposable {
  private readonly changedLines;
  private readonly removedLines;
  /** What each editor's marks stand for, while its document is at that version. */
  private readonly marked = new WeakMap<TextEditor, { version: number; hunks: (SeenHunk & { lines: Range })[] }>();
  private timer: NodeJS.Timeout | undefined;
  private turn = Promise.resolve();
  private readonly subscriptions: Disposable;

  constructor(
    private readonly server: Server,
    extensionUri: Uri,
    private readonly log: LogOutputChannel,
  ) {
    const mark = (icon: string) =>
      window.createTextEditorDecorationType({
        gutterIconPath: Uri.joinPath(extensionUri, 'media', icon),
        gutterIconSize: 'contain',
        overviewRulerColor: new ThemeColor('charts.purple'),
        overviewRulerLane: OverviewRulerLane.Left,
      });
    this.changedLines = mark('changed.svg');
    this.removedLines = mark('removed.svg');
    const refresh = () => {
      this.refreshSoon();
    };
    this.subscriptions = Disposable.from(
      this.changedLines,
      this.removedLines,
      server.on('didChangeChanges', refresh),
      server.onDidChangeState(refresh),
      window.onDidChangeVisibleTextEditors(refresh),
      workspace.onDidChangeConfiguration(refresh),
      // VS Code moves the marks while the user types; they are fetched once the text is that on disk again.
      workspace.onDidChangeTextDocument(({ document }) => {
        if (document.uri.scheme === 'file' && !document.isDirty) {
          refresh();
        }
      }),
    );
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.subscriptions.dispose();
  }

  /** The marked hunk at the cursor. */
  hunkAtCursor(): SeenHunk {
    const editor = window.activeTextEditor;
    const marks = editor && this.marked.get(editor);
    if (marks && marks.version !== editor.document.version) {
      throw new Error('Save the file first.');
    }
    const line = editor?.selection.active.line ?? -1;
    const found = marks?.hunks.find(({ lines }) => lines.start.line <= line && line <= lines.end.line);
    if (!found) {
      throw new Error('The cursor is not on a change that waits for review.');
    }
    return found;
  }

  private refreshSoon(): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      this.turn = this.turn
        .then(() => this.refresh())
        .catch((error: unknown) => {
          this.log.warn(`Changes are not marked: ${errorText(error)}`);
        });
    }, settleMs);
  }

  private async refresh(): Promise<void> {
    const editors = window.visibleTextEditors.filter(({ document }) => document.uri.scheme === 'file');
    for (const editor of editors.filter(({ document }) => !document.isDirty)) {
      await this.mark(editor);
    }
    const withMarks = editors.filter((editor) => this.marked.get(editor)?.hunks.length);
    const paths = withMarks.map(({ document }) => document.uri.fsPath);
    await commands.executeCommand('setContext', 'gatepost.unreviewedPaths', paths);
  }

  private async mark(editor: TextEditor): Promise<void> {
    const { document } = editor;
    const { version } = document;
    const selector = unreviewedIn(document.uri);
    const wanted = this.server.running && workspace.getConfiguration('gatepost').get<boolean>('markChanges', true);
    const { files, token } = wanted ? await this.server.request('changeDiff', selector) : { files: [], token: '' };
    const hunks = files.flatMap(hunkSpans).map(({ start, end }, hunk) => {
      const first = Math.min(start, document.lineCount - 1);
      return {
        selector,
        hunk,
        token,
        onlyRemoves: start === end,
        lines: new Range(first, 0, Math.max(first, end - 1), 0),
      };
    });
    this.marked.set(editor, { version, hunks });
    const ranges = (onlyRemoves: boolean) => hunks.filter((h) => h.onlyRemoves === onlyRemoves).map((h) => h.lines);
    editor.setDecorations(this.changedLines, ranges(false));
    editor.setDecorations(this.removedLines, ranges(true));
  }
}
