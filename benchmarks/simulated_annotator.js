// A simulated annotator, run in the Annotate page by keystrokes.py. It knows the gold chains, reads only what the page
// shows, and mends the first thing that is wrong with the fewest keys that it can think of, until nothing is.

async ({ chains, tokens, isStepwise, isTimed }) => {
  const MOST_STEPS = 2000;
  const counts = { moving: 0, labelling: 0, drags: 0, times: [] };
  const desk = document.querySelector(".cd-desk");
  const page = desk.querySelector(".cd-page");
  const order = (a, b) => a[0] - b[0] || b[1] - a[1];
  const same = (a, b) => order(a, b) === 0;
  const pause = (ms) => new Promise((done) => setTimeout(done, ms));
  const gold = chains
    .flatMap((chain) => chain.mentions.map((span) => ({ span, chain })))
    .sort((a, b) => order(a.span, b.span));
  const goldAt = (span) => gold.find((mention) => same(mention.span, span));
  const firstWord = (span) => tokens.findIndex(([, end]) => end > span[0]);
  const lastWord = (span) => tokens.findLastIndex(([start]) => start < span[1]);
  const isWholeWords = (span) => tokens[firstWord(span)][0] === span[0] && tokens[lastWord(span)][1] === span[1];

  async function press(purpose, ...keys) {
    for (const name of keys) {
      const start = performance.now();
      const event = { key: name.replace("Shift+", ""), shiftKey: name.startsWith("Shift+"), bubbles: true };
      document.body.dispatchEvent(new KeyboardEvent("keydown", event));
      seen = null;
      counts[purpose] += 1;
      if (!isTimed) continue;
      while (desk.textContent.includes("Fetching the next")) await pause(1);
      await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
      counts.times.push(performance.now() - start);
      await pause(60 + 80 * Math.random());
    }
  }

  let seen = null; // The marks, until the next key.

  function marks() {
    const read = ({ dataset, classList }) => ({
      span: dataset.span.split("-").map(Number),
      key: dataset.badge,
      letter: dataset.letter,
      has: (name) => classList.contains(`cd-${name}`),
    });
    return (seen ??= [...page.querySelectorAll("mark")].map(read).sort((a, b) => order(a.span, b.span)));
  }

  const focus = () => marks().find((mark) => mark.has("focus"));
  const markAt = (span) => marks().find((mark) => same(mark.span, span));
  const buttons = (within) => [...desk.querySelectorAll(`${within} button`)];
  const kindOf = (key) =>
    buttons(".cd-entities")
      .find(({ firstChild }) => firstChild.textContent === key)
      ?.querySelector("em")?.textContent;
  const kindKey = (kind) =>
    buttons(".cd-panel").find(({ lastChild }) => lastChild.textContent === kind).firstChild.textContent;
  const isLabel = ({ key, has }) => key && (!has("alone") || kindOf(key));
  const repeated = (count, back, on) => Array(Math.abs(count)).fill(count < 0 ? back : on);

  async function byLetter(purpose, command, span) {
    await press(purpose, command);
    const letter = markAt(span)?.letter;
    await press(purpose, ...(letter ?? ["Escape"]));
    return Boolean(letter);
  }

  async function goTo(span) {
    const all = marks();
    const [from, to] = [all.findIndex((mark) => mark.has("focus")), all.findIndex((mark) => same(mark.span, span))];
    const steps = repeated(to - from, "ArrowLeft", "ArrowRight");
    const jumps = all.filter((mark, n) => n > from && n <= to && mark.has("doubtful")).map(() => "d");
    if (to > from && all[to].has("doubtful") && jumps.length <= 2) await press("moving", ...jumps);
    else if (steps.length <= 2 || !(await byLetter("moving", "g", span))) await press("moving", ...steps);
  }

  /** Where a mention ends inside one of the parser's words, only the mouse can select it. That counts as one key. */
  function drag(span) {
    const segments = [...page.querySelectorAll("[data-start]")];
    const point = (offset, isEnd) => {
      const segment = segments.findLast(({ dataset }) => +dataset.start <= offset - isEnd);
      return [
        segment.firstChild,
        Array.from(segment.textContent)
          .slice(0, offset - segment.dataset.start)
          .join("").length,
      ];
    };
    getSelection().setBaseAndExtent(...point(span[0], 0), ...point(span[1], 1));
    page.dispatchEvent(new MouseEvent("mouseup", { bubbles: true }));
    counts.labelling += 1;
    counts.drags += 1;
    seen = null;
  }

  /** Move one edge of the mention, or of the selected words, towards the span's. */
  async function stretch(span, purpose) {
    const now = focus().span;
    const [byStart, byEnd] = [firstWord(span) - firstWord(now), lastWord(span) - lastWord(now)];
    if (!isWholeWords(span) || !isWholeWords(now)) return (await press(purpose, "r"), drag(span));
    if (Math.abs(byEnd) > 2 && (await byLetter(purpose, "r", tokens[lastWord(span)]))) return;
    if (byEnd) return press(purpose, byEnd < 0 ? "Shift+ArrowLeft" : "Shift+ArrowRight");
    if (byStart < -2 && (await byLetter(purpose, "r", tokens[firstWord(span)]))) return;
    await press(purpose, byStart < 0 ? "[" : "]");
  }

  async function select(span) {
    if (!isWholeWords(span)) return drag(span);
    await press("labelling", "s");
    const steps = repeated(firstWord(span) - firstWord(focus().span), "ArrowLeft", "ArrowRight");
    if (steps.length <= 2 || !(await byLetter("moving", "g", tokens[firstWord(span)]))) await press("moving", ...steps);
    while (!same(focus().span, span)) await stretch(span, "labelling");
  }

  /** The keys that give a gold mention its entity and kind; none if the page already shows those. */
  function answerFor({ span, chain }) {
    const [first] = chain.mentions;
    const mark = markAt(span);
    if (!same(first, span)) return mark?.key === markAt(first).key ? [] : [...markAt(first).key];
    const isTaken = mark?.key && marks().some((other) => order(other.span, span) < 0 && other.key === mark.key);
    if (mark?.key && !isTaken && kindOf(mark.key) === chain.kind) return [];
    if (!chain.kind) return isTaken || !mark?.key ? ["n"] : ["-"];
    return [`${isTaken ? "Shift+" : ""}${kindKey(chain.kind)}`];
  }

  const sharesAnEdge = (a, b) => a[0] === b[0] || a[1] === b[1];
  const wordsApart = (a, b) => Math.abs(firstWord(a) - firstWord(b)) + Math.min(2, Math.abs(lastWord(a) - lastWord(b)));
  const nearest = (items, span) =>
    items
      .filter((item) => sharesAnEdge(item.span, span) && wordsApart(item.span, span) <= 4)
      .sort((a, b) => wordsApart(a.span, span) - wordsApart(b.span, span))[0];

  /** Returns whether there was something to mend. By anaphor every mention needs its answer, and later ones are hidden. */
  async function mend() {
    const all = marks().filter((mark) => !mark.has("dropped"));
    const [, position, total] = desk.querySelector(".cd-place").textContent.match(/Mention (\d+) of (\d+)$/) ?? [];
    const asked = isStepwise ? all.find((mark) => mark.has("proposed")) : undefined;
    const strays = all.filter((mark) => !goldAt(mark.span) && (isLabel(mark) || mark === asked));
    const missing = gold.filter(({ span }) => !markAt(span));
    const wrong = gold.find((mention) => !markAt(mention.span) || answerFor(mention).length);
    const isDue = wrong && (!strays[0] || order(wrong.span, strays[0].span) < 0);
    const [stray, mention] = isDue
      ? [
          !markAt(wrong.span) &&
            nearest(
              all.filter(({ span }) => !goldAt(span)),
              wrong.span,
            ),
          wrong,
        ]
      : [strays[0], strays[0] && nearest(missing, strays[0].span)];
    if (!stray && !mention) return false;
    if (stray && mention) {
      await goTo(stray.span);
      for (let step = 0; step < 20 && !same(focus().span, mention.span); step += 1)
        await stretch(mention.span, "labelling");
      return true;
    }
    // The last answer by anaphor finishes the document, so S first keeps it open if a later mention was not proposed.
    const unproposed =
      isStepwise && asked && position === total && missing.findLast(({ span }) => order(span, asked.span) > 0);
    if (unproposed) {
      await select(unproposed.span);
      if (focus().has("selection")) await press("labelling", "Enter");
    } else if (stray) {
      await goTo(stray.span);
      await press("labelling", "x");
    } else {
      const keys = answerFor(mention);
      await (markAt(mention.span) ? goTo(mention.span) : select(mention.span));
      await press("labelling", ...keys);
    }
    return true;
  }

  for (let step = 0; page.isConnected && (await mend()); step += 1) {
    if (step === MOST_STEPS)
      throw new Error(`The annotator is stuck at ${focus()?.span}: ${desk.querySelector(".cd-prompt").textContent}`);
  }
  if (page.isConnected) await press("labelling", "f");
  return counts;
};
