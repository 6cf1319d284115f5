// Arranges the server's words about an approval. Nothing here is escaped yet.
import type { Approval, Diff } from './protocol';

/** The size of a change to files. The subject names a single one already. */
function extent({ preview }: Approval): string {
  const [file, ...others] = preview?.files ?? [];
  if (!file || preview?.impacts.length) {
    return '';
  }
  return others.length === 0 ? `+${file.added} −${file.removed}` : (preview?.summary ?? '');
}

/** Starts a text with the approval's number, which ties a notification to its diff. */
export function numbered({ number }: Approval, text: string): string {
  return number ? `#${number} ${text}` : text;
}

export function heading(approval: Approval): string {
  return numbered(approval, approval.title);
}

export function sentence(text: string): string {
  return /[.?!…]$/.test(text) ? text : `${text}.`;
}

export function clockTime(time: string): string {
  return new Date(time).toLocaleTimeString([], { timeStyle: 'short' });
}

/** What to know before answering, besides the title and the subject. Most important first. */
export function remarks(approval: Approval): { icon: string; text: string }[] {
  const notes = approval.preview?.files.flatMap((file) => (file.note ? [`${file.path}: ${file.note}`] : [])) ?? [];
  return [
    ...[...approval.warnings, ...notes].map((text) => ({ icon: 'warning', text })),
    { icon: 'eye', text: extent(approval) },
    { icon: 'question', text: approval.reason },
    { icon: 'eye', text: approval.preview?.impacts.length ? approval.preview.summary : '' },
    { icon: 'comment', text: approval.purpose ?? '' },
  ].filter(({ text }) => text !== '');
}

/** One paragraph, for a notification, with how many other approvals wait. */
export function paragraph(approval: Approval, others = 0): string {
  const sentences = remarks(approval).map(({ icon, text }) => (icon === 'warning' ? '⚠ ' : '') + sentence(text));
  const opening = `${others > 0 ? `(${others} more waiting) ` : ''}${approval.title}: “${approval.subject.summary}”`;
  return [numbered(approval, opening), ...sentences].join(' ');
}

export function fileHeading(file: Diff): string {
  const name = file.oldPath ? `${file.oldPath} → ${file.path}` : file.path;
  return `${name} (${file.change}, +${file.added} −${file.removed})`;
}

/** All of it, uncut. A bar starts each line of the call's own text, so that none can pass for a heading. */
export function page(approval: Approval): string {
  const { title, subject, cwd, purpose, warnings, explanation, preview, undo } = approval;
  const quoted = (text: string) => text.split('\n').map((line) => `│ ${line}`);
  const sections = [
    [`# ${title}${approval.number ? ` (#${approval.number})` : ''}`],
    quoted(subject.full),
    [cwd ? `In ${cwd}` : '', purpose ?? '', undo ?? ''].filter(Boolean),
    warnings.map((warning) => `⚠ ${warning}`),
    ...(preview?.impacts ?? []).map((impact) => [
      `# ${impact.title}`,
      ...impact.lines.flatMap(quoted),
      ...(impact.partial ? ['This list is incomplete.'] : []),
    ]),
    preview?.pending ? ['Still working out what this would change…'] : [],
    explanation.split('\n').filter((line, i) => i > 0 || !line.startsWith(title)),
    ...(preview?.files ?? []).map((file) => [
      `# ${fileHeading(file)}`,
      ...(file.note ? [`⚠ ${file.note}`] : []),
      ...(file.unified ? quoted(file.unified.replace(/\n$/, '')) : []),
    ]),
  ];
  return `${sections
    .map((lines) => lines.join('\n').replace(/^\n+/, ''))
    .filter(Boolean)
    .join('\n\n')}\n`;
}
