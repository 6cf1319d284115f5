// A fresh home with a git project in it, and agents that call the real hook.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import { createMessageConnection } from 'vscode-jsonrpc/node';

const repository = resolve(import.meta.dirname, '../../..');

export const cart = `import { type Item, price } from './item';

export function total(items: Item[]): number {
  let sum = 0;
  for (const item of items) {
    sum += price(item);
  }
  return sum;
}
`;

/** The captured payload of each agent's call before a tool, which the tests fill in. */
const samples = {
  claude: 'PreToolUse-Bash.json',
  codex: 'PreToolUse-Bash.json',
  gemini: 'BeforeTool-run_shell_command.json',
};

export class World {
  #hooks = new Set();

  constructor() {
    this.dir = realpathSync(mkdtempSync(join(tmpdir(), 'gatepost-vscode-')));
    this.home = join(this.dir, 'home');
    this.project = join(this.home, 'shop');
    this.binary = join(this.dir, 'gatepost');
    this.settings = join(this.home, '.config/gatepost/settings.json');
    this.env = {
      HOME: this.home,
      PATH: `${join(this.dir, 'bin')}:${process.env.PATH}`,
      LANG: 'C.UTF-8',
      DISPLAY: ':unused',
    };
    execFileSync('go', ['build', '-o', this.binary, './cmd/gatepost'], { cwd: repository, stdio: 'inherit' });
    this.write('src/cart.ts', cart);
    this.write('notes.txt', 'first\n');
    this.write('build/app.js', 'built\n');
    this.git('init', '-q', '-b', 'main');
    this.git('add', 'src', 'notes.txt');
    this.git('commit', '-qm', 'start');
  }

  git(...args) {
    execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@t.invalid', ...args], {
      cwd: this.project,
      env: this.env,
    });
  }

  /** A relative path is in the project. */
  write(path, content, mode = 0o644) {
    mkdirSync(dirname(resolve(this.project, path)), { recursive: true });
    writeFileSync(resolve(this.project, path), content, { mode });
  }

  read(path) {
    return readFileSync(resolve(this.project, path), 'utf8');
  }

  /** Starts a hook. Its `answer` resolves to `{ decision, reason, input, context }`; `giveUp` is the agent's Ctrl+C. */
  call(input, { agent = 'claude', tool, session = `${agent}-session`, cwd = this.project, fields } = {}) {
    const payload = JSON.parse(readFileSync(join(repository, 'testdata/payloads', agent, samples[agent]), 'utf8'));
    Object.assign(payload, { cwd, session_id: session, tool_name: tool ?? payload.tool_name, tool_input: input });
    Object.assign(
      payload,
      agent === 'gemini' ? { timestamp: new Date().toISOString() } : { tool_use_id: randomUUID() },
      agent === 'claude' ? { permission_mode: 'acceptEdits' } : {},
      fields,
    );
    const hook = spawn(this.binary, ['hook', agent], { cwd, env: this.env });
    this.#hooks.add(hook);
    hook.stdin.end(JSON.stringify(payload));
    const answer = Promise.all([text(hook.stdout), once(hook, 'exit')]).then(([printed, [status]]) => {
      // Codex has no word for a yes.
      const silence = agent === 'codex' && status === 0 ? 'allow' : undefined;
      const reply = JSON.parse(printed || '{}');
      const specific = reply.hookSpecificOutput ?? {};
      return {
        decision: specific.permissionDecision ?? reply.decision ?? silence,
        reason: specific.permissionDecisionReason ?? reply.reason,
        input: specific.updatedInput,
        context: specific.additionalContext,
      };
    });
    return { answer, waiting: () => hook.exitCode === null, giveUp: () => hook.kill() };
  }

  shell(command, options) {
    return this.call({ command }, options);
  }

  edit(path, from, to, options) {
    const input = { file_path: join(this.project, path), old_string: from, new_string: to };
    return this.call(input, { tool: 'Edit', ...options });
  }

  writeFile(path, content, options) {
    return this.call({ file_path: join(this.project, path), content }, { tool: 'Write', ...options });
  }

  /** Reports the user's message, which starts a turn. */
  async prompt(prompt, options) {
    await this.call(undefined, { ...options, fields: { hook_event_name: 'UserPromptSubmit', prompt } }).answer;
  }

  /** Writes a file as an agent does: it asks, writes, and reports the end. */
  async perform(path, content, options) {
    const fields = { tool_use_id: randomUUID() };
    assert.equal((await this.writeFile(path, content, { ...options, fields }).answer).decision, 'allow');
    this.write(path, content);
    const ended = { ...fields, hook_event_name: 'PostToolUse', tool_response: {} };
    await this.writeFile(path, content, { ...options, fields: ended }).answer;
  }

  /** Starts a second server on the project or another folder, whose client allows every call. */
  async otherWindow(initializationOptions = {}, folder = this.project) {
    const server = spawn(this.binary, ['serve'], { env: this.env, stdio: ['pipe', 'pipe', 'inherit'] });
    const connection = createMessageConnection(server.stdout, server.stdin);
    connection.onRequest('gatepost/approval', () => ({ choice: 'once' }));
    connection.listen();
    await connection.sendRequest('initialize', {
      rootUri: pathToFileURL(folder).href,
      initializationOptions,
      capabilities: { experimental: { gatepost: { approval: true } } },
    });
    return server;
  }

  /** Reports whether any was still waiting. */
  endHooks() {
    const killed = [...this.#hooks].filter((hook) => hook.kill());
    this.#hooks.clear();
    return killed.length > 0;
  }

  remove() {
    this.endHooks();
    rmSync(this.dir, { recursive: true, force: true, maxRetries: 5 });
  }
}
