// The component's entry point. Python sends a layout; these attributes bring its parts to life:
//
//   data-editor           the text box
//   data-testid="tracks"  the painted spans
//   data-lines            the token table
//   data-slot             HTML that comes with each scene
//   data-panel            HTML that is fetched when data-when says so
//   data-command          a button handled here
//   data-copy             a button that copies a panel's text
//   data-save             a button that saves a panel's text, or a picture, as data-file
//   data-remark           where a copy or a save says what it left out
//   data-set              a control that changes the parameters of the panel it is in
//   data-choose           a list or field whose value becomes an action
//   data-select           anything that selects a position of the text
//   data-action           a button handled by the Streamlit page

import { Workbench } from "./workbench.js";

const mounted = new WeakMap();

export default function render({ parentElement, data, setTriggerValue }) {
  // The visitor may have left the page while this module was loading.
  if (!parentElement.isConnected) return;
  if (!mounted.has(parentElement)) mounted.set(parentElement, new Workbench(parentElement));
  const workbench = mounted.get(parentElement);
  workbench.update(data, setTriggerValue);
  return () => {
    mounted.delete(parentElement);
    workbench.destroy();
  };
}
