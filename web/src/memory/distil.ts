// Has an agent distil lessons, once the person has agreed to spend its tokens.

import { navigate } from '../app/address';
import { call } from '../protocol/client';
import { confirm } from '../ui/Dialog';
import { showError, toast } from '../ui/toast';
import { addressIn, type Place } from './address';
import { t } from './messages';
import { refreshLearnings } from './queries';

/** From a chat or, without one, from what was noticed. It reports its own failure. */
export async function distil(place: Place, session?: string): Promise<void> {
  const text = t(session ? 'distilChatText' : 'distilQueueText');
  if (!(await confirm({ title: t('distilTitle'), text, action: t('distil') }))) return;
  const waiting = toast.loading(t('distilling'));
  try {
    const { learnings } = await call('memory/meditate', { folder: place.folder, session, dry_run: false });
    const [first] = learnings;
    const open = () => navigate(addressIn(place, 'learnings', { id: first?.id ?? '' }));
    toast(first ? t('distilled', { count: learnings.length }) : t('nothingDistilled'), {
      action: first && { label: t('show'), onClick: open },
      duration: 10_000,
    });
  } catch (error) {
    showError(error);
  }
  toast.dismiss(waiting);
  await refreshLearnings();
}
