import { window, workspace, type ExtensionContext } from 'vscode';
import { raiseAlerts } from './alerts';
import { Answers } from './answers';
import { registerCommands } from './commands';
import { Controls } from './controls';
import { CurrentFile } from './current-file';
import { reportEditorState } from './editor-state';
import { welcome } from './first-run';
import { complain, whisper } from './notices';
import { Pending } from './pending';
import { Previews } from './previews';
import { Server } from './server';
import { showStatusBar } from './status-bar';
import { showToasts } from './toasts';
import { showViews } from './views';

let running: Server | undefined;

export function activate(context: ExtensionContext): void {
  const log = window.createOutputChannel('Gatepost', { log: true });
  const server = new Server(context.extensionPath, log);
  const pending = new Pending(server);
  const previews = new Previews(pending);
  const answers = new Answers(pending, previews);
  const controls = new Controls(server, pending);
  const current = new CurrentFile(server);
  context.subscriptions.push(
    log,
    previews,
    current,
    showToasts(pending, answers, previews),
    raiseAlerts(pending, log),
    showStatusBar(server, pending),
    showViews(server, pending, current),
    reportEditorState(server),
    registerCommands({ context, log, server, pending, previews, answers, controls, current }),
    server.on('didReload', ({ message }) => {
      log.info(message);
      whisper(message);
    }),
    workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration('gatepost.path')) {
        server.restart().catch(complain);
      }
    }),
  );
  running = server;
  server
    .restart()
    .then(() => welcome(server, context.globalState))
    .catch(complain);
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
