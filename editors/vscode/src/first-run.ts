import { commands, window, type Memento } from 'vscode';
import type { Server } from './server';

/** Reports whether any agent has Gatepost's hook, and lets the views and the walkthrough know. */
export async function noteConnected(server: Server): Promise<boolean> {
  const connected = (await server.request('agents', {})).some((agent) => agent.registered);
  await commands.executeCommand('setContext', 'gatepost.connected', connected);
  return connected;
}

/** Offers the walkthrough once, if no agent is connected. */
export async function welcome(server: Server, memory: Memento): Promise<void> {
  const connected = await noteConnected(server);
  if (connected || memory.get('welcomed')) {
    return;
  }
  await memory.update('welcomed', true);
  if (await window.showInformationMessage('Gatepost is running, but no agent asks it yet.', 'Get started')) {
    await commands.executeCommand('gatepost.getStarted');
  }
}
