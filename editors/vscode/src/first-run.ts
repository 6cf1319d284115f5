import { commands, window, type Memento } from 'vscode';
import type { Server } from './server';

/** Offers the walkthrough once, if no agent is connected. */
export async function welcome(server: Server, memory: Memento): Promise<void> {
  const connected = (await server.request('agents', {})).some((agent) => agent.on);
  await commands.executeCommand('setContext', 'gatepost.connected', connected);
  if (connected || memory.get('welcomed')) {
    return;
  }
  await memory.update('welcomed', true);
  if (await window.showInformationMessage('Gatepost is running, but no agent asks it yet.', 'Get started')) {
    await commands.executeCommand('gatepost.getStarted');
  }
}
