// Keeps a part that fails, or whose code cannot be fetched, from taking the rest of the page with it.

import { TriangleAlert } from 'lucide-react';
import { Component, type ReactNode, Suspense } from 'react';
import { Button } from '../ui/Button';
import { Empty, Loading } from '../ui/States';
import { t } from './messages';

interface Props {
  /** When it changes, the children get another try. */
  attempt?: string;
  children: ReactNode;
}

export class Boundary extends Component<Props, { error: Error | null }> {
  override state: { error: Error | null } = { error: null };

  static getDerivedStateFromError(error: Error): { error: Error } {
    return { error };
  }

  override componentDidCatch(error: Error): void {
    reportError(error);
  }

  override componentDidUpdate(before: Props): void {
    if (this.state.error && before.attempt !== this.props.attempt) this.setState({ error: null });
  }

  override render(): ReactNode {
    if (!this.state.error) return <Suspense fallback={<Loading />}>{this.props.children}</Suspense>;
    const reload = <Button onClick={() => location.reload()}>{t('reload')}</Button>;
    return (
      <Empty icon={TriangleAlert} title={t('crashed')} action={reload}>
        {this.state.error.message}
      </Empty>
    );
  }
}
