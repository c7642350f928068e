import { defineConfig } from 'vite';

export default defineConfig({
  build: {
    target: 'es2023',
    // The page's policy allows no font from a data: address.
    assetsInlineLimit: 0,
    reportCompressedSize: false,
    // Mermaid's parts are large, and load only for a diagram. The benchmarks measure the first load.
    chunkSizeWarningLimit: 2000,
    // The libraries' "use client" means nothing without a server that renders.
    rolldownOptions: { checks: { moduleLevelDirective: false } },
  },
  worker: { format: 'es' },
});
