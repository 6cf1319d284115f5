import { ThemeIcon, Uri, window } from 'vscode';
import { noteConnected } from './first-run';
import { confirm, inform, whisper } from './notices';
import type { Pending } from './pending';
import type { Actions, Option, Outcome } from './protocol';
import type { Server } from './server';
import { label } from './text';

/** The longest question that every platform's dialog shows whole. */
const dialogLength = 600;

/** The user's changes to modes, grants, rules, hooks and presets. */
export class Controls {
  constructor(
    private readonly server: Server,
    private readonly pending: Pending,
  ) {}

  /** Makes a change, asking whatever the server wants confirmed. Reports whether it went ahead. */
  async change<M extends keyof Actions>(method: M, params: Actions[M], say = inform): Promise<boolean> {
    const send = (token?: string): Promise<Outcome> => this.server.request(method, { ...params, token });
    let outcome = await send();
    while (outcome.confirm) {
      const { confirm: question, preview, token } = outcome;
      if (
        !(await (preview || question.length > dialogLength ? this.pending.ask(question, preview) : confirm(question)))
      ) {
        return false;
      }
      outcome = await send(token);
    }
    if (outcome.message) {
      say(outcome.message);
    }
    return true;
  }

  /** Switches a session's mode, or with none the window's. */
  async pickMode(session?: string): Promise<void> {
    const status = await this.server.request('status', {});
    const named = session ? (await this.server.request('sessions', {})).find(({ id }) => id === session) : undefined;
    const picked = await window.showQuickPick(
      status.modes.map((mode) => ({
        mode: mode.id ?? '',
        label: label(mode.label),
        description: label(mode.detail ?? ''),
        iconPath: new ThemeIcon(mode.id === (named?.mode ?? status.windowMode) ? 'check' : 'blank'),
      })),
      { title: label(`Gatepost: mode of ${named?.label ?? 'this window and its sessions'}`) },
    );
    if (picked) {
      await this.change('setMode', { mode: picked.mode, ...(session && { session }) }, whisper);
    }
  }

  async connectAgent(): Promise<void> {
    const agents = await this.server.request('agents', {});
    await this.changeHook(
      'connect',
      agents.sort((a, b) => Number(b.found ?? false) - Number(a.found ?? false)),
    );
  }

  async disconnectAgent(): Promise<void> {
    const agents = (await this.server.request('agents', {})).filter((agent) => agent.registered);
    if (agents.length === 0) {
      inform('No agent is connected.');
    } else {
      await this.changeHook('disconnect', agents);
    }
  }

  private async changeHook(method: 'connect' | 'disconnect', agents: Option[]): Promise<void> {
    const picked = await window.showQuickPick(
      agents.map(({ id, label: name, detail, on, registered }) => ({
        id,
        label: label(name),
        // What is wrong with a hook takes a line of its own.
        [registered && !on ? 'detail' : 'description']: label(detail),
        iconPath: new ThemeIcon(on ? 'check' : registered ? 'warning' : 'plug'),
      })),
      { title: `Gatepost: ${method} an agent`, placeHolder: 'You will see the change to its settings first' },
    );
    if (picked) {
      await this.change(method, { agent: picked.id });
      await noteConnected(this.server);
    }
  }

  async openSettings(): Promise<void> {
    await window.showTextDocument(Uri.parse((await this.server.request('settingsFile', {})).uri));
  }

  async pickPresets(): Promise<void> {
    const presets = await this.server.request('presets', {});
    const picked = await window.showQuickPick(
      presets.map(({ id, label: name, detail, on }) => ({ id, label: label(name), detail: label(detail), picked: on })),
      { title: 'Gatepost: what else may run without asking, in every project?', canPickMany: true },
    );
    if (picked) {
      await this.change('setPresets', { ids: picked.map(({ id }) => id) });
    }
  }
}
