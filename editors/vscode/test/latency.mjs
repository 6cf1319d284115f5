// Measures the time from starting a hook to the first frame that shows its prompt.
import { setTimeout as sleep } from 'node:timers/promises';
import { Editor } from './editor.mjs';
import { World } from './world.mjs';

const rounds = 10;
const world = new World();
const editor = new Editor(world);

/** Milliseconds until an element with the text is drawn. The page and this process share a clock. */
async function timed(selector, text, startCall) {
  await editor.page.evaluate(
    ([selector, text]) => {
      window.drawn = new Promise((resolve) => {
        const look = () => {
          const there = [...document.querySelectorAll(selector)].some((element) => element.textContent.includes(text));
          requestAnimationFrame(there ? () => resolve(Date.now()) : look);
        };
        look();
      });
    },
    [selector, text],
  );
  const started = Date.now();
  const call = startCall();
  const elapsed = (await editor.page.evaluate(() => window.drawn)) - started;
  call.giveUp();
  await editor.status(/\d pending/).waitFor({ state: 'hidden' });
  await sleep(1000); // VS Code holds back toasts that come in quick succession
  return elapsed;
}

async function report(name, selector, startCall) {
  const times = [];
  for (let round = 0; round <= rounds; round++) {
    const mark = `${name}${round}x`;
    times.push(await timed(selector, mark, () => startCall(mark)));
  }
  const [first, ...rest] = times;
  rest.sort((a, b) => a - b);
  console.log(
    `${name}: first ${first} ms; next ${rounds}: median ${rest[rounds / 2]} ms, least ${rest[0]} ms, most ${rest.at(-1)} ms`,
  );
}

try {
  await editor.start();
  await editor.press(editor.find('.monaco-dialog-box'), /No, I don't trust/);
  await editor.status('untrusted').waitFor();
  await editor.open('notes.txt');
  await sleep(5000);
  await report('notification', '.notification-toast', (mark) => world.shell(`git push --force origin ${mark}`));
  await report('diff', '.monaco-diff-editor .editor.modified', (mark) => world.edit('notes.txt', 'first', mark));
} finally {
  await editor.stop();
  world.remove();
}
