// The languages of previews. `cart.ts` is shown as `cart.ts.gatepost`, in a language that borrows
// TypeScript's colours and nothing else; src/documents.ts says why.

/** File extensions by the TextMate scope of a grammar that ships with VS Code. */
const borrowed = {
  'source.c': 'c h',
  'source.cpp': 'cc cpp cxx hpp',
  'source.cs': 'cs',
  'source.css': 'css',
  'source.css.scss': 'scss',
  'source.dart': 'dart',
  'source.dockerfile': 'Dockerfile',
  'source.go': 'go',
  'source.ini': 'ini toml',
  'source.java': 'java',
  'source.js': 'js cjs mjs jsx',
  'source.json.comments': 'json jsonc',
  'source.lua': 'lua',
  'source.makefile': 'mk Makefile',
  'source.python': 'py pyi',
  'source.ruby': 'rb',
  'source.rust': 'rs',
  'source.shell': 'sh bash zsh',
  'source.sql': 'sql',
  'source.swift': 'swift',
  'source.ts': 'ts cts mts',
  'source.tsx': 'tsx',
  'source.yaml': 'yaml yml',
  'text.html.derivative': 'html vue svelte',
  'text.html.markdown': 'md',
  'text.html.php': 'php',
  'text.xml': 'xml svg',
};

/** No part of a change may be out of sight, so what stays the same is folded. */
const defaults = {
  'diffEditor.renderSideBySide': false,
  'diffEditor.ignoreTrimWhitespace': false,
  'diffEditor.hideUnchangedRegions.enabled': true,
  'diffEditor.codeLens': true,
  'editor.wordWrap': 'on',
  'editor.stopRenderingLineAfter': -1,
  'editor.minimap.enabled': false,
  'editor.links': false,
};

/** Adds the languages to a manifest's `contributes`, and returns the grammars to write, by path. */
export function addPreviewLanguages(contributes) {
  const files = {};
  const add = (id, association, own = {}) => {
    contributes.languages.push({ id, aliases: [], ...association });
    contributes.configurationDefaults[`[${id}]`] = { ...defaults, ...own };
  };
  add('gatepost-text', { extensions: ['.gatepost'] });
  add(
    'gatepost-page',
    { filenames: ['Approval.gatepost'] },
    { 'editor.lineNumbers': 'off', 'editor.wrappingIndent': 'indent' },
  );
  for (const [scope, list] of Object.entries(borrowed)) {
    const names = list.split(' ');
    const language = `gatepost-${names[0].toLowerCase()}`;
    const grammar = { language, scopeName: `source.${language}`, path: `syntaxes/${language}.json` };
    add(language, {
      extensions: names.map((name) => `.${name}.gatepost`),
      filenames: names.filter((name) => /^[A-Z]/.test(name)).map((name) => `${name}.gatepost`),
    });
    contributes.grammars.push(grammar);
    files[grammar.path] = { scopeName: grammar.scopeName, patterns: [{ include: scope }] };
  }
  return files;
}
