// Arranges the server's words about an approval. Nothing here is escaped yet.
import type { Approval, Diff, Preview } from './protocol';

/** Empty while it is being made, and for one file, which the subject and the diff already name. */
function previewSummary(preview: Preview | undefined): string {
  return preview && !preview.pending && (preview.impacts.length > 0 || preview.files.length > 1) ? preview.summary : '';
}

/** What to know before answering, besides the title and the subject. Most important first. */
export function remarks(approval: Approval): { icon: string; text: string }[] {
  const notes = approval.preview?.files.flatMap((file) => (file.note ? [`${file.path}: ${file.note}`] : [])) ?? [];
  return [
    ...[...approval.warnings, ...notes].map((text) => ({ icon: 'warning', text })),
    { icon: 'question', text: approval.reason },
    { icon: 'eye', text: previewSummary(approval.preview) },
    { icon: 'comment', text: approval.purpose ?? '' },
  ].filter(({ text }) => text !== '');
}

/** One paragraph, for a notification. */
export function paragraph(approval: Approval): string {
  const sentences = remarks(approval).map(({ icon, text }) => {
    return (icon === 'warning' ? '⚠ ' : '') + (/[.?!…]$/.test(text) ? text : `${text}.`);
  });
  return [`${approval.title}: “${approval.subject.summary}”`, ...sentences].join(' ');
}

export function fileHeading(file: Diff): string {
  const name = file.oldPath ? `${file.oldPath} → ${file.path}` : file.path;
  return `${name} (${file.change}, +${file.added} −${file.removed})`;
}

/** All of it, uncut. A bar starts each line of the call's own text, so that none can pass for a heading. */
export function page(approval: Approval): string {
  const { title, subject, cwd, purpose, warnings, explanation, preview } = approval;
  const quoted = (text: string) => text.split('\n').map((line) => `│ ${line}`);
  const sections = [
    [`# ${title}`],
    quoted(subject.full),
    [cwd ? `In ${cwd}` : '', purpose ?? ''].filter(Boolean),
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
