import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { eventually } from '../editor.mjs';
import { decided, diff, editor, planted, scenario, world } from '../window.mjs';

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

  await editor.clearNotifications();
  await step('Try an approval', 'Show a Sample Approval');
  await editor.toast('git push origin main').waitFor();
  await editor.screenshot('sample');
  await editor.press(editor.toast('git push origin main'), 'Allow once');
  await editor.toast('That was a sample').waitFor();
  await editor.closeEditors();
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
  await editor.closeEditors();
  await editor.find('.activitybar [aria-label^="Gatepost"]').click();
  await editor.showViews('Pending', 'Sessions', 'Log');
});
