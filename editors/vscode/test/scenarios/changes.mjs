import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { eventually } from '../editor.mjs';
import { diff, editor, gone, scenario, shows, titleBar, world } from '../window.mjs';
import { cart } from '../world.mjs';

const marks = () => editor.page.locator('.monaco-editor[data-uri$="src/cart.ts"] .glyph-margin-widgets > div');
const holds = (path, text) => eventually(() => assert.equal(world.read(path), text));
const answer = (button) => editor.press(editor.find('.monaco-dialog-box'), button);

scenario('changes are marked, shown and reverted by hunk, file and turn, and redone', async () => {
  const session = { session: 'changes' };
  const rounded = cart.replace('return sum', 'return Math.round(sum)');
  const both = rounded.replace('let sum = 0', 'let sum = 0.5');
  await editor.showViews('Changes');
  await editor.closeEditors();
  await editor.open('src/cart.ts');
  await world.prompt('Round the total', session);
  await world.perform('src/cart.ts', both, session);
  await world.perform('src/round.ts', 'export {};\n', session);
  await editor.row('Changes', 'Round the total').waitFor();
  await eventually(async () => assert.equal(await marks().count(), 2));
  await editor.screenshot('gutter');

  await editor.find('.monaco-editor .view-line', /let.sum/).click();
  await editor.command("Gatepost: Revert the Agent's Change at the Cursor");
  await holds('src/cart.ts', rounded);
  await eventually(async () => assert.equal(await marks().count(), 1));
  await editor.press(titleBar(), "Show the Agent's Changes");
  await shows('.monaco-diff-editor .editor.modified', /Math\.round/);
  await editor.screenshot('changes');
  await diff().getByText('Revert this hunk').click();
  await holds('src/cart.ts', cart);
  await editor.closeEditors();
  await editor.command('Gatepost: Redo…');
  await answer('Redo');
  await holds('src/cart.ts', rounded);

  await editor.press(editor.row('Changes', /^src\/round\.ts/), 'Revert…');
  await answer('Revert');
  await eventually(() => assert.ok(!existsSync(join(world.project, 'src/round.ts'))));
  await editor.open('src/cart.ts');
  await eventually(async () => assert.equal(await marks().count(), 1));
  await editor.press(editor.row('Changes', 'Not reviewed'), 'Mark as Reviewed');
  await eventually(async () => assert.equal(await marks().count(), 0));
  await gone(editor.row('Changes', 'Not reviewed'));

  const turn = editor.row('Changes', /^Round the total/);
  await editor.press(turn, "Show the Agent's Changes");
  await editor.find('.multiDiffEditor', 'round.ts').waitFor();
  await editor.screenshot('turn');
  await editor.press(turn, 'Revert…');
  await editor.screenshot('revert');
  await answer('Revert');
  await holds('src/cart.ts', cart);
  await editor.closeEditors();
  await editor.showViews('Pending', 'Sessions', 'Log');
});
