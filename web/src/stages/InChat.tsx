// A run's stages or its overview, in the place of the chat that started it.

import { ArrowUpRight, CircleStop, MessageSquare, MessageSquareWarning } from 'lucide-react';
import { lazy, type ReactNode } from 'react';
import { navigate } from '../app/address';
import { useCommands } from '../app/commands';
import { useFreshRun } from '../gates/useFreshRun';
import { offers } from '../hosts/here';
import { useAction } from '../protocol/queries';
import { hasOverview } from '../record/outlined';
import { abort } from '../runs/control';
import { useT as useRunWords } from '../runs/messages';
import { Button, IconButton } from '../ui/Button';
import { Loaded } from '../ui/States';
import { useT } from './messages';
import { Stages } from './Stages';

const RecordView = lazy(async () => ({ default: (await import('../record/RecordView')).RecordView }));

interface Props {
  run: string;
  /** The chat's own agent has a gate open. */
  isAsking: boolean;
  onLeave: () => void;
}

export function InChat({ run: id, isAsking, onLeave }: Props): ReactNode {
  const [t, runWords] = [useT(), useRunWords()];
  const stop = useAction(abort);
  const open = () => navigate(`/r/${id}`);
  const back = t(isAsking ? 'chatAsks' : 'backToChat');
  useCommands([
    { label: t('backToChat'), icon: MessageSquare, run: onLeave },
    { label: t('openRun'), icon: ArrowUpRight, run: open },
  ]);
  return (
    <Loaded from={useFreshRun(id)} rows={6}>
      {(run) => {
        const View = hasOverview(run) ? RecordView : Stages;
        return (
          <View run={run}>
            <Button
              small
              look={isAsking ? 'primary' : 'plain'}
              icon={isAsking ? MessageSquareWarning : MessageSquare}
              aria-label={back}
              onClick={onLeave}
            >
              <span className="wide-only">{back}</span>
            </Button>
            {offers(run, 'abort') && (
              <IconButton
                small
                icon={CircleStop}
                label={runWords('abortCommand')}
                onClick={() => stop.mutate(run)}
              />
            )}
            <IconButton small icon={ArrowUpRight} label={t('openRun')} onClick={open} />
          </View>
        );
      }}
    </Loaded>
  );
}
