// What is around every page: the providers, the theme, and the screens for a browser that is not let in.

import { QueryClientProvider } from '@tanstack/react-query';
import { KeyRound, RefreshCw } from 'lucide-react';
import { Tooltip } from 'radix-ui';
import { type ReactNode, useLayoutEffect } from 'react';
import { useOwnStatus } from '../hosts/here';
import { queries } from '../protocol/queries';
import { usePreferences, useTheme } from '../state/preferences';
import { Button, CopyButton } from '../ui/Button';
import { Dialogs } from '../ui/Dialog';
import { Empty } from '../ui/States';
import { toasterIsReady, useToaster } from '../ui/toast';
import { useT } from './messages';
import { Shell } from './Shell';
import css from './Shell.module.css';

export function App({ children = <Shell /> }: { children?: ReactNode }): ReactNode {
  const t = useT();
  const theme = useTheme();
  const language = usePreferences((all) => all.language);
  const { Toasts } = useToaster();
  const status = useOwnStatus();
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
    document.documentElement.lang = language === 'zh' ? 'zh-CN' : 'en';
  }, [theme, language]);

  return (
    <QueryClientProvider client={queries}>
      <Tooltip.Provider delayDuration={500} disableHoverableContent>
        {status === 'signed-out' || status === 'outdated' ? <Barred why={status} /> : children}
        <Dialogs />
        {Toasts && (
          <Toasts
            onReady={toasterIsReady}
            theme={theme}
            className={css.toasts}
            position="top-center"
            offset={{ top: 56 }}
            containerAriaLabel={t('notifications')}
          />
        )}
      </Tooltip.Provider>
    </QueryClientProvider>
  );
}

function Barred({ why }: { why: 'signed-out' | 'outdated' }): ReactNode {
  const t = useT();
  const reload = (
    <Button look="primary" onClick={() => location.reload()}>
      {t('reload')}
    </Button>
  );
  const command = (
    <span className={css.command}>
      <code>flowsmith</code>
      <CopyButton text="flowsmith" />
    </span>
  );
  return (
    <main className={css.shell}>
      {why === 'outdated' ? (
        <Empty icon={RefreshCw} title={t('outdated')} action={reload}>
          {t('outdatedText')}
        </Empty>
      ) : (
        <Empty icon={KeyRound} title={t('signIn')} action={command}>
          {t('signInText')}
        </Empty>
      )}
    </main>
  );
}
