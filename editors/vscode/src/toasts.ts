import { commands, Disposable, window } from 'vscode';
import { rejection, type Answers } from './answers';
import { paragraph } from './layout';
import { complain, inform } from './notices';
import type { Pending } from './pending';
import type { Previews } from './previews';
import type { Approval } from './protocol';
import { label, message } from './text';

/** Raises a notification for each approval. One that hides or is dismissed leaves it pending. */
export function showToasts(pending: Pending, answers: Answers, previews: Previews): Disposable {
  const unanswered = new Set<string>();

  async function toast(approval: Approval): Promise<void> {
    const whole = paragraph(approval);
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
    unanswered.add(approval.id);
    const pressed = await window.showWarningMessage(text, ...buttons);
    unanswered.delete(approval.id);
    if (pressed && !pending.get(approval.id)) {
      inform('That approval is no longer pending.');
    } else {
      await pressed?.run();
    }
  }

  return Disposable.from(
    pending.onDidAdd((approval) => toast(approval).catch(complain)),
    // An extension cannot close one notification, only put all of them away.
    pending.onDidChange(() => {
      if (unanswered.size > 0 && pending.all().length === 0) {
        unanswered.clear();
        void commands.executeCommand('notifications.hideToasts');
      }
    }),
  );
}
