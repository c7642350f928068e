// The way in to the form that stores a credential, which loads when it is first wanted.

import { lazy } from 'react';
import { show } from '../ui/Dialog';

const StoreDialog = lazy(() => import('./StoreDialog').then((it) => ({ default: it.StoreDialog })));

export function storeCredential(name?: string): void {
  void show((close) => <StoreDialog given={name} close={() => close()} />);
}
