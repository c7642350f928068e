// Turns lines of code into runs of colour. Only the worker loads it.

import type { Nodes } from 'hast';
import { common, createLowlight } from 'lowlight';

export type Syntax = 'keyword' | 'string' | 'number' | 'title' | 'type' | 'comment' | 'deletion';
/** The coloured parts of one line, in order. */
export type Runs = [start: number, end: number, syntax: Syntax][];

const lowlight = createLowlight(common);
lowlight.registerAlias({
  xml: ['vue', 'svelte', 'astro', 'htm', 'csproj'],
  json: ['jsonl', 'json5', 'ipynb'],
  ini: ['cfg', 'conf'],
  markdown: ['mdx'],
  groovy: ['gradle'],
  python: ['pyi'],
});

const SCOPES: Record<Syntax | 'plain', string> = {
  keyword: 'keyword doctag template-tag selector-tag name',
  string: 'string regexp addition code link',
  number: 'number literal symbol bullet variable template-variable',
  title: 'title section attr attribute selector-id selector-class strong',
  type: 'type built_in meta selector-attr selector-pseudo',
  comment: 'comment quote',
  deletion: 'deletion',
  plain: 'subst',
};
const BY_CLASS = new Map<string, Syntax | 'plain'>(
  Object.entries(SCOPES).flatMap(([syntax, scopes]) =>
    scopes.split(' ').map((scope) => [`hljs-${scope}`, syntax as Syntax | 'plain'] as const),
  ),
);

let rare: Promise<void> | undefined;

/** Makes the language known, if there is a grammar for it. */
export async function learn(language: string): Promise<void> {
  if (lowlight.registered(language)) return;
  rare ??= import('./rare').then((grammars) => lowlight.register({ ...grammars }));
  await rare;
}

/** One entry for each line, or none at all for a language that is not known. */
export function colour(lines: string[], language: string): Runs[] {
  if (!lowlight.registered(language)) return [];
  let runs: Runs = [];
  let column = 0;
  const all = [runs];
  const walk = (node: Nodes, outer: Syntax | 'plain') => {
    if (node.type === 'text') {
      node.value.split('\n').forEach((part, index) => {
        if (index > 0) {
          all.push((runs = []));
          column = 0;
        }
        if (part && outer !== 'plain') runs.push([column, column + part.length, outer]);
        column += part.length;
      });
    } else if ('children' in node) {
      const [scope = '', detail] = node.type === 'element' ? (node.properties.className as string[]) : [];
      const syntax = detail === 'class_' ? 'type' : (BY_CLASS.get(scope) ?? outer);
      for (const child of node.children) walk(child, syntax);
    }
  };
  walk(lowlight.highlight(language, lines.join('\n')), 'plain');
  return all;
}
