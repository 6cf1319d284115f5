import { Disposable, TreeItemCollapsibleState, workspace } from 'vscode';
import { clockTime } from './layout';
import type { ChangedCall, ChangedSession, ChangedTurn, ChangeSelector, Diff } from './protocol';
import type { Server } from './server';
import { Row, Tree } from './tree';

const changeIcons = { create: 'diff-added', edit: 'diff-modified', delete: 'diff-removed', rename: 'diff-renamed' };

type FileSummary = Pick<Diff, 'path' | 'uri' | 'change' | 'added' | 'removed'> & { undone?: boolean };

/** A row that stands for some changes. `kind` decides its buttons. */
function changeRow(row: Row, kind: string, changes: ChangeSelector, title: string): Row {
  // An id keeps a row open or closed across refreshes.
  row.id = JSON.stringify(changes);
  return row.acts(kind, { changes, title });
}

function fileRow(file: FileSummary, within: ChangeSelector, kind: string, title: string): Row {
  const detail = `+${file.added} −${file.removed}${file.undone ? ', undone' : ''}`;
  const row = new Row(file.path, detail, changeIcons[file.change]);
  changeRow(row, file.undone ? 'undone' : kind, { ...within, paths: [file.uri] }, title);
  return row.opens('gatepost.showChanges', row.target);
}

function callRow(call: ChangedCall): Row {
  const { id, subject, tool } = call;
  const kind = call.undone ? 'undone' : 'changes';
  const icon = call.undone ? 'discard' : tool === 'shell' ? 'terminal' : 'edit';
  const row = new Row(subject.summary, `${call.summary} · ${clockTime(call.time)}`, icon);
  changeRow(row, kind, { id }, subject.summary).holds(() => [
    ...call.files.map((file) => fileRow(file, { id }, 'changes', subject.summary)),
    ...(call.moreFiles ? [new Row(`and ${call.moreFiles} more files`)] : []),
    ...(call.git ?? []).map((line) => new Row(line, '', 'git-branch')),
    ...(call.notCovered ?? []).map((line) => new Row(line, 'not saved', 'warning')),
  ]);
  row.collapsibleState = TreeItemCollapsibleState.Collapsed;
  return row.opens('gatepost.showChanges', row.target);
}

function turnRow({ id, label, calls }: ChangedTurn): Row {
  const kind = calls.every((call) => call.undone) ? 'undone' : 'changes';
  return changeRow(new Row(label, '', 'comment'), kind, { id, span: 'turn' }, label).holds(() =>
    calls.toReversed().map(callRow),
  );
}

/** The user's own undos and redos have no session, and no turns worth a row. */
function sessionRow({ id, session, label, turns }: ChangedSession): Row {
  const newestFirst = turns.toReversed();
  if (!session) {
    return new Row(label, '', 'account').holds(() =>
      newestFirst.flatMap(({ calls }) => calls.toReversed().map(callRow)),
    );
  }
  return changeRow(new Row(label, '', 'hubot'), 'changes', { id, span: 'session' }, label).holds(() =>
    newestFirst.map(turnRow),
  );
}

async function rows(server: Server): Promise<Row[]> {
  const span: ChangeSelector = { span: 'unreviewed' };
  const [{ sessions, older, problems = [] }, { files, moreFiles = 0 }] = await Promise.all([
    server.request('changes', {}),
    server.request('changeDiff', span),
  ]);
  const count = files.length + moreFiles;
  const unreviewed = new Row('Not reviewed', `${count} ${count === 1 ? 'file' : 'files'}`, 'eye');
  changeRow(unreviewed, 'changes unreviewed', span, 'Not reviewed').holds(() =>
    files.map((file) => fileRow(file, span, 'changes unreviewed', 'Not reviewed')),
  );
  return [
    ...problems.map((problem) => new Row(problem, '', 'warning')),
    ...(count > 0 ? [unreviewed] : []),
    ...sessions.toReversed().map(sessionRow),
    ...(older ? [new Row(`${older} older calls`, 'gatepost changes lists them')] : []),
  ];
}

/** The view of what each session changed, turn by turn, newest first. */
export function showChangesView(server: Server): Disposable {
  const tree = new Tree('changes', () => (server.running ? rows(server) : []));
  const refresh = () => {
    tree.refresh();
  };
  return Disposable.from(
    tree,
    server.on('didChangeChanges', refresh),
    server.onDidChangeState(refresh),
    workspace.onDidSaveTextDocument(refresh),
  );
}
