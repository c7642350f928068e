// The service worker's life, as the page sees it, and the browser's offer to install the app.

import { create } from 'zustand';
import { navigate } from '../app/address';

interface Installation {
  /** Opens the browser's own question. */
  prompt: (() => Promise<unknown>) | null;
  /** Loads the release that has been fetched. */
  update: (() => void) | null;
  registration: ServiceWorkerRegistration | null;
  /** Why there is no service worker, in the browser's words. */
  problem: string | null;
}

export const useInstallation = create<Installation>(() => ({
  prompt: null,
  update: null,
  registration: null,
  problem: null,
}));

export const isInstalled = matchMedia('(display-mode: standalone)').matches;
/** Safari on an iPhone or iPad, which alone has this property. */
export const isApple = 'standalone' in navigator && navigator.maxTouchPoints > 0;

export function startWorker(): void {
  addEventListener('beforeinstallprompt', (event) => {
    event.preventDefault();
    const prompt = () => {
      useInstallation.setState({ prompt: null });
      return (event as Event & { prompt: () => Promise<unknown> }).prompt();
    };
    useInstallation.setState({ prompt });
  });
  if (!('serviceWorker' in navigator)) return;
  const workers = navigator.serviceWorker;
  let isControlled = !!workers.controller;
  workers.addEventListener('controllerchange', () => {
    // The old release's files have gone with its cache.
    if (isControlled) location.reload();
    isControlled = true;
  });
  workers.onmessage = ({ data }: MessageEvent<{ route: string }>) => navigate(data.route);
  void workers.ready.then((registration) => useInstallation.setState({ registration, problem: null }));
  workers.register('sw.js').then(watch, (error) => useInstallation.setState({ problem: String(error) }));
}

function watch(registration: ServiceWorkerRegistration): void {
  const look = () => {
    const { active, waiting } = registration;
    useInstallation.setState({ update: active && waiting && (() => waiting.postMessage('take-over')) });
  };
  const follow = () => registration.installing?.addEventListener('statechange', look);
  registration.addEventListener('updatefound', follow);
  follow();
  look();
  // An installed app is seldom loaded anew, which is when a browser looks by itself.
  document.addEventListener('visibilitychange', () => {
    if (!document.hidden) registration.update().catch(() => {});
  });
}
