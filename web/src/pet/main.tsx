// Starts the pet's page.

import '../styles/base.css';
import './pet.css';
import '../ui/focus';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { Router } from 'wouter';
import { navigateWith, useRoute } from '../app/address';
import { App } from '../app/App';
import { resumeOutbox } from '../chat/outbox';
import { isDesktop } from '../desktop/shell';
import { followLook } from '../looks/worn';
import { connect } from '../protocol/client';
import { linkTo } from '../remote/hosts';
import { usePreferences } from '../state/preferences';
import { PetPage } from './PetPage';
import { openPlace } from './window';

document.documentElement.toggleAttribute('data-floating', isDesktop);
// A gate's links lead to the cockpit, and this window stays the pet's.
navigateWith((address) => openPlace(address));
addEventListener('storage', ({ key }) => {
  if (key === usePreferences.persist.getOptions().name) void usePreferences.persist.rehydrate();
});
connect();
followLook(linkTo(''));
resumeOutbox();
createRoot(document.getElementById('root')!).render(
  <StrictMode>
    <Router hook={useRoute}>
      <App>
        <PetPage />
      </App>
    </Router>
  </StrictMode>,
);
