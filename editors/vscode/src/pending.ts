import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'vscode';
import { State } from 'vscode-languageclient/node';
import { whisper } from './notices';
import type { Answer, Approval, Preview } from './protocol';
import type { Server } from './server';

export interface Ending {
  id: string;
  /** Why it went away, unless the user answered it. */
  why: string | undefined;
}

/** The approvals that wait for the user. Everything that shows one follows this list. */
export class Pending {
  private readonly approvals = new Map<string, Approval>();
  /** Receives the answer to each question that `ask` raised. */
  private readonly askers = new Map<string, (yes: boolean) => void>();
  private readonly added = new EventEmitter<Approval>();
  private readonly ended = new EventEmitter<Ending>();
  private readonly changed = new EventEmitter<string>();
  readonly onDidAdd = this.added.event;
  readonly onDidEnd = this.ended.event;
  /** Names an approval that was added, has a new preview or new warnings, or is over. */
  readonly onDidChange = this.changed.event;

  constructor(private readonly server: Server) {
    server.on('approval', (approval) => {
      this.add(approval);
    });
    server.on('didPreview', ({ id, preview }) => {
      this.update(id, { preview });
    });
    server.on('didChangeWarnings', ({ id, warnings }) => {
      this.update(id, { warnings });
    });
    server.on('didWithdraw', ({ id, answered, message = 'Withdrawn.' }) => {
      this.remove(id, answered ? undefined : message);
    });
    server.onDidChangeState((state) => {
      for (const id of state === State.Running ? [] : this.approvals.keys()) {
        this.remove(id, 'The server stopped, so no waiting call was approved.');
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
      kind: 'confirmation',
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

  private update(id: string, change: Partial<Approval>): void {
    const approval = this.get(id);
    if (approval) {
      Object.assign(approval, change);
      this.changed.fire(id);
    }
  }

  private remove(id: string, why?: string): void {
    this.askers.get(id)?.(false);
    this.askers.delete(id);
    if (this.approvals.delete(id)) {
      if (why) {
        whisper(why);
      }
      this.ended.fire({ id, why });
      this.changed.fire(id);
    }
  }
}
