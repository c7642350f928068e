// Which grammar a file has.

const NAMES: [RegExp, string][] = [
  [/^(docker|container)file(\.|$)/, 'dockerfile'],
  [/^(gnu)?makefile$/, 'makefile'],
  [/^cmakelists\.txt$/, 'cmake'],
  [/^(gem|rake|pod)file$/, 'ruby'],
  [/^jenkinsfile$/, 'groovy'],
  [/^(cargo|poetry|uv)\.lock$|^\.(editorconfig|gitconfig|gitmodules|npmrc)$/, 'ini'],
  [/^\.(env(\..*)?|bashrc|zshrc|profile)$/, 'bash'],
];

/** The grammar's name, or the file's extension, which the highlighter knows as another name for it. */
export function languageOf(path: string): string {
  const name = path.slice(path.lastIndexOf('/') + 1).toLowerCase();
  const named = NAMES.find(([pattern]) => pattern.test(name));
  return named?.[1] ?? (name.includes('.') ? name.slice(name.lastIndexOf('.') + 1) : '');
}
