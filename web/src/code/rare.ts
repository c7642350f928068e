// The grammars that load only for a language that the common ones do not know.

export { default as cmake } from 'highlight.js/lib/languages/cmake';
export { default as dart } from 'highlight.js/lib/languages/dart';
export { default as dockerfile } from 'highlight.js/lib/languages/dockerfile';
export { default as dos } from 'highlight.js/lib/languages/dos';
export { default as elixir } from 'highlight.js/lib/languages/elixir';
export { default as groovy } from 'highlight.js/lib/languages/groovy';
export { default as haskell } from 'highlight.js/lib/languages/haskell';
export { default as http } from 'highlight.js/lib/languages/http';
export { default as nginx } from 'highlight.js/lib/languages/nginx';
export { default as nix } from 'highlight.js/lib/languages/nix';
export { default as powershell } from 'highlight.js/lib/languages/powershell';
export { default as properties } from 'highlight.js/lib/languages/properties';
export { default as protobuf } from 'highlight.js/lib/languages/protobuf';
export { default as scala } from 'highlight.js/lib/languages/scala';
