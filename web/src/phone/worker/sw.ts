// The phone app's service worker. It serves one whole release from a cache, and shows what hosts push.
//
// A new release is fetched beside the old one, and takes over only when the page asks or every page has closed.
// It imports nothing, so that it runs as a classic script.

declare const self: ServiceWorkerGlobalScope;
/** The build writes it. */
declare const RELEASE: { id: string; entry: string; files: string[] };

/** What `crates/push` sends. `path` is a route of the app on the host with that key. */
interface Notice {
  title: string;
  body: string;
  host: string;
  path: string;
}

const { scope } = self.registration;
/** Copies in other folders of this origin have caches of their own. */
const FAMILY = `flowsmith ${scope} `;
const CACHE = FAMILY + RELEASE.id;

/** Some static hosts answer for a missing file with the page. */
function isFile({ ok, headers }: Response): boolean {
  return ok && !headers.get('content-type')?.includes('text/html');
}

async function install(): Promise<void> {
  const cache = await caches.open(CACHE);
  const page = await fetch(scope, { cache: 'reload' });
  if (!(await page.clone().text()).includes(RELEASE.entry))
    throw new Error('The page is of another release.');
  const keep = async (file: string) => {
    const isHashed = file.startsWith('assets/');
    const known = isHashed && (await caches.match(file));
    const response = known || (await fetch(file, { cache: isHashed ? 'default' : 'reload' }));
    if (!isFile(response)) throw new Error(`${file} is missing.`);
    await cache.put(file, response);
  };
  await Promise.all(RELEASE.files.map(keep));
  // A browser refuses a redirected response for a page, and a copy is not one.
  await cache.put(scope, new Response(page.body, page));
}

async function activate(): Promise<void> {
  const old = (await caches.keys()).filter((name) => name.startsWith(FAMILY) && name !== CACHE);
  await Promise.all(old.map((name) => caches.delete(name)));
  await self.clients.claim();
}

async function serve(event: FetchEvent, address: string): Promise<Response> {
  const cache = await caches.open(CACHE);
  const known = await cache.match(address, { ignoreVary: true });
  if (known) return known;
  const response = await fetch(event.request);
  if (isFile(response)) event.waitUntil(cache.put(address, response.clone()));
  return response;
}

function read(data: PushMessageData | null): Partial<Notice> {
  try {
    return { ...(data?.json() as Partial<Notice>) };
  } catch {
    return {};
  }
}

async function open(route: string): Promise<void> {
  const pages = await self.clients.matchAll({ type: 'window', includeUncontrolled: true });
  const page = pages.find(({ url }) => url.startsWith(scope));
  if (!page) return void (await self.clients.openWindow(`${scope}#${route}`));
  page.postMessage({ route });
  await page.focus();
}

self.addEventListener('install', (event) => event.waitUntil(install()));
self.addEventListener('activate', (event) => event.waitUntil(activate()));
self.addEventListener('message', ({ data }) => data === 'take-over' && void self.skipWaiting());

self.addEventListener('fetch', (event) => {
  const { method, mode, url } = event.request;
  if (method !== 'GET' || !url.startsWith(scope)) return;
  const file = url.slice(scope.length).replace(/[?#].*/, '');
  if (mode === 'navigate' && ['', 'index.html', 'phone.html'].includes(file))
    event.respondWith(serve(event, scope));
  else if (file.startsWith('assets/') || RELEASE.files.includes(file))
    event.respondWith(serve(event, scope + file));
});

// A browser ends the subscription of an app that shows nothing for a push, so even an unreadable one shows.
self.addEventListener('push', (event) => {
  const { title = 'Flowsmith', body, host, path = '/' } = read(event.data);
  const options = {
    body,
    tag: `${host} ${path}`,
    renotify: true,
    icon: 'icon-192.png',
    badge: 'icon-mask.png',
    data: host ? `/open/${host}${path}` : '/',
  };
  event.waitUntil(self.registration.showNotification(title, options));
});

self.addEventListener('notificationclick', (event) => {
  event.notification.close();
  event.waitUntil(open(event.notification.data as string));
});
