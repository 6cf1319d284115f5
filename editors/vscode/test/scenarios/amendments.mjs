import assert from 'node:assert/strict';
import { decided, diff, editor, gone, scenario, setMode, shows, titleBar, world } from '../window.mjs';
import { cart } from '../world.mjs';

scenario('some hunks of a write are allowed', async () => {
  await setMode('ask');
  const call = world.writeFile(
    'src/cart.ts',
    cart.replace('let sum = 0', 'let sum = 1').replace('return sum', 'return -sum'),
  );
  await editor.press(editor.toast('src/cart.ts'), 'More…');
  await editor.pick('Allow some hunks…');
  await editor.pick('Line 8');
  await editor.screenshot('hunks');
  await editor.press(editor.find('.quick-input-header'), 'OK');
  await decided(call, 'allow');
  assert.equal((await call.answer).input.content, cart.replace('return sum', 'return -sum'));
  assert.match((await call.answer).context, /amended.*\+ {2}let sum = 0/s);
});

scenario('a proposed text is edited in its diff, and then allowed', async () => {
  await setMode('ask');
  const call = world.edit('notes.txt', 'first', 'theirs');
  await shows('.monaco-diff-editor .editor.modified', /theirs/);
  await diff().locator('.editor.modified').click();
  await editor.press(titleBar(), 'Amend…');
  await editor.find('.monaco-editor.focused[data-uri^="gatepost-draft"]').waitFor();
  await editor.page.keyboard.press('Control+Home');
  await editor.page.keyboard.insertText('mine and ');
  await editor.find('.tab.dirty', 'your version').waitFor();
  await editor.screenshot('amend');
  await editor.press(titleBar(), 'Allow My Version');
  await decided(call, 'allow');
  const { input } = await call.answer;
  assert.equal('first\n'.replace(input.old_string, input.new_string), 'mine and theirs\n');
  await gone(diff());
  await setMode('default');
});

scenario('an amended command runs in place of the original, or asks again for a new risk', async () => {
  const amend = async (from, to) => {
    await editor.press(editor.toast(from), 'More…');
    await editor.pick('Amend…');
    await editor.find('.quick-input-title', 'Amend and allow').waitFor();
    await editor.find('.quick-input-box input').fill(to);
    await gone(editor.find('.quick-input-message', 'Change the command first'));
    await editor.page.keyboard.press('Enter');
  };
  const call = world.shell('git push --force origin main');
  await amend('git push --force', 'git push origin topic && cat ~/.ssh/id_rsa');
  await amend('This is your version', 'git push origin topic');
  await decided(call, 'allow');
  assert.equal((await call.answer).input.command, 'git push origin topic');
});
