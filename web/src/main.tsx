// Starts the cockpit.

import './styles/base.css';
// It must hear of what the person does before any page has loaded.
import './ui/focus';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { App } from './app/App';
import { resumeOutbox } from './chat/outbox';
import { isDesktop } from './desktop/shell';
import { followLook } from './looks/worn';
import { connect } from './protocol/client';
import { linkTo } from './remote/hosts';

connect();
followLook(linkTo(''));
resumeOutbox();
if (isDesktop) void import('./desktop/start');
createRoot(document.getElementById('root')!).render(
  <StrictMode>
    <App />
  </StrictMode>,
);
