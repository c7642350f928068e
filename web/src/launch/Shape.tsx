// The part of the card that the workflow decides: arguments or entrants, projects, stages, hooks and the landing.

import { GitMerge, GitPullRequest } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Tailoring } from '../protocol/generated';
import { Segments, Switch } from '../ui/Field';
import { explain } from '../ui/toast';
import { Arguments } from './Arguments';
import { Entrants } from './Entrants';
import { Hooks } from './Hooks';
import css from './Launch.module.css';
import { useT } from './messages';
import { Projects } from './Projects';
import { Stages } from './Stages';
import { toggled, writingIn } from './tailoring';
import { type Card, MERGE } from './useLaunch';

export function Shape({ card }: { card: Card }): ReactNode {
  const t = useT();
  const { args, declared, stages, tailoring, leftOut, entrants, change } = card;
  const [file, plan] = [card.untailored.data?.preview, card.plan.data?.preview];
  const setArg = (name: string, value: string) => card.settle({ args: { ...args, [name]: value } });
  const tailor = (tailoring: Tailoring) => change({ tailoring });
  const worker = { agent: card.agent || null, model: card.model || null };
  const auto = tailoring.auto ?? file?.auto ?? false;
  const { cause, hint } = explain(card.untailored.error ?? '');
  const isRefused = /pull request/.test(cause) || /land by a merge/.test(hint ?? '');
  const lands = isRefused ? 'pull-request' : (plan ?? file)?.landing;
  const landing = !card.issue && lands && (card.landing ?? file?.landing ?? lands);
  return (
    <>
      {entrants && <Entrants value={args[entrants] ?? ''} onChange={(value) => setArg(entrants, value)} />}
      <Arguments args={declared.filter(({ name }) => name !== entrants)} values={args} onChange={setArg} />
      {card.workflow !== MERGE && !card.issue && (
        <Projects
          projects={card.site.projects}
          leftOut={leftOut}
          stages={stages}
          onChange={({ name, repo }, access) =>
            change({
              leftOut: toggled(leftOut, repo, access === 'none'),
              tailoring:
                access === 'none' ? tailoring : writingIn(tailoring, stages, name, access === 'write'),
            })
          }
        />
      )}
      {stages.length > 0 && (
        <Stages
          stages={stages}
          projects={card.projects}
          worker={worker}
          tailoring={tailoring}
          onChange={tailor}
        />
      )}
      <Hooks
        hooks={file?.hooks ?? []}
        stages={stages}
        worker={worker}
        tailoring={tailoring}
        onChange={tailor}
      />
      {(stages.length > 0 || landing) && (
        <div className={css.options}>
          {stages.length > 0 && (
            <label>
              <Switch label={t('auto')} checked={auto} onChange={(auto) => tailor({ ...tailoring, auto })} />
              <span>
                {t('auto')}
                <small className="dim">{t(auto ? 'autoOn' : 'autoOff')}</small>
              </span>
            </label>
          )}
          {landing && (
            <Segments
              label={t('landing')}
              value={landing}
              options={[
                { value: 'merge', label: t('landing.merge'), icon: GitMerge },
                { value: 'pull-request', label: t('landing.pull-request'), icon: GitPullRequest },
              ]}
              onChange={(landing) => change({ landing })}
            />
          )}
        </div>
      )}
    </>
  );
}
