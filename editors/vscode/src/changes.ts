import { posix } from 'node:path';
import {
  CodeLens,
  commands,
  Disposable,
  EventEmitter,
  languages,
  Range,
  window,
  workspace,
  type TextDocument,
  type Uri,
} from 'vscode';
import { documentUri, field, hasTexts, schemes } from './documents';
import { complain, inform, showText, whisper } from './notices';
import type { ChangeDiff, ChangeSelector, Diff, UndoResult } from './protocol';
import type { Server } from './server';
import { message } from './text';

/** How many lines of a plan its dialog shows. */
const maxLines = 12;

/** One hunk of a diff that the user has seen. */
export interface SeenHunk {
  selector: ChangeSelector;
  hunk: number;
  token: string;
}

/** The lines of a diff's new text that each hunk takes. That of a hunk that only removes is empty. */
export function hunkSpans({ hunks }: Diff): { start: number; end: number }[] {
  let shift = 0;
  return hunks.map(({ line, removed, added }) => {
    const start = line + shift;
    shift += added.length - removed;
    return { start, end: start + added.length };
  });
}

/** The changes that a document of `Changes` shows. */
export function selectorOf(uri: Uri): ChangeSelector | undefined {
  const selector = uri.scheme === schemes.change ? field(uri, 'selector') : undefined;
  return selector ? (JSON.parse(selector) as ChangeSelector) : undefined;
}

/** Shows the diffs of what agents changed, and takes changes back. */
export class Changes implements Disposable {
  /** By selector, so that both sides of a diff and its buttons come from one answer. */
  private readonly diffs = new Map<string, Promise<ChangeDiff>>();
  private readonly subscriptions: Disposable;

  constructor(private readonly server: Server) {
    const textChanged = new EventEmitter<Uri>();
    const lensesChanged = new EventEmitter<void>();
    const refresh = () => {
      this.diffs.clear();
      for (const { uri } of workspace.textDocuments.filter((document) => selectorOf(document.uri))) {
        textChanged.fire(uri);
      }
      lensesChanged.fire();
    };
    this.subscriptions = Disposable.from(
      workspace.registerTextDocumentContentProvider(schemes.change, {
        onDidChange: textChanged.event,
        provideTextDocumentContent: async (uri) => {
          const [file] = (await this.diff(selectorOf(uri) ?? {})).files;
          return file?.[field(uri, 'side') === 'before' ? 'before' : 'after'] ?? '';
        },
      }),
      languages.registerCodeLensProvider(
        { scheme: schemes.change },
        { onDidChangeCodeLenses: lensesChanged.event, provideCodeLenses: (document) => this.lenses(document) },
      ),
      server.on('didChangeChanges', refresh),
      workspace.onDidSaveTextDocument(refresh),
    );
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  /** Opens the diff of one file, or all the diffs of a call, turn or session in one editor. */
  async show(selector: ChangeSelector, title: string): Promise<void> {
    this.diffs.clear();
    const { files, git = [] } = await this.diff(selector);
    const sides = (file: Diff) =>
      ['before', 'after'].map((side) =>
        documentUri(schemes.change, file.path, { selector: JSON.stringify({ ...selector, paths: [file.uri] }), side }),
      );
    const [first, ...others] = files.filter(hasTexts);
    if (!first) {
      const lines = [...files.map((file) => `${file.path}: ${file.note ?? ''}`), ...git];
      await showText('Changes', lines.join('\n') || 'Nothing is left of these changes.');
    } else if (others.length === 0) {
      await commands.executeCommand('vscode.diff', ...sides(first), `${posix.basename(first.path)} · ${title}`);
    } else {
      const rows = [first, ...others].map((file) => [sides(file)[1], ...sides(file)]);
      await commands.executeCommand('vscode.changes', title, rows);
    }
  }

  /** Shows what an undo or a redo would do, and does it on a yes. */
  async takeBack(method: 'undo' | 'redo', selector: ChangeSelector): Promise<void> {
    const plan = await this.server.request(method, { ...selector, dryRun: true });
    if (plan.steps.length === 0) {
      inform([plan.message, ...plan.left, ...plan.notCovered].join(' '));
      return;
    }
    const verb = method === 'undo' ? 'Revert' : 'Redo';
    const question = method === 'undo' ? `Revert ${plan.title}?` : `Take back ${plan.title}?`;
    if (await window.showWarningMessage(question, { modal: true, detail: describePlan(plan) }, verb)) {
      this.report(method, await this.server.request(method, { ...selector, token: plan.token }));
    }
  }

  /** Asks nothing, since the hunk is on screen and Redo brings it back. */
  async revertHunk({ selector, hunk, token }: SeenHunk): Promise<void> {
    this.report('undo', await this.server.request('undo', { ...selector, hunk, token }));
  }

  async markReviewed(selector: ChangeSelector): Promise<void> {
    await this.server.request('markReviewed', selector);
  }

  private report(method: 'undo' | 'redo', { done, message: outcome, left }: UndoResult): void {
    if (done && left.length === 0) {
      whisper(method === 'undo' ? `${outcome} "Gatepost: Redo" reverses this.` : outcome);
    } else {
      void window.showWarningMessage(message([outcome, ...left].join(' ')));
    }
  }

  private diff(selector: ChangeSelector): Promise<ChangeDiff> {
    const key = JSON.stringify(selector);
    const diff = this.diffs.get(key) ?? this.server.request('changeDiff', selector);
    this.diffs.set(key, diff);
    return diff;
  }

  private async lenses(document: TextDocument): Promise<CodeLens[]> {
    const selector = selectorOf(document.uri);
    if (!selector || field(document.uri, 'side') !== 'after') {
      return [];
    }
    try {
      const { files, token } = await this.diff(selector);
      return files.flatMap(hunkSpans).map(({ start }, hunk) => {
        const line = Math.min(start, document.lineCount - 1);
        const seen: SeenHunk = { selector, hunk, token };
        const command = { title: 'Revert this hunk', command: 'gatepost.revertHunk', arguments: [seen] };
        return new CodeLens(new Range(line, 0, line, 0), command);
      });
    } catch (error) {
      complain(error);
      return [];
    }
  }
}

function describePlan({ steps, left, notCovered }: UndoResult): string {
  const section = (heading: string, lines: string[]) => {
    const rest = lines.length > maxLines ? [`and ${lines.length - maxLines} more`] : [];
    return lines.length > 0 ? [[heading, ...lines.slice(0, maxLines), ...rest].join('\n').trim()] : [];
  };
  return [...section('', steps), ...section('Left as it is:', left), ...section('Not saved:', notCovered)].join('\n\n');
}
