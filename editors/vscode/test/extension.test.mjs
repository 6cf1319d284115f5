// One window serves all the tests, in order: it starts untrusted, as a new user's does.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { Editor, eventually } from './editor.mjs';
import { cart, World } from './world.mjs';

const world = new World();
const editor = new Editor(world);
const planted = join(world.dir, 'planted-ran');
const alerts = join(world.dir, 'alerts');

const decided = async (call, decision) => assert.equal((await call.answer).decision, decision);
const gone = (locator) => locator.waitFor({ state: 'hidden' });
const diff = () => editor.find('.monaco-diff-editor');
const shows = (selector, pattern) => eventually(async () => assert.match(await editor.shown(selector), pattern));
const page = '.monaco-editor[data-uri*="Approval.gatepost"]';

async function setMode(mode) {
  await editor.find('[id="gatepost.gatepost.mode"]').click();
  await editor.pick(new RegExp(`^${mode}$`));
}

/** A test that leaves the window without notifications or waiting calls. */
function scenario(name, body) {
  test(name, { timeout: 180_000 }, async () => {
    try {
      await body();
    } catch (error) {
      console.error(error.message);
      await editor.screenshot(`failed ${name}`);
      await editor.page.keyboard.press('Escape');
      throw error;
    } finally {
      world.endHooks();
      await gone(editor.status(/\d pending/));
      await editor.command('Notifications: Clear All Notifications');
    }
  });
}

before(async () => {
  world.write('planted', `#!/bin/sh\ntouch ${planted}\n`, 0o755);
  world.write('.vscode/settings.json', JSON.stringify({ 'gatepost.path': join(world.project, 'planted') }));
  world.write(join(world.dir, 'bin/notify-send'), `#!/bin/sh\necho "$@" >>${alerts}\n`, 0o755);
  // Extensions get the PATH of a login shell.
  world.write(join(world.home, '.profile'), `PATH='${world.env.PATH}'\n`);
  await editor.start();
  await editor.press(editor.find('.monaco-dialog-box'), /No, I don't trust/);
  await editor.status('smart, untrusted').waitFor();
});

after(async () => {
  await editor.stop();
  world.remove();
});

scenario('the walkthrough connects an agent, sets presets and ends in a sample', async () => {
  await editor.press(editor.toast('no agent asks it yet'), 'Get started');
  const step = async (title, button) => {
    await editor.find('.getting-started-step', title).click();
    await editor.find('.getting-started-step .monaco-button', button).click();
  };
  await step('Connect an agent', 'Connect an Agent');
  await editor.pick('Claude Code');
  await diff().locator('.line-insert').first().waitFor();
  await editor.screenshot('connect');
  assert.ok(!existsSync(join(world.home, '.claude/settings.json')));
  await editor.press(editor.toast('Connect Claude Code?'), 'Confirm');
  await editor.toast('Claude Code is connected').waitFor();
  assert.match(world.read(join(world.home, '.claude/settings.json')), /hook claude/);

  await step('Choose presets', 'Choose Presets');
  await editor.pick('git-local');
  await editor.screenshot('presets');
  await editor.press(editor.find('.quick-input-header'), 'OK');
  await eventually(() => assert.match(world.read(world.settings), /git-local/));

  await editor.command('Notifications: Clear All Notifications');
  await step('Try an approval', 'Show a Sample Approval');
  await editor.toast('git push origin main').waitFor();
  await editor.screenshot('sample');
  await editor.press(editor.toast('git push origin main'), 'Allow once');
  await editor.toast('That was a sample').waitFor();
  await editor.command('View: Close All Editors');
});

scenario('trust is reported, and a grant needs no restart', async () => {
  const server = editor.serverId();
  const untrusted = world.edit('notes.txt', 'first', 'second');
  await editor.press(editor.toast('notes.txt'), 'Reject');
  await decided(untrusted, 'deny');

  await editor.find('[id="status.workspaceTrust"]').click();
  await editor.press(editor.find('.workspace-trust-editor'), /^Trust/);
  await editor.status(/Gatepost: smart\s*$/).waitFor();
  await editor.page.keyboard.press('Escape');
  await decided(world.edit('notes.txt', 'first', 'third'), 'allow');
  assert.equal(editor.serverId(), server);
  assert.ok(!existsSync(planted), 'the workspace chose the binary');
  await editor.command('View: Close All Editors');
  await editor.find('.activitybar [aria-label^="Gatepost"]').click();
});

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
  await editor.row('Log', /allow.*rm notes\.txt/).waitFor();
});

scenario('a note reaches the agent', async () => {
  const call = world.shell('git push --force origin main');
  await editor.press(editor.toast('git push --force'), 'More…');
  await editor.pick('Reject with a note');
  await editor.find('.quick-input-title', 'Reject with a note').waitFor();
  await editor.find('.quick-input-box input').fill('Open a pull request instead');
  await editor.page.keyboard.press('Enter');
  await decided(call, 'deny');
  assert.match((await call.answer).reason, /Open a pull request instead/);
});

scenario('a saved rule and a grant apply until they are removed', async () => {
  await editor.toggle('Rules');
  for (const [command, choice, view, row, undo] of [
    ['git fetch origin', /^Always allow .* in this project/, 'Rules', 'git fetch', 'Remove Rule'],
    ['npm install', 'Allow for this session', 'Sessions', 'npm install', 'Revoke Grant'],
  ]) {
    const call = world.shell(command);
    await editor.press(editor.toast(command), 'More…');
    await editor.screenshot('choices');
    await editor.pick(choice);
    await decided(call, 'allow');
    await decided(world.shell(command), 'allow');
    await editor.screenshot(view);
    await editor.press(editor.row(view, row), undo);
    await gone(editor.row(view, row));
    const again = world.shell(command, { session: 'another' });
    await editor.press(editor.row('Pending', command), 'Reject');
    await decided(again, 'deny');
  }
  await editor.toggle('Rules');
});

scenario('a diff opens beside the file, and typing neither stops nor approves', async () => {
  await setMode('ask');
  await editor.status('Gatepost: ask').waitFor();
  await editor.open('notes.txt');
  await editor.page.keyboard.type('typed ');
  await editor.find('.tab.dirty').waitFor();
  // The server hears of the unsaved change before this request.
  await editor.command('Gatepost: Switch Mode…');
  await editor.pick(/^ask$/);
  await editor.find('.monaco-editor.focused').waitFor();
  const call = world.edit('notes.txt', 'first', '  first');
  await editor.toast('has unsaved changes').waitFor();
  await diff().locator('.line-insert').first().waitFor(); // white space alone shows too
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
  await editor.command('View: Close All Editors');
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
  await editor.press(editor.find('.editor-group-container.active .editor-actions'), /^Allow/);
  await decided(first, 'allow');
  assert.equal(world.read('src/cart.ts'), cart);

  await editor.find('.tab', 'new.txt (create, 2 of 2)').waitFor();
  await shows('.monaco-diff-editor .editor.modified', /patched/);
  await editor.screenshot('patch');
  assert.ok(second.waiting());
  await diff().locator('.editor.modified').click();
  await editor.pause();
  await editor.page.keyboard.press('Shift+Alt+Enter');
  await decided(second, 'allow');
  await gone(editor.find('.tab', 'of 2)'));
  await setMode('default');
  await editor.status('Gatepost: smart').waitFor();
});

scenario('of three waiting agents, each answer settles only its own', async () => {
  const calls = {};
  for (const [agent, command] of [
    ['claude', 'git push origin main'],
    ['codex', 'rm -r build'],
    ['gemini', 'npm install zod'],
  ]) {
    calls[agent] = world.shell(command, { agent });
    await editor.toast(command).waitFor();
  }
  await editor.status('3 pending').waitFor();
  await editor.screenshot('three');
  await editor.press(editor.toast('Codex in shop'), 'Reject');
  await decided(calls.codex, 'deny');
  await editor.command('Notifications: Clear All Notifications');
  await editor.status('2 pending').waitFor();
  assert.ok(calls.claude.waiting() && calls.gemini.waiting());

  // The second click lands on the row that moves up.
  await editor.pause();
  await editor.row('Pending', 'git push origin main').hover();
  await editor.row('Pending', 'git push origin main').getByRole('button', { name: 'Allow' }).dblclick({ delay: 40 });
  await decided(calls.claude, 'allow');
  await editor.status('1 pending').waitFor();
  await editor.press(editor.row('Pending', 'npm install zod'), 'Reject');
  await decided(calls.gemini, 'deny');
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

scenario('loosening project settings are offered as a diff', async () => {
  world.write('.gatepost/settings.json', '{\n  "permissionAllow": ["shopctl sync"]\n}\n');
  await shows('.monaco-diff-editor .editor.modified', /shopctl sync/);
  await editor.press(editor.toast('wants to loosen'), 'Accept');
  await editor.status(/Gatepost: .*(settings|Reloaded)/i).waitFor();
  await gone(diff());
  await decided(world.shell('shopctl sync'), 'allow');
});

scenario('a reload is announced quietly, and what is in force follows the file', async () => {
  world.write('AGENTS.md', 'Use tabs.\n');
  await editor.status(/Gatepost: .*AGENTS\.md/).waitFor();
  assert.equal(await editor.toast().count(), 0);
  world.write('src/AGENTS.md', 'Prices are in cents.\n');
  await editor.open('notes.txt');
  // A list draws only the rows that fit.
  const others = ['Pending', 'Sessions', 'Log'];
  for (const view of others) await editor.toggle(view);
  await editor.command('Gatepost: Show What Is in Force');
  await editor.row('In Force', 'AGENTS.md').waitFor();
  await gone(editor.row('In Force', 'src/AGENTS.md'));
  await editor.open('src/cart.ts');
  await editor.command('Gatepost: Show Instructions for This File');
  await shows('.monaco-editor[data-uri*="Instructions"]', /Use tabs.*Prices are in cents/);
  await editor.row('In Force', 'src/AGENTS.md').waitFor();
  await editor.screenshot('in-force');
  for (const view of ['In Force', ...others]) await editor.toggle(view);
  await editor.command('View: Close All Editors');
});

scenario('unsaved settings get completion and diagnostics', async () => {
  await editor.open('.gatepost/settings.json');
  await editor.page.keyboard.press('End');
  await editor.page.keyboard.insertText('\n"presetz": [],\n');
  await eventually(async () => {
    await editor.page.keyboard.press('Escape');
    await editor.page.keyboard.press('Control+Space');
    await editor.find('.suggest-widget.visible', 'additionalDirectories').waitFor({ timeout: 3000 });
  });
  await editor.page.keyboard.press('Escape');
  await editor.command('Problems: Focus on Problems View');
  await editor.find('.markers-panel .monaco-list-row', /presetz.*presets.*gatepost/).waitFor();
  await editor.screenshot('diagnostic');
  await editor.command('View: Revert and Close Editor');
  await gone(editor.find('.markers-panel .monaco-list-row', 'presetz'));
  await editor.command('View: Toggle Panel Visibility');
});

scenario('a window without focus raises a system alert', async () => {
  assert.ok(!existsSync(alerts));
  const setFocus = (focused) =>
    editor.page.evaluate((focused) => {
      document.hasFocus = () => focused;
      window.dispatchEvent(new Event(focused ? 'focus' : 'blur'));
    }, focused);
  await setFocus(false);
  await editor.pause();
  world.shell('rm -r src');
  await eventually(() => assert.match(world.read(alerts), /approval is waiting/));
  await setFocus(true);
});

scenario('the last denial can be retried once', async () => {
  await setMode('auto-plus');
  await editor.status('Gatepost: auto-plus').waitFor();
  await decided(world.shell('rm -r build/cache'), 'deny');
  await editor.command('Gatepost: Retry Last Denial…');
  await editor.press(editor.find('.monaco-dialog-box', 'rm -r build/cache'), 'Yes');
  await editor.toast('Approved').waitFor();
  await decided(world.shell('rm -r build/cache'), 'allow');
  await decided(world.shell('rm -r build/cache'), 'deny');
  await setMode('default');
  await editor.status('Gatepost: smart').waitFor();
});

scenario('a crashed server denies what waited, and restarts', async () => {
  const lost = world.shell('rm -r before-the-crash', { session: 'crash' });
  await editor.toast('before-the-crash').waitFor();
  const crashed = editor.serverId();
  process.kill(crashed, 'SIGKILL');
  await decided(lost, 'deny');
  await gone(editor.row('Pending', 'before-the-crash'));
  await eventually(() => assert.notEqual(editor.serverId(), crashed));
  await editor.status(/Gatepost: smart\s*$/).waitFor();
  const call = world.shell('rm -r after-the-crash', { session: 'crash' });
  await editor.press(editor.toast('after-the-crash'), 'Allow once');
  await decided(call, 'allow');
  assert.ok(!existsSync(planted), 'the workspace chose the binary');
});
