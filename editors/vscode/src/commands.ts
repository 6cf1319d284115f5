import { commands, Disposable, Uri, window, type ExtensionContext, type LogOutputChannel } from 'vscode';
import type { Answers } from './answers';
import type { Controls } from './controls';
import type { CurrentFile } from './current-file';
import { complain, whisper } from './notices';
import type { Pending } from './pending';
import { approvalIn, approvalOf, type Previews } from './previews';
import type { Approval } from './protocol';
import type { Server } from './server';
import { Row } from './tree';

export interface Parts {
  context: ExtensionContext;
  log: LogOutputChannel;
  server: Server;
  pending: Pending;
  previews: Previews;
  answers: Answers;
  controls: Controls;
  current: CurrentFile;
}

function approvalInFront(): string | undefined {
  return approvalIn(window.tabGroups.activeTabGroup.activeTab);
}

/**
 * A command's argument is a row, an editor's document, an id, or from a key "front" for the tab in front.
 * The button of a row that has just gone passes nothing, which must not stand for another approval.
 */
function approvalNamedBy(source: unknown): string | undefined {
  if (source instanceof Row) {
    return source.target.approval;
  }
  if (source instanceof Uri) {
    return approvalOf(source);
  }
  if (source === 'front') {
    return approvalInFront();
  }
  return typeof source === 'string' ? source : undefined;
}

export function registerCommands({
  context,
  log,
  server,
  pending,
  previews,
  answers,
  controls,
  current,
}: Parts): Disposable {
  /** Only a command that shows something may fall back on the approval in front, or the oldest. */
  const onApproval =
    (act: (approval: Approval, detail: unknown) => Promise<void>, fallback?: 'oldest') =>
    async (source: unknown, detail: unknown) => {
      const id = approvalNamedBy(source) ?? (fallback && approvalInFront());
      const approval = id ? pending.get(id) : fallback && pending.all()[0];
      if (approval) {
        await act(approval, detail);
      } else {
        whisper(fallback && !id ? 'Nothing is waiting for you.' : 'That approval is no longer pending.');
      }
    };
  const onRow = (act: (target: Row['target']) => unknown) => (source: unknown) =>
    source instanceof Row && act(source.target);

  const handlers: Record<string, (source: unknown, detail: unknown) => unknown> = {
    allow: onApproval((approval) => answers.allow(approval)),
    reject: onApproval((approval) => answers.reject(approval)),
    choose: onApproval((approval) => answers.choose(approval), 'oldest'),
    review: onApproval((approval) => previews.show(approval), 'oldest'),
    explain: onApproval((approval) => previews.showPage(approval), 'oldest'),
    showFile: onApproval((approval, index) => previews.showFile(approval, Number(index))),
    setMode: () => controls.pickMode(),
    setSessionMode: onRow(({ session }) => session && controls.pickMode(session)),
    revoke: onRow(
      ({ session, grant }) => session && grant && controls.change('revoke', { session, id: grant }, whisper),
    ),
    revokeSession: onRow(({ session }) => session && controls.change('revoke', { session, all: true }, whisper)),
    revokeAll: () => controls.change('revoke', { all: true }, whisper),
    removeRule: onRow(({ rule }) => rule && controls.change('removeRule', { id: rule })),
    retry: () => controls.change('retry', {}),
    reviewSettings: () => controls.change('reviewSettings', {}),
    showInForce: () => commands.executeCommand('gatepost.inForce.focus'),
    showInstructions: () => current.showInstructions(),
    connect: async () => {
      if (await controls.connectAgent()) {
        await commands.executeCommand('setContext', 'gatepost.connected', true);
      }
    },
    presets: () => controls.pickPresets(),
    sample: () => controls.change('sample', {}),
    getStarted: async () => {
      // VS Code learns of an extension's walkthrough only once its welcome page has opened.
      await commands.executeCommand('workbench.action.openWalkthrough');
      await commands.executeCommand('workbench.action.openWalkthrough', `${context.extension.id}#start`);
    },
    restart: () => server.restart(),
    showOutput: () => {
      log.show();
    },
  };
  return Disposable.from(
    ...Object.entries(handlers).map(([name, handler]) =>
      commands.registerCommand(`gatepost.${name}`, async (source: unknown, detail: unknown) => {
        try {
          await handler(source, detail);
        } catch (error) {
          complain(error);
        }
      }),
    ),
  );
}
