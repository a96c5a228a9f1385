// Keeps the address true without adding to the history, which Streamlit's own way would, trapping Back.

export default function render({ data }) {
  const address = new URL(location.href);
  for (const [name, values] of Object.entries(data.query)) {
    address.searchParams.delete(name);
    for (const value of values) address.searchParams.append(name, value);
  }
  history.replaceState(history.state, "", address);
}
