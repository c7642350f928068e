import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { defineConfig, type Plugin, type Rolldown } from 'vite';

/** The cockpit's routes are paths, so its page names its files from the root. */
const rootedCockpit: Plugin = {
  name: 'rooted-cockpit',
  transformIndexHtml: {
    order: 'post',
    handler: (html, { path }) => (path === '/index.html' ? html.replaceAll('="./', '="/') : html),
  },
};

/** All that a chunk can load, but for the libraries that load on demand: diagrams and rare grammars. */
function filesOf(name: string, bundle: Rolldown.OutputBundle, found = new Set<string>()): Set<string> {
  const chunk = bundle[name];
  if (chunk?.type !== 'chunk' || found.has(name)) return found;
  found.add(name);
  chunk.viteMetadata?.importedCss.forEach((file) => found.add(file));
  const isOurs = (file: string) => {
    const it = bundle[file];
    return it?.type === 'chunk' && it.moduleIds.some((id) => /\/src\/.*\.tsx$/.test(id));
  };
  for (const next of [...chunk.imports, ...chunk.dynamicImports.filter(isOurs)]) filesOf(next, bundle, found);
  return found;
}

/** Tells the phone's service worker which files make up its release. */
function releaseOfPhone(): Plugin {
  let publicDir = '';
  return {
    name: 'release-of-phone',
    configResolved: (config) => void (publicDir = config.publicDir),
    generateBundle: {
      order: 'post',
      handler(_, bundle) {
        const all = Object.values(bundle);
        const entry = all.find((it) => it.type === 'chunk' && it.isEntry && it.name === 'phone');
        const [worker, page] = [bundle['sw.js'], bundle['phone.html']];
        if (!entry || worker?.type !== 'chunk' || page?.type !== 'asset')
          this.error('The phone app is not whole.');
        const assets = Object.keys(bundle).filter((name) => /-latin-wght-|\/worker-/.test(name));
        const fixed = readdirSync(publicDir).sort();
        const files = [...filesOf(entry.fileName, bundle), ...assets, ...fixed];
        const hash = createHash('sha256').update(files.join()).update(page.source).update(worker.code);
        for (const name of fixed) hash.update(readFileSync(join(publicDir, name)));
        const release = { id: hash.digest('hex').slice(0, 16), entry: entry.fileName, files };
        worker.code = `const RELEASE=${JSON.stringify(release)};${worker.code}`;
      },
    },
  };
}

export default defineConfig({
  // The phone app may be served from any folder.
  base: './',
  plugins: [rootedCockpit, releaseOfPhone()],
  resolve: { alias: { 'sodium-universal': join(import.meta.dirname, 'src/remote/sodium.ts') } },
  build: {
    target: 'es2023',
    // The page's policy allows no font from a data: address.
    assetsInlineLimit: 0,
    reportCompressedSize: false,
    // Mermaid's parts are large, and load only for a diagram. The benchmarks measure the first load.
    chunkSizeWarningLimit: 2000,
    rolldownOptions: {
      input: { index: 'index.html', phone: 'phone.html', pet: 'pet.html', sw: 'src/phone/worker/sw.ts' },
      // A service worker keeps its address, and reaches only the folder that it is in.
      output: { entryFileNames: ({ name }) => (name === 'sw' ? 'sw.js' : 'assets/[name]-[hash].js') },
      // The libraries' "use client" means nothing without a server that renders.
      checks: { moduleLevelDirective: false },
    },
  },
  worker: { format: 'es' },
});
