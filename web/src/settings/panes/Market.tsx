// The skills that the catalogues offer. One is read before it is installed.

import { keepPreviousData } from '@tanstack/react-query';
import { RefreshCw, Store } from 'lucide-react';
import { lazy, type ReactNode, Suspense, useEffect, useState } from 'react';
import { useCommon } from '../../i18n/common';
import { call } from '../../protocol/client';
import type { OfferView, Placement, PreviewView, Scope } from '../../protocol/generated';
import { refresh, useAction, useAgents, useCall } from '../../protocol/queries';
import { Button } from '../../ui/Button';
import { confirm, Dialog, show } from '../../ui/Dialog';
import { Checkbox, SearchField, Segments } from '../../ui/Field';
import { Card, Section } from '../../ui/Page';
import { Empty, Failure, Loaded, Loading } from '../../ui/States';
import { Badge } from '../../ui/Status';
import { isKnown, type Place } from '../choices';
import { useConfig } from '../config';
import { ListSetting } from '../fields';
import { Aside, Line, Problems, Rows, Toolbar } from '../parts';
import css from '../Settings.module.css';
import { useT } from './messages';

const Markdown = lazy(() => import('../../markdown/Markdown').then((it) => ({ default: it.Markdown })));

/** Each search walks the catalogues. */
const TYPING_MS = 200;

export function Catalogues(): ReactNode {
  const t = useT();
  return (
    <Card>
      <ListSetting
        path={['catalogues']}
        title={t('catalogues')}
        text={t('cataloguesText')}
        placeholder={t('cataloguePlace')}
      />
    </Card>
  );
}

export function Market({ place }: { place: Place }): ReactNode {
  const t = useT();
  const hasCatalogue = useConfig().list('catalogues').length > 0;
  return (
    <>
      {hasCatalogue ? (
        <Offers place={place} />
      ) : (
        <Card>
          <Empty icon={Store} title={t('noCatalogue')}>
            {t('noCatalogueText')}
          </Empty>
        </Card>
      )}
      <Catalogues />
    </>
  );
}

function Offers({ place }: { place: Place }): ReactNode {
  const [t, common] = [useT(), useCommon()];
  const [typed, setTyped] = useState('');
  const [query, setQuery] = useState('');
  useEffect(() => {
    const timer = setTimeout(() => setQuery(typed), TYPING_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  const market = useCall('skill/search', { ...place.at, query }, { placeholderData: keepPreviousData });
  const fetching = useAction(async () => {
    const { problems } = await call('skill/search', { ...place.at, query, refresh: true });
    await refresh('skill/search');
    return problems;
  });
  return (
    <>
      <Toolbar>
        <SearchField label={t('searchSkills')} value={typed} onChange={setTyped} />
        <Button icon={RefreshCw} busy={fetching.isPending} onClick={() => fetching.mutate()}>
          {t('fetchAgain')}
        </Button>
      </Toolbar>
      <Loaded from={market}>
        {({ skills, problems }) => (
          <>
            <Problems problems={[...new Set([...problems, ...(fetching.data ?? [])])]} />
            <Rows items={skills} empty={<Empty small title={query ? common('noMatch') : t('noOffers')} />}>
              {(offer) => <Offer key={`${offer.name} ${offer.catalogue}`} offer={offer} place={place} />}
            </Rows>
          </>
        )}
      </Loaded>
    </>
  );
}

function Offer({ offer, place }: { offer: OfferView; place: Place }): ReactNode {
  const [t, common] = [useT(), useCommon()];
  const { name, description, catalogue, installed } = offer;
  const [placements, setPlacements] = useState<Placement[]>([]);
  const preview = async () => {
    const done = await show<Placement[]>((close) => <Preview name={name} place={place} close={close} />);
    if (done) setPlacements(done);
  };
  const removing = useAction(async () => {
    const text = [t('removeSkill'), '', ...installed].join('\n');
    if (!(await confirm({ title: t('removeTitle', { name }), text, action: common('remove'), danger: true })))
      return;
    // A copy's path does not tell its scope, so each is tried. One with nothing to remove is refused.
    const scopes: Scope[] = place.name ? ['home', 'project'] : ['home'];
    const results = await Promise.allSettled(
      scopes.map((scope) => call('skill/remove', { ...place.at, name, agents: [], scope })),
    );
    await refresh('skill/search', 'asset/list');
    const done = results.flatMap((it) => (it.status === 'fulfilled' ? it.value : []));
    const refusals = results.flatMap((it) => (it.status === 'rejected' ? (it.reason as Error).message : []));
    if (done.length === 0) throw new Error(refusals.join('\n'));
    setPlacements(done);
  });
  const text = (
    <>
      <p className={css.clamp}>{description}</p>
      <code>{catalogue}</code>
    </>
  );
  const outcomes = placements.map(({ path, outcome, reason }) => (
    <p key={path} className={css.text} role="status">
      <Badge tone={outcome === 'kept' ? 'warn' : 'neutral'}>{t(`outcome.${outcome}`)}</Badge>{' '}
      <code>{path}</code> {reason}
    </p>
  ));
  return (
    <Line
      title={name}
      marks={installed.length > 0 && <Badge tone="good">{t('installed')}</Badge>}
      text={text}
      below={outcomes}
    >
      {installed.length > 0 && (
        <Button small look="quiet" onClick={() => removing.mutate()}>
          {common('remove')}
        </Button>
      )}
      <Button small onClick={() => void preview()} data-stop>
        {t('preview')}
      </Button>
    </Line>
  );
}

function Preview({
  name,
  place,
  close,
}: {
  name: string;
  place: Place;
  close: (done?: Placement[]) => void;
}): ReactNode {
  const t = useT();
  const skill = useCall('skill/show', { ...place.at, name });
  const known = (useAgents().data ?? []).filter(isKnown);
  const installed = known.filter((it) => it.installed);
  const [picked, setPicked] = useState<string[]>();
  const [scope, setScope] = useState<Scope>('home');
  const agents = picked ?? installed.map((it) => it.id);
  const installing = useAction(
    async () => {
      const done = await call('skill/install', { ...place.at, name, agents, scope });
      await refresh('skill/search', 'asset/list');
      close(done);
    },
    { inline: true },
  );
  const button = (
    <Button
      type="submit"
      look="primary"
      busy={installing.isPending}
      disabled={!skill.data || agents.length === 0}
    >
      {t('install')}
    </Button>
  );
  const scopes = [
    { value: 'home' as const, label: t('scope.home') },
    {
      value: 'project' as const,
      label: place.name ? t('scope.project', { name: place.name }) : t('scope.none'),
      disabled: !place.name,
    },
  ];
  return (
    <Dialog
      wide
      title={name}
      description={t('caution')}
      onClose={() => close()}
      onSubmit={() => installing.mutate()}
      actions={button}
    >
      {installing.error && <Failure error={installing.error} />}
      <Loaded from={skill}>{(it) => <Contents skill={it} />}</Loaded>
      <Section title={t('forAgents')}>
        <div className={css.checks}>
          {(installed.length > 0 ? installed : known).map(({ id, name }) => (
            <Checkbox
              key={id}
              label={name}
              checked={agents.includes(id)}
              onChange={(isOn) => setPicked(isOn ? [...agents, id] : agents.filter((it) => it !== id))}
            />
          ))}
        </div>
        <Aside>{t('sharedFolder')}</Aside>
      </Section>
      <Section title={t('scope')}>
        <Segments label={t('scope')} value={scope} options={scopes} onChange={setScope} />
        {!place.name && <Aside>{t('scope.hint')}</Aside>}
      </Section>
    </Dialog>
  );
}

function Contents({ skill }: { skill: PreviewView }): ReactNode {
  const [t, common] = [useT(), useCommon()];
  const [view, setView] = useState('text');
  const options = [
    { value: 'text', label: t('text') },
    { value: 'source', label: t('source') },
    { value: 'files', label: common('files', { count: skill.files.length }) },
  ];
  return (
    <div className={css.stack}>
      <Segments label={t('view')} value={view} options={options} onChange={setView} />
      {view === 'text' ? (
        <div className={css.source} tabIndex={0}>
          <Suspense fallback={<Loading />}>
            <Markdown text={skill.text.replace(/^---\r?\n.*?\n---\r?\n/s, '')} />
          </Suspense>
        </div>
      ) : (
        <pre className={css.source} tabIndex={0}>
          {view === 'source' ? skill.text : skill.files.join('\n')}
        </pre>
      )}
      <Aside>
        <code>{skill.catalogue}</code>
      </Aside>
    </div>
  );
}
