import { QuickPickItemKind, window, type QuickPickItem } from 'vscode';
import type { Drafts } from './drafts';
import { heading } from './layout';
import { whisper } from './notices';
import type { Pending } from './pending';
import type { Previews } from './previews';
import type { Amendment, Approval, Diff, Hunk } from './protocol';
import { label, message } from './text';

/** The ways to approve the user's own version of a call. */
export class Amendments {
  constructor(
    private readonly pending: Pending,
    private readonly previews: Previews,
    private readonly drafts: Drafts,
  ) {}

  /** Lets the user edit the command, or the proposed texts. */
  async edit(approval: Approval): Promise<void> {
    const command = approval.amend?.command;
    if (!approval.amend || !isAmendable(approval)) {
      whisper('This call cannot be amended.');
    } else if (command && !/[\n\t]/.test(command)) {
      const edited = await window.showInputBox({
        title: label(`Amend and allow: ${heading(approval)}`),
        prompt: label(message(approval.amend.covers)),
        value: command,
        valueSelection: [command.length, command.length],
        ignoreFocusOut: true,
        // An Enter that was meant for the list before must not approve the agent's version.
        validateInput: (text) => (text.trim() === '' || text === command ? 'Change the command first.' : undefined),
      });
      if (edited !== undefined) {
        await this.send(approval, { command: edited });
      }
    } else {
      await this.previews.showDrafts(approval);
      whisper(`Edit, then press Allow My Version. ${approval.amend.covers}`);
    }
  }

  /** Approves what the user wrote in the drafts. */
  async allowDrafts(approval: Approval): Promise<void> {
    const amendment = this.drafts.amendment(approval);
    if (amendment) {
      await this.send(approval, amendment);
    } else {
      whisper('You have changed nothing yet.');
    }
  }

  /** Asks which hunks to accept. None is ticked at first. */
  async pickHunks(approval: Approval): Promise<void> {
    const files = [...(approval.preview?.files ?? []).entries()].filter(([, diff]) => diff.amendable);
    const picked = await window.showQuickPick<QuickPickItem & { file?: number; hunk?: number }>(
      files.flatMap(([file, diff]) => [
        { label: label(diff.path), kind: QuickPickItemKind.Separator },
        ...diff.hunks.map((hunk, index) => ({ ...describeHunk(diff, hunk), file, hunk: index })),
      ]),
      {
        title: label(`Hunks to allow: ${heading(approval)}`),
        placeHolder: approval.amend?.covers ?? '',
        canPickMany: true,
        ignoreFocusOut: true,
      },
    );
    if (picked?.length) {
      const hunksOf = (file: number) => picked.flatMap((row) => (row.file === file ? (row.hunk ?? []) : []));
      await this.send(approval, { files: files.map(([file]) => ({ file, hunks: hunksOf(file) })) });
    }
  }

  private async send(approval: Approval, amendment: Amendment): Promise<void> {
    await this.pending.answer(approval.id, { choice: 'amend', amendment });
  }
}

export function isAmendable({ amend, preview }: Approval): boolean {
  return Boolean(amend && (amend.command ?? preview?.files.some((file) => file.amendable)));
}

export function hasSeveralHunks({ amend, preview }: Approval): boolean {
  return Boolean(amend && preview && preview.files.flatMap((file) => (file.amendable ? file.hunks : [])).length > 1);
}

function describeHunk(diff: Diff, { line, removed, added }: Hunk): QuickPickItem {
  const removedLines = diff.before.split('\n', line + removed).slice(line);
  const first = (sign: string, lines: string[]) => lines.slice(0, 1).map((text) => sign + text.trim().slice(0, 120));
  return {
    label: `Line ${line + 1}`,
    description: `+${added.length} −${removed}`,
    detail: label([...first('− ', removedLines), ...first('+ ', added)].join('   ')),
  };
}
