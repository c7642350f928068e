// The page of a workspace, or of one chat: the conversation beside its inspector, the runs, the changes and the files.

import { Archive, Compass, LoaderCircle, PanelRight, Play, SquareTerminal } from 'lucide-react';
import { lazy, type ReactNode } from 'react';
import { navigate } from '../app/address';
import { Boundary } from '../app/Boundary';
import { useMarkAsRead } from '../app/ChatMark';
import { type Command, useCommands } from '../app/commands';
import { addressOf, workspaceOf } from '../app/places';
import { may } from '../hosts/here';
import { useCommon } from '../i18n/common';
import type { ChatSummary, WorkspaceView } from '../protocol/generated';
import { CallError } from '../protocol/link';
import { useOverview, useSession } from '../protocol/watches';
import { launchRun } from '../launch/launch';
import { prefer, usePreferences, useRoomy } from '../state/preferences';
import { Button, IconButton } from '../ui/Button';
import { Menu, MenuRule } from '../ui/Menu';
import { Page } from '../ui/Page';
import { Split } from '../ui/Split';
import { Empty, Loaded } from '../ui/States';
import { Badge } from '../ui/Status';
import { Inspector } from './Inspector';
import { chatCommands, CommandItems, workspaceCommands } from './menus';
import { useT } from './messages';
import { Notes } from './Notes';
import { OpenInEditor } from './OpenInEditor';

const Chat = lazy(async () => ({ default: (await import('../chat/Chat')).Chat }));
const WithRun = lazy(async () => ({ default: (await import('../chat/WithRun')).WithRun }));
const Changes = lazy(async () => ({ default: (await import('../changes/Changes')).Changes }));
const Files = lazy(async () => ({ default: (await import('../changes/Files')).Files }));
const History = lazy(async () => ({ default: (await import('../runs/History')).History }));

export function PlacePage({ id, tab }: { id: string; tab?: string }): ReactNode {
  const t = useT();
  const { error } = useSession(id.startsWith('s') ? id : null);
  const isUnknownChat = error instanceof CallError && error.reason === 'not-found';
  return (
    <Loaded from={useOverview()}>
      {(overview) => {
        const workspace = workspaceOf(overview, id);
        if (isUnknownChat || (id.startsWith('w') && !workspace))
          return (
            <Page title={id}>
              <Empty icon={Compass} title={t(isUnknownChat ? 'noChat' : 'noWorkspace', { id })} />
            </Page>
          );
        return (
          <Place
            id={id}
            tab={tab}
            workspace={workspace}
            chat={overview.chats.find((chat) => chat.id === id)}
          />
        );
      }}
    </Loaded>
  );
}

function Place({
  id,
  tab,
  workspace,
  chat,
}: {
  id: string;
  tab?: string;
  workspace?: WorkspaceView;
  chat?: ChatSummary;
}): ReactNode {
  const [t, common] = [useT(), useCommon()];
  const [isRoomy, inspector] = [useRoomy(), usePreferences((all) => all.inspector)];
  const session = id.startsWith('s') ? id : undefined;
  const view = useSession(session).data;
  const [here, of] = [addressOf(id), workspace?.id ?? id];
  const folder = workspace?.archived ? undefined : (workspace?.folder ?? view?.folder);
  useMarkAsRead(tab ? undefined : chat);

  const tabs = [
    { label: common('chat'), href: here, keys: 'g 1' },
    { label: common('changes'), href: `${here}/changes`, keys: 'g 2' },
    { label: common('files'), href: `${here}/files`, keys: 'g 3' },
    ...(workspace ? [{ label: common('runs'), href: `${here}/runs`, keys: 'g 4' }] : []),
  ];
  const [ofChat, ofWorkspace] = [
    chat ? chatCommands(chat) : [],
    workspace ? workspaceCommands(workspace) : [],
  ];
  const terminal: Command = {
    needs: 'full',
    label: common('terminal'),
    icon: SquareTerminal,
    run: () => prefer({ dock: 'terminal' }),
  };
  const toggleInspector = () => prefer({ inspector: !inspector });
  const hasInspector = isRoomy && !tab;
  useCommands([
    ...tabs.map(({ label, href, keys }) => ({
      label: t('showTab', { tab: label }),
      keys,
      run: () => navigate(href),
    })),
    hasInspector && { label: t('toggleInspector'), icon: PanelRight, keys: '$mod+i', run: toggleInspector },
    ...ofChat,
    ...ofWorkspace,
  ]);

  const actions = (
    <>
      {workspace?.archived === false && (
        <Button
          small
          needs="full"
          icon={Play}
          aria-label={t('newRun')}
          onClick={() => void launchRun({ workspace: workspace.id })}
        >
          <span className="wide-only">{t('newRun')}</span>
        </Button>
      )}
      {folder && <OpenInEditor path={folder} />}
      {(workspace || may('full')) && (
        <Menu>
          <CommandItems commands={ofChat} />
          {ofChat.length > 0 && workspace && <MenuRule />}
          <CommandItems commands={[terminal, ...ofWorkspace]} />
        </Menu>
      )}
      {hasInspector && (
        <IconButton icon={PanelRight} label={t('toggleInspector')} keys="$mod+i" onClick={toggleInspector} />
      )}
    </>
  );
  return (
    <Page
      title={session ? (chat?.title ?? id) : (workspace?.name ?? id)}
      crumbs={
        session
          ? [
              workspace
                ? { label: workspace.name, href: addressOf(workspace.id) }
                : { label: common('chats'), href: '/chats' },
            ]
          : []
      }
      badges={
        <>
          {chat?.archived && <Badge icon={Archive}>{t('archivedBadge')}</Badge>}
          {workspace?.preparing && (
            <Badge tone="accent" icon={LoaderCircle}>
              {t('preparing')}
            </Badge>
          )}
        </>
      }
      tabs={tabs}
      actions={actions}
    >
      {workspace && <Notes workspace={workspace} />}
      <Split
        id="inspector"
        label={t('resizeInspector')}
        edge="right"
        sizes={[320, 260, 720]}
        side={
          hasInspector && inspector && <Inspector of={of} here={here} workspace={workspace} session={view} />
        }
      >
        <Boundary attempt={here + tab}>
          {!tab && (
            <WithRun key={id} session={session}>
              <Chat session={session} workspace={workspace} />
            </WithRun>
          )}
          {tab === 'changes' && <Changes key={of} of={of} />}
          {tab === 'files' && <Files key={of} of={of} />}
          {tab === 'runs' && <History workspace={workspace} />}
        </Boundary>
      </Split>
    </Page>
  );
}
