// Which host this page shows. That is fixed for the page's life, so nothing that it holds can be another host's.

/** In the tab's own storage, and in the browser's for the next tab. */
export const CHOICE = 'flowsmith.host.1';

export const isPhone = document.documentElement.dataset.page === 'phone';

/** The pet goes from host to host with the gates, which is no choice of the person's. */
export const isPet = document.documentElement.dataset.page === 'pet';

/** Each host that a phone has paired with is stored under this and its key. */
export const PAIRING = 'flowsmith.pairing.1.';

function choose(): string | null {
  const chosen = [sessionStorage, localStorage].map((storage) => storage.getItem(CHOICE));
  if (isPet) return chosen[0] ?? '';
  // A click on the pet names the host that it is about.
  const named = new URLSearchParams(location.search).get('host');
  // `flowsmith` opens the cockpit with a code, and for a folder of this machine.
  if (!isPhone) return /[#&]code=/.test(location.hash) ? '' : (named ?? chosen[0] ?? chosen[1] ?? '');
  const paired = Object.keys(localStorage).flatMap((key) => key.split(PAIRING).slice(1));
  return [...chosen, ...paired.sort()].find((key) => key && paired.includes(key)) ?? null;
}

/** A host's key. `''` is the cockpit's own machine, and `null` a phone with no host yet. */
export const currentHost = choose();
if (currentHost !== null) sessionStorage.setItem(CHOICE, currentHost);

/** The name under which `host` has its own copy of something stored. */
export function hostScoped(storageKey: string, host = currentHost): string {
  return host ? `${host}:${storageKey}` : storageKey;
}
