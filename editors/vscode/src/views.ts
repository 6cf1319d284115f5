import { Disposable, window, workspace } from 'vscode';
import type { CurrentFile } from './current-file';
import { fileHeading, paragraph, remarks } from './layout';
import type { Pending } from './pending';
import type { Approval, Item, LogEntry, Session, Status } from './protocol';
import type { Server } from './server';
import { grouped, Row, Tree } from './tree';

function approvalRow(approval: Approval): Row {
  const severe = approval.risk === 'high' || approval.risk === 'forbidden';
  const row = new Row(
    approval.subject.summary,
    '',
    'shield',
    severe ? 'list.errorForeground' : 'list.warningForeground',
  );
  row.id = approval.id;
  row.tooltip = paragraph(approval);
  const facts = [{ icon: 'account', text: approval.title }, ...remarks(approval)];
  return row
    .acts('approval', { approval: approval.id })
    .opens('gatepost.review', approval.id)
    .holds(() => [
      ...facts.map(({ icon, text }) => new Row(text, '', icon).opens('gatepost.explain', approval.id)),
      ...(approval.preview?.files ?? []).map((file, i) =>
        new Row(fileHeading(file), '', 'diff').opens('gatepost.showFile', approval.id, i),
      ),
    ]);
}

function sessionRow(server: Server, { id, label, detail, grants }: Session): Row {
  const row = new Row(label, detail, 'hubot').acts(grants > 0 ? 'session with grants' : 'session', { session: id });
  // A new id makes the row open when it gets its first grant.
  row.id = `${id} ${row.contextValue ?? ''}`;
  const grantRow = (grant: Item) => Row.of(grant, 'key').acts('grant', { session: id, grant: grant.id ?? '' });
  return grants > 0 ? row.holds(async () => (await server.request('grants', { session: id })).map(grantRow)) : row;
}

function ruleRow(rule: Item): Row {
  const row = Row.of(rule, 'law');
  return rule.removable && rule.id ? row.acts('rule', { rule: rule.id }) : row;
}

const decisionIcons = {
  allow: ['pass', 'testing.iconPassed'],
  ask: ['question', 'list.warningForeground'],
  deny: ['circle-slash', 'list.errorForeground'],
} as const;

function logRow(entry: LogEntry): Row {
  const [icon, color] = entry.decision ? decisionIcons[entry.decision] : ['history'];
  return new Row(
    entry.label,
    `${new Date(entry.time).toLocaleTimeString([], { timeStyle: 'short' })} ${entry.detail}`,
    icon,
    color,
  );
}

/** What keeps a folder's settings from applying, each with the way to settle it. */
function obstacleRows({ roots, problems }: Status): Row[] {
  return [
    ...(workspace.isTrusted
      ? []
      : [
          new Row('Restricted Mode', 'only reading runs unasked', 'workspace-untrusted').opens(
            'workbench.trust.manage',
          ),
        ]),
    ...roots
      .filter((root) => root.unaccepted)
      .map((root) =>
        new Row(root.label, 'settings wait for your review', 'unverified').opens('gatepost.reviewSettings'),
      ),
    ...grouped(
      problems.map((problem) => ({ ...problem, group: 'Problems' })),
      (problem) => Row.of(problem, 'warning'),
    ),
  ];
}

/** The Gatepost side bar. */
export function showViews(server: Server, pending: Pending, current: CurrentFile): Disposable {
  const served = (name: string, rows: () => Promise<Row[]>) => new Tree(name, () => (server.running ? rows() : []));
  const approvals = new Tree('pending', () => pending.all().map(approvalRow));
  const inForce = served('inForce', async () => {
    const [status, items] = await Promise.all([server.request('status', {}), server.request('inForce', current.place)]);
    inForce.view.description = current.name;
    return [...obstacleRows(status), ...grouped(items, (item) => Row.of(item, 'file'))];
  });
  const lists = [
    served('sessions', async () =>
      (await server.request('sessions', {})).map((session) => sessionRow(server, session)),
    ),
    served('rules', async () => grouped(await server.request('rules', {}), ruleRow)),
    served('log', async () => (await server.request('log', {})).map(logRow)),
    inForce,
  ];
  const refreshLists = () => {
    for (const list of lists) {
      list.refresh();
    }
  };
  return Disposable.from(
    approvals,
    ...lists,
    pending.onDidChange(() => {
      const value = pending.all().length;
      approvals.view.badge = { value, tooltip: `${value} pending` };
      approvals.refresh();
    }),
    server.on('didChangeStatus', refreshLists),
    server.onDidChangeState(refreshLists),
    window.onDidChangeActiveTextEditor(() => {
      inForce.refresh();
    }),
  );
}
