import { execFile } from 'node:child_process';
import { homedir } from 'node:os';
import { env, window, workspace, type Disposable, type LogOutputChannel } from 'vscode';
import type { Pending } from './pending';

/** One alert stands for all that arrives within this time. */
const quietMs = 10_000;

/** The alert's text is fixed, so nothing from a call reaches a script or a locked screen. */
const text = 'An approval is waiting in your editor.';

function alertCommand(): [string, string[]] {
  if (process.platform === 'darwin') {
    return ['/usr/bin/osascript', ['-e', `display notification "${text}" with title "Gatepost"`]];
  }
  if (process.platform === 'win32' || env.remoteName === 'wsl') {
    const script = [
      'Add-Type -AssemblyName System.Windows.Forms, System.Drawing',
      '$icon = New-Object System.Windows.Forms.NotifyIcon',
      '$icon.Icon = [System.Drawing.SystemIcons]::Shield',
      '$icon.Visible = $true',
      `$icon.ShowBalloonTip(8000, 'Gatepost', '${text}', 'Warning')`,
      'Start-Sleep 8',
      '$icon.Dispose()',
    ];
    return ['powershell.exe', ['-NoProfile', '-NonInteractive', '-Command', script.join('; ')]];
  }
  return ['notify-send', ['--app-name=Gatepost', 'Gatepost', text]];
}

/** Raises a system notification when an approval arrives in a window without focus. */
export function raiseAlerts(pending: Pending, log: LogOutputChannel): Disposable {
  let last = -Infinity;
  return pending.onDidAdd(() => {
    const wanted = !window.state.focused && workspace.getConfiguration('gatepost').get('systemAlerts', true);
    if (!wanted || performance.now() - last < quietMs) {
      return;
    }
    last = performance.now();
    execFile(...alertCommand(), { cwd: homedir(), timeout: 2 * quietMs, windowsHide: true }, (error) => {
      if (error) {
        log.warn(`No system alert: ${error.message}`);
      }
    });
  });
}
