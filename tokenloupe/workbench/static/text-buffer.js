// What one text box holds, with its history. It outlives each page's component, so changing page loses nothing.

const buffers = new Map();

class TextBuffer {
  text = null;
  /** The server's name for the sample or record in the box; null for the visitor's own text. */
  textKey = null;
  selection = null;
  undo = [];
  redo = [];

  constructor(box, connection) {
    Object.assign(this, { box, connection });
  }

  edit(text) {
    this.text = text;
    this.textKey = null;
    this.connection.edit(this.box, text);
  }
}

export function bufferFor(box, connection) {
  if (!buffers.has(box)) buffers.set(box, new TextBuffer(box, connection));
  return buffers.get(box);
}
