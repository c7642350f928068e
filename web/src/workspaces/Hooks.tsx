// A workspace's own copies of hooks, in its inspector.

import { Bot, Plus, SquareTerminal, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { useCommon } from '../i18n/common';
import { useEntries, visible } from '../library/files';
import type { WorkspaceView } from '../protocol/generated';
import { IconButton } from '../ui/Button';
import { confirm } from '../ui/Dialog';
import { Menu, MenuItem } from '../ui/Menu';
import { Card, Row, Section } from '../ui/Page';
import { Empty } from '../ui/States';
import { change } from './actions';
import { useT } from './messages';
import css from './workspaces.module.css';

export function Hooks({ workspace }: { workspace: WorkspaceView }): ReactNode {
  const [t, common] = [useT(), useCommon()];
  const { hooks, archived } = workspace;
  const remove = async (name: string, title: string) => {
    const question = {
      title: t('dropHook', { name: title }),
      text: t('dropHookText'),
      action: common('remove'),
      danger: true,
    };
    if (await confirm(question)) await change(workspace, { type: 'remove-hook', name });
  };
  const add = !archived && (
    <Menu trigger={<IconButton small needs="full" icon={Plus} label={t('addHook')} />}>
      <Offers workspace={workspace} />
    </Menu>
  );
  return (
    <Section title={t('hooks')} count={hooks.length} action={add}>
      <Card>
        {hooks.length === 0 && <Empty small title={t('noCopies')} />}
        {hooks.map(({ id, title, when, stage, command }) => (
          <Row key={id} className={css.file}>
            {command === null ? <Bot className="dim" /> : <SquareTerminal className="dim" />}
            <span className="spacer truncate" title={command ?? title}>
              {title}
            </span>
            <span className="truncate dim">
              {stage ? common('after', { name: stage }) : common(`when.${when}`)}
            </span>
            {!archived && (
              <IconButton
                needs="full"
                small
                icon={X}
                label={t('drop', { name: title })}
                onClick={() => void remove(id, title)}
              />
            )}
          </Row>
        ))}
      </Card>
    </Section>
  );
}

function Offers({ workspace }: { workspace: WorkspaceView }): ReactNode {
  const [t, common] = [useT(), useCommon()];
  const { data, error } = useEntries();
  if (!data) return <MenuItem disabled>{error?.message ?? common('loading')}</MenuItem>;
  return visible(data, 'hook', 'user').map(({ name, when, problem }) => (
    <MenuItem
      key={name}
      disabled={!!problem}
      onSelect={() => void change(workspace, { type: 'add-hook', name })}
    >
      <span className="spacer">
        {workspace.hooks.some(({ id }) => id === name) ? t('copyAgain', { name }) : name}
      </span>
      {when && (
        <small className="dim">{when === 'new-workspace' ? t('runsNow') : common(`when.${when}`)}</small>
      )}
    </MenuItem>
  ));
}
