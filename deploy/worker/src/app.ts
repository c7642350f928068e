// Serves the exported phone app, under the headers that `flowsmith relay --app` gives it.

const HEADERS = {
  'content-security-policy':
    "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; " +
    "img-src 'self' data: blob:; font-src 'self'; worker-src 'self'; " +
    "frame-ancestors 'none'; base-uri 'none'; form-action 'none'; " +
    "connect-src 'self' ws: wss:; manifest-src 'self'",
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'no-referrer',
  'cross-origin-resource-policy': 'same-origin',
  'permissions-policy': 'camera=(self)',
};

export async function serveApp(files: Fetcher, request: Request): Promise<Response> {
  const file = await files.fetch(request);
  const response = new Response(file.body, file);
  for (const [name, value] of Object.entries(HEADERS)) response.headers.set(name, value);
  // The page, the manifest and the service worker keep their names, so a stored copy would hide an update.
  const isHashed = file.status < 400 && new URL(request.url).pathname.startsWith('/assets/');
  response.headers.set('cache-control', isHashed ? 'public, max-age=31536000, immutable' : 'no-store');
  return response;
}
