// Turns lines of code into runs of colour. Only the worker loads it.

import type { Nodes } from 'hast';
import cmake from 'highlight.js/lib/languages/cmake';
import dart from 'highlight.js/lib/languages/dart';
import dockerfile from 'highlight.js/lib/languages/dockerfile';
import dos from 'highlight.js/lib/languages/dos';
import elixir from 'highlight.js/lib/languages/elixir';
import groovy from 'highlight.js/lib/languages/groovy';
import haskell from 'highlight.js/lib/languages/haskell';
import http from 'highlight.js/lib/languages/http';
import nginx from 'highlight.js/lib/languages/nginx';
import nix from 'highlight.js/lib/languages/nix';
import powershell from 'highlight.js/lib/languages/powershell';
import properties from 'highlight.js/lib/languages/properties';
import protobuf from 'highlight.js/lib/languages/protobuf';
import scala from 'highlight.js/lib/languages/scala';
import { common, createLowlight } from 'lowlight';

export type Syntax = 'keyword' | 'string' | 'number' | 'title' | 'type' | 'comment' | 'deletion';
/** The coloured parts of one line, in order. */
export type Runs = [start: number, end: number, syntax: Syntax][];

const lowlight = createLowlight(common);
lowlight.register({ cmake, dart, dockerfile, dos, elixir, groovy, haskell, http, nginx, nix });
lowlight.register({ powershell, properties, protobuf, scala });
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
