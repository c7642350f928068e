// The page's state, which its address holds so that Back, a reload and a shared link return to it.

import { useSearchParams } from 'wouter';
import { currentPath, currentSearch, navigate } from '../app/address';
import type { PlaceId } from '../protocol/generated';

/** One project of a workspace, or the folder of a chat outside any. */
export interface Place {
  of: PlaceId;
  project: string;
  folder: string;
}

/** An empty value takes its name out. */
type Values = Record<string, string>;

function written(before: URLSearchParams | string, values: Values): string {
  const next = new URLSearchParams(before);
  for (const [name, value] of Object.entries(values)) {
    if (value) next.set(name, value);
    else next.delete(name);
  }
  return next.size > 0 ? `?${next}` : '';
}

export function addressIn(
  { of, project }: Pick<Place, 'of' | 'project'>,
  tab: string,
  values: Values = {},
  page = '/memory',
): string {
  return `${page}${tab && `/${tab}`}${written('', { in: of, project, ...values })}`;
}

/** Changes the address without a step for Back. */
export function amend(values: Values): void {
  navigate(currentPath() + written(currentSearch(), values), { replace: true });
}

export function useAddress(): { get: (name: string) => string; to: (values: Values) => string } {
  const [search] = useSearchParams();
  return {
    get: (name) => search.get(name) ?? '',
    to: (values) => currentPath() + written(search, values),
  };
}
