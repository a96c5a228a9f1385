// The tracks as a page or a picture that needs nothing else to be shown.

import { element } from "./dom.js";
import { paintRow, rowHeight } from "./paint.js";

const MOST_ROWS = { html: 500, png: 30 };
const MARGIN = 16;
const PIXEL_RATIO = 2;

/** Starts at the first visible row if the text is too long to save whole. */
export async function exportImage(tracks, format) {
  const { scene, layout, host } = tracks;
  layout.reach(Infinity);
  const count = Math.min(layout.rows.length, MOST_ROWS[format]);
  const first = Math.min(Math.min(...tracks.scroller.rows.keys()), layout.rows.length - count);
  const bounds = [...layout.rows, scene.codes.length + 1].slice(first, first + count + 1);
  const rows = bounds.slice(1).map((end, index) => paintRow(tracks, bounds[index], end));
  const gutter = Number.parseFloat(host.style.getPropertyValue("--tl-gutter"));
  const boxes = rows.flatMap((row) => [...row.querySelectorAll(".tl-span, .tl-mark")]);
  const right = boxes.reduce(
    (most, { style }) => Math.max(most, Number.parseFloat(style.left) + Number.parseFloat(style.width)),
    200,
  );

  const sheet = element("div", host.className, ...rows);
  sheet.style.cssText = `--tl-gutter:${gutter}px;max-height:none;overflow:visible;animation:none`;
  const partial = count < layout.rows.length;
  const caption = partial
    ? [
        element(
          "p",
          "tl-muted",
          `Characters ${bounds[0]} to ${Math.min(bounds.at(-1), scene.codes.length)} of ${scene.codes.length}`,
        ),
      ]
    : [];
  const styles = await (await fetch(new URL("export.css", import.meta.url))).text();
  const root = element("div", "tl-root", element("style", "", styles), sheet, ...caption);
  const palette = host.closest(".tl-field-colours")?.querySelector('[data-panel="palette"] style');
  if (palette) {
    root.classList.add("tl-field-colours");
    root.append(palette.cloneNode(true));
  }
  const width = Math.ceil(gutter + right + 40 + 2 * MARGIN);
  const height = count * rowHeight(tracks) + 2 * MARGIN + (partial ? 24 : 0);
  root.style.cssText = `box-sizing:border-box;width:${width}px;height:${height}px;padding:${MARGIN}px;
    background:var(--tl-paper);color-scheme:${getComputedStyle(host).colorScheme};--st-font:sans-serif;font-family:sans-serif`;

  if (format === "png") return rasterize(root, width, height);
  const head = '<!doctype html><html lang="en"><meta charset="utf-8"><title>Tokenloupe</title><body style="margin:0">';
  return new Blob([head, root.outerHTML], { type: "text/html" });
}

async function rasterize(root, width, height) {
  // XML has no way to write control characters. Their stand-ins are what is drawn anyway.
  for (const standIn of root.querySelectorAll(".tl-stand-in")) standIn.textContent = "";
  const content = new XMLSerializer().serializeToString(root);
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}"><foreignObject width="100%" height="100%">${content}</foreignObject></svg>`;
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
  await image.decode();
  const canvas = new OffscreenCanvas(width * PIXEL_RATIO, height * PIXEL_RATIO);
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.convertToBlob();
}
