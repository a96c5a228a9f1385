// Evaluated in the page: times from the next key press to the first and to the complete painted result.
window.startStopwatch = (characters) => {
  const tracks = document.querySelector('[data-testid="tracks"]');
  // A task queued from an animation frame runs once that frame has been painted.
  const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now()))));
  window.stopwatch = new Promise((resolve) => {
    let start;
    let first;
    document.addEventListener(
      "keydown",
      (event) => {
        start = event.timeStamp;
      },
      { capture: true, once: true },
    );
    const observer = new MutationObserver(async (changes) => {
      if (changes.some((change) => change.attributeName === "data-chars")) first ??= painted();
      if (tracks.dataset.state !== "complete" || +tracks.dataset.chars !== characters) return;
      observer.disconnect();
      const complete = await painted();
      resolve([((await first) - start) / 1000, (complete - start) / 1000]);
    });
    observer.observe(tracks, { attributes: true });
  });
};

// Scrolls by a screen on every frame, and returns the longest frame and the most nodes.
window.scrollThrough = async (frames) => {
  const tracks = document.querySelector('[data-testid="tracks"]');
  let [longest, nodes, previous] = [0, 0, await new Promise(requestAnimationFrame)];
  for (let frame = 0; frame < frames; frame++) {
    tracks.scrollTop += tracks.clientHeight;
    const now = await new Promise(requestAnimationFrame);
    [longest, previous] = [Math.max(longest, now - previous), now];
    nodes = Math.max(nodes, tracks.querySelectorAll("*").length);
  }
  return [longest / 1000, nodes];
};
