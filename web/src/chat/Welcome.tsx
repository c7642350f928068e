// What a new chat shows before its first message.

import { Bot, Compass, FlaskConical, ScanEye } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import { may } from '../hosts/here';
import type { WorkspaceView } from '../protocol/generated';
import { useAgents } from '../protocol/queries';
import { Button } from '../ui/Button';
import { Empty } from '../ui/States';
import css from './Chat.module.css';
import { focusComposer } from './Composer';
import { returnToDraft } from './drafts';
import { useT } from './messages';

const IDEAS = [
  ['idea.explain', Compass],
  ['idea.review', ScanEye],
  ['idea.test', FlaskConical],
] as const;

export function Welcome({ workspace }: { workspace: WorkspaceView }): ReactNode {
  const [t, agents] = [useT(), useAgents()];
  const [, navigate] = useLocation();
  if (workspace.archived || !may('full')) return <span className="spacer" />;
  if (agents.data?.every((agent) => !agent.installed)) {
    const actions = (
      <>
        <Button onClick={() => navigate('/settings/agents')}>{t('seeAgents')}</Button>
        <Button look="quiet" busy={agents.isFetching} onClick={() => void agents.refetch()}>
          {t('lookAgain')}
        </Button>
      </>
    );
    return (
      <Empty icon={Bot} title={t('noAgent')} action={actions}>
        {t('noAgentText')}
      </Empty>
    );
  }
  const suggest = (text: string) => {
    returnToDraft(workspace.id, { text, files: [], picks: null });
    focusComposer();
  };
  return (
    <div className={css.welcome}>
      <h2>{t('welcome', { name: workspace.name })}</h2>
      <p>{t('welcomeText')}</p>
      <div>
        {IDEAS.map(([idea, icon]) => (
          <Button key={idea} icon={icon} onClick={() => suggest(t(idea))}>
            {t(idea)}
          </Button>
        ))}
      </div>
    </div>
  );
}
