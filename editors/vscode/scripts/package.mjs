// Builds the .vsix for one platform around a Gatepost binary. Run `npm ci` first.
import { chmod, cp, mkdir, mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { createVSIX } from '@vscode/vsce';
import { build } from 'esbuild';
import { addPreviewLanguages } from './languages.mjs';

const usage = `usage: node scripts/package.mjs --target TARGET --binary FILE [--version X.Y.Z] [--notices FILE] [--out FILE]
TARGET is VS Code's name (linux-x64, alpine-arm64, win32-x64) or Go's (darwin-arm64, windows-amd64).
--notices names the licences of what the binary holds, which are added to THIRD-PARTY.txt.`;

const text = { type: 'string' };
const { values } = parseArgs({ options: { target: text, binary: text, version: text, notices: text, out: text } });
if (!values.target || !values.binary) {
  console.error(usage);
  process.exit(2);
}

const source = resolve(import.meta.dirname, '..');
const repository = resolve(source, '../..');
const target = values.target.replace(/[/_]/, '-').replace('windows', 'win32').replace('amd64', 'x64');
const manifest = JSON.parse(await readFile(join(source, 'package.json'), 'utf8'));
manifest.version = values.version?.replace(/^v/, '') ?? manifest.version;
const out = resolve(values.out ?? `gatepost-${manifest.version}-${target}.vsix`);

/** The licences of the packages that the bundle holds. */
async function notices(inputs) {
  const folders = new Set(inputs.flatMap((input) => input.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []));
  const texts = [];
  for (const folder of [...folders].sort()) {
    const name = (await readdir(join(source, folder))).find((file) => /^licen[cs]e/i.test(file));
    texts.push(`${folder.split('node_modules/').at(-1)}\n\n${await readFile(join(source, folder, name), 'utf8')}`);
  }
  return texts.join('\n\n');
}

const stage = await mkdtemp(join(tmpdir(), 'gatepost-vsix-'));
try {
  const binary = join(stage, 'bin', target.startsWith('win32') ? 'gatepost.exe' : 'gatepost');
  await cp(values.binary, binary, { dereference: true });
  await chmod(binary, 0o755);
  for (const name of ['README.md', 'media', 'syntaxes']) {
    await cp(join(source, name), join(stage, name), { recursive: true });
  }
  await cp(join(repository, 'LICENSE'), join(stage, 'LICENSE'));
  await cp(join(repository, 'docs/settings.schema.json'), join(stage, 'settings.schema.json'));
  const { metafile } = await build({
    absWorkingDir: source,
    entryPoints: ['src/extension.ts'],
    outfile: join(stage, manifest.main),
    bundle: true,
    minify: true,
    metafile: true,
    platform: 'node',
    target: 'node20',
    external: ['vscode'],
  });
  const binaryNotices = values.notices ? `\n\n${await readFile(values.notices, 'utf8')}` : '';
  await writeFile(join(stage, 'THIRD-PARTY.txt'), (await notices(Object.keys(metafile.inputs))) + binaryNotices);
  await writeFile(join(stage, '.vscodeignore'), '');

  const grammars = addPreviewLanguages(manifest.contributes);
  const published = { ...manifest, scripts: undefined, dependencies: undefined, devDependencies: undefined };
  for (const [path, content] of Object.entries({ ...grammars, 'package.json': published })) {
    await writeFile(join(stage, path), JSON.stringify(content, null, 2));
  }
  await mkdir(dirname(out), { recursive: true });
  await createVSIX({ cwd: stage, packagePath: out, target, dependencies: false, allowMissingRepository: true });
} finally {
  await rm(stage, { recursive: true, force: true });
}
