// Makes a chat of a session that an agent's own program has stored, and goes to it.

import type { UseMutationResult } from '@tanstack/react-query';
import { navigate } from '../../app/address';
import { call, newCommand } from '../../protocol/client';
import { useAction } from '../../protocol/queries';
import { NOWHERE } from '../../status/meters';
import { toast } from '../../ui/toast';
import { useT } from './messages';

/** Its input is the folder that the chat goes on in. */
export function useImport(id: string): UseMutationResult<void, Error, string> {
  const t = useT();
  return useAction(async (folder: string) => {
    const { session, omitted, damaged } = await call('import/session', {
      ...NOWHERE,
      command: newCommand(),
      id,
      folder,
    });
    const losses = [
      omitted > 0 && t('omitted', { count: omitted }),
      damaged > 0 && t('damaged', { count: damaged }),
    ];
    toast(t('imported'), { description: losses.filter(Boolean).join(' ') });
    navigate(`/s/${session.id}`);
  });
}
