// Pets side by side, each with its picture: the person's own, and those that the catalogues offer.

import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { RefreshCw, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useCommon } from '../i18n/common';
import type { PetOffer, PetPicture, PetsView, PetView } from '../protocol/generated';
import { useAction } from '../protocol/queries';
import { useConfig } from '../settings/config';
import { matches, Problems } from '../settings/parts';
import { NOWHERE } from '../status/meters';
import { Button, IconButton } from '../ui/Button';
import { confirm } from '../ui/Dialog';
import { SearchField } from '../ui/Field';
import { Card, Section } from '../ui/Page';
import { Empty, Failure } from '../ui/States';
import { Badge } from '../ui/Status';
import { Figure } from './Figure';
import { useT } from './messages';
import css from './Pane.module.css';
import { home, isAtHome, usePicture } from './shelf';

/** Each picture can take megabytes. */
const PAGE = 8;

function Grid<T>({ items, children }: { items: T[]; children: (item: T) => ReactNode }): ReactNode {
  const common = useCommon();
  const [count, setCount] = useState(PAGE);
  return (
    <>
      <ul className={css.grid}>{items.slice(0, count).map(children)}</ul>
      {items.length > count && (
        <Button small look="quiet" onClick={() => setCount(count + PAGE)}>
          {common('showMore')}
        </Button>
      )}
    </>
  );
}

interface TileProps {
  name: string;
  about: string | null;
  picture: UseQueryResult<PetPicture>;
  isChosen?: boolean;
  children: ReactNode;
}

function Tile({ name, about, picture, isChosen, children }: TileProps): ReactNode {
  const [isHovered, setIsHovered] = useState(false);
  return (
    <li
      aria-label={name}
      aria-current={isChosen}
      onPointerEnter={() => setIsHovered(true)}
      onPointerLeave={() => setIsHovered(false)}
    >
      <span className={css.picture}>
        {!picture.isLoading && !picture.error && (
          <Figure picture={picture.data} pose={isHovered ? 'wave' : 'idle'} isStill={!isHovered} />
        )}
      </span>
      <strong>{name}</strong>
      <small>{picture.error?.message ?? about}</small>
      <span className={css.actions}>{children}</span>
    </li>
  );
}

export function Owned({ view }: { view: PetsView }): ReactNode {
  // The newest comes next to the built-in one, so that what was just added is in sight.
  const pets = [...view.pets.slice(0, 1), ...view.pets.slice(1).reverse()];
  return (
    <Grid items={pets}>{(pet) => <Own key={pet.id} pet={pet} isChosen={pet.id === view.chosen} />}</Grid>
  );
}

function Own({ pet, isChosen }: { pet: PetView; isChosen: boolean }): ReactNode {
  const [t, common, { id, name, kind }] = [useT(), useCommon(), pet];
  const choose = useAction(() => home.call('pet/set', { chosen: id }));
  const remove = useAction(async () => {
    const question = { title: t('removeTitle', { name }), text: t('removeText'), action: common('remove') };
    if (await confirm({ ...question, danger: true })) await home.call('pet/remove', { id });
  });
  const about = kind === 'built-in' ? t(kind) : (pet.description ?? t(kind));
  return (
    <Tile name={name} about={about} picture={usePicture(pet)} isChosen={isChosen}>
      {isChosen ? (
        <Badge tone="accent">{t('chosen')}</Badge>
      ) : (
        <Button small busy={choose.isPending} onClick={() => choose.mutate()}>
          {t('choose')}
        </Button>
      )}
      {kind !== 'built-in' && (
        <IconButton small icon={Trash2} label={common('remove')} onClick={() => remove.mutate()} />
      )}
    </Tile>
  );
}

/** No catalogue is opened before the person asks. */
export function Offered({ view }: { view: PetsView }): ReactNode {
  // The settings that the page has are another host's while it is away.
  const hasNone = useConfig().list('catalogues').length === 0 && isAtHome;
  const [t, common] = [useT(), useCommon()];
  const [query, setQuery] = useState('');
  const search = useAction(
    (refresh: boolean) => home.call('pet/search', { ...NOWHERE, query: '', refresh }),
    {
      inline: true,
    },
  );
  const found = search.data?.pets.filter((it) => matches(query, it.id, it.name, it.description));
  const browse = (
    <Button small icon={found && RefreshCw} busy={search.isPending} onClick={() => search.mutate(!!found)}>
      {t(found ? 'fetchAgain' : 'browse')}
    </Button>
  );
  return (
    <Section title={t('offered')} action={!hasNone && browse}>
      <Problems problems={search.data?.problems ?? []} />
      {found && <SearchField label={common('search')} value={query} onChange={setQuery} />}
      {found?.length ? (
        <Grid items={found}>
          {(it) => <Offer key={it.id} offer={it} isAdded={view.pets.some(({ id }) => id === it.id)} />}
        </Grid>
      ) : (
        <Card>
          {search.error ? (
            <Failure error={search.error} />
          ) : (
            <Empty small title={t(hasNone ? 'noCatalogue' : found ? 'none' : 'unasked')} />
          )}
        </Card>
      )}
    </Section>
  );
}

function Offer({
  offer: { id, name, description },
  isAdded,
}: {
  offer: PetOffer;
  isAdded: boolean;
}): ReactNode {
  const t = useT();
  const params = { ...NOWHERE, source: { type: 'catalogue', id } } as const;
  const picture = useQuery({
    queryKey: ['pet/show', id],
    queryFn: ({ signal }) => home.call('pet/show', params, signal),
  });
  const add = useAction(() => home.call('pet/add', params));
  return (
    <Tile name={name} about={description} picture={picture}>
      {isAdded ? (
        <Badge tone="good">{t('added')}</Badge>
      ) : (
        <Button small busy={add.isPending} disabled={picture.isError} onClick={() => add.mutate()}>
          {t('add')}
        </Button>
      )}
    </Tile>
  );
}
