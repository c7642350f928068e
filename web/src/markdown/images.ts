// Which file of which project an image's address in Markdown means.

export interface Root {
  name: string;
  path: string;
}

/** The parts of a path, with each `.` and `..` resolved. */
function parts(path: string): string[] {
  const kept: string[] = [];
  for (const part of path.split('/')) {
    if (part === '..') kept.pop();
    else if (part && part !== '.') kept.push(part);
  }
  return kept;
}

/** The path that `address` names, or `null` if it names anything but a file of the host. */
export function localPath(address: string): string | null {
  const path = address.replace(/^file:\/\/(?=\/)/i, '').replace(/[?#].*/s, '');
  if (!path || /^([a-z][a-z\d+.-]*:|[/\\]{2})/i.test(path)) return null;
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}

/** A relative path starts from `folder`. A file outside every project is not found. */
export function locate(
  path: string,
  folder: string,
  roots: Root[],
): { project: string; path: string } | null {
  const whole = parts(path.startsWith('/') ? path : `${folder}/${path}`);
  const [found] = roots
    .map(({ name, path }) => ({ name, top: parts(path) }))
    .filter(({ top }) => top.length < whole.length && top.every((part, at) => part === whole[at]))
    .sort((a, b) => b.top.length - a.top.length);
  return found ? { project: found.name, path: whole.slice(found.top.length).join('/') } : null;
}
