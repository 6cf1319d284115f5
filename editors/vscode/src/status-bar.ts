import { Disposable, StatusBarAlignment, ThemeColor, window } from 'vscode';
import { State } from 'vscode-languageclient/node';
import type { Pending } from './pending';
import type { Server } from './server';
import { label } from './text';

/** Two items: the mode, which switches it, and the number of pending approvals, which opens the current one. */
export function showStatusBar(server: Server, pending: Pending): Disposable {
  const mode = window.createStatusBarItem('mode', StatusBarAlignment.Left, 2);
  mode.name = 'Gatepost mode';
  const count = window.createStatusBarItem('pending', StatusBarAlignment.Left, 1);
  count.name = 'Gatepost approvals';
  count.command = 'gatepost.review';
  count.tooltip = 'Gatepost: review a pending approval';
  count.backgroundColor = new ThemeColor('statusBarItem.warningBackground');

  const show = (text: string, tooltip: string, command: string, background?: string) => {
    Object.assign(mode, { text, tooltip, command, backgroundColor: background && new ThemeColor(background) });
    mode.show();
  };
  return Disposable.from(
    mode,
    count,
    server.onDidChangeState((state) => {
      if (state === State.Starting) {
        show('$(loading~spin) Gatepost', 'Gatepost is starting', 'gatepost.showOutput');
      } else if (state !== State.Running) {
        show(
          '$(error) Gatepost stopped',
          'No approvals reach this window. Click to restart.',
          'gatepost.restart',
          'statusBarItem.errorBackground',
        );
      }
    }),
    server.on('didChangeStatus', (status) => {
      const meaning = status.modes.find(({ id }) => id === status.mode)?.detail ?? '';
      const alerts = status.alerts.map((alert) => `${alert.label}. ${alert.detail ?? ''}`);
      const [icon, click, command] =
        alerts.length > 0
          ? ['warning', 'Click to see what is wrong.', 'gatepost.showInForce']
          : ['shield', 'Click to switch the mode.', 'gatepost.setMode'];
      const tooltip = [`Gatepost ${status.version}: ${status.text}`, meaning, ...alerts, click]
        .filter(Boolean)
        .join('\n');
      const background = status.mode === 'full' || alerts.length > 0 ? 'statusBarItem.warningBackground' : undefined;
      show(`$(${icon}) Gatepost: ${label(status.text)}`, tooltip, command, background);
    }),
    pending.onDidChange(() => {
      const waiting = pending.all().length;
      count.text = `$(bell-dot) ${waiting} pending`;
      if (waiting > 0) {
        count.show();
      } else {
        count.hide();
      }
    }),
  );
}
