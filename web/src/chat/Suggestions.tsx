// The menu that `/` and `@` open above the composer. The focus stays in the text.

import { keepPreviousData } from '@tanstack/react-query';
import { File, type LucideIcon, Sparkles, SquareSlash, Workflow } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { usePhrase } from '../gates/phrases';
import { useCommon } from '../i18n/common';
import { baseName } from '../i18n/format';
import type { AssetView } from '../protocol/generated';
import { useCall } from '../protocol/queries';
import css from './Composer.module.css';
import { useT } from './messages';
import type { Trigger } from './trigger';

export interface Suggestion {
  kind: 'workflow' | 'command' | 'skill' | 'file';
  name: string;
  detail: string;
}

export interface Found {
  items: Suggestion[];
  /** The items are not yet those for what was typed. */
  isPending: boolean;
  error: Error | null;
}

interface Slashes extends Found {
  /** With those that have a problem, and so are not offered. Absent until they are read. */
  workflows?: string[];
}

const ICONS: Record<Suggestion['kind'], LucideIcon> = {
  workflow: Workflow,
  command: SquareSlash,
  skill: Sparkles,
  file: File,
};
const MOST = 50;

/**
 * All that may follow a slash. Any agent can run any agent's commands and skills, and of two with one name it gets its
 * own. They are looked for only once they are `wanted`.
 */
export function useSlashes(folder: string, agent: string, wanted: boolean): Slashes {
  const workflows = useCall('workflow/list', { folder });
  const assets = useCall('asset/list', { folder, catalogues: [], refresh: false }, { enabled: wanted });
  const isOwn = (asset: AssetView) => Number(asset.agents.includes(agent));
  const all = [
    ...(workflows.data ?? []).map((it) => ({ ...it, kind: 'workflow' as const })),
    ...(assets.data ?? []).toSorted((a, b) => isOwn(b) - isOwn(a)),
  ];
  const items = all.flatMap(({ kind, name, description, problem }) =>
    kind === 'rule' || problem ? [] : [{ kind, name, detail: description ?? '' }],
  );
  return {
    items: items.filter(
      (it, at) => at === items.findIndex(({ kind, name }) => kind === it.kind && name === it.name),
    ),
    workflows: workflows.isLoading ? undefined : (workflows.data ?? []).map(({ name }) => name),
    isPending: workflows.isLoading || assets.isLoading,
    error: workflows.error ?? assets.error,
  };
}

export function useSuggestions(trigger: Trigger | null, place: string, slashes: Found): Found {
  const isFile = trigger?.sign === '@';
  const files = useCall(
    'file/find',
    { of: place, query: isFile ? trigger.query : '' },
    { enabled: isFile, placeholderData: keepPreviousData },
  );
  if (isFile) {
    const items = (files.data ?? []).map((name) => ({ kind: 'file' as const, name, detail: name }));
    return { items, isPending: files.isPending || files.isPlaceholderData, error: files.error };
  }
  const query = trigger?.query.toLowerCase() ?? '';
  const position = ({ name }: Suggestion) => name.toLowerCase().indexOf(query);
  const items = slashes.items
    .filter((it) => trigger && position(it) >= 0)
    .sort((a, b) => Math.sign(position(a)) - Math.sign(position(b)));
  return { ...slashes, items: items.slice(0, MOST) };
}

interface Props {
  id: string;
  found: Found;
  active: number;
  onActive: (index: number) => void;
  onPick: (suggestion: Suggestion) => void;
}

export function Suggestions({ id, found, active, onActive, onPick }: Props): ReactNode {
  const [t, common, phrase] = [useT(), useCommon(), usePhrase()];
  useEffect(() => {
    document.getElementById(`${id}-${active}`)?.scrollIntoView({ block: 'nearest' });
  }, [id, active]);
  useEffect(() => {
    // The workflows' descriptions are not worth a place in a chat's first load. Without them, English serves.
    import('../launch/phrases').catch(() => {});
  }, []);
  return (
    <div className={css.suggestions} onMouseDown={(event) => event.preventDefault()}>
      {found.items.length > 0 && (
        <div id={id} role="listbox" aria-label={t('suggestions')} tabIndex={0}>
          {found.items.map((item, index) => {
            const { kind, name, detail } = item;
            const Icon = ICONS[kind];
            return (
              <div
                key={`${kind} ${name}`}
                id={`${id}-${index}`}
                role="option"
                aria-selected={index === active}
                onPointerMove={() => onActive(index)}
                onClick={() => onPick(item)}
              >
                <Icon className="dim" />
                <b className="truncate">{kind === 'file' ? baseName(name) : `/${name}`}</b>
                <span className="dim truncate spacer">
                  {kind === 'file' ? detail.slice(0, -baseName(name).length) : phrase(detail)}
                </span>
                {kind !== 'file' && <small className="dim">{t(`kind.${kind}`)}</small>}
              </div>
            );
          })}
        </div>
      )}
      {(found.error || found.items.length === 0) && (
        <p role="status">{found.error?.message ?? common(found.isPending ? 'loading' : 'noMatch')}</p>
      )}
    </div>
  );
}
