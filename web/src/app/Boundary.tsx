// Keeps a part that fails, or whose code cannot be fetched, from taking the rest of the page with it.

import { TriangleAlert, WifiOff } from 'lucide-react';
import { Component, type ReactNode, Suspense, useEffect } from 'react';
import { useConnection } from '../protocol/client';
import type { Connection } from '../protocol/link';
import { Button } from '../ui/Button';
import { Empty, Loading } from '../ui/States';
import { t } from './messages';

/** Each failure to fetch code, with the connection as it was then. */
const unfetched = new WeakMap<Error, Connection>();
addEventListener('vite:preloadError', (event) =>
  unfetched.set((event as Event & { payload: Error }).payload, useConnection.getState()),
);

interface Props {
  /** Given for a whole page. When it changes, the children get another try. */
  attempt?: string;
  /** While the children's code is on its way. */
  fallback?: ReactNode;
  /** Goes around the word of a failure. */
  frame?: (failure: ReactNode) => ReactNode;
  children: ReactNode;
}

export class Boundary extends Component<Props, { error: Error | null }> {
  override state: { error: Error | null } = { error: null };

  static getDerivedStateFromError(error: Error): { error: Error } {
    return { error };
  }

  override componentDidCatch(error: Error): void {
    if (!unfetched.has(error)) reportError(error);
  }

  override componentDidUpdate(before: Props): void {
    if (this.state.error && before.attempt !== this.props.attempt) this.setState({ error: null });
  }

  override render(): ReactNode {
    const { attempt, fallback = <Loading />, frame = (it) => it, children } = this.props;
    const { error } = this.state;
    if (!error) return <Suspense fallback={fallback}>{children}</Suspense>;
    return frame(<Failed error={error} isPage={!!attempt} />);
  }
}

/** A browser does not fetch a failed module again, so only a new load helps. A page that is gone loses nothing by it. */
function Failed({ error, isPage }: { error: Error; isPage: boolean }): ReactNode {
  const [then, now] = [unfetched.get(error), useConnection()];
  const isLost = now.status === 'lost';
  // A file that is missing for good fails anew before any drop, so this cannot loop.
  const isBack =
    then && then.status !== 'connecting' && now.status === 'open' && now.welcome !== then.welcome;
  useEffect(() => {
    if (!isBack || !isPage) return;
    // A phone's page may come from another machine than the one that is back.
    fetch(location.href, { method: 'HEAD' }).then(
      ({ ok }) => ok && location.reload(),
      () => {},
    );
  }, [isBack, isPage]);
  if (then && isLost) return <Empty icon={WifiOff} title={t('unfetched')} />;
  const reload = <Button onClick={() => location.reload()}>{t('reload')}</Button>;
  return (
    <Empty icon={TriangleAlert} title={t('crashed')} action={reload}>
      {then ? t('unfetchedText') : error.message}
    </Empty>
  );
}
