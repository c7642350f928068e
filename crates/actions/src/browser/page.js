// Runs in a world of its own beside the page, whose scripts can neither see nor change it.
// It answers {value}, or {wait: why} to be asked again, or {fail: why}.
async function (job, selector, given) {
  const squeeze = (text) => text.replace(/\s+/g, " ").trim();
  const fold = (text) => squeeze(text).toLowerCase();
  const unquote = (text) => /^(["'])(.*)\1$/s.exec(text)?.[2].replace(/\\(.)/g, "$1");
  const silent = (node) => node.matches?.("head, script, style, noscript, template");
  const inside = (node) => [...node.childNodes, ...(node.shadowRoot?.childNodes ?? [])];
  const isShown = (it) => {
    const box = it.getBoundingClientRect();
    return box.width > 0 && box.height > 0 && getComputedStyle(it).visibility === "visible";
  };
  const frame = () => new Promise((go) => (requestAnimationFrame(go), setTimeout(go, 100)));

  const texts = new Map();
  const textOf = (node) => {
    if (node.nodeType === Node.TEXT_NODE) return node.data;
    if (silent(node)) return "";
    if (node.matches?.("input[type=submit], input[type=button]")) return node.value;
    if (!texts.has(node)) texts.set(node, inside(node).map(textOf).join(""));
    return texts.get(node);
  };
  // The smallest elements that hold the text.
  const withText = (root, text, exact) => {
    const part = fold(text);
    const holds = (it) => it.nodeType === Node.ELEMENT_NODE && fold(textOf(it)).includes(part);
    const descend = (it) => {
      const below = inside(it).filter(holds).flatMap(descend);
      return below.length || !holds(it) || (exact && squeeze(textOf(it)) !== squeeze(text)) ? below : [it];
    };
    return descend(root);
  };
  const within = (roots, search) => [...new Set(roots.flatMap(search))];
  const deep = (root, css) => {
    const shadows = [root, ...root.querySelectorAll("*")].filter((it) => it.shadowRoot);
    return [...root.querySelectorAll(css), ...shadows.flatMap((it) => deep(it.shadowRoot, css))];
  };
  const query = (root, part) => {
    const [, engine, body] = /^(css|xpath|text|id|data-testid)=(.*)$/s.exec(part) ?? [null, null, part];
    const quoted = unquote(body);
    if (engine === "text" || (!engine && quoted !== undefined)) return withText(root, quoted ?? body, quoted !== undefined);
    if (engine === "id" || engine === "data-testid") return deep(root, `[${engine}="${CSS.escape(quoted ?? body)}"]`);
    if (engine === "xpath" || (!engine && /^(\(*\/\/|\.\.)/.test(body))) {
      const path = root !== document && body.startsWith("/") ? `.${body}` : body;
      const found = document.evaluate(path, root, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
      return Array.from({ length: found.snapshotLength }, (_, at) => found.snapshotItem(at)).filter((it) => it.tagName);
    }
    const [, css, text, visible] = /^(.*?)(?::has-text\(((?:"(?:\\.|[^"\\])*")|'(?:\\.|[^'\\])*')\))?(:visible)?$/s.exec(body);
    const whole = /(^|[\s>+~])$/.test(css) ? `${css}*` : css;
    let all = deep(root, whole);
    // A plain chain of descendants may lead into a shadow root on its way.
    if (!all.length && !/[,>+~(\\]|\[[^\]]*\s/.test(whole)) {
      all = whole.split(/\s+/).reduce((tops, one) => within(tops, (it) => deep(it, one)), [root]);
    }
    return all.filter((it) => (!text || fold(textOf(it)).includes(fold(unquote(text)))) && (!visible || isShown(it)));
  };
  const find = () => {
    const parts = [""];
    for (const token of selector.match(/\\.|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|>>|./gs)) {
      if (token === ">>") parts.push("");
      else parts[parts.length - 1] += token;
    }
    return parts.reduce((roots, part) => {
      const nth = /^nth=(-?\d+)$/.exec(part.trim());
      return nth ? [roots.at(nth[1])].filter(Boolean) : within(roots, (it) => query(it, part.trim()));
    }, [document]);
  };

  if (job === "settle") return await frame(), await frame(), {};
  if (job === "loaded") {
    // It is how a proxy, the step's own among them, says that the server is not there.
    const isAbsent = performance.getEntriesByType("navigation")[0]?.responseStatus === 502;
    if (document.readyState !== "complete") return { wait: "the page is still loading" };
    return isAbsent ? { fail: `the page did not open: 502 ${squeeze(textOf(document)).slice(0, 200)}` } : {};
  }
  if (job === "text") return withText(document, given).some(isShown) ? {} : { wait: "the page does not show it" };
  if (job === "address") {
    const signs = { "**": ".*", "*": "[^/]*" };
    const escape = (text) => text.replace(/\W/g, "\\$&");
    const pattern = given.replace(/\*\*?|\{([^{}]*)\}|\W/g, (sign, choices) =>
      choices === undefined ? (signs[sign] ?? escape(sign)) : `(?:${choices.split(",").map(escape).join("|")})`);
    return new RegExp(`^${pattern}$`).test(location.href) ? {} : { wait: `the page is ${location.origin}${location.pathname}` };
  }

  let found;
  try {
    found = find();
  } catch (error) {
    if (error.name !== "SyntaxError") throw error;
    return { fail: "it is no selector. Use CSS, `text=`, `xpath=`, `id=` or `data-testid=`, joined by `>>`" };
  }
  if (!found.length) return { wait: "nothing matches" };
  const field = (it) => it.control ?? it;
  if (job === "get-text") return { value: found[0].textContent };
  if (job === "get-value") {
    const it = field(found[0]);
    return it.matches("input, textarea, select") ? { value: it.value } : { fail: `<${it.localName}> is no field` };
  }
  const shown = found.find(isShown);
  if (!shown) return { wait: "it is hidden" };
  if (job === "shown") return {};
  const it = field(shown);
  if (job !== "hover" && it.matches(":disabled")) return { wait: "it is disabled" };

  if (job === "click" || job === "hover") {
    shown.scrollIntoViewIfNeeded();
    const middle = () => {
      const box = [...shown.getClientRects()].find((box) => box.width && box.height) ?? shown.getBoundingClientRect();
      const between = (from, to, end) => (Math.max(from, 0) + Math.min(to, end)) / 2;
      return { x: between(box.left, box.right, innerWidth), y: between(box.top, box.bottom, innerHeight) };
    };
    await frame();
    const before = middle();
    await frame();
    const { x, y } = middle();
    if (x !== before.x || y !== before.y) return { wait: "it is moving" };
    const top = shown.getRootNode().elementFromPoint(x, y);
    const target = shown.closest("button, a, label") ?? shown;
    if (target.contains(top) || top?.closest("label")?.control === shown) return { value: { x, y } };
    // A sticky header may be what is over it.
    shown.scrollIntoView({ block: "center", behavior: "instant" });
    return { wait: top ? `<${top.localName}> covers it` : "it is outside the window" };
  }

  const announce = () => ["input", "change"].forEach((name) => it.dispatchEvent(new Event(name, { bubbles: true, composed: true })));
  if (job === "select") {
    if (it.localName !== "select") return { fail: `<${it.localName}> is no <select>` };
    const options = [...it.options];
    const option = options.find((one) => one.value === given) ?? options.find((one) => squeeze(one.label) === given);
    if (!option) return { wait: `it has no such option, only ${options.slice(0, 20).map((one) => JSON.stringify(one.value)).join(", ")}` };
    it.selectedIndex = option.index;
    return announce(), {};
  }
  // The value says whether the text is still to be typed.
  if (job === "fill") {
    const isField = it.matches("input, textarea") && !/^(checkbox|radio|file|button|submit|reset|image)$/.test(it.type);
    if (!isField && !it.isContentEditable) return { fail: `<${it.localName}> takes no text` };
    if (it.readOnly) return { wait: "it is read-only" };
    it.focus();
    if (it.type === "number" && Number.isNaN(Number(given))) return { fail: "the field takes a number" };
    if (/^(date|time|datetime-local|month|week|color|range)$/.test(it.type)) {
      it.value = given;
      return it.value.toLowerCase() === given.toLowerCase() ? (announce(), { value: false }) : { fail: `the value is no ${it.type}` };
    }
    if (isField) it.select();
    else getSelection().selectAllChildren(it);
  } else if (it.getRootNode().activeElement !== it) {
    it.focus();
    if (it.selectionStart != null) it.setSelectionRange(it.value.length, it.value.length);
  }
  // Keys go to whatever has the focus, and a password must not go to another field.
  const active = it.getRootNode().activeElement;
  return active === it || (it.isContentEditable && active?.contains(it)) ? { value: true } : { wait: "it does not take the focus" };
}
