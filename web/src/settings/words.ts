// A command as one line, quoted as in a shell. No shell runs it, so nothing else in it is special.

export function joinWords(words: string[]): string {
  return words.map((it) => (/^[^\s'"\\]+$/.test(it) ? it : `'${it.replaceAll("'", `'\\''`)}'`)).join(' ');
}

/** Gives nothing if a quote is left open. */
export function splitWords(line: string): string[] | undefined {
  const word = /(?:[^\s'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+/gs;
  if (line.replace(word, '').trim()) return undefined;
  return (line.match(word) ?? []).map((it) =>
    it.replace(
      /\\(.)|'([^']*)'|"((?:[^"\\]|\\.)*)"/gs,
      (_, escaped?: string, single?: string, double = '') =>
        escaped ?? single ?? (double as string).replace(/\\(["\\])/g, '$1'),
    ),
  );
}
