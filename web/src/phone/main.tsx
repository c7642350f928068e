// Starts the phone app.

import '../styles/base.css';
import './phone.css';
import '../ui/focus';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { Router } from 'wouter';
import { hrefOf, useRoute, useSearch } from '../app/address';
import { App } from '../app/App';
import { resumeOutbox } from '../chat/outbox';
import { useWorn } from '../looks/worn';
import { startPhone, takeCode } from '../remote/phone';
import { showError } from '../ui/toast';
import { Frame } from './Frame';
import { startWorker } from './install';
import { offer } from './pairing';
import { closeOnBack, followKeyboard } from './touch';

const { code } = startPhone();
if (code) void offer(code);
// A link that is opened while the app is, loads nothing.
addEventListener('hashchange', () => {
  const code = takeCode();
  if (code) void offer(code);
});
resumeOutbox();
startWorker();
// The stored style sheet may be an earlier release's.
if (useWorn.getState().css) import('../looks/wear').catch(showError);
followKeyboard();
closeOnBack();
createRoot(document.getElementById('root')!).render(
  <StrictMode>
    <Router hook={useRoute} searchHook={useSearch} hrefs={hrefOf}>
      <App>
        <Frame />
      </App>
    </Router>
  </StrictMode>,
);
