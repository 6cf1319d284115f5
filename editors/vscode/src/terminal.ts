import { basename, delimiter, dirname } from 'node:path';
import { window, type Disposable, type EnvironmentVariableCollection } from 'vscode';
import type { Server } from './server';

/** Lets VS Code's terminals run `gatepost`, which denials name. One that the user installed comes first. */
export function offerCommandLine(server: Server, environment: EnvironmentVariableCollection): Disposable {
  environment.description = 'Adds the gatepost command to the end of PATH.';
  return server.onDidChangeState(() => {
    if (server.program) {
      environment.append('PATH', delimiter + dirname(server.program));
    }
  });
}

/** Runs a verb that talks to the user, in a terminal of its own. */
export function runInTerminal(server: Server, verb: 'import' | 'doctor'): void {
  if (!server.program) {
    throw new Error('Gatepost is not running. Run "Gatepost: Restart Server".');
  }
  const PATH = dirname(server.program) + delimiter + (process.env.PATH ?? '');
  const terminal = window.createTerminal({ name: `gatepost ${verb}`, env: { PATH } });
  terminal.show();
  terminal.sendText(`${basename(server.program)} ${verb}`);
}
