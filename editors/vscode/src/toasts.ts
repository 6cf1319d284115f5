import { setTimeout as sleep } from 'node:timers/promises';
import { commands, Disposable, window } from 'vscode';
import { rejection, type Answers } from './answers';
import type { CurrentApproval } from './current-approval';
import { paragraph, sentence } from './layout';
import { complain } from './notices';
import type { Previews } from './previews';
import type { Approval } from './protocol';
import { label, message } from './text';

/** How long a new approval's notification waits to say what the call would destroy. */
const previewPatienceMs = 400;

/** VS Code does not show the fourth of the notifications that come within 800 ms. */
const leastGapMs = 400;

interface Toast {
  text: string;
  buttons: { title: string; run: () => Thenable<unknown> }[];
}

/**
 * Keeps one notification on screen, for the current approval. One that hides or is dismissed leaves it pending.
 * An extension can neither change nor close a notification, so an outdated one is put away with all others.
 */
export function showToasts(current: CurrentApproval, answers: Answers, previews: Previews): Disposable {
  /** The last one raised. It is open until it is pressed or dismissed. */
  let raised: { text: string; open: boolean } | undefined;
  let awaitedPreview: { id: string; timer: NodeJS.Timeout | undefined } | undefined;
  let turn = Promise.resolve();

  function approvalToast(approval: Approval): Toast {
    const whole = paragraph(approval, current.others);
    const text = message(whole);
    const cut = approval.subject.cut || text.length < whole.length;
    const hasImpact = approval.preview?.pending ?? Boolean(approval.preview?.impacts.length);
    // A notification has room for four short buttons.
    const buttons = [
      { title: label(approval.choices[0]?.label ?? 'Allow'), run: () => answers.allow(approval) },
      { title: label(rejection(approval)?.label ?? 'Reject'), run: () => answers.reject(approval) },
      ...(approval.choices.length > 2 ? [{ title: 'More…', run: () => answers.choose(approval) }] : []),
      { title: cut ? 'Read all' : hasImpact ? 'Preview' : 'Explain', run: () => previews.showPage(approval) },
    ];
    return { text, buttons };
  }

  /** Starts the wait for an approval's preview, and reports whether it still lasts. */
  function awaitsPreview({ id, preview }: Approval): boolean {
    if (preview?.pending && awaitedPreview?.id !== id) {
      const awaited: NonNullable<typeof awaitedPreview> = {
        id,
        timer: setTimeout(() => {
          awaited.timer = undefined;
          refresh();
        }, previewPatienceMs),
      };
      awaitedPreview = awaited;
    }
    return Boolean(preview?.pending && awaitedPreview?.timer);
  }

  function wanted(): Toast | undefined {
    const { approval, interruption, others } = current;
    if (interruption !== undefined) {
      const buttons = [{ title: 'Show next', run: () => commands.executeCommand('gatepost.review') }];
      return { text: message(`${sentence(interruption)} ${others} more waiting.`), buttons };
    }
    return approval && !awaitsPreview(approval) ? approvalToast(approval) : undefined;
  }

  async function raise({ text, buttons }: Toast): Promise<void> {
    const own = { text, open: true };
    raised = own;
    const pressed = await window.showWarningMessage(text, ...buttons);
    own.open = false;
    if (pressed) {
      try {
        await pressed.run();
      } finally {
        // A press that answered nothing must not cost the user the buttons.
        raised = raised === own ? undefined : raised;
        refresh();
      }
    }
  }

  function refresh(): void {
    turn = turn
      .then(async () => {
        if (wanted()?.text === raised?.text) {
          return;
        }
        if (raised?.open) {
          await commands.executeCommand('notifications.hideToasts');
        }
        raised = undefined;
        const toast = wanted();
        if (toast) {
          raise(toast).catch(complain);
          await sleep(leastGapMs);
        }
      })
      .catch(complain);
  }

  return Disposable.from(current.onDidChange(refresh), {
    dispose: () => {
      clearTimeout(awaitedPreview?.timer);
    },
  });
}
