import { QuickPickItemKind, ThemeIcon, window, type QuickPickItem } from 'vscode';
import { hasSeveralHunks, isAmendable, type Amendments } from './amendments';
import type { CurrentApproval } from './current-approval';
import type { Drafts } from './drafts';
import { heading } from './layout';
import { confirm, inform, whisper } from './notices';
import type { Pending } from './pending';
import type { Previews } from './previews';
import { maxNote, type Answer, type Approval, type Choice } from './protocol';
import { label, message } from './text';

/** The ways to answer. Each names its approval, and starts from the user's own click or key. */
export class Answers {
  constructor(
    private readonly pending: Pending,
    private readonly current: CurrentApproval,
    private readonly previews: Previews,
    private readonly drafts: Drafts,
    private readonly amendments: Amendments,
  ) {}

  /** Gives the narrowest yes. */
  async allow(approval: Approval): Promise<void> {
    if (this.isAimedAt(approval)) {
      await this.give(approval, approval.choices[0]);
    }
  }

  async reject(approval: Approval): Promise<void> {
    if (this.isAimedAt(approval)) {
      await this.give(approval, rejection(approval));
    }
  }

  /** Offers every choice with what it covers. Enter alone opens the page, and answers nothing. */
  async choose(approval: Approval): Promise<void> {
    if (!this.isPending(approval)) {
      return;
    }
    this.current.pick(approval);
    const row = (name: string, detail: string, icon: string, run: () => Promise<void>) => ({
      label: label(name),
      detail: label(detail),
      iconPath: new ThemeIcon(icon),
      run,
    });
    const choices = (allows: boolean) =>
      approval.choices
        .filter((choice) => choice.allows === allows)
        .map((choice) =>
          row(choice.label, choice.covers, allows ? 'check' : 'close', () => this.give(approval, choice)),
        );
    const covers = approval.amend?.covers ?? '';
    const separator = { label: '', kind: QuickPickItemKind.Separator };
    const picked = await window.showQuickPick<QuickPickItem & { run?: () => Promise<void> }>(
      [
        row('Explain', 'The whole call, why it asks, and what each choice does.', 'info', () =>
          this.previews.showPage(approval),
        ),
        separator,
        ...choices(true),
        separator,
        ...(isAmendable(approval) ? [row('Amend…', covers, 'edit', () => this.amendments.edit(approval))] : []),
        ...(hasSeveralHunks(approval)
          ? [row('Allow some hunks…', covers, 'checklist', () => this.amendments.pickHunks(approval))]
          : []),
        separator,
        ...choices(false),
      ],
      { title: label(heading(approval)), placeHolder: approval.subject.summary },
    );
    await picked?.run?.();
  }

  private isPending(approval: Approval): boolean {
    const waits = this.pending.get(approval.id) !== undefined;
    if (!waits) {
      inform('That approval is no longer pending.');
    }
    return waits;
  }

  /** Whether a single press can be meant for an approval. One that was not on screen is put there instead. */
  private isAimedAt(approval: Approval): boolean {
    if (!this.isPending(approval)) {
      return false;
    }
    this.current.pick(approval);
    if (!this.current.steady) {
      whisper('Ignored a press: this approval had only just appeared.');
    }
    return this.current.steady;
  }

  private async give(approval: Approval, choice: Choice | undefined): Promise<void> {
    const dropsDraft = choice?.allows && this.drafts.amendment(approval);
    if (dropsDraft && !(await confirm("Allow the agent's version, and drop your changes to it?"))) {
      return;
    }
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
