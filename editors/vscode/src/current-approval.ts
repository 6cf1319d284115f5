import { EventEmitter } from 'vscode';
import type { Ending, Pending } from './pending';
import type { Approval } from './protocol';

/** A press this soon after the user's last one is a double click or a held key. */
const reboundMs = 600;

/** A press this soon after an approval went away by itself was aimed at that one. */
const surpriseMs = 1500;

/**
 * The one approval that is on screen and can be answered; the rest wait their turn. Its buttons take the place of
 * the last one's, so it takes no answer at first, and never follows by itself one that the user did not answer.
 */
export class CurrentApproval {
  private id: string | undefined;
  private pickedByUser = false;
  private answerableFrom = -Infinity;
  private readonly changed = new EventEmitter<void>();
  /** Fires when the current approval, anything about it, or the number that wait has changed. */
  readonly onDidChange = this.changed.event;
  /** Why the last one went away, for as long as the user has not picked the next. */
  interruption: string | undefined;

  constructor(private readonly pending: Pending) {
    pending.onDidAdd((approval) => {
      this.admit(approval);
    });
    pending.onDidEnd((ending) => {
      this.advance(ending);
    });
    pending.onDidChange(() => {
      this.changed.fire();
    });
  }

  get approval(): Approval | undefined {
    return this.pending.get(this.id ?? '');
  }

  /** How many wait besides the current one. */
  get others(): number {
    return this.pending.all().length - (this.approval ? 1 : 0);
  }

  /** Whether it has been on screen long enough for a press to be meant for it. */
  get steady(): boolean {
    return performance.now() >= this.answerableFrom;
  }

  /** Makes an approval the current one, at the user's wish. */
  pick(approval: Approval): void {
    if (approval.id !== this.id) {
      this.replace(approval, reboundMs);
      this.changed.fire();
    }
    this.pickedByUser = true;
  }

  private admit(approval: Approval): void {
    const shown = this.approval;
    if (approval.kind === 'confirmation' || approval.kind === 'sample') {
      this.replace(approval, shown ? reboundMs : 0);
      this.pickedByUser = true;
    } else if (!shown && this.interruption === undefined) {
      this.replace(approval, 0);
    } else if (shown?.kind === 'settings' && !this.pickedByUser && approval.expires) {
      // Settings can wait for ever, and an agent cannot.
      this.replace(approval, surpriseMs);
    }
  }

  private advance({ id, why }: Ending): void {
    const waiting = this.pending.all();
    if (id === this.id && why === undefined) {
      this.replace(waiting.find((approval) => approval.expires) ?? waiting[0], reboundMs);
    } else if (id === this.id) {
      this.replace(undefined, surpriseMs);
      this.interruption = why;
    }
    if (waiting.length === 0) {
      this.interruption = undefined;
    }
  }

  private replace(approval: Approval | undefined, pauseMs: number): void {
    this.id = approval?.id;
    this.pickedByUser = false;
    this.interruption = undefined;
    this.answerableFrom = Math.max(this.answerableFrom, performance.now() + pauseMs);
  }
}
