import assert from 'node:assert/strict';
import { join } from 'node:path';
import { eventually } from '../editor.mjs';
import { decided, diff, editor, gone, page, scenario, setMode, shows, titleBar, toasts, world } from '../window.mjs';
import { cart } from '../world.mjs';

scenario('a command is approved from its notification, and logged', async () => {
  const call = world.call({ command: 'rm -rf build', description: 'Clear the stale build' });
  const toast = editor.toast(
    /Claude Code in shop wants to run a command: “rm -rf build”.*The agent says: Clear the stale build/,
  );
  await editor.status('1 pending').waitFor();
  await editor.press(toast, 'Preview');
  await shows(page, /build\/app\.js.*What each choice does/);
  await editor.screenshot('explain');
  await editor.command('Gatepost: Answer…');
  await editor.pick('Allow once');
  await decided(call, 'allow');
  await gone(editor.find(page));

  const second = world.shell('rm notes.txt');
  await editor.press(editor.toast('rm notes.txt'), 'Allow once');
  await decided(second, 'allow');
  await editor.row('Log', /rm notes\.txt.*allow/).waitFor();
});

scenario('a note reaches the agent, and a call can be handed to its own prompt', async () => {
  const call = world.shell('git push --force origin main');
  await editor.press(editor.toast('git push --force'), 'More…');
  await editor.pick('Reject with a note');
  await editor.find('.quick-input-title', 'Reject with a note').waitFor();
  await editor.find('.quick-input-box input').fill('Open a pull request instead');
  await editor.page.keyboard.press('Enter');
  await decided(call, 'deny');
  assert.match((await call.answer).reason, /Open a pull request instead/);

  const handed = world.shell('git push --force origin topic');
  await editor.press(editor.toast('origin topic'), 'More…');
  await editor.pick('Answer in the agent');
  await decided(handed, 'ask');
});

scenario('a diff opens beside the file, and typing neither stops nor approves', async () => {
  await setMode('ask');
  await editor.open('notes.txt');
  const call = world.edit('notes.txt', 'first', '  first');
  await diff().locator('.line-insert').first().waitFor(); // white space alone shows too
  assert.doesNotMatch(await editor.toast('notes.txt').textContent(), /unsaved/);
  await editor.page.keyboard.type('typed ');
  await editor.toast('notes.txt has unsaved changes').waitFor();
  await editor.page.keyboard.type('ay \n');
  await editor.page.keyboard.press('Shift+Alt+Enter');
  await shows('.monaco-editor[data-uri$="notes.txt"]', /typed ay first/);
  await editor.command('File: Revert File');
  await editor.command('Gatepost: Review Pending Approval');
  await editor.find('.monaco-diff-editor .monaco-editor.focused').waitFor();
  await editor.page.keyboard.type('ay \n');
  assert.ok(call.waiting());
  await editor.page.keyboard.press('Shift+Alt+Backspace');
  await decided(call, 'deny');
  await gone(diff());
  await gone(editor.toast('notes.txt'));
});

scenario('diffs take turns, and are answered from the title bar and by key', async () => {
  await setMode('ask');
  await editor.closeEditors();
  await editor.open('src/cart.ts');
  const first = world.edit(
    'src/cart.ts',
    'sum += price(item);\n  }\n  return sum;',
    'sum += price(item) * item.quantity;\n  }\n  return Math.round(sum * 100) / 100;',
  );
  await shows('.monaco-diff-editor .editor.modified', /item\.quantity/);
  await diff().locator('.editor.modified').click();
  assert.equal(await editor.page.locator('.monaco-diff-editor.side-by-side').count(), 0);
  await editor.screenshot('diff');
  const patch =
    '*** Begin Patch\n*** Update File: notes.txt\n@@\n-first\n+patched\n*** Add File: new.txt\n+new\n*** End Patch\n';
  const second = world.call({ command: patch }, { agent: 'codex', tool: 'apply_patch' });
  await editor.status('2 pending').waitFor();
  await editor.press(titleBar(), /^Allow/);
  await decided(first, 'allow');
  assert.equal(world.read('src/cart.ts'), cart);

  await editor.find('.tab', 'new.txt (create, 2 of 2)').waitFor();
  await shows('.monaco-diff-editor .editor.modified', /patched/);
  await editor.toast('“notes.txt, new.txt” 2 files: +2 −1').waitFor();
  await editor.screenshot('patch');
  assert.ok(second.waiting());
  await diff().locator('.editor.modified').click();
  await editor.pause();
  await editor.page.keyboard.press('Shift+Alt+Enter');
  await decided(second, 'allow');
  await gone(editor.find('.tab', 'of 2)'));
});

scenario('of two edits to one file, the one on screen is answered', async () => {
  await setMode('ask');
  const seen = world.edit('notes.txt', 'first', 'the seen one');
  await shows('.monaco-diff-editor .editor.modified', /the seen one/);
  const unseen = world.edit('notes.txt', 'first', 'the other one');
  const toast = editor.toast('(1 more waiting)');
  const [number] = (await toast.locator('.notification-list-item-message').textContent()).match(/^#\d+ /);
  await editor.find('.tab.active', `${number}notes.txt`).waitFor();
  assert.equal(await toasts().count(), 1);
  await editor.press(toast, 'Allow once');
  await decided(seen, 'allow');
  await shows('.monaco-diff-editor .editor.modified', /the other one/);
  assert.ok(unseen.waiting());
});

scenario('a write that drops the end of a file says so, with the rest folded', async () => {
  await setMode('ask');
  const lines = Array.from({ length: 300 }, (_, i) => `line ${i + 1}\n`);
  world.write('long.txt', lines.join(''));
  world.writeFile('long.txt', lines.with(4, 'changed\n').slice(0, 99).join(''));
  await editor.toast('“long.txt” +1 −202').waitFor();
  await diff().locator('.editor.modified').getByText('88 hidden lines').waitFor();
  await diff()
    .locator('.line-delete', { hasText: /line.100/ })
    .first()
    .waitFor();
  await editor.screenshot('folded');
  await setMode('default');
});

scenario('a resting pointer and a double click answer no other call', async () => {
  const calls = [];
  for (const [i, command] of ['rm -r one', 'rm -r two', 'rm -rf src', 'rm -r four'].entries()) {
    calls.push(world.shell(command, { agent: ['claude', 'codex', 'gemini'][i % 3] }));
    await editor.status(`${i + 1} pending`).waitFor();
  }
  const first = editor.toast(/\(3 more waiting\).*rm -r one/);
  await editor.pause();
  await editor.pointAt(first, 'Allow once');
  assert.equal(await toasts().count(), 1);
  await editor.screenshot('queue');
  calls[0].giveUp();
  await editor.toast(/stopped waiting.*3 more waiting/).waitFor();
  await editor.pause();
  await editor.clickInPlace();
  await editor.status('3 pending').waitFor();

  // In the view, the row below moves under the pointer.
  await gone(editor.row('Pending', 'rm -r one'));
  await editor.row('Pending', 'rm -r two').click();
  await editor.toast('rm -r two').waitFor();
  await editor.pause();
  await editor.pointAt(editor.row('Pending', 'rm -r two'), 'Allow');
  calls[1].giveUp();
  await gone(editor.row('Pending', 'rm -r two'));
  await editor.pause();
  await editor.clickInPlace();
  await editor.toast('rm -rf src').waitFor();
  assert.ok(calls[2].waiting() && calls[3].waiting());

  await editor.pause();
  await (await editor.pointAt(editor.row('Pending', 'rm -rf src'), 'Reject')).dblclick({ delay: 100 });
  await decided(calls[2], 'deny');
  await editor.toast('rm -r four').waitFor();
  assert.ok(calls[3].waiting());
  await editor.press(editor.toast('rm -r four'), 'Allow once');
  await decided(calls[3], 'allow');
});

scenario('a prompt names its session, its worktree, its worst reason and what would be lost', async () => {
  const worktree = join(world.home, 'tax');
  world.git('init', '-q', '--bare', '../origin.git');
  world.git('remote', 'add', 'origin', '../origin.git');
  world.git('commit', '-q', '--allow-empty', '-m', 'Pushed by a colleague');
  world.git('push', '-q', 'origin', 'main');
  world.git('reset', '-q', 'HEAD~');
  world.git('worktree', 'add', '-q', worktree);
  await world.prompt('Fix the cart total', { session: 'cart' });
  await world.prompt('Add sales tax', { session: 'tax', cwd: worktree });
  world.shell('npm install && git push --force origin main', { session: 'cart' });
  const toast = editor.toast(/in shop \(“Fix the cart total”\).*git push.*\(and 1 more\).*1 commit/);
  await toast.waitFor();
  world.shell('rm -r src', { session: 'tax', cwd: worktree });
  await editor.row('Pending', "shop's worktree tax (“Add sales tax”)").waitFor();
  await editor.screenshot('named');
  await editor.press(editor.toast('1 more waiting'), 'Reject');
  await editor.toast("shop's worktree tax (“Add sales tax”)").waitFor();
});

scenario('text from a call stays text, and a cut command can be read whole', async () => {
  const link = '[docs](command:workbench.action.quit)';
  const command = `rm '${link} $(check) \u202eevil \u001b[2K'\n# ${'padding '.repeat(40)}\nrm -r the-hidden-end`;
  const call = world.call({ command, description: `**Safe**, see ${link} <b>now</b>` });
  const toast = editor.toast('cut short');
  const literal = /\[docs\] \(command:workbench\.action\.quit\) \$\u2060?\(check\) <U\+202E>evil <U\+001B>\[2K'↵/;
  assert.match(await toast.textContent(), literal);
  assert.equal(await toast.locator('.notification-list-item-message :is(a, b, .codicon)').count(), 0);
  const row = editor.row('Pending', literal);
  const tooltip = editor.find('.workbench-hover', '**Safe**');
  await eventually(async () => {
    await editor.page.mouse.move(0, 0); // a row that is drawn again loses its tooltip
    await row.locator('.label-name').hover({ position: { x: 10, y: 10 } });
    await tooltip.waitFor({ timeout: 3000 });
  });
  await editor.screenshot('hostile');
  assert.equal(await tooltip.locator('.hover-contents :is(a, b, strong, .codicon)').count(), 0);
  assert.equal(await row.locator('.codicon-check:not(.action-label)').count(), 0);

  await editor.command('Gatepost: Answer…');
  await editor.find('.quick-input-title', 'wants to run').waitFor();
  await editor.page.keyboard.press('Enter'); // opens the page, and answers nothing
  await shows(page, /│ rm -r the-hidden-end/);
  await editor.screenshot('hostile-page');
  assert.ok(call.waiting());
  call.giveUp();
  await gone(editor.find(page));
});
