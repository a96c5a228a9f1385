// Actions that the server has not confirmed yet, in order.

/** Actions that set one value, so that a later one makes an earlier one needless, have the same identity. */
const identityOf = ({ value, ...rest }) => JSON.stringify(rest);

export class Outbox {
  /** How many actions the server has confirmed since it last got the workspace. */
  done = 0;
  #sent = 0;

  constructor(actions = []) {
    this.actions = actions;
  }

  /** `supersedes` lets it take the place of a like action that is last and still unsent. */
  add(action, supersedes = false) {
    const last = this.actions.length > this.#sent && this.actions.at(-1);
    if (supersedes && last && identityOf(last) === identityOf(action)) this.actions.pop();
    this.actions.push(action);
  }

  /** All that is unconfirmed. The server skips what it has done, so an answer that is lost does no harm. */
  take() {
    this.#sent = this.actions.length;
    return [...this.actions];
  }

  confirm(done) {
    const count = this.actions.splice(0, done - this.done).length;
    this.#sent = Math.max(0, this.#sent - count);
    this.done = done;
  }

  /** For a server that has been handed the workspace afresh. */
  restart() {
    this.done = 0;
    this.#sent = 0;
  }

  /** Put an action before the rest, in place of those that `isNeedless`. None may be done but unconfirmed. */
  addFirst(action, isNeedless = () => false) {
    this.actions = [action, ...this.actions.filter((other) => !isNeedless(other))];
    this.#sent = 0;
  }

  isEditing(box) {
    return this.actions.some((action) => action.name === "edit" && action.box === box);
  }
}

/** Edits with their boxes' texts. Typing while offline leaves a run of edits, of which only the last needs the text. */
export function withTexts(actions, textOf) {
  return actions.map((action, index) => {
    if (action.name !== "edit") return action;
    const next = actions[index + 1];
    return { ...action, text: next?.name === "edit" && next.box === action.box ? "" : textOf(action.box) };
  });
}
