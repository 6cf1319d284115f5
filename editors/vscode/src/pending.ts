import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'vscode';
import { State } from 'vscode-languageclient/node';
import { whisper } from './notices';
import type { Answer, Approval, Preview } from './protocol';
import type { Server } from './server';

/** The approvals that wait for the user. Everything that shows one follows this list. */
export class Pending {
  private readonly approvals = new Map<string, Approval>();
  /** Receives the answer to each question that `ask` raised. */
  private readonly askers = new Map<string, (yes: boolean) => void>();
  private readonly added = new EventEmitter<Approval>();
  private readonly changed = new EventEmitter<string>();
  readonly onDidAdd = this.added.event;
  /** Names an approval that was added, has a new preview, or is over. */
  readonly onDidChange = this.changed.event;

  constructor(private readonly server: Server) {
    server.on('approval', (approval) => {
      this.add(approval);
    });
    server.on('didPreview', ({ id, preview }) => {
      const approval = this.get(id);
      if (approval) {
        approval.preview = preview;
        this.changed.fire(id);
      }
    });
    server.on('didWithdraw', ({ id, message }) => {
      if (message && this.get(id)) {
        whisper(message);
      }
      this.remove(id);
    });
    server.onDidChangeState((state) => {
      if (state !== State.Running && this.approvals.size > 0) {
        whisper('The server stopped, so every waiting call was denied.');
        for (const id of this.approvals.keys()) {
          this.remove(id);
        }
      }
    });
  }

  /** Oldest first. */
  all(): Approval[] {
    return [...this.approvals.values()];
  }

  get(id: string): Approval | undefined {
    return this.approvals.get(id);
  }

  async answer(id: string, answer: Answer): Promise<void> {
    const asker = this.askers.get(id);
    if (asker) {
      asker(answer.choice !== 'reject');
    } else {
      await this.server.request('answer', { ...answer, id });
    }
    this.remove(id);
  }

  /** Puts a confirmation that is too much for a dialog among the approvals, which have room for it. */
  ask(question: string, preview?: Preview): Promise<boolean> {
    const id = randomUUID();
    const answered = new Promise<boolean>((resolve) => this.askers.set(id, resolve));
    this.add({
      id,
      title: 'Please confirm',
      subject: { summary: question, full: question, cut: false },
      reason: '',
      warnings: [],
      explanation: '',
      choices: [
        { id: 'yes', label: 'Confirm', covers: 'Does exactly what is shown.', allows: true },
        { id: 'reject', label: 'Cancel', covers: 'Changes nothing.', allows: false },
      ],
      ...(preview && { preview }),
    });
    return answered;
  }

  private add(approval: Approval): void {
    this.approvals.set(approval.id, approval);
    this.added.fire(approval);
    this.changed.fire(approval.id);
  }

  private remove(id: string): void {
    this.askers.get(id)?.(false);
    this.askers.delete(id);
    if (this.approvals.delete(id)) {
      this.changed.fire(id);
    }
  }
}
