import { QuickPickItemKind, ThemeIcon, window, type QuickPickItem } from 'vscode';
import { confirm, whisper } from './notices';
import type { Pending } from './pending';
import type { Previews } from './previews';
import { maxNote, type Answer, type Approval, type Choice } from './protocol';
import { label, message } from './text';

/** A second press within this time is a double click or a held key, aimed at the approval before. */
const reboundMs = 600;

/** The ways to answer. Each names its approval, and starts from the user's own click or key. */
export class Answers {
  private lastPress = -Infinity;

  constructor(
    private readonly pending: Pending,
    private readonly previews: Previews,
  ) {}

  /** Gives the narrowest yes, unless the press came too soon after another. */
  async allow(approval: Approval): Promise<void> {
    const rebound = performance.now() - this.lastPress < reboundMs;
    this.lastPress = performance.now();
    if (rebound) {
      whisper('Ignored a double press.');
    } else {
      await this.give(approval, approval.choices[0]);
    }
  }

  async reject(approval: Approval): Promise<void> {
    await this.give(approval, rejection(approval));
  }

  /** Offers every choice with what it covers. Enter alone opens the page, and answers nothing. */
  async choose(approval: Approval): Promise<void> {
    const rows = (allows: boolean) =>
      approval.choices
        .filter((choice) => choice.allows === allows)
        .map((choice) => ({
          label: label(choice.label),
          detail: label(choice.covers),
          iconPath: new ThemeIcon(allows ? 'check' : 'close'),
          choice,
        }));
    const separator = { label: '', kind: QuickPickItemKind.Separator };
    const picked = await window.showQuickPick<QuickPickItem & { choice?: Choice }>(
      [
        {
          label: 'Explain',
          detail: 'The whole call, why it asks, and what each choice does.',
          iconPath: new ThemeIcon('info'),
        },
        separator,
        ...rows(true),
        separator,
        ...rows(false),
      ],
      { title: label(approval.title), placeHolder: approval.subject.summary },
    );
    if (picked) {
      await (picked.choice ? this.give(approval, picked.choice) : this.previews.showPage(approval));
    }
  }

  private async give(approval: Approval, choice: Choice | undefined): Promise<void> {
    const answer = choice && (await complete(approval, choice));
    if (answer) {
      await this.pending.answer(approval.id, answer);
    }
  }
}

export function rejection(approval: Approval): Choice | undefined {
  return approval.choices.find((choice) => choice.id === 'reject');
}

/** Asks for what a choice needs. Undefined means that the user backed out. */
async function complete(approval: Approval, choice: Choice): Promise<Answer | undefined> {
  const answer: Answer = { choice: choice.id };
  if (choice.note) {
    const note = await window.showInputBox({
      title: label(`${choice.label}: ${approval.subject.summary}`),
      prompt: label(message(choice.covers)),
      ignoreFocusOut: true,
      validateInput: (text) =>
        Array.from(text).length > maxNote ? `A note has at most ${maxNote} characters.` : undefined,
    });
    if (note === undefined) {
      return undefined;
    }
    answer.note = note;
  }
  if (choice.confirm) {
    return (await confirm(choice.confirm)) ? { ...answer, confirmed: true } : undefined;
  }
  return answer;
}
