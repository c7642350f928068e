// The models of each agent.

import { RefreshCw } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useCommon } from '../../i18n/common';
import { call } from '../../protocol/client';
import type { AgentStatus, ModelChange } from '../../protocol/generated';
import { refresh, useAction, useCall } from '../../protocol/queries';
import { Button } from '../../ui/Button';
import { SearchField } from '../../ui/Field';
import { Card } from '../../ui/Page';
import { Empty, Loaded } from '../../ui/States';
import { Badge } from '../../ui/Status';
import { PerAgent } from '../choices';
import { Adder } from '../fields';
import { Line, matches, Problems, Rows, Toolbar } from '../parts';
import css from '../Settings.module.css';
import { useT } from './messages';

export function Models(): ReactNode {
  return <PerAgent>{(agent, picker) => <ModelsOf agent={agent} picker={picker} />}</PerAgent>;
}

function ModelsOf({
  agent: { id: agent, name },
  picker,
}: {
  agent: AgentStatus;
  picker: ReactNode;
}): ReactNode {
  const [t, common] = [useT(), useCommon()];
  const [query, setQuery] = useState('');
  const list = useCall('model/list', { agent, refresh: false });
  const ask = async (change?: ModelChange) => {
    const answer = await call('model/list', { agent, refresh: !change, change });
    await refresh('model/list');
    return answer;
  };
  const asking = useAction(() => ask());
  const removing = useAction((id: string) => ask({ type: 'remove', id }));
  const fault = (asking.data?.agent === agent ? asking.data : list.data)?.fault;
  return (
    <div className={css.stack}>
      <Toolbar>
        {picker}
        <SearchField label={t('filter')} value={query} onChange={setQuery} />
        <Button icon={RefreshCw} busy={asking.isPending} onClick={() => asking.mutate()}>
          {t('refresh')}
        </Button>
      </Toolbar>
      <Problems problems={[fault?.message, fault?.hint].filter((it) => typeof it === 'string')} />
      <Loaded from={list}>
        {({ models, added }) => (
          <Rows
            items={models.filter((it) => matches(query, it.id, it.name))}
            empty={<Empty small title={query ? common('noMatch') : t('noModels', { name })} />}
          >
            {(model) => (
              <Line
                key={model.id}
                title={model.name}
                marks={
                  <>
                    {model.id !== model.name && <code className="dim">{model.id}</code>}
                    {model.is_default && <Badge tone="accent">{t('default')}</Badge>}
                    {added.includes(model.id) && <Badge>{t('added')}</Badge>}
                  </>
                }
                text={
                  <>
                    <p>{model.description}</p>
                    {model.efforts.length > 0 && <p>{t('efforts', { levels: model.efforts.join(', ') })}</p>}
                  </>
                }
              >
                {added.includes(model.id) && (
                  <Button small disabled={removing.isPending} onClick={() => removing.mutate(model.id)}>
                    {common('remove')}
                  </Button>
                )}
              </Line>
            )}
          </Rows>
        )}
      </Loaded>
      <Card>
        <Line
          title={t('addModel')}
          text={t('addModelText')}
          below={
            <Adder
              id={`model ${agent}`}
              label={t('modelId')}
              placeholder={t('modelId')}
              add={(id) => ask({ type: 'add', id })}
            />
          }
        />
      </Card>
    </div>
  );
}
