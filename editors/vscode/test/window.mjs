// The window that all scenarios share.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { Editor, eventually } from './editor.mjs';
import { World } from './world.mjs';

export const world = new World();
export const editor = new Editor(world);
export const planted = join(world.dir, 'planted-ran');
export const alerts = join(world.dir, 'alerts');

export const decided = async (call, decision) => assert.equal((await call.answer).decision, decision);
export const gone = (locator) => locator.waitFor({ state: 'hidden' });
export const diff = () => editor.find('.monaco-diff-editor');
export const shows = (selector, pattern) => eventually(async () => assert.match(await editor.shown(selector), pattern));
export const page = '.monaco-editor[data-uri*="Approval.gatepost"]';

export const toasts = () => editor.page.locator('.notifications-toasts.visible .notification-toast');
export const titleBar = () => editor.find('.editor-group-container.active .editor-actions');

/** Switches the window's mode, and waits until the status bar has it. */
export async function setMode(mode) {
  await editor.find('[id="gatepost.gatepost.mode"]').click();
  await editor.pick(mode, new RegExp(`^${mode}$`));
  if (mode === 'full') await editor.press(editor.find('.monaco-dialog-box'), 'Yes');
  await editor.status(new RegExp(`Gatepost: ${mode === 'default' ? 'smart' : mode}\\s*$`)).waitFor();
}

/** A test that leaves the window without notifications or waiting calls. */
export function scenario(name, body) {
  test(name, { timeout: 300_000 }, async () => {
    try {
      await body();
    } catch (error) {
      console.error(error.message);
      await editor.screenshot(`failed ${name}`);
      await editor.page.keyboard.press('Escape');
      throw error;
    } finally {
      const abandoned = world.endHooks();
      await gone(editor.status(/\d pending/));
      // After a withdrawal, the extension ignores answers for longer.
      if (abandoned) await editor.pause();
      await editor.clearNotifications();
    }
  });
}

before(async () => {
  world.write(world.settings, '{ "defaultPermission": "smart" }\n');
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
